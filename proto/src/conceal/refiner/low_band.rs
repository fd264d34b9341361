//! A second guess at a gap: the sound below 2 kHz, carried on by a long linear predictor.
//!
//! It follows each harmonic on its own and needs no pitch, so it errs in other places than the
//! first guess does. At a quarter of the sample rate it costs a sixteenth.

use core::array::from_fn;

use super::blend::{MARGIN, Segment};
use super::{AHEAD, FRAME, PAST};
use crate::prediction::lengthen;
use crate::signal::{dot, smooth_step, windowed_sinc};

const STRIDE: usize = 4;
/// Samples that the low-pass filter reads on each side.
const REACH: usize = 16;
/// The predictor learns up to this time, within the overlap, half of which is known.
const LEARNT_UNTIL: usize = 28;
/// Strides that are learnt from, and that predict the next: 30 ms and 12 ms.
const LEARNT: usize = PAST / STRIDE;
const ORDER: usize = 48;
/// The guess fades out between these times.
const FADE_START: usize = 3 * FRAME / 2;
const END: usize = 2 * FRAME + MARGIN;
/// Samples that are kept from before the gap.
const LEAD: usize = MARGIN + REACH;
const KEPT: usize = (LEAD + END + REACH) / STRIDE;

static LOW_PASS: [f32; 2 * REACH] = {
    let (mut taps, mut tap) = ([0.0; _], 0);
    while tap < 2 * REACH {
        let strides = (tap as f64 - REACH as f64) / STRIDE as f64;
        taps[tap] = windowed_sinc(strides, (REACH / STRIDE) as f64) as f32;
        tap += 1;
    }
    taps
};

/// Every [`STRIDE`]th sample of the guess, from [`LEAD`] before the gap.
#[derive(Clone, Debug)]
pub(super) struct LowBand([f32; KEPT]);

impl LowBand {
    /// Carries on a `sound` whose gap starts after [`PAST`] samples.
    pub(super) fn predict(sound: &[f32; PAST + AHEAD]) -> Self {
        const FIRST_KEPT: usize = LEARNT - (LEAD + LEARNT_UNTIL) / STRIDE;
        let mut strides = [0.0; FIRST_KEPT + KEPT];
        for (at, value) in strides[..LEARNT].iter_mut().enumerate() {
            *value = dot(&LOW_PASS, &sound[LEARNT_UNTIL - REACH + STRIDE * at..]) / STRIDE as f32;
        }
        let taps = burg(from_fn(|at| strides[at]));
        for at in LEARNT..strides.len() {
            strides[at] = dot(&taps, &strides[at - ORDER..]);
        }
        Self(from_fn(|at| {
            let left = (LEAD + END).saturating_sub(STRIDE * at) as f32 / (END - FADE_START) as f32;
            strides[FIRST_KEPT + at] * smooth_step(left)
        }))
    }

    /// The guess at the full sample rate, around the frame that starts at `time`.
    pub(super) fn segment(&self, time: usize) -> Segment {
        let mut segment = [0.0; _];
        let Some(strides) = self.0.get(time / STRIDE + 1..).filter(|_| time + AHEAD <= END) else {
            return segment;
        };
        let around = strides.windows(2 * REACH / STRIDE);
        for (samples, strides) in segment.as_chunks_mut::<STRIDE>().0.iter_mut().zip(around) {
            for (value, taps) in strides.iter().rev().zip(LOW_PASS.as_chunks::<STRIDE>().0) {
                *samples = from_fn(|phase| samples[phase] + value * taps[phase]);
            }
        }
        segment
    }
}

/// Burg's method, with errors counting more the later they lie. The predictor is stable, and its
/// taps are for the oldest sample first.
fn burg(sound: [f32; LEARNT]) -> [f32; ORDER] {
    let recency: [f32; LEARNT] = from_fn(|at| (at + 1) as f32 / LEARNT as f32);
    let (mut forward, mut backward, mut taps) = (sound, sound, [0.0; ORDER]);
    let mut weighted = [[0.0; LEARNT]; 2];
    for order in 0..ORDER {
        let (forward, recency) = (&mut forward[order + 1..], &recency[order + 1..]);
        for (weighted, errors) in weighted.iter_mut().zip([&*forward, &backward]) {
            let terms = errors.iter().zip(recency);
            weighted.iter_mut().zip(terms).for_each(|(out, (error, weight))| *out = error * weight);
        }
        let backward = &mut backward[..forward.len()];
        let power = dot(&weighted[0], forward) + dot(&weighted[1], backward) + 1.0;
        let reflection = 2.0 * dot(&weighted[0], backward) / power;
        for (forward, backward) in forward.iter_mut().zip(backward) {
            (*forward, *backward) =
                (*forward - reflection * *backward, *backward - reflection * *forward);
        }
        lengthen(&mut taps, order, reflection);
    }
    taps.reverse();
    taps
}
