//! A multichannel Wiener filter in each bin, steered by the talkers' directions.
//!
//! The field's covariance is modelled as noise plus, for each talker, a power that changes every
//! frame times a spatial [`Shape`] that changes slowly. Each frame fits the powers to the field,
//! filters it, and lets the shapes learn.

use core::array::from_fn;
use core::f32::consts::PI;

use wide::f32x4;

use super::complex::{Complex, Hermitian, Vector};
use super::field::gradient_equaliser;
use super::shape::{Lesson, Shape, prior};
use super::transform::BINS;
use crate::{Direction, Layout, MAX_TALKERS};

/// Bins are worked on four at a time.
const GROUPS: usize = BINS / 4;
/// The least power of a bin, far below any microphone's noise.
const FLOOR: f32 = 1e-14;

/// A power's first guess is its last value plus this share of the bin's energy.
const FRESH_SHARE: f32 = 0.008;
/// After each pass of fitting, a bin takes this share of each neighbour's power.
const SMOOTHING: [f32; 2] = [0.2, 0.1];
/// A talker is halved in a bin in which it has about this share of the power.
const SUPPRESSED_SHARE: f32 = 0.03;
/// The share of pressure in the beam through which a talker is heard. The rest is gradient, which
/// takes out some of the room.
const BEAM_PRESSURE: f32 = 0.55;

/// Added to the covariance's diagonal, relative to its trace, to keep it invertible in `f32`.
const LOADING: f32 = 1e-4;
const SPARE_STEP: f32 = 0.1;
/// The noise estimate may rise by 4 dB a second, and by this share of the spare's power.
const NOISE_RISE: [f32; 2] = [1.01, 1e-4];
/// The mean of the noise's power over its minimum.
const NOISE_BIAS: f32 = 2.0;
/// A bin teaches half as much when it is this far above the noise: 20 dB.
const CLEAR_OF_NOISE: f32 = 100.0;

/// When a talker has moved this far, its shapes begin to forget the old place.
const MOVE_DEG: f32 = 3.0;
/// After a move this long they have forgotten all of it.
const FORGET_DEG: f32 = 12.0;

pub(super) struct Wiener {
    has_noise_lane: bool,
    equaliser: [f32x4; GROUPS],
    groups: [Group; GROUPS],
    talkers: [Talker; MAX_TALKERS],
}

/// The field in four bins.
#[derive(Clone, Copy, Default)]
struct Group {
    field: Vector,
    energy: f32x4,
    /// The smoothed power of the spare lane, and its recent minimum: the noise of a gradient.
    spare: f32x4,
    noise: f32x4,
}

struct Talker {
    /// The bearing at which the shapes were learnt.
    learnt_at_deg: Option<f32>,
    prior: Hermitian,
    beam: [f32x4; 3],
    shapes: [Shape; GROUPS],
    powers: [f32x4; GROUPS],
}

impl Wiener {
    pub(super) fn new(layout: Layout) -> Self {
        let equaliser = |bin| gradient_equaliser(layout, PI * bin as f32 / BINS as f32);
        Self {
            has_noise_lane: layout != Layout::Ambix,
            equaliser: from_fn(|group| f32x4::from_array(from_fn(|n| equaliser(4 * group + n)))),
            groups: [Group::default(); _],
            talkers: from_fn(|_| Talker {
                learnt_at_deg: None,
                prior: Hermitian::default(),
                beam: [f32x4::ZERO; _],
                shapes: [Shape::default(); _],
                powers: [f32x4::ZERO; _],
            }),
        }
    }

    /// Replaces the field in the lanes of `spectrum` with the talkers in `directions`.
    /// While there is none, the first lane keeps the pressure.
    pub(super) fn separate(
        &mut self,
        directions: impl ExactSizeIterator<Item = Direction>,
        spectrum: &mut [Complex; BINS],
    ) {
        const FIRST_LANE: f32x4 = f32x4::from_array([1.0, 0.0, 0.0, 0.0]);
        let count = directions.len();
        self.talkers.iter_mut().zip(directions).for_each(|(talker, it)| talker.steer(it));
        self.load(spectrum);
        let groups = &self.groups;
        match &mut self.talkers[..count] {
            [a] => filter([a], groups, spectrum),
            [a, b] => filter([a, b], groups, spectrum),
            [a, b, c] => filter([a, b, c], groups, spectrum),
            _ => spectrum.iter_mut().for_each(|bin| *bin = *bin * FIRST_LANE),
        }
    }

    fn load(&mut self, spectrum: &[Complex; BINS]) {
        let bins = spectrum.as_chunks().0.iter().zip(&self.equaliser);
        for (group, (&bins, &equaliser)) in self.groups.iter_mut().zip(bins) {
            let [p, x, y, spare] = Complex::transpose(bins);
            let (x, y) = (x * equaliser, y * equaliser);
            group.field = [p, x, y];
            group.energy = (p.power() + x.power() + y.power()) * 0.5 + FLOOR;
            if self.has_noise_lane {
                group.spare += ((spare * equaliser).power() + FLOOR - group.spare) * SPARE_STEP;
                let risen = group.noise * NOISE_RISE[0] + group.spare * NOISE_RISE[1];
                group.noise = group.spare.fast_min(risen);
            }
        }
    }
}

