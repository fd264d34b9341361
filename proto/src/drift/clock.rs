//! Learns a sound device's clock from jittery timestamps.

use core::time::Duration;

use super::seconds_between;

/// The spread expected of a crystal before anything is measured, as a fraction of its rate.
const INITIAL_SKEW: f64 = 1e-3;
/// The largest skew believed. Beyond it the timestamps keep jumping, which the status shows.
const MAX_SKEW: f64 = 1e-2;
/// How fast a crystal's rate wanders: variance of the skew gained each second.
const WANDER: f64 = 1e-12;
/// The least variance of a timestamp, in square seconds.
const MIN_JITTER: f64 = 1e-12;
/// Timestamps over which their variance is averaged.
const JITTER_MEMORY: u32 = 256;
/// Timestamps needed before their variance is trusted to tell a jump from jitter.
const SETTLED: u32 = 8;
/// A timestamp is a stray if it is off by this many seconds and by `STRAY_DEVIATIONS`.
const STRAY_SECONDS: f64 = 0.002;
const STRAY_SECONDS_UNSETTLED: f64 = 0.040;
const STRAY_DEVIATIONS: f64 = 5.0;
/// Strays that last this long are a jump. A late callback and the burst that follows it do not.
const JUMP_SECONDS: f64 = 0.025;

/// A Kalman filter over the line that maps time to the device's sample index.
///
/// When the device stalls, the line stays and the indices skip, so that whatever has been placed
/// along the line keeps its time.
#[derive(Clone, Debug)]
pub(super) struct DeviceClock {
    nominal_hz: f64,
    /// A time, and the index on the line at that time.
    anchor: Option<(Duration, f64)>,
    skew: f64,
    /// Variance of the phase in square seconds, its covariance with the skew, and the skew's.
    covariance: [f64; 3],
    jitter: f64,
    last_error: f64,
    observations: u32,
    straying_since: Option<Duration>,
    pub(super) jumps: u32,
}

impl DeviceClock {
    pub(super) const fn new(rate_hz: u32) -> Self {
        Self {
            nominal_hz: rate_hz as f64,
            anchor: None,
            skew: 0.0,
            covariance: [0.0, 0.0, INITIAL_SKEW * INITIAL_SKEW],
            jitter: MIN_JITTER,
            last_error: 0.0,
            observations: 0,
            straying_since: None,
            jumps: 0,
        }
    }

    pub(super) fn nominal_hz(&self) -> f64 {
        self.nominal_hz
    }

    pub(super) fn rate_hz(&self) -> f64 {
        self.nominal_hz * (1.0 + self.skew)
    }

    pub(super) fn ppm(&self) -> f32 {
        (self.skew * 1e6) as f32
    }

    /// The fractional index of the sample at `time`. The first time ever named is index 0.
    pub(super) fn index_at(&mut self, time: Duration) -> f64 {
        let (anchor_time, anchor_index) = *self.anchor.get_or_insert((time, 0.0));
        anchor_index + seconds_between(anchor_time, time) * self.rate_hz()
    }

    /// Learns that the sample counted as `index` belongs to `time`. Returns the index to give it,
    /// which is another after a jump.
    pub(super) fn observe(&mut self, index: i64, time: Duration) -> i64 {
        let expected = self.index_at(time);
        if self.observations == 0 {
            self.observations = 1;
            return self.restart(expected, time);
        }
        let error = (index as f64 - expected) / self.nominal_hz;
        if !self.is_stray(error) {
            self.straying_since = None;
            self.correct(expected, error, time);
            return index;
        }
        let since = *self.straying_since.get_or_insert(time);
        if seconds_between(since, time).abs() < JUMP_SECONDS {
            return index;
        }
        self.jumps = self.jumps.saturating_add(1);
        self.restart(expected, time)
    }

    fn is_stray(&self, error: f64) -> bool {
        let least =
            if self.observations < SETTLED { STRAY_SECONDS_UNSETTLED } else { STRAY_SECONDS };
        error.abs() > least && error * error > STRAY_DEVIATIONS * STRAY_DEVIATIONS * self.jitter
    }

    /// Moves the line by under a sample, so that a whole index falls on `time`.
    fn restart(&mut self, expected: f64, time: Duration) -> i64 {
        let index = libm::round(expected);
        self.anchor = Some((time, index));
        self.covariance = [self.jitter, 0.0, self.covariance[2]];
        self.last_error = 0.0;
        self.straying_since = None;
        index as i64
    }

    fn correct(&mut self, expected: f64, error: f64, time: Duration) {
        // Differences between errors measure the jitter even while the line is still wrong.
        let change = error - self.last_error;
        let weight = 1.0 / f64::from(self.observations);
        self.jitter =
            (self.jitter + weight * (change * change / 2.0 - self.jitter)).max(MIN_JITTER);
        if self.observations < SETTLED {
            // The phase rests on few timestamps, whose jitter is only now becoming known.
            self.covariance[0] = self.covariance[0].max(self.jitter * weight);
        }
        self.observations = (self.observations + 1).min(JITTER_MEMORY);

        let elapsed = self.anchor.map_or(0.0, |(then, _)| seconds_between(then, time));
        let [phase, cross, skew] = self.covariance;
        let phase = phase + elapsed * (2.0 * cross + elapsed * skew);
        let cross = cross + elapsed * skew;
        let skew = skew + WANDER * elapsed.abs();

        let phase_gain = phase / (phase + self.jitter);
        let skew_gain = cross / (phase + self.jitter);
        let kept = 1.0 - phase_gain;
        self.covariance = [phase * kept, cross * kept, skew - skew_gain * cross];
        self.anchor = Some((time, expected + phase_gain * error * self.nominal_hz));
        self.skew = (self.skew + skew_gain * error).clamp(-MAX_SKEW, MAX_SKEW);
        self.last_error = error * kept;
    }
}
