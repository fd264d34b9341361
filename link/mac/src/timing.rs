//! Times on the air at 250 kbit/s.

use core::time::Duration;

/// Eight bits.
pub const BYTE: Duration = symbols(2);
/// The preamble, delimiter and length byte ahead of every frame.
pub const PHY_HEADER_LEN: usize = 6;
/// The gap owed after a frame of more than [`MAX_SIFS_FRAME_LEN`] bytes.
pub const LIFS: Duration = symbols(40);
/// The longest frame, FCS included, after which a short gap is enough.
pub const MAX_SIFS_FRAME_LEN: usize = 18;

/// The length of `count` symbols, of four bits each.
pub const fn symbols(count: u32) -> Duration {
    Duration::from_micros(16 * count as u64)
}

/// From the first bit of the preamble to the last bit of a frame; `frame_len` counts the FCS.
pub const fn air_time(frame_len: usize) -> Duration {
    symbols(2 * (PHY_HEADER_LEN + frame_len) as u32)
}
