//! What a node tells its host.

use core::time::Duration;

use gaussip_crypto::{KeyLogEntry, Refusal};
use gaussip_mac::Channel;

use crate::{Dropped, Plan, ReceiverCounters, Settings};

/// A change that a host may want to act on. `peer` is an index into the node's pairings.
#[derive(Clone, Debug)]
pub enum Event {
    /// A peer is calling. [`answer`](crate::Node::answer) or [`decline`](crate::Node::decline).
    Ringing {
        /// Who.
        peer: usize,
        /// With what.
        settings: Settings,
    },
    /// The caller gave up before an answer.
    Missed,
    /// The peer that this node calls is ringing.
    PeerRinging,
    /// Packets flow. During a call, it means that the peer restarted and the call begins anew.
    Connected {
        /// With whom.
        peer: usize,
        /// How.
        plan: Plan,
        /// Whether this node is the caller.
        is_caller: bool,
    },
    /// The peer has fallen silent, and the node is looking for it.
    LinkLost,
    /// The peer is back.
    LinkRestored,
    /// The call, or the attempt at one, is over.
    Ended(End),
    /// A traffic key, if [`Config::log_keys`](crate::Config::log_keys) is set.
    KeyLog(KeyLogEntry),
}

/// Why a call ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum End {
    /// This node hung up.
    #[error("hung up")]
    HungUp,
    /// The peer did.
    #[error("the peer hung up")]
    PeerHungUp,
    /// Nothing came back.
    #[error("no reply from the peer")]
    NoReply,
    /// It rang, and nobody answered.
    #[error("the peer did not answer")]
    Unanswered,
    /// It rang, and was turned down.
    #[error("the peer declined the call")]
    Declined,
    /// The peer cannot take the call.
    #[error(transparent)]
    Refused(Refusal),
    /// The peer stayed silent for too long.
    #[error("the peer fell silent")]
    Silence,
    /// The call has lasted as long as its positions can count.
    #[error("the call reached its limit of one year")]
    TooLong,
}

/// What a node is doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum State {
    /// Nothing.
    Idle,
    /// Waiting for a call.
    Listening,
    /// A peer's call awaits an answer.
    Ringing,
    /// Calling.
    Dialling,
    /// In a call.
    Connected,
    /// In a call whose peer has fallen silent.
    Reconnecting,
    /// Sending the last of a call.
    HangingUp,
}

/// A snapshot of a node.
#[derive(Clone, Copy, Debug)]
pub struct Status {
    /// What it is doing.
    pub state: State,
    /// The running call, or else the last one.
    pub call: Option<CallStatus>,
    /// Frames dropped since the node was made.
    pub dropped: DropCounters,
    /// The highest sample in the last microphone frame, before mute and ducking.
    pub microphone_peak: u16,
    /// The highest sample in the last speaker frame.
    pub speaker_peak: u16,
}

/// The figures of one call, through any restarts of the peer. The counters outlast a year.
#[derive(Clone, Copy, Debug)]
pub struct CallStatus {
    /// An index into the node's pairings.
    pub peer: usize,
    /// The caller's settings.
    pub settings: Settings,
    /// The channel.
    pub channel: Channel,
    /// Ticks in which this node sent, or would have but for an outage.
    pub sent: u32,
    /// Of those, how many the peer has reported lost.
    pub lost_by_peer: u32,
    /// What came from the peer.
    pub heard: ReceiverCounters,
    /// How strongly this node hears the peer.
    pub signal_dbm: Option<i8>,
    /// How strongly the peer hears this node.
    pub peer_signal_dbm: Option<i8>,
    /// There and back, without the wait for the peer's next packet.
    pub round_trip: Option<Duration>,
    /// From the peer's microphone to this speaker, if both hosts have the same timing.
    pub delay: Option<Duration>,
    /// How much faster the peer's ticks run than this node's clock.
    pub drift_ppm: i32,
    /// Changes of keys.
    pub rekeys: u32,
    /// Changes of channel.
    pub moves: u32,
    /// Times that the link was lost.
    pub outages: u32,
}

/// Dropped frames, by cause. The counters stop at their highest value.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct DropCounters {
    /// Damaged on the way.
    pub bad_fcs: u32,
    /// Not from a paired peer to this node.
    pub foreign: u32,
    /// Of an impossible length or an unknown type.
    pub malformed: u32,
    /// Altered, forged, or made with another key.
    pub forged: u32,
    /// Seen before, or too old to tell.
    pub replayed: u32,
    /// Under keys that this node does not hold.
    pub no_key: u32,
    /// Plaintext at a sealed node, or the reverse.
    pub wrong_secrecy: u32,
    /// Of a kind that nothing waits for now.
    pub unexpected: u32,
}

impl DropCounters {
    pub(crate) fn count(&mut self, dropped: Dropped) {
        use gaussip_crypto::Dropped as Why;
        let counter = match dropped {
            Dropped::BadFcs => &mut self.bad_fcs,
            Dropped::Foreign => &mut self.foreign,
            Dropped::Refused(Why::Malformed | Why::UnknownType) => &mut self.malformed,
            Dropped::Refused(Why::BadMac | Why::BadTag) => &mut self.forged,
            Dropped::Refused(Why::Replay | Why::TooOld | Why::StaleChallenge) => &mut self.replayed,
            Dropped::Refused(Why::NoKey) => &mut self.no_key,
            Dropped::Refused(Why::WrongSecrecy) => &mut self.wrong_secrecy,
            Dropped::Refused(Why::Unexpected | Why::Busy | Why::RateLimited) => {
                &mut self.unexpected
            }
        };
        *counter = counter.saturating_add(1);
    }
}
