//! Makes up the sound of frames that never arrived.
//!
//! The sound before a gap is carried on forwards, the sound after it backwards, and the two are
//! cross-faded over whatever of the gap has not been played when its end becomes known.
//!
//! Lengths and rates here are in frames, so that one set of constants serves every sample rate.
//! They were tuned on training speech, through independent and bursty loss.

mod envelope;
mod extrapolator;
mod lookahead;
mod overlap;
mod pitch;

use gaussip_rbf::{MAX_BLOCK_SAMPLES, MAX_FRAME_SAMPLES};

use self::extrapolator::Extrapolator;
use self::lookahead::Sequel;
use self::overlap::{Edge, Overlap};
use crate::blocks::MAX_OVERLAP_SAMPLES;
use crate::signal::smooth_step;

pub(crate) use self::lookahead::Lookahead;

/// How much of the sound on either side of a gap is looked at.
const CONTEXT_FRAMES: usize = 3;
const MAX_CONTEXT_SAMPLES: usize = CONTEXT_FRAMES * MAX_FRAME_SAMPLES;
/// The cross-fade into a frame whose arrival ends a gap.
const REJOIN_FRAMES: f32 = 0.32;
/// How much better the far side of a gap must fit an overlap to be trusted as much as the near.
const RIVAL_DOUBT: f32 = 3.0;

/// Follows what is played, and fills its gaps.
///
/// A `tail` is the last block's share of its overlap with the next, as the synthesiser keeps it.
/// It is empty for a signal without blocks.
#[derive(Clone, Debug)]
pub(crate) struct Concealer {
    frame_samples: usize,
    history: [i16; MAX_CONTEXT_SAMPLES],
    state: State,
    forwards: Extrapolator,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum State {
    /// The next block completes the last one.
    Joined,
    /// It does not, and nothing has been made up yet.
    Broken,
    Extrapolating,
}

impl Concealer {
    pub(crate) const fn new(frame_samples: usize) -> Self {
        let (history, forwards) = ([0; MAX_CONTEXT_SAMPLES], Extrapolator::SILENT);
        Self { frame_samples, history, state: State::Joined, forwards }
    }

    /// Takes note of samples that were played, made up or not.
    pub(crate) fn remember(&mut self, samples: &[i16]) {
        let history = &mut self.history[..CONTEXT_FRAMES * self.frame_samples];
        history.copy_within(samples.len().., 0);
        let kept = history.len() - samples.len();
        history[kept..].copy_from_slice(samples);
    }

    /// Declares that the next samples will not be those that follow the last.
    pub(crate) fn interrupt(&mut self) {
        if self.state == State::Joined {
            self.state = State::Broken;
        }
    }

    /// Whether the next real samples must go through [`rejoin`](Self::rejoin).
    pub(crate) fn in_gap(&self) -> bool {
        self.state != State::Joined
    }

    /// Makes up the next `samples`, and uses up `tail`.
    pub(crate) fn conceal(&mut self, tail: &mut [f32], samples: &mut [f32]) {
        if self.state == State::Extrapolating {
            return self.forwards.fill(samples);
        }
        self.state = State::Extrapolating;
        let past = &self.history[..CONTEXT_FRAMES * self.frame_samples];
        let overlap = Overlap::new(Edge::End, tail.iter().copied());
        self.forwards.learn(past, &overlap, self.frame_samples);
        self.forwards.fill(samples);
        overlap.impose(samples);
        tail.fill(0.0);
    }

    /// Fills the missing `block`, from both sides if enough is known of what comes `ahead`.
    pub(crate) fn replace(&mut self, tail: &mut [f32], ahead: &mut Lookahead, block: &mut [f32]) {
        // One block is too short to show a low pitch, and would do more harm than good.
        match ahead.sequel().filter(|sequel| sequel.reversed.len() > self.frame_samples) {
            Some(sequel) => self.bridge(tail, sequel, block),
            None => {
                let (frame, next_tail) = block.split_at_mut(self.frame_samples);
                self.conceal(tail, frame);
                next_tail.fill(0.0);
            }
        }
    }

    /// Makes up the last `block` of a gap, which the next real block then completes.
    #[inline(never)]
    fn bridge(&mut self, tail: &mut [f32], sequel: Sequel<'_>, block: &mut [f32]) {
        self.conceal(tail, block);
        let backwards = &mut [0.0; MAX_BLOCK_SAMPLES][..block.len()];
        self.lead_in(sequel, &block[self.frame_samples..], backwards);
        cross_fade(block, backwards);
        overlap::to_tail(&mut block[self.frame_samples..]);
        self.state = State::Joined;
    }

    /// Ends a gap with the real `samples`, which start with the sequel's overlap if there is one.
    #[inline(never)]
    pub(crate) fn rejoin(&mut self, tail: &mut [f32], sequel: Option<Sequel>, samples: &mut [f32]) {
        let length = ((REJOIN_FRAMES * self.frame_samples as f32) as usize).min(samples.len());
        let forwards = &mut [0.0; MAX_FRAME_SAMPLES][..length];
        self.conceal(tail, forwards);
        if let Some(sequel) = sequel {
            let overlap = sequel.head.len();
            self.lead_in(sequel, &forwards[..overlap], &mut samples[..overlap]);
        }
        cross_fade(forwards, samples);
        samples[..length].copy_from_slice(forwards);
        self.state = State::Joined;
    }

    /// Makes up the `samples` that end with the sequel's overlap.
    ///
    /// `forwards` is the other side's guess at that overlap. The known half shows which guess to
    /// trust for the unknown one.
    fn lead_in(&self, sequel: Sequel<'_>, forwards: &[f32], samples: &mut [f32]) {
        let overlap = Overlap::new(Edge::Start, sequel.head.iter().rev().copied());
        let mut backwards = Extrapolator::SILENT;
        backwards.learn(sequel.reversed, &overlap, self.frame_samples);
        backwards.fill(samples);

        let rival = &mut [0.0; MAX_OVERLAP_SAMPLES][..forwards.len()];
        rival.copy_from_slice(forwards);
        rival.reverse();
        let misfit = overlap.misfit(samples);
        let trust = misfit / (misfit + RIVAL_DOUBT * overlap.misfit(rival) + f32::EPSILON);
        for (sample, rival) in samples.iter_mut().zip(rival) {
            *sample += trust * (*rival - *sample);
        }
        overlap.impose(samples);
        samples.reverse();
    }
}

/// Turns `from` into `to` over its length.
fn cross_fade(from: &mut [f32], to: &[f32]) {
    let step = 1.0 / from.len() as f32;
    for (index, (from, to)) in from.iter_mut().zip(to).enumerate() {
        *from += (to - *from) * smooth_step((index as f32 + 0.5) * step);
    }
}
