//! A radial basis function network that turns sound into weights and back.

#![no_std]
#![forbid(unsafe_code)]

mod network;
mod profile;

pub use network::Network;
pub use profile::{ClassicShape, MAX_BLOCK_SAMPLES, MAX_FRAME_SAMPLES, Profile};
