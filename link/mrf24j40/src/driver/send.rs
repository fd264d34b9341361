//! Sending (data sheet, section 3.12).

use embedded_hal::{delay::DelayNs, digital::OutputPin, spi::SpiDevice};

use super::{Activity, Mrf24j40};
use crate::{Error, registers::*};

const POLL_INTERVAL_US: u32 = 100;
/// Four attempts, each with six of the longest backoffs, the longest frame and the wait for an ACK,
/// take 215 ms.
const SEND_LIMIT_US: u32 = 250_000;

/// How a transmission ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TxStatus {
    /// The frame left, and was acknowledged if it asked for that.
    Sent {
        /// 0 to 3.
        retries: u8,
    },
    /// CSMA-CA never found the channel clear.
    ChannelBusy,
    /// Four transmissions got no ACK.
    NoAck,
}

impl<Spi: SpiDevice, Delay: DelayNs, Reset: OutputPin, Wake: OutputPin>
    Mrf24j40<Spi, Delay, Reset, Wake>
{
    /// Sends `frame` and waits for the outcome, for at most 250 ms besides bus time.
    ///
    /// A frame that arrives meanwhile is kept without holding the interrupt line: call
    /// [`poll`](Self::poll) afterwards.
    pub fn send(&mut self, frame: &[u8]) -> Result<TxStatus, Error<Spi::Error>> {
        self.load(frame)?;
        self.trigger()?;
        for _ in 0..SEND_LIMIT_US / POLL_INTERVAL_US {
            self.delay.delay_us(POLL_INTERVAL_US);
            if let Some(status) = self.poll_sent()? {
                return Ok(status);
            }
        }
        Err(Error::Timeout)
    }

    /// Stores the next frame to send: header and payload, 3 to 125 bytes. The chip adds the FCS.
    pub fn load(&mut self, frame: &[u8]) -> Result<(), Error<Spi::Error>> {
        self.require_listening()?;
        if !TX_LENS.contains(&frame.len()) {
            return Err(Error::Invalid("a frame must have 3 to 125 bytes before its FCS"));
        }
        self.state.loaded_wants_ack = None;
        // The header's length matters only to the AES engine.
        let lengths = [0, frame.len() as u8];
        self.bus.write_fifo(TX_FIFO, lengths, frame, self.state.config.burst)?;
        self.state.loaded_wants_ack = Some(frame[0] & ACK_REQUEST != 0);
        Ok(())
    }

    /// Starts sending the stored frame. If the frame asks for an ACK, the chip retries three times.
    ///
    /// [`poll`](Self::poll) reports the end.
    pub fn trigger(&mut self) -> Result<(), Error<Spi::Error>> {
        self.require_listening()?;
        let wants_ack = self.state.loaded_wants_ack.ok_or(Error::Invalid("no frame is loaded"))?;
        self.bus.write(TXNCON, TXNTRIG | bits_if(wants_ack, TXNACKREQ))?;
        self.state.activity = Activity::Sending;
        Ok(())
    }

    pub(super) fn poll_sent(&mut self) -> Result<Option<TxStatus>, Error<Spi::Error>> {
        self.collect_flags()?;
        if !self.take_flag(TXNIF) || self.state.activity != Activity::Sending {
            return Ok(None);
        }
        self.state.activity = Activity::Listening;
        Ok(Some(match self.bus.read(TXSTAT)? {
            status if status & TXNSTAT == 0 => TxStatus::Sent { retries: status >> TXNRETRY_SHIFT },
            status if status & CCAFAIL != 0 => TxStatus::ChannelBusy,
            _ => TxStatus::NoAck,
        }))
    }
}
