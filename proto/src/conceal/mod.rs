//! Makes up the sound of frames that never arrived.
//!
//! The sound before a gap is carried on by its pitch and envelope. With the feature
//! `trained-concealment`, small networks refine that for speech. In music, the sound after the
//! gap, where it is already known, is carried on backwards to meet it.
//!
//! Lengths and rates here are in frames, so that one set of constants serves every sample rate.
//! They were tuned on training speech, through independent and bursty loss.

mod envelope;
mod extrapolator;
mod limiter;
mod lookahead;
mod overlap;
mod pitch;
#[cfg(feature = "trained-concealment")]
mod refiner;

use gaussip_rbf::{MAX_BLOCK_SAMPLES, MAX_FRAME_SAMPLES, Profile};

use self::extrapolator::Extrapolator;
use self::overlap::{Edge, Overlap};
use crate::signal::smooth_step;

pub(crate) use self::lookahead::Lookahead;
#[cfg(feature = "training")]
pub use self::refiner::examples::gap_examples;

/// How much of the sound before a gap is looked at.
const CONTEXT_FRAMES: usize = 3;
const MAX_CONTEXT_SAMPLES: usize = CONTEXT_FRAMES * MAX_FRAME_SAMPLES;
/// The cross-fade into a frame whose arrival ends a gap. It outlasts an overlap.
const REJOIN_FRAMES: f32 = 0.32;

/// Follows what is played, and fills its gaps.
///
/// A `tail` is the last block's share of its overlap with the next, as the synthesiser keeps it.
/// It is empty for `classic`, whose weights are concealed as a signal without blocks.
#[derive(Clone, Debug)]
pub(crate) struct Concealer {
    profile: Profile,
    history: [i16; MAX_CONTEXT_SAMPLES],
    state: State,
    forwards: Extrapolator,
    /// Present during a gap in speech.
    #[cfg(feature = "trained-concealment")]
    refiner: Option<refiner::Refiner>,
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
    pub(crate) const fn new(profile: Profile) -> Self {
        Self {
            profile,
            history: [0; MAX_CONTEXT_SAMPLES],
            state: State::Joined,
            forwards: Extrapolator::SILENT,
            #[cfg(feature = "trained-concealment")]
            refiner: None,
        }
    }

    /// Takes note of samples that were played, made up or not.
    pub(crate) fn remember(&mut self, samples: &[i16]) {
        let history = &mut self.history[..CONTEXT_FRAMES * self.profile.weights()];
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

    /// Makes up the next `samples`, which are a frame unless `tail` is empty, and uses up `tail`.
    #[inline(never)]
    pub(crate) fn conceal(&mut self, tail: &mut [f32], samples: &mut [f32]) {
        #[cfg(feature = "trained-concealment")]
        if self.profile == Profile::Speech {
            return self.conceal_speech(tail, samples);
        }
        self.extrapolate(tail, samples);
    }

    /// Ends a gap with the real `block`.
    #[inline(never)]
    pub(crate) fn rejoin(&mut self, tail: &mut [f32], block: &mut [f32]) {
        #[cfg(feature = "trained-concealment")]
        if self.refiner.is_some() {
            return self.rejoin_speech(tail, block);
        }
        let forwards = &mut [0.0; MAX_FRAME_SAMPLES][..self.fade_samples().min(block.len())];
        self.extrapolate(tail, forwards);
        overlap::complete_head(&mut block[..tail.len()], forwards);
        self.fade_into(forwards, block);
    }

    /// Turns the made-up `block` that is the last of a gap in music into one that the sound
    /// `ahead` completes.
    #[inline(never)]
    pub(crate) fn bridge(&mut self, ahead: &mut Lookahead, block: &mut [f32]) {
        self.forwards.fill(&mut block[self.profile.frame_samples()..]);
        let backwards = &mut [0.0; MAX_BLOCK_SAMPLES][..block.len()];
        ahead.lead_in(backwards);
        cross_fade(block, backwards);
        overlap::to_tail(&mut block[self.profile.frame_samples()..]);
        self.state = State::Joined;
    }

    fn fade_samples(&self) -> usize {
        (REJOIN_FRAMES * self.profile.weights() as f32) as usize
    }

    /// Starts the real `block` with a cross-fade from `forwards`.
    fn fade_into(&mut self, forwards: &mut [f32], block: &mut [f32]) {
        cross_fade(forwards, block);
        block[..forwards.len()].copy_from_slice(forwards);
        self.state = State::Joined;
    }

    fn extrapolate(&mut self, tail: &mut [f32], samples: &mut [f32]) {
        if self.state == State::Extrapolating {
            return self.forwards.fill(samples);
        }
        self.state = State::Extrapolating;
        let past = &self.history[..CONTEXT_FRAMES * self.profile.weights()];
        let overlap = Overlap::new(Edge::End, tail.iter().copied());
        self.forwards.start(past, &overlap, self.profile.weights(), samples);
        tail.fill(0.0);
    }
}

#[cfg(feature = "trained-concealment")]
impl Concealer {
    fn conceal_speech(&mut self, tail: &mut [f32], frame: &mut [f32]) {
        if let Some(refiner) = &mut self.refiner {
            self.forwards.fill(frame);
            return refiner.refine(frame);
        }
        let mut ahead = [0.0; refiner::AHEAD];
        self.extrapolate(tail, &mut ahead);
        let start = refiner::Start::new(&self.history, &ahead, self.forwards.pitch);
        self.refiner = Some(start.refine(frame));
    }

    fn rejoin_speech(&mut self, tail: &mut [f32], block: &mut [f32]) {
        let mut forwards = [0.0; Profile::Speech.frame_samples()];
        self.conceal_speech(tail, &mut forwards);
        overlap::complete_head(&mut block[..tail.len()], &forwards);
        let refiner = self.refiner.take();
        let ending = refiner.and_then(|refiner| refiner.ending(&self.history, &forwards, block));
        self.fade_into(&mut forwards[..self.fade_samples()], block);
        if let Some(ending) = ending {
            ending.refine(block);
        }
    }
}

/// Turns `from` into `to` over its length.
fn cross_fade(from: &mut [f32], to: &[f32]) {
    let step = 1.0 / from.len() as f32;
    for (index, (from, to)) in from.iter_mut().zip(to).enumerate() {
        *from += (to - *from) * smooth_step((index as f32 + 0.5) * step);
    }
}
