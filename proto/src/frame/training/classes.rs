//! Fits a mixture of Gaussians to envelopes, and finds each one's principal axes.

use core::array::from_fn;

use super::alloc::vec::Vec;
use crate::frame::codebook::MAX_SCALE;
use crate::frame::model::{BANDS, CLASSES, Class, Levels};

const ROUNDS: usize = 12;
const JACOBI_SWEEPS: usize = 8;
/// Five seconds of sound, and its variation.
const MIN_ENVELOPES: usize = 990;

type Vector = [f64; BANDS];

/// `step` is the envelope's, as a level.
pub(super) fn fit(envelopes: &[Levels], step: i32) -> Option<[Class; CLASSES]> {
    if envelopes.len() < MIN_ENVELOPES {
        return None;
    }
    let step = f64::from(step);
    let mut points: Vec<Vector> = envelopes.iter().map(|levels| levels.map(f64::from)).collect();
    // The first classes are equal shares, from the dullest envelopes to the brightest.
    let tilt: Vector = from_fn(|band| band as f64 - (BANDS - 1) as f64 / 2.0);
    points.sort_by(|a, b| dot(a, &tilt).total_cmp(&dot(b, &tilt)));
    let mut members: [Vec<Vector>; CLASSES] = from_fn(|class| {
        points[class * points.len() / CLASSES..(class + 1) * points.len() / CLASSES].to_vec()
    });
    for _ in 0..ROUNDS {
        let gaussians = members.each_ref().map(|points| Gaussian::fit(points, step));
        members.iter_mut().for_each(Vec::clear);
        for point in &points {
            let surprises = gaussians.each_ref().map(|gaussian| gaussian.surprise(point));
            let likeliest = (0..CLASSES).min_by(|&a, &b| surprises[a].total_cmp(&surprises[b]))?;
            members[likeliest].push(*point);
        }
    }
    Some(members.map(|points| Gaussian::fit(&points, step).class(step)))
}

struct Gaussian {
    mean: Vector,
    /// Each axis and the variance along it, the widest first.
    axes: [(Vector, f64); BANDS],
    /// The variance of the quantiser's error; detail below it earns a class nothing.
    blur: f64,
    log_volume: f64,
}

impl Gaussian {
    fn fit(points: &[Vector], step: f64) -> Self {
        let share = 1.0 / points.len().max(1) as f64;
        let mean: Vector = from_fn(|band| points.iter().map(|point| share * point[band]).sum());
        let mut covariance = [[0.0; BANDS]; BANDS];
        for point in points {
            let offset: Vector = from_fn(|band| point[band] - mean[band]);
            for (row, factor) in covariance.iter_mut().zip(offset) {
                *row = from_fn(|band| row[band] + share * factor * offset[band]);
            }
        }
        let (axes, blur) = (principal_axes(&covariance), step * step / 12.0);
        let log_volume = axes.iter().map(|(_, variance)| libm::log(variance + blur)).sum();
        Self { mean, axes, blur, log_volume }
    }

    /// Twice the negated log-likelihood, less a constant.
    fn surprise(&self, point: &Vector) -> f64 {
        let offset: Vector = from_fn(|band| point[band] - self.mean[band]);
        let distances = self.axes.iter().map(|(axis, variance)| {
            let along = dot(axis, &offset);
            along * along / (variance + self.blur)
        });
        self.log_volume + distances.sum::<f64>()
    }

    fn class(&self, step: f64) -> Class {
        let fixed = |part: f64| libm::round(part * step) as i16;
        let scale = |variance: f64| 2.0 * libm::log2(variance / (step * step)) + 16.0;
        Class {
            mean: self.mean.map(|level| libm::round(level) as i16),
            axes: self.axes.map(|(axis, _)| axis.map(fixed)),
            scales: self.axes.map(|(_, variance)| (scale(variance) as u16).min(MAX_SCALE)),
        }
    }
}

/// Jacobi's method: turns pairs of axes until no two are correlated.
fn principal_axes(covariance: &[Vector; BANDS]) -> [(Vector, f64); BANDS] {
    let between = |a: &Vector, b: &Vector| dot(a, &covariance.map(|row| dot(&row, b)));
    let mut axes: [Vector; BANDS] = from_fn(|axis| from_fn(|band| f64::from(axis == band)));
    for _ in 0..JACOBI_SWEEPS {
        for (i, j) in (0..BANDS).flat_map(|j| (0..j).map(move |i| (i, j))) {
            let (a, b) = (axes[i], axes[j]);
            let angle = 0.5 * libm::atan2(2.0 * between(&a, &b), between(&a, &a) - between(&b, &b));
            let (sin, cos) = libm::sincos(angle);
            axes[i] = from_fn(|band| cos * a[band] + sin * b[band]);
            axes[j] = from_fn(|band| cos * b[band] - sin * a[band]);
        }
    }
    let mut axes = axes.map(|axis| (axis, between(&axis, &axis)));
    axes.sort_by(|a, b| b.1.total_cmp(&a.1));
    axes
}

fn dot(a: &Vector, b: &Vector) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}
