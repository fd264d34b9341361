//! The spectral envelope of recent sound, as an all-pole filter from linear prediction.

use gaussip_rbf::Profile;

use super::MAX_CONTEXT_SAMPLES;
use crate::prediction::levinson;
use crate::signal::{dot, smooth_step};

pub(super) const MAX_ORDER: usize = 32;
/// A build for small processors fits 16 poles to speech in place of 20.
const SAMPLES_A_POLE: usize = if Profile::Music.is_built_in() { 8 } else { 10 };
/// The window rises slowly and falls quickly, which favours the latest sound.
const WINDOW_FRAMES: f32 = 1.9;
const FALL_FRAMES: f32 = 0.2;
/// White noise assumed under the sound, in dB. It keeps the recursion well conditioned.
const FLOOR_DB: f32 = -50.0;
/// How much faster than measured each resonance dies away, in nepers a frame.
const DAMPING: f32 = 2.1;

/// A predictor of each sample from the `order` before it.
#[derive(Clone, Debug)]
pub(super) struct Envelope {
    /// For the oldest sample first.
    taps: [f32; MAX_ORDER],
    order: usize,
}

impl Envelope {
    pub(super) const FLAT: Self = Self { taps: [0.0; MAX_ORDER], order: 0 };

    /// The predictor for the end of `past`. Its filter is stable.
    #[inline(never)]
    pub(super) fn fit(past: &[f32], frame_samples: usize) -> Self {
        let frame = frame_samples as f32;
        let length = ((WINDOW_FRAMES * frame) as usize).min(past.len());
        let order = (frame_samples / SAMPLES_A_POLE).min(MAX_ORDER);

        let windowed = &mut [0.0; MAX_CONTEXT_SAMPLES][..length];
        let per_fall = 1.0 / (FALL_FRAMES * frame);
        let per_rise = 1.0 / (length as f32 - FALL_FRAMES * frame);
        for (index, (out, sample)) in
            windowed.iter_mut().zip(&past[past.len() - length..]).enumerate()
        {
            *out = sample * smooth_step((index as f32 + 0.5) * per_rise);
        }
        for (left, out) in (1..=(FALL_FRAMES * frame) as usize).zip(windowed.iter_mut().rev()) {
            *out *= smooth_step(left as f32 * per_fall);
        }
        let correlation = &mut [0.0; MAX_ORDER + 1][..=order];
        for (lag, value) in correlation.iter_mut().enumerate() {
            *value = dot(windowed, &windowed[lag..]);
        }
        // In quiet sound the rounding of samples is the higher floor, and must not excite the filter.
        correlation[0] = correlation[0] * (1.0 + libm::exp10f(FLOOR_DB / 10.0)) + length as f32;

        let mut taps = levinson(correlation).taps;
        let (shrink, mut scale) = (libm::expf(-DAMPING / frame), 1.0);
        for tap in &mut taps[..order] {
            scale *= shrink;
            *tap *= scale;
        }
        taps[..order].reverse();
        Self { taps, order }
    }

    pub(super) fn order(&self) -> usize {
        self.order
    }

    /// The sample expected after `past`, which holds at least [`order`](Self::order) samples.
    #[inline]
    pub(super) fn predict(&self, past: &[f32]) -> f32 {
        dot(&self.taps[..self.order], &past[past.len() - self.order..])
    }
}
