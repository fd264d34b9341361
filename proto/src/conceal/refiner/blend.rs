//! Adds up two signals through filters that change over a frame.

use core::array::from_fn;

use microfft::Complex32;
use microfft::complex::cfft_256;

use super::FRAME;
use super::bands::{BANDS, for_each_bin, unpair};
use crate::signal::smooth_step;

const POINTS: usize = 256;
/// Samples that the filters may reach before a frame, and after it.
pub(super) const MARGIN: usize = (POINTS - FRAME) / 2;
/// A segment's ends are faded over this many samples, since the transform joins them.
const TAPER: usize = MARGIN / 2;

/// A frame between its margins.
pub(super) type Segment = [f32; POINTS];
/// For each band, the real and imaginary gain of the first signal, and then of the second.
pub(super) type Gains = [[f32; 4]; BANDS];
pub(super) const FIRST_ALONE: Gains = [[1.0, 0.0, 0.0, 0.0]; BANDS];
pub(super) const SECOND_ALONE: Gains = [[0.0, 0.0, 1.0, 0.0]; BANDS];

/// Writes the `frame` that starts at `time`.
///
/// `gains` hold at the times of `knots`, an even number of them. They change linearly in between,
/// and stay after the last.
pub(super) fn blend(
    [first, second]: [&Segment; 2],
    knots: &[usize],
    gains: &[Gains],
    time: usize,
    frame: &mut [f32],
) {
    let mut both = from_fn(|at| Complex32::new(first[at], second[at]));
    for at in 0..TAPER {
        let fade = smooth_step((at as f32 + 0.5) / TAPER as f32);
        both[at] *= fade;
        both[POINTS - 1 - at] *= fade;
    }
    let both = cfft_256(&mut both);

    frame.fill(0.0);
    let place = |knot: usize| knots[knot].saturating_sub(time).min(FRAME);
    let last = knots.len() - 1;
    for (knot, gains) in (0..knots.len()).step_by(2).zip(gains.as_chunks().0) {
        let filtered = filter(both, gains);
        let reach =
            place(knot.saturating_sub(1))..if knot + 2 < last { place(knot + 2) } else { FRAME };
        for at in reach {
            let passed = |knot: usize| progress(knots, knot, time + at);
            let (before, between, after) = (passed(knot), passed(knot + 1), passed(knot + 2));
            let value = filtered[POINTS - MARGIN - at];
            frame[at] += value.re * (before - between) + value.im * (between - after);
        }
    }
}

/// How much of the way to `knot`, from the one before it, lies behind at `time`.
#[inline(always)]
fn progress(knots: &[usize], knot: usize, time: usize) -> f32 {
    match knots.get(knot) {
        None => 0.0,
        Some(&end) if knot == 0 || time >= end => 1.0,
        Some(&end) => time.saturating_sub(knots[knot - 1]) as f32 / (end - knots[knot - 1]) as f32,
    }
}

/// The blends by two sets of gains, as real and imaginary parts. Time runs backwards in them.
fn filter(both: &[Complex32; POINTS], gains: &[Gains; 2]) -> [Complex32; POINTS] {
    let mut blends = [Complex32::ZERO; POINTS];
    for_each_bin(POINTS, |bin, band, share| {
        let [first, second] = unpair(both, bin).map(|value| value * (1.0 / POINTS as f32));
        let [early, late] = gains.each_ref().map(|gains| {
            let (below, above) = (gains[band], gains[band + 1]);
            let [a, b, c, d] = from_fn(|k| below[k] + share * (above[k] - below[k]));
            first * Complex32::new(a, b) + second * Complex32::new(c, d)
        });
        if bin == 0 {
            blends[0] = Complex32::new(early.re, late.re);
        } else {
            blends[bin] = Complex32::new(early.re - late.im, early.im + late.re);
            blends[POINTS - bin] = Complex32::new(early.re + late.im, late.re - early.im);
        }
    });
    _ = cfft_256(&mut blends);
    blends
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn gains_of_one_and_zero_make_a_linear_cross_fade() {
        let first = from_fn(|at| libm::sinf(0.3 * at as f32));
        let second = from_fn(|at| libm::cosf(0.11 * at as f32));
        let gains = [FIRST_ALONE, FIRST_ALONE, SECOND_ALONE, SECOND_ALONE];
        let mut frame = [0.0; FRAME];
        blend([&first, &second], &[0, 40, 80, 120], &gains, 0, &mut frame);
        for (at, sample) in frame.into_iter().enumerate() {
            let share = (at as f32 / 40.0 - 1.0).clamp(0.0, 1.0);
            let wanted = (1.0 - share) * first[MARGIN + at] + share * second[MARGIN + at];
            assert!((sample - wanted).abs() < 1e-3, "{sample} for {wanted} at {at}");
        }
    }
}
