//! Sleep and the external amplifiers (data sheet, sections 3.15 and 4.2).

use embedded_hal::{delay::DelayNs, digital::OutputPin, spi::SpiDevice};

use super::{Activity, Mrf24j40, drive};
use crate::{Error, Module, registers::*};

/// The data sheet gives no width for the `REGWAKE` pulse; RIOT found that it needs this.
const REGWAKE_PULSE_US: u32 = 50;
/// GPIO0 to GPIO3 steer an amplified module's front end.
const FRONT_END_PINS: u8 = 0x0F;

#[derive(Clone, Copy)]
pub(super) enum Amplifiers {
    /// The chip switches them as it sends and receives.
    Automatic,
    /// The low-noise amplifier is held on, for an energy reading.
    Listening,
    Off,
}

impl<Spi: SpiDevice, Delay: DelayNs, Reset: OutputPin, Wake: OutputPin>
    Mrf24j40<Spi, Delay, Reset, Wake>
{
    /// Puts the chip to sleep, where it draws 2 µA and keeps its settings and FIFOs.
    pub fn sleep(&mut self) -> Result<(), Error<Spi::Error>> {
        if self.state.activity == Activity::Asleep {
            return Ok(());
        }
        self.require_listening()?;
        self.set_amplifiers(Amplifiers::Off)?;
        drive(&mut self.wake, false)?;
        self.bus.write_all(&[(WAKECON, IMMWAKE), (SOFTRST, RSTPWR), (SLPACK, SLEEP)])?;
        self.state.activity = Activity::Asleep;
        Ok(())
    }

    /// Ends sleep, which takes 2 ms. Does nothing if the chip is awake.
    pub fn wake(&mut self) -> Result<(), Error<Spi::Error>> {
        if self.state.activity != Activity::Asleep {
            return Ok(());
        }
        if self.wake.is_some() {
            drive(&mut self.wake, true)?;
        } else {
            self.wake_by_register()?;
        }
        self.reset_rf()?;
        self.set_amplifiers(Amplifiers::Automatic)?;
        self.delay.delay_us(WAKE_US);
        self.state.activity = Activity::Listening;
        Ok(())
    }

    pub(super) fn wake_by_register(&mut self) -> Result<(), Error<Spi::Error>> {
        self.bus.write(WAKECON, IMMWAKE | REGWAKE)?;
        self.delay.delay_us(REGWAKE_PULSE_US);
        self.bus.write(WAKECON, IMMWAKE)
    }

    pub(super) fn set_amplifiers(
        &mut self,
        amplifiers: Amplifiers,
    ) -> Result<(), Error<Spi::Error>> {
        if self.state.config.module == Module::Ma {
            return Ok(());
        }
        let supply = bits_if(self.state.config.module == Module::Mc, PA_SUPPLY);
        let (mode, levels) = match amplifiers {
            Amplifiers::Automatic => (PA_LNA_MODE, supply),
            Amplifiers::Listening => (0, supply | LNA_ENABLE),
            Amplifiers::Off => (0, 0),
        };
        self.bus.write_all(&[
            (GPIO, levels),
            (TRISGPIO, FRONT_END_PINS),
            (TESTMODE, RSSIWAIT | mode),
        ])
    }
}
