//! What one block knows about the samples that it shares with a missing neighbour.
//!
//! Each block holds half of an overlap: one weighted sum, or difference, of every two samples
//! that mirror each other in it. Only the other half has to be made up. With the usual
//! cross-fade instead, the mirror image would be heard.

use gaussip_rbf::{Profile, window_rise};

use crate::blocks::MAX_OVERLAP_SAMPLES;

static SPEECH_RISE: [f32; Profile::Speech.overlap_samples()] = rise();
static MUSIC_RISE: [f32; Profile::Music.overlap_samples()] = rise();

/// The edge of the known block at which the overlap lies.
#[derive(Clone, Copy)]
pub(super) enum Edge {
    Start,
    End,
}

/// The known half of an overlap. Its samples count from the known block towards the gap.
pub(super) struct Overlap {
    rise: &'static [f32],
    /// Mirrored samples are added at a block's end, and subtracted at its start.
    mirror: f32,
    folded: [f32; MAX_OVERLAP_SAMPLES / 2],
}

impl Overlap {
    /// `share` is what the known block adds to the overlap's samples.
    pub(super) fn new(edge: Edge, share: impl ExactSizeIterator<Item = f32>) -> Self {
        let rise = rise_of(share.len());
        let mut folded = [0.0; MAX_OVERLAP_SAMPLES / 2];
        let near = share.zip(rise.iter().rev()).take(rise.len() / 2);
        for (folded, (sample, fall)) in folded.iter_mut().zip(near) {
            *folded = sample / fall;
        }
        let mirror = match edge {
            Edge::Start => -1.0,
            Edge::End => 1.0,
        };
        Self { rise, mirror, folded }
    }

    /// One value for each mirrored pair.
    pub(super) fn folded(&self) -> &[f32] {
        &self.folded[..self.rise.len() / 2]
    }

    /// What value `pair` would have if the overlap's samples were those of `signal`.
    pub(super) fn fold(&self, pair: usize, signal: impl Fn(usize) -> f32) -> f32 {
        let far = self.rise.len() - 1 - pair;
        self.rise[far] * signal(pair) + self.mirror * self.rise[pair] * signal(far)
    }

    /// Changes the start of `samples` by the least that makes it agree with the known half.
    pub(super) fn impose(&self, samples: &mut [f32]) {
        for (pair, known) in self.folded().iter().enumerate() {
            let error = known - self.fold(pair, |index| samples[index]);
            let far = self.rise.len() - 1 - pair;
            samples[pair] += self.rise[far] * error;
            samples[far] += self.mirror * self.rise[pair] * error;
        }
    }
}

/// Turns a block's share of the overlap at its start into samples, taking the half that it lacks
/// from `guess`.
pub(super) fn complete_head(head: &mut [f32], guess: &[f32]) {
    let overlap = Overlap::new(Edge::Start, head.iter().rev().copied());
    head.copy_from_slice(&guess[..head.len()]);
    head.reverse();
    overlap.impose(head);
    head.reverse();
}

/// Leaves of an overlap's `samples` the share of the block that ends there.
pub(super) fn to_tail(samples: &mut [f32]) {
    let mut head = [0.0; MAX_OVERLAP_SAMPLES];
    let head = &mut head[..samples.len()];
    let silent = Overlap::new(Edge::End, head.iter().copied());
    head.copy_from_slice(samples);
    silent.impose(head);
    samples.iter_mut().zip(head).for_each(|(sample, head)| *sample -= *head);
}

fn rise_of(samples: usize) -> &'static [f32] {
    [&SPEECH_RISE[..], &MUSIC_RISE].into_iter().find(|rise| rise.len() == samples).unwrap_or(&[])
}

const fn rise<const SAMPLES: usize>() -> [f32; SAMPLES] {
    let mut rise = [0.0; SAMPLES];
    let mut index = 0;
    while index < SAMPLES {
        rise[index] = window_rise(index, SAMPLES) as f32;
        index += 1;
    }
    rise
}
