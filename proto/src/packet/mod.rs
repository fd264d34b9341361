//! The audio bytes of packets: frames with their copies, and playing them through loss.
//!
//! `docs/loss.md` gives the format.

mod encoder;
mod format;
mod layout;
mod playout;
mod report;
mod split;
mod store;

pub use encoder::Encoder;
pub use format::{Format, FormatError, MAX_DEPTH, MAX_PAYLOAD_BYTES, MAX_TICK_BYTES, frame_bytes};
pub use layout::{FrameCopy, Payload, PayloadError};
pub use playout::{Arrival, Outcome, Playout};
pub use report::{LossMeter, LossReport};

/// Frames since the call began. It wraps after 497 days, and [`Playout`] wraps with it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Position(pub u32);

impl Position {
    fn after(self, ticks: u8) -> Self {
        Self(self.0.wrapping_add(ticks.into()))
    }
}
