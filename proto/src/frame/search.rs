//! The encoder's search for the finest quantiser that fits a frame.

use gaussip_rbf::Profile;

use super::HAS_VECTORS;
use super::allocation::{Allocation, Curves, FINENESS_SCALE, MAX_FINENESS};
use super::codebook::{COST_BITS, Cell, MAX_MAGNITUDE};
use super::model::{Model, ROOM};
use super::octaves::amplitude;
use crate::signal::nearest;

/// A weight is rounded towards zero by this many 256ths of a step at a scale of zero, where a one
/// costs many bits, and by less at each higher scale, down to the minimum.
const MAX_DEAD_ZONE: i16 = 77;
const DEAD_ZONE_FALL: i16 = 3;
const MIN_DEAD_ZONE: i16 = 10;

/// After so many trials the search settles for any that fits, to spare a small processor.
const PATIENCE: u32 = if Profile::Music.is_built_in() { 3 } else { 2 };

/// The weights quantised at one fineness.
pub(super) struct Trial {
    pub(super) fineness: i16,
    coded: usize,
    pub(super) scales: [u16; ROOM],
    values: [i16; ROOM],
}

impl Trial {
    pub(super) const EMPTY: Self =
        Self { fineness: 0, coded: 0, scales: [0; ROOM], values: [0; ROOM] };

    /// The coded weights, in whole steps.
    pub(super) fn values(&self) -> &[i16] {
        &self.values[..self.coded]
    }
}

pub(super) struct Search<'a> {
    pub(super) model: &'a Model<'a>,
    pub(super) allocation: &'a Allocation<'a>,
    pub(super) curves: &'a Curves,
    /// The weights to aim at.
    pub(super) targets: &'a [f32],
    pub(super) forecast: i16,
}

impl Search<'_> {
    /// Begins at the fineness `guess`. Each miss, divided by the bits that one notch is expected
    /// to cost, says how far to move.
    pub(super) fn finest<'t>(
        &self,
        bits: i32,
        guess: i16,
        trials: &'t mut [Trial; 2],
    ) -> Option<&'t Trial> {
        let [mut best, mut other] = trials.each_mut();
        let expected = |notches| self.allocation.expected_bits(self.forecast + notches);
        let per_notch = ((expected(1) - expected(-1)).max(2) << COST_BITS) / 2;
        let (mut fitting, mut overflowing) = (-1, MAX_FINENESS + 1);
        let (mut fineness, mut cells, mut tried) = (guess, [0; ROOM], 0);
        while overflowing - fitting > 1 && (fitting < 0 || tried < PATIENCE) {
            fineness = fineness.clamp(fitting + 1, overflowing - 1);
            let spare = (bits << COST_BITS) - self.quantise(fineness, other, &mut cells) as i32;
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
            (fineness, tried) = (fineness + notches, tried + 1);
        }
        (fitting >= 0).then_some(best)
    }

    /// Returns the cost of everything after the envelope.
    fn quantise(&self, fineness: i16, trial: &mut Trial, cells: &mut [Cell]) -> u32 {
        (trial.fineness, trial.coded) = (fineness, self.allocation.coded(fineness));
        let (scales, values) = (&mut trial.scales[..trial.coded], &mut trial.values[..trial.coded]);
        let aims = self.targets.iter().zip(self.curves.at(fineness));
        for ((value, scale), (target, quantiser)) in values.iter_mut().zip(&mut *scales).zip(aims) {
            *scale = quantiser.scale();
            *value = round(target / amplitude(quantiser.step), *scale);
        }
        let tables = self.model.tables;
        tables.weights.cost(scales, values, cells)
            + tables.side.cost(&[FINENESS_SCALE], &[fineness - self.forecast], cells)
    }
}

#[inline(always)]
fn round(steps: f32, scale: u16) -> i16 {
    if !HAS_VECTORS && steps.abs() < 0.5 + f32::from(MIN_DEAD_ZONE) / 256.0 {
        return 0;
    }
    let dead_zone = (MAX_DEAD_ZONE - DEAD_ZONE_FALL * scale as i16).max(MIN_DEAD_ZONE);
    let magnitude = steps.abs() - f32::from(dead_zone) * (1.0 / 256.0);
    // `f32::min` is a library call on a Cortex-M4F.
    let limit = f32::from(MAX_MAGNITUDE);
    nearest(if magnitude < limit { magnitude } else { limit } * 1f32.copysign(steps))
}
