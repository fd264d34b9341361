//! The published network: two Gaussians over each sample, and one weight for each centre.
//!
//! With `m` the distance from sample `k` back to the centre of weight `l`:
//!
//! ```text
//! g(m)      = exp(-(m / s)^2)
//! y[k]      = w[l] g(m) + w[l + 1] g(SN - m)
//! E[k]      = d[k] - y[k]
//! w[l]     += nu E[k] g(m)
//! w[l + 1] += nu E[k] g(SN - m)
//! ```
//!
//! Numbers have 20 bits, 16 of them after the point, and saturate. `g` and `nu g` come from tables.

mod tables;
mod trainer;

pub use tables::ClassicTables;
pub use trainer::ClassicTrainer;

use crate::{FixedPoint, Profile};

/// The published network, a frame at a time.
#[derive(Clone, Debug)]
pub(crate) struct ClassicNetwork {
    trainer: ClassicTrainer,
    profile: Profile,
    /// Weights of the first frame whose centres lie before the first sample.
    leading_zeros: usize,
}

impl ClassicNetwork {
    /// `None` for the other profiles. Panics on a shape that fails its `check`.
    pub(crate) fn of(profile: Profile) -> Option<Self> {
        let Profile::Classic(shape) = profile else { return None };
        let trainer = shape.check().and_then(|()| ClassicTrainer::new(shape));
        Some(Self {
            trainer: trainer.expect("shapes are checked where they enter the program"),
            profile,
            leading_zeros: shape.leading_weights(),
        })
    }

    pub(crate) fn train(&mut self, frame: &[i16], weights: &mut [f32]) {
        assert_eq!(frame.len(), self.profile.frame_samples());
        assert_eq!(weights.len(), self.profile.weights());
        let (leading, mut trained) = weights.split_at_mut(core::mem::take(&mut self.leading_zeros));
        leading.fill(0.0);
        for &sample in frame {
            if let Some(weight) = self.trainer.push(sample) {
                let slot = trained.split_off_first_mut().expect("one weight leaves per centre");
                *slot = FixedPoint::of(self.profile).weight(weight);
            }
        }
    }

    pub(crate) fn synthesise(&self, weights: &[f32], block: &mut [f32]) {
        assert_eq!(weights.len(), self.profile.weights());
        assert_eq!(block.len(), self.profile.block_samples());
        let format = FixedPoint::of(self.profile);
        let tables = self.trainer.tables();
        let rights = weights.iter().map(|&weight| format.quantise(weight)).chain([0]);
        let mut left = 0;
        for (segment, right) in block.chunks_mut(self.profile.overlap_samples()).zip(rights) {
            for (sample, output) in segment.iter_mut().zip(tables.outputs(left, right)) {
                *sample = format.sample(output);
            }
            left = right;
        }
    }

    pub(crate) fn error(&self) -> u32 {
        self.trainer.error()
    }
}
