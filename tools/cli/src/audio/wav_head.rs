//! WAV from a writer that could not go back to fill in its lengths.

use std::io::{self, Read};

/// More than any real header holds before its samples.
const MOST_BYTES: u64 = 1 << 20;

/// What symphonia takes to mean "up to the end".
const UNSET: [u8; 4] = [0xFF; 4];

/// The first bytes of a stream: of a WAV, all that comes before its samples.
pub(super) struct Head {
    pub(super) bytes: Vec<u8>,
    /// Whether only the end of the stream marks the end of the audio. `bytes` then say so.
    pub(super) is_open_ended: bool,
}

impl Head {
    pub(super) fn read(stream: impl Read) -> io::Result<Self> {
        let (mut stream, mut bytes) = (stream.take(MOST_BYTES), Vec::new());
        let mut extend = |bytes: &mut Vec<u8>, count: u64| {
            stream.by_ref().take(count).read_to_end(bytes).map(|read| read as u64 == count)
        };
        let is_wav = extend(&mut bytes, 12)? && bytes.starts_with(b"RIFF");
        while is_wav && extend(&mut bytes, 8)? {
            let end = bytes.len();
            let length_at = |at: usize| u32::from_le_bytes(std::array::from_fn(|i| bytes[at + i]));
            let (riff_length, length) = (length_at(4), length_at(end - 4));
            if bytes[end - 8..].starts_with(b"data") {
                // A zero is true if other chunks follow it.
                let is_open_ended = is_placeholder(length)
                    || length == 0 && (is_placeholder(riff_length) || riff_length as usize <= end);
                if is_open_ended {
                    bytes[4..8].copy_from_slice(&UNSET);
                    bytes[end - 4..].copy_from_slice(&UNSET);
                }
                return Ok(Self { bytes, is_open_ended });
            }
            extend(&mut bytes, u64::from(length).next_multiple_of(2))?;
        }
        Ok(Self { bytes, is_open_ended: false })
    }
}

/// SoX, GStreamer, LAME and arecord claim about 2 GiB, and FFmpeg 4.
fn is_placeholder(length: u32) -> bool {
    matches!(length, 0x7FFF_0000..=0x8000_0000 | 0xFFFF_0000..)
}
