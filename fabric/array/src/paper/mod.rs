//! The method of Celik, Stanacevic and Cauwenberghs, *Gradient Flow Independent Component
//! Analysis in Micropower VLSI*.

mod chip;
mod sources;

use core::array::from_fn;

pub use self::chip::{Chip, Weights};
use self::sources::Sources;
use crate::{CHANNELS, Circle, FRAME_SAMPLES, Frame, Layout, MAX_TALKERS, Separator, Voices};

const FULL_SCALE: f32 = (1 << (Chip::SAMPLE_BITS - 1)) as f32;

/// The published [`Chip`], with what its microcontroller did: it reads directions from the
/// weights. It also picks the outputs that hold talkers, and restores their levels.
pub struct Paper {
    layout: Layout,
    /// The last four samples of an ambisonic input, newest first.
    past: [[f32; CHANNELS]; 4],
    chip: Chip,
    sources: Sources,
}

impl Paper {
    /// A separator for `talkers`, which is brought within 1 to [`MAX_TALKERS`].
    pub fn new(layout: Layout, talkers: usize) -> Self {
        let circle = if let Layout::Circle(circle) = layout { circle } else { Circle::default() };
        Self {
            layout,
            past: Default::default(),
            chip: Chip::new(circle),
            sources: Sources::new(talkers.clamp(1, MAX_TALKERS)),
        }
    }

    fn microphones(&mut self, channels: [f32; CHANNELS]) -> [i32; CHANNELS] {
        let levels = match self.layout {
            Layout::Circle(circle) => circle.sort(channels),
            Layout::Ambix => self.imagine_circle(channels),
        };
        levels.map(|level| (level * FULL_SCALE).clamp(-FULL_SCALE, FULL_SCALE - 1.0) as i32)
    }

    /// What the paper's array would hear in an ambisonic field.
    fn imagine_circle(&mut self, channels: [f32; CHANNELS]) -> [f32; CHANNELS] {
        self.past.rotate_right(1);
        self.past[0] = channels;
        let [a, b, c, d] = self.past;
        let pressure = (13.0 * (b[0] + c[0]) - a[0] - d[0]) / 24.0;
        let [x, y] = [3, 1].map(|axis| (b[axis] - c[axis]) * Circle::default().radius_samples());
        [pressure + x, pressure - x, pressure + y, pressure - y]
    }
}

impl Separator for Paper {
    fn lag_samples(&self) -> usize {
        if self.layout == Layout::Ambix { 3 } else { 1 }
    }

    fn process(&mut self, frame: &Frame, voices: &mut Voices) {
        let mut outputs = [[0.0; 3]; FRAME_SAMPLES];
        for (output, &channels) in outputs.iter_mut().zip(frame) {
            let microphones = self.microphones(channels);
            *output = self.chip.process(microphones).map(|level| level as f32 / FULL_SCALE);
        }
        *voices = [[0.0; _]; _];
        for (voice, &chosen) in voices.iter_mut().zip(self.sources.chosen()) {
            let gain = self.sources.gain(chosen);
            *voice = outputs.map(|output| output[chosen] * gain);
        }
        let powers = from_fn(|n| outputs.iter().map(|output| output[n] * output[n]).sum());
        self.sources.update(self.chip.weights(), powers);
    }

    fn directions(&self) -> crate::Directions {
        self.sources.chosen().iter().map(|&output| self.sources.direction(output)).collect()
    }
}
