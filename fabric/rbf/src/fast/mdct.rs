//! The carrier network's sums as an MDCT: fold the overlaps inwards, then take a DCT-IV.

use wide::f32x4;

use super::fft::{Fft, Quad};
use crate::math::sqrt;
use crate::window_rise;

/// The tables for `8 * QUADS` weights, whose overlap is `2 * QUADS` samples.
pub(super) struct Mdct<const QUADS: usize> {
    fft: Fft<QUADS>,
    /// Applied before and after the FFT; together they also carry the factor `-sqrt(2/N)`.
    rotations: [Quad; QUADS],
    /// The slope from its middle up to one, and from its middle down to zero.
    upper: [f32; QUADS],
    lower: [f32; QUADS],
}

impl<const QUADS: usize> Mdct<QUADS> {
    const WEIGHTS: usize = 8 * QUADS;
    const BLOCK: usize = 10 * QUADS;

    pub(super) const fn new() -> Self {
        let (mut upper, mut lower) = ([0.0; QUADS], [0.0; QUADS]);
        let mut rotations = [Quad::ZERO; QUADS];
        let (radius, step) = (sqrt(sqrt(2.0 / Self::WEIGHTS as f64)), -0.5 / Self::WEIGHTS as f64);
        let mut i = 0;
        while i < QUADS {
            upper[i] = window_rise(QUADS + i, 2 * QUADS) as f32;
            lower[i] = window_rise(QUADS - 1 - i, 2 * QUADS) as f32;
            rotations[i] = Quad::spiral(radius, 0.25 + step * (4.0 * i as f64 + 0.125), step);
            i += 1;
        }
        Self { fft: Fft::new(), rotations, upper, lower }
    }

    pub(super) fn forward(&self, block: &[i16], weights: &mut [f32]) {
        assert!(block.len() == Self::BLOCK && weights.len() == Self::WEIGHTS);
        // The carriers are even about the block's end, so the DCT sees time reversed.
        for (folded, &sample) in weights.iter_mut().zip(block[QUADS..9 * QUADS].iter().rev()) {
            *folded = f32::from(sample);
        }
        for i in 0..QUADS {
            let (before, after) =
                (f32::from(block[QUADS - 1 - i]), f32::from(block[9 * QUADS + i]));
            let start = Self::WEIGHTS - 1 - i;
            weights[i] = self.upper[i] * weights[i] + self.lower[i] * after;
            weights[start] = self.upper[i] * weights[start] - self.lower[i] * before;
        }
        self.dct(weights);
    }

    pub(super) fn inverse(&self, weights: &[f32], block: &mut [f32]) {
        assert!(block.len() == Self::BLOCK && weights.len() == Self::WEIGHTS);
        let middle = &mut block[QUADS..9 * QUADS];
        middle.copy_from_slice(weights);
        self.dct(middle);
        middle.reverse();
        for i in 0..QUADS {
            let (start, end) = (block[QUADS + i], block[9 * QUADS - 1 - i]);
            block[QUADS - 1 - i] = -self.lower[i] * start;
            block[QUADS + i] = self.upper[i] * start;
            block[9 * QUADS - 1 - i] = self.upper[i] * end;
            block[9 * QUADS + i] = self.lower[i] * end;
        }
    }

    /// The negated orthonormal DCT-IV, which is its own inverse.
    fn dct(&self, values: &mut [f32]) {
        let octets = &mut values.as_chunks_mut::<8>().0[..QUADS];
        let (mut points, mut bins) = ([Quad::ZERO; QUADS], [Quad::ZERO; QUADS]);
        for i in 0..QUADS {
            let (front, back) = (octets[i], octets[QUADS - 1 - i]);
            let re = f32x4::from_array([front[0], front[2], front[4], front[6]]);
            let im = f32x4::from_array([back[7], back[5], back[3], back[1]]);
            points[i] = Quad { re, im } * self.rotations[i];
        }
        self.fft.transform(&mut points, &mut bins);
        for (bin, &rotation) in bins.iter_mut().zip(&self.rotations) {
            *bin = *bin * rotation;
        }
        for i in 0..QUADS {
            let (even, odd) = (bins[i].re.to_array(), (-bins[QUADS - 1 - i].im).to_array());
            octets[i] = [even[0], odd[3], even[1], odd[2], even[2], odd[1], even[3], odd[0]];
        }
    }
}
