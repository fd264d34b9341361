//! Turns sound into payloads for a lossy link, or frames for a file, and back.
//!
//! | For | Use |
//! |---|---|
//! | A link | [`Encoder`] and [`Playout`], with a [`LossMeter`] that reports to the sender |
//! | A file | [`FrameEncoder`] and [`FrameDecoder`], behind a [`file::Header`] |
//! | Looking inside | [`Payload`] and [`frame`] |
//! | A sound device with its own clock | [`drift`] |
//!
//! ```
//! use gaussip_proto::{Encoder, Format, Outcome, Playout, Position};
//! use gaussip_rbf::{FastNetwork, Profile};
//!
//! // 64 kbit/s, for a listener who waits for two more packets before playing a frame.
//! let format = Format::new(Profile::Speech, 64, 2)?;
//! let mut network = FastNetwork::new(Profile::Speech);
//! let (mut encoder, mut playout) = (Encoder::new(format), Playout::new(format));
//!
//! let spoken: [i16; 160] = core::array::from_fn(|i| (8_000.0 * (i as f32 / 4.0).sin()) as i16);
//! let mut payload = [0; 80];
//! for tick in 0..3 {
//!     encoder.encode(&mut network, &spoken, &mut payload);
//!     if tick == 2 {
//!         // Only the last of the three packets arrives.
//!         playout.handle_payload(Position(tick), 0, &payload);
//!     }
//! }
//!
//! let mut heard = [0; 160];
//! assert_eq!(playout.play(&mut network, Position(0), &mut heard), Outcome::Recovered);
//! assert!((heard[100 + Profile::Speech.lag_samples()] - spoken[100]).abs() < 2_000);
//! # Ok::<(), gaussip_proto::FormatError>(())
//! ```

#![no_std]
#![forbid(unsafe_code)]

#[cfg(test)]
extern crate std;

mod blocks;
pub mod classic;
mod conceal;
pub mod drift;
pub mod file;
pub mod frame;
mod packet;
mod prediction;
mod signal;
mod whole;

pub use blocks::{Synthesiser, Trainer};
#[cfg(feature = "training")]
pub use conceal::gap_examples;
pub use packet::{
    Arrival, Encoder, Format, FormatError, FrameCopy, LossMeter, LossReport, MAX_DEPTH,
    MAX_PAYLOAD_BYTES, MAX_TICK_BYTES, Outcome, Payload, PayloadError, Playout, Position,
    frame_bytes,
};
pub use whole::{FrameDecoder, FrameEncoder};
