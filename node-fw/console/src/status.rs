//! What a board tells of itself.

use gaussip_crypto::Fingerprint;
use gaussip_mac::Channel;
use serde::{Deserialize, Serialize};

use crate::{Fault, Settings, Text};

/// A snapshot of a board.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Status {
    /// The firmware's release.
    pub version: Text,
    /// Whether the firmware can give out traffic keys.
    pub debug_build: bool,
    /// The FPGA's factory number, which tells boards apart.
    pub dna: Option<u64>,
    /// Since the start, on the fabric's clock.
    pub uptime_ms: u64,
    /// What keeps it from making calls, the most basic first.
    pub faults: heapless::Vec<Fault, 6>,
    /// Its pairing.
    pub pairing: Option<Fingerprint>,
    /// That pairing was just made by code, and the peer did not confirm the last step.
    pub is_pairing_unconfirmed: bool,
    /// What it is doing.
    pub state: LinkState,
    /// The newest line of its log, which tells how a call or a pairing ended.
    pub last_logged: Text,
    /// The running call, or else the last one.
    pub call: Option<CallFigures>,
    /// The radio's troubles.
    pub radio: RadioFigures,
    /// Its settings.
    pub settings: Settings,
    /// What it has needed of the processor.
    pub usage: Usage,
    /// Damaged frames that came in on the console.
    pub bad_console_frames: u32,
}

/// What a board is doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum LinkState {
    /// Nothing, because of a fault.
    Stopped,
    /// Waiting for a call.
    Listening,
    /// Calling.
    Calling,
    /// In a call.
    Connected,
    /// In a call whose peer has fallen silent.
    Reconnecting,
    /// Pairing by code.
    Pairing,
    /// Serving as a PC's radio.
    Lent,
}

impl LinkState {
    /// Whether the board can start afresh without cutting anything off.
    pub fn is_free(self) -> bool {
        matches!(self, Self::Stopped | Self::Listening | Self::Calling)
    }
}

/// The figures of one call.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CallFigures {
    /// The channel.
    pub channel: Channel,
    /// Ticks in which this board sent, or would have but for an outage.
    pub sent: u32,
    /// Of those, how many the peer has reported lost.
    pub lost_by_peer: u32,
    /// Packets that came from the peer.
    pub received: u32,
    /// Packets from the peer that did not come.
    pub lost: u32,
    /// Frames played from copies.
    pub recovered: u32,
    /// Frames that were made up.
    pub concealed: u32,
    /// Times that the microphone or the speaker was served too late.
    pub audio_gaps: u32,
    /// Changes of keys.
    pub rekeys: u32,
    /// How strongly this board hears the peer.
    pub signal_dbm: Option<i8>,
    /// How strongly the peer hears this board.
    pub peer_signal_dbm: Option<i8>,
    /// There and back.
    pub round_trip_us: Option<u32>,
    /// The bearing of the talker that the array sends.
    pub talker_deg: Option<i16>,
    /// The highest sample in the last microphone frame.
    pub microphone_peak: u16,
}

/// Trouble between a board's processor, its radio and a PC that borrows it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct RadioFigures {
    /// Times that the radio hung or reset, and was started again.
    pub restarts: u32,
    /// Commands that came too late for their slot.
    pub missed_slots: u32,
    /// Commands from a PC that were lost on the serial line.
    pub lost_commands: u32,
}

/// The most that the firmware has needed since it started.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Usage {
    /// Time spent on audio and radio in any 10 ms, in counts of the processor's timer.
    pub worst_tick_counts: u32,
    /// The longest that the array took to pick its talker out of 10 ms, likewise.
    pub worst_steering_counts: u32,
    /// The rate of that timer.
    pub counts_per_ms: u32,
    /// The stack's high-water mark.
    pub stack_bytes: u32,
}

/// The last restart that nobody asked for.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Crash {
    /// How many there have been.
    pub count: u32,
    /// What went wrong, and where.
    pub reason: Text,
}
