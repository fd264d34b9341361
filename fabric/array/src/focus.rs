//! One talker for a call.

use core::array::from_fn;

use crate::{CHANNELS, Direction, FRAME_SAMPLES, Layout, MAX_TALKERS, Separator, Steered, Voices};

const FULL_SCALE: f32 = 32_768.0;
/// Loudness rises over about 0.2 s and falls over 1 s, so it bridges the gaps between words.
const LOUDNESS_STEPS: [f32; 2] = [0.05, 0.01];
/// Another talker takes over when this much louder: 3 dB.
const HYSTERESIS: f32 = 2.0;

/// Whom a [`Focus`] passes on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Choice {
    /// Whoever has lately been loudest.
    Loudest,
    /// The talker within 25 degrees of this bearing, in degrees anticlockwise from +x.
    Bearing(f32),
}

/// The front end of a call: four channels in, the chosen talker out, one frame later.
///
/// It takes about 150 KB.
pub struct Focus {
    steered: Steered,
    choice: Choice,
    loudness: [f32; MAX_TALKERS],
    chosen: usize,
}

impl Focus {
    /// The delay that it adds to a call.
    pub const DELAY_MS: u8 = 10;

    /// A front end that has not heard anything yet.
    pub fn new(layout: Layout, choice: Choice) -> Self {
        let anchor_deg = match choice {
            Choice::Loudest => None,
            Choice::Bearing(degrees) => Some(degrees),
        };
        let steered = Steered::anchored(layout, MAX_TALKERS, anchor_deg);
        Self { steered, choice, loudness: [0.0; _], chosen: 0 }
    }

    /// Takes a frame of each channel, and gives the talker's frame before it.
    pub fn process(
        &mut self,
        channels: &[[i16; FRAME_SAMPLES]; CHANNELS],
        voice: &mut [i16; FRAME_SAMPLES],
    ) {
        let frame = from_fn(|n| from_fn(|channel| f32::from(channels[channel][n]) / FULL_SCALE));
        let mut voices = [[0.0; _]; _];
        self.steered.process(&frame, &mut voices);

        let former = self.chosen;
        if self.choice == Choice::Loudest {
            self.choose_loudest(&voices);
        }
        for (n, sample) in voice.iter_mut().enumerate() {
            let (old, new) = (voices[former][n], voices[self.chosen][n]);
            let level = (old + (new - old) * (n as f32 / FRAME_SAMPLES as f32)) * FULL_SCALE;
            *sample = (level + 0.5f32.copysign(level)) as i16;
        }
    }

    /// Where the talker that is passed on is, once there is one.
    pub fn direction(&self) -> Option<Direction> {
        self.steered.directions().get(self.chosen).copied()
    }

    fn choose_loudest(&mut self, voices: &Voices) {
        for (loudness, voice) in self.loudness.iter_mut().zip(voices) {
            // The floor keeps an unused output's loudness from becoming subnormal.
            let power = voice.iter().fold(1e-20, |sum, level| sum + level * level);
            *loudness += (power - *loudness) * LOUDNESS_STEPS[usize::from(power < *loudness)];
        }
        for rival in 0..MAX_TALKERS {
            if self.loudness[rival] > HYSTERESIS * self.loudness[self.chosen] {
                self.chosen = rival;
            }
        }
    }
}
