//! Who sends when, within one tick.
//!
//! The *leader* sends at the start of each tick of its own clock. The *follower* times its slot
//! from the leader's frames. Nobody senses the carrier and nothing is acknowledged.

use core::time::Duration;

use crate::timing::LIFS;
use crate::{MAX_FRAME_LEN, air_time};

/// The period of the slots.
pub const TICK: Duration = Duration::from_millis(10);

/// In a one-way call, the follower sends in one tick of this many.
const ONE_WAY_REPLY_PERIOD: u32 = 4;

/// Frames that cannot share a tick.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum SlotError {
    /// A frame of this many bytes is too long for the radio.
    #[error("a frame would take {0} bytes, and 802.15.4 allows {MAX_FRAME_LEN}")]
    FrameTooLong(usize),
    /// The frames and their gaps outlast the tick.
    #[error(
        "{frames} frames need {air_us} µs of air and {frames} x 640 µs of gaps, which is {} µs in \
         a tick of 10000",
        air_us + frames * LIFS.as_micros() as u32
    )]
    TickTooShort {
        /// Frames in a tick.
        frames: u32,
        /// Their air time, added up.
        air_us: u32,
    },
}

/// The slots of a call. Lengths count the FCS, and offsets run from the start of the tick.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SlotPlan {
    leader_air: Duration,
    second: Duration,
    reply: Duration,
    reply_period: u32,
}

impl SlotPlan {
    /// One frame each way, half a tick apart.
    pub fn two_way(frame_len: usize) -> Result<Self, SlotError> {
        check_fit(&[frame_len, frame_len])?;
        let half = TICK / 2;
        Ok(Self { leader_air: air_time(frame_len), second: half, reply: half, reply_period: 1 })
    }

    /// Like [`two_way`](Self::two_way), but the leader has the second slot in three ticks of four.
    pub fn one_way(frame_len: usize) -> Result<Self, SlotError> {
        Ok(Self { reply_period: ONE_WAY_REPLY_PERIOD, ..Self::two_way(frame_len)? })
    }

    /// Two frames from the leader in every tick, and behind them a reply in one tick of four. The
    /// other three let a radio that is slow between frames catch up.
    pub fn two_parts(frame_len: usize, reply_len: usize) -> Result<Self, SlotError> {
        let spare = check_fit(&[frame_len, frame_len, reply_len])?;
        let leader_air = air_time(frame_len);
        let second = leader_air + LIFS;
        Ok(Self {
            leader_air,
            second,
            reply: 2 * second + spare,
            reply_period: ONE_WAY_REPLY_PERIOD,
        })
    }

    /// How long one of the leader's frames is on the air.
    pub fn leader_air(&self) -> Duration {
        self.leader_air
    }

    /// The start of the leader's first (0) or second (1) frame.
    pub fn leader_offset(&self, part: u8) -> Duration {
        self.second * u32::from(part)
    }

    /// How many frames the leader sends in `tick`.
    pub fn leader_frames(&self, tick: u32) -> u8 {
        if self.reply == self.second && self.has_reply(tick) { 1 } else { 2 }
    }

    /// The start of the follower's frame.
    pub fn reply_offset(&self) -> Duration {
        self.reply
    }

    /// Ticks from one of the follower's frames to the next.
    pub fn reply_period(&self) -> u32 {
        self.reply_period
    }

    /// Whether the follower sends in the leader's `tick`.
    pub fn has_reply(&self, tick: u32) -> bool {
        tick.is_multiple_of(self.reply_period)
    }
}

/// The time left in a tick after these frames and the gap behind each.
fn check_fit(lengths: &[usize]) -> Result<Duration, SlotError> {
    if let Some(&length) = lengths.iter().find(|&&length| length > MAX_FRAME_LEN) {
        return Err(SlotError::FrameTooLong(length));
    }
    let frames = lengths.len() as u32;
    let air: Duration = lengths.iter().map(|&length| air_time(length)).sum();
    TICK.checked_sub(air + LIFS * frames)
        .ok_or(SlotError::TickTooShort { frames, air_us: air.as_micros() as u32 })
}

#[cfg(test)]
mod tests {
    extern crate std;
    use std::string::ToString;

    use super::*;

    #[test]
    fn two_of_the_longest_frames_fit() {
        assert!(SlotPlan::two_way(127).is_ok());
        assert_eq!(SlotPlan::two_way(128), Err(SlotError::FrameTooLong(128)));
    }

    #[test]
    fn a_refusal_shows_the_arithmetic() {
        assert_eq!(
            SlotPlan::two_parts(117, 37).unwrap_err().to_string(),
            "3 frames need 9248 µs of air and 3 x 640 µs of gaps, which is 11168 µs in a tick of \
             10000"
        );
    }

    #[test]
    fn two_parts_leave_a_gap_behind_every_frame() {
        let plan = SlotPlan::two_parts(97, 37).unwrap();
        assert!(plan.leader_offset(1) >= air_time(97) + LIFS);
        assert!(plan.reply_offset() >= plan.leader_offset(1) + air_time(97) + LIFS);
        assert!(plan.reply_offset() + air_time(37) + LIFS <= TICK);
        assert_eq!(plan.leader_frames(0), 2);
    }

    #[test]
    fn one_way_never_gives_the_second_slot_to_both() {
        let plan = SlotPlan::one_way(117).unwrap();
        assert_eq!([0, 1, 2, 3, 4].map(|tick| plan.leader_frames(tick)), [1, 2, 2, 2, 1]);
        assert!((0..8).all(|tick| plan.has_reply(tick) == (plan.leader_frames(tick) == 1)));
    }
}
