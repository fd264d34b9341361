//! The driver as the radio of a slotted link.

use core::time::Duration;

use embedded_hal::{delay::DelayNs, digital::OutputPin, spi::SpiDevice};
use gaussip_mac::{Channel, FrameBuffer, Radio, RadioEvent, Reception, timing};

use crate::{
    Config, Error, Event, Filter, FrameTypes, Mrf24j40,
    registers::{ACK_REQUEST, RF_SETTLE_US},
};

/// A frame takes longer to arrive than to discard, so a run this long comes from a faulty bus.
const MAX_DISCARDS_IN_A_ROW: usize = 16;

impl<Spi: SpiDevice, Delay: DelayNs, Reset: OutputPin, Wake: OutputPin> Radio
    for Mrf24j40<Spi, Delay, Reset, Wake>
{
    type Error = Error<Spi::Error>;

    /// `RFSTBL`. The data sheet can also be read to mean three symbols more.
    const TRIGGER_TO_AIR: Duration = timing::symbols(9);
    const TUNE_TIME: Duration = Duration::from_micros(RF_SETTLE_US as u64);

    /// Overrides the settings that the trait fixes, and keeps the others.
    fn restart(&mut self) -> Result<(), Self::Error> {
        self.init_with(Config {
            filter: Filter::Promiscuous,
            frame_types: FrameTypes::All,
            auto_ack: false,
            csma: None,
            turbo: false,
            ..*self.config()
        })
    }

    fn tune(&mut self, channel: Channel) -> Result<(), Self::Error> {
        self.set_channel(channel.number())
    }

    fn load(&mut self, frame: &[u8]) -> Result<(), Self::Error> {
        if frame.first().is_some_and(|control| control & ACK_REQUEST != 0) {
            return Err(Error::Invalid("a frame sent in a slot cannot ask for an ACK"));
        }
        Mrf24j40::load(self, frame)
    }

    fn trigger(&mut self) -> Result<(), Self::Error> {
        Mrf24j40::trigger(self)
    }

    fn poll(&mut self) -> Result<Option<RadioEvent>, Self::Error> {
        for _ in 0..MAX_DISCARDS_IN_A_ROW {
            match Mrf24j40::poll(self)? {
                None => return Ok(None),
                Some(Event::Sent(_)) => return Ok(Some(RadioEvent::Sent)),
                Some(Event::Discarded) => {}
                Some(Event::Received(received)) => {
                    let Ok(frame) = FrameBuffer::from_slice(received.bytes()) else { continue };
                    let (rssi_dbm, lqi) = (received.rssi_dbm(), received.lqi());
                    return Ok(Some(RadioEvent::Received(Reception { frame, rssi_dbm, lqi })));
                }
            }
        }
        Err(Error::Timeout)
    }

    fn energy(&mut self) -> Result<i8, Self::Error> {
        self.energy_dbm()
    }

    fn check(&mut self) -> Result<(), Self::Error> {
        Mrf24j40::check(self)
    }
}
