//! Everything about a profile's frames that is chosen or trained.

use gaussip_rbf::{MAX_FRAME_SAMPLES, Profile};
use wide::i16x8;

use super::codebook::Codebook;
use super::tables;

/// Bands in an envelope.
pub(super) const BANDS: usize = 24;
/// Kinds of envelope, each with its own mean and axes.
pub(super) const CLASSES: usize = 4;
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
    /// What one step along each axis adds to the levels. They are at right angles, widest first.
    pub(super) axes: [Levels; BANDS],
    /// The codebook scale of each axis.
    pub(super) scales: [u16; BANDS],
}

/// The constants of one profile.
#[derive(Clone)]
pub(super) struct Model<'a> {
    pub(super) bands: Bands,
    pub(super) tables: &'a Tables,
    /// The length of every axis of the envelope, as a level.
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

/// The noise that stands in for weights of zero is the lower of two levels, each given against
/// what it names.
#[derive(Clone)]
pub(super) struct Fill {
    pub(super) of_envelope: i16,
    pub(super) of_step: i16,
}

/// What is trained.
#[derive(Clone)]
pub(super) struct Tables {
    pub(super) weights: Codebook,
    /// For the envelope and the fineness.
    pub(super) side: Codebook,
    pub(super) classes: [Class; CLASSES],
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

    /// Draws a curve through each of `levels`, which must differ by less than 64 octaves.
    #[inline(always)]
    pub(super) fn interpolate(&self, levels: [&Levels; 2], mut curves: [&mut [i16; ROOM]; 2]) {
        for (weights, [from, to]) in self.stretches() {
            let lines = levels.map(|levels| {
                (i16x8::splat(levels[from]), i16x8::splat(2 * (levels[to] - levels[from])))
            });
            // The last stride runs into the next stretch, which then overwrites it.
            let mut start = weights.start;
            while start < weights.end.min(MAX_FRAME_SAMPLES) {
                let fractions = i16x8::from_slice_unaligned(&self.fractions[start..]);
                for (curve, (base, rise)) in curves.iter_mut().zip(lines) {
                    let points = base + i16x8::mul_keep_high(rise, fractions);
                    curve[start..][..STRIDE].copy_from_slice(points.as_array());
                }
                start += STRIDE;
            }
        }
    }
}

/// The centres are evenly spaced in log(1 + f / 1400 Hz).
static SPEECH: Model = Model {
    bands: Bands::new([
        0, 1, 4, 7, 10, 14, 18, 22, 26, 31, 35, 41, 46, 52, 59, 66, 73, 81, 89, 98, 108, 118, 129,
        141, 153, 160,
    ]),
    tables: &tables::SPEECH,
    envelope_step: 480,
    shaping: Shaping {
        own: 148,
        skirt: 59,
        skirt_fall: 53,
        tilt: [
            -91, -47, -5, 29, 76, 130, 174, 226, 283, 386, 478, 550, 586, 587, 589, 589, 591, 612,
            630, 648, 685, 727, 769, 800,
        ],
    },
    fill: Fill { of_envelope: -235, of_step: -690 },
};

static MUSIC: Model = Model {
    bands: Bands::new([
        0, 1, 5, 9, 14, 20, 26, 33, 41, 50, 60, 71, 84, 99, 115, 133, 154, 177, 204, 233, 267, 305,
        347, 395, 450, 480,
    ]),
    tables: &tables::MUSIC,
    envelope_step: 380,
    shaping: Shaping {
        own: 172,
        skirt: 50,
        skirt_fall: 50,
        tilt: [
            -70, -20, 30, 80, 130, 170, 220, 250, 290, 320, 350, 380, 410, 440, 470, 500, 510, 520,
            530, 540, 550, 560, 570, 580,
        ],
    },
    fill: Fill { of_envelope: -80, of_step: -550 },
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
