//! Reads a frame's fields, in integers only.

use super::allocation::{Allocation, Curves, FINENESS_SCALE, MAX_FINENESS};
use super::attack::{PREDICTOR_BITS, Predictor};
use super::envelope::Envelope;
use super::model::{Model, ROOM};
use super::range::{Padded, RangeDecoder};
use super::{ATTACK, FrameError, KIND_BOUNDS, MAX_BYTES, MIN_BYTES, SILENCE};

/// Everything that a frame of sound holds.
pub(super) struct Fields<'a> {
    pub(super) predictor: Option<Predictor>,
    #[cfg(feature = "training")]
    pub(super) envelope: Envelope,
    pub(super) allocation: Allocation<'a>,
    pub(super) curves: &'a Curves,
    #[cfg(feature = "training")]
    pub(super) forecast: i16,
    pub(super) fineness: i16,
    /// Bits before the first weight.
    pub(super) side_bits: u16,
    /// Each weight in whole steps; zero past the coded ones.
    pub(super) values: &'a [i16; ROOM],
    /// 1 or -1 for a weight that lies in the upper or lower half of its step, else 0.
    pub(super) halves: &'a [i8; ROOM],
}

/// Hands the fields of `bytes` to `user`, which spares a copy of them. Silence has none.
#[inline(always)]
pub(super) fn parse<T>(
    model: &Model,
    bytes: &[u8],
    user: impl FnOnce(&Fields) -> T,
) -> Result<Option<T>, FrameError> {
    if !(MIN_BYTES..=MAX_BYTES).contains(&bytes.len()) {
        return Err(FrameError::Size(bytes.len()));
    }
    let padded = Padded::new(bytes);
    let mut coder = RangeDecoder::new(&padded, bytes.len());
    let predictor = match coder.take(&KIND_BOUNDS) {
        SILENCE => return Ok(None),
        ATTACK => Some(Predictor(coder.take_raw(PREDICTOR_BITS))),
        _ => None,
    };
    let envelope = Envelope::take(model, &mut coder);
    let allocation = Allocation::new(model, envelope.levels(model));
    let forecast = allocation.forecast(coder.spare_bits());
    let fineness = forecast.saturating_add(model.tables.side.take(&mut coder, FINENESS_SCALE));
    if !(0..=MAX_FINENESS).contains(&fineness) {
        return Err(FrameError::Damaged);
    }
    let side_bits = (8 * bytes.len() as i32 - coder.spare_bits()) as u16;

    let mut curves = Curves::EMPTY;
    allocation.draw(&mut curves);
    let (mut values, mut halves) = ([0; ROOM], [0; ROOM]);
    let coded = &mut values[..allocation.coded(fineness)];
    for (value, quantiser) in coded.iter_mut().zip(curves.at(fineness)) {
        *value = model.tables.weights.take(&mut coder, quantiser.scale());
    }
    let mut spare = u32::try_from(coder.spare_bits()).map_err(|_| FrameError::Damaged)?;
    for (half, &value) in halves.iter_mut().zip(&*coded) {
        if spare == 0 {
            break;
        }
        let bits = u32::from(value != 0);
        *half = 2 * coder.take_raw(bits) as i8 - bits as i8;
        spare -= bits;
    }
    Ok(Some(user(&Fields {
        predictor,
        #[cfg(feature = "training")]
        envelope,
        allocation,
        curves: &curves,
        #[cfg(feature = "training")]
        forecast,
        fineness,
        side_bits,
        values: &values,
        halves: &halves,
    })))
}
