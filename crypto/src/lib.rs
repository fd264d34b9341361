//! Pairing, handshakes and sealed packets for a lossy radio link.
//!
//! Two devices share a [`Pairing`], which a `Pairer` (feature `pairing`) makes from a short code.
//! For each call a [`Session`] runs
//! `Noise_KKpsk0_25519_ChaChaPoly_BLAKE2s` behind a keyed challenge, seals and opens packets, and
//! replaces its keys every two minutes. Nothing here allocates, reads a clock or does I/O.
//! [`Header`], [`ReplayWindow`] and [`KeyLogEntry`] let a tool read a capture.
//!
//! ```
//! use core::time::Duration;
//! use gaussip_crypto::*;
//!
//! // A real seed comes from the operating system, or from flash and a noise source.
//! let mut rng = Rng::new([7; 32]);
//! let (here, there) = Pairing::generate(&mut rng);
//! let mut caller = Session::caller(Config::default(), &here, Offer::new(), &mut rng);
//! let mut listener = Session::listener(Config::default(), &mut rng);
//! let now = Duration::ZERO;
//!
//! // HELLO, CHALLENGE, INIT and RESPONSE.
//! let mut next = caller.request();
//! let (mut receiver, mut sender) = ((&mut listener, &there), (&mut caller, &here));
//! while let Some(frame) = next {
//!     let (session, pairing) = &mut receiver;
//!     next = session.handle_frame(now, pairing, &frame, Availability::Free(Answer::new()))?;
//!     if let Some(job) = session.poll_job() {
//!         next = session.handle_done(now, job.run());
//!     }
//!     core::mem::swap(&mut receiver, &mut sender);
//! }
//!
//! let route = Route { source: here.local_address(), destination: here.peer_address(), channel: 26 };
//! let mut packet = [0; DATA_HEADER_BYTES + 5 + TAG_BYTES];
//! packet[DATA_HEADER_BYTES..][..5].copy_from_slice(b"hello");
//! caller.seal(now, route, &mut packet)?;
//! assert_eq!(listener.open(now, route, &mut packet)?.body, b"hello");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![no_std]
#![forbid(unsafe_code)]

#[cfg(test)]
extern crate std;

mod gate;
mod job;
mod key_log;
mod noise;
mod packet;
#[cfg(feature = "pairing")]
mod pairer;
mod pairing;
mod replay;
mod rng;
mod secret;
mod session;
#[cfg(test)]
mod vectors;
mod wire;

pub use job::{Done, Job};
pub use key_log::{KeyLogEntry, KeyLogError, Role};
pub use packet::{Route, TrafficKey};
#[cfg(feature = "pairing")]
pub use pairer::{Code, CodeError, DeviceName, Paired, Pairer, PairerOutput, PairingError};
pub use pairing::{Fingerprint, Pairing, PublicKey};
pub use replay::ReplayWindow;
pub use rng::Rng;
pub use session::{Availability, Config, Event, Opened, Origin, SealError, Session};
pub use wire::{
    Answer, DATA_HEADER_BYTES, DataHeader, Dropped, EpochId, Frame, Header, MAX_FRAME_BYTES,
    MAX_REKEY_BYTES, Offer, Refusal, Secrecy, TAG_BYTES, VERSION,
};
