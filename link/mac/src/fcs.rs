//! The frame check sequence: CRC-16/KERMIT over header and payload, sent low byte first.

use crc::{CRC_16_KERMIT, Crc, Table};

use crate::{FrameBuffer, FrameError};

/// Bytes that the check sequence adds to a frame.
pub const LEN: usize = 2;

/// Sixteen bytes a step costs 8 KB of tables, which only a machine with an operating system spares.
const LANES: usize = if cfg!(target_os = "none") { 1 } else { 16 };

static CRC: Crc<u16, Table<LANES>> = Crc::<u16, Table<LANES>>::new(&CRC_16_KERMIT);

/// The check sequence that follows `frame` on the air.
pub fn compute(frame: &[u8]) -> [u8; LEN] {
    CRC.checksum(frame).to_le_bytes()
}

/// Ends `frame` with its check sequence.
pub fn append(frame: &mut FrameBuffer) -> Result<(), FrameError> {
    let check = compute(frame);
    frame.extend_from_slice(&check).map_err(|_| FrameError::TooLong)
}

/// Whether `frame` ends with the right check sequence.
pub fn is_good(frame: &[u8]) -> bool {
    frame.split_last_chunk().is_some_and(|(covered, check)| compute(covered) == *check)
}

/// `frame` without its check sequence, right or wrong.
pub fn strip(frame: &[u8]) -> &[u8] {
    &frame[..frame.len().saturating_sub(LEN)]
}
