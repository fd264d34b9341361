//! The chip's SPI commands (data sheet, section 2.14).

use embedded_hal::spi::{Operation, SpiDevice};

use crate::{Error, registers::Register};

const SHORT_WRITE: u8 = 0x01;
const LONG_WRITE: u8 = 0x10;

pub(crate) struct Bus<Spi>(pub(crate) Spi);

impl<Spi: SpiDevice> Bus<Spi> {
    pub(crate) fn read(&mut self, register: Register) -> Result<u8, Error<Spi::Error>> {
        if register.is_short() {
            self.exchange([(register.0 as u8) << 1, 0])
        } else {
            self.read_long(register.0)
        }
    }

    pub(crate) fn write(&mut self, register: Register, value: u8) -> Result<(), Error<Spi::Error>> {
        if register.is_short() {
            self.0.write(&[(register.0 as u8) << 1 | SHORT_WRITE, value]).map_err(Error::Spi)
        } else {
            self.write_long(register.0, value)
        }
    }

    pub(crate) fn write_all(&mut self, values: &[(Register, u8)]) -> Result<(), Error<Spi::Error>> {
        values.iter().try_for_each(|&(register, value)| self.write(register, value))
    }

    pub(crate) fn read_long(&mut self, address: u16) -> Result<u8, Error<Spi::Error>> {
        let [high, low] = long_command(address, 0);
        self.exchange([high, low, 0])
    }

    pub(crate) fn read_fifo(
        &mut self,
        address: u16,
        bytes: &mut [u8],
        burst: bool,
    ) -> Result<(), Error<Spi::Error>> {
        if burst {
            let command = long_command(address, 0);
            let mut operations = [Operation::Write(&command), Operation::Read(bytes)];
            return self.0.transaction(&mut operations).map_err(Error::Spi);
        }
        for (address, byte) in (address..).zip(bytes) {
            *byte = self.read_long(address)?;
        }
        Ok(())
    }

    /// Writes `lengths` and then `frame` to consecutive addresses.
    pub(crate) fn write_fifo(
        &mut self,
        address: u16,
        lengths: [u8; 2],
        frame: &[u8],
        burst: bool,
    ) -> Result<(), Error<Spi::Error>> {
        if burst {
            let [high, low] = long_command(address, LONG_WRITE);
            let head = [high, low, lengths[0], lengths[1]];
            let mut operations = [Operation::Write(&head), Operation::Write(frame)];
            return self.0.transaction(&mut operations).map_err(Error::Spi);
        }
        (address..)
            .zip(lengths.iter().chain(frame))
            .try_for_each(|(address, &byte)| self.write_long(address, byte))
    }

    fn write_long(&mut self, address: u16, value: u8) -> Result<(), Error<Spi::Error>> {
        let [high, low] = long_command(address, LONG_WRITE);
        self.0.write(&[high, low, value]).map_err(Error::Spi)
    }

    /// Sends `bytes` and returns the answer to the last.
    fn exchange<const N: usize>(&mut self, mut bytes: [u8; N]) -> Result<u8, Error<Spi::Error>> {
        self.0.transfer_in_place(&mut bytes).map_err(Error::Spi)?;
        Ok(bytes[N - 1])
    }
}

fn long_command(address: u16, direction: u8) -> [u8; 2] {
    (0x8000 | address << 5 | u16::from(direction)).to_be_bytes()
}
