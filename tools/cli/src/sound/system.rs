//! The system's sound devices, through cpal.

use std::any::Any;
use std::fmt;
use std::sync::Arc;
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use cpal::traits::{DeviceTrait, HostTrait, StreamTrait};
use cpal::{
    BufferSize, ErrorKind, FromSample, SampleFormat, SizedSample, StreamConfig,
    SupportedBufferSize, SupportedStreamConfig,
};
use gaussip_array::CHANNELS;
use serde::Serialize;

use super::{Callback, Device, Health, Stamp, cannot_open, duration_of};
use crate::clock;

/// A callback is given at most this many samples at a time.
const CHUNK_SAMPLES: usize = 8_192;

/// The highest level that every integer format holds; 1.0 would wrap in 24 bits.
const MOST_LEVEL: f32 = 32_767.0 / 32_768.0;

/// Lets the device's thread notice a fault that raises no event.
const POLL_TIMEOUT: Duration = Duration::from_secs(1);

/// How long the device's thread rests after an error that may pass.
const STUMBLE_PAUSE: Duration = Duration::from_millis(2);

/// ALSA devices that are used only when named in full: one has no sound or clock, and the other
/// prints a page when it is probed.
const UNLISTED: [&str; 2] = ["null", "jack"];

/// Which way sound goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    /// From a microphone.
    Input,
    /// To a speaker.
    Output,
}

/// One of the system's devices, at its own rate and sample format. Inputs are mixed down, and
/// outputs play the same on every channel.
pub struct SystemDevice {
    direction: Direction,
    /// `None` is the default device, whichever that is at the time.
    wanted: Option<String>,
    /// Channels that the callback gets, interleaved. One stands for all of them together.
    kept: usize,
    found: Option<(cpal::Device, SupportedStreamConfig)>,
}

/// A device that works in some direction.
#[derive(Debug, Serialize)]
pub struct Listing {
    /// What selects it after `device:`.
    pub name: String,
    /// What the system calls it.
    pub description: String,
    /// Whether it is used when no name is given.
    pub is_default: bool,
    /// The rate at which it would run.
    pub rate_hz: u32,
    /// Its channels.
    pub channels: u16,
}

impl Direction {
    /// Every device that can be opened in this direction now.
    pub fn list(self) -> Result<Vec<Listing>> {
        let default = self.find(None).ok().and_then(|device| device.id().ok());
        let listing = |device: cpal::Device| {
            let (config, id) = (self.config(&device).ok()?, device.id().ok()?);
            Some(Listing {
                name: id.id().into(),
                description: device.to_string(),
                is_default: default == Some(id),
                rate_hz: config.sample_rate(),
                channels: config.channels(),
            })
        };
        Ok(self.devices()?.into_iter().filter(is_listed).filter_map(listing).collect())
    }

    /// The default device first. ALSA does not always list it.
    fn devices(self) -> Result<Vec<cpal::Device>> {
        let mut devices: Vec<_> = self.find(None).into_iter().collect();
        let default = devices.first().and_then(|device| device.id().ok());
        devices.extend(host().devices()?.filter(|device| device.id().ok() != default));
        Ok(devices)
    }

    /// A name is a listed one, or else a part of exactly one description.
    fn find(self, wanted: Option<&str>) -> Result<cpal::Device> {
        let Some(wanted) = wanted else {
            let default = match self {
                Self::Input => host().default_input_device(),
                Self::Output => host().default_output_device(),
            };
            return default.context("there is none");
        };
        let mut devices = self.devices()?;
        let is_named = |device: &cpal::Device| device.id().is_ok_and(|id| id.id() == wanted);
        if let Some(index) = devices.iter().position(is_named) {
            return Ok(devices.swap_remove(index));
        }
        let part = wanted.to_lowercase();
        devices.retain(|d| {
            is_listed(d) && d.to_string().to_lowercase().contains(&part) && self.config(d).is_ok()
        });
        match devices.len() {
            1 => Ok(devices.remove(0)),
            0 => bail!("no device has that name"),
            count => bail!("that name fits {count} devices"),
        }
    }

    /// Left alone, some systems choose buffers of 100 ms. A speaker's 10 ms would run dry on a busy
    /// machine, and wake a sound server's threads twice as often.
    fn buffers_a_second(self) -> u32 {
        match self {
            Self::Input => 100,
            Self::Output => 50,
        }
    }

    fn config(self, device: &cpal::Device) -> Result<SupportedStreamConfig> {
        Ok(match self {
            Self::Input => device.default_input_config()?,
            Self::Output => device.default_output_config()?,
        })
    }
}

impl fmt::Display for Direction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if *self == Self::Input { "microphone" } else { "speaker" })
    }
}

fn is_listed(device: &cpal::Device) -> bool {
    device.id().is_ok_and(|id| !UNLISTED.contains(&id.id()))
}

/// Also keeps ALSA from printing a page about each device that it cannot open.
fn host() -> cpal::Host {
    #[cfg(target_os = "linux")]
    let _ = alsa::Output::local_error_handler();
    cpal::default_host()
}

impl SystemDevice {
    /// The device called `name`, or the default one. Nothing is opened yet.
    pub fn new(direction: Direction, name: Option<&str>) -> Self {
        Self { direction, wanted: name.map(Into::into), kept: 1, found: None }
    }

