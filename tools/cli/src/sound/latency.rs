//! How far a device must run behind the node.

use std::time::Duration;

const WINDOW: Duration = Duration::from_millis(500);
const WINDOWS: usize = 5;

/// Kept in hand for threads that wake late.
const MARGIN: Duration = Duration::from_millis(4);

/// Every change skips or repeats sound, so a smaller saving than this is not taken.
const LEAST_SAVING: Duration = Duration::from_millis(8);

/// A device that needs more has stalled. This also fits the drift bridges' rings at 48 kHz.
const MOST: Duration = Duration::from_millis(300);

/// The median of the worst needs of recent half seconds, so that a stall leaves no delay behind.
#[derive(Debug, Default)]
pub(super) struct Latency {
    current: Duration,
    /// The worst need of each window, newest first.
    worst: [Option<Duration>; WINDOWS],
    window_end: Duration,
}

impl Latency {
    pub(super) fn get(&self) -> Duration {
        self.current
    }

    pub(super) fn observe(&mut self, now: Duration, need: Duration) {
        if now >= self.window_end {
            self.window_end = now + WINDOW;
            self.worst.rotate_right(1);
            self.worst[0] = None;
        }
        self.worst[0] = self.worst[0].max(Some(need.min(MOST)));

        let mut sorted = self.worst;
        sorted.sort_unstable();
        let unknown = sorted.iter().filter(|need| need.is_none()).count();
        let typical = sorted[(unknown + WINDOWS) / 2].unwrap_or_default();
        if typical + MARGIN / 2 > self.current || typical + MARGIN + LEAST_SAVING < self.current {
            self.current = typical + MARGIN;
        }
    }
}
