//! A strict model of the chip on virtual time, written from the data sheet and its errata.
//!
//! A [`Chip`] is driven through its pins, a byte at a time, or through the embedded-hal devices
//! of a [`ChipHandle`]. Its antenna is a [`Medium`]: a [`Script`], or an air shared with other
//! chips. It records a [`Violation`] whenever its host breaks a rule, follows [`Quirks`] where the
//! data sheet is silent, and suffers any [`Fault`] on request.
//!
//! ```
//! use gaussip_mrf24j40::Config;
//! use gaussip_mrf24j40::model::{Chip, ChipHandle, Script, Setup};
//!
//! let air = Script::default();
//! let handle = ChipHandle::new(Chip::new(Setup::default(), air.clone()));
//! let mut radio = handle.driver(Config::default());
//! radio.init()?;
//! radio.send(&[0x01, 0x00, 7])?;
//!
//! assert_eq!(air.sent()[0].frame[..3], [0x01, 0x00, 7]);
//! handle.chip().assert_no_violations();
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Beacons, guaranteed time slots, timers and the AES engine are not modelled.

mod chip;
mod control;
mod faults;
mod front_end;
mod handle;
mod medium;
mod memory;
mod quirks;
mod receiver;
mod script;
mod sender;
mod spi;
mod violation;

pub use chip::{Chip, Setup};
pub use faults::Fault;
pub use handle::{ChipHandle, Delay, Driver, InterruptPin, Pin, Spi};
pub use medium::{Medium, Transmission, Tuning};
pub use quirks::{Quirk, Quirks};
pub use script::Script;
pub use violation::{Rule, Violation};

fn micros(count: u32) -> core::time::Duration {
    core::time::Duration::from_micros(count.into())
}
