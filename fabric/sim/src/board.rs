//! The whole board, as its processor and its user see it.

use std::cell::{RefCell, RefMut};
use std::rc::Rc;
use std::time::Duration;

use embedded_hal::delay::DelayNs;
use gaussip_driver::Bus;
use gaussip_mrf24j40::model::ChipHandle;

use crate::circuit::{Circuit, Setup};
use crate::radio::RadioPort;
use crate::{AudioChip, AxiError};

const ALL_BYTES: u8 = 0b1111;

/// A Zybo without its processor. Clones are the same board.
///
/// Time passes only during accesses, delays and the `run` calls. As a [`Bus`] it panics on an
/// error response, which on a board would be a data abort.
#[derive(Clone)]
pub struct Board(Rc<RefCell<Circuit>>);

impl Board {
    /// A board just out of reset, with a cold audio chip and no radio.
    pub fn new(setup: Setup) -> Self {
        Self(Rc::new(RefCell::new(Circuit::new(setup))))
    }

    /// Plugs a Pmod RF2 in. The board then drives the chip's time.
    pub fn plug_radio(&self, chip: ChipHandle) {
        let mut circuit = self.0.borrow_mut();
        circuit.radio = Some(RadioPort::new(chip, circuit.now(), &circuit.outputs));
    }

    /// The audio chip and its jacks. Drop the guard before the board is used again.
    pub fn audio_chip(&self) -> RefMut<'_, AudioChip> {
        RefMut::map(self.0.borrow_mut(), |circuit| &mut circuit.audio_chip)
    }

    /// Queues 24-bit sound for the microphones at +x, -x, +y and -y. Each frame takes one sample.
    pub fn feed_array(&self, samples: &[[i32; 4]]) {
        self.0.borrow_mut().microphones.sound.extend(samples);
    }

    /// Time since power-on.
    pub fn now(&self) -> Duration {
        self.0.borrow().now()
    }

    /// Runs until `time`, if that is still to come.
    pub fn run_until(&self, time: Duration) {
        self.0.borrow_mut().run_until(time, |_| false);
    }

    /// Runs until `time` or until the interrupt line is high, and tells whether it is.
    pub fn run_until_interrupt(&self, time: Duration) -> bool {
        let mut circuit = self.0.borrow_mut();
        circuit.run_until(time, |outputs| outputs.irq);
        circuit.outputs.irq
    }

    /// Resets the gateware for one cycle. The chips around it keep their state.
    pub fn reset(&self) {
        let mut circuit = self.0.borrow_mut();
        circuit.inputs.reset = true;
        circuit.step();
        circuit.inputs.reset = false;
    }

    /// Holds these buttons down and these switches on, from bit 0 up.
    pub fn set_panel(&self, buttons: u8, switches: u8) {
        let mut circuit = self.0.borrow_mut();
        (circuit.inputs.buttons, circuit.inputs.switches) = (buttons & 0xF, switches & 0xF);
        circuit.disturb();
    }

    /// The LEDs that are lit.
    pub fn leds(&self) -> u8 {
        self.0.borrow().outputs.leds
    }

    /// A read that may be refused.
    pub fn try_read(&self, offset: u16) -> Result<u32, AxiError> {
        self.0.borrow_mut().transact(Some(offset), None).0
    }

    /// A write of the bytes in `strobes`, which may be refused.
    pub fn try_write(&self, offset: u16, value: u32, strobes: u8) -> Result<(), AxiError> {
        self.0.borrow_mut().transact(None, Some((offset, value, strobes))).1
    }

    /// A read and a write that are in flight together.
    pub fn read_while_writing(&self, read: u16, write: u16, value: u32) -> Result<u32, AxiError> {
        let (read, written) =
            self.0.borrow_mut().transact(Some(read), Some((write, value, ALL_BYTES)));
        written.and(read)
    }
}

impl Bus for Board {
    fn read(&self, offset: u32) -> u32 {
        let result = u16::try_from(offset).map_or(Err(AxiError::Decode), |at| self.try_read(at));
        result.unwrap_or_else(|error| panic!("{error:?} error reading {offset:#x}"))
    }

    fn write(&self, offset: u32, value: u32) {
        let write = |at| self.try_write(at, value, ALL_BYTES);
        let result = u16::try_from(offset).map_or(Err(AxiError::Decode), write);
        result.unwrap_or_else(|error| panic!("{error:?} error writing {offset:#x}"));
    }
}

impl DelayNs for Board {
    fn delay_ns(&mut self, ns: u32) {
        self.run_until(self.now() + Duration::from_nanos(ns.into()));
    }
}
