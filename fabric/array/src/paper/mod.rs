//! The method of Celik, Stanacevic and Cauwenberghs, *Gradient Flow Independent Component
//! Analysis in Micropower VLSI*.

mod chip;
mod sources;

pub use self::chip::{Chip, Weights};
pub use self::sources::Sources;
use crate::{CHANNELS, Circle, Directions, Frame, Layout, Separator, Voices};

/// A quarter of the chip's range, since floating-point sound may pass 1.0.
const FULL_SCALE: f32 = (1 << 21) as f32;
const LIMIT: f32 = (1 << 23) as f32;

/// The published [`Chip`], and the [`Sources`] that are read from its weights.
pub struct Paper {
    layout: Layout,
    /// The last four samples of an ambisonic input, newest first.
    past: [[f32; CHANNELS]; 4],
    chip: Chip,
    sources: Sources,
}

impl Paper {
    /// A separator for `talkers`, which is brought within 1 to [`MAX_TALKERS`](crate::MAX_TALKERS).
    pub fn new(layout: Layout, talkers: usize) -> Self {
        let circle = if let Layout::Circle(circle) = layout { circle } else { Circle::default() };
        Self {
            layout,
            past: Default::default(),
            chip: Chip::new(circle),
            sources: Sources::new(talkers),
        }
    }

    fn microphones(&mut self, channels: [f32; CHANNELS]) -> [i32; CHANNELS] {
        let levels = match self.layout {
            Layout::Circle(circle) => circle.sort(channels),
            Layout::Ambix => self.imagine_circle(channels),
        };
        levels.map(|level| (level * FULL_SCALE).clamp(-LIMIT, LIMIT - 1.0) as i32)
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
        let outputs = frame.map(|channels| {
            let microphones = self.microphones(channels);
            self.chip.process(microphones)
        });
        *voices = self.sources.process(&outputs, self.chip.weights());
        voices.as_flattened_mut().iter_mut().for_each(|level| *level /= FULL_SCALE);
    }

    fn directions(&self) -> Directions {
        self.sources.directions()
    }
}
