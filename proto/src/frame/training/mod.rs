//! Trains the tables by running the real encoder and parser over a corpus.
//!
//! Training starts from nothing, so the tables in use have no influence on the result. New tables
//! are a new frame format.

extern crate alloc;

mod classes;
mod source;

use alloc::string::String;
use alloc::vec::Vec;
use core::array::from_fn;

use gaussip_rbf::Profile;

use super::allocation::FINENESS_SCALE;
use super::codebook::{Codebook, ROWS, Row, SYMBOLS, Split};
use super::model::{BOOKS, Books, CLASSES, Class, Model, ROOM};
use super::parse::{Fields, parse};
use super::range::PROBABILITY_BITS;
use super::{Analysis, MAX_BYTES, envelope};

/// Rounds of coding the corpus and counting its symbols.
const ROUNDS: usize = 8;
/// The sizes of the copies that frames are packed into, in turn.
const SPEECH_COPIES: [&[usize]; 6] = [&[20], &[27, 26, 26], &[30], &[40], &[60, 20], &[80]];
const MUSIC_COPIES: [&[usize]; 4] = [&[40], &[60], &[80], &[95]];
/// How many symbols a row's smooth prior is worth.
const PRIOR_SYMBOLS: f64 = 60.0;

/// The source of `tables.rs`, from the weights of consecutive frames of each profile.
///
/// Returns `None` if either corpus holds too little sound.
pub fn train(speech: &[f32], music: &[f32]) -> Option<String> {
    let corpora = [
        Corpus::new(Model::of(Profile::Speech), speech, &SPEECH_COPIES)?,
        Corpus::new(Model::of(Profile::Music), music, &MUSIC_COPIES)?,
    ];
    let books = fit_books(&corpora);
    Some(source::write(&books, &corpora[0].classes, &corpora[1].classes))
}

struct Corpus<'a> {
    model: &'a Model<'a>,
    weights: &'a [f32],
    copies: &'a [&'a [usize]],
    classes: [Class; CLASSES],
}

impl<'a> Corpus<'a> {
    fn new(model: &'a Model<'a>, weights: &'a [f32], copies: &'a [&'a [usize]]) -> Option<Self> {
        let frames = weights.chunks_exact(model.bands.weights());
        let levels: Vec<_> =
            frames.filter_map(|frame| envelope::measure(&model.bands, frame)).collect();
        Some(Self { model, weights, copies, classes: classes::fit(&levels, model.envelope_step)? })
    }

    fn count(&self, books: &Books, counts: &mut Counts) {
        let model = Model { classes: &self.classes, books, ..self.model.clone() };
        let frames = self.weights.chunks_exact(model.bands.weights());
        for (frame, &sizes) in frames.zip(self.copies.iter().cycle()) {
            let mut analysis = Analysis::with_model(&model, frame);
            for &size in sizes {
                let bytes = &mut [0; MAX_BYTES][..size];
                analysis.pack(bytes);
                parse(&model, bytes, |fields| counts.add(&model, fields))
                    .expect("the encoder's own frames parse");
            }
        }
    }
}

/// Each frame picks its cheapest codebook, and each codebook is then fitted to its frames.
fn fit_books(corpora: &[Corpus]) -> Books {
    let mut books = Counts::default().books();
    for _ in 0..ROUNDS {
        let mut counts = Counts::default();
        corpora.iter().for_each(|corpus| corpus.count(&books, &mut counts));
        books = counts.books();
    }
    books
}

#[derive(Default)]
struct Counts {
    weights: [Histogram; BOOKS],
    side: Histogram,
}

impl Counts {
    fn add(&mut self, model: &Model, fields: &Fields) {
        self.side.add(&model.classes[fields.envelope.class].scales, &fields.envelope.coordinates);
        self.side.add(&[FINENESS_SCALE], &[fields.fineness - fields.forecast]);
        let scales = &mut [0; ROOM][..fields.allocation.coded(fields.fineness)];
        fields.allocation.scales(fields.fineness, scales);
        self.weights[fields.book].add(scales, &fields.values);
    }

    /// The priors differ in width, which sets the codebooks apart in the first round.
    fn books(&self) -> Books {
        let weights = from_fn(|book| self.weights[book].codebook(0.9 - 0.15 * book as f64));
        Books::new(weights, self.side.codebook(0.75))
    }
}

#[derive(Default)]
struct Histogram([[u32; SYMBOLS]; ROWS]);

impl Histogram {
    fn add(&mut self, scales: &[u8], values: &[i16]) {
        for (&scale, value) in scales.iter().zip(values) {
            let split = Split::at(scale);
            self.0[split.row][split.symbol(value.unsigned_abs().into())] += 1;
        }
    }

    /// The prior is a Laplacian whose mean magnitude is `width` times the row's own.
    fn codebook(&self, width: f64) -> Codebook {
        Codebook(from_fn(|row| {
            let mean = width * libm::exp2((row as f64 - 15.5) / 4.0);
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
