//! Between the node's frames and the I2S port's FIFOs.

use core::time::Duration;

use gaussip_driver::{Audio, AudioStatus, Bus, Channel, SampleRate};
use gaussip_mac::TICK;
use gaussip_proto::drift::{LOOK_AHEAD, Microphone, Speaker};
use gaussip_rbf::Profile;

/// Two frames at 48 kHz, and the resampler's reach.
const BRIDGE_SAMPLES: usize = 1_024;

/// Samples moved between a FIFO and a bridge at a time.
const CHUNK_SAMPLES: usize = 512;

/// The silence that restarts the speaker, to last while the first frame is resampled.
const PRIMING: Duration = Duration::from_micros(500);

pub(super) struct Sound<B> {
    port: Audio<B>,
    profile: Profile,
    microphone: Microphone<BRIDGE_SAMPLES>,
    speaker: Speaker<BRIDGE_SAMPLES>,
    /// The speaker's FIFO ran empty, so the bridge's count of samples no longer tells the time.
    starved: bool,
    has_played: bool,
    /// The microphone's digital gain.
    pub(super) gain: f32,
    /// Times in this call that either direction was served too late.
    pub(super) gaps: u32,
}

impl<B: Bus> Sound<B> {
    pub(super) fn new(port: Audio<B>, profile: Profile) -> Self {
        let (microphone, speaker) =
            (Microphone::new(profile.rate_hz()), Speaker::new(profile.rate_hz()));
        let mut sound = Self {
            port,
            profile,
            microphone,
            speaker,
            starved: true,
            has_played: false,
            gain: 1.0,
            gaps: 0,
        };
        sound.restart(profile);
        sound
    }

    /// Begins a call.
    pub(super) fn restart(&mut self, profile: Profile) {
        self.port.start(SampleRate::of(profile), Channel::Both);
        self.microphone = Microphone::new(profile.rate_hz());
        (self.profile, self.starved, self.has_played, self.gaps) = (profile, true, false, 0);
    }

    pub(super) fn rate(&self) -> SampleRate {
        SampleRate::of(self.profile)
    }

    /// Fills `frame` with the sound that ended at `end`.
    pub(super) fn record(&mut self, end: Duration, frame: &mut [i16]) {
        self.collect();
        self.microphone.take(end, frame);
        for sample in frame {
            *sample = (f32::from(*sample) * self.gain) as i16;
        }
    }

    /// Queues `frame` to sound from `start` on.
    pub(super) fn play(&mut self, frame: &[i16], start: Duration) {
        let mut plays_at = self.collect().plays_at;
        let mut chunk = [0; CHUNK_SAMPLES];
        if self.starved {
            self.gaps += u32::from(self.has_played);
            self.port.write(&chunk[..self.samples_in(PRIMING)]);
            plays_at = self.collect().plays_at;
            self.speaker = Speaker::new(self.profile.rate_hz());
            (self.starved, self.has_played) = (false, true);
        }
        self.speaker.put(frame, start);

        // The frame's last samples wait for the next frame, which the resampler must see.
        let ready = (start + TICK).saturating_sub(LOOK_AHEAD + plays_at);
        let mut left = self.samples_in(ready.min(2 * TICK));
        while left > 0 {
            let chunk = &mut chunk[..left.min(CHUNK_SAMPLES)];
            self.speaker.pull(plays_at, chunk);
            self.port.write(chunk);
            plays_at += self.span_of(chunk.len());
            left -= chunk.len();
        }
    }

    /// Moves what was recorded to the bridge, and notes the FIFOs' flags, which reading clears.
    fn collect(&mut self) -> AudioStatus {
        let status = self.port.status();
        self.starved |= status.underrun;
        if status.overrun {
            self.gaps += 1;
            self.microphone = Microphone::new(self.profile.rate_hz());
        }
        let mut chunk = [0; CHUNK_SAMPLES];
        let mut left = status.captured;
        while left > 0 {
            let chunk = &mut chunk[..left.min(CHUNK_SAMPLES)];
            left -= chunk.len();
            self.port.read(chunk);
            self.microphone.push(chunk, status.captured_at.saturating_sub(self.span_of(left)));
        }
        status
    }

    fn samples_in(&self, span: Duration) -> usize {
        span.as_micros() as usize * self.profile.frame_samples() / TICK.as_micros() as usize
    }

    fn span_of(&self, samples: usize) -> Duration {
        TICK * samples as u32 / self.profile.frame_samples() as u32
    }
}
