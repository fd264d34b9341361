//! What a host chooses for itself, without asking the peer.

use core::time::Duration;

use gaussip_crypto::Secrecy;
use gaussip_mac::Channel;

use crate::Pacing;

/// The local choices of a [`Node`](crate::Node).
#[derive(Clone, Copy, Debug)]
pub struct Config {
    /// What carries the frames.
    pub medium: Medium,
    /// Whether packets are encrypted. Both ends must choose alike.
    pub secrecy: Secrecy,
    /// Whether to hand out traffic keys as [`Event::KeyLog`](crate::Event::KeyLog).
    pub log_keys: bool,
    /// Whether to take a paired peer's call without [`Event::Ringing`](crate::Event::Ringing).
    pub auto_answer: bool,
    /// How long to call a peer that does not reply. `None` is for ever.
    pub dial_timeout: Option<Duration>,
    /// How long a call outlasts its peer's silence. `None` is for ever.
    pub silence_timeout: Option<Duration>,
    /// The time that this host needs around each frame.
    pub timing: Timing,
}

impl Config {
    /// Sealed calls that ring, on a host with the [default](Timing::default) timing.
    pub fn new(medium: Medium) -> Self {
        Self {
            medium,
            secrecy: Secrecy::Sealed,
            log_keys: false,
            auto_answer: false,
            dial_timeout: Some(Duration::from_secs(10)),
            silence_timeout: Some(Duration::from_secs(30)),
            timing: Timing::default(),
        }
    }

    pub(crate) fn session(&self) -> gaussip_crypto::Config {
        gaussip_crypto::Config { secrecy: self.secrecy, log_keys: self.log_keys }
    }
}

/// What carries the frames.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Medium {
    /// A half-duplex radio, shared in slots.
    Radio {
        /// The only channel to use. Without one, the nodes search and leave a bad channel.
        pinned: Option<Channel>,
    },
    /// Datagrams, which may be late or out of order.
    Network {
        /// The peer's audio goes to a file, so waiting is better than skipping or filling in.
        recording: bool,
    },
}

impl Medium {
    /// The channel that frames name on a network.
    pub(crate) const NETWORK_CHANNEL: Channel = Channel::LAST;

    /// Whether it is a radio.
    pub fn is_radio(self) -> bool {
        matches!(self, Self::Radio { .. })
    }

    pub(crate) fn may_move(self) -> bool {
        self == Self::Radio { pinned: None }
    }

    /// What decides when the peer's frames are played.
    pub fn pacing(self) -> Pacing {
        match self {
            Self::Radio { .. } => Pacing::Slots,
            Self::Network { recording: false } => Pacing::Jitter,
            Self::Network { recording: true } => Pacing::Recording,
        }
    }
}

/// The time that a host needs around each frame.
///
/// The delay in a call's settings allows 4.8 ms for `send_lead` and `play_lead` together. A host
/// that needs more adds it to the delay.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Timing {
    /// From a frame's last sample until the host can hand the frame over.
    pub microphone_wait: Duration,
    /// From a frame's last sample to its slot: the wait, training, packing and loading the radio.
    pub send_lead: Duration,
    /// From a frame's being due until its first sample sounds: synthesis and the resampler.
    pub play_lead: Duration,
}

impl Default for Timing {
    fn default() -> Self {
        Self {
            microphone_wait: gaussip_proto::drift::LOOK_AHEAD,
            send_lead: Duration::from_micros(1_800),
            play_lead: Duration::from_micros(1_300),
        }
    }
}
