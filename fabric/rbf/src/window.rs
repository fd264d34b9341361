//! The normalised Gaussian that shapes each block of the carrier profiles.

use crate::math::{exp, sqrt};

/// The Gaussian's standard deviation, as a share of the overlap.
const WIDTH: f64 = 0.8;

/// The window at sample `index` of a block's first `overlap` samples.
///
/// The window rises through the overlap, stays at one, and falls as it rose, mirrored. Each slope
/// is a Gaussian, lowered to end at zero, and divided by the root of its own and its neighbour's
/// squares. The squares of overlapping slopes thus add up to one, which makes the basis orthonormal.
///
/// With N weights and an overlap of L, weight `k` contributes to sample `i` of the block
/// `sqrt(2/N) window(i) cos(pi/N (i + 1/2 + N - L/2) (k + 1/2))`.
pub const fn window_rise(index: usize, overlap: usize) -> f64 {
    let position = (index as f64 + 0.5) / overlap as f64;
    let (own, neighbour) = (lowered_gaussian(1.0 - position), lowered_gaussian(position));
    own / sqrt(own * own + neighbour * neighbour)
}

/// `distance` is from the Gaussian's peak, in overlaps.
const fn lowered_gaussian(distance: f64) -> f64 {
    let exponent = -0.5 / (WIDTH * WIDTH);
    exp(exponent * distance * distance) - exp(exponent)
}
