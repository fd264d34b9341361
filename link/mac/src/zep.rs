//! The ZigBee Encapsulation Protocol: one frame in a UDP datagram, in a form that Wireshark reads.

use core::time::Duration;

use crate::{Channel, MAX_FRAME_LEN, fcs};

/// The UDP port on which Wireshark expects ZEP.
pub const PORT: u16 = 17754;
/// The longest datagram.
pub const MAX_LEN: usize = V2_HEADER_LEN + MAX_FRAME_LEN;

const V1_HEADER_LEN: usize = 16;
const V2_HEADER_LEN: usize = 32;
const TYPE_DATA: u8 = 1;
const MODE_CRC: u8 = 1;
const LENGTH_MASK: u8 = 0x7F;
const NANOS_PER_SECOND: u64 = 1_000_000_000;

/// A frame, and what the datagram says about it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Packet<'a> {
    /// The channel's number. Sniffers of other bands, or that do not know, give one below 11.
    pub channel: u8,
    /// Names the sending device.
    pub device: u16,
    /// What the last two bytes of `frame` hold.
    pub mode: Mode,
    /// The link quality.
    pub lqi: u8,
    /// Since 1900 if the sender knows the date; zero in version 1.
    pub timestamp: Duration,
    /// Counts datagrams; zero in version 1.
    pub sequence: u32,
    /// Header, payload and two more bytes.
    pub frame: &'a [u8],
}

/// What ends an encapsulated frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// The FCS.
    Crc,
    /// A signed RSSI, then a byte whose top bit says that the FCS was good.
    Lqi,
}

impl<'a> Packet<'a> {
    /// A packet for `frame`, which ends with its FCS; the other fields are zero.
    pub fn new(channel: Channel, frame: &'a [u8]) -> Self {
        let (channel, timestamp) = (channel.number(), Duration::ZERO);
        Self { channel, device: 0, mode: Mode::Crc, lqi: 0, timestamp, sequence: 0, frame }
    }

    /// Reads a data packet of version 1 or 2.
    pub fn parse(datagram: &'a [u8]) -> Result<Self, Error> {
        match datagram {
            [b'E', b'X', 1, ..] => Self::parse_common(datagram, 3, V1_HEADER_LEN),
            [b'E', b'X', 2, TYPE_DATA, ..] => {
                let common = Self::parse_common(datagram, 4, V2_HEADER_LEN)?;
                let word = |at| u32::from_be_bytes(core::array::from_fn(|i| datagram[at + i]));
                let nanos = (u64::from(word(13)) * NANOS_PER_SECOND) >> 32;
                let timestamp = Duration::new(word(9).into(), nanos as u32);
                Ok(Self { timestamp, sequence: word(17), ..common })
            }
            _ => Err(Error::NotData),
        }
    }

    /// Reads what both versions have: five bytes from `fields_at`, the length byte and the frame.
    fn parse_common(
        datagram: &'a [u8],
        fields_at: usize,
        header_len: usize,
    ) -> Result<Self, Error> {
        let (header, rest) = datagram.split_at_checked(header_len).ok_or(Error::Length)?;
        let frame_len = usize::from(header[header_len - 1] & LENGTH_MASK);
        let frame = rest.get(..frame_len).ok_or(Error::Length)?;
        let fields = &header[fields_at..];
        Ok(Self {
            channel: fields[0],
            device: u16::from_be_bytes([fields[1], fields[2]]),
            mode: if fields[3] == 0 { Mode::Lqi } else { Mode::Crc },
            lqi: fields[4],
            timestamp: Duration::ZERO,
            sequence: 0,
            frame,
        })
    }

    /// Whether the frame arrived undamaged, by its FCS or by the sender's word.
    pub fn fcs_is_good(&self) -> bool {
        match self.mode {
            Mode::Crc => fcs::is_good(self.frame),
            Mode::Lqi => matches!(self.frame, [.., _, 0x80..=0xFF]),
        }
    }

    /// The datagram, in version 2.
    pub fn emit(&self) -> Result<heapless::Vec<u8, MAX_LEN>, Error> {
        let mode = if self.mode == Mode::Crc { MODE_CRC } else { 0 };
        // Rounding up makes `parse`, which rounds down, give the same nanosecond.
        let fraction = (u64::from(self.timestamp.subsec_nanos()) << 32).div_ceil(NANOS_PER_SECOND);
        let mut header = [0; V2_HEADER_LEN];
        header[..5].copy_from_slice(&[b'E', b'X', 2, TYPE_DATA, self.channel]);
        header[5..7].copy_from_slice(&self.device.to_be_bytes());
        header[7..9].copy_from_slice(&[mode, self.lqi]);
        header[9..13].copy_from_slice(&(self.timestamp.as_secs() as u32).to_be_bytes());
        header[13..17].copy_from_slice(&(fraction as u32).to_be_bytes());
        header[17..21].copy_from_slice(&self.sequence.to_be_bytes());
        header[V2_HEADER_LEN - 1] = self.frame.len() as u8;
        let mut datagram = heapless::Vec::from_array(header);
        datagram.extend_from_slice(self.frame).map_err(|_| Error::Length)?;
        Ok(datagram)
    }
}

/// Why a datagram carries no frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// Another protocol, an unknown version, or an acknowledgement.
    #[error("not a ZEP data packet of version 1 or 2")]
    NotData,
    /// The datagram is cut short, or the frame to emit is too long.
    #[error("the frame's length does not fit the ZEP packet")]
    Length,
}
