//! What the unmixing weights say about the three outputs: which are talkers, and where.
//!
//! A column of the inverse of the weights is how one output appears in the derivative and the
//! gradients. For a talker that is a multiple of (1, cos, sin). With two talkers the third output
//! holds echoes and noise, which lack either the pressure or the gradients of a plane wave.

use core::array::from_fn;

use super::chip::{GRADIENT_SCALE, WEIGHT_ONE, Weights};
use crate::{Direction, Directions, FRAME_SAMPLES, MAX_TALKERS, Voices};

/// The weights dither, so they are averaged over 1 s.
const WEIGHT_STEP: f32 = 0.01;
/// Powers are averaged over 2 s.
const POWER_STEP: f32 = 0.005;
/// An output takes another's place when it is this much stronger.
const HYSTERESIS: f32 = 1.5;
/// The pressure's share of an output, held within bounds while the weights are nearly singular.
const GAINS: [f32; 2] = [0.1, 2.0];
/// Too small to matter, but it keeps a mean from becoming subnormal, and so slow.
const OFFSET: f32 = 1e-9;

/// Picks the talkers among the outputs of a [`Chip`](super::Chip) or of the gateware, and reads
/// their directions from its weights.
#[derive(Clone, Debug)]
pub struct Sources {
    talkers: usize,
    weights: [f32; 8],
    powers: [f32; 3],
    /// The chip's outputs; the first `talkers` are passed on.
    ranking: [usize; MAX_TALKERS],
}

impl Sources {
    /// Looks for `talkers`, which is brought within 1 to [`MAX_TALKERS`].
    pub fn new(talkers: usize) -> Self {
        let talkers = talkers.clamp(1, MAX_TALKERS);
        Self { talkers, weights: [0.0; _], powers: [0.0; _], ranking: [0, 1, 2] }
    }

    /// Takes a frame of the outputs and the weights after it. Gives each talker at the level that
    /// it has at the microphones, in their units, and silence on the other voices.
    pub fn process(&mut self, outputs: &[[i32; 3]; FRAME_SAMPLES], weights: Weights) -> Voices {
        let outputs: Voices = from_fn(|n| outputs.map(|sample| sample[n] as f32));
        let mut voices = [[0.0; _]; _];
        for (voice, &chosen) in voices.iter_mut().zip(self.chosen()) {
            let gain = self.column(chosen)[0].abs().clamp(GAINS[0], GAINS[1]);
            *voice = outputs[chosen].map(|level| level * gain);
        }
        for (mean, weight) in self.weights.iter_mut().zip(weights) {
            *mean += (f32::from(weight) / WEIGHT_ONE as f32 + OFFSET - *mean) * WEIGHT_STEP;
        }
        for (mean, output) in self.powers.iter_mut().zip(&outputs) {
            let power = output.iter().fold(OFFSET, |sum, level| sum + level * level);
            *mean += (power - *mean) * POWER_STEP;
        }
        self.rank();
        voices
    }

    /// Where the talkers are. A lone talker's direction is the LMS loop's; otherwise the ICA's.
    pub fn directions(&self) -> Directions {
        let direction = |&output: &usize| {
            let lone = [1.0, self.weights[0], self.weights[1]];
            let [pressure, x, y] = if self.talkers == 1 { lone } else { self.column(output) };
            let [x, y] = [x, y].map(|part| part / (nonzero(pressure) * GRADIENT_SCALE));
            Direction {
                bearing_deg: libm::atan2f(y, x).to_degrees(),
                elevation_deg: libm::acosf(libm::hypotf(x, y).min(1.0)).to_degrees(),
            }
        };
        self.chosen().iter().map(direction).collect()
    }

    fn chosen(&self) -> &[usize] {
        &self.ranking[..self.talkers]
    }

    /// Lets a spare output replace the weakest chosen one, so the others keep their places.
    fn rank(&mut self) {
        let strengths: [f32; 3] = from_fn(|output| {
            let [pressure, x, y] = self.column(output);
            pressure.abs() * libm::hypotf(x, y) * self.powers[output]
        });
        let by_strength =
            |a: &&mut usize, b: &&mut usize| strengths[**a].total_cmp(&strengths[**b]);
        let (chosen, spare) = self.ranking.split_at_mut(self.talkers);
        let pair = chosen.iter_mut().min_by(by_strength).zip(spare.iter_mut().max_by(by_strength));
        if let Some((weakest, rival)) = pair
            && strengths[*rival] > HYSTERESIS * strengths[*weakest]
        {
            core::mem::swap(weakest, rival);
        }
    }

    /// A column of the inverse of the unmixing matrix.
    fn column(&self, output: usize) -> [f32; 3] {
        let [_, _, a, b, c, d, e, f] = self.weights;
        let matrix = [[1.0, a, b], [d, 1.0, c], [e, f, 1.0]];
        let [own, a, b] = from_fn(|n| matrix[(output + n) % 3]);
        let cross: [f32; 3] =
            from_fn(|n| a[(n + 1) % 3] * b[(n + 2) % 3] - a[(n + 2) % 3] * b[(n + 1) % 3]);
        let determinant: f32 = (0..3).map(|n| own[n] * cross[n]).sum();
        cross.map(|part| part / nonzero(determinant))
    }
}

fn nonzero(divisor: f32) -> f32 {
    divisor + f32::EPSILON.copysign(divisor)
}
