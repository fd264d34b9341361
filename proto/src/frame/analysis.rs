//! The encoder. Nothing here but the order of the fields binds a decoder.

use gaussip_rbf::Profile;

use super::allocation::{Allocation, Curves, FINENESS_SCALE};
use super::attack::{PREDICTOR_BITS, Predictor};
use super::envelope::{self, Envelope};
use super::model::{Levels, Model, ROOM};
use super::octaves::amplitude;
use super::range::{Padded, RangeEncoder};
use super::search::{Search, Trial};
use super::{ATTACK, KIND_BOUNDS, MAX_BYTES, MIN_BYTES, PLAIN};

/// The share of the earlier copies' error that a later copy sets out to cancel. More would improve
/// the copies' mean, and worsen the later copy alone.
const FEEDBACK: f32 = 0.3;

/// One frame's weights and their envelope, ready to be packed at any size.
pub struct Analysis<'a> {
    model: &'a Model<'a>,
    /// After the predictor, if there is one.
    weights: &'a [f32],
    predictor: Option<Predictor>,
    /// `None` for digital silence.
    pub(super) levels: Option<Levels>,

    /// The envelope of the last copy, its length, and what follows from it. The next copy takes
    /// them over, unless it is too small for them.
    envelope: Envelope,
    envelope_bits: u32,
    allocation: Allocation<'a>,
    curves: Curves,
    /// How far the last copy's fineness lay from its forecast.
    surprise: i16,

    /// The sum of the errors of the copies so far.
    errors: [f32; ROOM],
    smallest_copy: usize,
}

impl<'a> Analysis<'a> {
    /// Measures the [`Profile::weights`] `weights`, and may filter them in place.
    #[inline]
    pub fn new(profile: Profile, weights: &'a mut [f32]) -> Self {
        Self::with_model(Model::of(profile), weights)
    }

    #[inline]
    pub(super) fn with_model(model: &'a Model<'a>, weights: &'a mut [f32]) -> Self {
        assert_eq!(weights.len(), model.bands.weights());
        let predictor = Predictor::find(weights);
        if let Some(predictor) = predictor {
            predictor.remove(weights);
        }
        Self {
            model,
            weights,
            predictor,
            levels: envelope::measure(&model.bands, weights),
            envelope: Envelope::MEAN,
            envelope_bits: u32::MAX,
            allocation: Allocation::flat(model),
            curves: Curves::EMPTY,
            surprise: 0,
            errors: [0.0; _],
            smallest_copy: MAX_BYTES,
        }
    }

    /// Fills `bytes`, [`MIN_BYTES`] to [`MAX_BYTES`] of them, with a copy of the frame.
    ///
    /// Each copy decodes alone. Each also leans against the errors of the copies before it, so
    /// that together they give a better [`Estimate`](super::Estimate) than their sizes suggest.
    #[inline(never)]
    pub fn pack(&mut self, bytes: &mut [u8]) {
        assert!((MIN_BYTES..=MAX_BYTES).contains(&bytes.len()));
        let mut padded = Padded::new(&[]);
        let written =
            self.levels.is_some_and(|levels| self.write(&levels, &mut padded, bytes.len()));
        if written { bytes.copy_from_slice(padded.frame(bytes.len())) } else { bytes.fill(0) }
    }

    /// Returns whether the frame fits. It does unless even the coarsest steps are too fine.
    fn write(&mut self, levels: &Levels, bytes: &mut Padded, length: usize) -> bool {
        let model = self.model;
        let mut coder = RangeEncoder::new(bytes, length);
        let kind = if self.predictor.is_some() { ATTACK } else { PLAIN };
        coder.put(KIND_BOUNDS[kind], KIND_BOUNDS[kind + 1]);
        if let Some(Predictor(bits)) = self.predictor {
            coder.put_raw(bits, PREDICTOR_BITS);
        }
        self.fit_envelope(levels, coder.spare_bits() as u32 / 2);
        self.envelope.put(model, &mut coder);

        let targets = &mut [0.0; ROOM][..self.weights.len()];
        self.aim(length, targets);
        let (bits, allocation, curves) = (coder.spare_bits(), &self.allocation, &self.curves);
        let forecast = allocation.forecast(bits);
        let search = Search { model, allocation, curves, targets, forecast };
        let mut trials = [Trial::EMPTY, Trial::EMPTY];
        let Some(trial) = search.finest(bits, forecast + self.surprise, &mut trials) else {
            return false;
        };
        self.surprise = trial.fineness - forecast;
        model.tables.side.put(&mut coder, FINENESS_SCALE, self.surprise);
        for (&scale, &value) in trial.scales.iter().zip(trial.values()) {
            model.tables.weights.put(&mut coder, scale, value);
        }

        self.subtract(trial, targets);
        refine(&mut coder, trial.values(), targets);
        self.smallest_copy = self.smallest_copy.min(length);
        let fits = coder.spare_bits() >= 0;
        coder.finish();
        fits
    }

    fn fit_envelope(&mut self, levels: &Levels, bits: u32) {
        if self.envelope_bits > bits {
            (self.envelope, self.envelope_bits) = Envelope::quantise(self.model, levels, bits);
            self.allocation = Allocation::new(self.model, self.envelope.levels(self.model));
            self.allocation.draw(&mut self.curves);
        }
    }

    /// Writes the weights that a copy of `length` bytes should come close to.
    fn aim(&self, length: usize, targets: &mut [f32]) {
        // A much coarser copy's errors would swamp this one.
        let size_ratio = self.smallest_copy.min(length) as f32 / length as f32;
        let feedback = FEEDBACK * (size_ratio * size_ratio) * (size_ratio * size_ratio);
        for ((target, weight), error) in targets.iter_mut().zip(self.weights).zip(&self.errors) {
            *target = weight + feedback * error;
        }
    }

    /// Adds the copy's errors to the earlier ones, and leaves of `targets` what it misses.
    fn subtract(&mut self, trial: &Trial, targets: &mut [f32]) {
        for (error, weight) in self.errors.iter_mut().zip(self.weights) {
            *error += weight;
        }
        let sent = trial.values().iter().zip(self.curves.at(trial.fineness));
        for ((error, target), (&value, quantiser)) in self.errors.iter_mut().zip(targets).zip(sent)
        {
            let weight = f32::from(value) * amplitude(quantiser.step);
            *error -= weight;
            *target -= weight;
        }
    }
}

/// Spends what is left on one more bit for each of the first weights that are not zero.
#[inline(always)]
fn refine(coder: &mut RangeEncoder, values: &[i16], remainders: &[f32]) {
    let mut spare = coder.spare_bits();
    for (&value, &remainder) in values.iter().zip(remainders) {
        if spare <= 0 {
            break;
        }
        let bits = u32::from(value != 0);
        coder.put_raw(u32::from(remainder > 0.0) & bits, bits);
        spare -= bits as i32;
    }
}
