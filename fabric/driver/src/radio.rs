//! The Pmod RF2's SPI bus and pins.

use core::convert::Infallible;
use core::time::Duration;

use embedded_hal::digital::{self, InputPin, OutputPin};
use embedded_hal::spi::{self, Operation, SpiDevice};

use crate::bus::{Bus, Timeout, wait};
use crate::clock::{pause, timestamp};
use crate::registers as reg;

const BYTES_PER_COMMAND: usize = reg::SPI_DATA.width as usize / 8;
/// 24 bits of 12 cycles each, and the margins of the chip select.
const COMMAND_CYCLES: u32 = 400;

/// SPI mode 0 at 8.33 MHz, with the radio's chip select.
pub struct Spi<B>(pub(crate) B);

impl<B: Bus> Spi<B> {
    fn command(&mut self, word: u32) -> Result<u32, Timeout> {
        self.0.write(reg::SPI, word);
        wait(&self.0, reg::SPI, reg::SPI_BUSY, COMMAND_CYCLES)
    }

    /// Replaces a few bytes with those received while they were sent.
    fn exchange(&mut self, bytes: &mut [u8]) -> Result<(), Timeout> {
        let mut word = [0; 4];
        word[1..=bytes.len()].copy_from_slice(bytes);
        let count = reg::SPI_BYTES.place(bytes.len() as u32);
        let received = self.command(u32::from_be_bytes(word) | count)?.to_be_bytes();
        bytes.copy_from_slice(&received[4 - bytes.len()..]);
        Ok(())
    }

    fn exchange_slices(&mut self, read: &mut [u8], write: &[u8]) -> Result<(), Timeout> {
        let length = read.len().max(write.len());
        for start in (0..length).step_by(BYTES_PER_COMMAND) {
            let mut bytes: [u8; BYTES_PER_COMMAND] =
                core::array::from_fn(|index| write.get(start + index).copied().unwrap_or(0));
            self.exchange(&mut bytes[..BYTES_PER_COMMAND.min(length - start)])?;
            read.iter_mut().skip(start).zip(bytes).for_each(|(slot, byte)| *slot = byte);
        }
        Ok(())
    }

    fn run(&mut self, operation: &mut Operation<'_, u8>) -> Result<(), Timeout> {
        match operation {
            Operation::Read(read) => self.exchange_slices(read, &[]),
            Operation::Write(write) => self.exchange_slices(&mut [], write),
            Operation::Transfer(read, write) => self.exchange_slices(read, write),
            Operation::TransferInPlace(bytes) => {
                bytes.chunks_mut(BYTES_PER_COMMAND).try_for_each(|chunk| self.exchange(chunk))
            }
            Operation::DelayNs(ns) => self.command(0).map(|_| pause(&self.0, *ns)),
        }
    }
}

impl spi::Error for Timeout {
    fn kind(&self) -> spi::ErrorKind {
        spi::ErrorKind::Other
    }
}

impl<B> spi::ErrorType for Spi<B> {
    type Error = Timeout;
}

impl<B: Bus> SpiDevice for Spi<B> {
    fn transaction(&mut self, operations: &mut [Operation<'_, u8>]) -> Result<(), Timeout> {
        let result = operations.iter_mut().try_for_each(|operation| self.run(operation));
        let released = self.command(reg::SPI_RELEASE.mask());
        result.and(released.map(drop))
    }
}

/// An output of the FPGA, low after reset.
pub struct Pin<B> {
    pub(crate) bus: B,
    pub(crate) offset: u32,
}

impl<B> digital::ErrorType for Pin<B> {
    type Error = Infallible;
}

impl<B: Bus> OutputPin for Pin<B> {
    fn set_low(&mut self) -> Result<(), Infallible> {
        self.bus.write(self.offset, 0);
        Ok(())
    }

    fn set_high(&mut self) -> Result<(), Infallible> {
        self.bus.write(self.offset, 1);
        Ok(())
    }
}

/// The radio's INT pin, which is active low. It only reads, so it may be cloned freely.
#[derive(Clone, Copy, Debug)]
pub struct RadioInterrupt<B>(pub(crate) B);

impl<B: Bus> RadioInterrupt<B> {
    /// When the pin last fell, on the [`Clock`](crate::Clock).
    pub fn asserted_at(&self) -> Duration {
        timestamp(&self.0, reg::RADIO_TIME)
    }
}

impl<B> digital::ErrorType for RadioInterrupt<B> {
    type Error = Infallible;
}

impl<B: Bus> InputPin for RadioInterrupt<B> {
    fn is_high(&mut self) -> Result<bool, Infallible> {
        self.is_low().map(|low| !low)
    }

    fn is_low(&mut self) -> Result<bool, Infallible> {
        Ok(reg::INTERRUPTS_RADIO.is_set(self.0.read(reg::INTERRUPTS)))
    }
}
