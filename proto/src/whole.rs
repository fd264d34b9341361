//! Sound as whole frames with no copies, as a file holds it.

use gaussip_rbf::{MAX_FRAME_SAMPLES, Network, Profile};

use crate::frame::{Analysis, Estimate, FrameError};
use crate::{Synthesiser, Trainer, classic};

/// Turns each 10 ms of sound into one frame.
#[derive(Clone, Debug)]
pub struct FrameEncoder {
    profile: Profile,
    trainer: Trainer,
}

impl FrameEncoder {
    /// An encoder that has heard only silence.
    pub fn new(profile: Profile) -> Self {
        Self { profile, trainer: Trainer::new(profile) }
    }

    /// Codes the next [`Profile::frame_samples`] samples in all of `bytes`, whose length comes
    /// from [`frame_bytes`](crate::frame_bytes).
    pub fn encode(&mut self, network: &mut impl Network, frame: &[i16], bytes: &mut [u8]) {
        let weights = &mut [0.0; MAX_FRAME_SAMPLES][..self.profile.weights()];
        self.trainer.train(network, frame, weights);
        match self.profile {
            Profile::Speech | Profile::Music => Analysis::new(self.profile, weights).pack(bytes),
            Profile::Classic(_) => {
                assert_eq!(bytes.len(), classic::packed_bytes(weights.len()));
                classic::pack(weights, bytes);
            }
        }
    }
}

/// Turns each frame into 10 ms of sound, which lags by [`Profile::lag_samples`].
#[derive(Clone, Debug)]
pub struct FrameDecoder {
    profile: Profile,
    synthesiser: Synthesiser,
}

impl FrameDecoder {
    /// A decoder that has played only silence.
    pub fn new(profile: Profile) -> Self {
        Self { profile, synthesiser: Synthesiser::new(profile) }
    }

    /// Writes the next [`Profile::frame_samples`] samples. An error changes nothing.
    pub fn decode(
        &mut self,
        network: &mut impl Network,
        bytes: &[u8],
        frame: &mut [i16],
    ) -> Result<(), FrameError> {
        let weights = &mut [0.0; MAX_FRAME_SAMPLES][..self.profile.weights()];
        match self.profile {
            Profile::Speech | Profile::Music => {
                let mut estimate = Estimate::new(self.profile);
                estimate.add(bytes)?;
                estimate.weights(weights);
            }
            Profile::Classic(_) if bytes.len() == classic::packed_bytes(weights.len()) => {
                classic::unpack(bytes, weights);
            }
            Profile::Classic(_) => return Err(FrameError::Damaged),
        }
        self.synthesiser.play(network, weights, frame);
        Ok(())
    }
}
