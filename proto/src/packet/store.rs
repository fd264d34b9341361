//! The payloads that have arrived and not yet been played.

use gaussip_rbf::Profile;

use super::Position;
use super::format::{Format, MAX_TICK_BYTES};

/// How many ticks ahead of the one being played are kept. A build for small processors, without
/// the feature `music`, waits out shorter stalls of a network.
pub const HELD_TICKS: u32 = if Profile::Music.is_built_in() { 64 } else { 32 };
const SLOTS: usize = HELD_TICKS as usize;

#[derive(Clone, Debug)]
pub(super) struct Store {
    payload_bytes: usize,
    positions: [Position; SLOTS],
    /// Bit k is set if part k has arrived.
    parts: [u8; SLOTS],
    bytes: [[u8; MAX_TICK_BYTES]; SLOTS],
}

impl Store {
    pub(super) const fn new(format: Format) -> Self {
        Self {
            payload_bytes: format.payload_bytes(),
            positions: [Position(0); _],
            parts: [0; _],
            bytes: [[0; _]; _],
        }
    }

    pub(super) fn get(&self, position: Position, part: u8) -> Option<&[u8]> {
        let slot = position.0 as usize % SLOTS;
        let held = self.positions[slot] == position && self.parts[slot] >> part & 1 == 1;
        let start = usize::from(part) * self.payload_bytes;
        held.then(|| &self.bytes[slot][start..][..self.payload_bytes])
    }

    /// Takes the place of whatever lay a multiple of [`HELD_TICKS`] away.
    pub(super) fn insert(&mut self, position: Position, part: u8, payload: &[u8]) {
        let slot = position.0 as usize % SLOTS;
        if self.positions[slot] != position {
            (self.positions[slot], self.parts[slot]) = (position, 0);
        }
        self.parts[slot] |= 1 << part;
        self.bytes[slot][usize::from(part) * self.payload_bytes..][..self.payload_bytes]
            .copy_from_slice(payload);
    }
}
