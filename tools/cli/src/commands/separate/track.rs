//! The talkers over time, in the same memory for any length.

use gaussip_array::{Directions, MAX_TALKERS, RATE_HZ, Voices};

/// When there are this many steps, they are joined in pairs.
const MAX_STEPS: usize = 512;

pub(super) struct Track {
    pub(super) steps: Vec<Step>,
    frames_a_step: u64,
    frames: u64,
    samples: u64,
}

#[derive(Clone, Default)]
pub(super) struct Step {
    pub(super) end_s: f64,
    /// At its end.
    pub(super) directions: Directions,
    pub(super) energies: [f32; MAX_TALKERS],
}

impl Default for Track {
    fn default() -> Self {
        Self { steps: Vec::new(), frames_a_step: 4, frames: 0, samples: 0 }
    }
}

impl Track {
    /// Takes a frame, of which `samples` belong to the recording.
    pub(super) fn add(&mut self, samples: usize, voices: &Voices, directions: Directions) {
        if self.frames == self.frames_a_step * MAX_STEPS as u64 {
            self.steps = self.steps.as_chunks().0.iter().map(|[a, b]| a.followed_by(b)).collect();
            self.frames_a_step *= 2;
        }
        let index = (self.frames / self.frames_a_step) as usize;
        self.frames += 1;
        self.samples += samples as u64;
        let energies = voices.each_ref().map(|voice| voice.iter().map(|level| level * level).sum());
        let frame = Step { end_s: self.seconds(), directions, energies };
        self.steps.resize_with(index + 1, Step::default);
        self.steps[index] = self.steps[index].followed_by(&frame);
    }

    pub(super) fn seconds(&self) -> f64 {
        self.samples as f64 / f64::from(RATE_HZ)
    }
}

impl Step {
    fn followed_by(&self, next: &Self) -> Self {
        let energies = std::array::from_fn(|talker| self.energies[talker] + next.energies[talker]);
        Self { energies, ..next.clone() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_track_keeps_its_size_and_all_its_energy() {
        let mut track = Track::default();
        (0..10_000).for_each(|_| track.add(160, &[[0.5; _]; _], Directions::new()));
        assert!((MAX_STEPS / 2..=MAX_STEPS).contains(&track.steps.len()));
        assert_eq!(track.steps.last().unwrap().end_s, 100.0);
        assert_eq!(track.steps.iter().map(|step| step.energies[2]).sum::<f32>(), 400_000.0);
    }
}
