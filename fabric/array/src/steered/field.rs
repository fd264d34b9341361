//! The sound field at the centre of the array, from the four channels.
//!
//! Its lanes are the pressure, the x and y gradients integrated over time, and a spare. A plane
//! wave from the bearing t gives them the ratio 1 : cos t : sin t at every frequency. On a circle
//! the spare is the difference between the two pairs, which holds almost no sound, but as much
//! noise as a gradient. In ambisonics it is the z gradient.

use wide::f32x4;

use super::calibration::Calibration;
use super::complex::Complex;
use super::transform::BINS;
use crate::{CHANNELS, FRAME_SAMPLES, Frame, Layout};

/// How far the pressure lane lags the input.
pub(super) const LAG_SAMPLES: usize = 1;

/// The pole of the high-pass that removes each channel's offset: 40 Hz.
const OFFSET_POLE: f32 = 0.984;
/// The pole of the integrator, which must leak: 130 Hz.
const INTEGRATOR_POLE: f32 = 0.95;
/// Far below hearing. Added with alternating sign, it keeps silence from decaying into
/// subnormal numbers, which are slow.
const DITHER: [f32; CHANNELS] = [1e-10, 2e-10, 4e-10, 8e-10];
/// Levels beyond this, 60 dB over full scale, are clipped so that no power overflows.
const LOUDEST: f32 = 1_000.0;

pub(super) struct Field {
    layout: Layout,
    calibration: Calibration,
    offset: f32x4,
    /// The last three samples before integration, newest first.
    past: [f32x4; 3],
    integral: f32x4,
}

impl Field {
    pub(super) fn new(layout: Layout) -> Self {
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
            let sorted = f32x4::from_array(match self.layout {
                Layout::Circle(circle) => circle.sort(channels),
                Layout::Ambix => [0, 3, 1, 2].map(|channel| channels[channel]),
            });
            dither = -dither;
            // The mask also clears what is not a number.
            let sane = sorted & sorted.abs().simd_le(f32x4::splat(LOUDEST));
            *out = sane + dither - self.offset;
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

    /// Improves the calibration from the spectrum of what [`process`](Self::process) gave.
    pub(super) fn calibrate(&mut self, spectrum: &[Complex; BINS]) {
        if let Layout::Circle(circle) = self.layout {
            self.calibration.match_phases(spectrum, circle.radius_samples());
        }
    }

    fn integrate_gradients(&mut self, radius: f32, samples: &mut [f32x4; FRAME_SAMPLES]) {
        // The pressure is differenced, and the gradients are interpolated to the same instant.
        let tap = |pressure: f32, gradient: f32| {
            let gradient = gradient / (24.0 * 2.0 * radius);
            f32x4::from_array([
                pressure / 4.0,
                gradient,
                gradient,
                gradient * core::f32::consts::FRAC_1_SQRT_2,
            ])
        };
        let taps = [tap(0.0, -1.0), tap(1.0, 13.0), tap(-1.0, 13.0), tap(0.0, -1.0)];
        let pole = INTEGRATOR_POLE;
        for sample in samples {
            let [east, west, north, south] = sample.to_array();
            let (x, y) = (east + west, north + south);
            let now = f32x4::from_array([x + y, east - west, north - south, x - y]);
            let [a, b, c] = self.past;
            let slope = now * taps[0] + a * taps[1] + b * taps[2] + c * taps[3];
            self.past = [now, a, b];
            self.integral = self.integral * pole + slope;
            *sample = self.integral;
        }
    }
}

/// The factor that gives the gradients the pressure's response at `omega` radians a sample.
pub(super) fn gradient_equaliser(layout: Layout, omega: f32) -> f32 {
    /// 7 kHz. The interpolator has a zero at 8 kHz, which is not worth undoing.
    const HIGHEST: f32 = 2.75;
    let Layout::Circle(circle) = layout else { return 1.0 };
    let omega = omega.clamp(0.01, HIGHEST);
    let difference = 2.0 * libm::sinf(omega / 2.0) / omega;
    let interpolator = (13.0 * libm::cosf(omega / 2.0) - libm::cosf(1.5 * omega)) / 12.0;
    // Averaging over the circle dulls the pressure more than it does the gradients.
    let phase = (omega * circle.radius_samples()).min(1.5);
    difference / interpolator * (1.0 - phase * phase / 8.0)
}
