//! Sound devices on their own clocks, on virtual time.

use std::f64::consts::TAU;
use std::time::Duration;

use gaussip_proto::drift::{LOOK_AHEAD, Microphone, Speaker, Status};

const AMPLITUDE: f64 = 20_000.0;
const TONE_HZ: f64 = 1_000.0;
/// Keeps every time positive.
const ORIGIN: f64 = 1.0;

/// A device, and a node that asks for a frame of a steady tone every 10 ms.
#[derive(Clone, Copy)]
struct Scene {
    rate_hz: u32,
    seconds: f64,
    ppm: f64,
    /// Samples in each of the device's callbacks.
    buffer: usize,
    /// The most that a timestamp is off, either way, in seconds.
    jitter: f64,
    /// How much the node stretches its frames during the third second.
    slew: f64,
    /// The device loses 50 ms this often, in seconds.
    stall_every: f64,
    /// The tone is made and checked only from this time on, which keeps an hour cheap.
    listen_from: f64,
}

const STEADY: Scene = Scene {
    rate_hz: 16_000,
    seconds: 5.0,
    ppm: 0.0,
    buffer: 64,
    jitter: 0.0,
    slew: 0.0,
    stall_every: f64::INFINITY,
    listen_from: 0.5,
};

/// The largest error of any sample that was checked, against the tone's amplitude.
struct Heard {
    worst: f64,
    status: Status,
}

fn tone(time: f64) -> f64 {
    AMPLITUDE * (TAU * TONE_HZ * time).sin()
}

fn stamp(time: f64) -> Duration {
    Duration::from_secs_f64(ORIGIN + time)
}

impl Scene {
    fn frame_samples(self) -> usize {
        self.rate_hz as usize / 100
    }

    fn device_time(self, sample: usize) -> f64 {
        let running = sample as f64 / (f64::from(self.rate_hz) * (1.0 + self.ppm * 1e-6));
        running + 0.050 * (running / self.stall_every).floor()
    }

    fn node_time(self, sample: usize) -> f64 {
        let steady = sample as f64 / f64::from(self.rate_hz);
        steady + self.slew * (steady - 2.0).clamp(0.0, 1.0)
    }

    fn jittered(self, time: f64, random: &mut fastrand::Rng) -> Duration {
        stamp(time + self.jitter * (2.0 * random.f64() - 1.0))
    }

    /// How far a host must stay from the other clock.
    fn margin(self) -> f64 {
        LOOK_AHEAD.as_secs_f64() + 2.0 * self.jitter + 0.020 * self.slew.abs()
    }

    fn make(self, first: usize, time: impl Fn(usize) -> f64, samples: &mut [i16]) {
        if time(first) > self.listen_from - 0.2 {
            (first..).zip(samples).for_each(|(n, sample)| *sample = tone(time(n)).round() as i16);
        }
    }

    fn error(self, first: usize, time: impl Fn(usize) -> f64, samples: &[i16]) -> f64 {
        if time(first) < self.listen_from {
            return 0.0;
        }
        let errors = (first..).zip(samples).map(|(n, &x)| (f64::from(x) - tone(time(n))).abs());
        errors.fold(0.0, f64::max) / AMPLITUDE
    }

    fn record(self) -> Heard {
        let mut microphone = Microphone::<4096>::new(self.rate_hz);
        let mut random = fastrand::Rng::with_seed(1);
        let (mut buffer, mut frame) = (vec![0; self.buffer], vec![0; self.frame_samples()]);
        let (mut pushed, mut taken, mut worst) = (0, 0, 0.0f64);
        while self.node_time(taken) < self.seconds {
            let now = self.device_time(pushed + buffer.len() - 1);
            let end = self.node_time(taken + frame.len());
            if now - self.buffer as f64 / f64::from(self.rate_hz) < end + self.margin() {
                self.make(pushed, |n| self.device_time(n), &mut buffer);
                microphone.push(&buffer, self.jittered(now, &mut random));
                pushed += buffer.len();
            } else {
                microphone.take(stamp(end), &mut frame);
                worst = worst.max(self.error(taken + 1, |n| self.node_time(n), &frame));
                taken += frame.len();
            }
        }
        Heard { worst, status: microphone.status() }
    }

    fn play(self) -> Heard {
        let mut speaker = Speaker::<4096>::new(self.rate_hz);
        let mut random = fastrand::Rng::with_seed(2);
        let (mut buffer, mut frame) = (vec![0; self.buffer], vec![0; self.frame_samples()]);
        let (mut pulled, mut put, mut worst) = (0, 0, 0.0f64);
        while self.device_time(pulled) < self.seconds {
            if self.node_time(put) <= self.device_time(pulled + buffer.len() - 1) + self.margin() {
                self.make(put, |n| self.node_time(n), &mut frame);
                speaker.put(&frame, stamp(self.node_time(put)));
                put += frame.len();
            } else {
                speaker.pull(self.jittered(self.device_time(pulled), &mut random), &mut buffer);
                worst = worst.max(self.error(pulled, |n| self.device_time(n), &buffer));
                pulled += buffer.len();
            }
        }
        Heard { worst, status: speaker.status() }
    }

