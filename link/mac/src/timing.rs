//! Times on the air at 250 kbit/s.

use core::time::Duration;

/// Four bits.
pub const SYMBOL: Duration = symbols(1);
/// Eight bits.
pub const BYTE: Duration = symbols(2);
/// The preamble, delimiter and length byte ahead of every frame.
pub const PHY_HEADER_LEN: usize = 6;
/// The longest that a radio may take to switch between receiving and sending.
pub const TURNAROUND: Duration = symbols(12);
/// The gap owed after a frame of at most [`MAX_SIFS_FRAME_LEN`] bytes.
pub const SIFS: Duration = symbols(12);
/// The gap owed after a longer frame.
pub const LIFS: Duration = symbols(40);
/// The longest frame, FCS included, after which the short gap is enough.
pub const MAX_SIFS_FRAME_LEN: usize = 18;

/// The length of `count` symbols.
pub const fn symbols(count: u32) -> Duration {
    Duration::from_micros(16 * count as u64)
}

/// From the first bit of the preamble to the last bit of a frame; `frame_len` counts the FCS.
pub const fn air_time(frame_len: usize) -> Duration {
    symbols(2 * (PHY_HEADER_LEN + frame_len) as u32)
}

/// The gap owed after a frame; `frame_len` counts the FCS.
pub const fn interframe_space(frame_len: usize) -> Duration {
    if frame_len <= MAX_SIFS_FRAME_LEN { SIFS } else { LIFS }
}
