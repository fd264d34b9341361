//! gaussip's gateware under Verilator, on a simulated board with its audio chip and radio.
//!
//! A [`Board`] is a [`Bus`](gaussip_driver::Bus), so the real drivers run on it. Each access is an
//! AXI transaction on the RTL's pins, and takes board time.
//!
//! ```
//! use gaussip_driver::Fabric;
//! use gaussip_fabric_sim::{Board, Setup};
//!
//! let board = Board::new(Setup::default());
//! let mut fabric = Fabric::new(board.clone())?;
//! fabric.panel.set_leds(0b0101);
//! assert_eq!(board.leds(), 0b0101);
//! # Ok::<(), gaussip_driver::IdentityError>(())
//! ```

mod axi;
mod board;
mod circuit;
mod i2s;
mod microphones;
mod radio;
mod rtl;
mod ssm2603;

pub use axi::AxiError;
pub use board::Board;
pub use circuit::Setup;
pub use ssm2603::{AudioChip, Silence, Wire};
