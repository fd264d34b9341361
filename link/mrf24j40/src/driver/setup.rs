//! Start-up, settings and health (data sheet, sections 3.1 to 3.4).

use embedded_hal::{delay::DelayNs, digital::OutputPin, spi::SpiDevice};

use super::{Activity, Mrf24j40, SERVED, State, drive, power::Amplifiers};
use crate::{Config, Error, Module, Wiring, registers::*};

/// The data sheet gives no width. This is the shortest that a known driver uses.
const RESET_PULSE_US: u32 = 2500;
/// Between them these set and clear every bit.
const PROBE_PATTERNS: [u8; 2] = [0xA5, 0x5A];
/// How many calls of `check` without a frame lead to a flush.
const CHECKS_PER_FLUSH: u8 = 16;

/// Example 3-1, with the values of `RFCON1` and `TXTIME` that the registers' own pages advise.
const START_UP: [(Register, u8); 12] = [
    (PACON2, PACON2_IN_USE),
    (TXSTBL, 0x95),
    (RFCON0, RFOPT),
    (RFCON1, 0x02),
    (RFCON2, 0x80),
    (RFCON6, 0x90),
    (RFCON7, 0x80),
    (RFCON8, 0x10),
    (SLPCON1, 0x21),
    (TXTIME, 0x38),
    (BBREG6, RSSIMODE2),
    (SECCON1, DISDEC),
];

impl<Spi: SpiDevice, Delay: DelayNs, Reset: OutputPin, Wake: OutputPin>
    Mrf24j40<Spi, Delay, Reset, Wake>
{
    /// Resets the chip, checks the wiring, applies the settings and starts listening. Takes 5 ms.
    pub fn init(&mut self) -> Result<(), Error<Spi::Error>> {
        self.init_with(self.state.config)
    }

    pub(crate) fn init_with(&mut self, config: Config) -> Result<(), Error<Spi::Error>> {
        config.validate()?;
        self.state = State::new(config);
        self.reset_chip()?;
        self.probe()?;
        self.bus.write_all(&START_UP)?;
        self.bus.write(INTCON, !SERVED)?;
        self.apply(Config::default())?;
        self.state.activity = Activity::Listening;
        Ok(())
    }

    /// Changes any settings, and discards an unread frame. Takes about 0.3 ms.
    pub fn configure(&mut self, config: Config) -> Result<(), Error<Spi::Error>> {
        self.require_listening()?;
        config.validate()?;
        let previous = core::mem::replace(&mut self.state.config, config);
        self.apply(previous)
    }

    /// Moves to a channel from 11 to 26, and discards an unread frame. Takes 0.2 ms.
    pub fn set_channel(&mut self, channel: u8) -> Result<(), Error<Spi::Error>> {
        self.require_listening()?;
        let config = Config { channel, ..self.state.config };
        config.validate()?;
        self.state.config = config;
        self.retune()
    }

    /// Fails if the chip has reset or no longer answers. Costs one register read.
    ///
    /// The data sheet does not promise that a flag raised while the flags are being read survives.
    /// A frame that lost its flag would block the FIFO for good, so every sixteenth call without
    /// a frame also flushes it.
    pub fn check(&mut self) -> Result<(), Error<Spi::Error>> {
        if self.state.activity == Activity::NotStarted {
            return Err(Error::NotStarted);
        }
        match self.bus.read(PACON2)? {
            PACON2_AT_RESET => return Err(Error::WasReset),
            read => Wiring::verify(read, PACON2_IN_USE)?,
        }
        self.state.checks_since_flush += 1;
        if self.state.checks_since_flush >= CHECKS_PER_FLUSH {
            self.state.checks_since_flush = 0;
            self.flush()?;
        }
        Ok(())
    }

    fn reset_chip(&mut self) -> Result<(), Error<Spi::Error>> {
        drive(&mut self.wake, true)?;
        if self.reset.is_some() {
            drive(&mut self.reset, false)?;
            self.delay.delay_us(RESET_PULSE_US);
            drive(&mut self.reset, true)?;
            self.delay.delay_us(RESET_US);
        } else {
            // Power may have come only now, or an earlier program may have left the chip asleep.
            self.delay.delay_us(RESET_US);
            self.wake_by_register()?;
            self.delay.delay_us(WAKE_US);
        }
        self.bus.write(SOFTRST, RSTPWR | RSTBB | RSTMAC)
    }

    /// The chip has no identity register, so this reads one that is never written, and writes one.
    fn probe(&mut self) -> Result<(), Error<Spi::Error>> {
        Wiring::verify(self.bus.read(ACKTMOUT)?, ACKTMOUT_AT_RESET)?;
        PROBE_PATTERNS.into_iter().try_for_each(|pattern| {
            self.bus.write(PANIDL, pattern)?;
            Wiring::verify(self.bus.read(PANIDL)?, pattern)
        })
    }

    /// Writes the settings to a chip whose amplifiers and baseband are set as in `previous`.
    fn apply(&mut self, previous: Config) -> Result<(), Error<Spi::Error>> {
        let config = self.state.config;
        self.bus.write_all(&config.registers())?;
        for (register, value) in config.address_registers() {
            self.bus.write(register, value)?;
        }
        if config.module == Module::Ma && previous.module != Module::Ma {
            self.bus.write_all(&[(TESTMODE, RSSIWAIT), (TRISGPIO, 0)])?;
        }
        self.set_amplifiers(Amplifiers::Automatic)?;
        if config.turbo != previous.turbo {
            self.bus.write_all(&baseband(config.turbo))?;
            self.bus.write(SOFTRST, RSTBB)?;
        }
        self.retune()
    }

    fn retune(&mut self) -> Result<(), Error<Spi::Error>> {
        self.bus.write(RFCON0, self.state.config.rfcon0())?;
        self.reset_rf()?;
        self.flush()?;
        self.collect_flags()?;
        self.state.pending = 0;
        self.delay.delay_us(RF_SETTLE_US);
        Ok(())
    }

    /// The caller waits afterwards. `RFSTATE` is not polled: the data sheet promises no value.
    pub(super) fn reset_rf(&mut self) -> Result<(), Error<Spi::Error>> {
        self.bus.write_all(&[(RFCTL, RFRST), (RFCTL, 0)])
    }
}
