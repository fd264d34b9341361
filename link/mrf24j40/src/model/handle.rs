//! The chip behind embedded-hal's traits.

use alloc::{borrow::ToOwned, rc::Rc, vec::Vec};
use core::{
    cell::{RefCell, RefMut},
    convert::Infallible,
    time::Duration,
};

use embedded_hal::{
    delay::DelayNs,
    digital::{self, InputPin, OutputPin},
    spi::{self, Operation, SpiDevice},
};

use super::Chip;
use crate::{Config, Mrf24j40};

const DEFAULT_CLOCK_HZ: u32 = 5_000_000;
/// What a host spends on chip select, before and again after a transaction's bytes.
const SELECT_TIME: Duration = Duration::from_nanos(500);

/// The driver, wired to a modelled chip.
pub type Driver = Mrf24j40<Spi, Delay, Pin, Pin>;

/// A shared [`Chip`], and the source of the devices wired to it.
///
/// The devices act at the chip's own time and move it on, so it is also the host's clock.
#[derive(Clone)]
pub struct ChipHandle(Rc<RefCell<Chip>>);

impl ChipHandle {
    /// Shares `chip`.
    pub fn new(chip: Chip) -> Self {
        Self(Rc::new(RefCell::new(chip)))
    }

    /// The chip. Drop the guard before any device is used.
    pub fn chip(&self) -> RefMut<'_, Chip> {
        self.0.borrow_mut()
    }

    /// A driver on a 5 MHz bus, with both pins. It has not been started.
    pub fn driver(&self, config: Config) -> Driver {
        Mrf24j40::new(self.spi(DEFAULT_CLOCK_HZ), self.delay(), config)
            .with_reset_pin(self.reset_pin())
            .with_wake_pin(self.wake_pin())
    }

    /// The bus. Panics if `clock_hz` is zero.
    pub fn spi(&self, clock_hz: u32) -> Spi {
        Spi {
            handle: self.clone(),
            byte_time: Duration::from_secs(8) / clock_hz,
            scratch: Vec::new(),
        }
    }

    /// A delay in the chip's time.
    pub fn delay(&self) -> Delay {
        Delay(self.clone())
    }

    /// The reset pin.
    pub fn reset_pin(&self) -> Pin {
        Pin { handle: self.clone(), drive: Chip::set_reset_pin }
    }

    /// The wake pin.
    pub fn wake_pin(&self) -> Pin {
        Pin { handle: self.clone(), drive: Chip::set_wake_pin }
    }

    /// The interrupt pin.
    pub fn interrupt_pin(&self) -> InterruptPin {
        InterruptPin(self.clone())
    }
}

/// The bus to a modelled chip.
pub struct Spi {
    handle: ChipHandle,
    byte_time: Duration,
    scratch: Vec<u8>,
}

impl spi::ErrorType for Spi {
    type Error = Infallible;
}

impl SpiDevice for Spi {
    fn transaction(&mut self, operations: &mut [Operation<'_, u8>]) -> Result<(), Infallible> {
        let Self { handle, byte_time, scratch } = self;
        let chip = &mut *handle.chip();
        chip.select(chip.now + SELECT_TIME);
        for operation in operations {
            let (read, write): (&mut [u8], &[u8]) = match operation {
                Operation::Read(read) => (read, &[]),
                Operation::Write(write) => (&mut [], write),
                Operation::Transfer(read, write) => (read, write),
                Operation::TransferInPlace(bytes) => {
                    chip.exchange_all(bytes, *byte_time);
                    continue;
                }
                Operation::DelayNs(nanos) => {
                    chip.advance_to(chip.now + Duration::from_nanos((*nanos).into()));
                    continue;
                }
            };
            write.clone_into(scratch);
            scratch.resize(write.len().max(read.len()), 0);
            chip.exchange_all(scratch, *byte_time);
            read.copy_from_slice(&scratch[..read.len()]);
        }
        chip.deselect(chip.now + SELECT_TIME);
        Ok(())
    }
}

/// A delay in a modelled chip's time.
pub struct Delay(ChipHandle);

impl DelayNs for Delay {
    fn delay_ns(&mut self, nanos: u32) {
        let chip = &mut *self.0.chip();
        chip.advance_to(chip.now + Duration::from_nanos(nanos.into()));
    }
}

/// A modelled chip's reset or wake pin.
pub struct Pin {
    handle: ChipHandle,
    drive: fn(&mut Chip, Duration, bool),
}

impl digital::ErrorType for Pin {
    type Error = Infallible;
}

impl OutputPin for Pin {
    fn set_low(&mut self) -> Result<(), Infallible> {
        (self.drive)(&mut self.handle.chip(), Duration::ZERO, false);
        Ok(())
    }

    fn set_high(&mut self) -> Result<(), Infallible> {
        (self.drive)(&mut self.handle.chip(), Duration::ZERO, true);
        Ok(())
    }
}

/// A modelled chip's interrupt pin.
pub struct InterruptPin(ChipHandle);

impl digital::ErrorType for InterruptPin {
    type Error = Infallible;
}

impl InputPin for InterruptPin {
    fn is_high(&mut self) -> Result<bool, Infallible> {
        Ok(self.0.chip().interrupt_pin(Duration::ZERO))
    }

    fn is_low(&mut self) -> Result<bool, Infallible> {
        self.is_high().map(|high| !high)
    }
}
