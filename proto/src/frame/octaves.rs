//! Logarithms to base 2 in fixed point, where 256 is one octave (6.02 dB).

/// One octave.
pub(super) const OCTAVE: i16 = 256;

const MANTISSA_BITS: u32 = f32::MANTISSA_DIGITS - 1;
const ONE: u32 = 1f32.to_bits();

/// Bends a straight line from one power of two to the next to within 0.3 % of the exponential.
const BEND: f32 = 0.343_75;

/// 2 to the power of `level` / 256, as the format defines it.
#[inline(always)]
pub(super) fn amplitude(level: i16) -> f32 {
    let whole = f32::from_bits(ONE.wrapping_add_signed(i32::from(level >> 8) << MANTISSA_BITS));
    let part = f32::from(level & 0xFF) * (1.0 / 256.0);
    whole * (1.0 + part * (1.0 - BEND + BEND * part))
}

/// The level of the square root of `power`, which must be positive, to within 0.05 dB.
#[inline(always)]
pub(super) fn level_of_power(power: f32) -> i16 {
    let straight = (power.to_bits() as i32 - ONE as i32) >> (MANTISSA_BITS - 8);
    let part = straight & 0xFF;
    ((straight + ((part * (256 - part) * (BEND * 256.0) as i32) >> 16) + 1) >> 1) as i16
}
