//! A multichannel Wiener filter in each bin, steered by the talkers' directions.
//!
//! The field's covariance is modelled as noise plus, for each talker, a power that changes every
//! frame times a spatial [`Shape`] that changes slowly. Each frame fits the powers to the field,
//! filters it, and lets the shapes learn.

use core::array::from_fn;

use gaussip_rbf::fourier::Quad;
use wide::f32x4;

use super::algebra::{Complex, Hermitian, Vector};
use super::shape::{Lesson, Shape, diffuse, plane_wave, prior};
use super::transform::{GROUPS, Spectra, omegas};
use crate::{Direction, Layout, MAX_TALKERS};

/// Up to 4.3 kHz each group of bins has shapes of its own. Above that, where speech is weak,
/// several share them and powers are fitted in one pass, which saves memory and time.
const FINE_GROUPS: usize = 64;
const GROUPS_A_COARSE_SHAPE: usize = 4;
const SHAPES: usize = shape_of(GROUPS - 1) + 1;
/// Below 2.1 kHz shapes learn from every frame. Higher ones take turns, which saves a third of the
/// work.
const EAGER_GROUPS: usize = 32;
const TURNS: usize = 2 * GROUPS_A_COARSE_SHAPE;
/// The least power of a bin, far below any microphone's noise.
const FLOOR: f32 = 1e-14;

/// A power's first guess is its last value, plus these shares of the bin's energy and of what a
/// beam on its talker hears.
const FRESH_SHARE: f32 = 0.004;
const BEAM_SHARE: f32 = 0.02;
/// Energy beyond this many times the last powers is an onset, which the beams share out.
const ONSET_RISE: f32 = 2.0;
/// The diffuse sound that those beams allow for, which blunts their nulls on the other talkers.
const NULL_DIFFUSE: f32 = 0.05;
/// After each of the two passes of fitting, a bin takes this share of each neighbour's power.
const FIRST_SMOOTHING: f32 = 0.2;
const LAST_SMOOTHING: f32 = 0.1;
/// A talker is halved in a bin in which its share of the power is about this times its shape's
/// blur: the echoes that no null removes are masked instead.
const SUPPRESSION: f32 = 0.45;
/// Up to this blur nulls do all the work, and a soft talker needs no masking.
const DRY_BLUR: f32 = 0.05;
/// Among several talkers, sound is halved at 90 Hz and falls steeply below it. A room's echoes ring
/// there for longer than the window, so the other talkers leak.
const BASS_OMEGA: f32 = 0.035;
const BASS_GROUPS: usize = 4;
/// The share of pressure in the beam through which a talker is heard. The rest is gradient, which
/// takes out some of the room.
const BEAM_PRESSURE: f32 = 0.8;

/// Added to the covariance's diagonal, relative to its trace, to keep it invertible in `f32`.
const LOADING: f32 = 1e-4;
/// The spare lane's power is smoothed over 0.1 s.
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
    /// Counts frames up to [`TURNS`].
    turn: usize,
    groups: [Group; GROUPS],
    talkers: [Talker; MAX_TALKERS],
}

/// The levels in four bins.
#[derive(Clone, Copy)]
struct Group {
    energy: f32x4,
    /// The smoothed power of the spare lane, and its recent minimum: the noise of a gradient.
    spare: f32x4,
    noise: f32x4,
}

struct Talker {
    /// The bearing at which the shapes were learnt.
    learnt_at_deg: Option<f32>,
    wave: Vector,
    prior: Hermitian,
    beam: [f32x4; 3],
    shapes: [Shape; SHAPES],
    powers: [f32x4; GROUPS],
}

impl Wiener {
    pub(super) const fn new(layout: Layout) -> Self {
        Self {
            has_noise_lane: matches!(layout, Layout::Circle(_)),
            turn: 0,
            groups: [Group::SILENT; _],
            talkers: [Talker::ABSENT; _],
        }
    }

    /// As [`new`](Self::new), in place.
    pub(super) fn restart(&mut self, layout: Layout) {
        self.has_noise_lane = matches!(layout, Layout::Circle(_));
        self.turn = 0;
        self.groups.fill(Group::SILENT);
        for talker in &mut self.talkers {
            talker.learnt_at_deg = None;
            talker.powers.fill(f32x4::ZERO);
        }
    }

