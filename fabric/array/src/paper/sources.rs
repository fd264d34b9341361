//! What the unmixing weights say about the three outputs: which are talkers, and where.
//!
//! A column of the inverse of the weights is how one output appears in the derivative and the
//! gradients. For a talker that is a multiple of (1, cos, sin). With two talkers the third output
//! holds echoes and noise, which add little to the pressure.

use core::array::from_fn;

use super::chip::Weights;
use crate::{Direction, MAX_TALKERS};

/// The weights dither, so they are averaged over 1 s.
const WEIGHT_STEP: f32 = 0.01;
/// Powers are averaged over 2 s.
const POWER_STEP: f32 = 0.005;
/// An output takes another's place when it is this much stronger.
const HYSTERESIS: f32 = 1.5;
/// The pressure's share of an output, held within bounds while the weights are nearly singular.
const GAINS: [f32; 2] = [0.1, 2.0];

pub(super) struct Sources {
    talkers: usize,
    cosines: [f32; 2],
    unmixing: [[f32; 3]; 3],
    powers: [f32; 3],
    /// The chip's outputs; the first `talkers` are passed on.
    ranking: [usize; MAX_TALKERS],
}

impl Sources {
    pub(super) fn new(talkers: usize) -> Self {
        Self {
            talkers,
            cosines: [0.0; _],
            unmixing: from_fn(|row| from_fn(|column| f32::from(row == column))),
            powers: [0.0; _],
            ranking: [0, 1, 2],
        }
    }

    /// Takes the weights after a frame, and the power of each output in it.
    pub(super) fn update(&mut self, weights: Weights, powers: [f32; 3]) {
        let means = self.unmixing.as_flattened_mut().iter_mut().chain(&mut self.cosines);
        for (mean, &weight) in
            means.zip(weights.unmixing.as_flattened().iter().chain(&weights.cosines))
        {
            // The offset is too small to matter, but keeps a mean from becoming subnormal.
            *mean += (f32::from(weight) / 64.0 + 1e-9 - *mean) * WEIGHT_STEP;
        }
        for (mean, power) in self.powers.iter_mut().zip(powers) {
            *mean += (power + 1e-20 - *mean) * POWER_STEP;
        }

        let strengths: [f32; 3] = from_fn(|output| self.strength(output));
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

    /// The chip's outputs that hold talkers.
    pub(super) fn chosen(&self) -> &[usize] {
        &self.ranking[..self.talkers]
    }

    /// The factor that gives `output` the level that its talker has at the microphones.
    pub(super) fn gain(&self, output: usize) -> f32 {
        self.column(output)[0].abs().clamp(GAINS[0], GAINS[1])
    }

    /// A lone talker's direction is the LMS loop's; those of several are the ICA's.
    pub(super) fn direction(&self, output: usize) -> Direction {
        let [pressure, x, y] = self.column(output);
        let scale = pressure + f32::EPSILON.copysign(pressure);
        let [x, y] = if self.talkers == 1 { self.cosines } else { [x / scale, y / scale] };
        Direction {
            bearing_deg: libm::atan2f(y, x).to_degrees(),
            elevation_deg: libm::acosf(libm::hypotf(x, y).min(1.0)).to_degrees(),
        }
    }

    /// The power of the plane wave that best explains `output`'s part of the field.
    fn strength(&self, output: usize) -> f32 {
        let pressure = self.column(output)[0];
        pressure * pressure * self.powers[output]
    }

    /// A column of the inverse of the weights.
    fn column(&self, output: usize) -> [f32; 3] {
        let [own, a, b] = from_fn(|n| self.unmixing[(output + n) % 3]);
        let cross: [f32; 3] =
            from_fn(|n| a[(n + 1) % 3] * b[(n + 2) % 3] - a[(n + 2) % 3] * b[(n + 1) % 3]);
        let determinant: f32 = (0..3).map(|n| own[n] * cross[n]).sum();
        cross.map(|part| part / (determinant + f32::EPSILON.copysign(determinant)))
    }
}
