//! The contract shared by every implementation of the network.

use crate::Profile;

/// Trains weights from samples, and synthesises samples from weights.
///
/// Samples are in 16-bit steps: full scale is 32,768. A *block* is
/// [`Profile::block_samples`] long: one frame and the overlap with its neighbour.
///
/// The carrier profiles (`speech` and `music`) keep no state between calls. Their basis is
/// orthonormal, so weights are in the unit of samples, and adding up consecutive synthesised
/// blocks, one frame apart, gives back the input.
///
/// `classic` trains on a circular buffer that lasts from call to call. Its blocks to train on are
/// one frame long, and its weights are the 20-bit fixed-point numbers, read as integers.
///
/// Slices of another length than the profile's are a broken invariant, and panic.
pub trait Network {
    /// Selects the profile for the calls that follow, and forgets all earlier samples.
    fn reset(&mut self, profile: Profile);

    /// Finds the [`Profile::weights`] weights that best describe `block`.
    fn train(&mut self, block: &[i16], weights: &mut [f32]);

    /// Writes the windowed block that `weights` describe, for the caller to overlap and add.
    fn synthesise(&mut self, weights: &[f32], block: &mut [f32]);
}
