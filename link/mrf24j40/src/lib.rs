//! An embedded-hal 1.0 driver for Microchip's MRF24J40 IEEE 802.15.4 radio and its MA to ME modules.
//!
//! It needs an SPI device (mode 0, at most 10 MHz; 5 MHz is safer) and a delay. The reset and wake
//! pins are optional. No call waits without a limit, and nothing allocates.
//!
//! ```
//! use gaussip_mrf24j40::{Config, Event, Mrf24j40, TxStatus};
//! # use gaussip_mrf24j40::model::{Chip, ChipHandle, Script, Setup};
//! # let chip = ChipHandle::new(Chip::new(Setup::default(), Script::default()));
//! # let (spi, delay, reset) = (chip.spi(5_000_000), chip.delay(), chip.reset_pin());
//!
//! let config = Config { channel: 20, pan_id: 0xCAFE, short_address: 1, ..Config::default() };
//! let mut radio = Mrf24j40::new(spi, delay, config).with_reset_pin(reset);
//! radio.init()?;
//!
//! // A broadcast: header and payload. The chip adds the FCS.
//! let status = radio.send(b"\x41\x88\x00\xFE\xCA\xFF\xFF\x01\x00hello")?;
//! assert_eq!(status, TxStatus::Sent { retries: 0 });
//!
//! // Run this when the interrupt line is active, or as often as you like.
//! while let Some(event) = radio.poll()? {
//!     if let Event::Received(frame) = event {
//!         println!("{:02x?} at {} dBm", frame.bytes(), frame.rssi_dbm());
//!     }
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # Errata
//!
//! 1. A reserved frame type can leave a wrong length in the FIFO. The driver checks every length
//!    and FCS, and flushes after every frame.
//! 2. The AES engine is sometimes wrong. The driver keeps it off: encrypt in software.
//! 3. A strong sender is also heard on channels a multiple of 20 MHz away. No driver can tell, so
//!    put the channel in your frames or in their authenticated data.
//!
//! # Features
//!
//! - `radio` implements the `Radio` trait of `gaussip-mac`.
//! - `model` adds a model of the chip, on which code runs without hardware.

#![no_std]
#![forbid(unsafe_code)]

#[cfg(feature = "model")]
extern crate alloc;

mod bus;
mod config;
mod driver;
mod error;
mod levels;
#[cfg(feature = "model")]
pub mod model;
#[cfg(feature = "radio")]
mod radio;
mod registers;

pub use config::{Cca, CcaMode, Config, Csma, Filter, FrameTypes, Module, Role};
pub use driver::{Event, Frame, Mrf24j40, NoPin, TxStatus};
pub use error::{Error, Wiring};
pub use levels::TxPower;
