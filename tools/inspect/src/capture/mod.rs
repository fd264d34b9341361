//! Capture files.

mod tap;
mod writer;

use std::time::Duration;

pub use writer::CaptureWriter;

/// Starts the packet comment that records a call's settings.
const SETTINGS_PREFIX: &str = "gaussip settings v1: ";

/// When, where and how well a frame was seen.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Sighting {
    /// When the frame ended, on the clock of the node that captured it.
    pub end: Duration,
    /// Whether the capturing node sent or received the frame.
    pub direction: Option<Direction>,
    /// The radio channel.
    pub channel: Option<u8>,
    /// Signal strength in dBm.
    pub rssi_dbm: Option<f32>,
    /// Link quality, from 0 to 255.
    pub lqi: Option<u8>,
}

/// The way a frame went, seen from the node that captured it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    /// It came from the air.
    Received,
    /// It went to the air, and may have been lost there.
    Sent,
}

impl Direction {
    /// The low two bits of pcapng's `epb_flags`.
    const fn flags(self) -> u32 {
        match self {
            Self::Received => 1,
            Self::Sent => 2,
        }
    }
}
