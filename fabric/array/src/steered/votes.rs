//! Votes for directions, cast by the bins in which a new sound arrives as one plane wave.
//!
//! The direct sound of an onset comes before its echoes, and speech is sparse enough that most
//! onsets belong to one talker. Only ratios are used, so the level does not matter.

use core::array::from_fn;
use core::f32::consts::PI;

use super::complex::Complex;
use super::field::gradient_equaliser;
use super::transform::SHORT_BINS;
use crate::Layout;

/// 312 Hz and 6 kHz.
const FIRST_BIN: usize = 5;
const LAST_BIN: usize = 96;
/// Bins vote only while sound crosses the radius within this phase, in radians.
const MAX_PHASE: f32 = 1.0;
/// An onset has this many times the energy of the bin's past.
const ONSET_RISE: f32 = 4.0;
const PAST_STEP: f32 = 0.3;
/// Intensity over energy is 1 for a plane wave and near 0 in a diffuse field.
const MIN_PURITY: f32 = 0.9;
/// The energy of a bin at about -130 dB of full scale. Nothing real is quieter.
const SILENCE: f32 = 1e-11;

#[derive(Clone, Copy)]
pub(super) struct Vote {
    pub(super) bearing_deg: f32,
    /// The cosine of the elevation on a circle, and its sine in ambisonics.
    pub(super) tilt: f32,
    /// From 0 to 1.
    pub(super) weight: f32,
}

pub(super) struct Voters {
    /// In samples; zero in ambisonics.
    radius: f32,
    last_bin: usize,
    equaliser: [f32; SHORT_BINS],
    past_energy: [f32; SHORT_BINS],
}

/// One bin's intensity along each axis, the power of its pressure, and its whole energy.
#[derive(Clone, Copy, Default)]
struct Flow {
    intensity: [f32; 3],
    pressure: f32,
    energy: f32,
}

impl Voters {
    pub(super) fn new(layout: Layout) -> Self {
        let radius = match layout {
            Layout::Circle(circle) => circle.radius_samples(),
            Layout::Ambix => 0.0,
        };
        Self {
            radius,
            last_bin: LAST_BIN.min((MAX_PHASE / (radius * omega(1))) as usize),
            equaliser: from_fn(|bin| gradient_equaliser(layout, omega(bin))),
            past_energy: [0.0; _],
        }
    }

    pub(super) fn poll(&mut self, spectrum: &[Complex; SHORT_BINS], mut cast: impl FnMut(Vote)) {
        let flow = |bin: usize| Flow::of(spectrum[bin], self.equaliser[bin], self.radius == 0.0);
        let mut near = [Flow::default(), flow(FIRST_BIN - 1), flow(FIRST_BIN)];
        let rise = ONSET_RISE;
        for bin in FIRST_BIN..=self.last_bin {
            near = [near[1], near[2], flow(bin + 1)];
            let (energy, past) = (near[1].energy, self.past_energy[bin]);
            self.past_energy[bin] += (energy - past) * PAST_STEP;
            if energy > rise * past + SILENCE {
                self.vote(bin, &near).map(&mut cast);
            }
        }
    }

    fn vote(&self, bin: usize, near: &[Flow; 3]) -> Option<Vote> {
        let sum = |part: &dyn Fn(&Flow) -> f32| near.iter().map(part).sum::<f32>();
        let energy = sum(&|flow| flow.energy);
        let [x, y, z] = from_fn(|axis| sum(&|flow| flow.intensity[axis]) / energy);
        let (flat, purity) = (x * x + y * y, libm::sqrtf(x * x + y * y + z * z));
        let min = MIN_PURITY;
        if purity <= min || flat == 0.0 {
            return None;
        }
        // A difference across the circle is the sine of what a true gradient would be.
        let phase = self.radius * omega(bin);
        let straighten = |part: f32| part * (1.0 + phase * phase * part * part / (6.0 * flat));
        let margin = (purity - min) / (1.0 - min);
        Some(Vote {
            bearing_deg: libm::atan2f(straighten(y), straighten(x)).to_degrees(),
            tilt: if self.radius == 0.0 {
                z / purity
            } else {
                libm::sqrtf(2.0 * energy / sum(&|flow| flow.pressure) - 1.0)
            },
            weight: margin * margin,
        })
    }
}

impl Flow {
    fn of(bin: Complex, equaliser: f32, has_height: bool) -> Self {
        let scale = [1.0, equaliser, equaliser, f32::from(has_height)];
        let bin = bin * wide::f32x4::from_array(scale);
        let [pressure, x, y, z] = bin.with_first().to_array();
        Self { intensity: [x, y, z], pressure, energy: bin.power().reduce_add() / 2.0 }
    }
}

/// The frequency of `bin` in radians a sample.
fn omega(bin: usize) -> f32 {
    PI * bin as f32 / SHORT_BINS as f32
}
