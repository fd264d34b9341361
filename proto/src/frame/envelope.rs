//! The envelope: the weights' root mean square in each band, and how it is sent.

use core::array::from_fn;

use wide::{i16x8, i32x4};

use super::HAS_VECTORS;
use super::codebook::COST_BITS;
use super::model::{BANDS, Bands, CLASSES, Class, Levels, Model, Tables};
use super::octaves::{OCTAVE, amplitude, level_of_power};
use super::range::{RangeDecoder, RangeEncoder};
use crate::signal::{dot, nearest};

/// A quarter of a 16-bit step, which rounds to silence.
const MIN_LEVEL: i16 = -2 * OCTAVE;
/// No weight of 16-bit samples reaches this.
const MAX_LEVEL: i16 = 20 * OCTAVE;
/// Bands further below the loudest one are not worth describing.
const DEPTH: i16 = 14 * OCTAVE;

const CLASS_BITS: u32 = CLASSES.ilog2();

/// What a coordinate must exceed half a step by to leave zero, in steps.
const DEAD_ZONE: f32 = 0.08;
/// The squared error, in squared steps, that one bit is worth.
const ERROR_PER_BIT: f32 = 0.12;

/// Measures each band under its triangle. `None` means digital silence.
#[inline(never)]
pub(super) fn measure(bands: &Bands, weights: &[f32]) -> Option<Levels> {
    let mut powers = [0.0; BANDS];
    for (stretch, [from, to]) in bands.stretches() {
        let (mut sum, mut ramp) = (0.0, 0.0);
        for weight in &weights[stretch.clone()] {
            sum += weight * weight;
            ramp += sum;
        }
        let falling = ramp / stretch.len() as f32;
        powers[from] += falling;
        powers[to] += sum - falling;
    }
    let levels: Levels =
        from_fn(|band| level_of_power((2.0 * powers[band] / f32::from(bands.widths[band])).abs()));
    let loudest = levels.into_iter().fold(i16::MIN, i16::max).min(MAX_LEVEL);
    let floor = (loudest - DEPTH).max(MIN_LEVEL);
    (loudest > MIN_LEVEL).then(|| levels.map(|level| level.clamp(floor, MAX_LEVEL)))
}

/// An envelope as it is sent: whole steps along the axes of one class.
#[derive(Clone, Copy)]
pub(super) struct Envelope {
    pub(super) class: usize,
    pub(super) coordinates: [i16; BANDS],
}

impl Envelope {
    /// The mean of the first class.
    pub(super) const MEAN: Self = Self { class: 0, coordinates: [0; BANDS] };

    /// An envelope for `levels`, made plainer until it takes at most `bits` or is a class's mean.
    /// Also returns the bits that it takes.
    pub(super) fn quantise(model: &Model, levels: &Levels, bits: u32) -> (Self, u32) {
        let Tables { classes, side, .. } = model.tables;
        let (mut levels, mut dead_zone) = (*levels, DEAD_ZONE);
        loop {
            let mut best = (f32::INFINITY, 0, Self::MEAN);
            for (class, kind) in classes.iter().enumerate() {
                let (coordinates, error) = round(&project(model, kind, &levels), dead_zone);
                let cost = side.cost(&kind.scales, &coordinates, &mut [0; BANDS]);
                let loss = error + ERROR_PER_BIT / (1 << COST_BITS) as f32 * cost as f32;
                if loss < best.0 {
                    best = (loss, cost, Self { class, coordinates });
                }
            }
            let (_, cost, envelope) = best;
            let taken = CLASS_BITS + cost.div_ceil(1 << COST_BITS);
            if taken <= bits || envelope.coordinates == [0; BANDS] {
                return (envelope, taken);
            }
            (levels, dead_zone) = (fill_valleys(&model.bands, &levels), 1.5 * dead_zone);
        }
    }

