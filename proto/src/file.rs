//! The `.rbf` file: a header, then frames of one size with nothing between them.
//!
//! `docs/frame-format.md` gives the layout. Files are not encrypted.

use crc::{CRC_32_ISO_HDLC, Crc, Digest};
use gaussip_rbf::{ClassicShape, Profile};
use thiserror::Error;

use crate::frame;

/// The version of the header and of the frames behind it.
pub const VERSION: u8 = 1;

/// The first byte is not ASCII, so that no text file passes for one of ours.
const MAGIC: [u8; 4] = *b"\x89RBF";
const UNKNOWN_SAMPLES: u64 = u64::MAX;
const CHECKED_BYTES: usize = Header::BYTES - 4;

static CRC: Crc<u32> = Crc::<u32>::new(&CRC_32_ISO_HDLC);

/// What a decoder must know about a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Header {
    /// The network that made the weights.
    pub profile: Profile,
    /// Bytes in each 10 ms frame.
    pub frame_bytes: u16,
    /// `None` if the writer could not go back to fill it in, as on a pipe. The frames then run to
    /// the end of the file, and all their samples after the profile's lag count.
    pub body: Option<Body>,
}

/// What is known only once all frames are written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Body {
    /// Samples of the original sound, at the profile's rate.
    pub samples: u64,
    /// The [`BodyCheck`] of all frames.
    pub crc: u32,
}

/// Why bytes are not a header that this version can use.
#[derive(Clone, Copy, Debug, Error, PartialEq, Eq)]
pub enum FileError {
    /// The file begins with something else.
    #[error("not an .rbf file")]
    NotRbf,
    /// The file ends inside the header.
    #[error("the .rbf header is cut off")]
    CutOff,
    /// A later release wrote the file.
    #[error("the file has .rbf version {0}, and this program reads version {VERSION}")]
    Newer(u8),
    /// The checksum is wrong, or a field is out of range.
    #[error("the .rbf header is damaged")]
    Damaged,
}

impl Header {
    /// The length of a header.
    pub const BYTES: usize = 32;

    /// Reads the header at the start of `bytes`.
    pub fn parse(bytes: &[u8]) -> Result<Self, FileError> {
        if bytes.is_empty() || !MAGIC.starts_with(&bytes[..bytes.len().min(MAGIC.len())]) {
            return Err(FileError::NotRbf);
        }
        if let Some(&version) = bytes.get(MAGIC.len()).filter(|&&version| version > VERSION) {
            return Err(FileError::Newer(version));
        }
        let bytes: &[u8; Self::BYTES] = bytes.first_chunk().ok_or(FileError::CutOff)?;
        let half = |at: usize| u16::from_le_bytes([bytes[at], bytes[at + 1]]);
        let word = |at: usize| u32::from(half(at)) | u32::from(half(at + 2)) << 16;
        if bytes[4] != VERSION || word(CHECKED_BYTES) != CRC.checksum(&bytes[..CHECKED_BYTES]) {
            return Err(FileError::Damaged);
        }
        let frame_bytes = half(6);
        let is_weight_frame = (frame::MIN_BYTES..=frame::MAX_BYTES).contains(&frame_bytes.into());
        let shape = ClassicShape {
            spacing: bytes[8],
            cycles: bytes[9],
            width: half(10),
            learning_rate: half(12),
            buffer: half(14),
        };
        let profile = match bytes[5] {
            0 if is_weight_frame => Profile::Speech,
            1 if is_weight_frame => Profile::Music,
            2 if crate::frame_bytes(Profile::Classic(shape), 0) == Ok(frame_bytes.into()) => {
                Profile::Classic(shape)
            }
            _ => return Err(FileError::Damaged),
        };
        let samples = u64::from(word(16)) | u64::from(word(20)) << 32;
        let body = (samples != UNKNOWN_SAMPLES).then_some(Body { samples, crc: word(24) });
        Ok(Self { profile, frame_bytes, body })
    }

    /// The header as it is stored.
    pub fn emit(&self) -> [u8; Self::BYTES] {
        let mut bytes = [0; Self::BYTES];
        bytes[..4].copy_from_slice(&MAGIC);
        bytes[4] = VERSION;
        bytes[6..8].copy_from_slice(&self.frame_bytes.to_le_bytes());
        match self.profile {
            Profile::Speech => bytes[5] = 0,
            Profile::Music => bytes[5] = 1,
            Profile::Classic(shape) => {
                (bytes[5], bytes[8], bytes[9]) = (2, shape.spacing, shape.cycles);
                bytes[10..12].copy_from_slice(&shape.width.to_le_bytes());
                bytes[12..14].copy_from_slice(&shape.learning_rate.to_le_bytes());
                bytes[14..16].copy_from_slice(&shape.buffer.to_le_bytes());
            }
        }
        let body = self.body.unwrap_or(Body { samples: UNKNOWN_SAMPLES, crc: 0 });
        bytes[16..24].copy_from_slice(&body.samples.to_le_bytes());
        bytes[24..28].copy_from_slice(&body.crc.to_le_bytes());
        let check = CRC.checksum(&bytes[..CHECKED_BYTES]);
        bytes[CHECKED_BYTES..].copy_from_slice(&check.to_le_bytes());
        bytes
    }

    /// How many frames hold `samples` samples: enough to push the last one through the lag.
    pub fn frames(&self, samples: u64) -> u64 {
        let lagged = samples.saturating_add(self.profile.lag_samples() as u64);
        lagged.div_ceil(self.profile.frame_samples() as u64)
    }
}

/// The running CRC-32 of a file's frames.
#[derive(Clone)]
pub struct BodyCheck(Digest<'static, u32>);

impl BodyCheck {
    /// Takes in the next frames.
    pub fn update(&mut self, frames: &[u8]) {
        self.0.update(frames);
    }

    /// The value for [`Body::crc`].
    pub fn finish(self) -> u32 {
        self.0.finalize()
    }
}

impl Default for BodyCheck {
    fn default() -> Self {
        Self(CRC.digest())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const CLASSIC: Header = Header {
        profile: Profile::Classic(ClassicShape::PUBLISHED),
        frame_bytes: 120,
        body: Some(Body { samples: 1 << 40, crc: 0xDEAD_BEEF }),
    };

    #[test]
    fn headers_survive_storage() {
        let piped = Header { profile: Profile::Music, frame_bytes: 95, body: None };
        for header in [CLASSIC, piped, Header { profile: Profile::Speech, ..piped }] {
            assert_eq!(Header::parse(&header.emit()), Ok(header));
        }
    }

    #[test]
    fn every_flipped_bit_and_every_cut_is_refused() {
        for bit in 0..8 * Header::BYTES {
            let mut bytes = CLASSIC.emit();
            bytes[bit / 8] ^= 1 << (bit % 8);
            assert!(Header::parse(&bytes).is_err(), "bit {bit}");
        }
        for length in 1..Header::BYTES {
            assert_eq!(Header::parse(&CLASSIC.emit()[..length]), Err(FileError::CutOff));
        }
    }

    #[test]
    fn foreign_newer_and_impossible_headers_are_named() {
        assert_eq!(Header::parse(b""), Err(FileError::NotRbf));
        assert_eq!(Header::parse(b"RIFF"), Err(FileError::NotRbf));
        assert_eq!(Header::parse(b"\x89RBF\x02"), Err(FileError::Newer(2)));
        let too_long = Header { profile: Profile::Speech, ..CLASSIC };
        assert_eq!(Header::parse(&too_long.emit()), Err(FileError::Damaged));
    }
}
