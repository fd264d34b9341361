//! The network for processors: the same weights as the exact one, from an FFT.

pub(crate) mod fft;
mod mdct;

use self::mdct::Mdct;
#[cfg(feature = "music")]
use crate::classic::ClassicNetwork;
use crate::{Network, Profile};

static SPEECH: Mdct<{ Profile::Speech.weights() / 8 }> = Mdct::new();
#[cfg(feature = "music")]
static MUSIC: Mdct<{ Profile::Music.weights() / 8 }> = Mdct::new();

/// The network in single-precision floating point, with constant tables.
///
/// `classic` has no faster form, and runs in its exact integers.
#[derive(Clone, Debug)]
pub struct FastNetwork(Form);

#[derive(Clone, Debug)]
#[allow(clippy::large_enum_variant, reason = "there is no heap to box into")]
enum Form {
    Speech,
    #[cfg(feature = "music")]
    Music,
    #[cfg(feature = "music")]
    Classic(ClassicNetwork),
}

impl FastNetwork {
    /// A network that has seen no samples.
    ///
    /// # Panics
    ///
    /// If the profile is not [built in](Profile::is_built_in).
    pub fn new(profile: Profile) -> Self {
        assert!(profile.is_built_in(), "this profile needs the feature `music`");
        #[cfg(feature = "music")]
        if profile != Profile::Speech {
            return Self(ClassicNetwork::of(profile).map_or(Form::Music, Form::Classic));
        }
        Self(Form::Speech)
    }
}

impl Network for FastNetwork {
    fn reset(&mut self, profile: Profile) {
        *self = Self::new(profile);
    }

    fn train(&mut self, block: &[i16], weights: &mut [f32]) {
        match &mut self.0 {
            Form::Speech => SPEECH.forward(block, weights),
            #[cfg(feature = "music")]
            Form::Music => MUSIC.forward(block, weights),
            #[cfg(feature = "music")]
            Form::Classic(classic) => classic.train(block, weights),
        }
    }

    fn synthesise(&mut self, weights: &[f32], block: &mut [f32]) {
        match &mut self.0 {
            Form::Speech => SPEECH.inverse(weights, block),
            #[cfg(feature = "music")]
            Form::Music => MUSIC.inverse(weights, block),
            #[cfg(feature = "music")]
            Form::Classic(classic) => classic.synthesise(weights, block),
        }
    }
}

#[cfg(test)]
mod tests {
    extern crate std;
    use core::f64::consts::PI;
    use std::{vec, vec::Vec};

    use super::*;
    use crate::window_rise;

    fn basis(profile: Profile, weight: usize, sample: usize) -> f64 {
        let (n, overlap) = (profile.weights() as f64, profile.overlap_samples());
        let from_edge = sample.min(profile.block_samples() - 1 - sample);
        let window = if from_edge < overlap { window_rise(from_edge, overlap) } else { 1.0 };
        let time = sample as f64 + 0.5 + n - overlap as f64 / 2.0;
        (2.0 / n).sqrt() * window * (PI / n * time * (weight as f64 + 0.5)).cos()
    }

    fn noise(samples: usize) -> Vec<i16> {
        let mut random = fastrand::Rng::with_seed(1);
        (0..samples).map(|_| random.i16(..)).collect()
    }

    #[test]
    fn weights_match_the_direct_sum() {
        for profile in [Profile::Speech, Profile::Music] {
            let block = noise(profile.block_samples());
            let mut weights = vec![0.0; profile.weights()];
            FastNetwork::new(profile).train(&block, &mut weights);
            for (k, &weight) in weights.iter().enumerate() {
                let terms = block.iter().enumerate();
                let sum: f64 = terms.map(|(i, &x)| f64::from(x) * basis(profile, k, i)).sum();
                assert!((sum - f64::from(weight)).abs() < 0.05, "{profile:?} {k}: {weight} {sum}");
            }
        }
    }

    #[test]
    fn overlapped_blocks_give_back_the_input() {
        for profile in [Profile::Speech, Profile::Music] {
            let (frame, length) = (profile.frame_samples(), profile.block_samples());
            let input = noise(2 * frame + length);
            let mut output = vec![0.0; input.len()];
            let (mut weights, mut block) = (vec![0.0; frame], vec![0.0; length]);
            let mut network = FastNetwork::new(profile);
            for start in [0, frame, 2 * frame] {
                network.train(&input[start..][..length], &mut weights);
                network.synthesise(&weights, &mut block);
                output[start..].iter_mut().zip(&block).for_each(|(sum, x)| *sum += x);
            }
            for i in profile.overlap_samples()..3 * frame {
                assert!((output[i] - f32::from(input[i])).abs() < 0.05, "{profile:?} sample {i}");
            }
        }
    }
}
