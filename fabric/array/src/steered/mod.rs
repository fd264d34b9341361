//! Separation in each frequency band, steered by a histogram of bearings.

mod algebra;
mod bank;
mod calibration;
mod field;
mod histogram;
mod shape;
mod tracker;
mod transform;
mod votes;
mod wiener;

use gaussip_rbf::fourier::Quad;
use wide::f32x4;

use self::field::Field;
use self::tracker::Tracker;
use self::transform::{GROUPS, SHORT_GROUPS, Spectra, Transform};
use self::votes::Voters;
use self::wiener::Wiener;
use crate::{Directions, FRAME_SAMPLES, Frame, Layout, MAX_TALKERS, Separator, Voices};

/// Finds the talkers and puts each on an output of its own, in the order in which they are found.
///
/// Until one is found, the first output carries all the sound. It takes under 90 kB.
pub struct Steered {
    field: Field,
    transform: Transform,
    voters: Voters,
    tracker: Tracker,
    wiener: Wiener,
    spectra: Spectra,
}

impl Steered {
    /// A separator for up to `talkers`, which is brought within 1 to [`MAX_TALKERS`].
    ///
    /// Once all are found, a voice from a new place takes the output of one who has fallen silent.
    pub const fn new(layout: Layout, talkers: usize) -> Self {
        Self {
            field: Field::new(layout),
            transform: Transform::new(),
            voters: Voters::new(layout),
            tracker: Tracker::new(layout, talkers),
            wiener: Wiener::new(layout),
            spectra: [[Quad::ZERO; _]; _],
        }
    }

    /// Starts again in place, with every output. The first stays with the talker near `anchor_deg`.
    pub(crate) fn restart(&mut self, layout: Layout, anchor_deg: Option<f32>) {
        self.field = Field::new(layout);
        self.transform.clear();
        self.voters = Voters::new(layout);
        self.tracker = Tracker::new(layout, MAX_TALKERS);
        self.wiener.restart(layout);
        if let Some(bearing_deg) = anchor_deg {
            self.tracker.anchor(bearing_deg);
        }
    }
}

impl Separator for Steered {
    fn lag_samples(&self) -> usize {
        FRAME_SAMPLES
    }

    fn process(&mut self, frame: &Frame, voices: &mut Voices) {
        let mut field = [f32x4::ZERO; _];
        self.field.process(frame, &mut field);
        self.transform.push(&field);

        self.transform.analyse_short(&mut self.spectra);
        self.field.equalise::<SHORT_GROUPS>(&mut self.spectra);
        self.voters.poll(&self.spectra, |votes| self.tracker.count(votes));
        self.tracker.end_frame();

        self.transform.analyse_long(&mut self.spectra);
        self.field.equalise::<GROUPS>(&mut self.spectra);
        self.field.calibrate(&self.spectra);
        let directions = self.directions();
        self.wiener.separate(&directions, self.field.is_sound(), &mut self.spectra);
        self.transform.synthesise(&self.spectra[..directions.len().max(1)], voices);
    }

    fn directions(&self) -> Directions {
        self.tracker.directions().collect()
    }
}
