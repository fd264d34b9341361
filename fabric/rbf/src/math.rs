//! Elementary functions for tables that the compiler fills in, accurate to about 1e-14.

use core::f64::consts::TAU;

const SERIES_TERMS: u32 = 48;

/// e to the power of `x`, for `x` within 4 of zero.
pub(crate) const fn exp(x: f64) -> f64 {
    let (mut sum, mut n) = (1.0, SERIES_TERMS);
    while n > 0 {
        sum = 1.0 + sum * x / n as f64;
        n -= 1;
    }
    sum
}

/// The square root of `x`, for `x` between 1e-6 and 1e6.
pub(crate) const fn sqrt(x: f64) -> f64 {
    let (mut root, mut n) = (1.0, 0);
    while n < 20 {
        root = 0.5 * (root + x / root);
        n += 1;
    }
    root
}

/// The cosine and sine of an angle of at most one turn either way.
pub const fn cos_sin(turns: f64) -> (f64, f64) {
    let (mut cos, mut sin, mut n) = (1.0, 0.0, SERIES_TERMS);
    while n > 0 {
        let x = turns * TAU / n as f64;
        (cos, sin) = (1.0 - sin * x, cos * x);
        n -= 1;
    }
    (cos, sin)
}
