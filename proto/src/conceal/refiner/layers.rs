//! A network that runs on every band with the same weights, and lets the bands hear each other.

use core::array::from_fn;

use super::bands::BANDS;
use super::blend::Gains;

/// Values that each band carries from layer to layer.
const WIDTH: usize = 32;
type Hidden = [f32; WIDTH];

/// The weights, in the order in which a file holds them as little-endian `f32`.
pub(super) struct Layers<const CUES: usize, const OUTPUTS: usize> {
    input: [Hidden; CUES],
    input_biases: [Hidden; BANDS],
    mixers: [Mixer; 2],
    output: [[f32; OUTPUTS]; WIDTH],
    output_biases: [[f32; OUTPUTS]; BANDS],
}

/// Adds to each band what it, its neighbours and the mean of all bands suggest.
struct Mixer {
    own: [Hidden; WIDTH],
    /// What the band below and the band above count for.
    neighbours: [Hidden; 2],
    mean: [Hidden; WIDTH],
    bias: [Hidden; 1],
}

impl<const CUES: usize, const OUTPUTS: usize> Layers<CUES, OUTPUTS> {
    /// Reads a file of weights at compile time.
    pub(super) const fn from_bytes(mut bytes: &[u8]) -> Self {
        let bytes = &mut bytes;
        let layers = Self {
            input: take(bytes),
            input_biases: take(bytes),
            mixers: [Mixer::take(bytes), Mixer::take(bytes)],
            output: take(bytes),
            output_biases: take(bytes),
        };
        assert!(bytes.is_empty(), "the weights are for another shape of network");
        layers
    }

    /// Writes the `gains` of each knot.
    pub(super) fn run(&self, cues: &[[f32; CUES]; BANDS], gains: &mut [Gains]) {
        let mut bands =
            from_fn(|band| weigh(&cues[band], &self.input, self.input_biases[band]).map(rectify));
        self.mixers.iter().for_each(|mixer| mixer.run(&mut bands));
        for (band, hidden) in bands.iter().enumerate() {
            let outputs = weigh(hidden, &self.output, self.output_biases[band]);
            for (gains, outputs) in gains.iter_mut().zip(outputs.as_chunks().0) {
                gains[band] = *outputs;
            }
        }
    }
}

impl Mixer {
    const fn take(bytes: &mut &[u8]) -> Self {
        Self { own: take(bytes), neighbours: take(bytes), mean: take(bytes), bias: take(bytes) }
    }

    fn run(&self, bands: &mut [Hidden; BANDS]) {
        let mean = from_fn(|k| bands.iter().map(|band| band[k]).sum::<f32>() / BANDS as f32);
        let common = weigh(&mean, &self.mean, self.bias[0]);
        let [from_below, from_above] = &self.neighbours;
        let (mut below, mut own) = ([0.0; WIDTH], weigh(&bands[0], &self.own, [0.0; WIDTH]));
        for band in 0..BANDS {
            let next = bands.get(band + 1);
            let above = next.map_or([0.0; WIDTH], |next| weigh(next, &self.own, [0.0; WIDTH]));
            for (k, value) in bands[band].iter_mut().enumerate() {
                let neighbours = from_below[k] * below[k] + from_above[k] * above[k];
                *value += rectify(own[k] + neighbours + common[k]);
            }
            (below, own) = (own, above);
        }
    }
}

/// Adds each row of `weights`, times its input, to `sums`.
#[inline(never)]
fn weigh<const INPUTS: usize, const SUMS: usize>(
    inputs: &[f32; INPUTS],
    weights: &[[f32; SUMS]; INPUTS],
    mut sums: [f32; SUMS],
) -> [f32; SUMS] {
    for (input, row) in inputs.iter().zip(weights) {
        sums.iter_mut().zip(row).for_each(|(sum, weight)| *sum += input * weight);
    }
    sums
}

#[inline(always)]
fn rectify(value: f32) -> f32 {
    if value > 0.0 { value } else { 0.0 }
}

const fn take<const COLUMNS: usize, const ROWS: usize>(
    bytes: &mut &[u8],
) -> [[f32; COLUMNS]; ROWS] {
    let (mut matrix, mut cell) = ([[0.0; COLUMNS]; ROWS], 0);
    while cell < ROWS * COLUMNS {
        let (value, rest) = bytes.split_first_chunk().expect("the weights end too soon");
        matrix[cell / COLUMNS][cell % COLUMNS] = f32::from_le_bytes(*value);
        *bytes = rest;
        cell += 1;
    }
    matrix
}
