//! The payloads that have arrived and not yet been played.

use core::ops::Range;

use super::Position;
use super::format::{Format, MAX_HELD_TICKS, MAX_PAYLOAD_BYTES};

const SLOTS: usize = MAX_HELD_TICKS as usize;

#[derive(Clone, Debug)]
pub(super) struct Store {
    format: Format,
    positions: [Position; SLOTS],
    /// Bit k is set if part k has arrived.
    parts: [u8; SLOTS],
    bytes: [u8; SLOTS * MAX_PAYLOAD_BYTES],
}

impl Store {
    pub(super) const fn new(format: Format) -> Self {
        Self { format, positions: [Position(0); _], parts: [0; _], bytes: [0; _] }
    }

    pub(super) fn get(&self, position: Position, part: u8) -> Option<&[u8]> {
        let slot = self.slot(position);
        let held = self.positions[slot] == position && self.parts[slot] >> part & 1 == 1;
        held.then(|| &self.bytes[self.place(slot, part)])
    }

    /// Takes the place of whatever lay a multiple of [`Format::held_ticks`] away.
    pub(super) fn insert(&mut self, position: Position, part: u8, payload: &[u8]) {
        let slot = self.slot(position);
        if self.positions[slot] != position {
            (self.positions[slot], self.parts[slot]) = (position, 0);
        }
        self.parts[slot] |= 1 << part;
        let place = self.place(slot, part);
        self.bytes[place].copy_from_slice(payload);
    }

    fn slot(&self, position: Position) -> usize {
        (position.0 & (self.format.held_ticks() - 1)) as usize
    }

    fn place(&self, slot: usize, part: u8) -> Range<usize> {
        let start = (slot * self.format.parts() + usize::from(part)) * self.format.payload_bytes();
        start..start + self.format.payload_bytes()
    }
}
