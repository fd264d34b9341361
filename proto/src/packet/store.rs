//! The payloads that have arrived and not yet been played.

use super::Position;
use super::format::{Format, MAX_TICK_BYTES};

/// How many ticks ahead of the one being played are kept.
pub const HELD_TICKS: u32 = 64;

#[derive(Clone, Debug)]
pub(super) struct Store {
    payload_bytes: usize,
    slots: [Slot; HELD_TICKS as usize],
}

#[derive(Clone, Copy, Debug)]
struct Slot {
    position: Position,
    /// Bit k is set if part k has arrived.
    parts: u8,
    bytes: [u8; MAX_TICK_BYTES],
}

impl Store {
    pub(super) const fn new(format: Format) -> Self {
        let empty = Slot { position: Position(0), parts: 0, bytes: [0; MAX_TICK_BYTES] };
        Self { payload_bytes: format.payload_bytes(), slots: [empty; HELD_TICKS as usize] }
    }

    pub(super) fn get(&self, position: Position, part: u8) -> Option<&[u8]> {
        let slot = &self.slots[(position.0 % HELD_TICKS) as usize];
        let held = slot.position == position && slot.parts >> part & 1 == 1;
        held.then(|| &slot.bytes[usize::from(part) * self.payload_bytes..][..self.payload_bytes])
    }

    /// Takes the place of whatever lay a multiple of [`HELD_TICKS`] away.
    pub(super) fn insert(&mut self, position: Position, part: u8, payload: &[u8]) {
        let slot = &mut self.slots[(position.0 % HELD_TICKS) as usize];
        if slot.position != position {
            (slot.position, slot.parts) = (position, 0);
        }
        slot.parts |= 1 << part;
        slot.bytes[usize::from(part) * self.payload_bytes..][..self.payload_bytes]
            .copy_from_slice(payload);
    }
}
