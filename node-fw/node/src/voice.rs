//! What happens to the microphone before it is coded: mute, ducking and limiting.

/// The highest peak that the limiter lets through, 1 dB under full scale: room for coding noise.
const CEILING: f32 = 29_204.0;

/// The microphone's gain while the peer talks. It must outweigh the gain of the acoustic loop.
const DUCKED_GAIN: f32 = 0.02;

/// Frames that ducking outlasts the peer's speech: a sound device's buffers and a room's echo.
const DUCK_HOLD_FRAMES: u8 = 25;

/// Gain rises by at most this factor a frame: 1.9 dB.
const RELEASE: f32 = 1.25;

/// The peer talks when its peaks are this many times its background's.
const SPEECH_OVER_BACKGROUND: f32 = 3.0;

/// The background estimate stays in this range of peaks (-56 to -36 dBFS), so that neither digital
/// silence nor a lasting howl is mistaken for it.
const BACKGROUND_RANGE: (f32, f32) = (50.0, 500.0);

/// The background estimate rises by this factor a frame: 4 dB a second.
const BACKGROUND_RISE: f32 = 1.005;

/// How the microphone is treated. All off, samples pass unchanged.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Voice {
    /// Sends silence. The packets keep their size and rate.
    pub mute: bool,
    /// Turns the microphone down while the peer talks, so that a loudspeaker does not howl.
    pub duck: bool,
    /// Keeps peaks under full scale.
    pub limit: bool,
}

/// Applies a [`Voice`], and meters both directions.
#[derive(Debug)]
pub(crate) struct Conditioner {
    pub(crate) voice: Voice,
    pub(crate) microphone_peak: u16,
    pub(crate) speaker_peak: u16,
    gain: f32,
    background: f32,
    duck_frames: u8,
}

impl Conditioner {
    pub(crate) fn new() -> Self {
        Self {
            voice: Voice::default(),
            microphone_peak: 0,
            speaker_peak: 0,
            gain: 1.0,
            background: BACKGROUND_RANGE.0,
            duck_frames: 0,
        }
    }

    /// Notes a frame that goes to the speaker.
    pub(crate) fn handle_speaker(&mut self, frame: &[i16]) {
        self.speaker_peak = peak(frame);
        let level = f32::from(self.speaker_peak);
        let (lowest, highest) = BACKGROUND_RANGE;
        // The panic of `clamp` would link the formatting of floats into firmware.
        self.background = (self.background * BACKGROUND_RISE).min(level).max(lowest).min(highest);
        if level > self.background * SPEECH_OVER_BACKGROUND {
            self.duck_frames = DUCK_HOLD_FRAMES;
        }
    }

    /// Scales a microphone frame in place.
    pub(crate) fn apply(&mut self, frame: &mut [i16]) {
        self.microphone_peak = peak(frame);
        self.duck_frames = self.duck_frames.saturating_sub(1);
        if self.voice.mute {
            // Not even a fade: nothing said after the switch may leave.
            self.gain = DUCKED_GAIN;
            frame.fill(0);
            return;
        }

        let wanted = if self.voice.duck && self.duck_frames > 0 { DUCKED_GAIN } else { 1.0 };
        let headroom = CEILING / f32::from(self.microphone_peak.max(1));
        let highest = if self.voice.limit { headroom } else { 1.0 };
        let from = self.gain.min(highest);
        self.gain = wanted.min(self.gain * RELEASE).min(highest);
        if from == 1.0 && self.gain == 1.0 {
            return;
        }
        let step = (self.gain - from) / frame.len() as f32;
        for (index, sample) in frame.iter_mut().enumerate() {
            *sample = (f32::from(*sample) * (from + step * index as f32)) as i16;
        }
    }
}

fn peak(frame: &[i16]) -> u16 {
    frame.iter().map(|sample| sample.unsigned_abs()).max().unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn conditioned(voice: Voice, speaker: i16, microphone: i16) -> i16 {
        let mut conditioner = Conditioner::new();
        conditioner.voice = voice;
        let mut frame = [0; 160];
        for _ in 0..500 {
            conditioner.handle_speaker(&[speaker; 160]);
            frame.fill(microphone);
            conditioner.apply(&mut frame);
        }
        frame[159]
    }

    #[test]
    fn by_default_full_scale_passes_unchanged() {
        assert_eq!(conditioned(Voice::default(), 9_000, i16::MIN), i16::MIN);
    }

    #[test]
    fn the_limiter_touches_only_what_is_too_loud() {
        let limit = Voice { limit: true, ..Voice::default() };
        assert!((29_000..=29_204).contains(&conditioned(limit, 0, i16::MAX)));
        assert_eq!(conditioned(limit, 0, 20_000), 20_000);
    }

    #[test]
    fn speech_ducks_the_microphone_but_steady_background_does_not() {
        let duck = Voice { duck: true, ..Voice::default() };
        assert!(conditioned(duck, 5_000, 10_000) <= 200);
        assert_eq!(conditioned(duck, 400, 10_000), 10_000);
    }
}
