//! The sound after a gap, gathered from blocks that are not yet due.

use gaussip_rbf::{MAX_FRAME_SAMPLES, Profile};

use crate::Synthesiser;
use crate::blocks::MAX_OVERLAP_SAMPLES;

/// The most blocks that are gathered. A third gains nothing that can be measured.
const MAX_BLOCKS: usize = 2;
const MAX_SAMPLES: usize = MAX_BLOCKS * MAX_FRAME_SAMPLES;

pub(crate) struct Lookahead {
    profile: Profile,
    synthesiser: Synthesiser,
    head: [f32; MAX_OVERLAP_SAMPLES],
    samples: [i16; MAX_SAMPLES],
    length: usize,
}

/// The sound after a gap, as it is carried on backwards.
#[derive(Clone, Copy)]
pub(crate) struct Sequel<'a> {
    /// The first block's share of its overlap with the gap.
    pub(super) head: &'a [f32],
    /// The samples after that overlap, the last one first.
    pub(super) reversed: &'a [i16],
}

impl Lookahead {
    pub(crate) fn new(profile: Profile) -> Self {
        let (head, samples) = ([0.0; MAX_OVERLAP_SAMPLES], [0; MAX_SAMPLES]);
        Self { profile, synthesiser: Synthesiser::new(profile), head, samples, length: 0 }
    }

    pub(crate) fn is_full(&self) -> bool {
        self.length == MAX_BLOCKS * self.profile.frame_samples()
    }

    /// Adds the next block. The first one is left as it was.
    pub(crate) fn push(&mut self, block: &mut [f32]) {
        let (frame, overlap) = (self.profile.frame_samples(), self.profile.overlap_samples());
        if self.length == 0 {
            self.head[..overlap].copy_from_slice(&block[..overlap]);
        }
        self.synthesiser.add(block, &mut self.samples[self.length..][..frame]);
        self.length += frame;
    }

    /// Ends the gathering. `None` if there was no block.
    pub(crate) fn sequel(&mut self) -> Option<Sequel<'_>> {
        let overlap = self.profile.overlap_samples();
        let reversed = self.samples.get_mut(overlap..core::mem::take(&mut self.length))?;
        reversed.reverse();
        Some(Sequel { head: &self.head[..overlap], reversed })
    }
}
