//! The network in exact integers: the RTL's reference, bit for bit.
//!
//! The carrier profiles train by one batch step of the delta rule, from weights of zero and with
//! a coefficient of one: `w[k] = sum of E[i] basis(k, i)`, where the error `E` is still the input.
//! The basis is orthonormal, so that step lands on the least-squares weights.
//!
//! The carriers are symmetric about the middle of each overlap. So a block is first *folded* to
//! one frame, where training and synthesis are the same square matrix product. No multiplication
//! has operands over 25 and 18 bits.

use crate::classic::ClassicNetwork;
use crate::fixed::{CARRIER_BITS, CARRIER_FRACTION, round, saturate};
use crate::math::{cos_sin, sqrt};
use crate::profile::FULL_FRAME_SAMPLES;
use crate::{FixedPoint, Network, Profile, window_rise};

/// Fraction bits of the cosines and the window.
const TABLE_FRACTION: u32 = 16;
/// Fraction bits of the scale, which undo those that a sum of products drops.
const SCALE_FRACTION: u32 = TABLE_FRACTION + CARRIER_FRACTION;
const QUARTER: usize = FULL_FRAME_SAMPLES;

/// The constants of the carrier profiles. The RTL's tables are generated from them.
#[derive(Debug)]
pub struct CarrierTables {
    /// `cos(pi (2i + 1) / 1920)`: a quarter of a period, with 16 fraction bits.
    pub cosines: [i32; QUARTER],
    /// The rise of the `speech` window, with 16 fraction bits.
    pub speech_window: [i32; Profile::Speech.overlap_samples()],
    /// The rise of the `music` window, with 16 fraction bits.
    pub music_window: [i32; Profile::Music.overlap_samples()],
}

/// The one set of tables.
pub static CARRIER_TABLES: CarrierTables =
    CarrierTables { cosines: cosines(), speech_window: window(), music_window: window() };

impl CarrierTables {
    /// `sqrt(2 / N)` for a profile with N weights, with 20 fraction bits.
    pub const fn scale(profile: Profile) -> i32 {
        fixed(sqrt(2.0 / profile.weights() as f64), SCALE_FRACTION)
    }

    /// `cos(pi odd / 1920)`.
    fn cosine(&self, odd: usize) -> i32 {
        let (quadrant, index) = (odd / 2 / QUARTER % 4, odd / 2 % QUARTER);
        let value = self.cosines[if quadrant % 2 == 0 { index } else { QUARTER - 1 - index }];
        if matches!(quadrant, 0 | 3) { value } else { -value }
    }
}

/// The network in the integers that the FPGA uses.
#[derive(Clone, Debug)]
pub struct ExactNetwork {
    profile: Profile,
    classic: Option<ClassicNetwork>,
    /// The last block that was trained, folded.
    folded: [i32; FULL_FRAME_SAMPLES],
}

impl ExactNetwork {
    /// A network that has seen no samples.
    pub fn new(profile: Profile) -> Self {
        Self { profile, classic: ClassicNetwork::of(profile), folded: [0; FULL_FRAME_SAMPLES] }
    }

    /// The sum of the absolute training errors, for debugging.
    ///
    /// With carriers it covers the last block, folded, in 1/16 steps, and is only rounding.
    /// For `classic` it is [`ClassicTrainer::error`](crate::ClassicTrainer::error).
    pub fn error(&self) -> u32 {
        if let Some(classic) = &self.classic {
            return classic.error();
        }
        let outputs = self.transform(&self.transform(&self.folded));
        let errors = self.folded.iter().zip(outputs).map(|(input, output)| input.abs_diff(output));
        errors.fold(0, u32::wrapping_add)
    }

