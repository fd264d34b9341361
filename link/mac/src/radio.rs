use core::time::Duration;

use serde::{Deserialize, Serialize};

use crate::{Channel, FrameBuffer};

/// What a radio must provide.
///
/// No call waits for the air, and each returns in bounded time even if the chip is dead. The radio
/// listens whenever it is not sending and hands over every frame with a good FCS, whatever its
/// address. It has no clock: the host notes when the interrupt line rose, which is the end of the
/// first frame that [`poll`](Self::poll) then reports as received.
///
/// Call [`restart`](Self::restart) first, and again after any error. Between
/// [`trigger`](Self::trigger) and [`RadioEvent::Sent`] call only `poll`, `check` or `restart`.
pub trait Radio {
    /// A fault of the chip or of the way to it.
    type Error: core::error::Error;

    /// From the return of [`trigger`](Self::trigger) to the first bit of the preamble, provided
    /// that the last frame's [interframe space](crate::timing::LIFS) has passed.
    const TRIGGER_TO_AIR: Duration;

    /// How long [`tune`](Self::tune) takes, bus transfers aside. The radio is deaf meanwhile.
    const TUNE_TIME: Duration;

    /// Resets the chip and listens on the channel last tuned. May take a few milliseconds.
    fn restart(&mut self) -> Result<(), Self::Error>;

    /// Moves to `channel` and discards an unread frame. The radio is ready on return.
    fn tune(&mut self, channel: Channel) -> Result<(), Self::Error>;

    /// Stores the next frame to send, given without its FCS.
    ///
    /// A frame that is arriving meanwhile may be lost, so load in the gap before the slot.
    fn load(&mut self, frame: &[u8]) -> Result<(), Self::Error>;

    /// Sends the stored frame now, once, without sensing the carrier or awaiting an ACK.
    fn trigger(&mut self) -> Result<(), Self::Error>;

    /// The next event. When the interrupt line is active, call this until it gives `None`.
    fn poll(&mut self) -> Result<Option<RadioEvent>, Self::Error>;

    /// The power on the current channel in dBm, averaged over about eight symbols.
    fn energy(&mut self) -> Result<i8, Self::Error>;

    /// Fails if the chip has reset or no longer answers. Call it at most once a tick: after many
    /// calls without a frame it may also clear the receiver, at the cost of a frame in flight.
    ///
    /// A chip that answers but never finishes sending shows as a missing [`RadioEvent::Sent`].
    fn check(&mut self) -> Result<(), Self::Error>;
}

/// What a radio reports.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum RadioEvent {
    /// The triggered frame has left. This may come as late as the end of its interframe space.
    Sent,
    /// A frame has arrived.
    Received(Reception),
}

/// A frame from the air.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Reception {
    /// Header, payload and FCS.
    pub frame: FrameBuffer,
    /// The signal's strength.
    pub rssi_dbm: i8,
    /// The link quality, from 0 (worst) to 255.
    pub lqi: u8,
}