    /// Like [`new`](Self::new), for the four channels of an [`ArrayDevice`](super::ArrayDevice).
    pub fn array(name: Option<&str>) -> Self {
        Self { kept: CHANNELS, ..Self::new(Direction::Input, name) }
    }

    /// Fails now if the device could not be opened later. Nothing is recorded or played.
    pub fn check(mut self) -> Result<()> {
        self.prepare().map(drop).map_err(|why| cannot_open(&self, &why))
    }
}

impl Device for SystemDevice {
    fn name(&self) -> String {
        match &self.wanted {
            Some(name) => format!("the {} `{name}`", self.direction),
            None => format!("the default {}", self.direction),
        }
    }

    fn prepare(&mut self) -> Result<u32> {
        let device = self.direction.find(self.wanted.as_deref())?;
        let mut config = self.direction.config(&device)?;
        if self.kept == CHANNELS {
            config = array_config(&device, &config)?;
        }
        Ok(self.found.insert((device, config)).1.sample_rate())
    }

    fn start(&mut self, callback: Callback, health: Arc<Health>) -> Result<Box<dyn Any>> {
        let (device, supported) = self.found.take().expect("`prepare` comes first");
        let mut config = supported.config();
        if let SupportedBufferSize::Range { min, max } = *supported.buffer_size() {
            let samples = config.sample_rate / self.direction.buffers_a_second();
            config.buffer_size = BufferSize::Fixed(samples.max(min).min(max));
        }
        let build = match supported.sample_format() {
            SampleFormat::I8 => build::<i8>,
            SampleFormat::I16 => build::<i16>,
            SampleFormat::I24 => build::<cpal::I24>,
            SampleFormat::I32 => build::<i32>,
            SampleFormat::U8 => build::<u8>,
            SampleFormat::U16 => build::<u16>,
            SampleFormat::U24 => build::<cpal::U24>,
            SampleFormat::U32 => build::<u32>,
            SampleFormat::F32 => build::<f32>,
            SampleFormat::F64 => build::<f64>,
            format => bail!("its samples are {format}, which is not PCM that gaussip knows"),
        };
        let stream = build(&device, config, self.direction, self.kept, callback, health)?;
        stream.play()?;
        Ok(Box::new(stream))
    }
}

/// The `usual` rate and sample format, with the four channels of an array.
fn array_config(
    device: &cpal::Device,
    usual: &SupportedStreamConfig,
) -> Result<SupportedStreamConfig> {
    device
        .supported_input_configs()?
        .filter(|it| {
            usize::from(it.channels()) == CHANNELS && it.sample_format() == usual.sample_format()
        })
        .find_map(|it| it.try_with_sample_rate(usual.sample_rate()))
        .context("it does not record the four channels that --talker needs")
}

fn build<T: SizedSample + FromSample<f32>>(
    device: &cpal::Device,
    config: StreamConfig,
    direction: Direction,
    kept: usize,
    mut callback: Callback,
    health: Arc<Health>,
) -> Result<cpal::Stream, cpal::Error>
where
    f32: FromSample<T>,
{
    let channels = usize::from(config.channels);
    let mut levels = vec![0.0; CHUNK_SAMPLES * kept];
    let on_error = move |error: cpal::Error| match error.kind() {
        ErrorKind::Xrun => health.xrun(),
        ErrorKind::DeviceChanged | ErrorKind::RealtimeDenied => {}
        // PulseAudio reports these until it knows a new stream's timing, and then works. If no
        // sound follows, the supervisor notices; meanwhile the device's thread must not spin.
        ErrorKind::BackendError => thread::sleep(STUMBLE_PAUSE),
        _ => health.fail(error),
    };

    if direction == Direction::Input {
        #[cfg(target_os = "linux")]
        let mut rest = super::rest::Rest::default();
        let record = move |data: &[T], info: &cpal::InputCallbackInfo| {
            let (now, times) = (clock::now(), info.timestamp());
            let mut first =
                now.saturating_sub(times.callback.saturating_duration_since(times.capture));
            for chunk in data.chunks(CHUNK_SAMPLES * channels) {
                let mixed = channels / kept;
                let levels = &mut levels[..chunk.len() / mixed];
                for (level, samples) in levels.iter_mut().zip(chunk.chunks(mixed)) {
                    *level =
                        samples.iter().map(|s| s.to_sample::<f32>()).sum::<f32>() / mixed as f32;
                }
                callback(levels, Stamp { now, first });
                first += duration_of(levels.len() / kept, config.sample_rate);
            }
            #[cfg(target_os = "linux")]
            rest.take(first + duration_of(data.len() / channels, config.sample_rate));
        };
        return device.build_input_stream(config, record, on_error, Some(POLL_TIMEOUT));
    }
    let play = move |data: &mut [T], info: &cpal::OutputCallbackInfo| {
        let (now, times) = (clock::now(), info.timestamp());
        let mut first = now + times.playback.saturating_duration_since(times.callback);
        for chunk in data.chunks_mut(CHUNK_SAMPLES * channels) {
            let levels = &mut levels[..chunk.len() / channels];
            callback(levels, Stamp { now, first });
            for (level, samples) in levels.iter().zip(chunk.chunks_mut(channels)) {
                samples.fill(T::from_sample(level.clamp(-1.0, MOST_LEVEL)));
            }
            first += duration_of(levels.len(), config.sample_rate);
        }
    };
    device.build_output_stream(config, play, on_error, Some(POLL_TIMEOUT))
}
