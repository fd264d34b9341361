//! Weight frames: one centre's weights in a given number of bytes.
//!
//! No frame depends on another. The sender makes an [`Analysis`] of the weights and packs it once
//! for each copy. The receiver adds the copies that arrive to an [`Estimate`].
//!
//! These are for the carrier profiles; `classic` is a broken invariant here, and panics.

mod range;

use gaussip_rbf::{MAX_FRAME_SAMPLES, Profile};
use libm::{cosf, exp2f, log2f, logf, roundf};
use thiserror::Error;

use self::range::{PROBABILITY_BITS, RangeDecoder, RangeEncoder};

/// Bytes in the smallest frame.
pub const MIN_BYTES: usize = 8;
/// Bytes in the largest frame.
pub const MAX_BYTES: usize = 95;

const BANDS: usize = 16;
const ENVELOPE_STEP: f32 = 1.6;
const GAIN_BITS: u32 = 8;
const MAX_MAGNITUDE: u32 = 2047;

/// Why bytes are not a weight frame.
#[derive(Clone, Copy, Debug, Error, PartialEq, Eq)]
pub enum FrameError {
    /// The length is out of range.
    #[error("a weight frame has {MIN_BYTES} to {MAX_BYTES} bytes, not {0}")]
    Size(usize),
    /// The symbols need more bits than the frame has.
    #[error("the weight frame is damaged")]
    Damaged,
}

/// What one frame holds, for display.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Summary {
    /// The envelope's power, in dB against full scale.
    pub level_dbfs: f32,
    /// The index of the quantiser's step; higher is coarser.
    pub gain: i16,
    /// Bits spent on the envelope and the gain.
    pub envelope_bits: u16,
    /// Weights that are not zero; the others get noise.
    pub coded_weights: u16,
}

/// Writes the weights that a single copy describes.
pub fn unpack(profile: Profile, bytes: &[u8], weights: &mut [f32]) -> Result<Summary, FrameError> {
    let mut estimate = Estimate::new(profile);
    let summary = estimate.add(bytes)?;
    estimate.weights(weights);
    Ok(summary)
}

/// One frame's weights and their envelope, ready to be packed at any size.
pub struct Analysis<'a> {
    weights: &'a [f32],
    shape: [i32; BANDS],
    envelope: [f32; MAX_FRAME_SAMPLES],
}

impl<'a> Analysis<'a> {
    /// Measures the [`Profile::weights`] `weights`.
    pub fn new(profile: Profile, weights: &'a [f32]) -> Self {
        assert!(!matches!(profile, Profile::Classic(_)) && weights.len() == profile.weights());
        let mut sums = [(0.0, 0.0); BANDS];
        for (k, weight) in weights.iter().enumerate() {
            let sum = &mut sums[roundf(place(k, weights.len())) as usize];
            *sum = (sum.0 + weight * weight, sum.1 + 1.0);
        }
        let levels = sums.map(|(power, count)| 0.5 * log2f(power / count + 0.1));
        let shape = core::array::from_fn(|i| {
            let sum: f32 = (0..BANDS).map(|band| levels[band] * cosine(i, band)).sum();
            roundf(sum / ENVELOPE_STEP) as i32
        });
        Self { weights, shape, envelope: envelope(&shape, weights.len()) }
    }

    /// Fills `bytes`, [`MIN_BYTES`] to [`MAX_BYTES`] of them, with a copy of the frame.
    ///
    /// Each copy decodes alone, and several give a better [`Estimate`] than one.
    pub fn pack(&mut self, bytes: &mut [u8]) {
        assert!((MIN_BYTES..=MAX_BYTES).contains(&bytes.len()));
        let mut gain = (1 << GAIN_BITS) - 1;
        for bit in (0..GAIN_BITS).rev() {
            if self.write(gain - (1 << bit), bytes) {
                gain -= 1 << bit;
            }
        }
        self.write(gain, bytes);
    }

    fn write(&self, gain: u32, bytes: &mut [u8]) -> bool {
        let mut coder = RangeEncoder::new(bytes);
        for (i, &value) in self.shape.iter().enumerate() {
            put(&mut coder, value, shape_scale(i));
        }
        coder.put_bits(gain, GAIN_BITS);
        for (k, weight) in self.weights.iter().enumerate() {
            let step = step(gain, self.envelope[k], k);
            let value = (weight / step + 0.38f32.copysign(*weight)) as i32;
            put(&mut coder, value, self.envelope[k] - log2f(step));
        }
        let fits = coder.spare_bits() >= 0;
        coder.finish();
        fits
    }
}

/// The best weights that the copies of one frame give together.
pub struct Estimate {
    count: usize,
    sums: [f32; MAX_FRAME_SAMPLES],
    envelope: [f32; MAX_FRAME_SAMPLES],
    precision: f32,
    finest_gain: u32,
    seed: u32,
}

impl Estimate {
    /// The estimate from no copies, which is silence.
    pub fn new(profile: Profile) -> Self {
        assert!(!matches!(profile, Profile::Classic(_)));
        let (sums, envelope) = ([0.0; MAX_FRAME_SAMPLES], [0.0; MAX_FRAME_SAMPLES]);
        Self { count: profile.weights(), sums, envelope, precision: 0.0, finest_gain: !0, seed: 0 }
    }

