//! The paper's two processors in integers, as `fabric/rtl/array/gradient_flow.sv` has them.
//!
//! Signals have 25 bits and coefficients 18, to suit one DSP48. Every signal is one rounded and
//! clamped sum of products.

use core::array::from_fn;

use crate::{CHANNELS, Circle};

/// Coefficients have this many bits after the point.
const FRACTION_BITS: u32 = 14;
const ONE: i32 = 1 << FRACTION_BITS;
const SIGNAL_LIMIT: i64 = 1 << 24;

/// A second-order Butterworth band-pass from 130 Hz to 4.3 kHz: the gain of `x[n] - x[n-2]`, then
/// the weights of the last two outputs.
const BAND_PASS: [i32; 3] = [8_470, 14_947, 557];
/// (-1, 13, 13, -1) / 24 brings a signal to the instant, and the response, of a first difference.
const ALIGN: [i32; 4] = [-683, 8_875, 8_875, -683];
/// 0.95. A true integrator would pile up its offset.
const INTEGRATOR_POLE: i32 = 15_565;

/// Counts by which one update moves an unmixing weight. With one, settling would take 9 s.
const UNMIXING_STEP: i32 = 8;
/// The level follows the derivative's size down over 2^16 samples, and up 2^4 times as fast.
const LEVEL_FALL_BITS: u32 = 16;
const LEVEL_RISE_BITS: u32 = 4;

/// The gradient-flow and ICA processors, one sample at a time.
#[derive(Clone, Debug)]
pub struct Chip {
    /// One over the diameter, in samples.
    gradient_gain: i32,
    /// The common mode, and the x and y gradients.
    lanes: [Lane; 3],
    leakage: [Counter<16>; 2],
    cosines: [Counter<14>; 2],
    /// The diagonal is not used.
    unmixing: [[Counter<14>; 3]; 3],
    level: i64,
    outputs: [i32; 3],
}

/// What the counters apply, in units of 1/64.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Weights {
    /// The LMS estimate of a lone talker's direction cosines along x and y.
    pub cosines: [i8; 2],
    /// Each row makes one output from the derivative and the two gradients.
    pub unmixing: [[i8; 3]; 3],
}

impl Chip {
    /// Bits in an input sample. The outputs have the same scale, and room above it.
    pub const SAMPLE_BITS: u32 = 20;

    /// The processors at reset, for microphones at the radius of `circle`.
    pub fn new(circle: Circle) -> Self {
        Self {
            gradient_gain: libm::roundf(ONE as f32 / (2.0 * circle.radius_samples())) as i32,
            lanes: Default::default(),
            leakage: Default::default(),
            cosines: Default::default(),
            unmixing: Default::default(),
            level: 0,
            outputs: [0; _],
        }
    }

    /// Takes one sample of +x, -x, +y and -y, and gives one of each separated output.
    pub fn process(&mut self, microphones: [i32; CHANNELS]) -> [i32; 3] {
        let [east, west, north, south] = microphones;
        let across = [self.gradient_gain, -self.gradient_gain];
        let common = self.lanes[0].filter(dot([ONE / 4; 4], microphones));
        let x = self.lanes[1].filter(dot(across, [east, west]));
        let y = self.lanes[2].filter(dot(across, [north, south]));

        let derivative = dot([ONE, -ONE], [common[1], common[2]]);
        let [common, x, y] = [common, x, y].map(|past| dot(ALIGN, past));
        let x = self.cancel_leakage(0, x, common, derivative);
        let y = self.cancel_leakage(1, y, common, derivative);

        let sources = self.unmix([derivative, x, y]);
        self.outputs = from_fn(|n| dot([ONE, INTEGRATOR_POLE], [sources[n], self.outputs[n]]));
        self.follow_level(derivative);
        self.outputs
    }

