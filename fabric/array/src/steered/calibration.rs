//! Matches the microphones to each other, from whatever they hear.
//!
//! At 200 Hz opposite microphones differ by 4 % at most, so a mismatch of that size buries the
//! gradient. Two mismatches matter: gain, and the corner of each microphone's own high-pass,
//! which shifts its phase.

use core::f32::consts::TAU;
use core::ops::Range;

use wide::f32x4;

use super::algebra::Complex;
use super::transform::{GROUPS, Spectra, omegas};
use crate::{FRAME_SAMPLES, RATE_HZ};

const RADIANS_PER_HZ: f32 = TAU / RATE_HZ as f32;
/// Both estimates forget over 20 s.
const MEMORY: f32 = 0.9995;
/// The loudness that frames are weighed against follows over 0.1 s, so a bang is soon forgotten.
const LOUDNESS_STEP: f32 = 0.1;

/// Gains are compared from about 300 Hz to 1.3 kHz, where the corners no longer affect them.
const GAIN_BAND_STEPS: [f32; 2] = [0.11, 0.4];
/// A microphone that needs more than 12 dB is broken, and more gain would only add noise.
const MAX_GAIN: f32 = 4.0;
/// Noise alone has a quarter of its power in the mean of the microphones, and sound nearly all.
const MIN_COMMON_SHARE: f32 = 0.75;

/// The corner of a typical MEMS microphone.
const NOMINAL_CORNER_HZ: f32 = 35.0;
const MAX_CORNER_ERROR_HZ: f32 = 60.0;
/// A corner error is half believed when its square is this many variances, plus the least.
const DOUBT: f32 = 9.0;
const LEAST_DOUBT: f32 = 2.0;
/// A bin whose pressure is below this share of the spare lane holds noise, whose phase is chance.
const SPARE_SHARE: f32 = 0.03;
/// Holds the slope near zero until a few frames of sound have come.
const LEAST_SPREAD: f32 = 0.1;
/// Keeps sums of weights from being zero.
const TINY: f32 = 1e-9;
/// Phases are compared from 70 to 530 Hz.
const PHASE_GROUPS: Range<usize> = 1..8;

pub(super) struct Calibration {
    /// Each microphone through a low-pass at the nominal corner, scaled to one hertz of error.
    bass: f32x4,
    /// How far the corners of +x and +y lie above those of -x and -y.
    corner_errors_hz: [f32; 2],
    bins: [Phases; PHASE_GROUPS.end],
    band: [f32x4; 2],
    loudness: f32x4,
    powers: f32x4,
    gains: f32x4,
    /// Whether the last frame reached all the microphones alike.
    pub(super) is_sound: bool,
}

/// What four bins have heard, in frames of equal weight.
#[derive(Clone, Copy)]
struct Phases {
    loudness: f32x4,
    pressure: f32x4,
    /// Each gradient's part in phase with the pressure, before any correction.
    in_phase: [f32x4; 2],
}

impl Calibration {
    pub(super) const fn new() -> Self {
        let zero = f32x4::ZERO;
        Self {
            bass: zero,
            corner_errors_hz: [0.0; _],
            bins: [Phases { loudness: zero, pressure: zero, in_phase: [zero; _] }; _],
            band: [f32x4::ZERO; _],
            loudness: zero,
            powers: f32x4::ZERO,
            gains: f32x4::ONE,
            is_sound: false,
        }
    }

    /// Corrects a frame of +x, -x, +y and -y, and learns their gains from it.
    pub(super) fn correct(&mut self, frame: &mut [f32x4; FRAME_SAMPLES]) {
        let [x, y] = self.corner_errors_hz;
        let corner_errors_hz = f32x4::from_array([x, -x, y, -y]) * 0.5;
        let (mut powers, mut common) = (f32x4::ZERO, 0.0);
        for sample in frame.iter_mut() {
            // The trapezoid rule, since half a sample of delay here would act as a gain.
            let step = (*sample - self.bass * NOMINAL_CORNER_HZ) * RADIANS_PER_HZ;
            *sample += (self.bass + step * 0.5) * corner_errors_hz;
            self.bass += step;

            let [low, band] = &mut self.band;
            *low += (*sample - *low) * GAIN_BAND_STEPS[0];
            *band += (*sample - *low - *band) * GAIN_BAND_STEPS[1];
            powers += *band * *band;
            common += band.reduce_add() * band.reduce_add() / 4.0;
        }
        self.match_gains(powers, common);
        frame.iter_mut().for_each(|sample| *sample *= self.gains);
    }

