//! The classic network's weights as bytes: 20-bit two's complement, most significant bit first.

use gaussip_rbf::Profile;

const WEIGHT_BITS: usize = 20;
const MAX_WEIGHT: i32 = (1 << (WEIGHT_BITS - 1)) - 1;
/// Two weights fill a whole number of bytes.
const PAIR_BYTES: usize = 2 * WEIGHT_BITS / 8;

/// Weights in the first of a tick's two packets. The second has the rest.
pub const fn part_weights(profile: Profile) -> usize {
    profile.weights().div_ceil(2)
}

pub(crate) const fn packed_bytes(weights: usize) -> usize {
    (weights * WEIGHT_BITS).div_ceil(8)
}

/// Bits left over in `bytes` are zero.
pub(crate) fn pack(weights: &[f32], bytes: &mut [u8]) {
    bytes.fill(0);
    for (pair, bytes) in weights.chunks(2).zip(bytes.chunks_mut(PAIR_BYTES)) {
        let mut bits = 0;
        for (index, &weight) in pair.iter().enumerate() {
            let weight = i64::from((weight as i32).clamp(-MAX_WEIGHT - 1, MAX_WEIGHT));
            bits |= (weight as u64) << (64 - WEIGHT_BITS) >> (index * WEIGHT_BITS);
        }
        bytes.copy_from_slice(&bits.to_be_bytes()[..bytes.len()]);
    }
}

/// Reads as many `weights` as `bytes` holds, as integers with 16 fraction bits.
pub fn unpack(bytes: &[u8], weights: &mut [f32]) {
    for (pair, bytes) in weights.chunks_mut(2).zip(bytes.chunks(PAIR_BYTES)) {
        let mut word = [0; 8];
        word[..bytes.len()].copy_from_slice(bytes);
        let bits = i64::from_be_bytes(word);
        for (index, weight) in pair.iter_mut().enumerate() {
            *weight = (bits << (index * WEIGHT_BITS) >> (64 - WEIGHT_BITS)) as i32 as f32;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn weights_are_packed_most_significant_bit_first() {
        let weights = [0x12345 as f32, -1.0, -524_288.0];
        let mut bytes = [0xAA; packed_bytes(3)];
        pack(&weights, &mut bytes);
        assert_eq!(bytes, [0x12, 0x34, 0x5F, 0xFF, 0xFF, 0x80, 0x00, 0x00]);

        let mut unpacked = [0.0; 3];
        unpack(&bytes, &mut unpacked);
        assert_eq!(unpacked, weights);
    }
}
