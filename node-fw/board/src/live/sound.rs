//! Between the node's frames and the I2S port's FIFOs.

use core::array::from_fn;
use core::time::Duration;

use gaussip_array::CHANNELS;
use gaussip_driver::{Audio, AudioStatus, Bus, Channel, SampleRate};
use gaussip_mac::TICK;
use gaussip_proto::drift::{LOOK_AHEAD, Microphone, Speaker};
use gaussip_rbf::Profile;

use super::steering::{Aim, Relay, SteeringJob};

/// Two frames at 48 kHz, and the resampler's reach.
const BRIDGE_SAMPLES: usize = 1_024;

/// Samples moved between a FIFO and a bridge at a time.
const CHUNK_SAMPLES: usize = 512;

/// The same for the array, whose samples are eight times as large.
const ARRAY_CHUNK_SAMPLES: usize = 192;

/// The array's 24 bits less this make 16, with the 24 dB of gain that a voice a metre away needs.
const ARRAY_SHIFT: u32 = 4;

/// The silence that restarts the speaker, to last while the first frame is resampled.
const PRIMING: Duration = Duration::from_micros(500);

pub(super) struct Sound<B> {
    port: Audio<B>,
    profile: Profile,
    /// A jack needs only the first.
    microphones: [Microphone<BRIDGE_SAMPLES>; CHANNELS],
    /// Present if the input is the array.
    aim: Option<Aim>,
    /// Present if the array is steered. At 48 kHz it is not, and its first microphone is sent.
    pub(super) relay: Option<Relay>,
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
    pub(super) fn new(port: Audio<B>, profile: Profile, aim: Option<Aim>) -> Self {
        let mut sound = Self {
            port,
            profile,
            microphones: from_fn(|_| Microphone::new(profile.rate_hz())),
            aim,
            relay: None,
            speaker: Speaker::new(profile.rate_hz()),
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
        self.microphones.fill(Microphone::new(profile.rate_hz()));
        self.relay = self.aim.filter(|_| profile == Profile::Speech).map(Relay::new);
        (self.profile, self.starved, self.has_played, self.gaps) = (profile, true, false, 0);
    }

    pub(super) fn rate(&self) -> SampleRate {
        SampleRate::of(self.profile)
    }

    /// Fills `frame` with the sound that ended at `end`.
    pub(super) fn record(&mut self, end: Duration, frame: &mut [i16]) {
        if let Some(relay) = &mut self.relay {
            self.gaps += u32::from(!relay.take(end, frame));
        } else {
            self.collect();
            self.microphones[0].take(end, frame);
        }
        for sample in frame {
            *sample = (f32::from(*sample) * self.gain) as i16;
        }
    }

    /// The array's next frames, once they have been recorded.
    pub(super) fn poll_steering(&mut self, now: Duration) -> Option<SteeringJob> {
        let end = self.relay.as_ref()?.next_end().filter(|&end| now >= end + LOOK_AHEAD)?;
        self.collect();
        let mut channels = [[0; _]; _];
        for (microphone, frame) in self.microphones.iter_mut().zip(&mut channels) {
            microphone.take(end, frame);
        }
        Some(self.relay.as_mut()?.job(channels))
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
            self.microphones.fill(Microphone::new(self.profile.rate_hz()));
        }
        let mut left = status.captured;
        while left > 0 {
            let count =
                left.min(if self.aim.is_some() { ARRAY_CHUNK_SAMPLES } else { CHUNK_SAMPLES });
            left -= count;
            self.push(count, status.captured_at.saturating_sub(self.span_of(left)));
        }
        status
    }

    /// Moves `count` samples, the last of which was taken at `end`.
    fn push(&mut self, count: usize, end: Duration) {
        let chunk = &mut [0; CHUNK_SAMPLES][..count];
        if self.aim.is_none() {
            self.port.read(chunk);
            return self.microphones[0].push(chunk, end);
        }
        let array = &mut [[0; CHANNELS]; ARRAY_CHUNK_SAMPLES][..count];
        self.port.read_microphones(array);
        let channels = if self.relay.is_some() { CHANNELS } else { 1 };
        for (channel, microphone) in self.microphones[..channels].iter_mut().enumerate() {
            for (sample, all) in chunk.iter_mut().zip(&*array) {
                *sample =
                    (all[channel] >> ARRAY_SHIFT).clamp(i16::MIN.into(), i16::MAX.into()) as i16;
            }
            microphone.push(chunk, end);
        }
    }

    fn samples_in(&self, span: Duration) -> usize {
        span.as_micros() as usize * self.profile.frame_samples() / TICK.as_micros() as usize
    }

    fn span_of(&self, samples: usize) -> Duration {
        TICK * samples as u32 / self.profile.frame_samples() as u32
    }
}
