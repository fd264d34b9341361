//! A range coder for frames of a fixed size.
//!
//! Symbols narrow an interval that the frame, read as one big-endian fraction, must lie in. Raw
//! bits grow from the frame's last bit backwards. Whatever adds up to no more than the frame's bits
//! fits: there is no terminator and no padding.

use super::MAX_BYTES;

/// Probabilities are counted in units of 2^-15.
pub(super) const PROBABILITY_BITS: u32 = 15;

const WORD_BITS: u32 = 32;
const WORD_BYTES: usize = 4;

/// Room on both sides of the frame, so that whole words can be read and written at its edges.
const MARGIN: usize = 8;

/// A frame between margins of zeros.
pub(super) struct Padded([u8; MARGIN + MAX_BYTES + MARGIN]);

impl Padded {
    pub(super) fn new(frame: &[u8]) -> Self {
        let mut bytes = [0; _];
        bytes[MARGIN..][..frame.len()].copy_from_slice(frame);
        Self(bytes)
    }

    pub(super) fn frame(&self, length: usize) -> &[u8] {
        &self.0[MARGIN..][..length]
    }

    /// The eight bytes that end `end` bytes into the frame. Past the margin there are only zeros.
    #[inline(always)]
    fn read(&self, end: usize) -> u64 {
        self.0.get(end..).and_then(<[u8]>::first_chunk).map_or(0, |&b| u64::from_be_bytes(b))
    }

    /// Writes past the margin come from a frame that has overflowed, and are dropped.
    #[inline(always)]
    fn write(&mut self, end: usize, value: u64) {
        if let Some(bytes) = self.0.get_mut(end..).and_then(<[u8]>::first_chunk_mut) {
            *bytes = value.to_be_bytes();
        }
    }

    /// Adds one to the number formed by the frame's first `length` bytes.
    #[cold]
    fn carry(&mut self, length: usize) {
        for byte in self.0.iter_mut().take(MARGIN + length).rev() {
            *byte = byte.wrapping_add(1);
            if *byte != 0 {
                break;
            }
        }
    }
}

/// What encoder and decoder both know after the same symbols.
struct Progress {
    length: usize,
    /// Bytes that the interval has moved past.
    shifted: usize,
    /// The interval's width, at least 2^32 between symbols.
    range: u64,
    raw_bits: u32,
}

impl Progress {
    fn new(length: usize) -> Self {
        Self { length, shifted: 0, range: u64::MAX, raw_bits: 0 }
    }

    /// Bits between the shifted bytes and the raw bits.
    #[inline(always)]
    fn open_bits(&self) -> i32 {
        8 * (self.length as i32 - self.shifted as i32) - self.raw_bits as i32
    }

    #[inline(always)]
    fn spare_bits(&self) -> i32 {
        self.open_bits() - 1 - self.range.leading_zeros() as i32
    }

    /// Where the bytes end that hold the next raw bit in their last byte.
    #[inline(always)]
    fn raw_end(&self) -> usize {
        self.length.wrapping_sub(self.raw_bits as usize / 8)
    }
}

/// Narrows the interval symbol by symbol, and writes out its settled digits.
pub(super) struct RangeEncoder<'a> {
    bytes: &'a mut Padded,
    progress: Progress,
    low: u64,
    /// Raw bits that are not yet written, and how many there are.
    pending: (u64, u32),
}

impl<'a> RangeEncoder<'a> {
    /// `bytes` must be all zeros.
    pub(super) fn new(bytes: &'a mut Padded, length: usize) -> Self {
        Self { bytes, progress: Progress::new(length), low: 0, pending: (0, 0) }
    }

    /// Codes the part from `start` to `end` of 2^[`PROBABILITY_BITS`].
    #[inline(always)]
    pub(super) fn put(&mut self, start: u16, end: u16) {
        let unit = self.progress.range >> PROBABILITY_BITS;
        self.raise(unit * u64::from(start));
        self.progress.range = unit * u64::from(end - start);
        if self.progress.range >> WORD_BITS == 0 {
            self.progress.shifted += WORD_BYTES;
            let end = self.progress.shifted;
            self.bytes.write(end, self.bytes.read(end) | self.low >> WORD_BITS);
            self.low <<= WORD_BITS;
            self.progress.range <<= WORD_BITS;
        }
    }

    /// Adds `value`, which has at most `bits` bits, to the raw bits. `bits` is at most 32.
    #[inline(always)]
    pub(super) fn put_raw(&mut self, value: u32, bits: u32) {
        self.pending = (self.pending.0 | u64::from(value) << self.pending.1, self.pending.1 + bits);
        if self.pending.1 >= WORD_BITS {
            self.flush_raw(WORD_BITS);
        }
    }

    /// Whole bits still free; negative once the frame has overflowed.
    #[inline(always)]
    pub(super) fn spare_bits(&self) -> i32 {
        self.progress.spare_bits() - self.pending.1 as i32
    }

