//! Everything about a profile's frames that is chosen or trained.

use gaussip_rbf::{MAX_FRAME_SAMPLES, Profile};

use super::codebook::{Codebook, Costs};
use super::tables;

/// Bands in an envelope.
pub(super) const BANDS: usize = 24;
/// Kinds of envelope, each with its own mean and axes.
pub(super) const CLASSES: usize = 4;
/// Codebooks for the weights, from flat spectra to peaked ones.
pub(super) const BOOKS: usize = 4;
/// Weights that loops handle at a time. Buffers have this much room past their last weight.
pub(super) const STRIDE: usize = 8;
/// The length of a buffer with one entry for each weight.
pub(super) const ROOM: usize = MAX_FRAME_SAMPLES + STRIDE;

/// A level for each band, in 1/256 octaves.
pub(super) type Levels = [i16; BANDS];

/// The principal axes of one kind of envelope.
#[derive(Clone)]
pub(super) struct Class {
    pub(super) mean: Levels,
    /// Orthonormal, in units of 2^-10, the widest first.
    pub(super) axes: [[i16; BANDS]; BANDS],
    /// The codebook scale of each axis.
    pub(super) scales: [u8; BANDS],
}

/// The constants of one profile.
#[derive(Clone)]
pub(super) struct Model<'a> {
    pub(super) bands: Bands,
    pub(super) classes: &'a [Class; CLASSES],
    pub(super) books: &'a Books,
    /// The step along each axis of the envelope, in 1/16 octaves.
    pub(super) envelope_step: i32,
    pub(super) shaping: Shaping,
    pub(super) fill: Fill,
}

/// How the quantiser's step follows the envelope.
#[derive(Clone)]
pub(super) struct Shaping {
    /// The share of a band's level that goes into its step, in 1/256.
    pub(super) own: i32,
    /// The share of the skirt, the level that loud bands spread over their neighbours, taken off.
    pub(super) skirt: i32,
    /// How much a skirt falls from band to band.
    pub(super) skirt_fall: i16,
    /// Added to each band's step.
    pub(super) tilt: Levels,
}

/// The noise that stands in for weights of zero is the lesser of two shares.
#[derive(Clone)]
pub(super) struct Fill {
    pub(super) of_envelope: f32,
    pub(super) of_step: f32,
}

/// The codebooks, which all profiles share.
#[derive(Clone)]
pub(super) struct Books {
    pub(super) weights: [Codebook; BOOKS],
    pub(super) weight_costs: Costs<BOOKS>,
    /// For the envelope and the fineness.
    pub(super) side: Codebook,
    pub(super) side_costs: Costs<1>,
}

impl Books {
    pub(super) const fn new(weights: [Codebook; BOOKS], side: Codebook) -> Self {
        let side_costs = Costs::new(core::array::from_ref(&side));
        Self { weight_costs: Costs::new(&weights), weights, side, side_costs }
    }
}

/// Where the bands lie. A curve over the weights runs straight from one band's centre to the next,
/// and level outside the first and last centres.
#[derive(Clone)]
pub(super) struct Bands {
    /// Zero, the centre of each band, and the number of weights.
    pub(super) knots: [u16; BANDS + 2],
    /// Twice the area of each band's triangle, in weights.
    pub(super) widths: [i16; BANDS],
    /// How far each weight is from its knot to the next, in units of 2^-15.
    pub(super) fractions: [i16; ROOM],
}

impl Bands {
    pub(super) const fn new(knots: [u16; BANDS + 2]) -> Self {
        let (mut widths, mut fractions, mut knot) = ([0; BANDS], [0; ROOM], 0);
        while knot <= BANDS {
            let (start, span) = (knots[knot] as usize, (knots[knot + 1] - knots[knot]) as usize);
            widths[knot.saturating_sub(1)] += span as i16;
            widths[if knot < BANDS { knot } else { BANDS - 1 }] += span as i16;
            let mut offset = 0;
            // Only a profile that is not built in lacks room.
            while offset < span && start + offset < ROOM {
                fractions[start + offset] = ((offset << 15) / span) as i16;
                offset += 1;
            }
            knot += 1;
        }
        Self { knots, widths, fractions }
    }

    pub(super) fn weights(&self) -> usize {
        self.knots[BANDS + 1].into()
    }

    /// For each stretch between two knots: its weights, and the bands at its two ends.
    #[inline(always)]
    pub(super) fn stretches(&self) -> impl Iterator<Item = (core::ops::Range<usize>, [usize; 2])> {
        (0..=BANDS).map(|knot| {
            let weights = self.knots[knot].into()..self.knots[knot + 1].into();
            (weights, [knot.saturating_sub(1), knot.min(BANDS - 1)])
        })
    }

    /// Draws the curve through `levels`, which must differ by less than 64 octaves.
    pub(super) fn interpolate(&self, levels: &Levels, curve: &mut [i16; ROOM]) {
        for (weights, [from, to]) in self.stretches() {
            let (base, rise) = (levels[from], 2 * (levels[to] - levels[from]));
            // The last stride runs into the next stretch, which then overwrites it.
            for start in weights.step_by(STRIDE) {
                let fractions = &self.fractions[start..start + STRIDE];
                for (point, &fraction) in curve[start..start + STRIDE].iter_mut().zip(fractions) {
                    *point = base + ((i32::from(rise) * i32::from(fraction)) >> 16) as i16;
                }
            }
        }
    }
}

static BOOKS_IN_USE: Books = Books::new(tables::WEIGHT_BOOKS, tables::SIDE_BOOK);

/// The centres are evenly spaced in log(1 + f / 1400 Hz).
static SPEECH: Model = Model {
    bands: Bands::new([
        0, 1, 3, 6, 8, 12, 15, 18, 22, 26, 31, 36, 41, 47, 53, 60, 67, 75, 84, 93, 103, 114, 126,
        139, 152, 160,
    ]),
    classes: &tables::SPEECH_CLASSES,
    books: &BOOKS_IN_USE,
    envelope_step: 38,
    shaping: Shaping {
        own: 154,
        skirt: 90,
        skirt_fall: 50,
        tilt: [
            -130, -60, 10, 70, 140, 190, 230, 280, 330, 420, 500, 560, 590, 590, 590, 590, 600,
            630, 660, 690, 720, 750, 780, 800,
        ],
    },
    fill: Fill { of_envelope: 0.5, of_step: 0.14 },
};

static MUSIC: Model = Model {
    bands: Bands::new([
        0, 1, 5, 9, 14, 20, 26, 33, 41, 50, 60, 71, 84, 99, 115, 133, 154, 177, 204, 233, 267, 305,
        347, 395, 450, 480,
    ]),
    classes: &tables::MUSIC_CLASSES,
    books: &BOOKS_IN_USE,
    envelope_step: 26,
    shaping: Shaping {
        own: 150,
        skirt: 50,
        skirt_fall: 50,
        tilt: [
            -70, -30, 10, 60, 100, 130, 170, 200, 230, 260, 290, 320, 350, 380, 410, 440, 460, 490,
            520, 550, 580, 610, 640, 670,
        ],
    },
    fill: Fill { of_envelope: 0.75, of_step: 0.25 },
};

impl Model<'static> {
    pub(super) fn of(profile: Profile) -> &'static Self {
        match profile {
            Profile::Speech => &SPEECH,
            Profile::Music if profile.is_built_in() => &MUSIC,
            _ => panic!("this profile has no weight frames"),
        }
    }
}
