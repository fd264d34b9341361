//! Frames to spectra and back, with long windows and a short delay.
//!
//! The long analysis window rises slowly and falls within one frame, and only its last two frames
//! are synthesised. So it resolves a room's echoes, yet the delay is that of a 20 ms window.

use core::array::from_fn;
use core::f32::consts::FRAC_PI_2;

use wide::f32x4;

use super::complex::Complex;
use super::fft::{Fft, MAX_POINTS};
use super::field;
use crate::{FRAME_SAMPLES, Voices};

/// Bins of the long spectrum, on which talkers are separated.
pub(super) const BINS: usize = MAX_POINTS;
/// Bins of the short spectrum, in which an onset is over before its echoes arrive.
pub(super) const SHORT_BINS: usize = 128;

const LONG_SAMPLES: usize = 2 * BINS;
const SHORT_SAMPLES: usize = 2 * SHORT_BINS;
/// Samples over which frames fade into each other. With the field's lag they make one frame.
const OVERLAP: usize = FRAME_SAMPLES - field::LAG_SAMPLES;
const SYNTHESISED: usize = FRAME_SAMPLES + OVERLAP;

pub(super) struct Transform {
    fft: Fft,
    long_window: [f32; LONG_SAMPLES],
    short_window: [f32; SHORT_SAMPLES],
    synthesis_window: [f32; SYNTHESISED],
    /// Oldest first.
    history: [f32x4; LONG_SAMPLES],
    points: [Complex; BINS],
    fading: [f32x4; FRAME_SAMPLES],
}

impl Transform {
    pub(super) fn new() -> Self {
        let fall = |n, length| rise(length - 1 - n, OVERLAP);
        let long = |n| rise(n, LONG_SAMPLES - OVERLAP) * fall(n, LONG_SAMPLES);
        let short = |n| rise(n, SHORT_BINS) * rise(SHORT_SAMPLES - 1 - n, SHORT_BINS);
        let both = |n| rise(n, OVERLAP) * fall(n, SYNTHESISED);
        let synthesis = |n| both(n) * both(n) / long(LONG_SAMPLES - SYNTHESISED + n) / BINS as f32;
        Self {
            fft: Fft::new(),
            long_window: from_fn(long),
            short_window: from_fn(|n| short(n) * short(n)),
            synthesis_window: from_fn(synthesis),
            history: [f32x4::ZERO; _],
            points: [Complex::ZERO; _],
            fading: [f32x4::ZERO; _],
        }
    }

    /// Takes a frame of the field, and gives the spectra that end with it.
    pub(super) fn analyse(
        &mut self,
        frame: &[f32x4; FRAME_SAMPLES],
        long: &mut [Complex; BINS],
        short: &mut [Complex; SHORT_BINS],
    ) {
        self.history.copy_within(FRAME_SAMPLES.., 0);
        self.history[LONG_SAMPLES - FRAME_SAMPLES..].copy_from_slice(frame);
        let newest = &self.history[LONG_SAMPLES - SHORT_SAMPLES..];
        self.fft.forward(|point| windowed(&self.history, &self.long_window, point), long);
        self.fft.forward(|point| windowed(newest, &self.short_window, point), short);
    }

    /// Uses up a long spectrum with a talker in each lane, and gives the frame that it completes.
    pub(super) fn synthesise(&mut self, spectrum: &mut [Complex; BINS], voices: &mut Voices) {
        self.fft.backward(spectrum, &mut self.points);
        let sample = |n: usize| {
            let place = LONG_SAMPLES - SYNTHESISED + n;
            let point = self.points[place / 2];
            (if place.is_multiple_of(2) { point.re } else { -point.im }) * self.synthesis_window[n]
        };
        for (n, fading) in self.fading.iter_mut().enumerate() {
            for (voice, level) in voices.iter_mut().zip((*fading + sample(n)).to_array()) {
                voice[n] = level;
            }
            *fading = if n < OVERLAP { sample(FRAME_SAMPLES + n) } else { f32x4::ZERO };
        }
    }
}

/// A quarter of a sine over `length` samples, and 1 after them.
fn rise(n: usize, length: usize) -> f32 {
    libm::sinf(FRAC_PI_2 * ((n as f32 + 0.5) / length as f32).min(1.0))
}

#[inline(always)]
fn windowed(samples: &[f32x4], window: &[f32], point: usize) -> Complex {
    let sample = |n: usize| samples[n] * window[n];
    Complex { re: sample(2 * point), im: sample(2 * point + 1) }
}
