//! The Gaussian's look-up tables, and the arithmetic of one sample.

use crate::ClassicShape;
use crate::fixed::{CLASSIC_BITS, CLASSIC_FRACTION, CLASSIC_SAMPLE_SHIFT, round, saturate};

const ENTRIES: usize = ClassicShape::MAX_SPACING as usize + 1;

/// `g(m)` and `nu g(m)` for each distance `m` from 0 to SN, with 16 fraction bits.
#[derive(Clone, Debug)]
pub struct ClassicTables {
    spacing: usize,
    gaussians: [i32; ENTRIES],
    steps: [i32; ENTRIES],
}

impl ClassicTables {
    /// Panics if the spacing is over [`ClassicShape::MAX_SPACING`].
    pub fn new(shape: ClassicShape) -> Self {
        let spacing = usize::from(shape.spacing);
        let mut tables = Self { spacing, gaussians: [0; ENTRIES], steps: [0; ENTRIES] };
        for distance in 0..=spacing {
            let widths = distance as f64 * 256.0 / f64::from(shape.width);
            let gaussian = libm::exp(-widths * widths);
            let scaled = |factor: u32| libm::round(gaussian * f64::from(factor)) as i32;
            tables.gaussians[distance] = scaled(1 << CLASSIC_FRACTION);
            tables.steps[distance] = scaled(shape.learning_rate.into());
        }
        tables
    }

    /// `g(m)`.
    pub fn gaussians(&self) -> &[i32] {
        &self.gaussians[..=self.spacing]
    }

    /// `nu g(m)`.
    pub fn steps(&self) -> &[i32] {
        &self.steps[..=self.spacing]
    }

    /// The network's output from the centre of `left` up to that of `right`: SN numbers with
    /// 16 fraction bits, where full scale is 1.
    pub fn outputs(&self, left: i32, right: i32) -> impl Iterator<Item = i32> {
        (0..self.spacing)
            .map(move |distance| saturate(self.output([left, right], distance), CLASSIC_BITS))
    }

    /// Applies the delta rule for one sample, `distance` after the centre of the first weight,
    /// and returns its error.
    #[inline]
    pub(super) fn update(&self, weights: &mut [i32; 2], distance: usize, sample: i16) -> i32 {
        let desired = i64::from(sample) << CLASSIC_SAMPLE_SHIFT;
        let error = saturate(desired - self.output(*weights, distance), CLASSIC_BITS);
        for (weight, distance) in weights.iter_mut().zip([distance, self.spacing - distance]) {
            let change = i64::from(error) * i64::from(self.steps[distance]);
            *weight = saturate(i64::from(*weight) + round(change, CLASSIC_FRACTION), CLASSIC_BITS);
        }
        error
    }

    fn output(&self, [left, right]: [i32; 2], distance: usize) -> i64 {
        let sum = i64::from(left) * i64::from(self.gaussians[distance])
            + i64::from(right) * i64::from(self.gaussians[self.spacing - distance]);
        round(sum, CLASSIC_FRACTION)
    }
}