    #[inline(always)]
    pub(super) fn put(&self, model: &Model, coder: &mut RangeEncoder) {
        coder.put_raw(self.class as u32, CLASS_BITS);
        for (&scale, &coordinate) in
            model.tables.classes[self.class].scales.iter().zip(&self.coordinates)
        {
            model.tables.side.put(coder, scale, coordinate);
        }
    }

    #[inline(always)]
    pub(super) fn take(model: &Model, coder: &mut RangeDecoder) -> Self {
        let class = coder.take_raw(CLASS_BITS) as usize;
        let mut coordinates = [0; BANDS];
        for (&scale, coordinate) in model.tables.classes[class].scales.iter().zip(&mut coordinates)
        {
            *coordinate = model.tables.side.take(coder, scale);
        }
        Self { class, coordinates }
    }

    /// The sums wrap, which only a damaged envelope's can show.
    #[inline(never)]
    pub(super) fn levels(&self, model: &Model) -> Levels {
        let class = &model.tables.classes[self.class];
        let mut sums = octets(&class.mean);
        for (axis, &coordinate) in class.axes.iter().zip(&self.coordinates) {
            if !HAS_VECTORS && coordinate == 0 {
                continue;
            }
            let axis = octets(axis);
            sums = from_fn(|octet| sums[octet] + axis[octet] * coordinate);
        }
        from_fn(|band| sums[band / 8].as_array()[band % 8].clamp(MIN_LEVEL, MAX_LEVEL))
    }
}

/// A smoother envelope of the same power. Rounding alone would lose peaks, and leave them uncoded.
fn fill_valleys(bands: &Bands, levels: &Levels) -> Levels {
    let (lowest, loudest) = levels
        .iter()
        .fold((i16::MAX, i16::MIN), |(low, high), &level| (low.min(level), high.max(level)));
    let floor = (lowest + 2 * OCTAVE).min(loudest);
    let filled = from_fn(|band| {
        let between = (levels[band.saturating_sub(1)] + levels[(band + 1).min(BANDS - 1)]) / 2;
        levels[band].max(between).max(floor)
    });
    let excess = mean_level(bands, &filled) - mean_level(bands, levels);
    filled.map(|level| level - excess)
}

/// The level of the root mean square of all weights under an envelope.
pub(super) fn mean_level(bands: &Bands, levels: &Levels) -> i16 {
    let powers = levels
        .iter()
        .zip(&bands.widths)
        .map(|(level, &width)| amplitude(2 * level) * f32::from(width));
    level_of_power(powers.sum::<f32>() / (2 * bands.weights()) as f32)
}

#[inline(always)]
fn octets(levels: &Levels) -> [i16x8; BANDS / 8] {
    from_fn(|octet| i16x8::from_array(levels.as_chunks().0[octet]))
}

/// Where `levels` lie along the axes of `class`, in steps.
fn project(model: &Model, class: &Class, levels: &Levels) -> [f32; BANDS] {
    let offsets = octets(&from_fn(|band| levels[band] - class.mean[band]));
    let along = |axis: &Levels| {
        let axis = octets(axis);
        (0..BANDS / 8).fold(i32x4::ZERO, |sums, octet| sums + axis[octet].dot(offsets[octet]))
    };
    let per_step = 1.0 / model.envelope_step.pow(2) as f32;
    let mut point = [0.0; BANDS];
    for (point, axes) in point.as_chunks_mut().0.iter_mut().zip(class.axes.as_chunks::<4>().0) {
        let [a, b, c, d] = i32x4::transpose(from_fn(|axis| along(&axes[axis])));
        *point = ((a + b + c + d).round_float() * per_step).to_array();
    }
    point
}

/// Whole steps, and the squared error that they leave.
fn round(point: &[f32; BANDS], dead_zone: f32) -> ([i16; BANDS], f32) {
    let coordinates: [i16; BANDS] = from_fn(|axis| {
        nearest(if point[axis].abs() < 0.5 + dead_zone { 0.0 } else { point[axis] })
    });
    let errors: [f32; BANDS] = from_fn(|axis| point[axis] - f32::from(coordinates[axis]));
    (coordinates, dot(&errors, &errors))
}
