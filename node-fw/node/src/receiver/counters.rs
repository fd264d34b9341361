//! What became of the peer's packets and frames.

use core::ops::Add;

/// What a [`Receiver`](super::Receiver) has seen.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ReceiverCounters {
    /// Ticks whose first packet came.
    pub packets: u32,
    /// Ticks whose first packet did not.
    pub lost: u32,
    /// Frames played from their own packet.
    pub received: u32,
    /// Frames played from copies in later packets.
    pub recovered: u32,
    /// Frames that were made up.
    pub concealed: u32,
    /// Frames added to wait for late packets.
    pub stalled: u32,
    /// Frames left out to shed delay.
    pub skipped: u32,
}

impl Add for ReceiverCounters {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            packets: self.packets + other.packets,
            lost: self.lost + other.lost,
            received: self.received + other.received,
            recovered: self.recovered + other.recovered,
            concealed: self.concealed + other.concealed,
            stalled: self.stalled + other.stalled,
            skipped: self.skipped + other.skipped,
        }
    }
}
