//! The sound field at the centre of the array, from the four channels.
//!
//! Its lanes are the pressure, the x and y gradients integrated over time, and a spare. A plane
//! wave from the bearing t gives them the ratio 1 : cos t : sin t at every frequency. On a circle
//! the spare is the difference between the two pairs, which holds almost no sound, but as much
//! noise as a gradient. In ambisonics it is the z gradient.

use core::f32::consts::FRAC_1_SQRT_2;

use gaussip_rbf::fourier::cos_sin;
use wide::f32x4;

use super::algebra::Complex;
use super::calibration::Calibration;
use super::transform::{Spectra, omegas};
use crate::{CHANNELS, FRAME_SAMPLES, Frame, Layout};

pub(super) const LANES: usize = 4;
/// How far the pressure lane lags the input.
pub(super) const LAG_SAMPLES: usize = 1;

/// The pole of the high-pass that removes each channel's offset: 40 Hz.
const OFFSET_POLE: f32 = 0.984;
/// The pole of the integrator, which must leak: 50 Hz.
const INTEGRATOR_POLE: f32 = 0.98;
/// Far below hearing. Added with alternating sign, it keeps silence from decaying into
/// subnormal numbers, which are slow.
const DITHER: [f32; CHANNELS] = [1e-10, 2e-10, 4e-10, 8e-10];
/// Beyond this phase across the radius, in radians, differences are no gradients at all.
const MAX_PHASE: f32 = 1.5;

pub(super) struct Field {
    layout: Layout,
    calibration: Calibration,
    offset: f32x4,
    /// The last three samples before integration, newest first.
    past: [f32x4; 3],
    integral: f32x4,
}

impl Field {
    pub(super) const fn new(layout: Layout) -> Self {
        Self {
            layout,
            calibration: Calibration::new(),
            offset: f32x4::ZERO,
            past: [f32x4::ZERO; _],
            integral: f32x4::ZERO,
        }
    }

    pub(super) fn process(&mut self, frame: &Frame, field: &mut [f32x4; FRAME_SAMPLES]) {
        let mut dither = f32x4::from_array(DITHER);
        for (&channels, out) in frame.iter().zip(field.iter_mut()) {
            let sorted = crate::sane(match self.layout {
                Layout::Circle(circle) => circle.sort(channels),
                Layout::Ambix => [0, 3, 1, 2].map(|channel| channels[channel]),
            });
            dither = -dither;
            *out = sorted + dither - self.offset;
            self.offset += *out * (1.0 - OFFSET_POLE);
        }
        match self.layout {
            Layout::Circle(circle) => {
                self.calibration.correct(field);
                self.integrate_gradients(circle.radius_samples(), field);
            }
            Layout::Ambix => {
                field.iter_mut().for_each(|sample| core::mem::swap(sample, &mut self.past[0]));
            }
        }
    }

    /// Gives the gradients the pressure's response, in spectra of `GROUPS` groups.
    pub(super) fn equalise<const GROUPS: usize>(&self, spectra: &mut Spectra) {
        let Layout::Circle(circle) = self.layout else { return };
        let radius = circle.radius_samples();
        for (group, &filters) in const { &filter_ratios::<GROUPS>() }.iter().enumerate() {
            // Averaging over the circle dulls the pressure more than it does the gradients.
            let phase = (omegas(group, GROUPS) * radius).fast_min(f32x4::splat(MAX_PHASE));
            let gain = filters * (1.0 - phase * phase * 0.125);
            spectra[1..].iter_mut().for_each(|lane| lane[group] = lane[group].times(gain));
        }
    }

    /// Whether the last frame was sound, rather than the microphones' own noise, wind or a knock.
    pub(super) fn is_sound(&self) -> bool {
        self.layout == Layout::Ambix || self.calibration.is_sound
    }

    /// Improves the calibration from the spectrum of what [`process`](Self::process) gave.
    pub(super) fn calibrate(&mut self, spectra: &Spectra) {
        if let Layout::Circle(circle) = self.layout {
            self.calibration.match_phases(spectra, circle.radius_samples());
        }
    }

    fn integrate_gradients(&mut self, radius: f32, samples: &mut [f32x4; FRAME_SAMPLES]) {
        // The pressure is differenced, and the gradients are interpolated to the same instant.
        let tap = |pressure: f32, gradient: f32| {
            let gradient = gradient / (24.0 * 2.0 * radius);
            f32x4::from_array([pressure / 4.0, gradient, gradient, gradient * FRAC_1_SQRT_2])
        };
        let taps = [tap(0.0, -1.0), tap(1.0, 13.0), tap(-1.0, 13.0), tap(0.0, -1.0)];
        for sample in samples {
            let [east, west, north, south] = sample.to_array();
            let (x, y) = (east + west, north + south);
            let now = f32x4::from_array([x + y, east - west, north - south, x - y]);
            let [a, b, c] = self.past;
            let slope = now * taps[0] + a * taps[1] + b * taps[2] + c * taps[3];
            self.past = [now, a, b];
            self.integral = self.integral * INTEGRATOR_POLE + slope;
            *sample = self.integral;
        }
    }
}

/// In each bin, the response of the pressure's difference over that of the gradients' interpolator
/// and an ideal derivative.
const fn filter_ratios<const GROUPS: usize>() -> [f32x4; GROUPS] {
    /// 7 kHz. The interpolator has a zero at 8 kHz, which is not worth undoing.
    const HIGHEST_TURNS: f64 = 0.4375;
    let (mut ratios, mut bin) = ([f32x4::ZERO; GROUPS], 0);
    while bin < 4 * GROUPS {
        let turns = ((bin as f64 + 0.5) / (8 * GROUPS) as f64).min(HIGHEST_TURNS);
        let (cos, sin) = cos_sin(turns / 2.0);
        let difference = sin / (core::f64::consts::PI * turns);
        let interpolator = (13.0 * cos - cos_sin(1.5 * turns).0) / 12.0;
        ratios[bin / 4].as_mut_array()[bin % 4] = (difference / interpolator) as f32;
        bin += 1;
    }
    ratios
}
