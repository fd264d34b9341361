//! A board's crystal.

use std::time::Duration;

/// A clock that is a little fast or slow against the simulator's true time.
#[derive(Clone, Copy, Debug, Default)]
pub struct Clock {
    /// What it shows at true time zero.
    pub offset: Duration,
    /// How much faster it runs, in parts per million.
    pub ppm: f64,
}

impl Clock {
    /// What the clock shows at a true time.
    pub(crate) fn local(self, time: Duration) -> Duration {
        self.offset + scale(time, 1.0 + self.ppm * 1e-6)
    }

    /// The true time at which the clock has reached `local`.
    pub(crate) fn true_time(self, local: Duration) -> Duration {
        scale(local.saturating_sub(self.offset), 1.0 / (1.0 + self.ppm * 1e-6))
    }
}

/// Rounds up, so that a deadline has come when the time that it maps to has.
fn scale(time: Duration, factor: f64) -> Duration {
    Duration::from_nanos((time.as_nanos() as u64 as f64 * factor).ceil() as u64)
}
