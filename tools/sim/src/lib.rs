//! Simulated air, radios and nodes on virtual time.
//!
//! A [`Simulation`] streams audio from one simulated board to another. It is made of a [`World`]
//! of [`Board`]s, each of which runs the real node and reaches the air only through the real
//! driver and a model of the chip. Radios can also be used alone, on an [`air::Air`]:
//!
//! ```
//! use std::time::Duration;
//!
//! use gaussip_mac::{Radio, RadioEvent};
//! use gaussip_mrf24j40::{Config, model::Setup};
//! use gaussip_sim::air::{Air, Place};
//!
//! let mut air = Air::new(1);
//! let near = air.add_chip(Setup::default(), Place::at(0.0));
//! let far = air.add_chip(Setup::default(), Place::at(10.0));
//! let mut sender = air.handle(near).driver(Config::default());
//! let mut listener = air.handle(far).driver(Config::default());
//! sender.restart()?;
//! listener.restart()?;
//!
//! air.advance_to(Duration::from_millis(10));
//! Radio::load(&mut sender, b"\x41\x88\x00\x50\x67\x02\x00\x01\x00hello")?;
//! Radio::trigger(&mut sender)?;
//! while let Some(time) = air.next_event() {
//!     air.advance_to(time);
//! }
//!
//! assert!(air.chip(far).interrupt_since().is_some());
//! let Some(RadioEvent::Received(reception)) = Radio::poll(&mut listener)? else { panic!() };
//! assert_eq!((&reception.frame[9..14], reception.rssi_dbm), (&b"hello"[..], -66));
//! air.assert_no_violations();
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub mod air;
mod board;
mod clock;
mod converters;
#[cfg(unix)]
pub mod shared_air;
mod simulation;
mod world;

pub use board::{Board, BoardSetup};
pub use clock::Clock;
pub use simulation::{Interference, Losses, NoCall, Report, Scenario, Simulation};
pub use world::{PairSetup, World};
