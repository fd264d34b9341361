//! What a gaussip board does, on any processor that reaches the gateware and a NOR flash.
//!
//! The work has two priorities. [`Live`] serves audio and radio from a timer interrupt. [`Board`]
//! is the main loop: console, flash, the audio chip's settings and public-key work, none of which
//! can hold up a tick. Firmware joins them by implementing [`Platform`]. With a microphone
//! array, [`Steering`] runs at a priority between the two.
//!
//! This starts a board whose flash is blank and whose FPGA holds no design:
//!
//! ```
//! use gaussip_board::{Board, Live, Platform};
//! use gaussip_console::Usage;
//! # use embedded_storage::nor_flash::{ErrorType, NorFlash, NorFlashErrorKind, ReadNorFlash};
//! # #[derive(Clone)]
//! # struct Registers;
//! # impl gaussip_driver::Bus for Registers {
//! #     fn read(&self, _: u32) -> u32 { 0 }
//! #     fn write(&self, _: u32, _: u32) {}
//! # }
//! # struct Uart;
//! # impl gaussip_console::Line for Uart {
//! #     fn read(&mut self) -> Option<u8> { None }
//! #     fn room(&self) -> usize { 1024 }
//! #     fn write(&mut self, _: &[u8]) {}
//! # }
//! # struct Flash;
//! # impl ErrorType for Flash { type Error = NorFlashErrorKind; }
//! # impl ReadNorFlash for Flash {
//! #     const READ_SIZE: usize = 1;
//! #     fn read(&mut self, _: u32, to: &mut [u8]) -> Result<(), Self::Error> { Ok(to.fill(0xFF)) }
//! #     fn capacity(&self) -> usize { 16 << 20 }
//! # }
//! # impl NorFlash for Flash {
//! #     const WRITE_SIZE: usize = 1;
//! #     const ERASE_SIZE: usize = 64 << 10;
//! #     fn erase(&mut self, _: u32, _: u32) -> Result<(), Self::Error> { Ok(()) }
//! #     fn write(&mut self, _: u32, _: &[u8]) -> Result<(), Self::Error> { Ok(()) }
//! # }
//!
//! /// Firmware shares the place with its timer interrupt, which calls `Live::run`.
//! struct Processor(Option<Live<Registers>>);
//!
//! impl Platform for Processor {
//!     type Bus = Registers;
//!     const STEERS: bool = false;
//!
//!     fn lock<R>(&mut self, action: impl FnOnce(&mut Option<Live<Registers>>) -> R) -> R {
//!         action(&mut self.0)
//!     }
//!     fn usage(&self) -> Usage {
//!         Usage::default()
//!     }
//!     fn restart(&mut self) -> ! {
//!         std::process::exit(0)
//!     }
//! }
//!
//! let mut board = Board::start(Processor(None), None, Flash, Uart);
//! board.poll();
//! ```

#![no_std]
#![forbid(unsafe_code)]
#![allow(clippy::large_enum_variant, clippy::result_large_err, reason = "there is no heap")]

mod board;
mod live;
mod log;
mod panel;
mod parts;
mod record;
mod self_test;
mod storage;

pub use board::{Board, Platform};
pub use live::{Live, SteeredVoice, Steering, SteeringJob};
pub use record::{RECORDS_START, Record, RecordError};
pub use storage::{provision, record_crash, start_generator};

/// Only such a build gives out traffic keys, or calls in plaintext.
const IS_DEBUG_BUILD: bool = cfg!(feature = "keylog");
