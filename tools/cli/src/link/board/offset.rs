//! Converts between a board's clock and this program's.
//!
//! A moment on the board is placed at the time by which news of it has surely crossed the serial
//! line. So frames seem to arrive evenly, and only sending needs a longer lead.

use std::time::Duration;

/// Added to the spread of the beats' delays: two frames' own time on the line, and a margin.
const MARGIN: Duration = Duration::from_millis(4);

/// The widest spread that is waited for. A USB chip's latency timer gives 16 ms at most.
const WIDEST_SPREAD: Duration = Duration::from_millis(18);

/// The quickest beat of each such period gives the clocks' difference.
const WINDOW: Duration = Duration::from_secs(1);

/// The offset moves by at most one part in this many, so slots never jump: 250 ppm.
const SLEW_DIVISOR: i64 = 4_000;

/// Differences are this program's clock less the board's, in nanoseconds.
pub(super) struct Offset {
    difference: i64,
    target: i64,
    least_in_window: i64,
    window_end: Duration,
    last_beat: Duration,
    lag: Duration,
}

impl Offset {
    /// Takes some beats, each as its time on the board and the time of its arrival.
    pub(super) fn new(beats: &[(Duration, Duration)]) -> Self {
        let differences = beats.iter().map(|&(sent, arrived)| nanos(arrived) - nanos(sent));
        let least = differences.clone().min().unwrap_or(0);
        let spread = Duration::from_nanos(differences.max().unwrap_or(0).abs_diff(least));
        let last_beat = beats.last().map_or(Duration::ZERO, |&(sent, _)| sent);
        Self {
            difference: least,
            target: least,
            least_in_window: i64::MAX,
            window_end: last_beat + WINDOW,
            last_beat,
            lag: spread.min(WIDEST_SPREAD) + MARGIN,
        }
    }

    /// How much later than it happened a moment on the board is placed.
    pub(super) fn lag(&self) -> Duration {
        self.lag
    }

    /// Follows the clocks' drift.
    pub(super) fn observe(&mut self, sent: Duration, arrived: Duration) {
        self.least_in_window = self.least_in_window.min(nanos(arrived) - nanos(sent));
        if sent >= self.window_end {
            self.target = std::mem::replace(&mut self.least_in_window, i64::MAX);
            self.window_end = sent + WINDOW;
        }
        let elapsed = sent.saturating_sub(std::mem::replace(&mut self.last_beat, sent));
        let step = nanos(elapsed) / SLEW_DIVISOR;
        self.difference += (self.target - self.difference).clamp(-step, step);
    }

    pub(super) fn here(&self, on_board: Duration) -> Duration {
        shifted(on_board, self.difference + nanos(self.lag))
    }

    pub(super) fn on_board(&self, here: Duration) -> Duration {
        shifted(here, -self.difference - nanos(self.lag))
    }
}

fn nanos(time: Duration) -> i64 {
    time.as_nanos() as i64
}

fn shifted(time: Duration, by: i64) -> Duration {
    Duration::from_nanos(nanos(time).saturating_add(by).max(0) as u64)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn slots_stay_even_and_news_is_never_late_through_an_hour_of_drift_and_batching() {
        let mut random = fastrand::Rng::with_seed(3);
        for (ppm, batch_ms) in [(-100.0, 1), (100.0, 1), (-100.0, 16), (100.0, 16)] {
            // The board has been on for a day, and its USB chip hands bytes over in batches.
            let mut beats = (0..1_800_000_u32).map(|index| {
                let elapsed = Duration::from_micros(2_100) * index;
                let here_ms = elapsed.mul_f64(1.0 + ppm * 1e-6).as_millis() as u64;
                let arrived = Duration::from_millis((here_ms / batch_ms + 1) * batch_ms);
                let jitter = Duration::from_micros(random.u64(..500));
                (Duration::from_secs(86_400) + elapsed, arrived + jitter)
            });
            let mut offset = Offset::new(&beats.by_ref().take(50).collect::<Vec<_>>());
            for (sent, arrived) in beats {
                let before = offset.here(sent);
                offset.observe(sent, arrived);
                let placed = offset.here(sent);
                assert!(placed.abs_diff(before) < Duration::from_micros(1));
                assert!(arrived < placed && placed < arrived + offset.lag() + MARGIN / 2);
                assert_eq!(offset.on_board(placed), sent);
            }
        }
    }
}
