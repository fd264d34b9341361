//! Keeps a microphone's thread from spinning on ALSA's PulseAudio plugin.
//!
//! The plugin counts samples that were already read when it reports a buffer as ready, and cpal
//! then polls without pause until the buffer really is. The only cure from outside is to come back
//! later. A device that never makes the thread spin never makes it rest.

use std::thread;
use std::time::Duration;

use rustix::time::{ClockId, clock_gettime};

use crate::clock;

/// Processor time from one callback to the next beyond which the thread was spinning.
const HONEST_WORK: Duration = Duration::from_micros(500);

const MOST_LATENESS: Duration = Duration::from_millis(20);

/// Lateness is given back at this much a callback, in case the need for it has passed.
const RECOVERY: Duration = Duration::from_micros(2);

#[derive(Default)]
pub(super) struct Rest {
    processor_time: Option<Duration>,
    /// How long after a buffer's last sample the thread asks for it.
    lateness: Duration,
}

impl Rest {
    /// Ends a callback. The next buffer's last sample is taken at `next_end`.
    pub(super) fn take(&mut self, next_end: Duration) {
        let processor_time = clock_gettime(ClockId::ThreadCPUTime).try_into().unwrap_or_default();
        if let Some(until) = self.until(processor_time, next_end) {
            thread::sleep(until.saturating_sub(clock::now()));
        }
    }

    fn until(&mut self, processor_time: Duration, next_end: Duration) -> Option<Duration> {
        let before = self.processor_time.replace(processor_time)?;
        let spun = processor_time.saturating_sub(before + HONEST_WORK);
        self.lateness = (self.lateness + spun).saturating_sub(RECOVERY).min(MOST_LATENESS);
        (!self.lateness.is_zero()).then_some(next_end + self.lateness)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The share of the time spent spinning and the last lateness, when 10 ms buffers come in
    /// pieces of `piece_us` and the thread spins until each is whole.
    fn outcome(piece_us: u64) -> (f64, Duration) {
        let (mut rest, mut spun, mut back_at) = (Rest::default(), Duration::ZERO, Duration::ZERO);
        for end_us in (1..=6_000).map(|buffer: u64| buffer * 10_000) {
            let ready_at = Duration::from_micros(end_us.next_multiple_of(piece_us));
            spun += ready_at.saturating_sub(back_at.max(Duration::from_micros(end_us)));
            back_at = rest.until(spun, Duration::from_micros(end_us + 10_000)).unwrap_or(ready_at);
        }
        (spun.as_secs_f64() / 60.0, rest.lateness)
    }

    #[test]
    fn spinning_stops_at_the_cost_of_one_piece_of_delay() {
        for piece_us in [3_700, 4_900, 9_300] {
            let (share, lateness) = outcome(piece_us);
            assert!(share < 0.005 && lateness < Duration::from_micros(piece_us), "{share}");
        }
    }

    #[test]
    fn a_punctual_device_gets_no_rest() {
        assert_eq!(outcome(10_000), (0.0, Duration::ZERO));
    }
}
