//! A radio whose frames reach the peer through standard output, and the clock that both keep.

use core::cell::{Cell, RefCell};
use core::convert::Infallible;
use core::time::Duration;

use gaussip_mac::{Channel, FrameBuffer, Radio, RadioEvent, Reception, air_time, fcs};
use semihosting::io::{Read, Stdin, Stdout, Write, stdin, stdout};

pub(crate) const CHANNEL: Channel = Channel::LAST;

/// The two copies tell each other what they sent this often. Every frame takes longer on the air.
const MEETING_PERIOD: Duration = Duration::from_millis(1);
const NOTE_BYTES: usize = 144;

/// From this time on, frames are lost where `LOSSES` has a bit set: 20 in 64, alone and in bursts
/// of up to eight.
const LOSS_STARTS: Duration = Duration::from_secs(2);
const LOSSES: u64 = 0x00FF_0078_0706_0501;

/// A frame, and when it ends.
type Flight = Option<(Duration, FrameBuffer)>;

#[derive(Default)]
struct Frames {
    loaded: FrameBuffer,
    /// What the peer has not been told of yet.
    untold: Flight,
    sent_at: Option<Duration>,
    arriving: Flight,
    arrivals: u32,
}

pub(crate) struct Air {
    now: Cell<Duration>,
    meeting_at: Cell<Duration>,
    frames: RefCell<Frames>,
    pipes: RefCell<(Stdin, Stdout)>,
}

impl Air {
    pub(crate) fn new() -> Self {
        let pipes = stdin().ok().zip(stdout().ok()).expect("QEMU runs with semihosting");
        let (now, meeting_at, frames) = Default::default();
        Self { now, meeting_at, frames, pipes: RefCell::new(pipes) }
    }

    pub(crate) fn now(&self) -> Duration {
        self.now.get()
    }

    /// Since when the radio has had something to report.
    pub(crate) fn interrupt(&self) -> Option<Duration> {
        self.next_event_at().filter(|&at| at <= self.now())
    }

    /// Lets time pass until `time` or an interrupt.
    pub(crate) fn sleep_until(&self, time: Duration) {
        loop {
            let wake_at = self.next_event_at().map_or(time, |at| at.min(time));
            if wake_at < self.meeting_at.get() {
                return self.now.set(wake_at.max(self.now()));
            }
            self.meet();
        }
    }

    fn next_event_at(&self) -> Option<Duration> {
        let frames = self.frames.borrow();
        frames.arriving.iter().map(|&(end, _)| end).chain(frames.sent_at).min()
    }

    #[inline(never)]
    fn meet(&self) {
        self.now.set(self.meeting_at.replace(self.meeting_at.get() + MEETING_PERIOD));
        let (mut frames, (input, output)) =
            (self.frames.borrow_mut(), &mut *self.pipes.borrow_mut());
        let mut note = [0; NOTE_BYTES];
        postcard::to_slice(&frames.untold.take(), &mut note).expect("a frame fits a note");
        // The peer may have finished a moment sooner.
        if output.write_all(&note).and_then(|()| input.read_exact(&mut note)).is_err() {
            return;
        }
        let flight: Flight = postcard::from_bytes(&note).expect("the peer wrote it");
        if flight.is_some() {
            frames.arrivals += 1;
            let is_lost = self.now() >= LOSS_STARTS && LOSSES >> (frames.arrivals % 64) & 1 == 1;
            frames.arriving = flight.filter(|_| !is_lost);
        }
    }
}

impl Radio for &Air {
    type Error = Infallible;
    const TRIGGER_TO_AIR: Duration = Duration::ZERO;
    const TUNE_TIME: Duration = Duration::ZERO;

    fn restart(&mut self) -> Result<(), Infallible> {
        Ok(())
    }

    fn check(&mut self) -> Result<(), Infallible> {
        Ok(())
    }

    fn tune(&mut self, _: Channel) -> Result<(), Infallible> {
        Ok(())
    }

    fn energy(&mut self) -> Result<i8, Infallible> {
        Ok(i8::MIN)
    }

    fn load(&mut self, frame: &[u8]) -> Result<(), Infallible> {
        self.frames.borrow_mut().loaded =
            frame.iter().copied().chain(fcs::compute(frame)).collect();
        Ok(())
    }

    fn trigger(&mut self) -> Result<(), Infallible> {
        let frames = &mut *self.frames.borrow_mut();
        let end = self.now() + air_time(frames.loaded.len());
        (frames.sent_at, frames.untold) = (Some(end), Some((end, frames.loaded.clone())));
        Ok(())
    }

    fn poll(&mut self) -> Result<Option<RadioEvent>, Infallible> {
        let (now, mut frames) = (self.now(), self.frames.borrow_mut());
        if frames.sent_at.take_if(|end| *end <= now).is_some() {
            return Ok(Some(RadioEvent::Sent));
        }
        let arrived = frames.arriving.take_if(|(end, _)| *end <= now);
        Ok(arrived
            .map(|(_, frame)| RadioEvent::Received(Reception { frame, rssi_dbm: -50, lqi: 255 })))
    }
}
