//! The QSPI flash, through the commands that every SPI NOR chip has.

use embedded_storage::nor_flash::{
    ErrorType, NorFlash, NorFlashErrorKind, ReadNorFlash, check_erase, check_read, check_write,
};
use zynq7000_hal::pac::qspi::{BaudRateDivisor, Registers};
use zynq7000_hal::qspi::{BaudRateConfig, ClockConfig, IoType, MODE_0, Qspi, QspiIoMode, SrcSelIo};
use zynq7000_hal::{gpio::mio, pac};

use crate::timers::Deadline;

const PROGRAM: u8 = 0x02;
const READ: u8 = 0x03;
const READ_STATUS: u8 = 0x05;
const WRITE_ENABLE: u8 = 0x06;
const ERASE_SECTOR: u8 = 0xD8;
const STATUS_BUSY: u8 = 1;

/// Data bytes in one command. It divides the chip's page, and fits the controller's 252-byte FIFO.
const CHUNK_BYTES: usize = 128;

/// The S25FL128S takes at most 2.6 s to erase a sector.
const BUSY_TIMEOUT_MS: u32 = 3_000;
const TRANSFER_TIMEOUT_MS: u32 = 100;

/// A 200 MHz reference from the 1 GHz I/O PLL, and 25 MHz on the pins: slow enough for the plain
/// read command, and to need no feedback clock.
const REFERENCE_DIVISOR: u8 = 5;
const CLOCK_DIVISOR: BaudRateDivisor = BaudRateDivisor::_8;

/// The board's 16 MiB flash.
pub(crate) struct Flash(QspiIoMode);

impl Flash {
    /// Resets the controller and takes it over.
    ///
    /// # Safety
    ///
    /// No other `Flash` may be used afterwards.
    pub(crate) unsafe fn take_over() -> Self {
        // SAFETY: only the QSPI controller and its pins are used, which the caller gives up.
        let (registers, gpio) =
            unsafe { (Registers::new_mmio_fixed(), pac::gpio::Registers::new_mmio_fixed()) };
        let pins = mio::Pins::new(gpio);
        let clock = ClockConfig::new(
            SrcSelIo::IoPll,
            arbitrary_int::u6::new(REFERENCE_DIVISOR),
            BaudRateConfig::WithoutLoopback(CLOCK_DIVISOR),
        );
        let data = (pins.mio2, pins.mio3, pins.mio4, pins.mio5);
        let voltage = IoType::LvCmos33;
        let qspi =
            Qspi::new_single_qspi(registers, clock, MODE_0, voltage, pins.mio1, data, pins.mio6);
        let mut io = qspi.into_io_mode(false);
        io.transfer_done();
        Self(io)
    }

    /// Sends a command with its address and `data`, and replaces `data` with what came back.
    /// Returns the last byte received during the address.
    fn command(
        &mut self,
        code: u8,
        address: u32,
        data: &mut [u8],
    ) -> Result<u8, NorFlashErrorKind> {
        let (words, _) = data.as_chunks_mut();
        let mut transfer = self.0.transfer_guard();
        transfer.write_word_txd_00((u32::from(code) << 24 | address).swap_bytes());
        words.iter().for_each(|word| transfer.write_word_txd_00(u32::from_le_bytes(*word)));
        transfer.start();
        let [.., last] = receive(&mut transfer)?;
        for word in words {
            *word = receive(&mut transfer)?;
        }
        Ok(last)
    }

    /// Runs a command that changes the flash, to its end.
    fn modify(&mut self, code: u8, address: u32, data: &mut [u8]) -> Result<(), NorFlashErrorKind> {
        self.wait_until_idle()?;
        {
            let mut transfer = self.0.transfer_guard();
            transfer.write_word_txd_01(WRITE_ENABLE.into());
            transfer.start();
            receive(&mut transfer)?;
        }
        self.command(code, address, data)?;
        self.wait_until_idle()
    }

    fn wait_until_idle(&mut self) -> Result<(), NorFlashErrorKind> {
        let deadline = Deadline::after_ms(BUSY_TIMEOUT_MS);
        // The chip repeats its status for as long as it is clocked.
        while self.command(READ_STATUS, 0, &mut [])? & STATUS_BUSY != 0 {
            if deadline.has_passed() {
                return Err(NorFlashErrorKind::Other);
            }
        }
        Ok(())
    }
}

fn receive(io: &mut QspiIoMode) -> Result<[u8; 4], NorFlashErrorKind> {
    let deadline = Deadline::after_ms(TRANSFER_TIMEOUT_MS);
    // The flag lags a read of the FIFO by a few cycles, so it counts only when seen twice.
    while !(io.read_status().rx_above_threshold() && io.read_status().rx_above_threshold()) {
        if deadline.has_passed() {
            return Err(NorFlashErrorKind::Other);
        }
    }
    Ok(io.read_rx_data().to_le_bytes())
}

impl ErrorType for Flash {
    type Error = NorFlashErrorKind;
}

impl ReadNorFlash for Flash {
    const READ_SIZE: usize = 4;

    fn read(&mut self, address: u32, bytes: &mut [u8]) -> Result<(), Self::Error> {
        check_read(self, address, bytes.len())?;
        // A restart does not reset the chip, which may still be erasing.
        self.wait_until_idle()?;
        for (chunk, address) in bytes.chunks_mut(CHUNK_BYTES).zip((address..).step_by(CHUNK_BYTES))
        {
            self.command(READ, address, chunk)?;
        }
        Ok(())
    }

    fn capacity(&self) -> usize {
        16 << 20
    }
}

impl NorFlash for Flash {
    const WRITE_SIZE: usize = CHUNK_BYTES;
    const ERASE_SIZE: usize = 64 << 10;

    fn erase(&mut self, from: u32, to: u32) -> Result<(), Self::Error> {
        check_erase(self, from, to)?;
        (from..to)
            .step_by(Self::ERASE_SIZE)
            .try_for_each(|at| self.modify(ERASE_SECTOR, at, &mut []))
    }

    fn write(&mut self, address: u32, bytes: &[u8]) -> Result<(), Self::Error> {
        check_write(self, address, bytes.len())?;
        let (chunks, _) = bytes.as_chunks::<CHUNK_BYTES>();
        for (mut chunk, address) in chunks.iter().copied().zip((address..).step_by(CHUNK_BYTES)) {
            self.modify(PROGRAM, address, &mut chunk)?;
        }
        Ok(())
    }
}