    /// Writes the first fraction in the interval that ends in the raw bits.
    #[inline(always)]
    pub(super) fn finish(mut self) {
        self.flush_raw(self.pending.1);
        let end = self.progress.shifted + size_of::<u64>();
        let fixed = u64::MAX.checked_shr(self.progress.open_bits() as u32).unwrap_or(0);
        self.raise(self.bytes.read(end).wrapping_sub(self.low) & fixed);
        self.bytes.write(end, self.low);
    }

    #[inline(always)]
    fn flush_raw(&mut self, bits: u32) {
        let end = self.progress.raw_end();
        self.bytes.write(end, self.bytes.read(end) | u64::from(self.pending.0 as u32));
        self.pending = (self.pending.0 >> bits, self.pending.1 - bits);
        self.progress.raw_bits += bits;
    }

    #[inline(always)]
    fn raise(&mut self, amount: u64) {
        let carry;
        (self.low, carry) = self.low.overflowing_add(amount);
        if carry {
            self.bytes.carry(self.progress.shifted);
        }
    }
}

/// Follows the encoder's intervals. Any bytes decode to some symbols.
pub(super) struct RangeDecoder<'a> {
    bytes: &'a Padded,
    progress: Progress,
    /// The fraction's distance from the interval's low end.
    offset: u64,
}

impl<'a> RangeDecoder<'a> {
    pub(super) fn new(bytes: &'a Padded, length: usize) -> Self {
        Self { bytes, progress: Progress::new(length), offset: bytes.read(size_of::<u64>()) }
    }

    /// Takes the symbol whose part holds the fraction. Symbol `s` has the part from `bounds[s]` to
    /// `bounds[s + 1]`; the first bound is 0, and the last is 2^[`PROBABILITY_BITS`].
    #[inline(always)]
    pub(super) fn take<const BOUNDS: usize>(&mut self, bounds: &[u16; BOUNDS]) -> usize {
        let unit = self.progress.range >> PROBABILITY_BITS;
        let (mut symbol, mut start, mut end) = (0, 0, unit * u64::from(bounds[1]));
        while self.offset >= end && symbol < BOUNDS - 2 {
            symbol += 1;
            (start, end) = (end, unit * u64::from(bounds[symbol + 1]));
        }
        self.offset -= start;
        self.progress.range = end - start;
        if self.progress.range >> WORD_BITS == 0 {
            self.progress.shifted += WORD_BYTES;
            let word = self.bytes.read(self.progress.shifted + size_of::<u64>()) as u32;
            self.offset = self.offset << WORD_BITS | u64::from(word);
            self.progress.range <<= WORD_BITS;
        }
        symbol
    }

    /// Takes `bits` raw bits, at most 31.
    #[inline(always)]
    pub(super) fn take_raw(&mut self, bits: u32) -> u32 {
        let raw = self.peek_raw();
        self.skip_raw(bits);
        raw & ((1 << bits) - 1)
    }

    /// The next 32 raw bits, the first in the lowest place.
    #[inline(always)]
    pub(super) fn peek_raw(&self) -> u32 {
        (self.bytes.read(self.progress.raw_end()) >> (self.progress.raw_bits % 8)) as u32
    }

    #[inline(always)]
    pub(super) fn skip_raw(&mut self, bits: u32) {
        self.progress.raw_bits += bits;
    }

    /// Equal to [`RangeEncoder::spare_bits`] after the same symbols.
    #[inline(always)]
    pub(super) fn spare_bits(&self) -> i32 {
        self.progress.spare_bits()
    }
}

#[cfg(test)]
mod tests {
    use std::vec::Vec;

    use super::*;

    #[test]
    fn whatever_leaves_no_negative_spare_comes_back() {
        const BOUNDS: [u16; 5] = [0, 1, 30_000, 32_767, 32_768];
        let mut random = fastrand::Rng::with_seed(7);
        for round in 0..5_000 {
            let length = random.usize(8..=MAX_BYTES);
            let mut bytes = Padded::new(&[]);
            let mut encoder = RangeEncoder::new(&mut bytes, length);
            let mut sent = Vec::new();
            while encoder.spare_bits() > 24 {
                let (symbol, bits) = (random.usize(..4), random.u32(..=8));
                let raw = random.u32(..1 << bits);
                encoder.put(BOUNDS[symbol], BOUNDS[symbol + 1]);
                encoder.put_raw(raw, bits);
                sent.push((symbol, bits, raw));
            }
            let last_bits = encoder.spare_bits() as u32;
            let last = random.u32(..1 << last_bits);
            encoder.put_raw(last, last_bits);
            encoder.finish();

            let bytes = Padded::new(bytes.frame(length));
            let mut decoder = RangeDecoder::new(&bytes, length);
            for (symbol, bits, raw) in sent {
                assert_eq!(
                    (decoder.take(&BOUNDS), decoder.take_raw(bits)),
                    (symbol, raw),
                    "{round}"
                );
            }
            assert_eq!((decoder.take_raw(last_bits), decoder.spare_bits()), (last, 0), "{round}");
        }
    }
}
