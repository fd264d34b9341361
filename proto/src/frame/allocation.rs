//! Divides a frame's bits among its weights. Both ends derive this from the envelope, in integers.
//!
//! Each weight has a *margin*: how far its envelope stands above its quantiser's step, against the
//! band where that is greatest. One number, the *fineness*, then sets all steps.

use core::array::from_fn;

use super::HAS_VECTORS;
use super::codebook::MAX_SCALE;
use super::model::{BANDS, Bands, Levels, Model, ROOM, STRIDE, Shaping};
use super::octaves::OCTAVE;

/// At this fineness the band with the greatest margin has the highest scale.
pub(super) const MAX_FINENESS: i16 = 2 * MAX_SCALE as i16 + 1;
/// The codebook scale of the fineness's distance from its forecast.
pub(super) const FINENESS_SCALE: u16 = 16;

/// One more of fineness makes every step an eighth of an octave smaller.
const NOTCH: i16 = OCTAVE / 8;
/// A scale of zero is an envelope this far below the step.
const SCALE_ORIGIN: i16 = 4 * OCTAVE;
const MIN_MARGIN: i16 = -20 * OCTAVE;
/// Bands that stand lower than this above the origin end the coded weights.
const CUT_OFF: i16 = 3 * OCTAVE / 4;
/// The forecast takes weights to be free up to this height above the origin.
const FREE_HEIGHT: i16 = 7 * OCTAVE / 8;

/// The steps and scales of one frame's bands, at any fineness.
pub(super) struct Allocation<'a> {
    bands: &'a Bands,
    pub(super) levels: Levels,
    margins: Levels,
}

impl<'a> Allocation<'a> {
    /// Stands in until there is an envelope.
    pub(super) fn flat(model: &'a Model<'a>) -> Self {
        Self { bands: &model.bands, levels: [0; _], margins: [0; _] }
    }

    pub(super) fn new(model: &'a Model<'a>, levels: Levels) -> Self {
        Self { bands: &model.bands, levels, margins: band_margins(&model.shaping, &levels) }
    }

    /// The highest fineness at which the weights should take no more than `bits`.
    pub(super) fn forecast(&self, bits: i32) -> i16 {
        let mut fineness = 0;
        for bit in (0..=MAX_FINENESS.ilog2()).rev() {
            let finer = fineness | 1 << bit;
            fineness = if self.expected_bits(finer) <= bits { finer } else { fineness };
        }
        fineness
    }

    /// A weight's cost rises as a parabola for two octaves, and then by one bit an octave.
    pub(super) fn expected_bits(&self, fineness: i16) -> i32 {
        let mut sum = 0;
        for (margin, &width) in self.margins.iter().zip(&self.bands.widths) {
            let height = margin + fineness * NOTCH - FREE_HEIGHT;
            if HAS_VECTORS || height > 0 {
                let (height, curved) = (height.max(0), height.clamp(0, 2 * OCTAVE));
                let cost = height - curved
                    + ((i32::from(8 * curved) * i32::from(8 * curved)) >> 16) as i16;
                sum += i32::from(cost) * i32::from(width);
            }
        }
        sum >> 9
    }

    /// How many weights are coded, a multiple of [`STRIDE`]. The rest are zero.
    pub(super) fn coded(&self, fineness: i16) -> usize {
        let last = self.margins.iter().rposition(|margin| margin + fineness * NOTCH >= CUT_OFF);
        last.map_or(0, |band| usize::from(self.bands.knots[band + 2]).next_multiple_of(STRIDE))
    }

    /// Spreads the bands' margins and steps over the weights.
    #[inline(never)]
    pub(super) fn draw(&self, curves: &mut Curves) {
        let steps = from_fn(|band| self.levels[band] - self.margins[band] + SCALE_ORIGIN);
        self.bands.interpolate([&self.margins, &steps], [&mut curves.margins, &mut curves.steps]);
    }

    /// The level of the bands' mean step.
    pub(super) fn mean_step(&self, fineness: i16) -> i16 {
        let steps = self.levels.iter().zip(&self.margins);
        let sum: i32 = steps.map(|(level, margin)| i32::from(level - margin)).sum();
        (sum / BANDS as i32) as i16 + SCALE_ORIGIN - fineness * NOTCH
    }
}

/// An [`Allocation`] weight by weight, at a fineness of zero.
pub(super) struct Curves {
    margins: [i16; ROOM],
    steps: [i16; ROOM],
}

impl Curves {
    pub(super) const EMPTY: Self = Self { margins: [0; _], steps: [0; _] };

    #[inline(always)]
    pub(super) fn at(&self, fineness: i16) -> impl Iterator<Item = Quantiser> {
        let finer = fineness * NOTCH;
        let points = self.margins.iter().zip(&self.steps);
        points.map(move |(margin, step)| Quantiser { height: margin + finer, step: step - finer })
    }
}

/// How one weight is quantised.
#[derive(Clone, Copy)]
pub(super) struct Quantiser {
    /// How far the envelope stands above the origin of the scales.
    height: i16,
    /// The step's level.
    pub(super) step: i16,
}

impl Quantiser {
    /// The codebook scale.
    #[inline(always)]
    pub(super) fn scale(self) -> u16 {
        (self.height.max(0) >> (OCTAVE / 4).ilog2()) as u16
    }

    /// The envelope's level against the step's.
    #[inline(always)]
    pub(super) fn envelope(self) -> i16 {
        self.height - SCALE_ORIGIN
    }
}

/// Steps follow the envelope part of the way, and are finer beside a loud band, where noise would
/// fill a valley that the ear uses to tell the peaks apart.
fn band_margins(shaping: &Shaping, levels: &Levels) -> Levels {
    let mut skirt = *levels;
    for band in 1..BANDS {
        skirt[band] = skirt[band].max(skirt[band - 1] - shaping.skirt_fall);
    }
    for band in (1..BANDS).rev() {
        skirt[band - 1] = skirt[band - 1].max(skirt[band] - shaping.skirt_fall);
    }
    let margins: Levels = from_fn(|band| {
        let step = shaping.own * i32::from(levels[band]) - shaping.skirt * i32::from(skirt[band]);
        levels[band] - (step >> 8) as i16 - shaping.tilt[band]
    });
    let greatest = margins.into_iter().fold(i16::MIN, i16::max);
    from_fn(|band| (margins[band] - greatest).max(MIN_MARGIN))
}