    /// Replaces the field in the first lanes of `spectra` with the talkers in `directions`.
    pub(super) fn separate(
        &mut self,
        directions: &[Direction],
        learns: bool,
        spectra: &mut Spectra,
    ) {
        self.talkers.iter_mut().zip(directions).for_each(|(talker, &it)| talker.steer(it));
        self.measure(spectra);
        self.turn = (self.turn + 1) % TURNS;
        let talkers = &mut self.talkers[..directions.len()];
        if !talkers.is_empty() {
            guess_powers(talkers, &self.groups, spectra);
            fit_powers(talkers, &self.groups, spectra);
            filter(talkers, &self.groups, learns.then_some(self.turn), spectra);
        }
        if talkers.len() > 1 {
            spectra[..talkers.len()].iter_mut().for_each(cut_bass);
        }
    }

    fn measure(&mut self, spectra: &Spectra) {
        for (index, group) in self.groups.iter_mut().enumerate() {
            let [p, x, y] = field(spectra, index);
            group.energy = (p.power() + x.power() + y.power()) * 0.5 + FLOOR;
            if self.has_noise_lane {
                group.spare += (spectra[3][index].power() + FLOOR - group.spare) * SPARE_STEP;
                let risen = group.noise * NOISE_RISE[0] + group.spare * NOISE_RISE[1];
                group.noise = group.spare.fast_min(risen);
            }
        }
    }
}

impl Group {
    const SILENT: Self = Self { energy: f32x4::ZERO, spare: f32x4::ZERO, noise: f32x4::ZERO };
}

impl Talker {
    const ABSENT: Self = Self {
        learnt_at_deg: None,
        wave: [Quad::ZERO; _],
        prior: Hermitian::ZERO,
        beam: [f32x4::ZERO; _],
        shapes: [Shape::ZERO; _],
        powers: [f32x4::ZERO; _],
    };

    fn steer(&mut self, direction: Direction) {
        let [x, y] = direction.cosines();
        let beam = [BEAM_PRESSURE, (1.0 - BEAM_PRESSURE) * x, (1.0 - BEAM_PRESSURE) * y];
        let gain = beam[0] + beam[1] * x + beam[2] * y;
        self.beam = beam.map(|weight| f32x4::splat(weight / gain));
        self.wave = plane_wave([x, y]);
        self.prior = prior(&self.wave);

        let moved_deg = self.learnt_at_deg.map_or(FORGET_DEG, |it| direction.degrees_from(it));
        if moved_deg >= MOVE_DEG {
            self.learnt_at_deg = Some(direction.bearing_deg);
            let share = (moved_deg / FORGET_DEG).min(1.0);
            self.shapes.iter_mut().for_each(|shape| shape.forget(&self.prior, share));
        }
    }
}

const fn shape_of(group: usize) -> usize {
    match group.checked_sub(FINE_GROUPS) {
        Some(beyond) => FINE_GROUPS + beyond / GROUPS_A_COARSE_SHAPE,
        None => group,
    }
}

#[inline(always)]
fn field(spectra: &Spectra, group: usize) -> Vector {
    [spectra[0][group], spectra[1][group], spectra[2][group]]
}

fn takes_turn(group: usize, turn: usize) -> bool {
    match group {
        ..EAGER_GROUPS => true,
        EAGER_GROUPS..FINE_GROUPS => group % 2 == turn % 2,
        _ => group % TURNS == turn,
    }
}

/// With no `turn`, no shape learns.
fn filter(
    talkers: &mut [Talker],
    groups: &[Group; GROUPS],
    turn: Option<usize>,
    spectra: &mut Spectra,
) {
    for (index, group) in groups.iter().enumerate() {
        let (field, inverse) = (field(spectra, index), covariance(talkers, index, group).inverse());
        let whitened = inverse.apply(&field);
        let total = total_power(talkers, index);
        let per_energy = f32x4::ONE / (group.energy + group.noise * CLEAR_OF_NOISE);
        let lesson = turn.filter(|&turn| takes_turn(index, turn)).map(|_| Lesson {
            seen: Hermitian::outer(&field) * per_energy,
            inverse,
            clarity: group.energy * per_energy,
        });
        for (talker, voice) in talkers.iter_mut().zip(spectra.iter_mut()) {
            let (shape, power) = (&mut talker.shapes[shape_of(index)], talker.powers[index]);
            let (image, share) = (shape.matrix().apply(&whitened), power / total);
            let halved_at = (shape.blur() - DRY_BLUR).fast_max(f32x4::ZERO) * SUPPRESSION;
            let gain = power * share * (1.0 + halved_at) / (share + halved_at);
            voice[index] = through(&talker.beam, &image).times(gain);
            if let Some(lesson) = &lesson {
                shape.learn(&talker.prior, lesson, &image, power, share);
            }
        }
    }
}

