//! One end of a private audio call over a lossy link.
//!
//! A [`Node`] joins the layers: the network and the codec, the session that seals packets, and
//! the slots of the radio. It does no I/O, so a board, a PC and a simulator all run the same one.
//! Its calling order is given on the type. This example joins two by a perfect wire:
//!
//! ```
//! use core::time::Duration;
//! use gaussip_crypto::{Pairing, Rng};
//! use gaussip_node::{Config, Endpoint, Heard, Medium, Node, Settings};
//! use gaussip_rbf::{FastNetwork, MAX_FRAME_SAMPLES, Profile};
//!
//! // A real seed comes from the operating system, or from flash and a noise source.
//! let mut rng = Rng::new([7; 32]);
//! let config = Config { auto_answer: true, ..Config::new(Medium::Network { recording: false }) };
//! let mut nodes = <[_; 2]>::from(Pairing::generate(&mut rng))
//!     .map(|pairing| Node::new(config, FastNetwork::new(Profile::Speech), [pairing], rng.fork()));
//! nodes[0].call(Duration::ZERO, 0, Settings::default().plan()?);
//! nodes[1].listen();
//!
//! let mut frames_played = 0;
//! for now in (0..500).map(Duration::from_millis) {
//!     nodes.swap(0, 1);
//!     let [node, peer] = &mut nodes;
//!     let mut frame = [0; MAX_FRAME_SAMPLES];
//!     node.handle_timeout(now);
//!     if let Some(wanted) = node.poll_microphone(now) {
//!         node.handle_microphone(now, &mut frame[..wanted.samples]);
//!     }
//!     while let Some(_played) = node.poll_speaker(now, &mut frame) {
//!         frames_played += 1;
//!     }
//!     if let Some(job) = node.poll_job() {
//!         node.handle_done(now, job.run());
//!     }
//!     while let Some(command) = node.poll_command() {
//!         let heard = Heard { end: now, channel: command.channel, rssi_dbm: None };
//!         peer.handle_frame(heard, command.action.frame().expect("a network only sends"))?;
//!     }
//! }
//! assert!(frames_played > 80);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![no_std]
#![forbid(unsafe_code)]

#[cfg(test)]
extern crate std;

mod call;
mod config;
mod endpoint;
mod framing;
mod negotiation;
mod node;
mod outbox;
#[cfg(feature = "pairing")]
mod pairing;
mod receiver;
mod settings;
mod status;
mod voice;
pub mod wire;

pub use call::Wanted;
pub use config::{Config, Medium, Timing};
pub use endpoint::{Accepted, Dropped, Endpoint, Heard, drive};
pub use node::Node;
#[cfg(feature = "pairing")]
pub use pairing::PairingEndpoint;
pub use receiver::{Pacing, Played, Receiver, ReceiverCounters};
pub use settings::{MAX_DELAY_MS, Plan, Settings, SettingsError};
pub use status::{CallStatus, DropCounters, End, Event, State, Status};
pub use voice::Voice;
