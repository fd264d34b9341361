//! Carries a sound on past its last known sample.
//!
//! The last period of what the envelope cannot predict drives the envelope's filter again and
//! again, so the filter's memory hides each join. Noise takes over as the period grows stale,
//! which keeps a long gap from buzzing.

use super::MAX_CONTEXT_SAMPLES;
use super::envelope::{Envelope, MAX_ORDER};
use super::limiter::Limiter;
use super::overlap::Overlap;
use super::pitch::{MAX_PERIOD_SAMPLES, Pitch};
use crate::signal::{dot, peak, smooth_step, to_sample};

/// The share of the measured glide that is followed, and for how long.
const GLIDE_SHARE: f32 = 0.67;
const GLIDE_UNTIL_FRAMES: f32 = 2.3;
/// The measured period is that of this long before the gap.
const PITCH_AGE_FRAMES: f32 = 0.23;
/// How fast the periodic part gives way to noise, in nepers a frame, for a perfect
/// likeness, and on top of that as the likeness falls to `VOICED` and on to `UNVOICED`.
const STEADY_DECAY: f32 = 0.002;
const VOICED_DECAY: f32 = 0.1;
const UNVOICED_DECAY: f32 = 1.4;
const VOICED: f32 = 0.92;
const UNVOICED: f32 = 0.31;
/// The amplitude of the noise that replaces the periodic part, beside that part's.
const NOISE_SHARE: f32 = 0.45;
/// The share of each noise sample taken from the next, which keeps noise off the low harmonics.
const NOISE_TILT: f32 = 0.42;
/// In a sound that dies away, the cycle's start is lowered by this share of the fall to its end.
const LEVELLING: f32 = 0.69;
/// The steepest fall that is believed, in nepers a frame.
const MAX_TREND: f32 = 1.3;
/// Levels are measured over a period, or this long if that is longer.
const LEVEL_FRAMES: f32 = 0.57;
/// Whatever the sound, it fades out between these ages.
const FADE_START_FRAMES: f32 = 2.0;
const FADE_END_FRAMES: f32 = 19.5;
/// Samples kept before the cycle, and after it, for interpolation.
const MARGIN: usize = 2;
/// Samples made between two updates of the gains and the speed.
const STEP_SAMPLES: usize = 16;

#[derive(Clone, Debug)]
pub(super) struct Extrapolator {
    envelope: Envelope,
    /// The filter's last outputs, the newest last.
    memory: [f32; MAX_ORDER],
    /// The excitation's last period between its margins, in `cycle_unit`s.
    cycle: [i16; MAX_PERIOD_SAMPLES + 2 * MARGIN + 1],
    cycle_unit: f32,
    /// Where the cycle ends, and where it is being read.
    cycle_end: f32,
    phase: f32,
    pub(super) pitch: Pitch,
    noise_amplitude: f32,
    seed: u32,
    /// The gain of the periodic part.
    periodic: Decay,
    limiter: Limiter,
    frames_a_sample: f32,
    age_frames: f32,
}

#[derive(Clone, Copy, Debug)]
struct Decay {
    value: f32,
    kept: f32,
}

impl Decay {
    const NONE: Self = Self { value: 1.0, kept: 1.0 };

    fn new(nepers_a_sample: f32) -> Self {
        Self { value: 1.0, kept: libm::expf(-nepers_a_sample) }
    }

    fn next(&mut self) -> f32 {
        self.value *= self.kept;
        self.value
    }
}

impl Extrapolator {
    pub(super) const SILENT: Self = Self {
        envelope: Envelope::FLAT,
        memory: [0.0; MAX_ORDER],
        cycle: [0; MAX_PERIOD_SAMPLES + 2 * MARGIN + 1],
        cycle_unit: 0.0,
        cycle_end: 0.0,
        phase: 0.0,
        pitch: Pitch { period: 0.0, likeness: 0.0, glide: 0.0 },
        noise_amplitude: 0.0,
        seed: 0,
        periodic: Decay::NONE,
        limiter: Limiter::new(0.0),
        frames_a_sample: 0.0,
        age_frames: f32::INFINITY,
    };

    /// Writes the next `samples`.
    pub(super) fn fill(&mut self, samples: &mut [f32]) {
        for step in samples.chunks_mut(STEP_SAMPLES) {
            if self.age_frames < FADE_END_FRAMES {
                self.fill_step(step);
            } else {
                step.fill(0.0);
            }
        }
    }

    /// Writes the first `samples` after `past`, which is three quarters of a frame or more and
    /// which `overlap` follows.
    pub(super) fn start(
        &mut self,
        past: &[i16],
        overlap: &Overlap,
        frame_samples: usize,
        samples: &mut [f32],
    ) {
        self.learn(past, overlap, frame_samples);
        self.fill(samples);
        overlap.impose(samples);
    }