    /// Checks both directions: no gap, no jump, and every sample where its time says.
    fn assert_seamless(self, tolerance: f64, ppm_tolerance: f64) {
        for Heard { worst, status } in [self.record(), self.play()] {
            assert!(worst < tolerance, "off by {worst} at {} ppm: {status:?}", self.ppm);
            assert_eq!((status.underruns, status.jumps), (0, 0), "at {} ppm", self.ppm);
            assert!((f64::from(status.ppm) - self.ppm).abs() < ppm_tolerance, "{status:?}");
        }
    }
}

#[test]
fn equal_clocks_pass_samples_through_unchanged() {
    for rate_hz in [16_000, 48_000] {
        let rounding = 0.501 / AMPLITUDE;
        Scene { rate_hz, listen_from: 0.0, ..STEADY }.assert_seamless(rounding, 0.1);
    }
}

#[test]
fn drift_is_resampled_cleanly() {
    for (rate_hz, buffer) in [(16_000, 1), (16_000, 160), (48_000, 1024)] {
        for ppm in [-1_000.0, 37.0, 1_000.0] {
            Scene { rate_hz, buffer, ppm, ..STEADY }.assert_seamless(0.002, 1.0);
        }
    }
}

#[test]
fn an_hour_of_drift_leaves_no_gap_and_adds_no_delay() {
    for ppm in [-1_000.0, 1_000.0] {
        let hour = Scene { seconds: 3_600.0, listen_from: 3_599.0, buffer: 256, ..STEADY };
        Scene { ppm, ..hour }.assert_seamless(0.002, 1.0);
    }
}

#[test]
fn jittery_timestamps_are_smoothed() {
    // Timestamps off by up to 3 ms must leave the samples within 0.1 ms of their times.
    let jittery = Scene { seconds: 60.0, listen_from: 40.0, jitter: 0.003, buffer: 160, ..STEADY };
    for ppm in [-1_000.0, 0.0, 1_000.0] {
        Scene { ppm, ..jittery }.assert_seamless(TAU * TONE_HZ * 1e-4, 10.0);
    }
}

#[test]
fn the_node_may_slew_by_two_percent() {
    for slew in [-0.02, 0.02] {
        let slewed = Scene { slew, ppm: 1_000.0, listen_from: 3.8, ..STEADY };
        slewed.assert_seamless(0.002, 1.0);
        // The microphone knows each frame's length in time, so it follows exactly throughout.
        assert!(Scene { listen_from: 0.5, ..slewed }.record().worst < 0.002);
    }
}

#[test]
fn each_stall_costs_one_jump_and_no_delay() {
    let stalling = Scene { stall_every: 1.0, seconds: 105.6, listen_from: 105.3, ..STEADY };
    for Heard { worst, status } in [stalling.record(), stalling.play()] {
        assert_eq!(status.jumps, 100);
        assert!(status.underruns <= 100 && worst < 0.002, "{status:?}, off by {worst}");
    }
}

#[test]
fn a_late_callback_and_the_burst_after_it_lose_nothing() {
    let mut microphone = Microphone::<4096>::new(16_000);
    let mut frame = [0; 160];
    for tick in 0..200 {
        let arrival = if (100..110).contains(&tick) { 110 } else { tick };
        microphone.push(&[tick as i16; 160], Duration::from_millis(10 * arrival));
        if tick >= 12 {
            microphone.take(Duration::from_millis(10 * (tick - 12)), &mut frame);
            assert_eq!(frame, [tick as i16 - 12; 160]);
        }
    }
    assert_eq!(microphone.status(), Status::default());
}

#[test]
fn a_starved_speaker_is_silent_and_counts_one_underrun() {
    let mut speaker = Speaker::<1024>::new(16_000);
    let mut samples = [0; 160];
    for tick in 0..30 {
        let (start, fed) = (Duration::from_millis(10 * tick), !(10..20).contains(&tick));
        if fed {
            speaker.put(&[7; 160], start);
        }
        speaker.pull(start, &mut samples);
        assert_eq!(samples, [if fed { 7 } else { 0 }; 160]);
    }
    assert_eq!(speaker.status(), Status { ppm: 0.0, underruns: 1, jumps: 1 });
}

#[test]
fn no_order_of_times_causes_a_panic() {
    let mut random = fastrand::Rng::with_seed(3);
    for _ in 0..100 {
        let (mut microphone, mut speaker) =
            (Microphone::<700>::new(48_000), Speaker::<700>::new(48_000));
        let scatter = 1 << random.u32(0..62);
        let mut samples = [i16::MAX; 2_000];
        for tick in 0..200 {
            let mut time = || Duration::from_micros(10_000 * tick + random.u64(..scatter));
            let times = [time(), time(), time(), time()];
            let frame = if random.bool() { 480 } else { random.usize(1..=480) };
            let buffer = if random.bool() { 480 } else { random.usize(..2_000) };
            microphone.push(&samples[..buffer], times[0]);
            microphone.take(times[1], &mut samples[..frame]);
            speaker.put(&samples[..frame], times[2]);
            speaker.pull(times[3], &mut samples[..buffer]);
        }
        assert!(microphone.status().ppm.is_finite() && speaker.status().ppm.is_finite());
    }
}
