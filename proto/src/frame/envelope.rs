//! The envelope: the weights' root mean square in each band, and how it is sent.

use core::array::from_fn;

use super::codebook::COST_BITS;
use super::model::{BANDS, Bands, CLASSES, Class, Levels, Model};
use super::octaves::{OCTAVE, level_of_power};
use super::range::{RangeDecoder, RangeEncoder};

/// A quarter of a 16-bit step, which rounds to silence.
const MIN_LEVEL: i16 = -2 * OCTAVE;
/// No weight of 16-bit samples reaches this.
const MAX_LEVEL: i16 = 20 * OCTAVE;
/// Bands further below the loudest one are not worth describing.
const DEPTH: i16 = 14 * OCTAVE;

const CLASS_BITS: u32 = CLASSES.ilog2();
/// The fraction bits of an axis, of a level, and of the envelope's step.
pub(super) const AXIS_BITS: u32 = 10;
const LEVEL_BITS: u32 = OCTAVE.ilog2();
const STEP_BITS: u32 = 4;
/// Keeps the sums of a damaged envelope within 32 bits.
const MAX_COORDINATE: i16 = 127;

/// Coordinates are searched in units of 2^-8 steps.
const FINE_BITS: u32 = 8;
/// What a coordinate must exceed half a step by to be rounded up, in those units.
const DEAD_ZONE: i32 = 20;
/// The squared error, in squared steps, that one bit is worth.
const ERROR_PER_BIT: f32 = 0.12;

/// Measures each band under its triangle. `None` means digital silence.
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
    /// The best envelope for `levels` that takes at most `bits`, if there is one; else a mean.
    pub(super) fn quantise(model: &Model, levels: &Levels, bits: u32) -> Self {
        let points = model.classes.each_ref().map(|class| project(model, class, levels));
        let mut dead_zone = DEAD_ZONE;
        loop {
            let mut best = (f32::INFINITY, 0, Self { class: 0, coordinates: [0; BANDS] });
            for (class, point) in points.iter().enumerate() {
                let (coordinates, error) = round(point, dead_zone);
                let scales = &model.classes[class].scales;
                let (_, cost) = model.books.side_costs.cheapest(scales, &coordinates);
                let loss = error + ERROR_PER_BIT / (1 << COST_BITS) as f32 * cost as f32;
                if loss < best.0 {
                    best = (loss, cost, Self { class, coordinates });
                }
            }
            let (_, cost, envelope) = best;
            if cost <= (bits - CLASS_BITS) << COST_BITS || envelope.coordinates == [0; BANDS] {
                return envelope;
            }
            dead_zone += dead_zone / 2;
        }
    }

    #[inline(always)]
    pub(super) fn put(&self, model: &Model, coder: &mut RangeEncoder) {
        coder.put_raw(self.class as u32, CLASS_BITS);
        for (&scale, &coordinate) in model.classes[self.class].scales.iter().zip(&self.coordinates)
        {
            model.books.side.put(coder, scale, coordinate);
        }
    }

    #[inline(always)]
    pub(super) fn take(model: &Model, coder: &mut RangeDecoder) -> Self {
        let class = coder.take_raw(CLASS_BITS) as usize;
        let mut coordinates = [0; BANDS];
        for (&scale, coordinate) in model.classes[class].scales.iter().zip(&mut coordinates) {
            *coordinate =
                model.books.side.take(coder, scale).clamp(-MAX_COORDINATE, MAX_COORDINATE);
        }
        Self { class, coordinates }
    }

    pub(super) fn levels(&self, model: &Model) -> Levels {
        let class = &model.classes[self.class];
        let mut sums = [0; BANDS];
        for (axis, &coordinate) in class.axes.iter().zip(&self.coordinates) {
            for (sum, &part) in sums.iter_mut().zip(axis) {
                *sum += i32::from(coordinate) * i32::from(part);
            }
        }
        from_fn(|band| {
            let offset = (sums[band] * model.envelope_step) >> (AXIS_BITS + STEP_BITS - LEVEL_BITS);
            (i32::from(class.mean[band]) + offset).clamp(MIN_LEVEL.into(), MAX_LEVEL.into()) as i16
        })
    }
}

/// Where `levels` lie along the axes of `class`, in units of 2^-[`FINE_BITS`] steps.
fn project(model: &Model, class: &Class, levels: &Levels) -> [i32; BANDS] {
    let offsets: Levels = from_fn(|band| levels[band] - class.mean[band]);
    let per_step = (1 << (STEP_BITS + 8)) / model.envelope_step;
    from_fn(|axis| {
        let parts = class.axes[axis].iter().zip(&offsets);
        let sum: i32 = parts.map(|(&part, &offset)| i32::from(part) * i32::from(offset)).sum();
        ((sum >> AXIS_BITS) * per_step) >> (LEVEL_BITS + 8 - FINE_BITS)
    })
}

/// Whole steps, and the squared error that they leave.
fn round(point: &[i32; BANDS], dead_zone: i32) -> ([i16; BANDS], f32) {
    const STEP: i32 = 1 << FINE_BITS;
    let mut error = 0;
    let coordinates = point.map(|exact| {
        let steps =
            if exact.abs() < STEP / 2 + dead_zone { 0 } else { (exact + STEP / 2) >> FINE_BITS };
        error += (exact - steps * STEP).pow(2);
        steps as i16
    });
    (coordinates, error as f32 / (STEP * STEP) as f32)
}
