//! Reads a frame's fields, in integers only.

use super::allocation::{Allocation, FINENESS_SCALE, MAX_FINENESS};
use super::envelope::Envelope;
use super::model::{Model, ROOM};
use super::range::{Padded, RangeDecoder};
use super::{BOOK_BITS, FrameError, MAX_BYTES, MIN_BYTES, SOUND_BOUNDS};

/// Everything that a frame of sound holds.
pub(super) struct Fields<'a> {
    pub(super) envelope: Envelope,
    pub(super) allocation: Allocation<'a>,
    pub(super) forecast: i16,
    pub(super) fineness: i16,
    pub(super) book: usize,
    /// Bits before the first weight.
    pub(super) side_bits: u16,
    /// Each weight in whole steps.
    pub(super) values: [i16; ROOM],
    /// 1 or -1 for a weight that lies in the upper or lower half of its step, else 0.
    pub(super) halves: [i8; ROOM],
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
    if coder.take(&SOUND_BOUNDS) == 0 {
        return Ok(None);
    }
    let envelope = Envelope::take(model, &mut coder);
    let allocation = Allocation::new(model, envelope.levels(model));
    let forecast = allocation.forecast(coder.spare_bits());
    let fineness = forecast.saturating_add(model.books.side.take(&mut coder, FINENESS_SCALE));
    if !(0..=MAX_FINENESS).contains(&fineness) {
        return Err(FrameError::Damaged);
    }
    let book = coder.take_raw(BOOK_BITS) as usize;
    let side_bits = (8 * bytes.len() as i32 - coder.spare_bits()) as u16;
    let mut fields = Fields {
        envelope,
        allocation,
        forecast,
        fineness,
        book,
        side_bits,
        values: [0; _],
        halves: [0; _],
    };

    let scales = &mut [0; ROOM][..fields.allocation.coded(fineness)];
    fields.allocation.scales(fineness, scales);
    for (value, &scale) in fields.values.iter_mut().zip(&*scales) {
        *value = model.books.weights[book].take(&mut coder, scale);
    }
    let mut spare = u32::try_from(coder.spare_bits()).map_err(|_| FrameError::Damaged)?;
    for (half, &value) in fields.halves.iter_mut().zip(&fields.values[..scales.len()]) {
        if spare == 0 {
            break;
        }
        let bits = u32::from(value != 0);
        *half = 2 * coder.take_raw(bits) as i8 - bits as i8;
        spare -= bits;
    }
    Ok(Some(user(&fields)))
}
