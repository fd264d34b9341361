//! The serial console of a gaussip board: its messages, their framing, and both ends.
//!
//! The host sends a [`Request`] and gets a [`Reply`] or a [`Refusal`]; the board also sends
//! [`Event`]s unasked. No reply carries a secret. Firmware implements [`Line`] and runs a
//! [`Console`]; with the feature `std`, `Client` is the PC's end.
//!
//! ```
//! use gaussip_console::{Console, Fault, Line, Reply, Request};
//!
//! /// A UART with nothing on it.
//! struct Uart;
//!
//! impl Line for Uart {
//!     fn read(&mut self) -> Option<u8> {
//!         None
//!     }
//!     fn room(&self) -> usize {
//!         1024
//!     }
//!     fn write(&mut self, _bytes: &[u8]) {}
//! }
//!
//! let mut console = Console::new(Uart);
//! while let Some(request) = console.poll() {
//!     console.reply(match request {
//!         Request::HangUp => Ok(Reply::Done),
//!         _ => Err(Fault::NoGateware.into()),
//!     });
//! }
//! assert_eq!(console.bad_frames(), 0);
//! ```

#![cfg_attr(not(feature = "std"), no_std)]
#![forbid(unsafe_code)]
#![allow(clippy::large_enum_variant, clippy::result_large_err, reason = "there is no heap")]

mod device;
mod fault;
mod frame;
#[cfg(feature = "std")]
mod host;
mod message;
mod settings;
mod status;
mod text;

pub use device::{Console, Line};
pub use fault::{Fault, Refusal};
#[cfg(feature = "std")]
pub use host::{Client, ClientError};
pub use message::{Event, LEASE, LogLine, Reply, Request, Restart, Seed, Stage};
pub use settings::{Input, Settings};
pub use status::{CallFigures, Crash, LinkState, RadioFigures, Status, Usage};
pub use text::Text;

/// The line runs 8N1 at this rate. A call's frames take 30 kB a second, which 115,200 cannot carry.
pub const BAUD_RATE: u32 = 921_600;
