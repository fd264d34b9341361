//! Logarithms to base 2 in fixed point, where 256 is one octave (6.02 dB).

/// One octave.
pub(super) const OCTAVE: i16 = 256;

/// Where a level's lowest bit lies in a floating-point number.
const LEVEL_SHIFT: u32 = f32::MANTISSA_DIGITS - 1 - OCTAVE.ilog2();
const ONE: i32 = 1f32.to_bits() as i32;

/// The format's exponential: 2 to the power of `level` / 256 at whole octaves, and a straight line
/// between them. It is at most 0.5 dB high, which costs nothing since both ends use it.
#[inline(always)]
pub(super) fn amplitude(level: i16) -> f32 {
    f32::from_bits((i32::from(level) << LEVEL_SHIFT).wrapping_add(ONE) as u32)
}

/// The level of the square root of `power`, which must be positive, to within 0.05 dB.
#[inline(always)]
pub(super) fn level_of_power(power: f32) -> i16 {
    /// Bends a straight line from one power of two to the next into the logarithm, in 1/256.
    const BEND: i32 = 88;
    let straight = (power.to_bits() as i32 - ONE) >> LEVEL_SHIFT;
    let part = straight & 0xFF;
    ((straight + ((part * (256 - part) * BEND) >> 16) + 1) >> 1) as i16
}
