//! Messages as bytes on a serial line.
//!
//! A frame is the protocol version, the message in postcard and a little-endian CRC-32 of both,
//! all COBS-encoded and set between two zero bytes. The leading zero ends any noise before it.

use serde::{Serialize, de::DeserializeOwned};
use zeroize::Zeroize;

/// The version of the messages. Both ends must have the same.
pub(crate) const VERSION: u8 = 1;

/// The most bytes that a frame takes on the line.
pub(crate) const MAX_FRAME_BYTES: usize = 448;

/// What the delimiters and COBS add to a frame of the largest size.
const OVERHEAD_BYTES: usize = 4;
const CRC_BYTES: usize = 4;
const CRC: crc::Crc<u32> = crc::Crc::<u32>::new(&crc::CRC_32_ISO_HDLC);

/// Why received bytes were not a message.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum FrameError {
    /// The length, the encoding or the CRC is wrong.
    #[error("noise on the line")]
    Noise,
    /// An intact frame of another version of the protocol.
    #[error("console protocol version {0}")]
    Version(u8),
}

/// One encoded message. Some carry keys, so it is wiped when dropped.
#[derive(Clone, PartialEq, Eq)]
pub(crate) struct Frame {
    bytes: [u8; MAX_FRAME_BYTES],
    len: usize,
}

impl Frame {
    /// Encodes `message`.
    ///
    /// # Panics
    ///
    /// If it does not fit [`MAX_FRAME_BYTES`]. This crate's messages all do.
    pub(crate) fn new(message: &impl Serialize) -> Self {
        let mut plain = [0; MAX_FRAME_BYTES - OVERHEAD_BYTES];
        let room = plain.len() - CRC_BYTES;
        let content = postcard::to_slice(&(VERSION, message), &mut plain[..room])
            .expect("every message fits a frame");
        let (end, crc) = (content.len(), CRC.checksum(content));
        plain[end..][..CRC_BYTES].copy_from_slice(&crc.to_le_bytes());

        let mut bytes = [0; MAX_FRAME_BYTES];
        let len = cobs::encode(&plain[..end + CRC_BYTES], &mut bytes[1..]) + 2;
        plain.zeroize();
        Self { bytes, len }
    }

    /// The bytes to send, delimiters included.
    pub(crate) fn as_bytes(&self) -> &[u8] {
        &self.bytes[..self.len]
    }
}

impl Drop for Frame {
    fn drop(&mut self) {
        self.bytes[..self.len].zeroize();
    }
}

/// Collects received bytes into messages.
#[derive(Default)]
pub(crate) struct Deframer {
    bytes: heapless::Vec<u8, MAX_FRAME_BYTES>,
    overflowed: bool,
}

impl Deframer {
    /// Takes the next byte from the line, and returns what it completes, if anything.
    pub(crate) fn push<T: DeserializeOwned>(&mut self, byte: u8) -> Option<Result<T, FrameError>> {
        if byte != 0 {
            self.overflowed |= self.bytes.push(byte).is_err();
            return None;
        }
        if self.bytes.is_empty() {
            return None;
        }
        let overflowed = core::mem::take(&mut self.overflowed);
        let message = if overflowed { Err(FrameError::Noise) } else { decode(&mut self.bytes) };
        self.bytes.as_mut_slice().zeroize();
        self.bytes.clear();
        Some(message)
    }
}

fn decode<T: DeserializeOwned>(bytes: &mut [u8]) -> Result<T, FrameError> {
    let len = cobs::decode_in_place(bytes).map_err(|_| FrameError::Noise)?;
    let (content, crc) = bytes[..len].split_last_chunk().ok_or(FrameError::Noise)?;
    if CRC.checksum(content) != u32::from_le_bytes(*crc) {
        return Err(FrameError::Noise);
    }
    match content {
        [VERSION, message @ ..] => postcard::from_bytes(message).map_err(|_| FrameError::Noise),
        [version, ..] => Err(FrameError::Version(*version)),
        [] => Err(FrameError::Noise),
    }
}
