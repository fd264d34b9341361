//! A file or pipe of any supported format, as packets of samples at its own rate.

use std::fs::File;
use std::io::ErrorKind::UnexpectedEof;
use std::io::{BufReader, Cursor, Read, Seek, SeekFrom};
use std::ops::{Range, RangeInclusive};
use std::path::Path;

use anyhow::{Result, anyhow, bail, ensure};
use symphonia::core::codecs::audio::{AudioCodecParameters, AudioDecoder};
use symphonia::core::errors::Error;
use symphonia::core::formats::well_known::{
    FORMAT_ID_AIFF, FORMAT_ID_FLAC, FORMAT_ID_ISOMP4, FORMAT_ID_MP3, FORMAT_ID_WAVE,
};
use symphonia::core::formats::{FormatReader, Track, TrackType};
use symphonia::core::io::{MediaSource, MediaSourceStream, ReadOnlySource};

use super::wav_head::Head;
use crate::input;

const RATES_HZ: RangeInclusive<u32> = 1_000..=768_000;
const FORMATS: &str = "WAV, FLAC, Ogg Vorbis, MP3, M4A or AIFF";

/// Float files may exceed full scale, but nothing real does so by 60 dB.
const LOUDEST: f32 = 1_000.0;

pub(super) struct Decoder {
    pub(super) name: String,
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
    /// Where an MP3's padding ends. Symphonia would drop all that follows the length it expects,
    /// which is too short for joined files, and a guess without a tag.
    mp3_end: Option<i64>,
    /// Samples a channel so far, and which of them are passed on.
    decoded: u64,
    kept: Range<u64>,
    /// Both are zero until the first packet has been decoded.
    pub(super) rate_hz: u32,
    pub(super) channels: usize,
}

impl Decoder {
    pub(super) fn open(path: &Path) -> Result<Self> {
        let name = input::name(path);
        let mut file = input::open(path)?;
        let is_pipe = !file.is_seekable();
        let Head { bytes, is_open_ended } = Head::read(&file).map_err(|e| explain(&name, e))?;
        ensure!(!bytes.is_empty(), "{name} is empty; give a file of {FORMATS} audio");
        let source: Box<dyn MediaSource> = if is_pipe || is_open_ended {
            Box::new(ReadOnlySource::new(Cursor::new(bytes).chain(file.try_clone()?)))
        } else {
            file.rewind()?;
            Box::new(file.try_clone()?)
        };

        let stream = MediaSourceStream::new(source, Default::default());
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
        let is_lossless = [FORMAT_ID_WAVE, FORMAT_ID_AIFF, FORMAT_ID_FLAC].contains(&format);
        let unpadded = (format == FORMAT_ID_ISOMP4).then(|| unpadded(&file, track)).flatten();
        let padded_length = track.num_frames.zip(track.padding).map(|(a, b)| a + u64::from(b));
        Ok(Self {
            name,
            is_pipe,
            codec,
            track_id: track.id,
            expected: track.num_frames.filter(|&length| length > 0 && !is_open_ended),
            is_open_ended,
            // An MP3 counts its samples only in the tag that also gives its padding.
            is_exact: is_lossless || track.padding.is_some(),
            mp3_end: (format == FORMAT_ID_MP3).then(|| padded_length.unwrap_or(0) as i64),
            kept: unpadded.unwrap_or(0..u64::MAX),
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
            let mut packet = match self.container.next_packet() {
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
            if self.mp3_end.is_some_and(|end| packet.pts.get() >= end) {
                packet.trim_end = Default::default();
            }
            let audio = self.codec.decode(&packet).map_err(|error| explain(&self.name, error))?;
            audio.copy_to_vec_interleaved(samples);
            let (rate_hz, channels) = (audio.spec().rate(), audio.spec().channels().count());
            let frames = audio.frames() as u64;
            let offset = |at: u64| at.saturating_sub(self.decoded).min(frames) as usize * channels;
            samples.truncate(offset(self.kept.end));
            samples.drain(..offset(self.kept.start));
            self.decoded += frames;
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
        let has_samples = self.decoded.min(self.kept.end) > self.kept.start;
        ensure!(has_samples, "{} holds no samples; record or export it again", self.name);
        Ok(())
    }
}

fn audio_track(container: &dyn FormatReader) -> Option<(&Track, &AudioCodecParameters)> {
    let track = container.default_track(TrackType::Audio)?;
    Some((track, track.codec_params.as_ref()?.audio()?))
}

/// The samples of an M4A track that are not the encoder's padding. Symphonia plays them all, since
/// it reads no edit list. `file` is left where it was.
fn unpadded(mut file: &File, track: &Track) -> Option<Range<u64>> {
    let (length, position) = (track.num_frames?, file.stream_position().ok()?);
    file.rewind().ok()?;
    let movie = mp4parse::read_mp4(&mut BufReader::new(file));
    file.seek(SeekFrom::Start(position)).ok()?;
    // A fragmented file's header knows only a part of its length.
    let movie = movie.ok().filter(|movie| movie.mvex.is_none())?;
    let edited = movie.tracks.iter().find(|other| other.track_id == Some(track.id))?;
    Some(edited.media_time?.0.min(length)..length)
}

fn cut_off(name: &str) -> String {
    format!("{name} is cut off or has parts missing; copy or export it again")
}

fn explain(name: &str, error: impl Into<Error>) -> anyhow::Error {
    match error.into() {
        Error::IoError(error) if error.kind() == UnexpectedEof => anyhow!(cut_off(name)),
        Error::IoError(error) => anyhow!("cannot read {name}: {error}"),
        Error::Unsupported(what) if what.contains("missing moov") => {
            anyhow!("{name} is M4A that is cut off or comes by a pipe; name the whole file instead")
        }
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
