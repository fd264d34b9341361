//! Receiving and energy readings (data sheet, sections 3.6 and 3.11).

use core::ops::RangeInclusive;

use crc::{CRC_16_KERMIT, Crc};
use embedded_hal::{delay::DelayNs, digital::OutputPin, spi::SpiDevice};

use super::{Mrf24j40, power::Amplifiers};
use crate::{Error, Filter, levels::rssi_to_dbm, registers::*};

/// The lengths of a frame with its FCS.
const RX_LENS: RangeInclusive<usize> = 5..=127;
/// LQI and RSSI follow the frame.
const TRAILER_LEN: usize = 2;
/// How many times its due length an energy reading may take.
const ENERGY_ATTEMPTS: usize = 4;

static FCS: Crc<u16> = Crc::<u16>::new(&CRC_16_KERMIT);

/// A frame from the air.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Frame {
    fifo: [u8; *RX_LENS.end() + TRAILER_LEN],
    len: usize,
    fcs_is_good: bool,
}

impl Frame {
    /// Header, payload and FCS.
    pub fn bytes(&self) -> &[u8] {
        &self.fifo[..self.len]
    }

    /// Always true, unless the filter is [`Filter::Errors`].
    pub fn fcs_is_good(&self) -> bool {
        self.fcs_is_good
    }

    /// The link quality, from 0 (worst) to 255.
    pub fn lqi(&self) -> u8 {
        self.fifo[self.len]
    }

    /// The strength at the chip's input, after any amplifier: -90 to -35 dBm, good to 5 dB.
    pub fn rssi_dbm(&self) -> i8 {
        rssi_to_dbm(self.fifo[self.len + 1])
    }
}

impl<Spi: SpiDevice, Delay: DelayNs, Reset: OutputPin, Wake: OutputPin>
    Mrf24j40<Spi, Delay, Reset, Wake>
{
    /// The power on the current channel over 128 µs, on the scale of [`Frame::rssi_dbm`].
    pub fn energy_dbm(&mut self) -> Result<i8, Error<Spi::Error>> {
        self.require_listening()?;
        self.set_amplifiers(Amplifiers::Listening)?;
        let reading = self.read_energy();
        self.set_amplifiers(Amplifiers::Automatic)?;
        reading
    }

    /// The highest of `readings` energy readings (at least one) on each channel from 11 to 26.
    ///
    /// Ends on the channel on which it began. One reading a channel takes 6 ms in all.
    pub fn scan(&mut self, readings: u16) -> Result<[i8; 16], Error<Spi::Error>> {
        let home = self.state.config.channel;
        let mut peaks = [i8::MIN; 16];
        let outcome = (11..).zip(&mut peaks).try_for_each(|(channel, peak)| {
            self.set_channel(channel)?;
            (0..readings.max(1)).try_for_each(|_| self.energy_dbm().map(|e| *peak = e.max(*peak)))
        });
        self.set_channel(home)?;
        outcome.map(|()| peaks)
    }

    fn read_energy(&mut self) -> Result<i8, Error<Spi::Error>> {
        self.bus.write(BBREG6, RSSIMODE1 | RSSIMODE2)?;
        for _ in 0..ENERGY_ATTEMPTS {
            self.delay.delay_us(ENERGY_US);
            if self.bus.read(BBREG6)? & RSSIRDY != 0 {
                return self.bus.read(RSSI).map(rssi_to_dbm);
            }
        }
        Err(Error::Timeout)
    }

    /// Takes the frame from the FIFO. Reception resumes whatever goes wrong.
    pub(super) fn read_out(&mut self) -> Result<Option<Frame>, Error<Spi::Error>> {
        self.state.checks_since_flush = 0;
        let frame = self.bus.write(BBREG1, RXDECINV).and_then(|()| self.read_newest());
        // Erratum 1: only a flush clears what a reserved frame type leaves behind.
        let flushed = self.flush();
        self.bus.write(BBREG1, 0).and(flushed).and(frame)
    }

    /// A frame that was already in flight may land in the FIFO while it is read. The receiver is
    /// deaf, so that happens once at most, and a second reading gets the newcomer whole.
    fn read_newest(&mut self) -> Result<Option<Frame>, Error<Spi::Error>> {
        let frame = self.read_frame()?;
        self.collect_flags()?;
        if self.take_flag(RXIF) { self.read_frame() } else { Ok(frame) }
    }

    fn read_frame(&mut self) -> Result<Option<Frame>, Error<Spi::Error>> {
        let len = usize::from(self.bus.read_long(RX_FIFO)?);
        if !RX_LENS.contains(&len) {
            return Ok(None);
        }
        let mut fifo = [0; _];
        self.bus.read_fifo(RX_FIFO + 1, &mut fifo[..len + TRAILER_LEN], self.state.config.burst)?;
        // The chip has checked the air, but not the FIFO or the bus.
        let fcs_is_good = FCS.checksum(&fifo[..len]) == 0;
        let wanted = fcs_is_good || self.state.config.filter == Filter::Errors;
        Ok(wanted.then_some(Frame { fifo, len, fcs_is_good }))
    }

    /// Empties the RX FIFO. The register also holds the wake pin's and the type filter's settings.
    pub(super) fn flush(&mut self) -> Result<(), Error<Spi::Error>> {
        let wake_pin = bits_if(self.wake.is_some(), WAKEPOL | WAKEPAD);
        self.bus.write(RXFLUSH, wake_pin | self.state.config.frame_types as u8 | FLUSH)
    }
}
