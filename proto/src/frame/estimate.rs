//! The decoder: from the fields of one or more copies to weights.

use gaussip_rbf::{MAX_FRAME_SAMPLES, Profile};

use super::allocation::Allocation;
use super::model::Model;
use super::octaves::amplitude;
use super::parse::{Fields, parse};
use super::{FrameError, Summary};

/// No weight of 16-bit samples reaches this.
const MAX_WEIGHT: f32 = 1_048_576.0;

/// How many steps a refinement bit moves its weight.
const HALF_STEP_CENTRE: f32 = 0.24;

/// The best weights that the copies of one frame give together.
pub struct Estimate {
    model: &'static Model<'static>,
    /// The sum of the copies' precisions: one over the square of their mean steps.
    precision: f32,
    /// The copies' weights and noise amplitudes, each multiplied by its precision and added up.
    weights: [f32; MAX_FRAME_SAMPLES],
    noise: [f32; MAX_FRAME_SAMPLES],
    seed: u32,
}

impl Estimate {
    /// The estimate from no copies, which is silence.
    #[inline]
    pub fn new(profile: Profile) -> Self {
        Self {
            model: Model::of(profile),
            precision: 0.0,
            weights: [0.0; _],
            noise: [0.0; _],
            seed: 0,
        }
    }

    /// Takes in one copy; their order does not matter. An error leaves the estimate as it was.
    pub fn add(&mut self, bytes: &[u8]) -> Result<Summary, FrameError> {
        let model = self.model;
        let summary = parse(model, bytes, |fields| {
            self.merge(fields);
            Summary::of(model, fields)
        })?;
        let head = bytes.first_chunk().map_or(0, |&head| u64::from_be_bytes(head));
        self.seed ^= (head.wrapping_mul(GOLDEN_RATIO) >> 32) as u32;
        Ok(summary.unwrap_or(Summary::SILENCE))
    }

    fn merge(&mut self, fields: &Fields) {
        let (allocation, fill) = (&fields.allocation, &self.model.fill);
        let precision = amplitude(-2 * allocation.mean_step(fields.fineness));
        self.precision += precision;
        let gain = Allocation::gain(fields.fineness) * precision;
        let sums = self.weights[..self.model.bands.weights()].iter_mut().zip(&mut self.noise);
        let sizes = allocation.steps().zip(allocation.envelopes(fields.fineness));
        let values = fields.values.iter().zip(&fields.halves);
        for (((weight, noise), (step, envelope)), (&value, &half)) in sums.zip(sizes).zip(values) {
            *weight += gain * step * (f32::from(value) + HALF_STEP_CENTRE * f32::from(half));
            *noise += gain * step * (fill.of_envelope * envelope).min(fill.of_step);
        }
    }

    /// Writes the [`Profile::weights`] weights, with noise where no copy had any.
    pub fn weights(&self, weights: &mut [f32]) {
        assert_eq!(weights.len(), self.model.bands.weights());
        let scale = if self.precision > 0.0 { 1.0 / self.precision } else { 0.0 };
        let mut state = self.seed;
        let sums = self.weights.as_chunks::<32>().0.iter().zip(self.noise.as_chunks::<32>().0);
        for (weights, (sums, noise)) in weights.as_chunks_mut::<32>().0.iter_mut().zip(sums) {
            let signs = next_signs(&mut state);
            for k in 0..32 {
                let noise = if signs & 1 << k == 0 { noise[k] } else { -noise[k] };
                let sum = if sums[k] == 0.0 { noise } else { sums[k] };
                weights[k] = (sum * scale).clamp(-MAX_WEIGHT, MAX_WEIGHT);
            }
        }
    }
}

/// 2^64 over the golden ratio, whose products mix bits well.
const GOLDEN_RATIO: u64 = 0x9E37_79B9_7F4A_7C15;

/// The next 32 random signs.
fn next_signs(state: &mut u32) -> u32 {
    *state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
    *state ^ *state >> 16
}
