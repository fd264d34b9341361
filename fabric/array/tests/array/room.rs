//! Made-up talkers as plane waves, and measures of what is left of them in an output.

use std::array::from_fn;
use std::f32::consts::{PI, TAU};
use std::ops::Range;

use gaussip_array::{Directions, FRAME_SAMPLES, Frame, MAX_TALKERS, RATE_HZ, Separator};

pub(crate) type Sound = Vec<[f32; 4]>;

/// 5 mm.
const RADIUS_SAMPLES: f32 = 0.2332;
/// Each way from the centre of the filter that delays by parts of a sample.
const TAPS: usize = 12;

pub(crate) fn at(seconds: f32) -> usize {
    (seconds * RATE_HZ as f32) as usize
}

/// Whispered syllables: bursts of noise through a resonance that jumps, with pauses between.
pub(crate) fn voice(seed: u64, seconds: f32) -> Vec<f32> {
    let (mut random, mut voice) = (fastrand::Rng::with_seed(seed), Vec::new());
    while voice.len() < at(seconds) {
        let (length, turn) = (random.usize(1_200..3_200), 0.2 + 1.2 * random.f32());
        let mut past = [0.0; 2];
        voice.extend((0..length).map(|n| {
            let ringing = 1.9 * turn.cos() * past[0] - 0.9025 * past[1];
            past = [random.f32() - 0.5 + ringing, past[0]];
            let envelope = (n as f32 / 80.0).min(1.0) * (1.0 - n as f32 / length as f32);
            0.06 * turn.sin() * envelope * past[0]
        }));
        voice.resize(voice.len() + random.usize(200..1_400), 0.0);
    }
    voice.truncate(at(seconds));
    voice
}

/// `voice` during `seconds`, and silence around them.
pub(crate) fn during(voice: &[f32], seconds: Range<f32>) -> Vec<f32> {
    let span = at(seconds.start)..at(seconds.end);
    (0..).zip(voice).map(|(n, &level)| if span.contains(&n) { level } else { 0.0 }).collect()
}

pub(crate) fn scaled(voice: &[f32], gain: f32) -> Vec<f32> {
    voice.iter().map(|level| level * gain).collect()
}

/// What the paper's array hears of voices from these bearings, with faint noise of its own.
pub(crate) fn hear(talkers: &[(&[f32], f32)]) -> Sound {
    let mut random = fastrand::Rng::with_seed(0);
    let mut sound: Sound =
        talkers[0].0.iter().map(|_| from_fn(|_| 1e-4 * (random.f32() - 0.5))).collect();
    for &(voice, bearing_deg) in talkers {
        let (sin, cos) = bearing_deg.to_radians().sin_cos();
        let filters = [cos, -cos, sin, -sin].map(|cosine| lead(cosine * RADIUS_SAMPLES));
        for (channels, near) in sound[TAPS..].iter_mut().zip(voice.windows(2 * TAPS + 1)) {
            for (level, filter) in channels.iter_mut().zip(&filters) {
                *level += near.iter().zip(filter).map(|(a, b)| a * b).sum::<f32>();
            }
        }
    }
    sound
}

/// A windowed sinc that looks `samples` ahead.
fn lead(samples: f32) -> [f32; 2 * TAPS + 1] {
    from_fn(|tap| {
        let phase = PI * (tap as f32 - TAPS as f32 - samples) + 1e-9;
        phase.sin() / phase * (0.5 + 0.5 * (phase / (TAPS + 1) as f32).cos())
    })
}

/// Gives each microphone a gain, and a high-pass of its own.
pub(crate) fn mismatch(sound: &mut Sound, gains: [f32; 4], corners_hz: [f32; 4]) {
    let mut bass = [0.0; 4];
    for channels in sound {
        for (n, level) in channels.iter_mut().enumerate() {
            *level -= bass[n];
            bass[n] += *level * TAU * corners_hz[n] / RATE_HZ as f32;
            *level *= gains[n];
        }
    }
}

pub(crate) fn frames(sound: &Sound) -> &[Frame] {
    sound.as_chunks().0
}

/// A separator's outputs, aligned with its input, and where it placed the talkers after each frame.
pub(crate) struct Separated {
    pub(crate) outputs: [Vec<f32>; MAX_TALKERS],
    directions: Vec<Directions>,
}

impl Separated {
    pub(crate) fn by(mut separator: impl Separator, sound: &Sound) -> Self {
        let mut this = Self { outputs: Default::default(), directions: Vec::new() };
        let mut voices = [[0.0; _]; _];
        for frame in frames(sound) {
            separator.process(frame, &mut voices);
            this.outputs.iter_mut().zip(voices).for_each(|(output, voice)| output.extend(voice));
            this.directions.push(separator.directions());
        }
        this.outputs.iter_mut().for_each(|output| output.rotate_left(separator.lag_samples()));
        this
    }

    pub(crate) fn directions(&self, seconds: f32) -> &Directions {
        &self.directions[at(seconds) / FRAME_SAMPLES - 1]
    }

    /// The output whose talker is within 2 degrees of `bearing_deg` at that time.
    #[track_caller]
    pub(crate) fn seat(&self, bearing_deg: f32, seconds: f32) -> usize {
        let directions = self.directions(seconds);
        let seat = directions.iter().position(|it| it.degrees_from(bearing_deg) <= 2.0);
        seat.unwrap_or_else(|| panic!("nobody at {bearing_deg} after {seconds} s: {directions:?}"))
    }
}

/// The level at which `voice` is in `output` during `seconds`.
pub(crate) fn gain_db(output: &[f32], voice: &[f32], seconds: Range<f32>) -> f32 {
    let span = at(seconds.start)..at(seconds.end);
    let along = |signal: &[f32]| span.clone().map(|n| signal[n] * voice[n]).sum::<f32>();
    20.0 * (along(output) / along(voice)).abs().log10()
}

/// Checks that `output` has `wanted` within 3 dB of its own level, and `others` 20 dB below theirs.
#[track_caller]
pub(crate) fn assert_only(output: &[f32], wanted: &[f32], others: &[&[f32]], seconds: Range<f32>) {
    let own_db = gain_db(output, wanted, seconds.clone());
    assert!(own_db.abs() < 3.0, "the wanted voice has {own_db} dB");
    for other in others {
        let other_db = gain_db(output, other, seconds.clone());
        assert!(other_db < -20.0, "another voice has {other_db} dB");
    }
}
