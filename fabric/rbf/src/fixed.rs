//! The fixed-point numbers that the exact networks and the FPGA compute with.

use crate::Profile;

/// Bits in a number of the carrier profiles: the wide operand of a DSP48.
pub(crate) const CARRIER_BITS: u32 = 25;
/// Fraction bits in a number of the carrier profiles, below one 16-bit step.
pub(crate) const CARRIER_FRACTION: u32 = 4;
/// Bits in a number of the published network.
pub(crate) const CLASSIC_BITS: u32 = 20;
/// Fraction bits in a number of the published network, where full scale is 1.
pub(crate) const CLASSIC_FRACTION: u32 = 16;
/// The shift that makes a 16-bit sample a number of the published network.
pub(crate) const CLASSIC_SAMPLE_SHIFT: u32 = CLASSIC_FRACTION - 15;

/// Converts between a profile's integers and the units of [`Network`](crate::Network).
#[derive(Clone, Copy, Debug)]
pub struct FixedPoint {
    bits: u32,
    weight_one: f32,
    sample_one: f32,
}

impl FixedPoint {
    /// The number format of `profile`.
    pub const fn of(profile: Profile) -> Self {
        match profile {
            Profile::Speech | Profile::Music => {
                let one = (1 << CARRIER_FRACTION) as f32;
                Self { bits: CARRIER_BITS, weight_one: one, sample_one: one }
            }
            Profile::Classic(_) => {
                let sample_one = (1 << CLASSIC_SAMPLE_SHIFT) as f32;
                Self { bits: CLASSIC_BITS, weight_one: 1.0, sample_one }
            }
        }
    }

    /// The integer nearest to `weight`. One out of range saturates, and NaN gives zero.
    pub fn quantise(self, weight: f32) -> i32 {
        saturate(libm::roundf(weight * self.weight_one) as i64, self.bits)
    }

    /// The value of a trained weight.
    pub fn weight(self, integer: i32) -> f32 {
        integer as f32 / self.weight_one
    }

    /// The value of a synthesised sample, in 16-bit steps.
    pub fn sample(self, integer: i32) -> f32 {
        integer as f32 / self.sample_one
    }
}

/// Drops `fraction` bits, rounding halves up.
pub(crate) const fn round(value: i64, fraction: u32) -> i64 {
    (value + (1 << (fraction - 1))) >> fraction
}

/// Clamps to the range of a signed number of `bits` bits.
pub(crate) fn saturate(value: i64, bits: u32) -> i32 {
    let limit = 1 << (bits - 1);
    if (-limit..limit).contains(&value) {
        return value as i32;
    }
    // A branch keeps the comparisons off the delta rule's chain of dependent operations.
    core::hint::cold_path();
    value.clamp(-limit, limit - 1) as i32
}
