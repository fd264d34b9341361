//! The sound after a gap, gathered from blocks that are not yet due.

use gaussip_rbf::{MAX_FRAME_SAMPLES, Profile};

use super::extrapolator::Extrapolator;
use super::overlap::{Edge, Overlap};
use crate::Synthesiser;
use crate::blocks::MAX_OVERLAP_SAMPLES;

pub(crate) struct Lookahead {
    profile: Profile,
    synthesiser: Synthesiser,
    /// The first block's share of its overlap with the gap.
    head: [f32; MAX_OVERLAP_SAMPLES],
    samples: [i16; Self::BLOCKS as usize * MAX_FRAME_SAMPLES],
    length: usize,
}

impl Lookahead {
    /// One block is too short to show a low pitch, and a third gains nothing that can be measured.
    pub(crate) const BLOCKS: u8 = 2;

    pub(crate) fn new(profile: Profile) -> Self {
        let synthesiser = Synthesiser::new(profile);
        Self { profile, synthesiser, head: [0.0; _], samples: [0; _], length: 0 }
    }

    /// Adds the next block.
    pub(crate) fn push(&mut self, block: &mut [f32]) {
        let (frame, overlap) = (self.profile.frame_samples(), self.profile.overlap_samples());
        if self.length == 0 {
            self.head[..overlap].copy_from_slice(&block[..overlap]);
        }
        self.synthesiser.add(block, &mut self.samples[self.length..][..frame]);
        self.length += frame;
    }

    /// Ends the gathering, and makes up the `samples` that end with the first block's overlap.
    pub(super) fn lead_in(&mut self, samples: &mut [f32]) {
        let head = &self.head[..self.profile.overlap_samples()];
        let overlap = Overlap::new(Edge::Start, head.iter().rev().copied());
        let reversed = &mut self.samples[head.len()..self.length];
        reversed.reverse();
        let mut backwards = Extrapolator::SILENT;
        backwards.start(reversed, &overlap, self.profile.frame_samples(), samples);
        samples.reverse();
    }
}
