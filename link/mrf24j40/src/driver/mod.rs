//! The driver's state, its pins, and the events that it reports.

mod power;
mod receive;
mod send;
mod setup;

use core::convert::Infallible;

use embedded_hal::{
    delay::DelayNs,
    digital::{self, OutputPin},
    spi::SpiDevice,
};

use crate::{Config, Error, Wiring, bus::Bus, registers::*};
pub use receive::Frame;
pub use send::TxStatus;

/// The interrupts that the driver serves.
const SERVED: u8 = TXNIF | RXIF | SECIF;

/// An MRF24J40 on an SPI bus. Call [`init`](Self::init) first, and again after a fault.
pub struct Mrf24j40<Spi, Delay, Reset = NoPin, Wake = NoPin> {
    bus: Bus<Spi>,
    delay: Delay,
    reset: Option<Reset>,
    wake: Option<Wake>,
    state: State,
}

/// What the driver remembers of the chip.
struct State {
    config: Config,
    activity: Activity,
    /// Flags taken from `INTSTAT`, which forgets them, and not yet served.
    pending: u8,
    /// Whether the frame in the TX FIFO asks for an ACK; `None` if there is none.
    loaded_wants_ack: Option<bool>,
    checks_since_flush: u8,
}

impl State {
    fn new(config: Config) -> Self {
        let activity = Activity::NotStarted;
        Self { config, activity, pending: 0, loaded_wants_ack: None, checks_since_flush: 0 }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Activity {
    NotStarted,
    Listening,
    Sending,
    Asleep,
}

/// What [`Mrf24j40::poll`] reports.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Event {
    /// The triggered transmission is over, well or badly.
    Sent(TxStatus),
    /// A frame has arrived.
    Received(Frame),
    /// Something arrived, but its length was impossible or it was damaged in the FIFO.
    Discarded,
}

impl<Spi, Delay> Mrf24j40<Spi, Delay> {
    /// Takes the bus without touching it.
    pub fn new(spi: Spi, delay: Delay, config: Config) -> Self {
        Self { bus: Bus(spi), delay, reset: None, wake: None, state: State::new(config) }
    }
}

impl<Spi, Delay, Reset, Wake> Mrf24j40<Spi, Delay, Reset, Wake> {
    /// Adds the chip's active-low reset pin, without which `init` cannot revive a hung chip.
    pub fn with_reset_pin<Pin>(self, pin: Pin) -> Mrf24j40<Spi, Delay, Pin, Wake> {
        let Self { bus, delay, wake, state, .. } = self;
        Mrf24j40 { bus, delay, reset: Some(pin), wake, state }
    }

    /// Adds the chip's wake pin. Without it, `wake` goes through a register.
    pub fn with_wake_pin<Pin>(self, pin: Pin) -> Mrf24j40<Spi, Delay, Reset, Pin> {
        let Self { bus, delay, reset, state, .. } = self;
        Mrf24j40 { bus, delay, reset, wake: Some(pin), state }
    }

    /// Gives back the bus, the delay and the pins.
    pub fn release(self) -> (Spi, Delay, Option<Reset>, Option<Wake>) {
        (self.bus.0, self.delay, self.reset, self.wake)
    }

    /// The settings in force, or those that `init` will apply.
    pub fn config(&self) -> &Config {
        &self.state.config
    }
}

impl<Spi: SpiDevice, Delay: DelayNs, Reset: OutputPin, Wake: OutputPin>
    Mrf24j40<Spi, Delay, Reset, Wake>
{
    /// The next event. When the interrupt line is active, call this until it gives `None`.
    ///
    /// The line is a level. It can stay active from one event to the next without an edge.
    pub fn poll(&mut self) -> Result<Option<Event>, Error<Spi::Error>> {
        if self.state.activity == Activity::NotStarted {
            return Err(Error::NotStarted);
        }
        if let Some(status) = self.poll_sent()? {
            return Ok(Some(Event::Sent(status)));
        }
        // Reading a frame deafens the receiver, which would cost the ACK.
        let awaits_ack =
            self.state.activity == Activity::Sending && self.state.loaded_wants_ack == Some(true);
        if awaits_ack || !self.take_flag(RXIF) {
            return Ok(None);
        }
        Ok(Some(self.read_out()?.map_or(Event::Discarded, Event::Received)))
    }

    /// The only reader of `INTSTAT`.
    fn collect_flags(&mut self) -> Result<(), Error<Spi::Error>> {
        let flags = self.bus.read(INTSTAT)?;
        // The guaranteed time slots are never used, so their flags cannot be set.
        if flags == u8::MAX {
            return Err(Error::NoChip(Wiring::MisoHigh));
        }
        self.state.pending |= flags & SERVED;
        // DISDEC should prevent this, but a neighbour's secured frame must never stall the chip.
        if self.take_flag(SECIF) {
            self.bus.write(SECCON0, SECIGNORE)?;
        }
        Ok(())
    }

    fn take_flag(&mut self, flag: u8) -> bool {
        let was_set = self.state.pending & flag != 0;
        self.state.pending &= !flag;
        was_set
    }

    fn require_listening(&self) -> Result<(), Error<Spi::Error>> {
        match self.state.activity {
            Activity::Listening => Ok(()),
            Activity::NotStarted => Err(Error::NotStarted),
            Activity::Sending => Err(Error::Busy),
            Activity::Asleep => Err(Error::Asleep),
        }
    }
}

/// Drives `pin`, if there is one.
fn drive<E>(pin: &mut Option<impl OutputPin>, high: bool) -> Result<(), Error<E>> {
    let Some(pin) = pin else { return Ok(()) };
    pin.set_state(high.into()).map_err(|error| Error::Pin(digital::Error::kind(&error)))
}

/// The type of a pin that is not connected.
#[derive(Debug)]
pub enum NoPin {}

impl digital::ErrorType for NoPin {
    type Error = Infallible;
}

impl OutputPin for NoPin {
    fn set_low(&mut self) -> Result<(), Infallible> {
        match *self {}
    }

    fn set_high(&mut self) -> Result<(), Infallible> {
        match *self {}
    }
}
