//! Fading counts of votes around the circle.

use super::votes::Vote;
use crate::direction::wrap;

const CELLS: usize = 180;
const CELL_DEG: f32 = 360.0 / CELLS as f32;
/// Votes count towards a bearing up to this far from it.
pub(super) const REACH_DEG: f32 = 14.0;
const REACH_CELLS: usize = (REACH_DEG / CELL_DEG) as usize;
/// Counts below this are cleared, before they become subnormal.
const NEGLIGIBLE: f32 = 1e-9;

pub(super) struct Histogram {
    weights: [f32; CELLS],
    /// Weighted sums of the votes' tilts.
    tilts: [f32; CELLS],
}

/// The votes around a bearing.
#[derive(Clone, Copy)]
pub(super) struct Cluster {
    pub(super) votes: f32,
    /// Their centre, which is nearer to the peak than the bearing that was asked about.
    pub(super) bearing_deg: f32,
    pub(super) tilt: f32,
}

impl Histogram {
    pub(super) const EMPTY: Self = Self { weights: [0.0; _], tilts: [0.0; _] };

    pub(super) fn add(&mut self, vote: Vote) {
        let (cell, beyond) = locate(vote.bearing_deg);
        for (cell, share) in [(cell, 1.0 - beyond), ((cell + 1) % CELLS, beyond)] {
            self.weights[cell] += share * vote.weight;
            self.tilts[cell] += share * vote.weight * vote.tilt;
        }
    }

    pub(super) fn fade(&mut self, factor: f32) {
        for count in self.weights.iter_mut().chain(&mut self.tilts) {
            *count = if count.abs() < NEGLIGIBLE { 0.0 } else { *count * factor };
        }
    }

    /// Takes over what `other` holds around `bearing_deg`.
    pub(super) fn copy_around(&mut self, other: &Self, bearing_deg: f32) {
        for (cell, _) in neighbours(bearing_deg) {
            (self.weights[cell], self.tilts[cell]) = (other.weights[cell], other.tilts[cell]);
        }
    }

    pub(super) fn around(&self, bearing_deg: f32) -> Cluster {
        let (mut votes, mut moment, mut tilt) = (NEGLIGIBLE, 0.0, 0.0);
        for (cell, offset_deg) in neighbours(bearing_deg) {
            let nearness = (1.0 - offset_deg * offset_deg / (REACH_DEG * REACH_DEG)).max(0.0);
            let share = nearness * nearness;
            votes += share * self.weights[cell];
            moment += share * self.weights[cell] * offset_deg;
            tilt += share * self.tilts[cell];
        }
        Cluster { votes, bearing_deg: wrap(bearing_deg + moment / votes), tilt: tilt / votes }
    }

    /// The peak that is reached by going uphill from `bearing_deg`.
    pub(super) fn climb(&self, bearing_deg: f32) -> Cluster {
        (0..4).fold(self.around(bearing_deg), |cluster, _| self.around(cluster.bearing_deg))
    }

    /// Every peak of at least `min_votes`.
    pub(super) fn peaks(&self, min_votes: f32) -> impl Iterator<Item = Cluster> {
        const STEP_CELLS: usize = 3;
        const STEPS: usize = CELLS / STEP_CELLS;
        let bearing_deg = |step: usize| (step * STEP_CELLS) as f32 * CELL_DEG;
        let votes: [f32; STEPS] = core::array::from_fn(|step| self.around(bearing_deg(step)).votes);
        let is_peak = move |&step: &usize| {
            let (before, after) = (votes[(step + STEPS - 1) % STEPS], votes[(step + 1) % STEPS]);
            votes[step] >= min_votes.max(before) && votes[step] > after
        };
        (0..STEPS).filter(is_peak).map(move |step| self.climb(bearing_deg(step)))
    }
}

/// The cell at or before `bearing_deg`, and how far towards the next the bearing lies.
fn locate(bearing_deg: f32) -> (usize, f32) {
    let place = (bearing_deg + 360.0) / CELL_DEG;
    (place as usize % CELLS, place - (place as usize) as f32)
}

/// The cells within reach of `bearing_deg`, each with its angle from there.
fn neighbours(bearing_deg: f32) -> impl Iterator<Item = (usize, f32)> {
    let (centre, beyond) = locate(bearing_deg);
    (1..2 * REACH_CELLS + 1).map(move |step| {
        let cell = (centre + CELLS - REACH_CELLS + step) % CELLS;
        (cell, (step as f32 - REACH_CELLS as f32 - beyond) * CELL_DEG)
    })
}
