//! Matches the microphones to each other, from whatever they hear.
//!
//! At 200 Hz opposite microphones differ by 4 % at most, so a mismatch of that size buries the
//! gradient. Two mismatches matter: gain, and the corner of each microphone's own high-pass,
//! which shifts its phase.

use core::f32::consts::{FRAC_1_SQRT_2, TAU};
use core::ops::Range;

use wide::f32x4;

use super::complex::Complex;
use super::transform::BINS;
use crate::{FRAME_SAMPLES, RATE_HZ};

const RADIANS_PER_HZ: f32 = TAU / RATE_HZ as f32;
/// Both estimates forget over 20 s.
const MEMORY: f32 = 0.9995;
/// The loudness that frames are weighed against follows over 1 s.
const LOUDNESS_STEP: f32 = 0.01;

/// Gains are compared from about 300 Hz to 1.3 kHz, where the corners no longer affect them.
const GAIN_BAND_STEPS: [f32; 2] = [0.11, 0.4];
/// A microphone that needs more than 12 dB is broken, and more gain would only add noise.
const MAX_GAIN: f32 = 4.0;

/// The corner of a typical MEMS microphone.
const NOMINAL_CORNER_HZ: f32 = 35.0;
const MAX_CORNER_ERROR_HZ: f32 = 60.0;
/// Phases are compared from 47 to 500 Hz.
const PHASE_BINS: Range<usize> = 3..33;

pub(super) struct Calibration {
    /// Each microphone through a low-pass at the nominal corner, scaled to one hertz of error.
    bass: f32x4,
    /// How far each microphone's corner lies above the mean.
    corner_errors_hz: f32x4,
    /// For each bin, the gradients' parts in phase with the pressure before any correction, and
    /// in the first lane the pressure's power.
    in_phase: [f32x4; PHASE_BINS.end],
    bin_loudness: [f32; PHASE_BINS.end],
    /// The errors as the gradients see them: x, y and the spare, from the second lane on.
    lane_errors_hz: f32x4,
    band: [f32x4; 2],
    loudness: f32,
    powers: f32x4,
    gains: f32x4,
}

impl Calibration {
    pub(super) fn new() -> Self {
        Self {
            bass: f32x4::ZERO,
            corner_errors_hz: f32x4::ZERO,
            in_phase: [f32x4::ZERO; _],
            bin_loudness: [0.0; _],
            lane_errors_hz: f32x4::ZERO,
            band: [f32x4::ZERO; _],
            loudness: 0.0,
            powers: f32x4::ZERO,
            gains: f32x4::ONE,
        }
    }

    /// Corrects a frame of +x, -x, +y and -y, and learns their gains from it.
    pub(super) fn correct(&mut self, frame: &mut [f32x4; FRAME_SAMPLES]) {
        let mut powers = f32x4::ZERO;
        for sample in frame.iter_mut() {
            // The trapezoid rule, since half a sample of delay here would act as a gain.
            let step = (*sample - self.bass * NOMINAL_CORNER_HZ) * RADIANS_PER_HZ;
            *sample += (self.bass + step * 0.5) * self.corner_errors_hz;
            self.bass += step;

            let [low, band] = &mut self.band;
            *low += (*sample - *low) * GAIN_BAND_STEPS[0];
            *band += (*sample - *low - *band) * GAIN_BAND_STEPS[1];
            powers += *band * *band;
        }
        self.match_gains(powers);
        frame.iter_mut().for_each(|sample| *sample *= self.gains);
    }

    fn match_gains(&mut self, powers: f32x4) {
        let total = powers.reduce_add();
        // Sound reaches all four alike. A knock or a puff of wind does not, and is left out.
        let is_even = powers.simd_gt(f32x4::splat(total / (4.0 * MAX_GAIN * MAX_GAIN))).all();
        if is_even {
            self.powers = self.powers * MEMORY + powers * weight(&mut self.loudness, total);
            self.gains = (self.powers.reduce_add() / 4.0 / self.powers).sqrt();
        }
    }

    /// Learns the corners from a spectrum of the corrected field.
    ///
    /// A gradient's part in phase with the pressure is a direction cosine, alike in all bins,
    /// plus the corner error times a curve that falls with the square of the frequency.
    pub(super) fn match_phases(&mut self, spectrum: &[Complex; BINS], radius: f32) {
        let mut fit = LineFit::default();
        for bin in PHASE_BINS {
            let hz = (bin * RATE_HZ as usize) as f32 / (2 * BINS) as f32;
            let curve = 1.0
                / (2.0
                    * radius
                    * RADIANS_PER_HZ
                    * (hz * hz + NOMINAL_CORNER_HZ * NOMINAL_CORNER_HZ));
            let products = spectrum[bin].with_first();
            let power = products.to_array()[0];
            let uncorrected = products + self.lane_errors_hz * (curve * power);
            let sum = &mut self.in_phase[bin];
            *sum = *sum * MEMORY + uncorrected * weight(&mut self.bin_loudness[bin], power);
            let evidence = sum.to_array()[0] + f32::MIN_POSITIVE;
            fit.add(curve, *sum / evidence, evidence);
        }
        let (errors, doubt) = fit.slope();
        // Echoes and unlike voices also bend the line, so an error counts only well past doubt.
        let square = errors * errors;
        let doubt = doubt * 9.0 + 2.0;
        let trusted = errors * square * square / (square * square + doubt * doubt);
        let limit = f32x4::splat(MAX_CORNER_ERROR_HZ);
        let [_, x, y, spare] = trusted.min(limit).max(-limit).to_array();
        self.lane_errors_hz = f32x4::from_array([0.0, x, y, spare]);
        let pairs = spare * FRAC_1_SQRT_2;
        self.corner_errors_hz =
            f32x4::from_array([pairs + x, pairs - x, y - pairs, -y - pairs]) * 0.5;
    }
}

/// The weight that makes a loud frame count as one, and a pause as nothing.
fn weight(loudness: &mut f32, power: f32) -> f32 {
    *loudness += (power - *loudness) * LOUDNESS_STEP;
    1.0 / (power + *loudness + 1e-30)
}

/// A weighted least-squares line in each lane.
#[derive(Default)]
struct LineFit {
    weight: f32,
    x: f32,
    xx: f32,
    y: f32x4,
    xy: f32x4,
    yy: f32x4,
}

impl LineFit {
    fn add(&mut self, x: f32, y: f32x4, weight: f32) {
        self.weight += weight;
        self.x += weight * x;
        self.xx += weight * x * x;
        self.y += y * weight;
        self.xy += y * (weight * x);
        self.yy += y * y * weight;
    }

    /// The slope and its variance.
    fn slope(&self) -> (f32x4, f32x4) {
        const TINY: f32 = 1e-6;
        let weight = self.weight + TINY;
        let spread = (self.xx - self.x * self.x / weight).max(TINY);
        let slope = (self.xy - self.y * (self.x / weight)) / spread;
        let residue = self.yy - self.y * self.y / weight - slope * slope * spread;
        (slope, residue.max(f32x4::ZERO) / (spread * PHASE_BINS.len() as f32))
    }
}
