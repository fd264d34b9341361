//! A range coder for frames of a fixed size.
//!
//! The frame is one big-endian fraction, continued with zeros. Symbols whose information adds up
//! to no more than the frame's bits always fit: there is no terminator and no padding.

/// Probabilities are counted in units of 2^-15.
pub(super) const PROBABILITY_BITS: u32 = 15;

const WORD_BITS: u32 = 32;
const WORD_BYTES: usize = 4;

/// Narrows an interval symbol by symbol, and writes out its settled digits.
pub(super) struct RangeEncoder<'a> {
    bytes: &'a mut [u8],
    /// Bytes shifted out of `low`, including those past the frame's end.
    shifted: usize,
    low: u64,
    /// At least 2^32 between symbols.
    range: u64,
}

impl<'a> RangeEncoder<'a> {
    pub(super) fn new(bytes: &'a mut [u8]) -> Self {
        bytes.fill(0);
        Self { bytes, shifted: 0, low: 0, range: u64::MAX }
    }

    /// Codes the part from `start` to `end` of 2^`bits`.
    #[inline(always)]
    pub(super) fn put(&mut self, start: u32, end: u32, bits: u32) {
        let unit = self.range >> bits;
        self.raise(unit * u64::from(start));
        self.range = unit * u64::from(end - start);
        if self.range >> WORD_BITS == 0 {
            self.shift();
            self.range <<= WORD_BITS;
        }
    }

    /// Codes `value` in `bits` bits, at most 16.
    #[inline(always)]
    pub(super) fn put_bits(&mut self, value: u32, bits: u32) {
        self.put(value, value + 1, bits);
    }

    /// Whole bits still free; negative once the frame has overflowed.
    #[inline(always)]
    pub(super) fn spare_bits(&self) -> i32 {
        spare_bits(self.bytes.len(), self.shifted, self.range)
    }

    /// Writes the first fraction of the frame's length that lies in the interval.
    pub(super) fn finish(mut self) {
        let kept_bits = 8 * self.bytes.len().saturating_sub(self.shifted) as u32;
        self.raise(u64::MAX.checked_shr(kept_bits).unwrap_or(0));
        self.shift();
        self.shift();
    }

    #[inline(always)]
    fn raise(&mut self, amount: u64) {
        let carry;
        (self.low, carry) = self.low.overflowing_add(amount);
        if carry {
            for byte in self.bytes.iter_mut().take(self.shifted).rev() {
                *byte = byte.wrapping_add(1);
                if *byte != 0 {
                    break;
                }
            }
        }
    }

    #[inline(always)]
    fn shift(&mut self) {
        let word = ((self.low >> WORD_BITS) as u32).to_be_bytes();
        for (byte, digit) in self.bytes.iter_mut().skip(self.shifted).zip(word) {
            *byte = digit;
        }
        self.shifted += WORD_BYTES;
        self.low <<= WORD_BITS;
    }
}

/// Follows the encoder's intervals. Any bytes decode to some symbols.
pub(super) struct RangeDecoder<'a> {
    bytes: &'a [u8],
    shifted: usize,
    /// The fraction's distance from the interval's low end.
    offset: u64,
    range: u64,
}

impl<'a> RangeDecoder<'a> {
    pub(super) fn new(bytes: &'a [u8]) -> Self {
        let offset = word(bytes, 0) << WORD_BITS | word(bytes, WORD_BYTES);
        Self { bytes, shifted: 0, offset, range: u64::MAX }
    }

    /// Where the fraction lies among 2^`bits` parts of the interval.
    #[inline(always)]
    pub(super) fn peek(&self, bits: u32) -> u32 {
        (self.offset / (self.range >> bits)).min((1 << bits) - 1) as u32
    }

    /// Moves on into the part from `start` to `end` of 2^`bits`, which holds the fraction.
    #[inline(always)]
    pub(super) fn take(&mut self, start: u32, end: u32, bits: u32) {
        let unit = self.range >> bits;
        self.offset -= unit * u64::from(start);
        self.range = unit * u64::from(end - start);
        if self.range >> WORD_BITS == 0 {
            self.shifted += WORD_BYTES;
            self.offset = self.offset << WORD_BITS | word(self.bytes, self.shifted + WORD_BYTES);
            self.range <<= WORD_BITS;
        }
    }

    #[inline(always)]
    pub(super) fn take_bits(&mut self, bits: u32) -> u32 {
        let value = self.peek(bits);
        self.take(value, value + 1, bits);
        value
    }

    /// Equal to the encoder's [`RangeEncoder::spare_bits`] after the same symbols.
    #[inline(always)]
    pub(super) fn spare_bits(&self) -> i32 {
        spare_bits(self.bytes.len(), self.shifted, self.range)
    }
}

#[inline(always)]
fn spare_bits(length: usize, shifted: usize, range: u64) -> i32 {
    8 * (length as i32 - shifted as i32) - 1 - range.leading_zeros() as i32
}

#[inline(always)]
fn word(bytes: &[u8], at: usize) -> u64 {
    (at..at + WORD_BYTES).fold(0, |word, i| word << 8 | u64::from(*bytes.get(i).unwrap_or(&0)))
}
