//! Codes signed integers whose expected size both ends know.
//!
//! That size is a *scale*: 4 log2(root mean square, in quantiser steps) + 16, and at least 0. It
//! picks a row of probabilities for the magnitude. Above the last row, low bits go out raw.

use super::range::{PROBABILITY_BITS, RangeDecoder, RangeEncoder};

/// Rows in a codebook, a quarter of an octave apart.
pub(super) const ROWS: usize = 24;
/// The highest scale.
pub(super) const MAX_SCALE: u8 = 63;
/// Symbols in a row. The last stands for itself and everything above.
pub(super) const SYMBOLS: usize = 16;
/// The highest magnitude that the encoder sends.
pub(super) const MAX_MAGNITUDE: u16 = 32_767;
/// Costs are counted in units of 2^-12 bits.
pub(super) const COST_BITS: u32 = 12;

const ESCAPE: u32 = SYMBOLS as u32 - 1;
/// The longest prefix of an escape's Exp-Golomb code.
const MAX_ESCAPE_BITS: u32 = 15;

/// Cumulative probabilities, from 0 to 2^15.
pub(super) type Row = [u16; SYMBOLS + 1];

/// A row for each scale.
#[derive(Clone)]
pub(super) struct Codebook(pub(super) [Row; ROWS]);

/// How magnitudes are split at one scale.
#[derive(Clone, Copy)]
pub(super) struct Split {
    pub(super) row: usize,
    /// Low bits that go out raw.
    pub(super) shift: u32,
}

impl Split {
    #[inline(always)]
    pub(super) fn at(scale: u8) -> Self {
        let shift = scale.saturating_sub(ROWS as u8 - 4) / 4;
        Self { row: usize::from(scale - 4 * shift), shift: shift.into() }
    }

    #[inline(always)]
    pub(super) fn symbol(self, magnitude: u32) -> usize {
        (magnitude >> self.shift).min(ESCAPE) as usize
    }

    /// The raw bits that follow the symbol: escape, low bits and sign.
    #[inline(always)]
    pub(super) fn raw_bits(self, magnitude: u32) -> u32 {
        let escape = (magnitude >> self.shift).checked_sub(ESCAPE);
        escape.map_or(0, |excess| 2 * (excess + 1).ilog2() + 1)
            + self.shift
            + u32::from(magnitude != 0)
    }
}

impl Codebook {
    #[inline(always)]
    pub(super) fn put(&self, coder: &mut RangeEncoder, scale: u8, value: i16) {
        let (split, magnitude) = (Split::at(scale), u32::from(value.unsigned_abs()));
        let (row, symbol) = (&self.0[split.row], split.symbol(magnitude));
        coder.put(row[symbol], row[symbol + 1]);
        if let Some(excess) = (magnitude >> split.shift).checked_sub(ESCAPE) {
            let bits = (excess + 1).ilog2();
            coder.put_raw(1 << bits | (excess + 1 - (1 << bits)) << (bits + 1), 2 * bits + 1);
        }
        let low_bits = magnitude & ((1 << split.shift) - 1);
        let sign = u32::from(value < 0) << split.shift;
        coder.put_raw(low_bits | sign, split.shift + u32::from(magnitude != 0));
    }

    /// Magnitudes that no encoder sends are cut to [`MAX_MAGNITUDE`].
    #[inline(always)]
    pub(super) fn take(&self, coder: &mut RangeDecoder, scale: u8) -> i16 {
        let split = Split::at(scale);
        let mut high = coder.take(&self.0[split.row]) as u32;
        if high | split.shift == 0 {
            return 0;
        }
        if high == ESCAPE {
            let mut bits = 0;
            while bits < MAX_ESCAPE_BITS && coder.take_raw(1) == 0 {
                bits += 1;
            }
            high += (1 << bits) - 1 + coder.take_raw(bits);
        }
        let magnitude =
            (high << split.shift | coder.take_raw(split.shift)).min(MAX_MAGNITUDE.into());
        let negative = coder.take_raw(u32::from(magnitude != 0)) as i16;
        (magnitude as i16 ^ -negative) + negative
    }

    /// What each symbol costs, rounded up.
    pub(super) const fn cost(&self, row: usize, symbol: usize) -> u32 {
        let width = (self.0[row][symbol + 1] - self.0[row][symbol]) as u64;
        // Each squaring of the mantissa yields one more bit of its logarithm.
        let (mut log, mut mantissa, mut bit) = (width.ilog2(), width << (30 - width.ilog2()), 0);
        while bit < COST_BITS {
            mantissa = (mantissa * mantissa) >> 30;
            let digit = (mantissa >> 31) as u32;
            (log, mantissa, bit) = (2 * log + digit, mantissa >> digit, bit + 1);
        }
        (PROBABILITY_BITS << COST_BITS) - log
    }
}

/// The cost of each symbol in each of `BOOKS` codebooks, laid out to be added up side by side.
#[derive(Clone)]
pub(super) struct Costs<const BOOKS: usize>([[[u32; BOOKS]; SYMBOLS]; ROWS]);

impl<const BOOKS: usize> Costs<BOOKS> {
    pub(super) const fn new(books: &[Codebook; BOOKS]) -> Self {
        let (mut costs, mut cell) = ([[[0; BOOKS]; SYMBOLS]; ROWS], 0);
        while cell < ROWS * SYMBOLS * BOOKS {
            let (row, symbol, book) =
                (cell / BOOKS / SYMBOLS, cell / BOOKS % SYMBOLS, cell % BOOKS);
            costs[row][symbol][book] = books[book].cost(row, symbol);
            cell += 1;
        }
        Self(costs)
    }

    /// The codebook that codes `values` in the fewest bits, and that cost.
    #[inline]
    pub(super) fn cheapest(&self, scales: &[u8], values: &[i16]) -> (usize, u32) {
        let (mut sums, mut raw_bits) = ([0; BOOKS], 0);
        for (&scale, value) in scales.iter().zip(values) {
            let (split, magnitude) = (Split::at(scale), u32::from(value.unsigned_abs()));
            let costs = &self.0[split.row][split.symbol(magnitude)];
            sums = core::array::from_fn(|book| sums[book] + costs[book]);
            raw_bits += split.raw_bits(magnitude);
        }
        let book = (0..BOOKS).min_by_key(|&book| sums[book]).unwrap_or(0);
        (book, sums[book] + (raw_bits << COST_BITS))
    }
}
