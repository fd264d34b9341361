//! From the device's samples to the node's frames.

use core::time::Duration;

use gaussip_rbf::MAX_FRAME_SAMPLES;

use super::clock::DeviceClock;
use super::kernel::{REACH, resample};
use super::pace::{Edge, Pace};
use super::ring::Ring;
use super::{SCRATCH_SAMPLES, Status, Underruns};

/// Keeps a microphone's latest `CAPACITY` samples, and cuts frames from them at any time.
///
/// The capacity must cover a frame, a millisecond, and however far the pushes run ahead of the
/// takes.
#[derive(Clone, Debug)]
pub struct Microphone<const CAPACITY: usize = 16_384> {
    clock: DeviceClock,
    pace: Pace,
    ring: Ring<CAPACITY>,
    underruns: Underruns,
}

impl<const CAPACITY: usize> Microphone<CAPACITY> {
    /// A bridge for a device, and frames, of nominally `rate_hz` samples a second.
    pub const fn new(rate_hz: u32) -> Self {
        Self {
            clock: DeviceClock::new(rate_hz),
            pace: Pace::new(Edge::End),
            ring: Ring::new(),
            underruns: Underruns::NONE,
        }
    }

    /// Adds the device's next samples, the last of which was taken at about `end`.
    pub fn push(&mut self, samples: &[i16], end: Duration) {
        if samples.is_empty() {
            return;
        }
        let before_last = samples.len() as i64 - 1;
        let last = self.clock.observe(self.ring.end() + before_last, end);
        self.ring.write(last - before_last, samples);
    }

    /// Fills `frame` with the sound whose last sample falls at `end`.
    ///
    /// Samples up to [`LOOK_AHEAD`](super::LOOK_AHEAD) after `end` should have been pushed; those
    /// that are missing count as silence.
    ///
    /// # Panics
    ///
    /// If `frame` is empty or longer than [`MAX_FRAME_SAMPLES`].
    pub fn take(&mut self, end: Duration, frame: &mut [i16]) {
        assert!((1..=MAX_FRAME_SAMPLES).contains(&frame.len()), "not the length of a frame");
        let span = self.pace.place(&mut self.clock, end, frame.len());
        let step = (span.end - span.start) / frame.len() as f64;
        let (first, last) = (libm::floor(span.start) as i64, libm::floor(span.end) as i64);
        self.underruns.record(self.ring.holds(first + 1..last + 1));

        let base = first - REACH as i64;
        let mut scratch = [0; SCRATCH_SAMPLES];
        let input = &mut scratch[..(last - base) as usize + REACH + 2];
        self.ring.read(base, input);
        resample(input, span.start - base as f64 + step, step, frame);
    }

    /// What has been measured so far.
    pub fn status(&self) -> Status {
        Status::of(&self.clock, &self.pace, self.underruns)
    }
}
