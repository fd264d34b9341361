//! The SPI port, a byte at a time.

use core::time::Duration;

use super::{
    Chip, Rule,
    memory::{Location, fifo_around},
};
use crate::{model::Quirk, registers::Register};

/// Eight bits at 10 MHz.
pub(super) const FASTEST_BYTE: Duration = Duration::from_nanos(800);

#[derive(Default)]
pub(super) struct Port {
    phase: Phase,
    /// What [`Chip::miso`] promised for the byte under way.
    promised: Option<u8>,
    last_byte_at: Option<Duration>,
}

#[derive(Clone, Copy, Default)]
enum Phase {
    /// Not selected, or ignoring the rest of an access.
    #[default]
    Idle,
    Command,
    LongCommand(u8),
    Data(Access),
}

#[derive(Clone, Copy)]
struct Access {
    location: Location,
    write: bool,
    /// Where the previous data byte of this access went.
    previous: Option<Location>,
}

impl Access {
    fn new(location: Location, write: bool) -> Self {
        Self { location, write, previous: None }
    }

    /// Only a FIFO takes more than one byte, and only up to its end.
    fn strays(&self) -> bool {
        match (self.previous, self.location) {
            (None, _) => false,
            (Some(Location::Fifo(previous)), Location::Fifo(address)) => {
                address <= previous || fifo_around(previous) != fifo_around(address)
            }
            _ => true,
        }
    }
}

impl Chip {
    /// Chip select falls.
    pub fn select(&mut self, at: Duration) {
        self.advance_to(at);
        self.port = Port::default();
        if self.now < self.usable_at {
            self.violate(Rule::AccessDuringReset);
        } else if !self.faults.hung {
            self.port.phase = Phase::Command;
        }
    }

    /// The byte that the chip shifts out next, for a host that needs it bit by bit.
    ///
    /// It has no effect on the chip unless [`exchange`](Self::exchange) follows.
    pub fn miso(&mut self, at: Duration) -> u8 {
        self.advance_to(at);
        let byte = self.port.promised.unwrap_or_else(|| self.output());
        self.port.promised = Some(byte);
        self.faults.miso.unwrap_or(byte)
    }

    /// One byte each way, complete at `at`. Returns the chip's.
    pub fn exchange(&mut self, at: Duration, mosi: u8) -> u8 {
        self.advance_to(at);
        if self
            .port
            .last_byte_at
            .replace(self.now)
            .is_some_and(|last| self.now < last + FASTEST_BYTE)
        {
            self.violate(Rule::ClockTooFast);
        }
        let miso = self.port.promised.take().unwrap_or_else(|| self.output());
        self.port.phase = match self.port.phase {
            Phase::Idle => Phase::Idle,
            Phase::Command if mosi & 0x80 != 0 => Phase::LongCommand(mosi),
            Phase::Command => {
                let register = Register(u16::from(mosi >> 1));
                Phase::Data(Access::new(Location::Register(register), mosi & 1 != 0))
            }
            Phase::LongCommand(high) => {
                let address = u16::from_be_bytes([high & 0x7F, mosi]) >> 5;
                Phase::Data(Access::new(Location::long(address), mosi & 0x10 != 0))
            }
            Phase::Data(access) => self.move_byte(access, mosi, miso),
        };
        self.faults.miso.unwrap_or(miso)
    }

    /// Chip select rises.
    pub fn deselect(&mut self, at: Duration) {
        self.advance_to(at);
        if let Phase::LongCommand(_) | Phase::Data(Access { previous: None, .. }) = self.port.phase
        {
            self.violate(Rule::IncompleteAccess);
        }
        self.port = Port::default();
    }

    /// Exchanges `bytes` in place, one every `byte_time` from now.
    pub(super) fn exchange_all(&mut self, mut bytes: &mut [u8], byte_time: Duration) {
        while let Some(byte) = bytes.split_off_first_mut() {
            *byte = self.exchange(self.now + byte_time, *byte);
            if self.copy_burst(bytes, byte_time) {
                return;
            }
        }
    }

    /// Finishes a burst that has begun with one copy, if nothing can happen in the middle of it.
    fn copy_burst(&mut self, bytes: &mut [u8], byte_time: Duration) -> bool {
        let Phase::Data(access) = self.port.phase else { return false };
        let (Some(Location::Fifo(previous)), Some(last)) =
            (access.previous, bytes.len().checked_sub(1))
        else {
            return false;
        };
        let (first, end) = (usize::from(previous) + 1, self.now + byte_time * bytes.len() as u32);
        // The last byte of a FIFO is left to `exchange`, which knows what follows it.
        let fits = fifo_around(previous).is_some_and(|fifo| first + last + 1 < fifo.end.into());
        let undisturbed = self.next_event().is_none_or(|event| event > end);
        if !fits || !undisturbed || self.faults.miso.is_some() {
            return false;
        }
        self.now = end;
        let memory = &mut self.memory.long[first..=first + last];
        let last_address = (first + last) as u16;
        if access.write {
            memory.copy_from_slice(bytes);
            bytes.fill(0);
            self.after_fifo_write(last_address);
        } else {
            bytes.copy_from_slice(memory);
        }
        self.port.last_byte_at = Some(end);
        self.port.phase = self.advance(Access { location: Location::Fifo(last_address), ..access });
        true
    }

    fn output(&self) -> u8 {
        match self.port.phase {
            Phase::Data(Access { location, write: false, .. }) => match location {
                Location::Register(register) => self.register_output(register),
                Location::Fifo(address) => self.memory.long[usize::from(address)],
            },
            _ => 0,
        }
    }

    fn move_byte(&mut self, access: Access, mosi: u8, miso: u8) -> Phase {
        if access.strays() {
            self.violate(Rule::BurstOutsideFifo);
        }
        match access.location {
            Location::Register(_) if access.previous.is_some() => return Phase::Idle,
            Location::Register(register) if access.write => self.write_register(register, mosi),
            Location::Register(register) => self.after_register_read(register, miso),
            Location::Fifo(address) if fifo_around(address).is_none() => {
                self.violate(Rule::BadAddress(address));
                return Phase::Idle;
            }
            Location::Fifo(address) if access.write => {
                self.memory.long[usize::from(address)] = mosi;
                self.after_fifo_write(address);
            }
            Location::Fifo(address) => self.after_fifo_read(address),
        }
        self.advance(access)
    }

    /// The phase after the data byte of `access`.
    fn advance(&self, access: Access) -> Phase {
        let location = match access.location {
            Location::Fifo(address) => match fifo_around(address) {
                Some(fifo) if fifo.end == address + 1 && self.has(Quirk::BurstWraps) => {
                    Location::Fifo(fifo.start)
                }
                _ => Location::long(address + 1),
            },
            register => register,
        };
        Phase::Data(Access { location, previous: Some(access.location), ..access })
    }
}
