//! The audio chip's control bus.

use embedded_hal::i2c::{self, ErrorKind, NoAcknowledgeSource, Operation};

use crate::bus::{Bus, Timeout, wait};
use crate::registers as reg;

/// Nine bits of 1,000 cycles each, rounded up.
const COMMAND_CYCLES: u32 = 10_000;

/// An I2C master at 100 kHz. It does not wait for a stretched clock.
pub struct I2c<B>(pub(crate) B);

/// Why an I2C transaction failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum I2cError {
    /// Nothing acknowledged the address.
    #[error("no chip answers on the I2C bus; check that the bitstream is for this board")]
    Address,
    /// The chip refused a byte.
    #[error("the chip on the I2C bus refused a byte; cycle the board's power")]
    Data,
    /// A line stayed low.
    #[error("an I2C line is held low; cycle the board's power")]
    Stuck,
    /// The gateware did not finish.
    #[error(transparent)]
    Timeout(#[from] Timeout),
}

impl<B: Bus> I2c<B> {
    fn command(&mut self, word: u32) -> Result<u32, I2cError> {
        self.0.write(reg::I2C, word);
        let result = wait(&self.0, reg::I2C, reg::I2C_BUSY, COMMAND_CYCLES)?;
        if reg::I2C_STUCK.is_set(result) { Err(I2cError::Stuck) } else { Ok(result) }
    }

    fn clock_byte(&mut self, byte: u8, nack: bool) -> Result<u32, I2cError> {
        self.command(reg::I2C_DATA.place(byte.into()) | reg::I2C_NACK.place(nack.into()))
    }

    fn send(&mut self, byte: u8, refused: I2cError) -> Result<(), I2cError> {
        if reg::I2C_NACK.is_set(self.clock_byte(byte, true)?) { Err(refused) } else { Ok(()) }
    }

    /// A reset in the middle of a byte can leave a chip holding SDA low. Clocks make it let go.
    fn start(&mut self) -> Result<u32, I2cError> {
        match self.command(reg::I2C_START.mask()) {
            Err(I2cError::Stuck) => {
                self.clock_byte(u8::MAX, true)?;
                self.command(reg::I2C_START.mask())
            }
            result => result,
        }
    }

    /// Runs neighbouring operations of one direction behind one start.
    fn run(&mut self, address: u8, operations: &mut [Operation<'_>]) -> Result<(), I2cError> {
        let mut unread: usize = operations.iter().filter_map(read_length).sum();
        let reading = operations.iter().any(|operation| read_length(operation).is_some());
        self.start()?;
        self.send(address << 1 | u8::from(reading), I2cError::Address)?;
        operations.iter_mut().try_for_each(|operation| match operation {
            Operation::Write(bytes) => {
                bytes.iter().try_for_each(|&byte| self.send(byte, I2cError::Data))
            }
            Operation::Read(bytes) => bytes.iter_mut().try_for_each(|byte| {
                unread -= 1;
                *byte = reg::I2C_DATA.extract(self.clock_byte(u8::MAX, unread == 0)?) as u8;
                Ok(())
            }),
        })
    }
}

fn read_length(operation: &Operation<'_>) -> Option<usize> {
    match operation {
        Operation::Read(bytes) => Some(bytes.len()),
        Operation::Write(_) => None,
    }
}

impl i2c::Error for I2cError {
    fn kind(&self) -> ErrorKind {
        match self {
            Self::Address => ErrorKind::NoAcknowledge(NoAcknowledgeSource::Address),
            Self::Data => ErrorKind::NoAcknowledge(NoAcknowledgeSource::Data),
            Self::Stuck => ErrorKind::Bus,
            Self::Timeout(_) => ErrorKind::Other,
        }
    }
}

impl<B> i2c::ErrorType for I2c<B> {
    type Error = I2cError;
}

impl<B: Bus> i2c::I2c for I2c<B> {
    fn transaction(
        &mut self,
        address: u8,
        operations: &mut [Operation<'_>],
    ) -> Result<(), I2cError> {
        let result = operations
            .chunk_by_mut(|a, b| read_length(a).is_some() == read_length(b).is_some())
            .try_for_each(|operations| self.run(address, operations));
        let stopped = self.command(reg::I2C_STOP.mask());
        result.and(stopped.map(drop))
    }
}
