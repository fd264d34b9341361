//! A file or pipe of any supported format, as packets of samples at its own rate.

use std::io::ErrorKind::UnexpectedEof;
use std::ops::RangeInclusive;
use std::path::Path;

use anyhow::{Result, anyhow, bail, ensure};
use symphonia::core::codecs::audio::{AudioCodecParameters, AudioDecoder};
use symphonia::core::errors::Error;
use symphonia::core::formats::well_known::{FORMAT_ID_AIFF, FORMAT_ID_FLAC, FORMAT_ID_WAVE};
use symphonia::core::formats::{FormatReader, Track, TrackType};
use symphonia::core::io::{MediaSource, MediaSourceStream};

use crate::input;

const RATES_HZ: RangeInclusive<u32> = 1_000..=768_000;
const FORMATS: &str = "WAV, FLAC, Ogg Vorbis, MP3, M4A or AIFF";

/// Float files may exceed full scale, but nothing real does so by 60 dB.
const LOUDEST: f32 = 1_000.0;

/// A program that writes WAV or AIFF to a pipe cannot know the length, and claims about 2 GiB.
const UNSET_LENGTH_BYTES: RangeInclusive<u64> = 0x7EFF_0000..=0x8000_0000;

pub(super) struct Decoder {
    name: String,
    pub(super) is_pipe: bool,
    container: Box<dyn FormatReader>,
    codec: Box<dyn AudioDecoder>,
    track_id: u32,
    /// The length that the header gives, in samples a channel.
    pub(super) expected: Option<u64>,
    /// Whether `expected` is a promise, not an estimate.
    is_exact: bool,
    /// Whether only the end of the file marks the end of the audio.
    is_open_ended: bool,
    decoded: u64,
    /// Both are zero until the first packet has been decoded.
    pub(super) rate_hz: u32,
    pub(super) channels: usize,
}

impl Decoder {
    pub(super) fn open(path: &Path) -> Result<Self> {
        let name = input::name(path);
        let file = input::open(path)?;
        let is_pipe = !file.is_seekable();
        let is_empty = !is_pipe && file.byte_len() == Some(0);
        ensure!(!is_empty, "{name} is empty; give a file of {FORMATS} audio");

        let stream = MediaSourceStream::new(Box::new(file), Default::default());
        let container = symphonia::default::get_probe()
            .probe(&Default::default(), stream, Default::default(), Default::default())
            .map_err(|error| explain(&name, error))?;
        let Some((track, parameters)) = audio_track(&*container) else {
            bail!("{name} has no audio that gaussip reads; convert it to {FORMATS}");
        };
        let codec = symphonia::default::get_codecs()
            .make_audio_decoder(parameters, &Default::default())
            .map_err(|error| explain(&name, error))?;

        let format = container.format_info().format;
        let is_raw = [FORMAT_ID_WAVE, FORMAT_ID_AIFF].contains(&format);
        let is_unset = |&length: &u64| is_raw && is_unset(length, parameters);
        let expected = track.num_frames.filter(|length| !is_unset(length));
        Ok(Self {
            name,
            is_pipe,
            codec,
            track_id: track.id,
            expected,
            is_open_ended: is_raw && expected.is_none(),
            // An MP3 counts its samples only in the tag that also gives its padding.
            is_exact: is_raw || format == FORMAT_ID_FLAC || track.padding.is_some(),
            container,
            decoded: 0,
            rate_hz: 0,
            channels: 0,
        })
    }

    /// Replaces `samples` with the next packet's, interleaved and finite. False at the end.
    pub(super) fn next(&mut self, samples: &mut Vec<f32>) -> Result<bool> {
        samples.clear();
        while samples.is_empty() {
            let packet = match self.container.next_packet() {
                Ok(Some(packet)) if packet.track_id == self.track_id => packet,
                Ok(Some(_)) => continue,
                Ok(None) => return self.check_length().map(|()| false),
                Err(Error::IoError(e)) if e.kind() == UnexpectedEof && self.is_open_ended => {
                    return self.check_length().map(|()| false);
                }
                Err(error) => return Err(explain(&self.name, error)),
            };
            if packet.data.is_empty() {
                return self.check_length().map(|()| false);
            }
            let audio = self.codec.decode(&packet).map_err(|error| explain(&self.name, error))?;
            audio.copy_to_vec_interleaved(samples);
            self.decoded += audio.frames() as u64;
            let (rate_hz, channels) = (audio.spec().rate(), audio.spec().channels().count());
            self.check_layout(rate_hz, channels)?;
        }
        for sample in samples {
            *sample = if sample.is_nan() { 0.0 } else { sample.clamp(-LOUDEST, LOUDEST) };
        }
        Ok(true)
    }

    fn check_layout(&mut self, rate_hz: u32, channels: usize) -> Result<()> {
        let name = &self.name;
        ensure!(
            RATES_HZ.contains(&rate_hz),
            "{name} has {rate_hz} samples a second; resample it to between 1 and 768 kHz"
        );
        ensure!(
            self.channels == 0 || (self.rate_hz, self.channels) == (rate_hz, channels),
            "{name} changes its rate or channels midway; convert it to one WAV file"
        );
        (self.rate_hz, self.channels) = (rate_hz, channels);
        Ok(())
    }

    fn check_length(&self) -> Result<()> {
        let is_short = self.is_exact && self.expected.is_some_and(|length| self.decoded < length);
        ensure!(!is_short, cut_off(&self.name));
        ensure!(self.decoded > 0, "{} holds no samples; record or export it again", self.name);
        Ok(())
    }
}

fn audio_track(container: &dyn FormatReader) -> Option<(&Track, &AudioCodecParameters)> {
    let track = container.default_track(TrackType::Audio)?;
    Some((track, track.codec_params.as_ref()?.audio()?))
}

fn is_unset(length: u64, parameters: &AudioCodecParameters) -> bool {
    let channels = parameters.channels.as_ref().map_or(1, |channels| channels.count()) as u64;
    let bits = parameters.bits_per_coded_sample.or(parameters.bits_per_sample).unwrap_or(0);
    UNSET_LENGTH_BYTES.contains(&(length * channels * u64::from(bits) / 8))
}

fn cut_off(name: &str) -> String {
    format!("{name} is cut off or has parts missing; copy or export it again")
}

fn explain(name: &str, error: Error) -> anyhow::Error {
    match error {
        Error::IoError(error) if error.kind() == UnexpectedEof => anyhow!(cut_off(name)),
        Error::IoError(error) => anyhow!("cannot read {name}: {error}"),
        Error::Unsupported(_) => {
            anyhow!("{name} is not audio that gaussip reads; convert it to {FORMATS}")
        }
        Error::SeekError(_) => anyhow!("{name} cannot be read from a pipe; name the file instead"),
        Error::ResetRequired => {
            anyhow!("{name} chains several streams; convert it to one WAV file")
        }
        error => anyhow!("{name} is damaged or cut off ({error}); copy or export it again"),
    }
}
