//! Bridges between a sound device's clock and the node's.
//!
//! The node asks for frames, and hands them out, at times on its own clock. A sound device takes
//! and plays samples on another. [`Microphone`] and [`Speaker`] learn the device's clock from its
//! timestamps and resample each frame to where its time says it belongs. Delay therefore cannot
//! build up: it is whatever the timestamps ask for.
//!
//! ```
//! use core::time::Duration;
//! use gaussip_proto::drift::Speaker;
//!
//! let mut speaker = Speaker::<1024>::new(16_000);
//! speaker.put(&[1_000; 160], Duration::from_millis(5));
//!
//! let mut samples = [0; 160];
//! speaker.pull(Duration::ZERO, &mut samples);
//! assert_eq!(samples[79..81], [0, 1_000]);
//! ```

mod clock;
mod kernel;
mod microphone;
mod pace;
mod ring;
mod speaker;

use core::time::Duration;

use gaussip_rbf::MAX_FRAME_SAMPLES;

use clock::DeviceClock;
use pace::{MAX_STRETCH, Pace};

pub use microphone::Microphone;
pub use speaker::Speaker;

/// How far past a sample's time the resampler reads, at 16 kHz or more.
pub const LOOK_AHEAD: Duration = Duration::from_micros(500);

/// Room for the longest frame when it is stretched most, and for the filter on both sides.
const SCRATCH_SAMPLES: usize =
    (MAX_FRAME_SAMPLES as f64 * (1.0 + MAX_STRETCH)) as usize + 4 * kernel::REACH;

/// What a bridge has measured.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Status {
    /// How much faster than its nominal rate the device runs, in parts per million.
    pub ppm: f32,
    /// How often the samples ran out. One stretch of silence counts once.
    pub underruns: u32,
    /// How often either clock jumped, so that samples were skipped or repeated.
    pub jumps: u32,
}

impl Status {
    fn of(clock: &DeviceClock, pace: &Pace, underruns: Underruns) -> Self {
        let jumps = clock.jumps.saturating_add(pace.jumps);
        Self { ppm: clock.ppm(), underruns: underruns.count, jumps }
    }
}

/// Counts stretches of missing samples that follow sound.
#[derive(Clone, Copy, Debug)]
struct Underruns {
    flowing: bool,
    count: u32,
}

impl Underruns {
    const NONE: Self = Self { flowing: false, count: 0 };

    fn record(&mut self, flowing: bool) {
        self.count = self.count.saturating_add(u32::from(self.flowing && !flowing));
        self.flowing = flowing;
    }
}

/// `to - from` in seconds, negative if `to` is the earlier.
fn seconds_between(from: Duration, to: Duration) -> f64 {
    match to.checked_sub(from) {
        Some(ahead) => ahead.as_secs_f64(),
        None => -(from - to).as_secs_f64(),
    }
}
