//! The Fourier transform of four real signals at once, one in each lane.
//!
//! A signal of `2 n` samples is packed into `n` complex points, even samples in the real parts.
//! Its spectrum is the `n` bins below half the sample rate. Bin 0 is dropped.

use core::array::from_fn;
use core::f32::consts::PI;

use wide::f32x4;

use super::complex::Complex;

/// The most points that can be transformed.
pub(super) const MAX_POINTS: usize = 512;

/// Transforms twice a power of four points.
pub(super) struct Fft {
    /// The cosine and sine of half a turn clockwise, in equal steps.
    twiddles: [[f32; 2]; MAX_POINTS],
}

impl Fft {
    pub(super) fn new() -> Self {
        let angle = |step| -PI * step as f32 / MAX_POINTS as f32;
        Self { twiddles: from_fn(|step| [libm::cosf(angle(step)), libm::sinf(angle(step))]) }
    }

    /// The spectrum of the signal whose packed points `point` gives.
    pub(super) fn forward<const N: usize>(
        &self,
        point: impl Fn(usize) -> Complex,
        bins: &mut [Complex; N],
    ) {
        self.transform(point, bins);
        self.untangle(bins);
    }

    /// The packed points of the signal with the spectrum `bins`, which are used up.
    /// They come out conjugated and `N` times too large.
    pub(super) fn backward<const N: usize>(
        &self,
        bins: &mut [Complex; N],
        points: &mut [Complex; N],
    ) {
        bins.iter_mut().for_each(|bin| *bin = bin.conj());
        self.untangle(bins);
        self.transform(|bin| bins[bin], points);
    }

    #[inline(always)]
    fn twiddle(&self, step: usize) -> Complex {
        let [cos, sin] = self.twiddles[step % MAX_POINTS];
        Complex { re: f32x4::splat(cos), im: f32x4::splat(sin) }
    }

    /// Decimation in time: one pass of radix 2, then passes of radix 4.
    fn transform<const N: usize>(&self, point: impl Fn(usize) -> Complex, out: &mut [Complex; N]) {
        const { assert!(N <= MAX_POINTS && N.is_power_of_two() && N.ilog2() % 2 == 1) };
        for (pair, out) in out.as_chunks_mut().0.iter_mut().enumerate() {
            let index = (2 * pair).reverse_bits() >> (usize::BITS - N.ilog2());
            let (a, b) = (point(index % (N / 2)), point(index % (N / 2) + N / 2));
            *out = [a + b, a - b];
        }
        let mut quarter = 2;
        while quarter < N {
            for offset in 0..quarter {
                let step = offset * MAX_POINTS / (2 * quarter);
                let (once, twice) = (self.twiddle(step), self.twiddle(2 * step));
                let thrice = once * twice;
                for start in (offset..N).step_by(4 * quarter) {
                    let place = |leg: usize| (start + leg * quarter) % N;
                    let (a, b) = (out[place(0)], out[place(1)] * twice);
                    let (c, d) = (out[place(2)] * once, out[place(3)] * thrice);
                    let odd = (c - d).turned();
                    (out[place(0)], out[place(2)]) = ((a + b) + (c + d), (a + b) - (c + d));
                    (out[place(1)], out[place(3)]) = ((a - b) + odd, (a - b) - odd);
                }
            }
            quarter *= 4;
        }
    }

    /// Turns the transform of packed points into the real signal's spectrum. On conjugates it
    /// does the reverse.
    fn untangle<const N: usize>(&self, bins: &mut [Complex; N]) {
        bins[0] = Complex::ZERO;
        for bin in 1..=N / 2 {
            let (low, high) = (bins[bin] * f32x4::HALF, bins[N - bin].conj() * f32x4::HALF);
            let odd = (low - high).turned() * self.twiddle(bin * MAX_POINTS / N);
            (bins[bin], bins[N - bin]) = (low + high + odd, (low + high - odd).conj());
        }
    }
}