#[inline(always)]
fn total_power(talkers: &[Talker], group: usize) -> f32x4 {
    talkers.iter().fold(f32x4::ZERO, |sum, talker| sum + talker.powers[group])
}

/// Adds to each power what a beam on its talker hears, so that no onset goes to another.
fn guess_powers(talkers: &mut [Talker], groups: &[Group; GROUPS], spectra: &Spectra) {
    let diffuse = diffuse(NULL_DIFFUSE);
    let all =
        talkers.iter().fold(diffuse, |sum, talker| sum + Hermitian::outer(&talker.wave)).inverse();
    let mut beams = [[f32x4::ZERO; _]; MAX_TALKERS];
    for (beam, talker) in beams.iter_mut().zip(&*talkers) {
        *beam = all.apply(&talker.wave).map(|weight| weight.re);
    }
    for (index, group) in groups.iter().enumerate() {
        let field = field(spectra, index);
        let heard: [_; MAX_TALKERS] = from_fn(|n| through(&beams[n], &field).power());
        let known = total_power(talkers, index);
        let all = heard.iter().fold(f32x4::splat(FLOOR), |sum, &it| sum + it);
        let new = (group.energy - known * ONSET_RISE).fast_max(f32x4::ZERO);
        let gain = new / all + BEAM_SHARE;
        for (talker, heard) in talkers.iter_mut().zip(heard) {
            talker.powers[index] += group.energy * FRESH_SHARE + heard * gain;
        }
    }
}

#[inline(always)]
fn through(beam: &[f32x4; 3], &[p, x, y]: &Vector) -> Quad {
    p.times(beam[0]) + x.times(beam[1]) + y.times(beam[2])
}

/// Scales each power by the field that its shape explains, over what the model expects of it.
fn fit_powers(talkers: &mut [Talker], groups: &[Group; GROUPS], spectra: &Spectra) {
    for (smoothing, reach) in [(FIRST_SMOOTHING, FINE_GROUPS), (LAST_SMOOTHING, GROUPS)] {
        for (index, group) in groups[..reach].iter().enumerate() {
            let inverse = covariance(talkers, index, group).inverse();
            let whitened = Hermitian::outer(&inverse.apply(&field(spectra, index)));
            for talker in talkers.iter_mut() {
                let (shape, power) =
                    (talker.shapes[shape_of(index)].matrix(), &mut talker.powers[index]);
                let ratio = shape.dot(&whitened) / shape.dot(&inverse);
                *power = (*power * ratio).fast_max(f32x4::splat(FLOOR));
            }
        }
        talkers.iter_mut().for_each(|talker| smooth(&mut talker.powers, smoothing));
    }
}

#[inline(always)]
fn covariance(talkers: &[Talker], index: usize, group: &Group) -> Hermitian {
    let mut sum = *talkers[0].shapes[shape_of(index)].matrix() * talkers[0].powers[index];
    for talker in &talkers[1..] {
        sum = sum + *talker.shapes[shape_of(index)].matrix() * talker.powers[index];
    }
    let loading = (sum.trace() + group.energy * 0.1) * LOADING;
    let noise = loading + group.noise * NOISE_BIAS;
    (sum.pp, sum.xx, sum.yy) = (sum.pp + loading, sum.xx + noise, sum.yy + noise);
    sum
}

fn cut_bass(voice: &mut [Quad; GROUPS]) {
    for (group, bins) in voice[..BASS_GROUPS].iter_mut().enumerate() {
        let ratio = BASS_OMEGA / omegas(group, GROUPS);
        *bins = bins.times(1.0 / (1.0 + ratio * ratio * ratio * ratio));
    }
}

/// Gives each bin `share` of each neighbour.
fn smooth(powers: &mut [f32x4; GROUPS], share: f32) {
    let mut bins = [0.0; 4 * GROUPS + 2];
    for (bins, power) in bins[1..].as_chunks_mut().0.iter_mut().zip(powers.iter()) {
        *bins = power.to_array();
    }
    for (group, power) in powers.iter_mut().enumerate() {
        let shifted = |by: usize| f32x4::from_array(from_fn(|lane| bins[4 * group + by + lane]));
        *power = *power * (1.0 - 2.0 * share) + (shifted(0) + shifted(2)) * share;
    }
}
