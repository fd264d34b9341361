//! A radial basis function network that turns sound into weights and back.

#![no_std]
#![forbid(unsafe_code)]

mod classic;
mod exact;
mod fast;
mod fixed;
mod math;
mod network;
mod profile;
mod window;

pub use classic::{ClassicTables, ClassicTrainer};
pub use exact::{CARRIER_TABLES, CarrierTables, ExactNetwork};
pub use fast::FastNetwork;
pub use fixed::FixedPoint;
pub use network::Network;
pub use profile::{ClassicShape, MAX_BLOCK_SAMPLES, MAX_FRAME_SAMPLES, Profile, ShapeError};
pub use window::window_rise;

/// The FFT under [`FastNetwork`], which the microphone array also uses.
pub mod fourier {
    pub use crate::fast::fft::{Fft, Quad};
    pub use crate::math::cos_sin;
}
