//! The register map of gaussip's gateware, and drivers for the blocks behind it.
//!
//! [`Fabric::new`] checks the gateware's identity and splits it into handles. No two handles
//! write the same register, so each may live at its own interrupt priority. Every wait is
//! bounded, also when nothing answers.
//!
//! ```
//! use gaussip_driver::{Bus, Fabric, IdentityError};
//!
//! /// An FPGA that holds some other design.
//! #[derive(Clone)]
//! struct Blank;
//!
//! impl Bus for Blank {
//!     fn read(&self, _offset: u32) -> u32 {
//!         0
//!     }
//!     fn write(&self, _offset: u32, _value: u32) {}
//! }
//!
//! assert_eq!(Fabric::new(Blank).err(), Some(IdentityError::Foreign { identity: 0 }));
//! ```

#![no_std]
#![forbid(unsafe_code)]

mod audio;
mod bus;
mod clock;
mod i2c;
mod network;
mod panel;
mod radio;
pub mod registers;
mod ssm2603;

pub use audio::{Audio, AudioStatus, Channel, SampleRate};
pub use bus::{Bus, Timeout};
pub use clock::{Clock, Interrupts};
pub use i2c::{I2c, I2cError};
pub use network::FabricNetwork;
pub use panel::{Entropy, Panel};
pub use radio::{Pin, RadioInterrupt, Spi};
pub use ssm2603::{AudioInput, AudioSettings, Ssm2603};

use registers as reg;

/// The gateware's blocks.
pub struct Fabric<B> {
    /// The trainer and the synthesiser, at first in the default profile.
    pub network: FabricNetwork<B>,
    /// The microphone and speaker FIFOs.
    pub audio: Audio<B>,
    /// The audio chip's control bus.
    pub i2c: I2c<B>,
    /// The audio chip's MUTE pin: low, as at reset, silences its outputs.
    pub unmute: Pin<B>,
    /// The radio's SPI bus and chip select.
    pub spi: Spi<B>,
    /// The radio's RESET pin: low, as at reset, holds it in reset.
    pub radio_reset: Pin<B>,
    /// The radio's WAKE pin.
    pub radio_wake: Pin<B>,
    /// The radio's INT pin.
    pub radio_interrupt: RadioInterrupt<B>,
    /// Time since reset.
    pub clock: Clock<B>,
    /// The alarm, and the line to the processor.
    pub interrupts: Interrupts<B>,
    /// Buttons, switches and LEDs.
    pub panel: Panel<B>,
    /// The device DNA and the noise source.
    pub entropy: Entropy<B>,
}

impl<B: Bus + Clone> Fabric<B> {
    /// Checks that `bus` leads to the gateware that this driver was written for.
    pub fn new(bus: B) -> Result<Self, IdentityError> {
        match (bus.read(reg::IDENTITY), bus.read(reg::VERSION)) {
            (reg::IDENTITY_VALUE, reg::VERSION_VALUE) => {}
            (reg::IDENTITY_VALUE, found) => return Err(IdentityError::Version { found }),
            (identity, _) => return Err(IdentityError::Foreign { identity }),
        }
        let pin = |offset| Pin { bus: bus.clone(), offset };
        Ok(Self {
            network: FabricNetwork::new(bus.clone()),
            audio: Audio::new(bus.clone()),
            i2c: I2c(bus.clone()),
            unmute: pin(reg::UNMUTE),
            spi: Spi(bus.clone()),
            radio_reset: pin(reg::RADIO_RESET),
            radio_wake: pin(reg::RADIO_WAKE),
            radio_interrupt: RadioInterrupt(bus.clone()),
            clock: Clock(bus.clone()),
            interrupts: Interrupts(bus.clone()),
            panel: Panel(bus.clone()),
            entropy: Entropy(bus.clone()),
        })
    }
}

/// The FPGA does not hold the expected gateware.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum IdentityError {
    /// The identity register holds something else.
    #[error(
        "the FPGA answers {identity:#010x}, which is not gaussip's gateware; load its bitstream"
    )]
    Foreign {
        /// What was read.
        identity: u32,
    },
    /// The register map is of another version.
    #[error(
        "the gateware is version {found} and the firmware needs {}; build both from one source",
        reg::VERSION_VALUE
    )]
    Version {
        /// The gateware's version.
        found: u32,
    },
}
