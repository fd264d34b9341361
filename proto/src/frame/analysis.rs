//! The encoder. Nothing here but the order of the fields binds a decoder.

use gaussip_rbf::Profile;

use super::allocation::{Allocation, FINENESS_SCALE, MAX_FINENESS};
use super::codebook::{COST_BITS, MAX_MAGNITUDE};
use super::envelope::{self, Envelope};
use super::model::{Levels, Model, ROOM};
use super::range::{Padded, RangeEncoder};
use super::{BOOK_BITS, MAX_BYTES, MIN_BYTES, SOUND_BOUNDS};
use crate::signal::to_sample;

/// The share of the earlier copies' error that a later copy sets out to cancel. More would improve
/// the copies' mean, and worsen the later copy alone.
const FEEDBACK: f32 = 0.4;

/// A weight is rounded towards zero by this many steps at a scale of zero, where a one costs
/// many bits, and by less at each higher scale, down to the minimum.
const MAX_DEAD_ZONE: f32 = 0.3;
const DEAD_ZONE_FALL: f32 = 0.012;
const MIN_DEAD_ZONE: f32 = 0.04;

/// One frame's weights and their envelope, ready to be packed at any size.
pub struct Analysis<'a> {
    model: &'a Model<'a>,
    weights: &'a [f32],
    /// `None` for digital silence.
    levels: Option<Levels>,
    /// The sum of the errors of the copies so far.
    errors: [f32; ROOM],
    smallest_copy: usize,
}

impl<'a> Analysis<'a> {
    /// Measures the [`Profile::weights`] `weights`.
    pub fn new(profile: Profile, weights: &'a [f32]) -> Self {
        Self::with_model(Model::of(profile), weights)
    }

    pub(super) fn with_model(model: &'a Model<'a>, weights: &'a [f32]) -> Self {
        assert_eq!(weights.len(), model.bands.weights());
        let levels = envelope::measure(&model.bands, weights);
        Self { model, weights, levels, errors: [0.0; ROOM], smallest_copy: MAX_BYTES }
    }

    /// Fills `bytes`, [`MIN_BYTES`] to [`MAX_BYTES`] of them, with a copy of the frame.
    ///
    /// Each copy decodes alone. Each also leans against the errors of the copies before it, so
    /// that together they give a better [`Estimate`](super::Estimate) than their sizes suggest.
    pub fn pack(&mut self, bytes: &mut [u8]) {
        assert!((MIN_BYTES..=MAX_BYTES).contains(&bytes.len()));
        let mut padded = Padded::new(&[]);
        let written =
            self.levels.is_some_and(|levels| self.write(&levels, &mut padded, bytes.len()));
        if written { bytes.copy_from_slice(padded.frame(bytes.len())) } else { bytes.fill(0) }
    }

    /// Returns whether the frame fits. It does unless even a class's mean envelope is too long.
    fn write(&mut self, levels: &Levels, bytes: &mut Padded, length: usize) -> bool {
        let model = self.model;
        let mut coder = RangeEncoder::new(bytes, length);
        coder.put(SOUND_BOUNDS[1], SOUND_BOUNDS[2]);
        let envelope = Envelope::quantise(model, levels, 5 * length as u32);
        envelope.put(model, &mut coder);

        let allocation = Allocation::new(model, envelope.levels(model));
        // A much coarser copy's errors would swamp this one.
        let size_ratio = (self.smallest_copy as f32 / length as f32).min(1.0);
        let feedback = FEEDBACK * (size_ratio * size_ratio) * (size_ratio * size_ratio);
        let (mut steps, mut targets) = ([0.0; ROOM], [0.0; ROOM]);
        let (steps, targets) =
            (&mut steps[..self.weights.len()], &mut targets[..self.weights.len()]);
        steps.iter_mut().zip(allocation.steps()).for_each(|(step, value)| *step = value);
        for (k, target) in targets.iter_mut().enumerate() {
            *target = (self.weights[k] + feedback * self.errors[k]) / steps[k];
        }

        let bits = coder.spare_bits();
        let search =
            Search { model, allocation: &allocation, targets, forecast: allocation.forecast(bits) };
        let mut trials = [Trial::EMPTY, Trial::EMPTY];
        let Some(trial) = search.finest(bits, &mut trials) else { return false };
        model.books.side.put(&mut coder, FINENESS_SCALE, trial.fineness - search.forecast);
        coder.put_raw(trial.book as u32, BOOK_BITS);
        let (book, values) = (&model.books.weights[trial.book], &trial.values[..trial.coded]);
        for (&scale, &value) in trial.scales.iter().zip(values) {
            book.put(&mut coder, scale, value);
        }
        let gain = Allocation::gain(trial.fineness);
        refine(&mut coder, values, targets, gain);

        for (error, weight) in self.errors.iter_mut().zip(self.weights) {
            *error += weight;
        }
        for ((error, &value), step) in self.errors.iter_mut().zip(values).zip(&*steps) {
            *error -= f32::from(value) * gain * step;
        }
        self.smallest_copy = self.smallest_copy.min(length);
        let fits = coder.spare_bits() >= 0;
        coder.finish();
        fits
    }
}

