//! What the networks are told about each band. None of it depends on the sound's level.

use core::array::from_fn;

use microfft::Complex32;
use microfft::complex::cfft_128;

use super::bands::{BANDS, for_each_bin, unpair};
use crate::signal::smooth_step;

const POINTS: usize = 128;
/// Bands with less than this share of the mean power are rounding noise.
const FLOOR: f32 = 1e-7;

/// Cues for each band, from so many comparisons and facts that hold for all bands.
pub(super) const fn count(comparisons: usize, facts: usize) -> usize {
    1 + 4 * comparisons + facts
}

/// A stretch of at most [`POINTS`] samples, which rises and then falls.
#[derive(Clone, Copy)]
pub(super) struct Window {
    start: isize,
    rise: usize,
    fall: usize,
}

impl Window {
    pub(super) const fn new(start: isize, rise: usize, fall: usize) -> Self {
        Self { start, rise, fall }
    }

    /// Its samples of a `signal` in which time 0 has the index `origin`.
    pub(super) fn cut(self, signal: &[f32], origin: usize) -> &[f32] {
        &signal[origin.wrapping_add_signed(self.start)..][..self.rise + self.fall]
    }
}

/// In each band: the power of one signal, that of another, and their complex correlation.
pub(super) struct Comparison([[f32; 4]; BANDS]);

impl Comparison {
    pub(super) fn new(window: Window, [own, other]: [&[f32]; 2]) -> Self {
        let mut both = [Complex32::ZERO; POINTS];
        let (up, down) = (1.0 / window.rise as f32, 1.0 / window.fall as f32);
        for (at, (value, (&own, &other))) in both.iter_mut().zip(own.iter().zip(other)).enumerate()
        {
            let past_peak = at as f32 + 0.5 - window.rise as f32;
            let height = 1.0 + past_peak * if past_peak < 0.0 { up } else { -down };
            *value = Complex32::new(own, other) * smooth_step(height);
        }
        let both = cfft_128(&mut both);

        let mut sums = [[0.0; 4]; BANDS];
        for_each_bin(POINTS, |bin, band, share| {
            let [own, other] = unpair(both, bin);
            let cross = own * other.conj();
            let terms = [own.norm_sqr(), other.norm_sqr(), cross.re, cross.im];
            sums[band] = from_fn(|k| sums[band][k] + (1.0 - share) * terms[k]);
            sums[band + 1] = from_fn(|k| sums[band + 1][k] + share * terms[k]);
        });
        Self(sums)
    }
}

/// For each band: its mean level, four cues from each comparison, and the `facts`.
/// Each is scaled to a spread of about one.
pub(super) fn gather<const CUES: usize>(
    comparisons: &[Comparison],
    facts: &[f32],
) -> [[f32; CUES]; BANDS] {
    let bands = comparisons.iter().flat_map(|comparison| &comparison.0);
    let total: f32 = bands.map(|[own, other, ..]| own + other).sum();
    let scale = 1.0 / (total / (comparisons.len() * BANDS) as f32 + 1.0);
    from_fn(|band| {
        let mut cues = [0.0; CUES];
        let (compared, rest) = cues[1..].split_at_mut(4 * comparisons.len());
        rest.copy_from_slice(facts);
        let compared = compared.as_chunks_mut().0;
        for (cues, comparison) in compared.iter_mut().zip(comparisons) {
            let [own, other, re, im] = comparison.0[band].map(|sum| sum * scale);
            let (own, other) = (own + FLOOR, other + FLOOR);
            let norm = 2.0 / libm::sqrtf(own * other);
            *cues = [libm::logf(own), libm::logf(other / own) / 1.5, re * norm - 1.0, im * norm];
        }
        let level = compared.iter().map(|cues| cues[0]).sum::<f32>() / comparisons.len() as f32;
        compared.iter_mut().for_each(|cues| cues[0] = (cues[0] - level) / 1.5);
        cues[0] = level / 4.0 + 1.0;
        cues
    })
}
