//! Reads a signal between its samples, through a Kaiser-windowed sinc.

use super::SCRATCH_SAMPLES;
use crate::signal::{dot, to_sample, windowed_sinc};

/// Samples read on each side of a position.
pub(super) const REACH: usize = 8;
const TAPS: usize = 2 * REACH;
const PHASE_BITS: u32 = 6;
const PHASES: usize = 1 << PHASE_BITS;
/// One sample, in the fixed-point positions of the inner loop.
const ONE: u64 = 1 << 32;
/// One set of taps serves until the fraction has moved this far. Its error is 68 dB below a tone
/// of a sixteenth of the sample rate, and between crystals it lasts for tens of samples.
const SAME_TAPS_SLIP: u64 = ONE / 512;

/// The taps for each fraction of a sample from 0 to 1. The cut-off is half the sample rate, so
/// that a whole position gives back its sample.
static TABLE: [[f32; TAPS]; PHASES + 1] = table();

/// Fills `output` with `input` read at `first`, `first + step` and so on.
///
/// `input` must reach `REACH` samples past both ends, and hold at most [`SCRATCH_SAMPLES`].
pub(super) fn resample(input: &[i16], first: f64, step: f64, output: &mut [i16]) {
    let mut position = (first * ONE as f64 + 0.5) as u64;
    let step = (step * ONE as f64 + 0.5) as u64;
    if step == ONE && position.is_multiple_of(ONE) {
        output.copy_from_slice(&input[(position / ONE) as usize..][..output.len()]);
        return;
    }
    let mut values = [0.0; SCRATCH_SAMPLES];
    values.iter_mut().zip(input).for_each(|(value, &sample)| *value = sample.into());
    let slip = step as i64 - ONE as i64;
    for run in output.chunks_mut((SAME_TAPS_SLIP / slip.unsigned_abs().max(1)).max(1) as usize) {
        let middle = position.wrapping_add_signed(slip * (run.len() as i64 - 1) / 2);
        let taps = taps(middle as u32);
        let around = values[(middle / ONE) as usize + 1 - REACH..].array_windows::<TAPS>();
        for (sample, around) in run.iter_mut().zip(around) {
            *sample = to_sample(dot(&taps, around));
        }
        position += step * run.len() as u64;
    }
}

#[inline]
fn taps(fraction: u32) -> [f32; TAPS] {
    let phase = (fraction >> (u32::BITS - PHASE_BITS)) as usize;
    let blend = (fraction << PHASE_BITS) as f32 / ONE as f32;
    let (below, above) = (&TABLE[phase], &TABLE[phase + 1]);
    core::array::from_fn(|k| below[k] + blend * (above[k] - below[k]))
}

const fn table() -> [[f32; TAPS]; PHASES + 1] {
    let mut table = [[0.0; TAPS]; PHASES + 1];
    let mut cell = 0;
    while cell < TAPS * (PHASES + 1) {
        let (phase, tap) = (cell / TAPS, cell % TAPS);
        let distance = tap as f64 - (REACH - 1) as f64 - phase as f64 / PHASES as f64;
        table[phase][tap] = windowed_sinc(distance, REACH as f64) as f32;
        cell += 1;
    }
    table
}
