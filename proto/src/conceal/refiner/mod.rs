//! Refines the concealment of speech with two small trained networks.
//!
//! Each network compares two signals band by band, and says how to blend them as time goes on.
//! At the start of a gap they are two guesses, from the pitch and from a long linear predictor.
//! At its end they are the made-up sound and the real one.
//!
//! `proto/training/concealment.py` trains them, on a copy of this arithmetic that has gradients.
//! Times here are in samples at 16 kHz, from the start of the gap or of the frame that ends it.

mod bands;
mod blend;
mod cues;
#[cfg(feature = "training")]
pub(super) mod examples;
mod layers;
mod low_band;

use core::array::from_fn;
use core::ops::Range;

use gaussip_rbf::Profile;

use self::bands::BANDS;
use self::blend::{FIRST_ALONE, Gains, MARGIN, SECOND_ALONE, Segment, blend};
use self::cues::{Comparison, Window};
use self::layers::Layers;
use self::low_band::LowBand;
use super::CONTEXT_FRAMES;
use super::limiter::Limiter;
use super::pitch::Pitch;
use crate::signal::{peak, smooth_step, to_sample};

const FRAME: usize = Profile::Speech.frame_samples();
const PAST: usize = CONTEXT_FRAMES * FRAME;
/// The samples of plain concealment that the first refined frame needs.
pub(super) const AHEAD: usize = FRAME + MARGIN;

/// The times at which the gains are given, in a gap and after it.
const GAP_KNOTS: [usize; 7] = [0, 40, 80, 160, 320, 480, 800];
const REJOIN_KNOTS: [usize; 6] = [0, 16, 36, 64, 104, 160];
/// The knot at which the first frame of a gap ends.
const SECOND_FRAME_KNOT: usize = 3;

/// Where the sound is compared with itself a period earlier.
const PERIOD_WINDOWS: [Window; 3] =
    [Window::new(-24, 48, 16), Window::new(-128, 112, 16), Window::new(-192, 64, 64)];
/// Where the two guesses are compared.
const GUESS_WINDOWS: [Window; 2] = [Window::new(0, 48, 48), Window::new(80, 64, 64)];
/// Where the real sound is compared with the made-up one.
const REJOIN_WINDOWS: [Window; 4] = [
    Window::new(-8, 32, 32),
    Window::new(24, 32, 32),
    Window::new(0, 64, 64),
    Window::new(64, 48, 48),
];
/// Between these likenesses a sound becomes a held note, which plain concealment carries on better.
const HELD: Range<f32> = 0.99..0.997;
/// How far the end of a gap may pass the peaks on both sides of it: 0.4 dB.
const ENDING_HEADROOM: f32 = 1.05;
/// The longest gap that the networks were trained on.
const TRAINED_FRAMES: usize = 4;

const GAP_CUES: usize = cues::count(PERIOD_WINDOWS.len() + GUESS_WINDOWS.len(), 4);
const REJOIN_CUES: usize = cues::count(REJOIN_WINDOWS.len(), 1);
type GapLayers = Layers<GAP_CUES, { 4 * (GAP_KNOTS.len() - 1) }>;
type RejoinLayers = Layers<REJOIN_CUES, { 4 * (REJOIN_KNOTS.len() - 2) }>;
static GAP_LAYERS: GapLayers = Layers::from_bytes(include_bytes!("gap.weights"));
static REJOIN_LAYERS: RejoinLayers = Layers::from_bytes(include_bytes!("rejoin.weights"));

/// What is known when a gap starts.
pub(super) struct Start {
    /// What was played, and its plain concealment.
    sound: [f32; PAST + AHEAD],
    pitch: Pitch,
    low_band: LowBand,
}

impl Start {
    /// `history` starts with the last samples played, which plain concealment at `pitch` carries `ahead`.
    pub(super) fn new(history: &[i16], ahead: &[f32; AHEAD], pitch: Pitch) -> Self {
        let sound = from_fn(|at| if at < PAST { history[at].into() } else { ahead[at - PAST] });
        let low_band = LowBand::predict(&sound);
        Self { sound, pitch, low_band }
    }

    /// Writes the gap's first `frame`, and returns what refines the rest.
    pub(super) fn refine(self, frame: &mut [f32]) -> Refiner {
        let low = self.low_band.segment(0);
        let mut gains = [FIRST_ALONE; GAP_KNOTS.len()];
        GAP_LAYERS.run(&self.cues(&low), &mut gains[1..]);
        let held = smooth_step((self.pitch.likeness - HELD.start) / (HELD.end - HELD.start));
        for band in gains.as_flattened_mut() {
            *band = from_fn(|part| band[part] + held * (FIRST_ALONE[0][part] - band[part]));
        }

        let plain = from_fn(|at| self.sound[PAST - MARGIN + at]);
        let knots = ..=SECOND_FRAME_KNOT;
        blend([&plain, &low], &GAP_KNOTS[knots], &gains[knots], 0, frame);
        let mut refiner = Refiner {
            gains: from_fn(|knot| gains[SECOND_FRAME_KNOT + knot]),
            low_band: self.low_band,
            carried: [0; _],
            limiter: Limiter::new(peak(&self.sound[PAST - self.pitch.period as usize..])),
            frames: 0,
        };
        refiner.finish_frame(&plain, frame);
        refiner
    }

