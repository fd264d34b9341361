//! One talker for a call.

use core::fmt;
use core::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::direction::wrap;
use crate::{
    Direction, FRAME_SAMPLES, Fault, Frame, Health, Layout, MAX_TALKERS, Separator, Steered, Voices,
};

const FULL_SCALE: f32 = 32_768.0;
/// Loudness rises over about 0.2 s and falls over 1 s, so it bridges the gaps between words.
const LOUDNESS_STEPS: [f32; 2] = [0.05, 0.01];
/// Another talker takes over when this much louder: 3 dB.
const HYSTERESIS: f32 = 2.0;

/// Whom a [`Focus`] passes on. As text it is `loudest`, or a number of degrees.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Choice {
    /// Whoever has lately been loudest.
    Loudest,
    /// The talker within 25 degrees of this bearing, in degrees anticlockwise from +x.
    Bearing(f32),
}

/// Text that names no [`Choice`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("give `loudest`, or a bearing from -360 to 360 degrees")]
pub struct ChoiceError;

impl FromStr for Choice {
    type Err = ChoiceError;

    fn from_str(text: &str) -> Result<Self, ChoiceError> {
        let text = text.trim();
        if text.eq_ignore_ascii_case("loudest") {
            return Ok(Self::Loudest);
        }
        let degrees: f32 = text.trim_end_matches('°').parse().map_err(|_| ChoiceError)?;
        (degrees.abs() <= 360.0).then(|| Self::Bearing(wrap(degrees))).ok_or(ChoiceError)
    }
}

impl fmt::Display for Choice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Loudest => f.write_str("loudest"),
            Self::Bearing(degrees) => write!(f, "{degrees}"),
        }
    }
}

/// The front end of a call: four channels in, the chosen talker out, one frame later.
///
/// It takes under 90 kB. Where the stack is smaller than that, keep [`IDLE`](Self::IDLE) in a
/// static and [`restart`](Self::restart) it.
pub struct Focus {
    steered: Steered,
    health: Health,
    choice: Choice,
    loudness: [f32; MAX_TALKERS],
    chosen: usize,
}

impl Focus {
    /// The delay that it adds to a call.
    pub const DELAY_MS: u8 = 10;
    /// A call's default delay: the usual 42 ms, [`DELAY_MS`](Self::DELAY_MS), and 5 ms in which a
    /// board separates. So there is still room for two copies of each frame.
    pub const CALL_DELAY_MS: u8 = 57;

    /// One that passes on the loudest talker in ambisonics, and has not heard anything yet.
    pub const IDLE: Self = Self {
        steered: Steered::new(Layout::Ambix, MAX_TALKERS),
        health: Health::new(Layout::Ambix),
        choice: Choice::Loudest,
        loudness: [0.0; _],
        chosen: 0,
    };

    /// A front end that has not heard anything yet.
    pub fn new(layout: Layout, choice: Choice) -> Self {
        let mut focus = Self::IDLE;
        focus.restart(layout, choice);
        focus
    }

    /// Becomes a [`new`](Self::new) one, in place.
    pub fn restart(&mut self, layout: Layout, choice: Choice) {
        let anchor_deg = match choice {
            Choice::Loudest => None,
            Choice::Bearing(degrees) => Some(degrees).filter(|it| it.is_finite()).map(wrap),
        };
        self.steered.restart(layout, anchor_deg);
        self.health = Health::new(layout);
        (self.choice, self.loudness, self.chosen) = (choice, [0.0; _], 0);
    }

    /// Takes a frame of the array, and gives the talker's frame before it.
    pub fn process(&mut self, frame: &Frame, voice: &mut [i16; FRAME_SAMPLES]) {
        self.health.observe(frame);
        let mut voices = [[0.0; _]; _];
        self.steered.process(frame, &mut voices);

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

    /// What has lately been wrong with the channels.
    pub fn fault(&self) -> Option<Fault> {
        self.health.fault()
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
