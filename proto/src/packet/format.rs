//! What both ends agree on before the first packet.

use gaussip_rbf::{Profile, ShapeError};

use crate::classic;

/// The most packets that a receiver may wait for after a frame's own.
pub const MAX_DEPTH: u8 = 18;

/// The most audio bytes in one tick, over all its packets.
pub const MAX_TICK_BYTES: usize = CLASSIC_PARTS * MAX_CLASSIC_PAYLOAD_BYTES;

/// A build for small processors, without the feature `music`, waits out shorter stalls of a network.
pub(super) const MAX_HELD_TICKS: u32 = if Profile::Music.is_built_in() { 64 } else { 32 };

const MIN_KBIT_S: u8 = 16;
const MAX_LINK_KBIT_S: u8 = 72;
const MAX_FILE_KBIT_S: u8 = 76;
/// The most audio bytes in one packet.
pub const MAX_PAYLOAD_BYTES: usize = bytes_a_tick(MAX_LINK_KBIT_S);
const CLASSIC_PARTS: usize = 2;
/// Two packets of this size and a reply without audio fill a tick of air.
const MAX_CLASSIC_PAYLOAD_BYTES: usize = 60;

/// Why settings cannot be used.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum FormatError {
    /// The bit rate is out of range.
    #[error("{kbit_s} kbit/s is out of range; choose {MIN_KBIT_S} to {most}")]
    BitRate {
        /// The rate asked for.
        kbit_s: u8,
        /// The highest rate allowed.
        most: u8,
    },
    /// The depth is over [`MAX_DEPTH`].
    #[error("a wait of {0} packets is too long; choose a delay that waits {MAX_DEPTH} at most")]
    Depth(u8),
    /// The classic network cannot have this shape.
    #[error(transparent)]
    Shape(#[from] ShapeError),
    /// The classic network's weights are too many for the air.
    #[error("classic weights {0} samples apart do not fit the air; choose a spacing of 10 or more")]
    ClassicTooDense(u8),
    /// The profile is not [built in](Profile::is_built_in).
    #[error("this build has only the speech profile; enable the feature `music`")]
    NotBuiltIn,
}

/// The shape of one direction's audio.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Format {
    profile: Profile,
    payload_bytes: u8,
    depth: u8,
}

impl Format {
    /// Audio at `kbit_s` (16 to 72; `classic` has its own rate), for a receiver that waits for
    /// `depth` later packets before it plays a frame.
    pub fn new(profile: Profile, kbit_s: u8, depth: u8) -> Result<Self, FormatError> {
        if depth > MAX_DEPTH {
            return Err(FormatError::Depth(depth));
        }
        if !profile.is_built_in() {
            return Err(FormatError::NotBuiltIn);
        }
        let payload_bytes = match profile {
            Profile::Speech | Profile::Music => checked_bytes(kbit_s, MAX_LINK_KBIT_S)?,
            Profile::Classic(shape) => {
                shape.check()?;
                let bytes = classic::packed_bytes(classic::part_weights(profile));
                if bytes > MAX_CLASSIC_PAYLOAD_BYTES {
                    return Err(FormatError::ClassicTooDense(shape.spacing));
                }
                bytes
            }
        };
        Ok(Self { profile, payload_bytes: payload_bytes as u8, depth })
    }

    /// The network's profile.
    pub const fn profile(self) -> Profile {
        // The constant lets the compiler drop the code of the profiles that are left out.
        if Profile::Music.is_built_in() { self.profile } else { Profile::Speech }
    }

    /// How many later packets the receiver waits for.
    pub const fn depth(self) -> u8 {
        self.depth
    }

    /// Audio bytes in each packet.
    pub const fn payload_bytes(self) -> usize {
        self.payload_bytes as usize
    }

    /// How many ticks a [`Playout`](super::Playout) holds, from the next to be played: a power of two.
    pub const fn held_ticks(self) -> u32 {
        MAX_HELD_TICKS / self.parts() as u32
    }

    /// Packets in each tick.
    pub const fn parts(self) -> usize {
        match self.profile {
            Profile::Speech | Profile::Music => 1,
            Profile::Classic(_) => CLASSIC_PARTS,
        }
    }
}

/// Bytes in one frame of a file at `kbit_s` (16 to 76; `classic` has its own rate).
pub fn frame_bytes(profile: Profile, kbit_s: u8) -> Result<usize, FormatError> {
    match profile {
        _ if !profile.is_built_in() => Err(FormatError::NotBuiltIn),
        Profile::Speech | Profile::Music => checked_bytes(kbit_s, MAX_FILE_KBIT_S),
        Profile::Classic(shape) => {
            shape.check()?;
            Ok(classic::packed_bytes(profile.weights()))
        }
    }
}

fn checked_bytes(kbit_s: u8, most: u8) -> Result<usize, FormatError> {
    if !(MIN_KBIT_S..=most).contains(&kbit_s) {
        return Err(FormatError::BitRate { kbit_s, most });
    }
    Ok(bytes_a_tick(kbit_s))
}

const fn bytes_a_tick(kbit_s: u8) -> usize {
    kbit_s as usize * 10 / 8
}
