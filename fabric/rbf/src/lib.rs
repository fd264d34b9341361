//! A radial basis function network that turns sound into weights and back.
//!
//! A [`Profile`] is the network's shape, and [`Network`] what each implementation does:
//! [`FastNetwork`] on a processor, [`ExactNetwork`] in the FPGA's own integers. `docs/codec.md`
//! explains the design.
//!
//! ```
//! use gaussip_rbf::{FastNetwork, Network, Profile};
//!
//! let mut network = FastNetwork::new(Profile::Speech);
//! let spoken: [i16; 200] = core::array::from_fn(|i| (8_000.0 * (i as f32 / 4.0).sin()) as i16);
//! let (mut weights, mut block) = ([0.0; 160], [0.0; 200]);
//! network.train(&spoken, &mut weights);
//! network.synthesise(&weights, &mut block);
//!
//! // The first and last 40 samples also need the neighbouring blocks.
//! assert!((40..160).all(|i| (block[i] - f32::from(spoken[i])).abs() < 0.1));
//! ```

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
