//! The layout of frames, as `docs/protocol.md` gives it. A frame here is an 802.15.4 payload.
//!
//! [`Header::parse`] checks the length that each type needs; code that has parsed a frame may
//! index it within that length.

use core::fmt;

use crate::PublicKey;

/// The version of the protocol. HELLO and CHALLENGE keep their layout in every version.
pub const VERSION: u8 = 1;
/// The longest frame: 127 bytes on the air, less the MAC header and the FCS.
pub const MAX_FRAME_BYTES: usize = 116;
/// The type and counter that precede the body of a DATA packet.
pub const DATA_HEADER_BYTES: usize = 3;
/// The tag that ends a DATA packet, and equally the MAC that ends a handshake frame.
pub const TAG_BYTES: usize = 16;
/// The longest rekey message: its first byte, and a Noise message that holds an epoch id.
pub const MAX_REKEY_BYTES: usize = 1 + NOISE_BYTES + 1;

const MAX_OFFER_BYTES: usize = 24;
const MAX_ANSWER_BYTES: usize = 8;
/// A Noise message with no payload: an ephemeral key and a tag.
pub(crate) const NOISE_BYTES: usize = 32 + TAG_BYTES;

pub(crate) const HELLO: u8 = 0x10;
pub(crate) const CHALLENGE: u8 = 0x11;
pub(crate) const INIT: u8 = 0x12;
pub(crate) const RESPONSE: u8 = 0x13;
pub(crate) const FIRST_PAIRING: u8 = 0x14;
const LAST_PAIRING: u8 = 0x17;
const SEALED_DATA: u8 = 0x20;
const PLAINTEXT_DATA: u8 = 0x28;
const LAST_DATA: u8 = 0x2F;

/// A frame to send.
pub type Frame = heapless::Vec<u8, MAX_FRAME_BYTES>;
/// The caller's settings, which INIT carries encrypted.
pub type Offer = heapless::Vec<u8, MAX_OFFER_BYTES>;
/// The listener's reply to them, which RESPONSE carries encrypted.
pub type Answer = heapless::Vec<u8, MAX_ANSWER_BYTES>;

/// Whether bodies are encrypted. Each end chooses for itself, and ends that differ do not connect.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Secrecy {
    /// Encrypted and authenticated.
    #[default]
    Sealed = 0,
    /// Authenticated, but readable by anyone in range.
    Plaintext = 1,
}

/// Names one pair of traffic keys among those alive: a number from 0 to 7.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct EpochId(u8);

impl EpochId {
    /// Takes the three low bits of `byte`.
    pub(crate) fn from_low_bits(byte: u8) -> Self {
        Self(byte & 7)
    }

    pub(crate) fn next(self) -> Self {
        Self::from_low_bits(self.0 + 1)
    }
}

impl From<EpochId> for u8 {
    fn from(id: EpochId) -> Self {
        id.0
    }
}

impl fmt::Display for EpochId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// Why a listener turns a paired caller away.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Refusal {
    /// The listener speaks this other version of the protocol.
    #[error("the peer speaks protocol version {0} and this end {VERSION}; update the older one")]
    Version(u8),
    /// One end chose plaintext and the other did not.
    #[error("only one end chose plaintext; choose it at both ends or at neither")]
    Secrecy,
    /// The listener takes no call now.
    #[error("the peer is busy; call again later")]
    Busy,
}

impl Refusal {
    /// The verdict byte of a CHALLENGE.
    pub(crate) fn verdict(refusal: Option<Self>) -> u8 {
        match refusal {
            None => 0,
            Some(Self::Version(_)) => 1,
            Some(Self::Secrecy) => 2,
            Some(Self::Busy) => 3,
        }
    }

    fn parse(version: u8, verdict: u8) -> Result<Option<Self>, Dropped> {
        match verdict {
            _ if version != VERSION => Ok(Some(Self::Version(version))),
            0 => Ok(None),
            2 => Ok(Some(Self::Secrecy)),
            3 => Ok(Some(Self::Busy)),
            _ => Err(Dropped::Malformed),
        }
    }
}

/// Why a received frame had no effect.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, thiserror::Error)]
pub enum Dropped {
    /// Its length or one of its fields is impossible for its type.
    #[error("malformed frame")]
    Malformed,
    /// Its first byte names no type of this version.
    #[error("unknown frame type")]
    UnknownType,
    /// Nothing waits for such a frame now. Duplicates of handshake frames end here.
    #[error("unexpected frame")]
    Unexpected,
    /// A handshake frame was forged, damaged or made for another pairing or attempt.
    #[error("bad handshake MAC")]
    BadMac,
    /// An INIT answers a challenge that is no longer open.
    #[error("stale challenge")]
    StaleChallenge,
    /// An INIT came while no call can be taken.
    #[error("busy")]
    Busy,
    /// HELLO frames come faster than they are answered.
    #[error("too many HELLO frames")]
    RateLimited,
    /// A plaintext packet reached a sealed session, or the reverse.
    #[error("wrong secrecy mode")]
    WrongSecrecy,
    /// No live key has the packet's epoch id.
    #[error("no key")]
    NoKey,
    /// The packet's counter has been accepted before.
    #[error("replay")]
    Replay,
    /// The packet's counter lies behind the replay window.
    #[error("behind the replay window")]
    TooOld,
    /// The packet was forged, damaged, or sealed under another key, address or channel.
    #[error("bad tag")]
    BadTag,
}

