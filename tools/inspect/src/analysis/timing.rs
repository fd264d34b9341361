//! How late each packet is, from arrival times and counters alone.

use std::time::Duration;

use gaussip_mac::TICK;

/// A rhythm: so many packets in so many ticks, over and over.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Cadence {
    packets: u64,
    ticks: u32,
}

/// Two-way; `classic`; the caller of a one-way call, and its listener.
const CADENCES: [Cadence; 4] = [
    Cadence { packets: 1, ticks: 1 },
    Cadence { packets: 2, ticks: 1 },
    Cadence { packets: LONGEST_PATTERN as u64, ticks: 4 },
    Cadence { packets: 1, ticks: 4 },
];
const LONGEST_PATTERN: usize = 7;
/// Packets that it takes to tell the cadence.
const WARM_UP: u64 = 14;
/// The baseline rises this fast, so that a slow sender's clock does not count as delay. On a radio
/// it may rise faster, since there is no queue whose slow growth it could hide.
const NETWORK_DRIFT: f64 = 200e-6;
const RADIO_DRIFT: f64 = 2_000e-6;
/// A radio sends in its slot or not at all, so a packet that is this late follows a pause.
const RADIO_PAUSE_S: f64 = 0.005;
const BIN: Duration = Duration::from_micros(100);
/// Delays of a second or more share the last bin.
const BINS: usize = 10_000;

impl Cadence {
    fn spacing_s(self) -> f64 {
        (TICK * self.ticks).as_secs_f64() / self.packets as f64
    }

    fn nearest(spacing_s: f64) -> Self {
        let miss = |cadence: &Self| (cadence.spacing_s() - spacing_s).abs();
        CADENCES.into_iter().min_by(|a, b| miss(a).total_cmp(&miss(b))).unwrap_or(CADENCES[0])
    }
}

#[derive(Clone, Copy)]
struct Sample {
    index: u64,
    time_s: f64,
    delay_s: f64,
}

#[derive(Default)]
pub(super) struct Timing {
    first: Option<Sample>,
    cadence: Option<Cadence>,
    /// The last packet at each place in the pattern.
    last: [Option<Sample>; LONGEST_PATTERN],
    histogram: Vec<u64>,
    measured: u64,
    variation_s: f64,
    /// The longest delay, and when it was.
    pub(super) worst: (Duration, Duration),
}

impl Timing {
    /// Forgets the rhythm, as after a handshake, and keeps the figures.
    pub(super) fn restart(&mut self) {
        (self.first, self.cadence) = (None, None);
    }

    /// How many packets fit between two that are `interval` apart.
    pub(super) fn packets_within(&self, interval: Duration) -> u64 {
        let spacing_s = self.cadence.unwrap_or(CADENCES[0]).spacing_s();
        ((interval.as_secs_f64() / spacing_s).round() as u64).saturating_sub(1)
    }

    /// Returns how much longer this packet took than the quickest before it.
    pub(super) fn measure(
        &mut self,
        index: u64,
        time: Duration,
        on_radio: bool,
    ) -> Option<Duration> {
        let mut sample = Sample { index, time_s: time.as_secs_f64(), delay_s: 0.0 };
        let first = *self.first.get_or_insert(sample);
        let packets = index.checked_sub(first.index).filter(|&packets| packets >= WARM_UP)?;
        let cadence = Cadence::nearest((sample.time_s - first.time_s) / packets as f64);
        if self.cadence.replace(cadence) != Some(cadence) {
            self.last = Default::default();
        }

        let last = &mut self.last[(index % cadence.packets) as usize];
        let before = last.unwrap_or(sample);
        let due_s = (index as f64 - before.index as f64) * cadence.spacing_s();
        let slip_s = sample.time_s - before.time_s - due_s;
        if on_radio && slip_s >= RADIO_PAUSE_S {
            self.restart();
            return None;
        }
        let drift = if on_radio { RADIO_DRIFT } else { NETWORK_DRIFT };
        sample.delay_s = (before.delay_s + slip_s - due_s * drift).max(0.0);
        *last = Some(sample);

        let delay = Duration::from_secs_f64(sample.delay_s);
        let bin = ((sample.delay_s / BIN.as_secs_f64()).round() as usize).min(BINS);
        self.histogram.resize(self.histogram.len().max(bin + 1), 0);
        self.histogram[bin] += 1;
        self.measured += 1;
        self.variation_s += slip_s.abs();
        self.worst = self.worst.max((delay, time));
        Some(delay)
    }

    /// The mean change in transit time from packet to packet, as RFC 3550 defines jitter.
    pub(super) fn jitter(&self) -> Option<Duration> {
        (self.measured > 0)
            .then(|| Duration::from_secs_f64(self.variation_s / self.measured as f64))
    }

    /// The delay that 99 packets in 100 stay within.
    pub(super) fn usual_worst(&self) -> Duration {
        let mut left = self.measured / 100;
        let mut bins = self.histogram.iter();
        let bin =
            bins.rposition(|&count| left.checked_sub(count).map(|rest| left = rest).is_none());
        BIN * bin.unwrap_or(0) as u32
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_held_packet_is_late_in_every_cadence_and_with_drift() {
        let patterns: [(&[u64], u64); 4] =
            [(&[0], 10), (&[0, 4], 10), (&[0, 10, 15, 20, 25, 30, 35], 40), (&[0], 40)];
        for (offsets_ms, period_ms) in patterns {
            let mut timing = Timing::default();
            for index in 0..5_000 {
                let (round, place) = (index / offsets_ms.len(), index % offsets_ms.len());
                let held_ms = if index == 3_000 { 3 } else { 0 };
                let time_ms = round as u64 * period_ms + offsets_ms[place] + held_ms;
                timing.measure(index as u64, Duration::from_millis(time_ms).mul_f64(1.0001), false);
            }
            assert!((2_990..=3_010).contains(&timing.worst.0.as_micros()), "{offsets_ms:?}");
            assert_eq!(timing.usual_worst(), Duration::ZERO);
        }
    }
}
