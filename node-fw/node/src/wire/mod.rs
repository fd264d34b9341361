//! The body of an audio packet: what lies between the clear header and the tag.
//!
//! ```text
//! | tick and part (2) | control (5) | audio payload (0 to 90) |
//! ```

mod control;
mod fragment;

pub use control::{AudioEnd, Control, Move, Report};
pub use fragment::{Fragment, Reassembler};

pub(crate) use fragment::Carousel;

use gaussip_proto::Position;

/// Bytes of a body before its audio payload.
pub const BODY_HEADER_BYTES: usize = STAMP_BYTES + CONTROL_BYTES;

const STAMP_BYTES: usize = 2;
const CONTROL_BYTES: usize = 5;

/// The low 15 bits of a [`Position`], which is all that goes on the air.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Tick(#[serde(with = "postcard::fixint::le")] u16);

impl Tick {
    const MASK: u16 = 0x7FFF;
    /// Positions this far apart have the same tick.
    pub(crate) const LAP: u32 = Self::MASK as u32 + 1;

    /// The position nearest to `near` that has these bits: right within 163 s either way.
    pub fn widen(self, near: Position) -> Position {
        let ahead = (self.0.wrapping_sub(near.0 as u16) << 1) as i16 >> 1;
        let first_lap = u32::from(self.0 & Self::MASK);
        Position(near.0.checked_add_signed(ahead.into()).unwrap_or(first_lap))
    }
}

impl From<Position> for Tick {
    fn from(position: Position) -> Self {
        Self(position.0 as u16 & Self::MASK)
    }
}

/// A parsed body.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Body<'a> {
    /// The tick in which the packet was made.
    pub tick: Tick,
    /// 0 for the first packet of the tick, 1 for the second.
    pub part: u8,
    /// `None` for a message that this version does not know, which is skipped.
    pub control: Option<Control>,
    /// The audio payload; empty in the replies of a one-way call.
    pub payload: &'a [u8],
}

impl<'a> Body<'a> {
    /// Reads a body, unless it is shorter than its header.
    pub fn parse(bytes: &'a [u8]) -> Option<Self> {
        let (stamp, rest) = bytes.split_first_chunk::<STAMP_BYTES>()?;
        let (control, payload) = rest.split_first_chunk::<CONTROL_BYTES>()?;
        let stamp = u16::from_le_bytes(*stamp);
        Some(Self {
            tick: Tick(stamp & Tick::MASK),
            part: (stamp >> 15) as u8,
            control: postcard::from_bytes(control).ok(),
            payload,
        })
    }

    /// Writes the body at the start of `out`, which must hold it, and returns its length.
    pub(crate) fn emit(&self, out: &mut [u8]) -> usize {
        let (stamp, rest) = out.split_at_mut(STAMP_BYTES);
        let (control, payload) = rest.split_at_mut(CONTROL_BYTES);
        stamp.copy_from_slice(&(self.tick.0 | u16::from(self.part) << 15).to_le_bytes());
        control.fill(0);
        postcard::to_slice(&self.control.unwrap_or(Control::Nothing), control)
            .expect("every control message fits the control bytes");
        payload[..self.payload.len()].copy_from_slice(self.payload);
        BODY_HEADER_BYTES + self.payload.len()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ticks_widen_across_the_wrap_in_both_directions() {
        for position in [0_u32, 5, 32_767, 32_768, 65_536, 8_640_000] {
            for near in [position.saturating_sub(16_000), position, position + 16_000] {
                assert_eq!(Tick::from(Position(position)).widen(Position(near)).0, position);
            }
        }
        assert_eq!(Tick::from(Position(30_000)).widen(Position(0)).0, 30_000);
    }

    #[test]
    fn any_bytes_that_parse_are_emitted_and_parsed_alike() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut known = 0;
        for _ in 0..20_000 {
            let mut bytes = [0; 12];
            random.fill(&mut bytes);
            bytes[STAMP_BYTES] %= 12;
            let length = random.usize(..=bytes.len());
            let Some(body) = Body::parse(&bytes[..length]) else {
                assert!(length < BODY_HEADER_BYTES);
                continue;
            };
            if body.control.is_some() {
                let mut again = [0xFF; 12];
                assert_eq!(body.emit(&mut again), length);
                assert_eq!(Body::parse(&again[..length]), Some(body));
                known += 1;
            }
        }
        assert!(known > 1_000);
    }
}
