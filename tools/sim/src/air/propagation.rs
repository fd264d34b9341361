//! How distance, noise and other senders treat a frame.

use gaussip_mac::timing::PHY_HEADER_LEN;

/// How far a frame must stand above all others on the air to survive them.
pub(super) const CAPTURE_DB: f32 = 4.0;

/// Free space at 2.4 GHz.
const LOSS_AT_ONE_METRE_DB: f32 = 40.0;
/// Gives the MA module the range that its data sheet states, about 120 m.
const LOSS_PER_DECADE_DB: f32 = 26.0;
/// Nearer than this, the law above does not hold.
const NEAREST_M: f32 = 0.1;
/// The standard defines sensitivity by the loss of 1 % of frames with 26 bytes on the air.
const BYTE_ERRORS_AT_SENSITIVITY: f32 = 0.01 / 26.0;
/// This far below the sensitivity, not even a preamble is found.
const INAUDIBLE_DB: f32 = -3.0;
/// This far above the sensitivity, noise does no harm and the link quality is at its best.
const CLEAN_DB: f32 = 15.0;

/// A point in the room.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Place {
    /// Along one wall.
    pub x_m: f32,
    /// Along the other.
    pub y_m: f32,
}

impl Place {
    /// A point on the first axis.
    pub fn at(x_m: f32) -> Self {
        Self { x_m, y_m: 0.0 }
    }

    pub(super) fn path_loss_db(self, other: Self) -> f32 {
        let distance_m = (self.x_m - other.x_m).hypot(self.y_m - other.y_m).max(NEAREST_M);
        LOSS_AT_ONE_METRE_DB + LOSS_PER_DECADE_DB * distance_m.log10()
    }
}

/// `margin_db`, here and below, is the level above the sensitivity.
pub(super) fn is_audible(margin_db: f32) -> bool {
    margin_db > INAUDIBLE_DB
}

/// Near the sensitivity, errors of the 802.15.4 modulation fall about tenfold with each decibel.
pub(super) fn noise_damages(margin_db: f32, frame_len: usize, rng: &mut fastrand::Rng) -> bool {
    if margin_db >= CLEAN_DB {
        return false;
    }
    let byte_errors = (BYTE_ERRORS_AT_SENSITIVITY * 10f32.powf(-margin_db)).min(1.0);
    rng.f32() >= (1.0 - byte_errors).powi((PHY_HEADER_LEN + frame_len) as i32)
}

pub(super) fn link_quality(margin_db: f32) -> u8 {
    (f32::from(u8::MAX) * (margin_db - INAUDIBLE_DB) / (CLEAN_DB - INAUDIBLE_DB)) as u8
}

/// The level of several signals together; minus infinity for none.
pub(super) fn sum_dbm(levels_dbm: impl Iterator<Item = f32>) -> f32 {
    10.0 * levels_dbm.map(|dbm| 10f32.powf(dbm / 10.0)).sum::<f32>().log10()
}
