//! The peer's slot clock, recovered from the times at which its frames end.

use core::time::Duration;

use crate::TICK;

/// Fraction bits of the period, which is kept in nanoseconds.
const FRACTION_BITS: u32 = 16;
const NOMINAL_PERIOD: i64 = (TICK.as_nanos() as i64) << FRACTION_BITS;

/// The period stays within 2,000 ppm of nominal: twice the drift that a call must bear.
const PERIOD_RANGE: i64 = NOMINAL_PERIOD / 500;

/// The filter is a least-squares line through all frames so far, until it has seen this many.
const MEMORY: i64 = 64;

/// A frame further than this from its slot is a late timestamp, or the peer's clock has jumped.
const OUTLIER_NS: i64 = 300_000;

/// So many outliers in a row are a jump.
const OUTLIERS_FOR_A_JUMP: u8 = 3;

/// After this many ticks of silence, one outlier is enough.
const STALE_TICKS: i64 = 25;

/// Predicts when the peer's frame of any tick ends, through loss and drift.
#[derive(Clone, Copy, Debug)]
pub struct PeerClock {
    tick: u32,
    /// When the frame of `tick` ended, in nanoseconds on the local clock.
    time: i64,
    period: i64,
    frames: i64,
    outliers: u8,
}

impl PeerClock {
    /// Starts from one frame.
    pub fn new(tick: u32, end: Duration) -> Self {
        Self { tick, time: end.as_nanos() as i64, period: NOMINAL_PERIOD, frames: 1, outliers: 0 }
    }

    /// Learns from an authentic frame. One that is not the newest is ignored.
    pub fn observe(&mut self, tick: u32, end: Duration) {
        let ticks = i64::from(tick) - i64::from(self.tick);
        if ticks <= 0 {
            return;
        }
        let predicted = self.predict(tick);
        let error = end.as_nanos() as i64 - predicted;
        if error.abs() > OUTLIER_NS {
            self.outliers += 1;
            if self.outliers >= OUTLIERS_FOR_A_JUMP || ticks > STALE_TICKS {
                *self = Self { tick, time: predicted + error, outliers: 0, ..*self };
            }
            return;
        }

        let n = (self.frames + 1).min(MEMORY);
        let period = self.period + (error << FRACTION_BITS) * 6 / (n * (n + 1) * ticks);
        *self = Self {
            tick,
            time: predicted + error * (4 * n - 2) / (n * (n + 1)),
            period: period.clamp(NOMINAL_PERIOD - PERIOD_RANGE, NOMINAL_PERIOD + PERIOD_RANGE),
            frames: n,
            outliers: 0,
        };
    }

    /// When the frame of `tick` ends, or would have.
    pub fn end_of(&self, tick: u32) -> Duration {
        Duration::from_nanos(self.predict(tick).max(0) as u64)
    }

    /// How much faster the peer's clock runs than ours, in parts per million.
    pub fn drift_ppm(&self) -> i32 {
        ((NOMINAL_PERIOD - self.period) * 1_000_000 / self.period) as i32
    }

    fn predict(&self, tick: u32) -> i64 {
        let ticks = i64::from(tick) - i64::from(self.tick);
        // Only the small part of the period is scaled, so that any `tick` stays within 64 bits.
        let drift = (ticks * (self.period - NOMINAL_PERIOD)) >> FRACTION_BITS;
        self.time + ticks * TICK.as_nanos() as i64 + drift
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn truth(tick: u32, ppm: f64) -> Duration {
        Duration::from_secs_f64(3.0 + f64::from(tick) * 0.01 / (1.0 + ppm * 1e-6))
    }

    #[test]
    fn coasts_through_a_fade_after_noisy_timestamps_and_loss() {
        for ppm in [-1_000.0, 100.0, 1_000.0] {
            let mut random = fastrand::Rng::with_seed(5);
            let mut clock = PeerClock::new(0, truth(0, ppm));
            for tick in 1..500 {
                if random.f32() > 0.3 {
                    let noise = Duration::from_micros(random.u64(..20));
                    clock.observe(tick, truth(tick, ppm) + noise);
                }
            }
            assert!(clock.end_of(600).abs_diff(truth(600, ppm)) < Duration::from_micros(60));
            assert!((f64::from(clock.drift_ppm()) - ppm).abs() < 30.0);
        }
    }

    #[test]
    fn ignores_one_late_frame_but_follows_a_jump() {
        let late = Duration::from_millis(2);
        let mut clock = PeerClock::new(0, truth(0, 0.0));
        clock.observe(1, truth(1, 0.0) + late);
        assert_eq!(clock.end_of(2), truth(2, 0.0));
        (2..4).for_each(|tick| clock.observe(tick, truth(tick, 0.0) + late));
        assert_eq!(clock.end_of(4), truth(4, 0.0) + late);
    }
}
