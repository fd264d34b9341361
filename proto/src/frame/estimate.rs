//! The decoder: from the fields of one or more copies to weights.

use gaussip_rbf::{MAX_FRAME_SAMPLES, Profile};

use super::attack::Predictor;
use super::model::{Fill, Model};
use super::octaves::amplitude;
use super::parse::{Fields, parse};
use super::{FrameError, HAS_VECTORS};

/// No weight of 16-bit samples reaches this.
const MAX_WEIGHT: f32 = 1_048_576.0;

/// How much of the noise is left out as further copies confirm that a weight is small.
const NOISE_RELIEF: f32 = 0.25;
/// Weights crowd towards zero within their step, by about this much of it.
const SHRINK: f32 = 0.07;
/// How many steps a refinement bit moves its weight.
const HALF_STEP_CENTRE: f32 = 0.24;

/// The best weights that the copies of one frame give together.
pub struct Estimate {
    model: &'static Model<'static>,
    /// The sum of the copies' precisions: one over the square of their mean steps.
    precision: f32,
    /// The highest precision of one copy.
    best: f32,
    /// The copies' weights and noise amplitudes, each multiplied by its precision and added up.
    weights: [f32; MAX_FRAME_SAMPLES],
    noise: [f32; MAX_FRAME_SAMPLES],
    /// Every copy of a frame has the same one.
    predictor: Option<Predictor>,
    seed: u32,
}

impl Estimate {
    /// The estimate from no copies, which is silence.
    #[inline]
    pub fn new(profile: Profile) -> Self {
        Self {
            model: Model::of(profile),
            precision: 0.0,
            best: 0.0,
            weights: [0.0; _],
            noise: [0.0; _],
            predictor: None,
            seed: 0,
        }
    }

    /// Takes in one copy; their order does not matter. An error leaves the estimate as it was.
    #[inline(never)]
    pub fn add(&mut self, bytes: &[u8]) -> Result<(), FrameError> {
        self.add_and_inspect(bytes, |_| ()).map(drop)
    }

    /// Also hands the copy's fields to `inspect`, unless it is silence.
    #[inline(always)]
    pub(super) fn add_and_inspect<T>(
        &mut self,
        bytes: &[u8],
        inspect: impl FnOnce(&Fields) -> T,
    ) -> Result<Option<T>, FrameError> {
        let found = parse(self.model, bytes, |fields| {
            self.merge(fields);
            inspect(fields)
        })?;
        let head = bytes.first_chunk().map_or(0, |&head| u64::from_be_bytes(head));
        self.seed ^= (head.wrapping_mul(GOLDEN_RATIO) >> 32) as u32;
        Ok(found)
    }

    fn merge(&mut self, fields: &Fields) {
        let Fill { of_envelope, of_step } = self.model.fill;
        let precision = amplitude(-2 * fields.allocation.mean_step(fields.fineness));
        self.precision += precision;
        self.best = self.best.max(precision);
        self.predictor = fields.predictor;
        let sums = self.weights[..self.model.bands.weights()].iter_mut().zip(&mut self.noise);
        let values = fields.values.iter().zip(fields.halves);
        for (((weight, noise), quantiser), (&value, &half)) in
            sums.zip(fields.curves.at(fields.fineness)).zip(values)
        {
            // Noise is heard only where no copy has a value.
            if HAS_VECTORS || value == 0 {
                let fill = (quantiser.envelope() + of_envelope).min(of_step);
                *noise += precision * amplitude(quantiser.step + fill);
            }
            if HAS_VECTORS || value != 0 {
                let whole = f32::from(value);
                let steps =
                    whole - whole.clamp(-SHRINK, SHRINK) + HALF_STEP_CENTRE * f32::from(half);
                *weight += precision * steps * amplitude(quantiser.step);
            }
        }
    }

    /// Writes the [`Profile::weights`] weights, with noise where no copy had any.
    #[inline(never)]
    pub fn weights(&self, weights: &mut [f32]) {
        assert_eq!(weights.len(), self.model.bands.weights());
        let scale = if self.precision > 0.0 { 1.0 / self.precision } else { 0.0 };
        let mut state = self.seed;
        let quiet = 1.0 - NOISE_RELIEF * (1.0 - self.best * scale);
        let sums = self.weights.as_chunks::<32>().0.iter().zip(self.noise.as_chunks::<32>().0);
        for (weights, (sums, noise)) in weights.as_chunks_mut::<32>().0.iter_mut().zip(sums) {
            let signs = next_signs(&mut state);
            for k in 0..32 {
                let noise = if signs & 1 << k == 0 { noise[k] } else { -noise[k] };
                let sum = if sums[k] == 0.0 { noise * quiet } else { sums[k] };
                weights[k] = sum * scale;
            }
        }
        if let Some(predictor) = self.predictor {
            predictor.restore(weights);
        }
        weights.iter_mut().for_each(|weight| *weight = weight.clamp(-MAX_WEIGHT, MAX_WEIGHT));
    }
}

/// 2^64 over the golden ratio, whose products mix bits well.
const GOLDEN_RATIO: u64 = 0x9E37_79B9_7F4A_7C15;

/// The next 32 random signs.
fn next_signs(state: &mut u32) -> u32 {
    *state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
    *state ^ *state >> 16
}
