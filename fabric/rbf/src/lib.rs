//! A radial basis function network that turns sound into weights and back.

#![no_std]
#![forbid(unsafe_code)]

mod fast;
mod math;
mod network;
mod profile;
mod window;

pub use fast::FastNetwork;
pub use network::Network;
pub use profile::{ClassicShape, MAX_BLOCK_SAMPLES, MAX_FRAME_SAMPLES, Profile};
pub use window::window_rise;
