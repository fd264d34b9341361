//! Separation in each frequency band, steered by a histogram of bearings.

mod calibration;
mod complex;
mod fft;
mod field;
mod histogram;
mod shape;
mod tracker;
mod transform;
mod votes;
mod wiener;

use wide::f32x4;

use self::complex::Complex;
use self::field::Field;
use self::tracker::Tracker;
use self::transform::{BINS, SHORT_BINS, Transform};
use self::votes::Voters;
use self::wiener::Wiener;
use crate::{Directions, FRAME_SAMPLES, Frame, Layout, MAX_TALKERS, Separator, Voices};

/// Finds the talkers and puts each on an output of its own, in the order in which they are found.
///
/// Until one is found, the first output carries all the sound. It takes about 150 KB.
pub struct Steered {
    field: Field,
    transform: Transform,
    voters: Voters,
    tracker: Tracker,
    wiener: Wiener,
    spectrum: [Complex; BINS],
}

impl Steered {
    /// A separator for up to `talkers`, which is brought within 1 to [`MAX_TALKERS`].
    ///
    /// Once all are found, a voice from a new place takes the output of one who has fallen silent.
    pub fn new(layout: Layout, talkers: usize) -> Self {
        Self::anchored(layout, talkers, None)
    }

    /// Like `new`, but the first output stays with the talker near `anchor_deg`.
    pub(crate) fn anchored(layout: Layout, talkers: usize, anchor_deg: Option<f32>) -> Self {
        Self {
            field: Field::new(layout),
            transform: Transform::new(),
            voters: Voters::new(layout),
            tracker: Tracker::new(layout, talkers.clamp(1, MAX_TALKERS), anchor_deg),
            wiener: Wiener::new(layout),
            spectrum: [Complex::ZERO; _],
        }
    }
}

impl Separator for Steered {
    fn lag_samples(&self) -> usize {
        FRAME_SAMPLES
    }

    fn process(&mut self, frame: &Frame, voices: &mut Voices) {
        let (mut field, mut short) = ([f32x4::ZERO; _], [Complex::ZERO; SHORT_BINS]);
        self.field.process(frame, &mut field);
        self.transform.analyse(&field, &mut self.spectrum, &mut short);
        self.field.calibrate(&self.spectrum);
        self.voters.poll(&short, |vote| self.tracker.count(vote));
        self.tracker.end_frame();
        self.wiener.separate(self.tracker.directions(), &mut self.spectrum);
        self.transform.synthesise(&mut self.spectrum, voices);
    }

    fn directions(&self) -> Directions {
        self.tracker.directions().collect()
    }
}