/// What anyone can read in a frame. None of it is authenticated by parsing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Header {
    /// A caller asks for a challenge.
    Hello {
        /// The caller's protocol version.
        version: u8,
        /// The caller's choice, or `None` for a mode that this version lacks.
        secrecy: Option<Secrecy>,
    },
    /// A listener gives a challenge or refuses.
    Challenge {
        /// The value that INIT must repeat.
        challenge: [u8; 8],
        /// Why no INIT should follow.
        refusal: Option<Refusal>,
    },
    /// The first Noise message.
    Init {
        /// The challenge that it answers.
        challenge: [u8; 8],
        /// The caller's ephemeral key, which names the epoch in a key log.
        ephemeral: PublicKey,
    },
    /// The second Noise message.
    Response,
    /// A part of pairing by code.
    Pairing,
    /// A packet of the call.
    Data(DataHeader),
}

impl Header {
    /// Reads the clear fields of a frame and checks its length.
    pub fn parse(frame: &[u8]) -> Result<Self, Dropped> {
        let &kind = frame.first().ok_or(Dropped::Malformed)?;
        match kind {
            SEALED_DATA..=LAST_DATA => DataHeader::parse(frame).map(Self::Data),
            HELLO..=RESPONSE => {
                Self::parse_handshake(kind, &frame[1..]).ok_or(Dropped::Malformed)?
            }
            FIRST_PAIRING..=LAST_PAIRING => Ok(Self::Pairing),
            _ => Err(Dropped::UnknownType),
        }
    }

    fn parse_handshake(kind: u8, rest: &[u8]) -> Option<Result<Self, Dropped>> {
        let (fields, _mac) = rest.split_last_chunk::<TAG_BYTES>()?;
        if kind == RESPONSE {
            let answer_bytes = fields.len().checked_sub(NOISE_BYTES + 1)?;
            return (answer_bytes <= MAX_ANSWER_BYTES).then_some(Ok(Self::Response));
        }
        if kind == INIT {
            let (&challenge, noise) = fields.split_first_chunk()?;
            let init = Self::Init { challenge, ephemeral: PublicKey(*noise.first_chunk()?) };
            return (noise.len().checked_sub(NOISE_BYTES)? <= MAX_OFFER_BYTES).then_some(Ok(init));
        }
        let [version, mode, challenge @ ..] = <[u8; 10]>::try_from(fields).ok()?;
        Some(if kind == HELLO {
            let secrecy = [Secrecy::Sealed, Secrecy::Plaintext].get(usize::from(mode)).copied();
            Ok(Self::Hello { version, secrecy })
        } else {
            Refusal::parse(version, mode).map(|refusal| Self::Challenge { challenge, refusal })
        })
    }
}

/// The first three bytes of a DATA packet.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DataHeader {
    /// Whether the body is encrypted.
    pub secrecy: Secrecy,
    /// Which keys protect it.
    pub epoch: EpochId,
    /// The whole nonce. It counts from zero in each epoch and direction.
    pub counter: u16,
}

impl DataHeader {
    /// Reads the header of a whole packet, which must have room for a tag.
    pub fn parse(packet: &[u8]) -> Result<Self, Dropped> {
        let &[kind @ SEALED_DATA..=LAST_DATA, low, high, ..] = packet else {
            return Err(Dropped::Malformed);
        };
        if !Self::fits(packet) {
            return Err(Dropped::Malformed);
        }
        Ok(Self {
            secrecy: if kind < PLAINTEXT_DATA { Secrecy::Sealed } else { Secrecy::Plaintext },
            epoch: EpochId::from_low_bits(kind),
            counter: u16::from_le_bytes([low, high]),
        })
    }

    pub(crate) fn fits(packet: &[u8]) -> bool {
        (DATA_HEADER_BYTES + TAG_BYTES..=MAX_FRAME_BYTES).contains(&packet.len())
    }

    pub(crate) fn to_bytes(self) -> [u8; DATA_HEADER_BYTES] {
        let kind = match self.secrecy {
            Secrecy::Sealed => SEALED_DATA,
            Secrecy::Plaintext => PLAINTEXT_DATA,
        };
        let [low, high] = self.counter.to_le_bytes();
        [kind | self.epoch.0, low, high]
    }
}

/// Joins fields whose total length the caller has bounded by `N`.
pub(crate) fn join<const N: usize>(fields: &[&[u8]]) -> heapless::Vec<u8, N> {
    let mut joined = heapless::Vec::new();
    for field in fields {
        joined.extend_from_slice(field).expect("the layout bounds the fields");
    }
    joined
}
