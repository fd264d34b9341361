//! Arithmetic on runs of samples.

use core::f64::consts::PI;

/// Trades a filter's error at low frequencies against the width of the band that stays flat.
const KAISER_BETA: f64 = 6.0;
/// With vector instructions, loops are fastest when they treat every weight alike. Without, they
/// take short cuts past zeros. Both make the same frames.
pub(crate) const HAS_VECTORS: bool = cfg!(any(target_feature = "sse2", target_feature = "neon"));

/// Sums kept apart in a dot product, so that the compiler may use vector instructions.
const LANES: usize = 8;

/// The dot product over the shorter of the two.
#[inline]
pub(crate) fn dot(left: &[f32], right: &[f32]) -> f32 {
    let length = left.len().min(right.len());
    if !HAS_VECTORS {
        // One sum needs no adding up, and groups of four leave no remainder of the usual orders.
        let ((left, left_rest), (right, right_rest)) =
            (left[..length].as_chunks::<4>(), right[..length].as_chunks::<4>());
        let add = |sum, (a, b): (&f32, &f32)| sum + a * b;
        let rest = left_rest.iter().zip(right_rest).fold(0.0, add);
        return left.iter().zip(right).fold(rest, |sum, (a, b)| a.iter().zip(b).fold(sum, add));
    }
    let (left, left_rest) = left[..length].as_chunks::<LANES>();
    let (right, right_rest) = right[..length].as_chunks::<LANES>();
    let mut sums = [0.0; LANES];
    for (left, right) in left.iter().zip(right) {
        for lane in 0..LANES {
            sums[lane] += left[lane] * right[lane];
        }
    }
    let rest: f32 = left_rest.iter().zip(right_rest).map(|(a, b)| a * b).sum();
    let [a, b, c, d, e, f, g, h] = sums;
    ((a + e) + (c + g)) + ((b + f) + (d + h)) + rest
}

/// Rounds to the nearest 16-bit sample, and clips.
#[inline]
pub(crate) fn to_sample(value: f32) -> i16 {
    nearest(value.clamp(f32::from(i16::MIN), f32::from(i16::MAX)))
}

/// Rounds a value that is known to fit.
#[inline(always)]
pub(crate) fn nearest(value: f32) -> i16 {
    // Adding 1.5 * 2^23 leaves the rounded integer in the low bits. Unlike a cast, it vectorises.
    const ROUNDER: f32 = 12_582_912.0;
    (value + ROUNDER).to_bits() as i16
}

/// Rises from 0 to 1, with no corner, as `x` does.
#[inline]
pub(crate) fn smooth_step(x: f32) -> f32 {
    let x = x.clamp(0.0, 1.0);
    x * x * (3.0 - 2.0 * x)
}

/// The ideal low-pass filter at `distance` zero crossings, under a Kaiser window that ends at `reach`.
pub(crate) const fn windowed_sinc(distance: f64, reach: f64) -> f64 {
    sinc(distance) * kaiser(distance / reach)
}

/// sin(pi x) / (pi x), by its series: the library's sine cannot run at compile time.
const fn sinc(x: f64) -> f64 {
    let (mut sum, mut term, mut n) = (1.0, 1.0, 2.0);
    while n < 120.0 {
        term *= -(PI * x) * (PI * x) / (n * (n + 1.0));
        sum += term;
        n += 2.0;
    }
    sum
}

const fn kaiser(x: f64) -> f64 {
    let beta_squared = KAISER_BETA * KAISER_BETA;
    bessel_of_root(beta_squared * (1.0 - x * x)) / bessel_of_root(beta_squared)
}

/// The modified Bessel function I0 of the square root of `square`.
const fn bessel_of_root(square: f64) -> f64 {
    let (mut sum, mut term, mut n) = (1.0, 1.0, 1.0);
    while n < 30.0 {
        term *= square / (4.0 * n * n);
        sum += term;
        n += 1.0;
    }
    sum
}

/// The greatest magnitude.
pub(crate) fn peak(samples: &[f32]) -> f32 {
    samples.iter().fold(0.0, |peak, sample| if sample.abs() > peak { sample.abs() } else { peak })
}
