//! The board's end of the console.

use crate::frame::{Deframer, Frame, FrameError, MAX_FRAME_BYTES};
use crate::message::{Command, Message};
use crate::{Event, Refusal, Reply, Request};

/// A serial port that never waits.
pub trait Line {
    /// The next received byte.
    fn read(&mut self) -> Option<u8>;

    /// How many bytes [`write`](Self::write) can take. An idle line needs room for two frames.
    fn room(&self) -> usize;

    /// Queues `bytes`, for which there is room.
    fn write(&mut self, bytes: &[u8]);
}

/// Turns a [`Line`] into requests, and carries replies and events back.
///
/// Call [`poll`](Self::poll) often, and [`reply`](Self::reply) once for each request that it gives.
/// A request that the host repeats, because the reply was lost, is answered again from memory and
/// not handed out twice.
pub struct Console<L> {
    line: L,
    deframer: Deframer,
    /// The last request that was handed out, unless it wants no reply.
    request_id: Option<u32>,
    last_reply: Option<Frame>,
    next_event: u16,
    bad_frames: u32,
}

impl<L: Line> Console<L> {
    /// A console on `line`.
    pub fn new(line: L) -> Self {
        let deframer = Deframer::default();
        Self { line, deframer, request_id: None, last_reply: None, next_event: 0, bad_frames: 0 }
    }

    /// The next new request.
    pub fn poll(&mut self) -> Option<Request> {
        while let Some(byte) = self.line.read() {
            match self.deframer.push(byte) {
                None => {}
                Some(Ok(Command { id, .. })) if id.is_some() && id == self.request_id => {
                    self.send_last_reply();
                }
                Some(Ok(Command { id, request })) => {
                    (self.request_id, self.last_reply) = (id, None);
                    return Some(request);
                }
                Some(Err(FrameError::Version(_))) => {
                    send(&mut self.line, &Frame::new(&Message::OtherVersion), 0);
                }
                Some(Err(FrameError::Noise)) => self.bad_frames = self.bad_frames.saturating_add(1),
            }
        }
        None
    }

    /// Answers the request that [`poll`](Self::poll) gave last.
    pub fn reply(&mut self, result: Result<Reply, Refusal>) {
        self.last_reply = self.request_id.map(|id| Frame::new(&Message::Reply { id, result }));
        self.send_last_reply();
    }

    /// Sends `event` if the line has room. Events are numbered, so the host can count the others.
    pub fn notify(&mut self, event: Event) {
        let count = event.count();
        let frame = Frame::new(&Message::Event { number: self.next_event, event });
        // Events leave room for a reply.
        send(&mut self.line, &frame, MAX_FRAME_BYTES);
        self.skip_events(count);
    }

    /// Lets the host know that `count` events were lost before they reached the console.
    pub fn skip_events(&mut self, count: u16) {
        self.next_event = self.next_event.wrapping_add(count);
    }

    /// How many received frames were damaged.
    pub fn bad_frames(&self) -> u32 {
        self.bad_frames
    }

    fn send_last_reply(&mut self) {
        if let Some(frame) = &self.last_reply {
            send(&mut self.line, frame, 0);
        }
    }
}

fn send(line: &mut impl Line, frame: &Frame, room_to_leave: usize) {
    if line.room() >= frame.as_bytes().len() + room_to_leave {
        line.write(frame.as_bytes());
    }
}
