//! Frames to spectra and back, with long windows and a short delay.
//!
//! The long analysis window rises slowly and falls within one frame, and only its last two frames
//! are synthesised. So it resolves a room's echoes, yet the delay is that of a 20 ms window.
//!
//! Samples and bins come in groups of four.

use core::array::from_fn;

use gaussip_rbf::fourier::{Quad, cos_sin};
use wide::f32x4;

use super::bank::Bank;
use super::field::{self, LANES};
use crate::{FRAME_SAMPLES, MAX_TALKERS, Voices};

/// Groups in the long spectrum, of 60 ms, on which talkers are separated.
pub(super) const GROUPS: usize = 120;
/// Groups in the short spectrum, in which an onset is over before its echoes arrive.
pub(super) const SHORT_GROUPS: usize = 40;

const LONG_SAMPLES: usize = 8 * GROUPS;
const SHORT_SAMPLES: usize = 8 * SHORT_GROUPS;
/// The newest part of the short signal, which its window covers.
const ONSET_SAMPLES: usize = 256;
/// Samples over which frames fade into each other. With the field's lag they make one frame.
const OVERLAP: usize = FRAME_SAMPLES - field::LAG_SAMPLES;
const FRAME_GROUPS: usize = FRAME_SAMPLES / 4;

static LONG: Bank<{ GROUPS / 2 }> = Bank::new();
static SHORT: Bank<{ SHORT_GROUPS / 2 }> = Bank::new();
static WINDOWS: Windows = Windows::new();

/// Room for a spectrum of each lane of the field, and later of each talker.
pub(super) type Spectra = [[Quad; GROUPS]; LANES];

pub(super) struct Transform {
    /// Oldest first.
    history: [[f32x4; LONG_SAMPLES / 4]; LANES],
    fading: [[f32; OVERLAP]; MAX_TALKERS],
}

impl Transform {
    pub(super) const fn new() -> Self {
        Self { history: [[f32x4::ZERO; _]; _], fading: [[0.0; _]; _] }
    }

    pub(super) fn clear(&mut self) {
        self.history.as_flattened_mut().fill(f32x4::ZERO);
        self.fading = [[0.0; _]; _];
    }

    /// Takes a frame of the field.
    pub(super) fn push(&mut self, frame: &[f32x4; FRAME_SAMPLES]) {
        self.history.iter_mut().for_each(|lane| lane.copy_within(FRAME_GROUPS.., 0));
        for (group, &samples) in ((LONG_SAMPLES - FRAME_SAMPLES) / 4..).zip(frame.as_chunks().0) {
            for (lane, levels) in self.history.iter_mut().zip(f32x4::transpose(samples)) {
                lane[group] = levels;
            }
        }
    }

    /// Puts the short spectra that end with the last frame at the start of `spectra`.
    pub(super) fn analyse_short(&self, spectra: &mut Spectra) {
        for (lane, spectrum) in self.history.iter().zip(spectra) {
            let newest = &lane[(LONG_SAMPLES - SHORT_SAMPLES) / 4..];
            SHORT.analyse(|group| newest[group] * WINDOWS.short[group], spectrum);
        }
    }

    /// The long spectra that end with the last frame.
    pub(super) fn analyse_long(&self, spectra: &mut Spectra) {
        for (lane, spectrum) in self.history.iter().zip(spectra) {
            LONG.analyse(|group| lane[group] * WINDOWS.long[group], spectrum);
        }
    }

    /// Takes the spectrum of each talker, and gives the frames that they complete.
    pub(super) fn synthesise(&mut self, talkers: &[[Quad; GROUPS]], voices: &mut Voices) {
        *voices = [[0.0; _]; _];
        for ((spectrum, fading), voice) in talkers.iter().zip(&mut self.fading).zip(voices) {
            let tail: [_; 2 * FRAME_GROUPS] = LONG.synthesise(spectrum);
            let tail: [_; 2 * FRAME_GROUPS] =
                from_fn(|n| (tail[n] * WINDOWS.synthesis[n]).to_array());
            let (now, later) = tail.as_flattened()[field::LAG_SAMPLES..].split_at(FRAME_SAMPLES);
            voice.copy_from_slice(now);
            voice.iter_mut().zip(&*fading).for_each(|(level, old)| *level += old);
            fading.copy_from_slice(later);
        }
    }
}

/// The frequencies of the bins in `group` of a spectrum of `groups`, in radians a sample.
pub(super) fn omegas(group: usize, groups: usize) -> f32x4 {
    let bins = f32x4::from_array(from_fn(|lane| lane as f32 + 0.5)) + (4 * group) as f32;
    bins * (core::f32::consts::PI / (4 * groups) as f32)
}

struct Windows {
    long: [f32x4; LONG_SAMPLES / 4],
    short: [f32x4; SHORT_SAMPLES / 4],
    synthesis: [f32x4; 2 * FRAME_GROUPS],
}

impl Windows {
    const fn new() -> Self {
        let mut windows =
            Self { long: [f32x4::ZERO; _], short: [f32x4::ZERO; _], synthesis: [f32x4::ZERO; _] };
        let mut age = 0;
        while age < LONG_SAMPLES {
            let long = rise(age, OVERLAP) * rise(LONG_SAMPLES - 1 - age, LONG_SAMPLES - OVERLAP);
            place(&mut windows.long, age, long);
            if age < ONSET_SAMPLES {
                let root =
                    rise(age, ONSET_SAMPLES / 2) * rise(ONSET_SAMPLES - 1 - age, ONSET_SAMPLES / 2);
                place(&mut windows.short, age, root * root);
            }
            if age < FRAME_SAMPLES + OVERLAP {
                let root = rise(age, OVERLAP) * rise(FRAME_SAMPLES + OVERLAP - 1 - age, OVERLAP);
                place(&mut windows.synthesis, age, root * root / long / (4 * GROUPS) as f64);
            }
            age += 1;
        }
        windows
    }
}

/// Sets the sample that lies `age` before a window's last.
const fn place(window: &mut [f32x4], age: usize, value: f64) {
    window[window.len() - 1 - age / 4].as_mut_array()[3 - age % 4] = value as f32;
}

/// A quarter of a sine over `length` samples, and 1 after them.
const fn rise(n: usize, length: usize) -> f64 {
    if n < length { cos_sin((n as f64 + 0.5) / (4 * length) as f64).1 } else { 1.0 }
}
