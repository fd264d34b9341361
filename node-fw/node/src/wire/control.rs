//! The messages that ride in the five control bytes of every packet.

use gaussip_mac::Channel;
use gaussip_proto::LossReport;
use serde::{Deserialize, Serialize};

use super::{Fragment, Tick};

/// One control message, in postcard: a byte for the variant and at most four for its fields.
///
/// Any packet may be lost, so messages state facts and are repeated. The order of the variants is
/// the wire format: add new ones at the end.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Control {
    /// Padding.
    Nothing,
    /// How the sender of this message hears its peer.
    Report(Report),
    /// A piece of the call's [`Settings`](crate::Settings), for captures that start mid-call.
    Settings(Fragment),
    /// A piece of a rekeying message.
    Rekey(Fragment),
    /// The sender's audio ends here, and the call with it.
    HangUp(AudioEnd),
    /// The leader asks to change channel.
    ProposeMove(Move),
    /// The follower agrees to that change.
    AcceptMove(Move),
    /// Asks for a [`Control::Pong`].
    Ping {
        /// When this packet left, in units of 100 µs on the sender's clock.
        #[serde(with = "postcard::fixint::le")]
        sent: u16,
    },
    /// Answers a [`Control::Ping`].
    Pong {
        /// The ping's stamp.
        #[serde(with = "postcard::fixint::le")]
        sent: u16,
        /// From the ping's arrival until this packet left, in units of 100 µs.
        #[serde(with = "postcard::fixint::le")]
        held: u16,
    },
    /// [`Report::lost`] in full, since an outage can make that wrap unseen.
    Losses(#[serde(with = "postcard::fixint::le")] u32),
}

/// What a receiver tells the sender about the link.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Report {
    /// Recent loss, by which the sender divides its bytes.
    pub recent: LossReport,
    /// Packets lost since the call began, modulo 256.
    pub lost: u8,
    /// The strength of the last packet in dBm, or 0 where the link has none.
    pub signal_dbm: i8,
}

/// The length of a stream's audio: `frames` whole frames and then `samples`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct AudioEnd {
    /// Whole frames.
    pub frames: Tick,
    /// Samples after them.
    #[serde(with = "postcard::fixint::le")]
    pub samples: u16,
}

/// A change of channel.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Move {
    /// Where to.
    pub channel: Channel,
    /// The leader's first tick there.
    pub tick: Tick,
}
