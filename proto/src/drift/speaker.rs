//! From the node's frames to the device's samples.

use core::time::Duration;

use gaussip_rbf::MAX_FRAME_SAMPLES;

use super::clock::DeviceClock;
use super::kernel::{REACH, resample};
use super::pace::{Edge, Pace};
use super::ring::Ring;
use super::{SCRATCH_SAMPLES, Status, Underruns};

/// Samples kept of the last frame: its end is made again once the filter can see past it.
const KEPT: usize = 2 * REACH + 2;

/// Lays frames out on a loudspeaker's clock, up to `CAPACITY` samples ahead of it.
///
/// The capacity must cover a frame, a millisecond, and however far the puts run ahead of the
/// pulls. Resampling happens in [`put`](Self::put), so a pull is only a copy.
#[derive(Clone, Debug)]
pub struct Speaker<const CAPACITY: usize = 16_384> {
    clock: DeviceClock,
    pace: Pace,
    ring: Ring<CAPACITY>,
    kept: [i16; KEPT],
    next_pull: i64,
    underruns: Underruns,
}

impl<const CAPACITY: usize> Speaker<CAPACITY> {
    /// A bridge for a device, and frames, of nominally `rate_hz` samples a second.
    pub const fn new(rate_hz: u32) -> Self {
        Self {
            clock: DeviceClock::new(rate_hz),
            pace: Pace::new(Edge::Start),
            ring: Ring::new(),
            kept: [0; KEPT],
            next_pull: 0,
            underruns: Underruns::NONE,
        }
    }

    /// Adds the next frame, whose first sample should sound at `start`.
    ///
    /// # Panics
    ///
    /// If `frame` is empty or longer than [`MAX_FRAME_SAMPLES`].
    pub fn put(&mut self, frame: &[i16], start: Duration) {
        assert!((1..=MAX_FRAME_SAMPLES).contains(&frame.len()), "not the length of a frame");
        let span = self.pace.place(&mut self.clock, start, frame.len());
        let step = frame.len() as f64 / (span.end - span.start);

        let mut input = [0; SCRATCH_SAMPLES];
        if span.joined {
            input[..KEPT].copy_from_slice(&self.kept);
        }
        input[KEPT..][..frame.len()].copy_from_slice(frame);
        self.kept.copy_from_slice(&input[frame.len()..][..KEPT]);

        let remade = if span.joined { REACH as i64 } else { 0 };
        let first = libm::ceil(span.start) as i64 - remade;
        let mut scratch = [0; SCRATCH_SAMPLES];
        let output = &mut scratch[..(libm::ceil(span.end) as i64 - first) as usize];
        resample(&input, KEPT as f64 + (first as f64 - span.start) * step, step, output);
        self.ring.write(first, output);
    }

    /// Fills the device's next buffer, whose first sample sounds at about `start`.
    ///
    /// Frames that start up to [`LOOK_AHEAD`](super::LOOK_AHEAD) after the buffer's last sample
    /// should have been put. Where there is no frame there is silence.
    pub fn pull(&mut self, start: Duration, samples: &mut [i16]) {
        if samples.is_empty() {
            return;
        }
        let first = self.clock.observe(self.next_pull, start);
        self.next_pull = first + samples.len() as i64;
        self.underruns.record(self.ring.holds(first..self.next_pull));
        self.ring.read(first, samples);
    }

    /// What has been measured so far.
    pub fn status(&self) -> Status {
        Status::of(&self.clock, &self.pace, self.underruns)
    }
}