impl Talker {
    fn steer(&mut self, direction: Direction) {
        let [x, y] = direction.cosines();
        let beam = [BEAM_PRESSURE, (1.0 - BEAM_PRESSURE) * x, (1.0 - BEAM_PRESSURE) * y];
        let gain = beam[0] + beam[1] * x + beam[2] * y;
        self.beam = beam.map(|weight| f32x4::splat(weight / gain));
        self.prior = prior([x, y]);

        let moved_deg = self.learnt_at_deg.map_or(FORGET_DEG, |it| direction.degrees_from(it));
        if moved_deg >= MOVE_DEG {
            self.learnt_at_deg = Some(direction.bearing_deg);
            let share = (moved_deg / FORGET_DEG).min(1.0);
            self.shapes.iter_mut().for_each(|shape| shape.forget(&self.prior, share));
        }
    }
}

fn filter<const N: usize>(
    mut talkers: [&mut Talker; N],
    groups: &[Group; GROUPS],
    spectrum: &mut [Complex; BINS],
) {
    fit_powers(&mut talkers, groups);
    let post = SUPPRESSED_SHARE;
    for (index, (group, bins)) in groups.iter().zip(spectrum.as_chunks_mut().0).enumerate() {
        let inverse = covariance(&talkers, index, group).inverse();
        let whitened = inverse.apply(&group.field);
        let total = talkers.iter().fold(f32x4::ZERO, |sum, talker| sum + talker.powers[index]);
        let per_energy = f32x4::ONE / (group.energy + group.noise * CLEAR_OF_NOISE);
        let lesson = Lesson {
            seen: Hermitian::outer(&group.field) * per_energy,
            inverse,
            clarity: group.energy * per_energy,
        };
        let mut voices = [Complex::ZERO; 4];
        for (talker, voice) in talkers.iter_mut().zip(&mut voices) {
            let (shape, power) = (&mut talker.shapes[index], talker.powers[index]);
            let (image, share) = (shape.matrix().apply(&whitened), power / total);
            let gain = power * share * (1.0 + post) / (share + post);
            let ([p, x, y], beam) = (image, talker.beam);
            *voice = (p * beam[0] + x * beam[1] + y * beam[2]) * gain;
            shape.learn(&talker.prior, &lesson, &image, power, share);
        }
        *bins = Complex::transpose(voices);
    }
}

/// Scales each power by the field that its shape explains, over what the model expects of it.
fn fit_powers<const N: usize>(talkers: &mut [&mut Talker; N], groups: &[Group; GROUPS]) {
    for talker in talkers.iter_mut() {
        for (power, group) in talker.powers.iter_mut().zip(groups) {
            *power += group.energy * FRESH_SHARE;
        }
    }
    for smoothing in SMOOTHING {
        for (index, group) in groups.iter().enumerate() {
            let inverse = covariance(talkers, index, group).inverse();
            let whitened = Hermitian::outer(&inverse.apply(&group.field));
            for talker in talkers.iter_mut() {
                let (shape, power) = (talker.shapes[index].matrix(), &mut talker.powers[index]);
                let ratio = shape.dot(&whitened) / shape.dot(&inverse);
                *power = (*power * ratio).fast_max(f32x4::splat(FLOOR));
            }
        }
        talkers.iter_mut().for_each(|talker| smooth(&mut talker.powers, smoothing));
    }
}

#[inline(always)]
fn covariance<const N: usize>(
    talkers: &[&mut Talker; N],
    index: usize,
    group: &Group,
) -> Hermitian {
    let part = |talker: &Talker| *talker.shapes[index].matrix() * talker.powers[index];
    let mut sum = talkers[1..].iter().fold(part(talkers[0]), |sum, talker| sum + part(talker));
    let loading = (sum.trace() + group.energy * 0.1) * LOADING;
    let noise = loading + group.noise * NOISE_BIAS;
    (sum.pp, sum.xx, sum.yy) = (sum.pp + loading, sum.xx + noise, sum.yy + noise);
    sum
}

/// Gives each bin `share` of each neighbour.
fn smooth(powers: &mut [f32x4; GROUPS], share: f32) {
    let mut bins = [0.0; BINS + 2];
    for (bins, power) in bins[1..].as_chunks_mut().0.iter_mut().zip(powers.iter()) {
        *bins = power.to_array();
    }
    for (group, power) in powers.iter_mut().enumerate() {
        let shifted = |by: usize| f32x4::from_array(from_fn(|lane| bins[4 * group + by + lane]));
        *power = *power * (1.0 - 2.0 * share) + (shifted(0) + shifted(2)) * share;
    }
}
