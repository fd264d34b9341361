//! Gaps for the networks to be trained on.

use gaussip_rbf::{FastNetwork, Network, Profile};

use super::blend::MARGIN;
use super::{AHEAD, FRAME, Start, TRAINED_FRAMES};
use crate::conceal::Concealer;
use crate::frame::{Analysis, Estimate};
use crate::{Synthesiser, Trainer};

/// The copies that arrive of each frame between two gaps. The last before a gap has only its own.
const COPIES: [usize; 3] = [3, 2, 1];
/// The size of a copy in a default call.
const COPY_BYTES: usize = 26;

/// Codes `speech` at 16 kHz, and describes the gap that could start after every third frame.
///
/// For each, `write` gets the three decoded blocks, the cues, the plain concealment, and the
/// segments of the low band for the first two frames.
pub fn gap_examples(speech: &[i16], mut write: impl FnMut(&[f32])) {
    let profile = Profile::Speech;
    let (mut network, mut trainer) = (FastNetwork::new(profile), Trainer::new(profile));
    let (mut synthesiser, mut concealer) = (Synthesiser::new(profile), Concealer::new(profile));
    let (mut weights, mut heard) = ([0.0; FRAME], [0; FRAME]);
    let mut block = [0.0; Profile::Speech.block_samples()];
    for frames in speech.chunks_exact(COPIES.len() * FRAME) {
        for (frame, copies) in frames.chunks(FRAME).zip(COPIES) {
            trainer.train(&mut network, frame, &mut weights);
            merge_copies(copies, &mut weights);
            network.synthesise(&weights, &mut block);
            write(&block);
            synthesiser.add(&mut block, &mut heard);
            concealer.remember(&heard);
        }
        let (mut gap, mut plain) =
            (concealer.clone(), [0.0; (TRAINED_FRAMES + 1) * FRAME + MARGIN]);
        gap.extrapolate(synthesiser.clone().tail(), &mut plain);
        let ahead = core::array::from_fn::<_, AHEAD, _>(|at| plain[at]);
        let start = Start::new(&gap.history, &ahead, gap.forwards.pitch);
        let low = [0, FRAME].map(|time| start.low_band.segment(time));
        write(start.cues(&low[0]).as_flattened());
        write(&plain);
        write(low.as_flattened());
    }
}

/// Replaces `weights` by what so many `copies` of them decode to.
fn merge_copies(copies: usize, weights: &mut [f32]) {
    let mut analysis = Analysis::new(Profile::Speech, weights);
    let (mut estimate, mut bytes) = (Estimate::new(Profile::Speech), [0; COPY_BYTES]);
    for _ in 0..copies {
        analysis.pack(&mut bytes);
        estimate.add(&bytes).expect("a frame that was just packed is whole");
    }
    estimate.weights(weights);
}
