//! Where the peer's sound goes.

use std::path::{Path, PathBuf};
use std::thread;
use std::time::Duration;

use anyhow::{Result, ensure};
use gaussip::args::Force;
use gaussip::audio::WavOutput;
use gaussip::clock;
use gaussip::output::Output;
use gaussip::sound::{Direction, Speaker, SystemDevice};
use gaussip_node::Played;

use super::ends::End;

/// A file is brought up to date after this many frames. A pipe gets each at once.
const FRAMES_A_WRITE: u32 = 20;

#[derive(Default)]
pub(super) enum Sink {
    #[default]
    None,
    Device {
        name: Option<String>,
        speaker: Option<(u32, Box<Speaker>)>,
    },
    Recorder(Box<Recorder>),
}

/// Writes each call to a file of its own, or all of them to one pipe.
pub(super) struct Recorder {
    path: PathBuf,
    /// The output at `path`, until the first call takes it.
    reserved: Option<Output>,
    open: Option<Recording>,
}

struct Recording {
    path: PathBuf,
    wav: WavOutput,
    rate_hz: u32,
    frames: u32,
}

impl Sink {
    /// Finds out now what would otherwise go wrong once the peer is waiting.
    pub(super) fn check(end: &End, force: Force, inputs: &[&Path]) -> Result<Self> {
        Ok(match end {
            End::None => Self::None,
            End::Device(name) => {
                SystemDevice::new(Direction::Output, name.as_deref()).check()?;
                Self::Device { name: name.clone(), speaker: None }
            }
            End::Path(path) => {
                let reserved = Some(force.create(path, inputs)?);
                Self::Recorder(Box::new(Recorder { path: path.clone(), reserved, open: None }))
            }
        })
    }

    /// Gets ready for sound at `rate_hz`. If it already is, that sound simply follows.
    pub(super) fn open(&mut self, rate_hz: u32) -> Result<()> {
        match self {
            Self::Device { name, speaker } if speaker.as_ref().is_none_or(|s| s.0 != rate_hz) => {
                *speaker = None;
                let device = Box::new(SystemDevice::new(Direction::Output, name.as_deref()));
                *speaker = Some((rate_hz, Box::new(Speaker::open(device, rate_hz, clock::now())?)));
                Ok(())
            }
            Self::Recorder(recorder) => recorder.open(rate_hz),
            _ => Ok(()),
        }
    }

    pub(super) fn play(&mut self, now: Duration, played: &Played, frame: &[i16]) -> Result<()> {
        match self {
            Self::Device { speaker: Some((_, speaker)), .. } => {
                speaker.put(now, played.start, &frame[..played.samples])
            }
            Self::Recorder(recorder) => recorder.write(&frame[played.audio.clone()]),
            _ => Ok(()),
        }
    }

    /// Lets the last sound out, and returns the file that now holds the call, if any.
    pub(super) fn close(&mut self) -> Result<Option<PathBuf>> {
        match self {
            Self::None => Ok(None),
            Self::Device { speaker, .. } => {
                if let Some((_, speaker)) = speaker.take() {
                    thread::sleep(speaker.silent_at().saturating_sub(clock::now()));
                }
                Ok(None)
            }
            Self::Recorder(recorder) => recorder.close(),
        }
    }

    pub(super) fn speaker(&self) -> Option<&Speaker> {
        match self {
            Self::Device { speaker: Some((_, speaker)), .. } => Some(speaker),
            _ => None,
        }
    }
}

impl Recorder {
    fn open(&mut self, rate_hz: u32) -> Result<()> {
        if self.open.as_ref().is_some_and(|open| open.rate_hz != rate_hz) {
            self.close()?;
        }
        if let Some(open) = &self.open {
            ensure!(
                open.rate_hz == rate_hz,
                "a call came at {rate_hz} Hz, and the pipe already runs at {} Hz; record to a file",
                open.rate_hz
            );
            return Ok(());
        }
        let (path, output) = match self.reserved.take() {
            Some(output) => (self.path.clone(), output),
            None => {
                let path = first_free_name(&self.path);
                let output = Force::default().create(&path, &[])?;
                (path, output)
            }
        };
        let mut wav = WavOutput::new(output, rate_hz)?;
        wav.commit()?;
        self.open = Some(Recording { path, wav, rate_hz, frames: 0 });
        Ok(())
    }

    fn write(&mut self, samples: &[i16]) -> Result<()> {
        let Some(Recording { wav, frames, .. }) = &mut self.open else { return Ok(()) };
        wav.write(samples)?;
        *frames += 1;
        if wav.is_stream() || frames.is_multiple_of(FRAMES_A_WRITE) {
            wav.commit()?;
        }
        Ok(())
    }

    fn close(&mut self) -> Result<Option<PathBuf>> {
        let Some(open) = self.open.take_if(|open| !open.wav.is_stream()) else { return Ok(None) };
        open.wav.finish().map(|()| Some(open.path))
    }
}

/// `heard-2.wav` for `heard.wav`, or the next number that no file has.
fn first_free_name(path: &Path) -> PathBuf {
    let numbered = |number: u64| {
        let mut name = path.file_stem().unwrap_or_default().to_owned();
        name.push(format!("-{number}"));
        path.with_file_name(name).with_added_extension(path.extension().unwrap_or_default())
    };
    (2..).map(numbered).find(|path| !path.exists()).expect("the numbers do not run out")
}
