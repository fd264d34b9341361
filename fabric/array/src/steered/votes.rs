//! Votes for directions, cast by the bins in which a new sound arrives as one plane wave.
//!
//! The direct sound of an onset comes before its echoes, and speech is sparse enough that most
//! onsets belong to one talker. Only ratios are used, so the level does not matter.

use core::array::from_fn;
use core::ops::Range;

use wide::f32x4;

use super::algebra::Complex;
use super::transform::{SHORT_GROUPS, Spectra, omegas};
use crate::Layout;

/// From 200 Hz to 6 kHz. The bins at either end only support their neighbours.
const VOTING_GROUPS: Range<usize> = 1..30;
const BINS: usize = 4 * VOTING_GROUPS.end;
/// Bins vote only while sound crosses the radius within this phase, in radians.
const MAX_PHASE: f32 = 1.0;
/// An onset has this many times the energy of the bin's past.
const ONSET_RISE: f32 = 4.0;
const PAST_STEP: f32 = 0.3;
/// The coherence of pressure and gradients is 1 for a plane wave and near 0 in a diffuse field.
const MIN_PURITY: f32 = 0.92;
/// Gradients over pressure is the cosine of the elevation on a circle; this allows 72 degrees.
const REACHES: Range<f32> = 0.3..1.6;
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
    past_energy: [f32; BINS],
}

/// One bin, or the sum of several.
struct Flow {
    /// Along x, y and z.
    intensity: [f32; 3],
    /// The powers of the pressure, and of all the gradients.
    pressure: f32,
    gradients: f32,
}

impl Voters {
    pub(super) const fn new(layout: Layout) -> Self {
        let radius = match layout {
            Layout::Circle(circle) => circle.radius_samples(),
            Layout::Ambix => 0.0,
        };
        Self { radius, past_energy: [0.0; _] }
    }

    /// Never inlined, so that its buffers and the transform's take turns on the stack.
    #[inline(never)]
    pub(super) fn poll(&mut self, spectra: &Spectra, count: impl FnOnce(&[Vote])) {
        let mut parts = [[[0.0; 4]; VOTING_GROUPS.end]; 5];
        for group in VOTING_GROUPS {
            let [p, x, y, spare] = from_fn(|lane| spectra[lane][group]);
            let z = spare.times(f32x4::splat(f32::from(self.radius == 0.0)));
            let gradients = x.power() + y.power() + z.power();
            for (part, bins) in
                parts.iter_mut().zip([x.dot(p), y.dot(p), z.dot(p), p.power(), gradients])
            {
                part[group] = bins.to_array();
            }
        }
        let [x, y, z, pressure, gradients] = parts.each_ref().map(|part| part.as_flattened());
        let mut votes = heapless::Vec::<Vote, BINS>::new();
        for bin in 4 * VOTING_GROUPS.start + 1..BINS - 1 {
            let (energy, past) = (pressure[bin] + gradients[bin], self.past_energy[bin]);
            self.past_energy[bin] += (energy - past) * PAST_STEP;
            if energy > ONSET_RISE * past + SILENCE {
                let near = |part: &[f32]| part[bin - 1] + part[bin] + part[bin + 1];
                let flow = Flow {
                    intensity: [x, y, z].map(near),
                    pressure: near(pressure),
                    gradients: near(gradients),
                };
                let phase = self.radius * omegas(bin / 4, SHORT_GROUPS).as_array()[bin % 4];
                votes.extend(flow.vote(phase));
            }
        }
        count(&votes);
    }
}

impl Flow {
    /// `phase` is that of the sound across the radius, and zero in ambisonics.
    fn vote(&self, phase: f32) -> Option<Vote> {
        let (pressure, gradients) = (libm::sqrtf(self.pressure), libm::sqrtf(self.gradients));
        let [x, y, z] = self.intensity.map(|part| part / (pressure * gradients));
        let reach = gradients / pressure;
        let flat = x * x + y * y;
        let is_wave = flat + z * z > MIN_PURITY * MIN_PURITY && REACHES.contains(&reach);
        if !is_wave || flat == 0.0 || phase > MAX_PHASE {
            return None;
        }
        let purity = libm::sqrtf(flat + z * z);
        // A difference across the circle is the sine of what a true gradient would be.
        let straighten = |part: f32| part * (1.0 + phase * phase * part * part / (6.0 * flat));
        let margin = (purity - MIN_PURITY) / (1.0 - MIN_PURITY);
        Some(Vote {
            bearing_deg: libm::atan2f(straighten(y), straighten(x)).to_degrees(),
            tilt: if phase == 0.0 { z / purity } else { reach },
            weight: margin * margin,
        })
    }
}
