//! The paper's two processors in integers, as `fabric/rtl/array` has them.
//!
//! Signals have 25 bits and coefficients 18, to suit one DSP48. Every signal is one rounded and
//! clamped sum of products.

use core::array::from_fn;

use crate::{CHANNELS, Circle};

/// Coefficients have this many bits after the point.
const FRACTION_BITS: u32 = 14;
const ONE: i32 = 1 << FRACTION_BITS;
const SIGNAL_LIMIT: i64 = 1 << 24;

/// A weight of one, in [`Weights`].
pub(super) const WEIGHT_ONE: i32 = 64;
/// The gradients are amplified by this, which on average makes them as strong as the derivative.
/// Weaker ones let the derivative's output settle between two talkers.
pub(super) const GRADIENT_SCALE: f32 = core::f32::consts::SQRT_2;

/// A second-order Butterworth band-pass from 130 Hz to 4.3 kHz: the gain of `x[n] - x[n-2]`, then
/// the weights of the last two outputs.
const BAND_PASS: [i32; 3] = [8_470, 14_947, 557];
/// (-1, 13, 13, -1) / 24 brings a signal to the instant, and the response, of a first difference.
const ALIGN: [i32; 4] = [-683, 8_875, 8_875, -683];
/// 0.95. A true integrator would pile up its offset.
const INTEGRATOR_POLE: i32 = 15_565;

/// Counts by which one update moves an unmixing weight. Fewer settle too slowly.
const UNMIXING_STEP: i32 = 8;
/// After so many loud samples the unmixing weights shrink by a 64th. Two talkers leave one
/// direction of the weights free, and unchecked they wander along it until the outputs merge.
const FORGETTING_SAMPLES: u32 = 1_024;
/// The level follows the derivative's size down over 2^16 samples, and up 2^4 times as fast.
const LEVEL_FALL_BITS: u32 = 16;
const LEVEL_RISE_BITS: u32 = 4;

/// What the counters apply, in units of 1/64.
///
/// The first two are the LMS estimate of a lone talker's direction cosines along x and y, times
/// the square root of two. The rest are the unmixing matrix without its diagonal of ones: for
/// each row, the two columns that follow the diagonal, wrapping round.
pub type Weights = [i8; 8];

/// The gradient-flow and ICA processors, one sample at a time.
#[derive(Clone, Debug, Default)]
pub struct Chip {
    gradient_gain: i32,
    /// The common mode, and the x and y gradients.
    lanes: [Lane; 3],
    leakage: [Counter<17>; 2],
    cosines: [Counter<14>; 2],
    unmixing: [[Counter<14>; 2]; 3],
    level: i64,
    loud_samples: u32,
    outputs: [i32; 3],
}

impl Chip {
    /// The processors at reset, for microphones at the radius of `circle`.
    pub fn new(circle: Circle) -> Self {
        Self { gradient_gain: Self::gradient_gain(circle) as i32, ..Self::default() }
    }

    /// The one setting that the gateware needs to know of `circle`.
    pub fn gradient_gain(circle: Circle) -> u32 {
        libm::roundf(ONE as f32 * GRADIENT_SCALE / (2.0 * circle.radius_samples())) as u32
    }

    /// Takes one 24-bit sample of +x, -x, +y and -y, and gives one of each output at that scale.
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
        let [[a, b], [c, d], [e, f]] = self.unmixing;
        let [x, y] = self.cosines;
        [x, y, a, b, c, d, e, f].map(|counter| counter.weight() as i8)
    }

    /// One gradient without the common mode that unequal gains leak into it. What the derivative
    /// does not explain of it is the error of both LMS loops.
    fn cancel_leakage(&mut self, axis: usize, gradient: i32, common: i32, derivative: i32) -> i32 {
        let leakage = self.leakage[axis].weight() * (ONE / 512);
        let gradient = dot([ONE, -leakage], [gradient, common]);
        let error = sign(dot([ONE, -self.cosines[axis].coefficient()], [gradient, derivative]));
        self.leakage[axis].add(error * sign(common));
        self.cosines[axis].add(error * self.three_levels(derivative));
        gradient
    }

    /// The outer-product rule: a weight moves against the sign of its own output times the three
    /// levels of the other.
    fn unmix(&mut self, gradients: [i32; 3]) -> [i32; 3] {
        let sources: [i32; 3] = from_fn(|row| {
            let [first, second] = self.unmixing[row].map(Counter::coefficient);
            dot([ONE, first, second], from_fn(|n| gradients[(row + n) % 3]))
        });
        let levels = sources.map(|source| self.three_levels(source));
        self.loud_samples += self.three_levels(gradients[0]).unsigned_abs();
        let forgets = self.loud_samples == FORGETTING_SAMPLES;
        self.loud_samples %= FORGETTING_SAMPLES;
        for (row, counters) in self.unmixing.iter_mut().enumerate() {
            for (column, counter) in (row + 1..).zip(counters) {
                let forgotten = if forgets { counter.weight() } else { 0 };
                counter.add(-UNMIXING_STEP * sign(sources[row]) * levels[column % 3] - forgotten);
            }
        }
        sources
    }

    /// The dead zone is half the level, so the rule works at any level and rests in pauses.
    fn three_levels(&self, signal: i32) -> i32 {
        if i64::from(signal.abs()) > self.level >> (LEVEL_FALL_BITS + 1) { sign(signal) } else { 0 }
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

    fn coefficient(self) -> i32 {
        self.weight() * (ONE / WEIGHT_ONE)
    }

    fn add(&mut self, step: i32) {
        self.0 = (self.0 + step).clamp(-(1 << (BITS - 1)), (1 << (BITS - 1)) - 1);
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
