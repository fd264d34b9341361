use core::fmt;

use crate::{Address, PanId, ShortAddress, fcs};

/// The longest frame, FCS included.
pub const MAX_FRAME_LEN: usize = 127;

/// Room for any one frame.
pub type FrameBuffer = heapless::Vec<u8, MAX_FRAME_LEN>;

// Flags of the frame control field.
const SECURITY: u16 = 1 << 3;
const FRAME_PENDING: u16 = 1 << 4;
const ACK_REQUEST: u16 = 1 << 5;
const PAN_COMPRESSION: u16 = 1 << 6;
const SEQUENCE_SUPPRESSION: u16 = 1 << 8;

/// The version of the 2015 standard, which may omit the sequence number and has its own PAN rules.
const VERSION_2015: u8 = 2;
const EXTENDED_LEN: usize = 8;

/// A view of any 802.15.4 frame, without its FCS.
///
/// Lengths are checked once, in [`Frame::new_checked`], and no accessor panics.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Frame<'a> {
    control: u16,
    sequence: &'a [u8],
    destination_pan: &'a [u8],
    destination: &'a [u8],
    source_pan: &'a [u8],
    source: &'a [u8],
    payload: &'a [u8],
}

impl<'a> Frame<'a> {
    /// Finds the fields of `bytes`, which must not end with the FCS (see [`fcs::strip`]).
    ///
    /// A frame of an [other](FrameType::Other) type has no fields: all after frame control is payload.
    pub fn new_checked(bytes: &'a [u8]) -> Result<Self, FrameError> {
        if bytes.len() + fcs::LEN > MAX_FRAME_LEN {
            return Err(FrameError::TooLong);
        }
        let (control, mut rest) = bytes.split_first_chunk().ok_or(FrameError::Truncated)?;
        let control = u16::from_le_bytes(*control);
        let [sequence, destination_pan, destination, source_pan, source] = field_lens(control)?;
        let mut take = |len| rest.split_off(..len).ok_or(FrameError::Truncated);
        Ok(Self {
            control,
            sequence: take(sequence)?,
            destination_pan: take(destination_pan)?,
            destination: take(destination)?,
            source_pan: take(source_pan)?,
            source: take(source)?,
            payload: rest,
        })
    }

    /// The frame control field as a whole.
    pub fn control(&self) -> u16 {
        self.control
    }

    /// What the frame is for.
    pub fn frame_type(&self) -> FrameType {
        FrameType::from_control(self.control)
    }

    /// The edition of the standard: 0 for 2003, 1 for 2006, 2 for 2015.
    pub fn version(&self) -> u8 {
        version(self.control)
    }

    /// Whether the payload is protected by the standard's own security.
    pub fn security_enabled(&self) -> bool {
        self.control & SECURITY != 0
    }

    /// Whether the sender has more for this recipient.
    pub fn frame_pending(&self) -> bool {
        self.control & FRAME_PENDING != 0
    }

    /// Whether the sender waits for an acknowledgement.
    pub fn ack_request(&self) -> bool {
        self.control & ACK_REQUEST != 0
    }

    /// The sequence number, which a 2015 frame may omit.
    pub fn sequence(&self) -> Option<u8> {
        self.sequence.first().copied()
    }

    /// The recipient's network.
    pub fn destination_pan(&self) -> Option<PanId> {
        word(self.destination_pan).map(PanId)
    }

    /// The recipient.
    pub fn destination(&self) -> Option<Address> {
        address(self.destination)
    }

    /// The sender's network, which is the recipient's where the frame names only that.
    pub fn source_pan(&self) -> Option<PanId> {
        word(self.source_pan).map(PanId).or_else(|| self.source().and(self.destination_pan()))
    }

    /// The sender.
    pub fn source(&self) -> Option<Address> {
        address(self.source)
    }

    /// All that follows the addresses, a security header and information elements included.
    pub fn payload(&self) -> &'a [u8] {
        self.payload
    }
}

/// What a frame is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum FrameType {
    /// A coordinator's announcement.
    Beacon,
    /// A higher layer's data.
    Data,
    /// An acknowledgement.
    Ack,
    /// A MAC command.
    Command,
    /// Types 4 to 7: reserved in 2006, and laid out differently since.
    Other(u8),
}

impl FrameType {
    fn from_control(control: u16) -> Self {
        match control & 0b111 {
            0 => Self::Beacon,
            1 => Self::Data,
            2 => Self::Ack,
            3 => Self::Command,
            other => Self::Other(other as u8),
        }
    }
}

impl fmt::Display for FrameType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Beacon => f.write_str("beacon"),
            Self::Data => f.write_str("data"),
            Self::Ack => f.write_str("ack"),
            Self::Command => f.write_str("command"),
            Self::Other(number) => write!(f, "type {number}"),
        }
    }
}

/// Why some bytes are not a frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum FrameError {
    /// The bytes end within the header.
    #[error("the frame ends within its header")]
    Truncated,
    /// With its FCS the frame would exceed [`MAX_FRAME_LEN`].
    #[error("the frame is longer than 127 bytes")]
    TooLong,
    /// The header's layout is not defined.
    #[error("the frame has a reserved version or addressing mode")]
    Reserved,
}

fn version(control: u16) -> u8 {
    (control >> 12) as u8 & 0b11
}

/// The bytes of sequence number, destination PAN, destination, source PAN and source.
fn field_lens(control: u16) -> Result<[usize; 5], FrameError> {
    if matches!(FrameType::from_control(control), FrameType::Other(_)) {
        return Ok([0; 5]);
    }
    let destination = address_len(control >> 10)?;
    let source = address_len(control >> 14)?;
    let compressed = control & PAN_COMPRESSION != 0;
    let (has_sequence, (has_destination_pan, has_source_pan)) = match version(control) {
        ..VERSION_2015 => (true, (destination > 0, source > 0 && !(compressed && destination > 0))),
        VERSION_2015 => {
            (control & SEQUENCE_SUPPRESSION == 0, pans_2015(destination, source, compressed))
        }
        _ => return Err(FrameError::Reserved),
    };
    let pan_len = |present| 2 * usize::from(present);
    Ok([
        usize::from(has_sequence),
        pan_len(has_destination_pan),
        destination,
        pan_len(has_source_pan),
        source,
    ])
}

/// Whether the destination and source PANs are present (IEEE 802.15.4-2015, table 7-2).
fn pans_2015(destination_len: usize, source_len: usize, compressed: bool) -> (bool, bool) {
    match (destination_len, source_len) {
        (0, 0) => (compressed, false),
        (0, _) => (false, !compressed),
        (_, 0) | (EXTENDED_LEN, EXTENDED_LEN) => (!compressed, false),
        _ => (true, !compressed),
    }
}

fn address_len(mode: u16) -> Result<usize, FrameError> {
    match mode & 0b11 {
        0 => Ok(0),
        2 => Ok(2),
        3 => Ok(EXTENDED_LEN),
        _ => Err(FrameError::Reserved),
    }
}

fn word(field: &[u8]) -> Option<u16> {
    field.try_into().ok().map(u16::from_le_bytes)
}

fn address(field: &[u8]) -> Option<Address> {
    match field.try_into() {
        Ok(extended) => Some(Address::Extended(u64::from_le_bytes(extended))),
        Err(_) => word(field).map(|short| Address::Short(ShortAddress(short))),
    }
}
