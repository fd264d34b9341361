//! `gaussip decode`.

use std::fs::File;
use std::io::{BufReader, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use gaussip::args::Force;
use gaussip::audio::WavOutput;
use gaussip::{input, terminal};
use gaussip_proto::FrameDecoder;
use gaussip_proto::file::{BodyCheck, FileError, Header};
use gaussip_rbf::FastNetwork;

const COPY_AGAIN: &str = "copy or encode it again";

/// Turn an .rbf file into 16-bit WAV, aligned with the original and equally long
#[derive(clap::Args)]
#[command(after_help = "Examples:
  gaussip decode talk.rbf -o talk.wav
  gaussip decode talk.rbf -o - | aplay")]
pub(crate) struct Args {
    /// A file that `gaussip encode` wrote; `-` for standard input
    #[arg(value_name = "IN.rbf")]
    input: PathBuf,

    /// The WAV file to write; `-` for standard output
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,

    #[command(flatten)]
    force: Force,
}

pub(crate) fn run(args: Args) -> Result<()> {
    let target = args.force.target(&args.output, &[&args.input])?;
    let mut file = RbfReader::open(&args.input)?;
    let Header { profile, body, .. } = file.header;
    let mut output = WavOutput::new(target.create()?, profile.rate_hz())?;

    let (mut network, mut decoder) = (FastNetwork::new(profile), FrameDecoder::new(profile));
    let mut frame = vec![0; profile.frame_samples()];
    let mut progress = terminal::FrameProgress::new("Decoding", file.expected_frames());
    let mut lag = profile.lag_samples();
    let mut wanted = body.map_or(u64::MAX, |body| body.samples);
    let is_live = output.is_stream() && body.is_none();
    while file.next_frame()? {
        decoder.decode(&mut network, &file.bytes, &mut frame).map_err(|_| file.damaged())?;
        let skipped = lag.min(frame.len());
        let count = wanted.min((frame.len() - skipped) as u64);
        output.write(&frame[skipped..][..count as usize])?;
        if is_live {
            output.commit()?;
        }
        (lag, wanted) = (lag - skipped, wanted - count);
        progress.advance();
    }
    output.finish()
}

/// The frames of a file, checked against its header.
struct RbfReader {
    name: String,
    file: BufReader<File>,
    header: Header,
    /// The latest frame.
    bytes: Vec<u8>,
    frames: u64,
    check: BodyCheck,
}

impl RbfReader {
    fn open(path: &Path) -> Result<Self> {
        let (name, mut file) = (input::name(path), BufReader::new(input::open(path)?));
        let mut bytes = Vec::new();
        read_up_to(Header::BYTES, &mut file, &mut bytes).context(format!("cannot read {name}"))?;
        ensure!(!bytes.is_empty(), "{name} is empty; {COPY_AGAIN}");
        let header = Header::parse(&bytes).map_err(|error| {
            let remedy = match error {
                FileError::NotRbf => "`gaussip encode` makes one from audio",
                FileError::Newer(_) => "update gaussip",
                FileError::CutOff | FileError::Damaged => COPY_AGAIN,
            };
            anyhow!("{name}: {error}; {remedy}")
        })?;
        Ok(Self { name, file, header, bytes, frames: 0, check: BodyCheck::default() })
    }

    fn expected_frames(&self) -> Option<u64> {
        self.header.body.map(|body| self.header.frames(body.samples))
    }

    fn damaged(&self) -> anyhow::Error {
        anyhow!("{} is damaged; {COPY_AGAIN}", self.name)
    }

    /// Reads a frame into `bytes`, or returns false at the end of a sound file.
    fn next_frame(&mut self) -> Result<bool> {
        let (name, length) = (&self.name, self.header.frame_bytes.into());
        read_up_to(length, &mut self.file, &mut self.bytes)
            .with_context(|| format!("cannot read {name}"))?;
        let is_complete = self.expected_frames() == Some(self.frames);
        if self.bytes.len() == length && !is_complete {
            self.check.update(&self.bytes);
            self.frames += 1;
            return Ok(true);
        }
        let Some(body) = self.header.body else {
            ensure!(self.bytes.is_empty() && self.frames > 0, "{name} is cut off; {COPY_AGAIN}");
            return Ok(false);
        };
        ensure!(is_complete, "{name} is cut off; {COPY_AGAIN}");
        ensure!(self.check.clone().finish() == body.crc, self.damaged());
        ensure!(self.bytes.is_empty(), "{name} has bytes after its last frame; {COPY_AGAIN}");
        Ok(false)
    }
}

fn read_up_to(length: usize, file: &mut impl Read, bytes: &mut Vec<u8>) -> std::io::Result<usize> {
    bytes.clear();
    file.take(length as u64).read_to_end(bytes)
}
