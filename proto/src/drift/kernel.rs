//! Reads a signal between its samples, through a Kaiser-windowed sinc.

use core::f64::consts::PI;

use crate::signal::{dot, to_sample};

/// Samples read on each side of a position.
pub(super) const REACH: usize = 8;
const TAPS: usize = 2 * REACH;
const PHASE_BITS: u32 = 6;
const PHASES: usize = 1 << PHASE_BITS;
/// Trades the error at low frequencies against the width of the band that stays flat.
const KAISER_BETA: f64 = 6.0;
/// One sample, in the fixed-point positions of the inner loop.
const ONE: u64 = 1 << 32;
/// Output samples made from one stretch of input, which bounds the stack.
const CHUNK: usize = 64;

/// The taps for each fraction of a sample from 0 to 1. The cut-off is half the sample rate, so
/// that a whole position gives back its sample.
static TABLE: [[f32; TAPS]; PHASES + 1] = table();

/// Fills `output` with `input` read at `first`, `first + step` and so on.
///
/// `input` must reach `REACH` samples past both ends, and `step` must be under 2.
pub(super) fn resample(input: &[i16], first: f64, step: f64, output: &mut [i16]) {
    let mut position = (first * ONE as f64 + 0.5) as u64;
    let step = (step * ONE as f64 + 0.5) as u64;
    if step == ONE && position.is_multiple_of(ONE) {
        output.copy_from_slice(&input[(position / ONE) as usize..][..output.len()]);
        return;
    }
    let mut stretch = [0.0; 2 * CHUNK + TAPS];
    for chunk in output.chunks_mut(CHUNK) {
        let base = (position / ONE) as usize;
        let last = ((position + step * (chunk.len() as u64 - 1)) / ONE) as usize;
        for (value, &sample) in stretch.iter_mut().zip(&input[base + 1 - REACH..=last + REACH]) {
            *value = f32::from(sample);
        }
        for sample in chunk {
            let around = &stretch[(position / ONE) as usize - base..][..TAPS];
            *sample = to_sample(interpolate(around, position as u32));
            position += step;
        }
    }
}

fn interpolate(around: &[f32], fraction: u32) -> f32 {
    let phase = (fraction >> (u32::BITS - PHASE_BITS)) as usize;
    let blend = (fraction << PHASE_BITS) as f32 / ONE as f32;
    let (below, above) = (&TABLE[phase], &TABLE[phase + 1]);
    let taps: [f32; TAPS] = core::array::from_fn(|k| below[k] + blend * (above[k] - below[k]));
    dot(&taps, around)
}

const fn table() -> [[f32; TAPS]; PHASES + 1] {
    let mut table = [[0.0; TAPS]; PHASES + 1];
    let mut cell = 0;
    while cell < TAPS * (PHASES + 1) {
        let (phase, tap) = (cell / TAPS, cell % TAPS);
        let distance = tap as f64 - (REACH - 1) as f64 - phase as f64 / PHASES as f64;
        table[phase][tap] = (sinc(distance) * kaiser(distance / REACH as f64)) as f32;
        cell += 1;
    }
    table
}

/// sin(pi x) / (pi x), by its series: the library's sine cannot run at compile time.
const fn sinc(x: f64) -> f64 {
    let (mut sum, mut term, mut n) = (1.0, 1.0, 2.0);
    while n < 120.0 {
        term *= -(PI * x) * (PI * x) / (n * (n + 1.0));
        sum += term;
        n += 2.0;
    }
    sum
}

const fn kaiser(x: f64) -> f64 {
    let beta_squared = KAISER_BETA * KAISER_BETA;
    bessel_of_root(beta_squared * (1.0 - x * x)) / bessel_of_root(beta_squared)
}

/// The modified Bessel function I0 of the square root of `square`.
const fn bessel_of_root(square: f64) -> f64 {
    let (mut sum, mut term, mut n) = (1.0, 1.0, 1.0);
    while n < 30.0 {
        term *= square / (4.0 * n * n);
        sum += term;
        n += 1.0;
    }
    sum
}
