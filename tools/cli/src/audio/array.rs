//! Files and pipes that hold the four channels of a microphone array.

use std::collections::VecDeque;
use std::ops::Range;

use anyhow::{Result, bail, ensure};
use gaussip_array::{CHANNELS, Choice, FRAME_SAMPLES, Focus, Frame, Health, Layout, RATE_HZ};

use super::input::ChannelsInput;
use super::resampler::Resampler;
use super::{AudioFile, FULL_SCALE, to_i16};
use crate::note;

/// An array, and whose voice is wanted from it.
#[derive(Clone, Copy, Debug)]
pub struct Aim {
    /// What the channels hold.
    pub layout: Layout,
    /// The talker.
    pub choice: Choice,
}

/// An array's frames at its own rate, watched for faults in the wiring.
pub struct ArrayInput {
    input: ChannelsInput,
    name: String,
    interleaved: Vec<f32>,
    health: Health,
    lag: u64,
    /// Samples that have come from the file, and that have been given out, padding included.
    read: u64,
    given: u64,
    /// What to say of the first fault, should it turn out not to last.
    warning: Option<String>,
}

impl AudioFile {
    /// Fails unless it has the channels of an array with this `layout`.
    pub fn check_array(&self, layout: Layout) -> Result<()> {
        let (name, channels) = (&self.decoder.name, self.decoder.channels);
        let plural = if channels == 1 { "" } else { "s" };
        ensure!(
            channels >= CHANNELS,
            "{name} has {channels} channel{plural}, too few; record the four channels of an array"
        );
        // Higher orders of ambisonics begin with the first.
        ensure!(
            channels == CHANNELS || layout == Layout::Ambix,
            "{name} has {channels} channels; keep only the array's four, or pass --ambix"
        );
        Ok(())
    }
}

impl ArrayInput {
    /// Frames for a separator whose outputs come `lag_samples` late.
    pub fn new(file: AudioFile, layout: Layout, lag_samples: usize) -> Result<Self> {
        file.check_array(layout)?;
        Ok(Self {
            name: file.decoder.name.clone(),
            interleaved: vec![0.0; FRAME_SAMPLES * file.decoder.channels],
            input: ChannelsInput::new(file, RATE_HZ)?,
            health: Health::new(layout),
            lag: lag_samples as u64,
            read: 0,
            given: 0,
            warning: None,
        })
    }

    /// About how many samples each channel will have, if the file says.
    pub fn expected_samples(&self) -> Option<u64> {
        self.input.expected_samples()
    }

    /// Whether any channel has carried sound.
    pub fn has_sound(&self) -> bool {
        self.health.has_sound()
    }

    /// Fills `frame`, and returns the part of the separator's next frame to keep, so that its
    /// outputs are aligned with the input and equally long. `None` is the end.
    pub fn next(&mut self, frame: &mut Frame) -> Result<Option<Range<usize>>> {
        let count = self.input.read(&mut self.interleaved)?;
        let samples = self.interleaved.chunks_exact(self.input.channels());
        frame.iter_mut().zip(samples).for_each(|(to, from)| to.copy_from_slice(&from[..CHANNELS]));
        self.read += count as u64;
        self.watch(&frame[..count])?;

        let offset = |end: u64| end.saturating_sub(self.given).min(FRAME_SAMPLES as u64) as usize;
        let kept = offset(self.lag)..offset(self.read + self.lag);
        self.given += FRAME_SAMPLES as u64;
        Ok(Some(kept).filter(|kept| kept.end > 0))
    }

    fn watch(&mut self, samples: &[[f32; CHANNELS]]) -> Result<()> {
        let (name, has_ended) = (&self.name, samples.len() < FRAME_SAMPLES);
        self.health.observe(samples);
        if has_ended {
            self.health.finish();
        }
        if let Some(fault) = self.health.lasting_fault() {
            bail!("in {name}, {fault}");
        }
        if has_ended {
            self.warning.take().inspect(|warning| note!("warning: in {name}, {warning}"));
        } else if let (Some(fault), None) = (self.health.fault(), &self.warning) {
            self.warning = Some(format!("near {} s, {fault}", self.read / u64::from(RATE_HZ) - 1));
        }
        Ok(())
    }
}

/// One talker out of an array's file, aligned with it.
pub(super) struct TalkerInput {
    array: ArrayInput,
    focus: Focus,
    resampler: Option<Resampler>,
    ready: VecDeque<i16>,
    has_ended: bool,
}

impl TalkerInput {
    pub(super) fn new(file: AudioFile, aim: Aim, rate_hz: u32) -> Result<Self> {
        let resampler = (rate_hz != RATE_HZ).then(|| Resampler::new(RATE_HZ, rate_hz, 1));
        Ok(Self {
            array: ArrayInput::new(file, aim.layout, FRAME_SAMPLES)?,
            focus: Focus::new(aim.layout, aim.choice),
            resampler: resampler.transpose()?,
            ready: VecDeque::new(),
            has_ended: false,
        })
    }

    pub(super) fn expected_samples(&self) -> Option<u64> {
        let converted = |length| self.resampler.as_ref().map_or(length, |r| r.converted(length));
        self.array.expected_samples().map(converted)
    }

    pub(super) fn read(&mut self, samples: &mut [i16]) -> Result<usize> {
        while self.ready.len() < samples.len() && !self.has_ended {
            self.refill()?;
        }
        let count = self.ready.len().min(samples.len());
        samples.fill_with(|| self.ready.pop_front().unwrap_or(0));
        Ok(count)
    }

    fn refill(&mut self) -> Result<()> {
        let (mut frame, mut voice, mut converted) = ([[0.0; _]; _], [0; _], Vec::new());
        if let Some(kept) = self.array.next(&mut frame)? {
            self.focus.process(&frame, &mut voice);
            let levels = voice.map(|sample| f32::from(sample) / FULL_SCALE);
            match &mut self.resampler {
                Some(resampler) => resampler.push(&levels[kept], &mut converted)?,
                None => self.ready.extend(&voice[kept]),
            }
        } else {
            self.has_ended = true;
            self.resampler.take().map(|rest| rest.finish(&mut converted)).transpose()?;
        }
        self.ready.extend(converted.into_iter().map(to_i16));
        Ok(())
    }
}
