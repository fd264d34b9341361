//! The PC's end of the console.

use std::collections::VecDeque;
use std::io::{self, ErrorKind, Read, Write};
use std::time::{Duration, Instant};

use crate::frame::{Deframer, Frame, FrameError, VERSION};
use crate::message::{Command, Message};
use crate::{Event, Refusal, Reply, Request, Status};

/// How often a request is sent before the board counts as silent.
const ATTEMPTS: u32 = 4;

/// Events kept for a caller who does not collect them. Older ones count as lost.
const MAX_QUEUED_EVENTS: usize = 4_096;

/// Why a request failed.
#[derive(Debug, thiserror::Error)]
pub enum ClientError {
    /// The port failed.
    #[error("the serial port failed ({0}); check the USB cable and the board's power")]
    Port(io::Error),
    /// Nothing came back.
    #[error(
        "the board does not answer; check its power switch, that it boots the gaussip firmware, \
         and that this is its UART (the second of its two ports)"
    )]
    Silent,
    /// Bytes came back, but not the reply.
    #[error(
        "only noise came back; check that the board runs the gaussip firmware, and try another cable"
    )]
    Noise,
    /// The firmware is older or newer than this program.
    #[error(
        "the board speaks console version {0} and this program version {VERSION}; \
         build both from the same release"
    )]
    Version(u8),
    /// The reply does not belong to the request.
    #[error("the board gave the wrong kind of reply; build both from the same release")]
    WrongReply,
    /// The board understood, and declined.
    #[error(transparent)]
    Refused(#[from] Refusal),
}

impl From<io::Error> for ClientError {
    fn from(error: io::Error) -> Self {
        Self::Port(error)
    }
}

/// Sends requests to a board, and collects its events.
pub struct Client<P> {
    port: P,
    timeout: Duration,
    deframer: Deframer,
    next_id: u32,
    events: VecDeque<Event>,
    next_event: Option<u16>,
    lost_events: u64,
    /// Bytes since the last intact frame.
    unexplained_bytes: usize,
}

impl<P: Read + Write> Client<P> {
    /// A client that gives each request up after `timeout`. Reads of `port` must time out much
    /// sooner than that.
    pub fn new(port: P, timeout: Duration) -> Self {
        Self {
            port,
            timeout,
            deframer: Deframer::default(),
            // The board remembers the last request of the client before this one.
            next_id: fastrand::u32(..),
            events: VecDeque::new(),
            next_event: None,
            lost_events: 0,
            unexplained_bytes: 0,
        }
    }

    /// Sends `request`, again if need be, and waits for the reply. The board acts on it once.
    pub fn request(&mut self, request: Request) -> Result<Reply, ClientError> {
        let id = self.next_id;
        self.next_id = id.wrapping_add(1);
        let frame = Frame::new(&Command { id: Some(id), request });
        for _ in 0..ATTEMPTS {
            self.port.write_all(frame.as_bytes())?;
            let sent = Instant::now();
            loop {
                if let Some(result) = self.receive(Some(id))? {
                    return Ok(result?);
                }
                if sent.elapsed() >= self.timeout / ATTEMPTS {
                    break;
                }
            }
        }
        Err(if self.unexplained_bytes == 0 { ClientError::Silent } else { ClientError::Noise })
    }

    /// Asks for the board's status.
    pub fn status(&mut self) -> Result<Status, ClientError> {
        match self.request(Request::Status)? {
            Reply::Status(status) => Ok(status),
            _ => Err(ClientError::WrongReply),
        }
    }

    /// Sends `request` once, and asks for no reply.
    pub fn post(&mut self, request: Request) -> Result<(), ClientError> {
        Ok(self.port.write_all(Frame::new(&Command { id: None, request }).as_bytes())?)
    }

    /// The next event, waiting no longer than one read of the port.
    pub fn next_event(&mut self) -> Result<Option<Event>, ClientError> {
        if self.events.is_empty() {
            self.receive(None)?;
        }
        Ok(self.events.pop_front())
    }

    /// Drops the events so far, which were meant for an earlier client.
    pub fn forget_events(&mut self) {
        self.events.clear();
        (self.next_event, self.lost_events) = (None, 0);
    }

    /// How many events the board had that did not arrive.
    pub fn lost_events(&self) -> u64 {
        self.lost_events
    }

    /// The port, to change its settings.
    pub fn port_mut(&mut self) -> &mut P {
        &mut self.port
    }

    /// Reads once, queues events, and returns the reply to `awaited` if it came.
    fn receive(
        &mut self,
        awaited: Option<u32>,
    ) -> Result<Option<Result<Reply, Refusal>>, ClientError> {
        let mut bytes = [0; 1024];
        let count = match self.port.read(&mut bytes) {
            Ok(0) => return Err(io::Error::from(ErrorKind::UnexpectedEof).into()),
            Ok(count) => count,
            Err(error) if matches!(error.kind(), ErrorKind::TimedOut | ErrorKind::Interrupted) => 0,
            Err(error) => return Err(error.into()),
        };
        let mut reply = None;
        for &byte in &bytes[..count] {
            self.unexplained_bytes += 1;
            let message = match self.deframer.push(byte) {
                None | Some(Err(FrameError::Noise)) => continue,
                Some(Err(FrameError::Version(version))) => {
                    return Err(ClientError::Version(version));
                }
                Some(Ok(message)) => message,
            };
            self.unexplained_bytes = 0;
            match message {
                Message::Reply { id, result } if Some(id) == awaited => reply = Some(result),
                Message::Event { number, event } => self.queue(number, event),
                Message::Reply { .. } | Message::OtherVersion => {}
            }
        }
        Ok(reply)
    }

    fn queue(&mut self, number: u16, event: Event) {
        let expected =
            self.next_event.replace(number.wrapping_add(event.count())).unwrap_or(number);
        self.lost_events += u64::from(number.wrapping_sub(expected));
        if self.events.len() == MAX_QUEUED_EVENTS {
            self.events.pop_front();
            self.lost_events += 1;
        }
        self.events.push_back(event);
    }
}
