//! Codes signed integers whose expected size both ends know.
//!
//! That size is a *scale*: 4 log2(root mean square, in quantiser steps) + 16, and at least 0. It
//! picks a row of probabilities for the magnitude. Above the last row, low bits go out raw.

use super::HAS_VECTORS;
use super::range::{PROBABILITY_BITS, RangeDecoder, RangeEncoder};

/// Rows in a codebook, a quarter of an octave apart.
pub(super) const ROWS: usize = 24;
/// The highest scale.
pub(super) const MAX_SCALE: u16 = 63;
/// Symbols in a row. The last stands for itself and everything above.
pub(super) const SYMBOLS: usize = 16;
/// The highest magnitude that the encoder sends.
pub(super) const MAX_MAGNITUDE: u16 = 32_767;
/// Costs are counted in units of 2^-12 bits.
pub(super) const COST_BITS: u32 = 12;

const ESCAPE: u16 = SYMBOLS as u16 - 1;
/// The longest prefix of an escape's Exp-Golomb code.
const MAX_ESCAPE_BITS: u32 = 15;

/// Cumulative probabilities, from 0 to 2^15.
pub(super) type Row = [u16; SYMBOLS + 1];

/// A row for each scale.
#[derive(Clone)]
pub(super) struct Codebook {
    pub(super) rows: [Row; ROWS],
    /// What each cell costs, rounded up.
    costs: [u16; ROWS * SYMBOLS],
}

/// A row and a symbol in it, as `row * SYMBOLS + symbol`.
pub(super) type Cell = u16;

/// The low bits that go out raw at `scale`, and the row for the rest.
#[inline(always)]
fn split(scale: u16) -> (u16, u16) {
    let shift = (scale.saturating_sub(ROWS as u16 - 4) / 4) & 15;
    (shift, scale - 4 * shift)
}

/// Finds the cell of each value, and returns the raw bits that they need besides.
#[inline(always)]
pub(super) fn classify(scales: &[u16], values: &[i16], cells: &mut [Cell]) -> u32 {
    let (mut raw_bits, mut highest) = (0u16, 0);
    for ((cell, &scale), value) in cells.iter_mut().zip(scales).zip(values) {
        let (shift, row) = split(scale);
        let high = (value.unsigned_abs() >> shift) as i16;
        *cell = row * SYMBOLS as u16 + high.min(ESCAPE as i16) as u16;
        raw_bits += shift + u16::from(*value != 0);
        highest = highest.max(high);
    }
    u32::from(raw_bits) + if highest < ESCAPE as i16 { 0 } else { escape_bits(scales, values) }
}

#[cold]
fn escape_bits(scales: &[u16], values: &[i16]) -> u32 {
    let large = scales.iter().zip(values).filter(|(_, value)| value.unsigned_abs() >= ESCAPE);
    large
        .filter_map(|(&scale, value)| (value.unsigned_abs() >> split(scale).0).checked_sub(ESCAPE))
        .map(|excess| 2 * (excess + 1).ilog2() + 1)
        .sum()
}

impl Codebook {
    pub(super) const fn new(rows: [Row; ROWS]) -> Self {
        let (mut costs, mut cell) = ([0; ROWS * SYMBOLS], 0);
        while cell < costs.len() {
            let (row, symbol) = (&rows[cell / SYMBOLS], cell % SYMBOLS);
            costs[cell] = cost_of(row[symbol + 1] - row[symbol]);
            cell += 1;
        }
        Self { rows, costs }
    }

    /// What `values` cost, rounded up. `cells` is scratch space.
    pub(super) fn cost(&self, scales: &[u16], values: &[i16], cells: &mut [Cell]) -> u32 {
        if !HAS_VECTORS {
            return scales
                .iter()
                .zip(values)
                .map(|(&scale, &value)| self.cost_of(scale, value))
                .sum();
        }
        let raw_bits = classify(scales, values, cells);
        let symbols =
            cells[..values.len()].iter().map(|&cell| u32::from(self.costs[usize::from(cell)]));
        symbols.sum::<u32>() + (raw_bits << COST_BITS)
    }

    #[inline(always)]
    fn cost_of(&self, scale: u16, value: i16) -> u32 {
        let (row, magnitude) = (usize::from(scale), usize::from(value.unsigned_abs()));
        let (cell, raw_bits) = if row < ROWS && magnitude < ESCAPE.into() {
            (row * SYMBOLS + magnitude, u32::from(value != 0))
        } else {
            let mut cell = [0];
            let raw_bits = classify(&[scale], &[value], &mut cell);
            (cell[0].into(), raw_bits)
        };
        u32::from(self.costs[cell]) + (raw_bits << COST_BITS)
    }

    #[inline(always)]
    pub(super) fn put(&self, coder: &mut RangeEncoder, scale: u16, value: i16) {
        if !HAS_VECTORS
            && value == 0
            && let Some(row) = self.rows.get(usize::from(scale))
        {
            return coder.put(0, row[1]);
        }
        let ((shift, row), magnitude) = (split(scale), value.unsigned_abs());
        let (row, high) = (&self.rows[usize::from(row)], magnitude >> shift);
        if high < ESCAPE {
            coder.put(row[usize::from(high)], row[usize::from(high) + 1]);
        } else {
            coder.put(row[SYMBOLS - 1], row[SYMBOLS]);
            let number = u32::from(high - ESCAPE) + 1;
            let bits = number.ilog2();
            coder.put_raw(1 << bits | (number - (1 << bits)) << (bits + 1), 2 * bits + 1);
        }
        let low_bits = u32::from(magnitude ^ high << shift);
        let sign = u32::from(value < 0) << shift;
        coder.put_raw(low_bits | sign, u32::from(shift) + u32::from(magnitude != 0));
    }

    /// Magnitudes that no encoder sends are cut to [`MAX_MAGNITUDE`].
    #[inline(always)]
    pub(super) fn take(&self, coder: &mut RangeDecoder, scale: u16) -> i16 {
        let (shift, row) = split(scale);
        let (mut high, shift) = (coder.take(&self.rows[usize::from(row)]) as u32, u32::from(shift));
        if high | shift == 0 {
            return 0;
        }
        if high == ESCAPE.into() {
            let bits = coder.peek_raw().trailing_zeros().min(MAX_ESCAPE_BITS);
            coder.skip_raw(bits + 1);
            high += (1 << bits) - 1 + coder.take_raw(bits);
        }
        let raw = coder.peek_raw();
        let magnitude = (high << shift | raw & ((1 << shift) - 1)).min(MAX_MAGNITUDE.into());
        coder.skip_raw(shift + u32::from(magnitude != 0));
        let negative = (raw >> shift & 1) as i16;
        (magnitude as i16 ^ -negative) + negative
    }
}

/// What a symbol costs whose part is `width` wide, rounded up.
const fn cost_of(width: u16) -> u16 {
    // Each squaring of the mantissa yields one more bit of its logarithm.
    let (mut log, mut mantissa, mut bit) =
        (width.ilog2(), (width as u64) << (30 - width.ilog2()), 0);
    while bit < COST_BITS {
        mantissa = (mantissa * mantissa) >> 30;
        let digit = (mantissa >> 31) as u32;
        (log, mantissa, bit) = (2 * log + digit, mantissa >> digit, bit + 1);
    }
    ((PROBABILITY_BITS << COST_BITS) - log) as u16
}