    fn cues(&self, low: &Segment) -> [[f32; GAP_CUES]; BANDS] {
        let Pitch { period, likeness, glide } = self.pitch;
        let lag = (period + 0.5) as usize;
        let with = |other: &[f32], origin: usize, window: Window| {
            Comparison::new(window, [window.cut(&self.sound, PAST), window.cut(other, origin)])
        };
        let [a, b, c] = PERIOD_WINDOWS.map(|window| with(&self.sound, PAST - lag, window));
        let [d, e] = GUESS_WINDOWS.map(|window| with(low, MARGIN, window));
        // Each is scaled to a spread of about one.
        let octaves = libm::log2f(period / 100.0);
        let pitch = [octaves, 4.0 * likeness - 3.0, 30.0 * glide, 2.0 * (period - lag as f32)];
        cues::gather(&[a, b, c, d, e], &pitch)
    }
}

/// Refines a gap from its second frame on, and ends it.
#[derive(Clone, Debug)]
pub(super) struct Refiner {
    gains: [Gains; GAP_KNOTS.len() - SECOND_FRAME_KNOT],
    low_band: LowBand,
    /// The plain concealment around the start of the next frame.
    carried: [i16; 2 * MARGIN],
    limiter: Limiter,
    frames: usize,
}

impl Refiner {
    /// Turns the next `frame` of plain concealment, which runs [`MARGIN`] ahead, into the next
    /// refined one.
    pub(super) fn refine(&mut self, frame: &mut [f32]) {
        let plain = from_fn(|at| match at.checked_sub(self.carried.len()) {
            Some(at) => frame[at],
            None => self.carried[at].into(),
        });
        let (knots, time) = (&GAP_KNOTS[SECOND_FRAME_KNOT..], self.frames * FRAME);
        let last = knots.iter().position(|&knot| knot > time).unwrap_or(knots.len() - 1);
        let (around, low) = (last - 1..=last, self.low_band.segment(time));
        blend([&plain, &low], &knots[around.clone()], &self.gains[around], time, frame);
        self.finish_frame(&plain, frame);
    }

    /// Leads from `forwards`, the frame refined last, into the real `block` in its place, unless
    /// the gap was far longer than any that the network knows.
    pub(super) fn ending(self, history: &[i16], forwards: &[f32], block: &[f32]) -> Option<Ending> {
        let gap_frames = self.frames - 1;
        if gap_frames > 2 * TRAINED_FRAMES {
            return None;
        }
        let [made_up, real]: [Segment; 2] = [forwards, block].map(|samples| {
            from_fn(|at| match at.checked_sub(MARGIN) {
                Some(at) => samples.get(at).copied().unwrap_or(0.0),
                None => history[PAST - MARGIN + at].into(),
            })
        });
        let comparisons = REJOIN_WINDOWS.map(|window| {
            Comparison::new(window, [window.cut(&real, MARGIN), window.cut(&made_up, MARGIN)])
        });
        let length = libm::log2f(gap_frames.min(TRAINED_FRAMES) as f32) - 1.0;

        let mut gains = [SECOND_ALONE; REJOIN_KNOTS.len()];
        let [first, learned @ .., _] = &mut gains;
        *first = FIRST_ALONE;
        REJOIN_LAYERS.run(&cues::gather(&comparisons, &[length]), learned);
        let mut frame = [0.0; FRAME];
        blend([&made_up, &real], &REJOIN_KNOTS, &gains, 0, &mut frame);
        let whole = &block[Profile::Speech.overlap_samples()..FRAME];
        Some(Ending { frame, ceiling: ENDING_HEADROOM * peak(forwards).max(peak(whole)) })
    }

    fn finish_frame(&mut self, plain: &Segment, frame: &mut [f32]) {
        frame.iter_mut().for_each(|sample| *sample = self.limiter.apply(*sample));
        self.carried = from_fn(|at| to_sample(plain[FRAME + at]));
        // Counting stops long after the sound has faded, so that no gap overflows it.
        self.frames = (self.frames + 1).min(u8::MAX.into());
    }
}

/// The frame that ends a gap, as the network would have it.
pub(super) struct Ending {
    frame: [f32; FRAME],
    ceiling: f32,
}

impl Ending {
    /// Moves a plainly cross-faded `block` towards this frame, as far as stays under the ceiling.
    pub(super) fn refine(&self, block: &mut [f32]) {
        let mut share: f32 = 1.0;
        for (plain, refined) in block.iter().zip(self.frame) {
            let plain = plain * refined.signum();
            if refined.abs() > self.ceiling && refined.abs() > plain {
                share = share.min((self.ceiling - plain) / (refined.abs() - plain)).max(0.0);
            }
        }
        for (plain, refined) in block.iter_mut().zip(self.frame) {
            *plain += share * (refined - *plain);
        }
    }
}
