//! One frame, as the inspector understands it.

use std::fmt;
use std::time::Duration;

use gaussip_crypto::{DataHeader, Header};
use gaussip_mac::Frame;
use gaussip_node::Settings;
use gaussip_node::wire::{Body, Control};
use serde::Serialize;

use crate::capture::Record;

/// A frame and all that the frames before it tell about it.
pub struct Packet<'a> {
    pub(crate) record: &'a Record<'a>,
    /// Since the capture's first frame.
    pub(crate) time: Duration,
    /// Whether any frame so far has come from a radio.
    pub(crate) on_radio: bool,
    pub(crate) kind: Kind,
    pub(crate) status: Status,
    pub(crate) frame: Option<Frame<'a>>,
    pub(crate) header: Option<Header>,
    /// The body of a DATA packet that could be read.
    pub(crate) body: Option<&'a [u8]>,
    /// The stream's number, from 1.
    pub(crate) stream: Option<usize>,
    pub(crate) arrival: Arrival,
    pub(crate) settings: Option<Settings>,
}

/// Where a DATA packet stands in its stream.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Arrival {
    /// Packets that are missing just before it, some of which may yet come.
    pub(crate) lost_before: u64,
    pub(crate) reordered: bool,
    /// How much longer it took than the stream's quickest packets.
    pub(crate) delay: Option<Duration>,
    pub(crate) begins: Option<Beginning>,
}

/// How a stream's first packet in a call came about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Beginning {
    AfterHandshake,
    MidCall,
}

impl<'a> Packet<'a> {
    pub(crate) fn data_header(&self) -> Option<DataHeader> {
        match self.header? {
            Header::Data(header) => Some(header),
            _ => None,
        }
    }

    pub(crate) fn parsed_body(&self) -> Option<Body<'a>> {
        Body::parse(self.body?)
    }

    pub(crate) fn is_problem(&self) -> bool {
        let is_refusal = matches!(self.header, Some(Header::Challenge { refusal: Some(_), .. }));
        let is_sound =
            matches!(self.status, Status::Ok | Status::Sealed | Status::Opened | Status::Plaintext);
        !is_sound || is_refusal || self.arrival.reordered || self.arrival.lost_before > 0
    }
}

/// The type of a frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, clap::ValueEnum)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    /// A caller asks for a challenge
    Hello,
    /// A listener gives one, or refuses
    Challenge,
    /// The caller's half of the key exchange
    Init,
    /// The listener's half
    Response,
    /// A part of pairing by code
    Pairing,
    /// Audio and control bytes
    Data,
    /// Another network's frame
    Foreign,
    /// A frame that cannot be read
    Damaged,
}

impl Kind {
    pub(crate) fn of(header: Header) -> Self {
        match header {
            Header::Hello { .. } => Self::Hello,
            Header::Challenge { .. } => Self::Challenge,
            Header::Init { .. } => Self::Init,
            Header::Response => Self::Response,
            Header::Pairing => Self::Pairing,
            Header::Data(_) => Self::Data,
        }
    }

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Hello => "HELLO",
            Self::Challenge => "CHALLENGE",
            Self::Init => "INIT",
            Self::Response => "RESPONSE",
            Self::Pairing => "PAIRING",
            Self::Data => "DATA",
            Self::Foreign => "foreign",
            Self::Damaged => "damaged",
        }
    }
}

/// The verdict on a frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Status {
    /// Not DATA, and nothing is wrong with it.
    Ok,
    BadFcs,
    /// The capture holds only its start.
    Snapped,
    Malformed,
    /// There is no key log.
    Sealed,
    /// Readable, with no key to check its tag.
    Plaintext,
    Opened,
    /// The key log lacks its epoch.
    NoKey,
    /// Its epoch's key is known and does not fit.
    BadTag,
    /// Authentic, but accepted before or behind the replay window.
    Replay,
    /// Its counter has been seen before, and there is no key to say more.
    Duplicate,
    /// Its epoch and counter do not fit its stream, and there is no key to say more.
    Stray,
}

impl Status {
    /// Whether a DATA packet counts as received.
    pub(crate) fn is_fresh(self) -> bool {
        self.is_readable() || matches!(self, Self::Sealed | Self::NoKey)
    }

    /// Whether a node would act on the packet's body.
    pub(crate) fn is_readable(self) -> bool {
        matches!(self, Self::Opened | Self::Plaintext)
    }

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Ok => "ok",
            Self::BadFcs => "bad FCS",
            Self::Snapped => "cut short",
            Self::Malformed => "malformed",
            Self::Sealed => "sealed",
            Self::Plaintext => "plaintext",
            Self::Opened => "opened",
            Self::NoKey => "no key",
            Self::BadTag => "bad tag",
            Self::Replay => "replay",
            Self::Duplicate => "duplicate",
            Self::Stray => "stray",
        }
    }
}

/// A control message in words.
pub(crate) struct ControlText(pub(crate) Option<Control>);

impl ControlText {
    pub(crate) fn name(&self) -> &'static str {
        match self.0 {
            None => "unknown",
            Some(Control::Nothing) => "nothing",
            Some(Control::Report(_)) => "report",
            Some(Control::Settings(_)) => "settings",
            Some(Control::Rekey(_)) => "rekey",
            Some(Control::HangUp(_)) => "hang up",
            Some(Control::ProposeMove(_)) => "propose move",
            Some(Control::AcceptMove(_)) => "accept move",
            Some(Control::Ping { .. }) => "ping",
            Some(Control::Pong { .. }) => "pong",
            Some(Control::Losses(_)) => "losses",
        }
    }
}

impl fmt::Display for ControlText {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())?;
        match self.0 {
            Some(Control::Report(report)) => {
                write!(f, " of {:.0} % loss", 100.0 * report.recent.loss_share())
            }
            Some(Control::Losses(lost)) => write!(f, " {lost}"),
            Some(Control::Settings(piece) | Control::Rekey(piece)) => {
                write!(f, " piece {}", piece.index())
            }
            Some(Control::ProposeMove(change) | Control::AcceptMove(change)) => {
                write!(f, " to channel {}", change.channel)
            }
            _ => Ok(()),
        }
    }
}
