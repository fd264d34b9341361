//! Capture files: [`CaptureWriter`] makes them, and [`read`] finds the 802.15.4 frames in them.

mod link;
mod reader;
mod source;
mod tap;
mod texts;
mod writer;

use std::time::Duration;

use gaussip_node::Pacing;
use serde::Serialize;

pub use reader::{Ending, FileInfo, Interface, ReadError, read};
pub use writer::CaptureWriter;

/// Starts the packet comment that records a call's settings.
const SETTINGS_PREFIX: &str = "gaussip settings v1: ";

/// The word in that comment for how the capturing node paced its playing.
fn pacing_word(pacing: Pacing) -> &'static str {
    match pacing {
        Pacing::Slots => "pacing=slots",
        Pacing::Jitter => "pacing=jitter",
        Pacing::Recording => "pacing=recording",
    }
}

/// One 802.15.4 frame of a capture.
#[derive(Clone, Debug)]
pub struct Record<'a> {
    /// Counts all of the capture's packets from 1, as Wireshark does.
    pub number: u64,
    /// What the capture says about the frame.
    pub sighting: Sighting,
    /// The frame itself.
    pub frame: RawFrame<'a>,
    /// Whether it travelled as ZEP.
    pub in_udp: bool,
    /// The packet's comments. Anyone may have written them.
    pub comments: Vec<&'a str>,
}

impl Record<'_> {
    /// What [`CaptureWriter::record_settings`] wrote just before this frame.
    pub fn settings(&self) -> Option<&str> {
        self.comments.iter().find_map(|comment| comment.strip_prefix(SETTINGS_PREFIX))
    }

    /// A node on a network records a direction and no signal strength; a sniffer records no
    /// direction.
    pub(crate) fn is_from_radio(&self) -> bool {
        !self.in_udp && (self.sighting.direction.is_none() || self.sighting.rssi_dbm.is_some())
    }

    pub(crate) fn pacing(&self) -> Option<Pacing> {
        let settings = self.settings()?;
        let pacings = [Pacing::Slots, Pacing::Jitter, Pacing::Recording];
        pacings.into_iter().find(|&pacing| settings.contains(pacing_word(pacing)))
    }
}

/// The bytes of a MAC frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RawFrame<'a> {
    /// Header and payload, as far as they were captured.
    pub bytes: &'a [u8],
    /// The FCS, or nothing where the capture leaves it out.
    pub check: &'a [u8],
    /// Whether the frame arrived undamaged.
    pub fcs: Fcs,
    /// The length on the air, FCS included.
    pub air_len: usize,
    /// Whether the capture's snapshot length cut off some of `bytes`.
    pub snapped: bool,
}

/// The verdict of the frame check sequence.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Fcs {
    /// It matches.
    Good,
    /// The frame was damaged on the air.
    Bad,
    /// The capture does not hold it.
    Absent,
}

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
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Direction {
    /// It came from the air.
    Received,
    /// It went to the air, and may have been lost there.
    Sent,
}

impl Direction {
    fn from_flags(flags: u32) -> Option<Self> {
        [Self::Received, Self::Sent].into_iter().find(|way| way.flags() == flags & 0b11)
    }

    /// The low two bits of pcapng's `epb_flags`.
    const fn flags(self) -> u32 {
        match self {
            Self::Received => 1,
            Self::Sent => 2,
        }
    }
}