    /// Takes in one copy. An error leaves the estimate as it was.
    pub fn add(&mut self, bytes: &[u8]) -> Result<Summary, FrameError> {
        if !(MIN_BYTES..=MAX_BYTES).contains(&bytes.len()) {
            return Err(FrameError::Size(bytes.len()));
        }
        let mut coder = RangeDecoder::new(bytes);
        let shape = core::array::from_fn(|i| take(&mut coder, shape_scale(i)));
        let gain = coder.take_bits(GAIN_BITS);
        let envelope_bits = (8 * bytes.len() as i32 - coder.spare_bits()) as u16;
        self.envelope = envelope(&shape, self.count);
        let (precision, mut coded_weights, mut power) = (exp2f(gain as f32 / -4.0), 0, 0.0);
        for k in 0..self.count {
            let step = step(gain, self.envelope[k], k);
            let value = take(&mut coder, self.envelope[k] - log2f(step));
            self.sums[k] += precision * (value as f32 * step).clamp(-1e6, 1e6);
            coded_weights += u16::from(value != 0);
            power += exp2f(2.0 * (self.envelope[k] - 15.0)) / self.count as f32;
        }
        self.precision += precision;
        self.finest_gain = self.finest_gain.min(gain);
        self.seed = bytes.iter().fold(self.seed, |seed, &byte| seed.rotate_left(5) ^ byte as u32);
        let level_dbfs = 10.0 * libm::log10f(power);
        Ok(Summary { level_dbfs, gain: gain as i16, envelope_bits, coded_weights })
    }

    /// Writes the [`Profile::weights`] weights, with noise where no copy had any.
    pub fn weights(&self, weights: &mut [f32]) {
        assert_eq!(weights.len(), self.count);
        if self.precision == 0.0 {
            return weights.fill(0.0);
        }
        let mut seed = self.seed;
        for (k, weight) in weights.iter_mut().enumerate() {
            seed = seed.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
            let step = step(self.finest_gain, self.envelope[k], k);
            let noise = 0.6 * (0.7 * exp2f(self.envelope[k])).min(0.3 * step);
            *weight = match self.sums[k] {
                0.0 => noise * seed as i32 as f32 / i32::MAX as f32,
                sum => sum / self.precision,
            };
        }
    }
}

fn warp(k: usize) -> f32 {
    logf(1.0 + (k as f32 + 0.5) / 18.0)
}

fn place(k: usize, count: usize) -> f32 {
    (BANDS as f32 * warp(k) / warp(count) - 0.5).clamp(0.0, BANDS as f32 - 1.001)
}

fn cosine(i: usize, band: usize) -> f32 {
    let angle = core::f32::consts::PI / BANDS as f32 * i as f32 * (band as f32 + 0.5);
    if i == 0 { 0.25 } else { 0.353_553_4 * cosf(angle) }
}

fn envelope(shape: &[i32; BANDS], count: usize) -> [f32; MAX_FRAME_SAMPLES] {
    let levels: [f32; BANDS] = core::array::from_fn(|band| {
        let sum: f32 = (0..BANDS).map(|i| shape[i] as f32 * cosine(i, band)).sum();
        (sum * ENVELOPE_STEP).clamp(-4.0, 19.0)
    });
    let mut envelope = [0.0; MAX_FRAME_SAMPLES];
    for (k, level) in envelope[..count].iter_mut().enumerate() {
        let place = place(k, count);
        let band = place as usize;
        *level = levels[band] + (place - band as f32) * (levels[band + 1] - levels[band]);
    }
    envelope
}

fn shape_scale(i: usize) -> f32 {
    if i == 0 { 4.5 } else { 2.0 - log2f(i as f32) * 0.7 }
}

fn step(gain: u32, level: f32, k: usize) -> f32 {
    exp2f(gain as f32 / 8.0 - 8.0 + 0.55 * level + 1.2 * warp(k))
}

/// The chance, at a scale of 2^`scale` steps, that a magnitude is above `passed`, given it is no less.
fn chance_of_more(scale: f32, passed: u32) -> u32 {
    let distance = if passed == 0 { 0.62 } else { 1.0 };
    ((32_768.0 * exp2f(-2.0 * distance * exp2f(-scale))) as u32).clamp(16, 32_700)
}

fn put(coder: &mut RangeEncoder, value: i32, scale: f32) {
    let magnitude = value.unsigned_abs().min(MAX_MAGNITUDE);
    let more = chance_of_more(scale, 1);
    for passed in 0..MAX_MAGNITUDE {
        let split = if passed == 0 { chance_of_more(scale, 0) } else { more };
        if passed == magnitude {
            coder.put(split, 1 << PROBABILITY_BITS, PROBABILITY_BITS);
            break;
        }
        coder.put(0, split, PROBABILITY_BITS);
    }
    if magnitude != 0 {
        coder.put_bits(u32::from(value < 0), 1);
    }
}

fn take(coder: &mut RangeDecoder, scale: f32) -> i32 {
    let mut magnitude = 0;
    while magnitude < MAX_MAGNITUDE {
        let split = chance_of_more(scale, magnitude);
        if coder.peek(PROBABILITY_BITS) >= split {
            coder.take(split, 1 << PROBABILITY_BITS, PROBABILITY_BITS);
            break;
        }
        coder.take(0, split, PROBABILITY_BITS);
        magnitude += 1;
    }
    if magnitude != 0 && coder.take_bits(1) == 1 { -(magnitude as i32) } else { magnitude as i32 }
}
