//! How one talker's sound is spread over the pressure and the gradients, in four bins.
//!
//! A shape starts as a plane wave with some diffuse sound, and learns the room's echoes in two
//! ways at once. It climbs the likelihood of the field, which sharpens nulls in a dry room. It
//! also averages the field wherever its talker dominates, which holds up better in a live one.

use gaussip_rbf::fourier::Quad;
use wide::f32x4;

use super::algebra::{Hermitian, Vector};

/// Diffuse over direct sound, before anything is learnt.
const DIFFUSE: f32 = 0.15;
/// The prior counts as this many frames.
const PRIOR_FRAMES: f32 = 10.0;
/// What is learnt fades over 10 s.
const MEMORY: f32 = 0.999;
/// The length of a likelihood step, in frames. Below [`PRIOR_FRAMES`] a shape stays positive.
const STRIDE: f32 = 3.0;
/// How strongly a frame that the model did not expect is discounted.
const SURPRISE: f32 = 0.25;
/// What a frame adds to the evidence, for each of the three dimensions that its talker fills.
const CLIMB: f32 = 0.333;
/// The weight of averaging, in frames, for each unit of blur. An average takes in some of the other
/// talkers, which a dry room's sharp shapes cannot afford.
const AVERAGING: f32 = 3.5;
/// The trace of a plane wave of unit pressure, at which shapes are held.
const TRACE: f32 = 2.0;
/// Keeps parts of a shape from fading into subnormal numbers.
const TRICKLE: f32 = 1e-12;

#[derive(Clone, Copy)]
pub(super) struct Shape {
    matrix: Hermitian,
    /// The weight of what has been learnt, in frames.
    evidence: f32x4,
}

/// What a frame offers to every talker's shape.
pub(super) struct Lesson {
    /// The field's outer product, scaled to a trace of [`TRACE`] times `clarity`.
    pub(super) seen: Hermitian,
    /// The inverse of the modelled covariance.
    pub(super) inverse: Hermitian,
    /// From 0 in noise to 1 well above it.
    pub(super) clarity: f32x4,
}

/// The field of a plane wave of unit pressure with these direction cosines.
pub(super) fn plane_wave([x, y]: [f32; 2]) -> Vector {
    [1.0, x, y].map(|part| Quad { re: part.into(), im: TRICKLE.into() })
}

/// The covariance of sound that comes from everywhere, with this power of pressure.
pub(super) fn diffuse(power: f32) -> Hermitian {
    Hermitian::diagonal(power.into(), (power / 3.0).into())
}

/// The shape expected of a talker whose direct sound is `wave`.
pub(super) fn prior(wave: &Vector) -> Hermitian {
    let sum = Hermitian::outer(wave) + diffuse(DIFFUSE);
    sum * (TRACE / sum.trace())
}

impl Shape {
    pub(super) const ZERO: Self = Self { matrix: Hermitian::ZERO, evidence: f32x4::ZERO };

    #[inline(always)]
    pub(super) fn matrix(&self) -> &Hermitian {
        &self.matrix
    }

    /// Zero for a plane wave, and two thirds where sound is alike from everywhere.
    #[inline(always)]
    pub(super) fn blur(&self) -> f32x4 {
        (1.0 - self.matrix.dot(&self.matrix) * (1.0 / (TRACE * TRACE))).fast_max(f32x4::ZERO)
    }

    /// Goes `share` of the way back to `prior`.
    pub(super) fn forget(&mut self, prior: &Hermitian, share: f32) {
        self.matrix = self.matrix * f32x4::splat(1.0 - share) + *prior * f32x4::splat(share);
        self.evidence *= f32x4::splat(1.0 - share);
    }

    /// `image` times `power` is the talker's estimated field, and `share` its part of all powers.
    #[inline(always)]
    pub(super) fn learn(
        &mut self,
        prior: &Hermitian,
        lesson: &Lesson,
        image: &Vector,
        power: f32x4,
        share: f32x4,
    ) {
        let (found, expected) = (Hermitian::outer(image), self.matrix.around(&lesson.inverse));
        let rate = power * lesson.clarity / (found.trace() * power * SURPRISE + 1.0);
        let climbed = rate * self.matrix.dot(&lesson.inverse) * CLIMB;
        let averaged = share * share * self.blur() * AVERAGING + TRICKLE;

        let sum = self.matrix * ((self.evidence + PRIOR_FRAMES) * MEMORY + climbed)
            + *prior * f32x4::splat(PRIOR_FRAMES * (1.0 - MEMORY))
            + (found - expected) * (rate * STRIDE)
            + lesson.seen * averaged;
        self.matrix = sum * (TRACE / sum.trace());
        self.evidence = self.evidence * MEMORY + climbed + averaged * lesson.clarity;
    }
}
