//! Passes the corpus through other microphones, channels and levels than its own, so that the
//! tables fit more than the recordings that they were trained on.

use core::f64::consts::PI;

use fastrand::Rng;

use super::alloc::vec::Vec;

/// `samples` at a random level, most often filtered, and sometimes with noise.
pub(super) fn vary(samples: &[i16], rate_hz: f64, random: &mut Rng) -> Vec<i16> {
    let mut sound: Vec<f64> = samples.iter().map(|&sample| sample.into()).collect();
    match random.u8(..6) {
        // A dull microphone, a channel with a sharp edge, a small microphone, a bright one.
        0 => filter(&mut sound, Pass::Low, between(0.1, 0.4, random), 1),
        1 | 2 => filter(&mut sound, Pass::Low, between(0.15, 0.48, random), 8),
        3 => filter(&mut sound, Pass::High, between(100.0, 500.0, random) / rate_hz, 1),
        4 => (1..sound.len()).rev().for_each(|i| sound[i] -= 0.8 * sound[i - 1]),
        _ => {}
    }
    if random.u8(..4) == 0 {
        let (size, dullness, mut noise) = (between(5.0, 300.0, random), random.f64(), 0.0);
        for sample in &mut sound {
            noise = dullness * noise + size * (random.f64() - 0.5);
            *sample += noise;
        }
    }
    let gain = between(0.04, 4.0, random);
    sound.iter().map(|sample| libm::round(gain * sample) as i16).collect()
}

/// Evenly spread on a logarithmic scale.
fn between(low: f64, high: f64, random: &mut Rng) -> f64 {
    low * libm::pow(high / low, random.f64())
}

#[derive(Clone, Copy)]
enum Pass {
    Low,
    High,
}

/// A Butterworth filter of second-order `sections`, whose `corner` is a share of the sample rate.
fn filter(sound: &mut [f64], pass: Pass, corner: f64, sections: u8) {
    let gain = libm::tan(PI * corner);
    for section in 0..sections {
        let damping = 2.0 * libm::cos(PI * (f64::from(section) + 0.5) / f64::from(2 * sections));
        let (mut first, mut second) = (0.0, 0.0);
        for sample in &mut *sound {
            let high =
                (*sample - (damping + gain) * first - second) / (1.0 + gain * (damping + gain));
            let band = gain * high + first;
            let low = gain * band + second;
            (first, second) = (gain * high + band, gain * band + low);
            *sample = match pass {
                Pass::Low => low,
                Pass::High => high,
            };
        }
    }
}