    /// The weights as they stand.
    pub fn weights(&self) -> Weights {
        let unmixing = |row: usize, column: usize| self.unmixing_weight(row, column) / (ONE / 64);
        Weights {
            cosines: self.cosines.map(|counter| counter.weight() as i8),
            unmixing: from_fn(|row| from_fn(|column| unmixing(row, column) as i8)),
        }
    }

    /// One gradient without the common mode that unequal gains leak into it. What the derivative
    /// does not explain of it is the error of both LMS loops.
    fn cancel_leakage(&mut self, axis: usize, gradient: i32, common: i32, derivative: i32) -> i32 {
        let leakage = self.leakage[axis].weight() * (ONE / 512);
        let cosine = self.cosines[axis].weight() * (ONE / 64);
        let gradient = dot([ONE, -leakage], [gradient, common]);
        let error = sign(dot([ONE, -cosine], [gradient, derivative]));
        let loudness = self.three_levels(derivative);
        self.leakage[axis].add(error * sign(common) * loudness.abs());
        self.cosines[axis].add(error * loudness);
        gradient
    }

    /// The outer-product rule: a weight moves against the sign of its own output times the three
    /// levels of the other.
    fn unmix(&mut self, gradients: [i32; 3]) -> [i32; 3] {
        let sources = from_fn(|row| dot(from_fn(|n| self.unmixing_weight(row, n)), gradients));
        let levels = sources.map(|source| self.three_levels(source));
        for (row, source) in self.unmixing.iter_mut().zip(sources) {
            for (counter, level) in row.iter_mut().zip(levels) {
                counter.add(-UNMIXING_STEP * sign(source) * level);
            }
        }
        sources
    }

    fn unmixing_weight(&self, row: usize, column: usize) -> i32 {
        if row == column { ONE } else { self.unmixing[row][column].weight() * (ONE / 64) }
    }

    /// The dead zone follows the level, so the rule works at any level and rests in pauses.
    fn three_levels(&self, signal: i32) -> i32 {
        let threshold = self.level >> (LEVEL_FALL_BITS + 2);
        if i64::from(signal.abs()) > threshold { sign(signal) } else { 0 }
    }

    fn follow_level(&mut self, derivative: i32) {
        let excess = i64::from(derivative.abs()) - (self.level >> LEVEL_FALL_BITS);
        self.level += if excess > 0 { excess << LEVEL_RISE_BITS } else { excess };
    }
}

/// One signal's band-pass. Both histories are newest first.
#[derive(Clone, Copy, Debug, Default)]
struct Lane {
    inputs: [i32; 2],
    outputs: [i32; 4],
}

impl Lane {
    /// The last four outputs.
    fn filter(&mut self, input: i32) -> [i32; 4] {
        let ([gain, first, second], [a, b, c, _]) = (BAND_PASS, self.outputs);
        self.outputs = [dot([gain, -gain, first, second], [input, self.inputs[1], a, b]), a, b, c];
        self.inputs = [input, self.inputs[0]];
        self.outputs
    }
}

/// An up-down counter that holds at its ends. Its six low bits only set the pace.
#[derive(Clone, Copy, Debug, Default)]
struct Counter<const BITS: u32>(i32);

impl<const BITS: u32> Counter<BITS> {
    fn weight(self) -> i32 {
        self.0 >> 6
    }

    fn add(&mut self, step: i32) {
        if (-(1 << (BITS - 1))..1 << (BITS - 1)).contains(&(self.0 + step)) {
            self.0 += step;
        }
    }
}

/// One bit, as from a comparator: zero counts as positive.
fn sign(signal: i32) -> i32 {
    if signal < 0 { -1 } else { 1 }
}

fn dot<const N: usize>(coefficients: [i32; N], signals: [i32; N]) -> i32 {
    let sum: i64 = (0..N).map(|n| i64::from(coefficients[n]) * i64::from(signals[n])).sum();
    ((sum + i64::from(ONE / 2)) >> FRACTION_BITS).clamp(-SIGNAL_LIMIT, SIGNAL_LIMIT - 1) as i32
}
