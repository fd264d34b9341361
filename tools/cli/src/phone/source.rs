//! The sound that this end sends.

use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::sync::{Arc, OnceLock};
use std::thread;
use std::time::Duration;

use anyhow::Result;
use gaussip::audio::{Aim, AudioFile, MonoInput};
use gaussip::clock;
use gaussip::sound::{ArrayDevice, Device, Direction, Microphone, SystemDevice};
use gaussip_array::Fault;
use gaussip_rbf::Profile;

use super::ends::End;

/// Frames read ahead of a pipe: enough to catch up after this process has been held up.
const PIPE_FRAMES: usize = 512;

/// How long the first frame of a pipe is waited for.
const PIPE_START: Duration = Duration::from_millis(200);

/// A source that has been checked, from which each call opens a [`Feed`].
#[derive(Default)]
pub(super) enum Source {
    #[default]
    Silence,
    Device(Option<String>),
    /// Every call hears it from the start.
    File(PathBuf),
    /// Only the first call hears it.
    Pipe(Option<Box<AudioFile>>),
}

/// The sound of one call.
#[derive(Default)]
pub(super) enum Feed {
    #[default]
    Silence,
    Microphone(Box<Microphone>),
    File(Box<MonoInput>),
    Pipe {
        frames: Receiver<Result<Vec<i16>>>,
        patience: Duration,
    },
}

impl Source {
    /// Finds out now what would otherwise go wrong once the peer is waiting. Records nothing.
    pub(super) fn check(end: &End, aim: Option<Aim>) -> Result<Self> {
        Ok(match end {
            End::None => Self::Silence,
            End::Device(name) => {
                microphone(name.as_deref(), aim).check()?;
                Self::Device(name.clone())
            }
            End::Path(path) => {
                let file = AudioFile::open(path)?;
                aim.map_or(Ok(()), |aim| file.check_array(aim.layout))?;
                if file.is_pipe() || !path.is_file() {
                    Self::Pipe(Some(Box::new(file)))
                } else {
                    Self::File(path.clone())
                }
            }
        })
    }

    /// With an `aim` the source is an array, and a device reports its wiring to `fault`.
    pub(super) fn open(
        &mut self,
        profile: Profile,
        aim: Option<Aim>,
        fault: &Arc<OnceLock<Fault>>,
    ) -> Result<Feed> {
        let rate_hz = profile.rate_hz();
        Ok(match self {
            Self::Silence => Feed::Silence,
            Self::Device(name) => {
                let mut device: Box<dyn Device> = Box::new(microphone(name.as_deref(), aim));
                if let Some(aim) = aim {
                    device = Box::new(ArrayDevice::new(device, aim, Arc::clone(fault)));
                }
                Feed::Microphone(Box::new(Microphone::open(device, rate_hz, clock::now())?))
            }
            Self::File(path) => {
                Feed::File(Box::new(AudioFile::open(path)?.into_mono(rate_hz, aim)?))
            }
            Self::Pipe(file) => match file.take() {
                Some(file) if file.is_pipe() => read_ahead(file.into_mono(rate_hz, aim)?, profile),
                Some(file) => Feed::File(Box::new(file.into_mono(rate_hz, aim)?)),
                None => Feed::Silence,
            },
        })
    }
}

fn microphone(name: Option<&str>, aim: Option<Aim>) -> SystemDevice {
    if aim.is_some() {
        SystemDevice::array(name)
    } else {
        SystemDevice::new(Direction::Input, name)
    }
}

/// Reads on another thread, so that a slow writer cannot hold up the call.
fn read_ahead(mut input: MonoInput, profile: Profile) -> Feed {
    let (sender, frames) = mpsc::sync_channel(PIPE_FRAMES);
    thread::spawn(move || {
        loop {
            let mut frame = vec![0; profile.frame_samples()];
            let read = input.read(&mut frame).map(|count| frame[..count].to_vec());
            let is_last = !read.as_ref().is_ok_and(|read| read.len() == frame.len());
            if sender.send(read).is_err() || is_last {
                break;
            }
        }
    });
    Feed::Pipe { frames, patience: PIPE_START }
}

impl Feed {
    /// Fills `frame`, which comes in silent, with the sound up to `end`. Returns how much of it
    /// came before the end of the source.
    pub(super) fn read(
        &mut self,
        now: Duration,
        end: Duration,
        frame: &mut [i16],
    ) -> Result<usize> {
        match self {
            Self::Silence => Ok(frame.len()),
            Self::Microphone(microphone) => microphone.take(now, end, frame).map(|()| frame.len()),
            Self::File(input) => input.read(frame),
            Self::Pipe { frames, patience } => {
                match frames.recv_timeout(std::mem::take(patience)) {
                    Ok(read) => read.map(|read| {
                        frame[..read.len()].copy_from_slice(&read);
                        read.len()
                    }),
                    // The writer is late. Its sound follows this silence, and none is lost.
                    Err(RecvTimeoutError::Timeout) => Ok(frame.len()),
                    Err(RecvTimeoutError::Disconnected) => Ok(0),
                }
            }
        }
    }

    pub(super) fn microphone(&self) -> Option<&Microphone> {
        match self {
            Self::Microphone(microphone) => Some(microphone),
            _ => None,
        }
    }
}