/// Spends what is left on one more bit for each of the first weights that are not zero.
#[inline(always)]
fn refine(coder: &mut RangeEncoder, values: &[i16], targets: &[f32], gain: f32) {
    let mut spare = coder.spare_bits();
    for (&value, &target) in values.iter().zip(targets) {
        if spare <= 0 {
            break;
        }
        let bits = u32::from(value != 0);
        coder.put_raw(u32::from(target > f32::from(value) * gain) & bits, bits);
        spare -= bits as i32;
    }
}

/// The weights quantised at one fineness.
struct Trial {
    fineness: i16,
    coded: usize,
    book: usize,
    scales: [u8; ROOM],
    values: [i16; ROOM],
}

impl Trial {
    const EMPTY: Self =
        Self { fineness: 0, coded: 0, book: 0, scales: [0; ROOM], values: [0; ROOM] };
}

/// Looks for the finest quantiser that fits.
struct Search<'a> {
    model: &'a Model<'a>,
    allocation: &'a Allocation<'a>,
    /// The weights to aim at, in steps at a gain of one.
    targets: &'a [f32],
    forecast: i16,
}

impl Search<'_> {
    /// Each miss, divided by the forecast's bits per notch, says how far to move.
    fn finest<'t>(&self, bits: i32, trials: &'t mut [Trial; 2]) -> Option<&'t Trial> {
        let [mut best, mut other] = trials.each_mut();
        let expected = |notches| self.allocation.expected_bits(self.forecast + notches);
        let per_notch = ((expected(1) - expected(-1)).max(2) << COST_BITS) / 2;
        let (mut fitting, mut overflowing) = (-1, MAX_FINENESS + 1);
        let mut fineness = self.forecast;
        while overflowing - fitting > 1 {
            let spare = (bits << COST_BITS) - self.quantise(fineness, other) as i32;
            let notches = spare.div_euclid(per_notch).clamp(-8, 8) as i16;
            if spare < 0 {
                overflowing = fineness;
            } else {
                fitting = fineness;
                (best, other) = (other, best);
                if notches == 0 {
                    break;
                }
            }
            fineness = (fineness + notches).min(overflowing - 1).max(fitting + 1);
        }
        (fitting >= 0).then_some(best)
    }

    /// Returns the cost of everything after the envelope.
    fn quantise(&self, fineness: i16, trial: &mut Trial) -> u32 {
        let coded = self.allocation.coded(fineness);
        let (scales, values) = (&mut trial.scales[..coded], &mut trial.values[..coded]);
        self.allocation.scales(fineness, scales);
        let per_gain = 1.0 / Allocation::gain(fineness);
        for ((value, &scale), target) in values.iter_mut().zip(&*scales).zip(self.targets) {
            *value = round(target * per_gain, scale);
        }
        let books = self.model.books;
        let (book, cost) = books.weight_costs.cheapest(scales, values);
        (trial.fineness, trial.coded, trial.book) = (fineness, coded, book);
        let (_, side) = books.side_costs.cheapest(&[FINENESS_SCALE], &[fineness - self.forecast]);
        cost + side + (BOOK_BITS << COST_BITS)
    }
}

#[inline(always)]
fn round(steps: f32, scale: u8) -> i16 {
    let dead_zone = (MAX_DEAD_ZONE - DEAD_ZONE_FALL * f32::from(scale)).max(MIN_DEAD_ZONE);
    to_sample((steps.abs() - dead_zone).max(0.0).copysign(steps)).max(-(MAX_MAGNITUDE as i16))
}
