//! One shape of the network, trained on the excerpt and measured.

use std::iter;

use gaussip_rbf::{ClassicShape, ClassicTrainer};
use serde::Serialize;

use super::excerpt::Excerpt;
use super::spectrum::Spectrum;

/// The network's numbers have 16 fraction bits, and samples have 15.
const STEPS_A_SAMPLE_STEP: i32 = 2;

/// The learning curve shows at least this many cycles, to see it level off after the published 10.
const CURVE_CYCLES: u8 = 20;

pub(super) struct Candidate {
    pub(super) shape: ClassicShape,
    pub(super) divisor: f64,
    pub(super) untrained: ClassicTrainer,
}

#[derive(Serialize)]
pub(super) struct Trial {
    pub(super) spacing: u8,
    /// SN over s.
    pub(super) divisor: f64,
    /// s, in samples.
    pub(super) width: f64,
    pub(super) spectrum_error_percent: f64,
    pub(super) snr_db: f64,
    /// The mean `|E|` during each cycle on a fresh buffer, against the mean `|d|`.
    pub(super) cycle_errors_percent: Vec<f64>,
    #[serde(skip)]
    pub(super) spectrum: Spectrum,
    #[serde(skip)]
    shape: ClassicShape,
}

impl Candidate {
    pub(super) fn try_on(&self, excerpt: &Excerpt) -> Trial {
        let learned: Vec<_> = excerpt.pieces.iter().map(|piece| self.learn(piece)).collect();
        let spectrum = Spectrum::of(&learned);
        let pairs = || excerpt.pieces.iter().flatten().zip(learned.iter().flatten());
        let signal: f64 = pairs().map(|(&wanted, _)| f64::from(wanted).powi(2)).sum();
        let noise: f64 = pairs().map(|(&a, &b)| (f64::from(a) - f64::from(b)).powi(2)).sum();
        Trial {
            spacing: self.shape.spacing,
            divisor: self.divisor,
            width: f64::from(self.shape.spacing) / self.divisor,
            spectrum_error_percent: 100.0 * excerpt.spectrum.error_of(&spectrum),
            snr_db: 10.0 * (signal / noise.max(1.0)).log10(),
            cycle_errors_percent: self.learning_curve(excerpt),
            spectrum,
            shape: self.shape,
        }
    }

    /// What the network plays after training on `piece`, aligned with it.
    fn learn(&self, piece: &[i16]) -> Vec<i16> {
        let mut trainer = self.untrained.clone();
        let flush = usize::from(self.shape.buffer) + 2 * usize::from(self.shape.spacing);
        let samples = piece.iter().copied().chain(iter::repeat_n(0, flush));
        let weights: Vec<i32> = samples.filter_map(|sample| trainer.push(sample)).collect();
        let outputs =
            weights.windows(2).flat_map(|pair| trainer.tables().outputs(pair[0], pair[1]));
        let to_sample = |output: i32| (output / STEPS_A_SAMPLE_STEP).clamp(-32_768, 32_767) as i16;
        outputs.map(to_sample).take(piece.len()).collect()
    }

    /// Trains on each buffer of the excerpt alone, from weights of zero.
    fn learning_curve(&self, excerpt: &Excerpt) -> Vec<f64> {
        let mut errors = vec![0.0; self.shape.cycles.max(CURVE_CYCLES).into()];
        for buffer in excerpt.pieces.iter().flat_map(|piece| piece.chunks(self.shape.buffer.into()))
        {
            let mut trainer = self.untrained.clone();
            for &sample in buffer {
                trainer.insert(sample);
            }
            errors.iter_mut().for_each(|error| *error += f64::from(trainer.cycle()));
        }
        let magnitude: f64 = excerpt.pieces.iter().flatten().map(|&d| f64::from(d).abs()).sum();
        let percent = 100.0 / (magnitude * f64::from(STEPS_A_SAMPLE_STEP));
        errors.into_iter().map(|error| error * percent).collect()
    }
}

impl Trial {
    pub(super) fn is_published(&self) -> bool {
        self.shape == ClassicShape::PUBLISHED
    }

    pub(super) fn name(&self) -> String {
        format!("SN {}, s = SN/{}", self.spacing, self.divisor)
    }

    /// The arguments that choose this network in other commands.
    pub(super) fn arguments(&self) -> String {
        let width = (self.width * 1_000.0).round() / 1_000.0;
        let ClassicShape { spacing, learning_rate, buffer, cycles, .. } = self.shape;
        let chosen = format!("--profile classic --spacing {spacing} --width {width}");
        if (ClassicShape { learning_rate, buffer, cycles, ..ClassicShape::PUBLISHED })
            == ClassicShape::PUBLISHED
        {
            return chosen;
        }
        let nu = f64::from(learning_rate) / 65_536.0;
        format!("{chosen} --nu {nu:.5} --buffer {buffer} --cycles {cycles}")
    }
}
