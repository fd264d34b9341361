//! The frames of pairing, and the order of its steps.

use core::ops::Range;

use crate::packet::{decrypt, encrypt};
use crate::secret::{Secret, hash};
use crate::wire::{FIRST_PAIRING, TAG_BYTES, join};
use crate::{Dropped, Frame, PublicKey, Role, VERSION};

pub(super) const ENCAPSULATION_KEY_BYTES: usize = 1184;
pub(super) const CIPHERTEXT_BYTES: usize = 1088;
const FRAGMENT_BYTES: usize = 80;

const JOIN: u8 = FIRST_PAIRING;
const WELCOME: u8 = FIRST_PAIRING + 1;
const STEP: u8 = FIRST_PAIRING + 2;
const ACK: u8 = FIRST_PAIRING + 3;

/// How much of the session id a STEP or ACK repeats, to keep neighbouring pairings apart.
const SHORT_SID_BYTES: usize = 4;
const STEP_HEADER_BYTES: usize = 1 + SHORT_SID_BYTES + 1;
/// The nonce of WELCOME's tag, which no step has.
const WELCOME_NONCE: u64 = 0xFF;

/// CPace's session id, which the guest draws.
pub(super) type Sid = [u8; 16];

/// One end's CPace message.
#[derive(Clone, Copy)]
pub(crate) struct Share {
    pub(super) point: [u8; 32],
    pub(super) key: PublicKey,
}

/// What a numbered STEP and its ACK carry.
#[derive(PartialEq)]
pub(super) enum Step {
    /// Both carry a name. This is the guest's proof that it has the code.
    Names,
    /// STEP carries these bytes of the encapsulation key.
    Key(Range<usize>),
    /// ACK carries these bytes of the ciphertext.
    Ciphertext(Range<usize>),
    /// STEP proves that the guest has the final keys.
    Check,
    /// The guest has the last ACK. This one is sent once and has none.
    Goodbye,
}

impl Step {
    pub(super) fn at(number: u8) -> Self {
        const FIRST_CIPHERTEXT: usize = 1 + ENCAPSULATION_KEY_BYTES.div_ceil(FRAGMENT_BYTES);
        const CHECK: usize = FIRST_CIPHERTEXT + CIPHERTEXT_BYTES.div_ceil(FRAGMENT_BYTES);
        let fragment = |index: usize, total: usize| {
            index * FRAGMENT_BYTES..total.min((index + 1) * FRAGMENT_BYTES)
        };
        match usize::from(number) {
            0 => Self::Names,
            n @ 1..FIRST_CIPHERTEXT => Self::Key(fragment(n - 1, ENCAPSULATION_KEY_BYTES)),
            n @ FIRST_CIPHERTEXT..CHECK => {
                Self::Ciphertext(fragment(n - FIRST_CIPHERTEXT, CIPHERTEXT_BYTES))
            }
            CHECK => Self::Check,
            _ => Self::Goodbye,
        }
    }
}

/// The start of JOIN and WELCOME, which every version keeps, and what follows it in this one.
pub(super) struct Greeting {
    pub(super) version: u8,
    pub(super) sid: Sid,
    /// `None` if the version is another.
    pub(super) share: Option<Share>,
}

impl Greeting {
    /// Parses a JOIN if `sender` is the initiator, or else a WELCOME, whose tag is not checked.
    pub(super) fn parse(sender: Role, frame: &[u8]) -> Result<Self, Dropped> {
        let (kind, tag_bytes) =
            if sender == Role::Initiator { (JOIN, 0) } else { (WELCOME, TAG_BYTES) };
        let rest = frame.strip_prefix(&[kind]).ok_or(Dropped::Unexpected)?;
        let (&[version, sid @ ..], rest) =
            rest.split_first_chunk::<17>().ok_or(Dropped::Malformed)?;
        let share = match rest.as_chunks() {
            _ if version != VERSION => None,
            (&[point, key], tag) if tag.len() == tag_bytes => {
                Some(Share { point, key: PublicKey(key) })
            }
            _ => return Err(Dropped::Malformed),
        };
        Ok(Self { version, sid, share })
    }
}

pub(super) fn join_frame(sid: &Sid, share: &Share) -> Frame {
    join(&[&[JOIN, VERSION], sid, &share.point, &share.key.0])
}

/// The WELCOME that tells a guest of another version which one this is.
pub(super) fn version_frame(sid: &Sid) -> Frame {
    join(&[&[WELCOME, VERSION], sid])
}

/// The keys that protect all frames after JOIN.
pub(super) struct Channel<'a> {
    pub(super) sid: &'a Sid,
    pub(super) root: &'a Secret,
}

impl Channel<'_> {
    pub(super) fn welcome(&self, share: &Share) -> Frame {
        let content: Frame = join(&[&[WELCOME, VERSION], self.sid, &share.point, &share.key.0]);
        join(&[&content, &encrypt(&self.key(Role::Responder), WELCOME_NONCE, &content, &mut [])])
    }

    /// Whether a WELCOME was made with the same code.
    pub(super) fn verify_welcome(&self, frame: &[u8]) -> bool {
        frame.split_last_chunk().is_some_and(|(content, tag)| {
            decrypt(&self.key(Role::Responder), WELCOME_NONCE, content, &mut [], tag)
        })
    }

    /// Makes a STEP or an ACK. Each number must be sealed once; repeats copy the frame.
    pub(super) fn seal(&self, sender: Role, number: u8, content: &[u8]) -> Frame {
        let header = self.header(sender, number);
        let mut text: Frame = join(&[content]);
        let tag = encrypt(&self.key(sender), number.into(), &header, &mut text);
        join(&[&header, &text, &tag])
    }

    /// Opens the STEP or ACK of this number.
    pub(super) fn open(&self, sender: Role, number: u8, frame: &[u8]) -> Result<Frame, Dropped> {
        let header = self.header(sender, number);
        let rest = frame.strip_prefix(header.as_slice()).ok_or(Dropped::Unexpected)?;
        let (text, tag) = rest.split_last_chunk().ok_or(Dropped::Malformed)?;
        let mut text = Frame::from_slice(text).map_err(|_| Dropped::Malformed)?;
        let is_authentic = decrypt(&self.key(sender), number.into(), &header, &mut text, tag);
        is_authentic.then_some(text).ok_or(Dropped::BadTag)
    }

    fn header(&self, sender: Role, number: u8) -> heapless::Vec<u8, STEP_HEADER_BYTES> {
        let kind = if sender == Role::Initiator { STEP } else { ACK };
        join(&[&[kind], &self.sid[..SHORT_SID_BYTES], &[number]])
    }

    fn key(&self, sender: Role) -> Secret {
        let label: &[u8] = if sender == Role::Initiator { b"guest" } else { b"host" };
        Secret(hash(&[&self.root.0, label]))
    }
}
