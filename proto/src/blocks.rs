//! Joins the network's overlapping blocks to a stream of 10 ms frames.

use gaussip_rbf::{MAX_BLOCK_SAMPLES, MAX_FRAME_SAMPLES, Network, Profile};

use crate::signal::to_sample;

/// `classic` overlaps by its spacing, which is at most this.
pub(crate) const MAX_OVERLAP_SAMPLES: usize = MAX_BLOCK_SAMPLES - MAX_FRAME_SAMPLES;

/// Trains the network on each frame, together with the end of the frame before it.
#[derive(Clone, Debug)]
pub struct Trainer {
    profile: Profile,
    history: [i16; MAX_OVERLAP_SAMPLES],
}

impl Trainer {
    /// A trainer that has heard only silence.
    pub fn new(profile: Profile) -> Self {
        Self { profile, history: [0; MAX_OVERLAP_SAMPLES] }
    }

    /// Finds the [`Profile::weights`] weights of the next [`Profile::frame_samples`] samples.
    pub fn train(&mut self, network: &mut impl Network, frame: &[i16], weights: &mut [f32]) {
        if let Profile::Classic(_) = self.profile {
            return network.train(frame, weights);
        }
        let history = &mut self.history[..self.profile.overlap_samples()];
        let block = &mut [0; MAX_BLOCK_SAMPLES][..self.profile.block_samples()];
        block[..history.len()].copy_from_slice(history);
        block[history.len()..].copy_from_slice(frame);
        history.copy_from_slice(&block[frame.len()..]);
        network.train(block, weights);
    }
}

/// Overlaps and adds synthesised blocks. Its frames lag by [`Profile::lag_samples`].
#[derive(Clone, Debug)]
pub struct Synthesiser {
    profile: Profile,
    tail: [f32; MAX_OVERLAP_SAMPLES],
}

impl Synthesiser {
    /// A synthesiser that has played only silence.
    pub fn new(profile: Profile) -> Self {
        Self { profile, tail: [0.0; MAX_OVERLAP_SAMPLES] }
    }

    /// Writes the next [`Profile::frame_samples`] samples, clipped at full scale.
    pub fn play(&mut self, network: &mut impl Network, weights: &[f32], frame: &mut [i16]) {
        let block = &mut [0.0; MAX_BLOCK_SAMPLES][..self.profile.block_samples()];
        network.synthesise(weights, block);
        self.add(block, frame);
    }

    /// Overlaps a synthesised block with the one before it.
    pub(crate) fn add(&mut self, block: &mut [f32], frame: &mut [i16]) {
        let tail = self.tail();
        for (sample, earlier) in block.iter_mut().zip(&*tail) {
            *sample += earlier;
        }
        tail.copy_from_slice(&block[frame.len()..]);
        for (out, &sample) in frame.iter_mut().zip(&*block) {
            *out = to_sample(sample);
        }
    }

    /// The last block's share of the next frame.
    pub(crate) fn tail(&mut self) -> &mut [f32] {
        &mut self.tail[..self.profile.overlap_samples()]
    }
}