    /// `common` is the part of the `powers` that lies in the mean of the microphones.
    fn match_gains(&mut self, powers: f32x4, common: f32) {
        let total = powers.reduce_add();
        // Sound reaches all four alike. Their own noise, a knock or a puff of wind does not.
        let is_even = powers.simd_gt(f32x4::splat(total / (4.0 * MAX_GAIN * MAX_GAIN))).all();
        self.is_sound = is_even && common > MIN_COMMON_SHARE * total;
        if self.is_sound {
            self.powers = self.powers * MEMORY + powers * weight(&mut self.loudness, total.into());
            self.gains = (self.powers.reduce_add() / 4.0 / self.powers).sqrt();
        }
    }

    /// Learns the corners from a spectrum of the corrected field.
    ///
    /// A gradient's part in phase with the pressure is a direction cosine, alike in all bins,
    /// plus the corner error times a curve that falls with the square of the frequency.
    pub(super) fn match_phases(&mut self, spectra: &Spectra, radius: f32) {
        if !self.is_sound {
            return;
        }
        let mut fits = [LineFit::default(); 2];
        for group in PHASE_GROUPS {
            let (bins, pressure) = (&mut self.bins[group], spectra[0][group]);
            let hz = omegas(group, GROUPS) / RADIANS_PER_HZ;
            let square = hz * hz + NOMINAL_CORNER_HZ * NOMINAL_CORNER_HZ;
            let curve = 1.0 / (square * (2.0 * radius * RADIANS_PER_HZ));
            let power = pressure.power();
            let own = power / (power + spectra[3][group].power() * SPARE_SHARE + f32::MIN_POSITIVE);
            let weight = weight(&mut bins.loudness, power) * own * own;
            bins.pressure = bins.pressure * MEMORY + power * weight + TINY;
            for (axis, (sum, fit)) in bins.in_phase.iter_mut().zip(&mut fits).enumerate() {
                let corrected = spectra[1 + axis][group].dot(pressure);
                *sum = *sum * MEMORY
                    + (corrected + curve * power * self.corner_errors_hz[axis]) * weight;
                fit.add(curve, *sum / bins.pressure, bins.pressure);
            }
        }
        self.corner_errors_hz = fits.map(|fit| {
            // Echoes and unlike voices also bend the line, so an error counts only well past doubt.
            let (error, variance) = fit.slope();
            let (square, doubt) = (error * error, variance * DOUBT + LEAST_DOUBT);
            let trusted = error * square * square / (square * square + doubt * doubt);
            trusted.clamp(-MAX_CORNER_ERROR_HZ, MAX_CORNER_ERROR_HZ)
        });
    }
}

/// The weight that makes a loud frame count as one, and a pause as nothing.
fn weight(loudness: &mut f32x4, power: f32x4) -> f32x4 {
    *loudness += (power - *loudness) * LOUDNESS_STEP;
    1.0 / (power + *loudness + 1e-30)
}

/// A weighted least-squares line through points that come four at a time.
#[derive(Clone, Copy, Default)]
struct LineFit {
    weight: f32x4,
    x: f32x4,
    xx: f32x4,
    y: f32x4,
    xy: f32x4,
    yy: f32x4,
}

impl LineFit {
    fn add(&mut self, x: f32x4, y: f32x4, weight: f32x4) {
        self.weight += weight;
        self.x += weight * x;
        self.xx += weight * x * x;
        self.y += weight * y;
        self.xy += weight * x * y;
        self.yy += weight * y * y;
    }

    /// The slope and its variance.
    fn slope(self) -> (f32, f32) {
        let [weight, x, xx, y, xy, yy] =
            [self.weight, self.x, self.xx, self.y, self.xy, self.yy].map(f32x4::reduce_add);
        let spread = (xx - x * x / weight).max(0.0) + LEAST_SPREAD;
        let slope = (xy - x * y / weight) / spread;
        let residue = yy - y * y / weight - slope * slope * spread;
        (slope, residue.max(0.0) / (spread * (4 * PHASE_GROUPS.len()) as f32))
    }
}
