//! Divides a frame's bits among its weights. Both ends derive this from the envelope, in integers.
//!
//! Each weight has a *margin*: how far its envelope stands above its quantiser's step, against the
//! band where that is greatest. One number, the *fineness*, then sets all steps.

use core::array::from_fn;

use super::codebook::MAX_SCALE;
use super::model::{BANDS, Levels, Model, ROOM, STRIDE};
use super::octaves::{OCTAVE, amplitude};

/// At this fineness the band with the greatest margin has the highest scale.
pub(super) const MAX_FINENESS: i16 = 2 * MAX_SCALE as i16 + 1;
/// The codebook scale of the fineness's distance from its forecast.
pub(super) const FINENESS_SCALE: u8 = 16;

/// One more of fineness makes every step an eighth of an octave smaller.
const NOTCH: i16 = OCTAVE / 8;
/// A scale of zero is an envelope this far below the step.
const SCALE_ORIGIN: i16 = 4 * OCTAVE;
const MIN_MARGIN: i16 = -20 * OCTAVE;
/// Bands that stand lower than this above the origin end the coded weights.
const CUT_OFF: i16 = 3 * OCTAVE / 4;
/// The forecast takes weights to be free up to this height above the origin.
const FREE_HEIGHT: i16 = 7 * OCTAVE / 8;

/// The steps and scales of one frame's weights, at any fineness.
pub(super) struct Allocation<'a> {
    model: &'a Model<'a>,
    pub(super) band_levels: Levels,
    band_margins: Levels,
    margins: [i16; ROOM],
    /// The level of each weight's step at a fineness of zero, less [`SCALE_ORIGIN`].
    steps: [i16; ROOM],
}

impl<'a> Allocation<'a> {
    #[inline(always)]
    pub(super) fn new(model: &'a Model<'a>, band_levels: Levels) -> Self {
        let band_margins = band_margins(model, &band_levels);
        let (mut margins, mut steps) = ([0; ROOM], [0; ROOM]);
        model.bands.interpolate(&band_margins, &mut margins);
        model
            .bands
            .interpolate(&from_fn(|band| band_levels[band] - band_margins[band]), &mut steps);
        Self { model, band_levels, band_margins, margins, steps }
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
        let costs = self.band_margins.map(|margin| {
            let height = (margin + fineness * NOTCH - FREE_HEIGHT).max(0);
            let curved = height.min(2 * OCTAVE);
            height - curved + ((i32::from(8 * curved) * i32::from(8 * curved)) >> 16) as i16
        });
        let bands = costs.iter().zip(&self.model.bands.widths);
        bands.map(|(&cost, &width)| i32::from(cost) * i32::from(width)).sum::<i32>() >> 9
    }

    /// How many weights are coded, a multiple of [`STRIDE`]. The rest are zero.
    pub(super) fn coded(&self, fineness: i16) -> usize {
        let last =
            self.band_margins.iter().rposition(|margin| margin + fineness * NOTCH >= CUT_OFF);
        last.map_or(0, |band| {
            usize::from(self.model.bands.knots[band + 2]).next_multiple_of(STRIDE)
        })
    }

    /// Writes the codebook scales of the first weights.
    #[inline]
    pub(super) fn scales(&self, fineness: i16, scales: &mut [u8]) {
        for (scale, margin) in scales.iter_mut().zip(&self.margins) {
            *scale = ((margin + fineness * NOTCH).max(0) >> (OCTAVE / 4).ilog2()) as u8;
        }
    }

    /// Each weight's step, to be multiplied by [`Self::gain`].
    #[inline(always)]
    pub(super) fn steps(&self) -> impl Iterator<Item = f32> {
        self.steps.iter().map(|&level| amplitude(level))
    }

    pub(super) fn gain(fineness: i16) -> f32 {
        amplitude(SCALE_ORIGIN - fineness * NOTCH)
    }

    /// Each weight's envelope, in steps.
    #[inline(always)]
    pub(super) fn envelopes(&self, fineness: i16) -> impl Iterator<Item = f32> {
        self.margins.iter().map(move |margin| amplitude(margin + (fineness * NOTCH - SCALE_ORIGIN)))
    }

    /// The level of the bands' mean step.
    pub(super) fn mean_step(&self, fineness: i16) -> i16 {
        let steps = self.band_levels.iter().zip(&self.band_margins);
        let sum: i32 = steps.map(|(level, margin)| i32::from(level - margin)).sum();
        (sum / BANDS as i32) as i16 + SCALE_ORIGIN - fineness * NOTCH
    }
}

/// Steps follow the envelope part of the way, and are finer beside a loud band, where noise would
/// fill a valley that the ear uses to tell the peaks apart.
fn band_margins(model: &Model, levels: &Levels) -> Levels {
    let shaping = &model.shaping;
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
    margins.map(|margin| (margin - greatest).max(MIN_MARGIN))
}