    #[inline(never)]
    fn learn(&mut self, samples: &[i16], overlap: &Overlap, frame_samples: usize) {
        let past = &mut [0.0; MAX_CONTEXT_SAMPLES][..samples.len()];
        past.iter_mut().zip(samples).for_each(|(value, &sample)| *value = sample.into());
        let frame = frame_samples as f32;
        self.envelope = Envelope::fit(past, frame_samples);
        self.pitch = Pitch::find(past, overlap, frame_samples);
        let order = self.envelope.order();
        self.memory[MAX_ORDER - order..].copy_from_slice(&past[past.len() - order..]);

        let span = (self.pitch.period.max(LEVEL_FRAMES * frame) as usize).min(past.len() / 2);
        let (earlier, latest) = past[past.len() - 2 * span..].split_at(span);
        let fall = 0.5 * libm::logf((dot(earlier, earlier) + 1.0) / (dot(latest, latest) + 1.0));
        let trend = (fall / span as f32).clamp(0.0, MAX_TREND / frame);
        self.periodic = Decay::new(staleness(self.pitch.likeness) / frame);
        self.limiter = Limiter::new(peak(latest).max(peak(overlap.folded())));
        (self.frames_a_sample, self.age_frames) = (1.0 / frame, 0.0);
        self.cut_cycle(past, LEVELLING * trend);
    }

    /// Keeps the excitation of the last period, overwriting `past` with it.
    fn cut_cycle(&mut self, past: &mut [f32], levelling: f32) {
        let length = self.pitch.period as usize + 1 + MARGIN;
        let start = past.len() - length;
        let mut level = Decay::new(levelling);
        for index in (start..past.len()).rev() {
            past[index] = (past[index] - self.envelope.predict(&past[..index])) * level.next();
        }
        let excitation = &past[start..];
        self.cycle_unit = peak(excitation).max(f32::EPSILON) / f32::from(i16::MAX);
        for (kept, value) in self.cycle.iter_mut().zip(excitation) {
            *kept = to_sample(value / self.cycle_unit);
        }
        self.cycle_end = length as f32;
        self.phase = self.cycle_end - self.pitch.period;
        let wrapped = (self.phase + 0.5) as usize;
        self.cycle.copy_within(wrapped..wrapped + MARGIN, length);
        // Uniform noise from -1 to 1 has a power of a third.
        let power = 3.0 * dot(excitation, excitation) / length as f32;
        self.noise_amplitude = NOISE_SHARE * libm::sqrtf(power);
    }

    fn fill_step(&mut self, samples: &mut [f32]) {
        let glided = self.age_frames.min(GLIDE_UNTIL_FRAMES) + PITCH_AGE_FRAMES;
        let speed = 1.0 / (1.0 + GLIDE_SHARE * self.pitch.glide * glided);
        let periodic = self.periodic.value;
        let noise = self.noise_amplitude * libm::sqrtf(1.0 - periodic * periodic);

        let mut filtered = [0.0; MAX_ORDER + STEP_SAMPLES];
        filtered[..MAX_ORDER].copy_from_slice(&self.memory);
        for (index, sample) in (MAX_ORDER..).zip(samples.iter_mut()) {
            let excitation = self.periodic.next() * self.read_cycle(speed) + noise * self.random();
            let value = excitation + self.envelope.predict(&filtered[..index]);
            filtered[index] = value;
            self.age_frames += self.frames_a_sample;
            let left = (FADE_END_FRAMES - self.age_frames) / (FADE_END_FRAMES - FADE_START_FRAMES);
            *sample = self.limiter.apply(value) * smooth_step(left);
        }
        self.memory.copy_from_slice(&filtered[samples.len()..][..MAX_ORDER]);
    }

    /// The next sample of the cycle, on a Catmull-Rom spline.
    fn read_cycle(&mut self, speed: f32) -> f32 {
        let index = self.phase as usize;
        let fraction = self.phase - index as f32;
        let [a, b, c, d] = core::array::from_fn(|k| f32::from(self.cycle[index + k - 1]));
        self.phase += speed;
        if self.phase >= self.cycle_end {
            self.phase -= self.pitch.period;
        }
        let curve = 2.0 * a - 5.0 * b + 4.0 * c - d + fraction * (3.0 * (b - c) + d - a);
        self.cycle_unit * (b + 0.5 * fraction * (c - a + fraction * curve))
    }

    /// The next sample of tilted noise, from a linear congruential generator.
    fn random(&mut self) -> f32 {
        let uniform = |seed: u32| seed as i32 as f32 / i32::MAX as f32;
        let last = uniform(self.seed);
        self.seed = self.seed.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        uniform(self.seed) - NOISE_TILT * last
    }
}

/// The decay of a period with this `likeness`: a held note lasts, and a hiss is soon noise.
fn staleness(likeness: f32) -> f32 {
    let below = |high: f32, low: f32| ((high - likeness) / (high - low)).clamp(0.0, 1.0);
    STEADY_DECAY + VOICED_DECAY * below(1.0, VOICED) + UNVOICED_DECAY * below(VOICED, UNVOICED)
}
