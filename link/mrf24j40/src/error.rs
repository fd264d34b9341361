use embedded_hal::digital::ErrorKind;

/// What can go wrong. `E` is the SPI device's error.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error<E> {
    /// The SPI device failed.
    #[error("the SPI transfer to the radio failed: {0:?}")]
    Spi(E),
    /// The reset or wake pin could not be driven.
    #[error("the radio's reset or wake pin could not be driven: {0:?}")]
    Pin(ErrorKind),
    /// What is on the bus does not answer as an MRF24J40 does.
    #[error("no MRF24J40 answers: {0}")]
    NoChip(Wiring),
    /// The chip has lost its settings. Call `init`.
    #[error("the radio has reset itself; check its supply")]
    WasReset,
    /// The chip did not finish in the time that the data sheet allows. Call `init`.
    #[error("the radio did not finish in time; restart it")]
    Timeout,
    /// The last frame's [`Event::Sent`](crate::Event::Sent) has not been polled yet.
    #[error("the radio is still sending")]
    Busy,
    /// Call `wake` first.
    #[error("the radio is asleep; wake it first")]
    Asleep,
    /// Call `init` first.
    #[error("the radio has not been started")]
    NotStarted,
    /// An argument or setting is outside what the chip can do. Nothing was changed.
    #[error("{0}")]
    Invalid(&'static str),
}

/// How the bus misbehaves, with the likely cause.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Wiring {
    /// Every bit reads as zero.
    #[error("MISO stays low; check the supply, reset, chip select, clock and MOSI")]
    MisoLow,
    /// Every bit reads as one.
    #[error("MISO stays high; check that the module is plugged in and MISO is connected")]
    MisoHigh,
    /// A register holds something else than it must.
    #[error(
        "read {read:#04x} for {expected:#04x}; use SPI mode 0, a slower clock or shorter wires"
    )]
    Garbled {
        /// What the register must hold.
        expected: u8,
        /// What came over the bus.
        read: u8,
    },
}

impl Wiring {
    /// Compares what was read from a register with what it must hold.
    pub(crate) fn verify<E>(read: u8, expected: u8) -> Result<(), Error<E>> {
        match read {
            _ if read == expected => Ok(()),
            0x00 => Err(Error::NoChip(Self::MisoLow)),
            0xFF => Err(Error::NoChip(Self::MisoHigh)),
            _ => Err(Error::NoChip(Self::Garbled { expected, read })),
        }
    }
}
