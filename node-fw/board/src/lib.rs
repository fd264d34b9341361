//! What a gaussip board does, on any processor that reaches the gateware and a NOR flash.
//!
//! The work has two priorities. [`Live`] serves audio and radio from a timer interrupt. [`Board`]
//! is the main loop: console, flash, the audio chip's settings and public-key work, none of which
//! can hold up a tick. Firmware joins them by implementing [`Platform`]. With a microphone
//! array, [`Steering`] runs at a priority between the two.
//!
//! ```
//! use embedded_storage::nor_flash::NorFlash;
//! use gaussip_board::{Board, Live, Platform};
//! use gaussip_console::Line;
//! use gaussip_driver::Bus;
//!
//! fn main_loop<P: Platform>(platform: P, bus: P::Bus, flash: impl NorFlash, uart: impl Line) -> ! {
//!     let mut board = Board::start(platform, Some(bus), flash, uart);
//!     loop {
//!         board.poll();
//!     }
//! }
//!
//! fn timer_interrupt<B: Bus + Clone>(live: &mut Live<B>, set_timer: fn(core::time::Duration)) {
//!     set_timer(live.run());
//! }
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
