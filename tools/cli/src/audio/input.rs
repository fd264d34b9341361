//! Audio at the rate that a command wants, whatever the file's.

use std::path::Path;

use anyhow::Result;

use super::array::{Aim, TalkerInput};
use super::decoder::Decoder;
use super::resampler::Resampler;
use super::to_i16;

/// A file or pipe whose first samples have been read, for a caller that learns its rate later.
pub struct AudioFile {
    pub(super) decoder: Decoder,
    packet: Vec<f32>,
}

impl AudioFile {
    /// Opens `path`, or standard input for `-`, and waits for its first samples.
    pub fn open(path: &Path) -> Result<Self> {
        let (mut decoder, mut packet) = (Decoder::open(path)?, Vec::new());
        decoder.next(&mut packet)?;
        Ok(Self { decoder, packet })
    }

    /// Whether reading may have to wait for another program.
    pub fn is_pipe(&self) -> bool {
        self.decoder.is_pipe
    }

    /// Its sound as one channel at `rate_hz`: the talker of `aim`, or else all channels mixed.
    pub fn into_mono(self, rate_hz: u32, aim: Option<Aim>) -> Result<MonoInput> {
        Ok(MonoInput(match aim {
            Some(aim) => Mono::Talker(Box::new(TalkerInput::new(self, aim, rate_hz)?)),
            None => Mono::Mixed(Box::new(ChannelsInput::start(self, rate_hz, true)?)),
        }))
    }
}

/// A file or pipe, brought down to one channel of 16-bit samples.
///
/// A mono 16-bit file that already has the wanted rate comes through bit for bit.
pub struct MonoInput(Mono);

enum Mono {
    Mixed(Box<ChannelsInput>),
    Talker(Box<TalkerInput>),
}

impl MonoInput {
    /// Opens `path`, or standard input for `-`, and waits for its first samples.
    pub fn open(path: &Path, rate_hz: u32) -> Result<Self> {
        AudioFile::open(path)?.into_mono(rate_hz, None)
    }

    /// About how many samples there will be, if the file says.
    pub fn expected_samples(&self) -> Option<u64> {
        match &self.0 {
            Mono::Mixed(input) => input.expected,
            Mono::Talker(input) => input.expected_samples(),
        }
    }

    /// Fills `samples` and returns how many came from the file. Past its end they are zero.
    pub fn read(&mut self, samples: &mut [i16]) -> Result<usize> {
        match &mut self.0 {
            Mono::Mixed(input) => input.read_as(samples, to_i16),
            Mono::Talker(input) => input.read(samples),
        }
    }

    /// All the remaining samples.
    pub fn read_to_end(mut self) -> Result<Vec<i16>> {
        let (mut all, mut block) = (Vec::new(), [0; 4_096]);
        while let count @ 1.. = self.read(&mut block)? {
            all.extend_from_slice(&block[..count]);
        }
        Ok(all)
    }
}

/// A file or pipe with all its channels, as finite samples with full scale at 1.0.
pub struct ChannelsInput {
    decoder: Decoder,
    resampler: Option<Resampler>,
    channels: usize,
    expected: Option<u64>,
    packet: Vec<f32>,
    /// Converted samples, of which the first `served` have been read.
    ready: Vec<f32>,
    served: usize,
    has_ended: bool,
}

impl ChannelsInput {
    /// The channels of `file` at `rate_hz`.
    pub fn new(file: AudioFile, rate_hz: u32) -> Result<Self> {
        Self::start(file, rate_hz, false)
    }

    /// How many channels are interleaved.
    pub fn channels(&self) -> usize {
        self.channels
    }

    /// About how many samples each channel will have, if the file says.
    pub fn expected_samples(&self) -> Option<u64> {
        self.expected
    }

    /// Fills `samples`, interleaved, and returns how many *a channel* came from the file. Past its
    /// end they are zero.
    pub fn read(&mut self, samples: &mut [f32]) -> Result<usize> {
        Ok(self.read_as(samples, |sample| sample)? / self.channels)
    }

    fn start(file: AudioFile, rate_hz: u32, mix_down: bool) -> Result<Self> {
        let AudioFile { decoder, packet } = file;
        let channels = if mix_down { 1 } else { decoder.channels };
        let resampler = (decoder.rate_hz != rate_hz)
            .then(|| Resampler::new(decoder.rate_hz, rate_hz, channels))
            .transpose()?;
        let converted = |length| resampler.as_ref().map_or(length, |r| r.converted(length));
        let mut input = Self {
            expected: decoder.expected.map(converted),
            decoder,
            resampler,
            channels,
            packet,
            ready: Vec::new(),
            served: 0,
            has_ended: false,
        };
        input.convert_packet()?;
        Ok(input)
    }

    fn read_as<T: Copy>(&mut self, samples: &mut [T], convert: impl Fn(f32) -> T) -> Result<usize> {
        while self.ready.len() - self.served < samples.len() && !self.has_ended {
            self.refill()?;
        }
        let ready = &self.ready[self.served..];
        let count = ready.len().min(samples.len());
        samples.iter_mut().zip(ready).for_each(|(sample, &level)| *sample = convert(level));
        samples[count..].fill(convert(0.0));
        self.served += count;
        Ok(count)
    }

    fn refill(&mut self) -> Result<()> {
        self.ready.drain(..std::mem::take(&mut self.served));
        if self.decoder.next(&mut self.packet)? {
            return self.convert_packet();
        }
        self.has_ended = true;
        self.resampler.take().map_or(Ok(()), |resampler| resampler.finish(&mut self.ready))
    }

    fn convert_packet(&mut self) -> Result<()> {
        if self.channels != self.decoder.channels {
            mix_down(&mut self.packet, self.decoder.channels);
        }
        match &mut self.resampler {
            Some(resampler) => resampler.push(&self.packet, &mut self.ready)?,
            None => self.ready.extend_from_slice(&self.packet),
        }
        Ok(())
    }
}

fn mix_down(samples: &mut Vec<f32>, channels: usize) {
    let length = samples.len() / channels;
    for index in 0..length {
        let sum: f32 = samples[index * channels..][..channels].iter().sum();
        samples[index] = sum / channels as f32;
    }
    samples.truncate(length);
}
