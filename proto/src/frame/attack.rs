//! Keeps an attack's quantiser noise out of the quiet before it (temporal noise shaping).
//!
//! Sound that is concentrated in time is predictable from weight to weight. The encoder sends what
//! a predictor leaves over; the decoder's inverse filter then gives the noise the sound's own
//! course in time.

use core::array::from_fn;

use gaussip_rbf::MAX_FRAME_SAMPLES;

use super::octaves::{OCTAVE, amplitude, level_of_power};
use crate::prediction::{lengthen, levinson};
use crate::signal::dot;

/// Taps of the filter.
const ORDER: usize = 4;
const INDEX_BITS: u32 = 3;
/// The bits of a [`Predictor`].
pub(super) const PREDICTOR_BITS: u32 = ORDER as u32 * INDEX_BITS;
/// The reflection coefficient of each index, with the sign that it has in the error filter.
const REFLECTIONS: [f32; 1 << INDEX_BITS] =
    [-0.875, -0.6875, -0.375, 0.0, 0.25, 0.5, 0.6875, 0.875];

/// The filter begins at 1 kHz. Lower weights hold harmonics, which it would smear.
const FIRST_WEIGHT: usize = 20;
/// The spectrum is levelled in runs of this many weights, so that each has the same say.
const RUN: usize = 20;
/// A run that stands further above the mean holds a tone. What the window leaks of a tone is as
/// predictable as an attack, but the filter would only spread the tone's noise.
const MAX_PEAK: i16 = 8 * OCTAVE;
/// Frames whose power the predictor cannot cut to this share are sent plain.
const MAX_LEFT_OVER: f32 = 0.6;
/// Each further lag counts this much less, which keeps the filter from ringing.
const DAMPING: f32 = 0.95;

/// Four indices of reflection coefficients, the first in the lowest bits.
#[derive(Clone, Copy)]
pub(super) struct Predictor(pub(super) u32);

impl Predictor {
    /// The predictor for `weights`, if they hold an attack.
    #[inline(never)]
    pub(super) fn find(weights: &[f32]) -> Option<Self> {
        let flat = &mut [0.0; MAX_FRAME_SAMPLES + ORDER][..weights.len() + ORDER];
        let (mut loudest, mut sum) = (0, 0);
        let runs = weights.as_chunks::<RUN>().0;
        for (flat, run) in flat.as_chunks_mut::<RUN>().0.iter_mut().zip(runs) {
            let level = level_of_power(dot(run, run) + RUN as f32);
            (loudest, sum) = (loudest.max(level), sum + i32::from(level));
            *flat = from_fn(|k| amplitude(-level) * run[k]);
        }
        if loudest - (sum / runs.len() as i32) as i16 > MAX_PEAK {
            return None;
        }
        let (flat, count) = (&flat[FIRST_WEIGHT..], weights.len() - FIRST_WEIGHT);
        let mut damping = 1.0;
        let correlations: [f32; ORDER + 1] = from_fn(|lag| {
            let correlation = damping * dot(&flat[..count], &flat[lag..]);
            damping *= DAMPING;
            correlation
        });
        let fit = levinson::<ORDER>(&correlations);
        if fit.error >= MAX_LEFT_OVER * correlations[0] {
            return None;
        }
        let indices = fit.reflections.map(|exact| {
            REFLECTIONS.windows(2).filter(|pair| pair[0] + pair[1] < -2.0 * exact).count() as u32
        });
        Some(Self(indices.iter().rev().fold(0, |bits, index| bits << INDEX_BITS | index)))
    }

    /// Replaces each weight by its prediction error.
    pub(super) fn remove(self, weights: &mut [f32]) {
        let taps = self.taps();
        let mut past = [0.0; ORDER];
        for weight in &mut weights[FIRST_WEIGHT..] {
            let original = *weight;
            *weight -= weigh(&taps, &past);
            past = [original, past[0], past[1], past[2]];
        }
    }

    /// Undoes [`Self::remove`].
    pub(super) fn restore(self, weights: &mut [f32]) {
        let taps = self.taps();
        let mut past = [0.0; ORDER];
        for weight in &mut weights[FIRST_WEIGHT..] {
            *weight += weigh(&taps, &past);
            past = [*weight, past[0], past[1], past[2]];
        }
    }

    fn taps(self) -> [f32; ORDER] {
        let mut taps = [0.0; ORDER];
        for order in 0..ORDER {
            let index = self.0 >> (INDEX_BITS * order as u32) & ((1 << INDEX_BITS) - 1);
            lengthen(&mut taps, order, -REFLECTIONS[index as usize]);
        }
        taps
    }
}

/// The newest value comes last, since the sum has to wait for it.
#[inline(always)]
fn weigh(taps: &[f32; ORDER], past: &[f32; ORDER]) -> f32 {
    taps[3] * past[3] + taps[2] * past[2] + taps[1] * past[1] + taps[0] * past[0]
}
