//! The I2S port and its FIFOs.

use core::array::from_fn;
use core::time::Duration;

use gaussip_rbf::Profile;

use crate::bus::Bus;
use crate::clock::{pause, timestamp};
use crate::registers as reg;

/// A few periods of the 12.288 MHz clock, for a stop to reach that side and come back.
const STOP_NS: u32 = 1_000;

/// The rates at which the I2S port runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SampleRate {
    /// 16 kHz.
    Khz16,
    /// 48 kHz.
    Khz48,
}

impl SampleRate {
    /// The rate of `profile`.
    pub const fn of(profile: Profile) -> Self {
        match profile {
            Profile::Speech => Self::Khz16,
            Profile::Music | Profile::Classic(_) => Self::Khz48,
        }
    }

    const fn period(self) -> Duration {
        Duration::from_nanos(match self {
            Self::Khz16 => 62_500,
            Self::Khz48 => 20_833,
        })
    }
}

/// Which of the two recorded channels makes the mono signal. The microphone is on both.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Channel {
    /// The left one.
    Left,
    /// The right one.
    Right,
    /// Their mean.
    Both,
}

/// The FIFOs at one moment. The flags tell what happened since the status before.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct AudioStatus {
    /// Recorded samples that wait to be read.
    pub captured: usize,
    /// When the newest of them arrived, on the [`Clock`](crate::Clock).
    pub captured_at: Duration,
    /// Written samples that wait to be played, of at most [`reg::FIFO_SAMPLES`].
    pub queued: usize,
    /// When the next sample to be written will start to leave.
    pub plays_at: Duration,
    /// Recorded samples were lost. Those that waited no longer fit `captured_at`, and are dropped.
    pub overrun: bool,
    /// Silence was played for want of samples.
    pub underrun: bool,
    /// Written samples did not fit, and were lost.
    pub overflow: bool,
}

/// Mono sound in and out, and the microphone array. MCLK always runs; the other clocks run from
/// `start` on.
pub struct Audio<B> {
    bus: B,
    rate: SampleRate,
    channel: Channel,
}

impl<B: Bus> Audio<B> {
    pub(crate) fn new(bus: B) -> Self {
        Self { bus, rate: SampleRate::Khz16, channel: Channel::Both }
    }

    /// Empties the FIFOs, then records and plays at `rate`.
    pub fn start(&mut self, rate: SampleRate, channel: Channel) {
        self.channel = channel;
        self.run(rate, 0);
    }

    /// Like `start`, but records what it plays, inside the FPGA.
    pub fn start_loop_back(&mut self, rate: SampleRate) {
        self.run(rate, reg::AUDIO_LOOP.mask());
    }

    /// Like `start` at 16 kHz, and runs gradient flow on the array from reset.
    ///
    /// `gradient_gain` depends on the array's radius: see `gaussip_array::Chip::gradient_gain`.
    pub fn start_gradient_flow(&mut self, gradient_gain: u32) {
        self.run(SampleRate::Khz16, reg::AUDIO_GRADIENT.place(gradient_gain));
    }

    /// Stops the bit and frame clocks, and empties the FIFOs.
    pub fn stop(&mut self) {
        self.bus.write(reg::AUDIO, 0);
        pause(&self.bus, STOP_NS);
    }

    /// Reads the levels and clears the flags.
    pub fn status(&mut self) -> AudioStatus {
        let levels = self.bus.read(reg::LEVELS);
        let captured_at = timestamp(&self.bus, reg::AUDIO_TIME);
        let queued = reg::LEVELS_PLAYBACK.extract(levels);
        let overrun = reg::LEVELS_OVERRUN.is_set(levels);
        let mut captured = reg::LEVELS_CAPTURE.extract(levels) as usize;
        if overrun {
            for _ in 0..core::mem::take(&mut captured) {
                self.bus.read(reg::CAPTURE);
            }
        }
        AudioStatus {
            captured,
            captured_at,
            queued: queued as usize,
            plays_at: captured_at + self.rate.period() * (queued + 1),
            overrun,
            underrun: reg::LEVELS_UNDERRUN.is_set(levels),
            overflow: reg::LEVELS_OVERFLOW.is_set(levels),
        }
    }

    /// Takes the oldest recorded samples. Beyond [`AudioStatus::captured`] they may be zeros.
    pub fn read(&mut self, samples: &mut [i16]) {
        for sample in samples {
            let word = self.bus.read(reg::CAPTURE);
            let left = reg::CAPTURE_LEFT.extract(word) as i16;
            let right = reg::CAPTURE_RIGHT.extract(word) as i16;
            *sample = match self.channel {
                Channel::Left => left,
                Channel::Right => right,
                Channel::Both => left.midpoint(right),
            };
        }
    }

    /// Like `read`, but takes the array's microphones at +x, -x, +y and -y, with full scale at
    /// 2^23. With nothing plugged in they are zeros.
    pub fn read_microphones(&mut self, samples: &mut [[i32; 4]]) {
        for sample in samples {
            *sample = self.window(reg::MICROPHONES);
            self.bus.read(reg::CAPTURE);
        }
    }

    /// Like `read`, but takes the three outputs of gradient flow, which are one sample late.
    /// Returns its weights after the last of them. `gaussip_array::Sources` takes both.
    pub fn read_separated(&mut self, samples: &mut [[i32; 3]]) -> [i8; 8] {
        let mut weights = [0; 2];
        for (later, sample) in (0..samples.len()).rev().zip(samples) {
            if later == 0 {
                weights = self.window(reg::FLOW_WEIGHTS);
            }
            *sample = self.window(reg::SEPARATED);
            self.bus.read(reg::CAPTURE);
        }
        from_fn(|n| weights[n / 4].to_le_bytes()[n % 4] as i8)
    }

    /// Queues samples for both ears.
    pub fn write(&mut self, samples: &[i16]) {
        for &sample in samples {
            self.bus.write(reg::PLAYBACK, sample as u32);
        }
    }

    fn window<const N: usize>(&self, offset: u32) -> [i32; N] {
        from_fn(|n| self.bus.read(reg::word(offset, n)) as i32)
    }

    fn run(&mut self, rate: SampleRate, options: u32) {
        self.stop();
        self.rate = rate;
        let settings = options | reg::AUDIO_FAST.place((rate == SampleRate::Khz48).into());
        self.bus.write(reg::AUDIO, settings);
        self.bus.write(reg::AUDIO, settings | reg::AUDIO_RUN.mask());
        pause(&self.bus, STOP_NS);
    }
}
