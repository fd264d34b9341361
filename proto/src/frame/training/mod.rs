//! Trains the tables by running the real encoder and parser over a corpus.
//!
//! Training starts from nothing, so the tables in use have no influence on the result. New tables
//! are a new frame format.

extern crate alloc;

mod classes;
mod source;
mod variety;

use alloc::string::String;
use alloc::vec::Vec;
use core::array::from_fn;

use gaussip_rbf::{FastNetwork, Network, Profile};

use super::allocation::FINENESS_SCALE;
use super::codebook::{Codebook, ROWS, Row, SYMBOLS, classify};
use super::model::{CLASSES, Class, Model, ROOM, Tables};
use super::parse::{Fields, parse};
use super::range::PROBABILITY_BITS;
use super::{Analysis, MAX_BYTES};

/// Rounds of coding the corpus and counting its symbols.
const ROUNDS: usize = 4;
/// The sizes that frames are packed into, in turn.
const SPEECH_SIZES: &[usize] = &[20, 26, 26, 30, 40, 60, 80];
const MUSIC_SIZES: &[usize] = &[26, 40, 60, 80, 95];
/// How many symbols a row's smooth prior is worth.
const PRIOR_SYMBOLS: f64 = 60.0;

/// The source of `tables.rs`, from clips at the rate of each profile. The same clips in the same
/// order give the same tables.
///
/// Returns `None` if either corpus holds less than five seconds of sound.
pub fn train(speech: &[Vec<i16>], music: &[Vec<i16>]) -> Option<String> {
    let speech = fit(Profile::Speech, speech, SPEECH_SIZES)?;
    let music = fit(Profile::Music, music, MUSIC_SIZES)?;
    Some(source::write(&speech, &music))
}

fn fit(profile: Profile, clips: &[Vec<i16>], sizes: &[usize]) -> Option<Tables> {
    let (model, mut weights) = (Model::of(profile), Vec::new());
    let mut random = fastrand::Rng::with_seed(1);
    for second in clips.iter().flat_map(|clip| clip.chunks(profile.rate_hz() as usize)) {
        analyse(profile, second, &mut weights);
        analyse(
            profile,
            &variety::vary(second, profile.rate_hz().into(), &mut random),
            &mut weights,
        );
    }
    let frames = || weights.chunks_exact(profile.weights()).map(<[f32]>::to_vec);
    let levels: Vec<_> =
        frames().filter_map(|mut frame| Analysis::with_model(model, &mut frame).levels).collect();
    let classes = classes::fit(&levels, model.envelope_step)?;

    // The codebooks decide how finely a frame is quantised, and so what they are next fitted to.
    let mut tables = Counts::default().tables(&classes);
    for _ in 0..ROUNDS {
        let (model, mut counts) = (Model { tables: &tables, ..model.clone() }, Counts::default());
        for (mut frame, &size) in frames().zip(sizes.iter().cycle()) {
            let bytes = &mut [0; MAX_BYTES][..size];
            Analysis::with_model(&model, &mut frame).pack(bytes);
            parse(&model, bytes, |fields| counts.add(&model, fields))
                .expect("the encoder's own frames parse");
        }
        tables = counts.tables(&classes);
    }
    Some(tables)
}

/// Appends the weights of every whole block of `samples`.
fn analyse(profile: Profile, samples: &[i16], weights: &mut Vec<f32>) {
    let mut network = FastNetwork::new(profile);
    for block in samples.windows(profile.block_samples()).step_by(profile.frame_samples()) {
        let start = weights.len();
        weights.resize(start + profile.weights(), 0.0);
        network.train(block, &mut weights[start..]);
    }
}

#[derive(Default)]
struct Counts {
    weights: Histogram,
    side: Histogram,
}

impl Counts {
    fn add(&mut self, model: &Model, fields: &Fields) {
        self.side
            .add(&model.tables.classes[fields.envelope.class].scales, &fields.envelope.coordinates);
        self.side.add(&[FINENESS_SCALE], &[fields.fineness - fields.forecast]);
        let coded =
            fields.curves.at(fields.fineness).take(fields.allocation.coded(fields.fineness));
        let scales: Vec<_> = coded.map(|quantiser| quantiser.scale()).collect();
        self.weights.add(&scales, fields.values);
    }

    fn tables(&self, classes: &[Class; CLASSES]) -> Tables {
        Tables {
            weights: self.weights.codebook(),
            side: self.side.codebook(),
            classes: classes.clone(),
        }
    }
}

#[derive(Default)]
struct Histogram([[u32; SYMBOLS]; ROWS]);

impl Histogram {
    fn add(&mut self, scales: &[u16], values: &[i16]) {
        let cells = &mut [0; ROOM][..scales.len()];
        classify(scales, values, cells);
        for &mut cell in cells {
            self.0.as_flattened_mut()[usize::from(cell)] += 1;
        }
    }

    /// The prior is a Laplacian of the row's own size.
    fn codebook(&self) -> Codebook {
        Codebook::new(from_fn(|row| {
            let mean = 0.75 * libm::exp2((row as f64 - 15.5) / 4.0);
            let at_least = |symbol: usize| match symbol {
                0 => 1.0,
                SYMBOLS => 0.0,
                _ => libm::exp((0.4 - symbol as f64) / mean),
            };
            cumulate(from_fn(|symbol| {
                let prior = at_least(symbol) - at_least(symbol + 1);
                f64::from(self.0[row][symbol]) + PRIOR_SYMBOLS * prior
            }))
        }))
    }
}

/// Every symbol keeps a probability of at least one unit.
fn cumulate(counts: [f64; SYMBOLS]) -> Row {
    let per_count = ((1 << PROBABILITY_BITS) - SYMBOLS) as f64 / counts.iter().sum::<f64>();
    from_fn(|bound| {
        libm::round(per_count * counts[..bound].iter().sum::<f64>()) as u16 + bound as u16
    })
}
