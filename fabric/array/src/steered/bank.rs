//! Spectra of real signals, from the codec's complex FFT of a quarter of their length.
//!
//! Bin `b` lies at `b + 1/2` turns over the signal. At those frequencies the four quarters of the
//! signal fold into two complex ones, whose transforms and their mirror images interleave.

use core::array::from_fn;
use core::f32::consts::FRAC_1_SQRT_2;

use gaussip_rbf::fourier::{Fft, Quad};
use wide::f32x4;

use super::algebra::Complex;

/// Between `4 * QUADS` groups of four samples and `2 * QUADS` groups of four bins.
///
/// Its methods are never inlined, so that their buffers take turns on the board's small stack.
pub(super) struct Bank<const QUADS: usize> {
    fft: Fft<QUADS>,
    /// They shift the two folded signals down by a half, and by one and a half bins.
    spirals: [[Quad; QUADS]; 2],
}

impl<const QUADS: usize> Bank<QUADS> {
    pub(super) const fn new() -> Self {
        let (mut spirals, mut index) = ([[Quad::ZERO; QUADS]; 2], 0);
        while index < 2 * QUADS {
            let (fold, quad) = (index / QUADS, index % QUADS);
            let step = -(fold as f64 + 0.5) / (16 * QUADS) as f64;
            spirals[fold][quad] = Quad::spiral(1.0, step * (4 * quad) as f64, step);
            index += 1;
        }
        Self { fft: Fft::new(), spirals }
    }

    /// The spectrum of the signal whose groups `samples` gives.
    #[inline(never)]
    pub(super) fn analyse(&self, samples: impl Fn(usize) -> f32x4, spectrum: &mut [Quad]) {
        let mut points = [[Quad::ZERO; QUADS]; 2];
        let [first, second] = &mut points;
        for (n, (first, second)) in first.iter_mut().zip(second).enumerate() {
            let [a, b, c, d] = from_fn(|quarter| samples(n + quarter * QUADS));
            let (odd, even) = ((b - d) * FRAC_1_SQRT_2, (b + d) * FRAC_1_SQRT_2);
            *first = Quad { re: a + odd, im: -(c + even) } * self.spirals[0][n];
            *second = Quad { re: a - odd, im: c - even } * self.spirals[1][n];
        }
        let bins = self.transform(&mut points);
        for (n, groups) in spectrum[..2 * QUADS].as_chunks_mut().0.iter_mut().enumerate() {
            let mirrored = |fold: usize| reversed(bins[fold][QUADS - 1 - n]).conj();
            *groups = transposed([bins[0][n], bins[1][n], mirrored(1), mirrored(0)]);
        }
    }

    /// The last `GROUPS` of the signal with this spectrum, `8 * QUADS` times too large.
    #[inline(never)]
    pub(super) fn synthesise<const GROUPS: usize>(&self, spectrum: &[Quad]) -> [f32x4; GROUPS] {
        const { assert!(GROUPS <= 2 * QUADS, "only the last half is unfolded") };
        let mut bins = [[Quad::ZERO; QUADS]; 2];
        for (n, &groups) in spectrum[..2 * QUADS].as_chunks().0.iter().enumerate() {
            let [a, b, c, d] = transposed(groups);
            (bins[0][n], bins[1][n]) = (a.conj(), b.conj());
            (bins[1][QUADS - 1 - n], bins[0][QUADS - 1 - n]) = (reversed(c), reversed(d));
        }
        let points = self.transform(&mut bins);
        from_fn(|group| {
            let place = 2 * QUADS - GROUPS + group;
            let n = place % QUADS;
            let (a, b) = (points[0][n] * self.spirals[0][n], points[1][n] * self.spirals[1][n]);
            if place < QUADS { a.im - b.im } else { (a.im - a.re + b.re + b.im) * FRAC_1_SQRT_2 }
        })
    }

    #[inline(never)]
    fn transform<'a>(&self, folds: &'a mut [[Quad; QUADS]; 2]) -> &'a [[Quad; QUADS]; 2] {
        let mut transformed = [Quad::ZERO; QUADS];
        for fold in folds.iter_mut() {
            self.fft.transform(fold, &mut transformed);
            *fold = transformed;
        }
        folds
    }
}

#[inline(always)]
fn reversed(quad: Quad) -> Quad {
    let reversed = |lanes: f32x4| f32x4::from_array(from_fn(|lane| lanes.as_array()[3 - lane]));
    Quad { re: reversed(quad.re), im: reversed(quad.im) }
}

#[inline(always)]
fn transposed(rows: [Quad; 4]) -> [Quad; 4] {
    let re = f32x4::transpose(from_fn(|row| rows[row].re));
    let im = f32x4::transpose(from_fn(|row| rows[row].im));
    from_fn(|row| Quad { re: re[row], im: im[row] })
}

#[cfg(test)]
mod tests {
    use core::f32::consts::TAU;

    use super::*;

    #[test]
    fn a_spectrum_matches_the_plain_sum_and_gives_its_signal_back() {
        let (bank, mut random) = (Bank::<20>::new(), fastrand::Rng::with_seed(1));
        let signal: [[f32; 4]; 80] = from_fn(|_| from_fn(|_| random.f32() - 0.5));
        let mut spectrum = [Quad::ZERO; 40];
        bank.analyse(|group| signal[group].into(), &mut spectrum);
        for bin in 0..160 {
            let angle = |n: usize| -TAU * (n * (2 * bin + 1) % 640) as f32 / 640.0;
            let sum = |wave: fn(f32) -> f32| -> f32 {
                signal.as_flattened().iter().enumerate().map(|(n, x)| x * wave(angle(n))).sum()
            };
            let Quad { re, im } = spectrum[bin / 4];
            assert!((re.to_array()[bin % 4] - sum(libm::cosf)).abs() < 1e-3, "bin {bin}");
            assert!((im.to_array()[bin % 4] - sum(libm::sinf)).abs() < 1e-3, "bin {bin}");
        }
        for (back, &samples) in bank.synthesise::<40>(&spectrum).into_iter().zip(&signal[40..]) {
            assert!((back / 160.0 - f32x4::from(samples)).abs().reduce_add() < 1e-5);
        }
    }
}