    /// Multiplies by the carriers: `sqrt(2/N) cos(pi/N (j + 1/2) (k + 1/2))`, its own inverse.
    fn transform(&self, inputs: &[i32]) -> [i32; FULL_FRAME_SAMPLES] {
        let size = self.profile.weights();
        let scale = i64::from(CarrierTables::scale(self.profile));
        let mut outputs = [0; FULL_FRAME_SAMPLES];
        for (k, output) in outputs[..size].iter_mut().enumerate() {
            let frequency = QUARTER / size * (2 * k + 1);
            let products = inputs[..size].iter().enumerate().map(|(j, &input)| {
                i64::from(input) * i64::from(CARRIER_TABLES.cosine(frequency * (2 * j + 1)))
            });
            let sum = saturate(round(products.sum(), SCALE_FRACTION), CARRIER_BITS);
            *output = saturate(round(i64::from(sum) * scale, TABLE_FRACTION), CARRIER_BITS);
        }
        outputs
    }

    /// Where sample `index` of a block folds to, and its window with the sign of the fold.
    fn tap(&self, index: usize) -> (usize, i64) {
        let (size, half) = (self.profile.weights(), self.profile.overlap_samples() / 2);
        let rise: &[i32] = match self.profile {
            Profile::Speech => &CARRIER_TABLES.speech_window,
            _ => &CARRIER_TABLES.music_window,
        };
        let from_edge = index.min(self.profile.block_samples() - 1 - index);
        let window = rise.get(from_edge).map_or(1 << TABLE_FRACTION, |&rise| i64::from(rise));
        if index < half {
            (size - half + index, window)
        } else if index < size + half {
            (size + half - 1 - index, -window)
        } else {
            (index - size - half, -window)
        }
    }
}

impl Network for ExactNetwork {
    fn reset(&mut self, profile: Profile) {
        *self = Self::new(profile);
    }

    fn train(&mut self, block: &[i16], weights: &mut [f32]) {
        if let Some(classic) = &mut self.classic {
            return classic.train(block, weights);
        }
        assert_eq!(block.len(), self.profile.block_samples());
        assert_eq!(weights.len(), self.profile.weights());
        let mut sums = [0; FULL_FRAME_SAMPLES];
        for (index, &sample) in block.iter().enumerate() {
            let (folded, window) = self.tap(index);
            sums[folded] += i64::from(sample) * window;
        }
        self.folded = sums.map(|sum| round(sum, TABLE_FRACTION - CARRIER_FRACTION) as i32);
        for (weight, trained) in weights.iter_mut().zip(self.transform(&self.folded)) {
            *weight = FixedPoint::of(self.profile).weight(trained);
        }
    }

    fn synthesise(&mut self, weights: &[f32], block: &mut [f32]) {
        if let Some(classic) = &self.classic {
            return classic.synthesise(weights, block);
        }
        assert_eq!(weights.len(), self.profile.weights());
        assert_eq!(block.len(), self.profile.block_samples());
        let format = FixedPoint::of(self.profile);
        let mut integers = [0; FULL_FRAME_SAMPLES];
        for (integer, &weight) in integers.iter_mut().zip(weights) {
            *integer = format.quantise(weight);
        }
        let outputs = self.transform(&integers);
        for (index, sample) in block.iter_mut().enumerate() {
            let (folded, window) = self.tap(index);
            let product = i64::from(outputs[folded]) * window;
            *sample = format.sample(saturate(round(product, TABLE_FRACTION), CARRIER_BITS));
        }
    }
}

/// Rounds a value that is not negative.
const fn fixed(value: f64, fraction: u32) -> i32 {
    (value * (1 << fraction) as f64 + 0.5) as i32
}

const fn cosines() -> [i32; QUARTER] {
    let mut table = [0; QUARTER];
    let mut index = 0;
    while index < QUARTER {
        let turns = (2 * index + 1) as f64 / (8 * QUARTER) as f64;
        table[index] = fixed(cos_sin(turns).0, TABLE_FRACTION);
        index += 1;
    }
    table
}

const fn window<const OVERLAP: usize>() -> [i32; OVERLAP] {
    let mut table = [0; OVERLAP];
    let mut index = 0;
    while index < OVERLAP {
        table[index] = fixed(window_rise(index, OVERLAP), TABLE_FRACTION);
        index += 1;
    }
    table
}
