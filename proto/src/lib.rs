//! Turns the network's weights into bytes for a lossy link or a file, and back.
//!
//! ```
//! use gaussip_proto::{Synthesiser, Trainer, frame};
//! use gaussip_rbf::{FastNetwork, Profile};
//!
//! let profile = Profile::Speech;
//! let mut network = FastNetwork::new(profile);
//! let spoken: [i16; 160] = core::array::from_fn(|i| (8_000.0 * (i as f32 / 4.0).sin()) as i16);
//!
//! // 10 ms of sound become 40 bytes: 32 kbit/s.
//! let (mut weights, mut bytes) = ([0.0; 160], [0; 40]);
//! Trainer::new(profile).train(&mut network, &spoken, &mut weights);
//! frame::Analysis::new(profile, &weights).pack(&mut bytes);
//!
//! let mut heard = [0; 160];
//! frame::unpack(profile, &bytes, &mut weights)?;
//! Synthesiser::new(profile).play(&mut network, &weights, &mut heard);
//! assert!((heard[100 + profile.lag_samples()] - spoken[100]).abs() < 1_000);
//! # Ok::<(), frame::FrameError>(())
//! ```

#![no_std]
#![forbid(unsafe_code)]

#[cfg(test)]
extern crate std;

mod blocks;
pub mod file;
pub mod frame;

pub use blocks::{Synthesiser, Trainer};
