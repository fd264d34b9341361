//! `gaussip encode`.

use std::io::{self, BufWriter, Seek, Write};
use std::path::PathBuf;

use anyhow::{Context, Result};
use gaussip::args::{Codec, Force, WrongCall};
use gaussip::audio::MonoInput;
use gaussip::terminal;
use gaussip_proto::file::{Body, BodyCheck, Header};
use gaussip_proto::{FrameEncoder, frame_bytes};
use gaussip_rbf::FastNetwork;

/// Compress audio into an .rbf file, which is not encrypted
#[derive(clap::Args)]
#[command(after_help = "Examples:
  gaussip encode talk.wav -o talk.rbf --bitrate 24
  gaussip encode song.flac -o song.rbf --profile music --bitrate 76
  ffmpeg -i film.mkv -f wav - | gaussip encode - -o film.rbf")]
pub(crate) struct Args {
    /// WAV, FLAC, Ogg Vorbis, MP3, M4A or AIFF; `-` for standard input
    #[arg(value_name = "IN")]
    input: PathBuf,

    /// The file to write; `-` for standard output
    #[arg(short, long, value_name = "OUT.rbf")]
    output: PathBuf,

    #[command(flatten)]
    force: Force,

    #[command(flatten)]
    codec: Codec,
}

pub(crate) fn run(args: Args) -> Result<()> {
    let profile = args.codec.profile()?;
    let frame_bytes = frame_bytes(profile, args.codec.file_kbit_s())
        .map_err(|error| WrongCall(error.to_string()))?;
    let header = Header { profile, frame_bytes: frame_bytes.try_into()?, body: None };
    let target = args.force.target(&args.output, &[&args.input])?;
    let input = MonoInput::open(&args.input, profile.rate_hz())?;
    let mut output = target.create()?;

    if output.is_seekable() {
        write_file(header, input, &mut output)?;
    } else if args.input.is_file() {
        // Nothing is waiting on a live source, so the pipe can have a length and a checksum too.
        let mut spool = tempfile::tempfile().context("cannot create a temporary file")?;
        write_file(header, input, &mut BufWriter::new(&mut spool))?;
        spool.rewind()?;
        io::copy(&mut spool, &mut output)?;
    } else {
        write_stream(header, input, &mut output, Write::flush)?;
    }
    output.commit()
}

/// Writes the stream, then goes back to complete its header.
fn write_file(header: Header, input: MonoInput, file: &mut (impl Write + Seek)) -> Result<()> {
    let body = write_stream(header, input, file, |_| Ok(()))?;
    file.rewind()?;
    file.write_all(&Header { body: Some(body), ..header }.emit())?;
    Ok(file.flush()?)
}

fn write_stream<W: Write>(
    header: Header,
    mut input: MonoInput,
    output: &mut W,
    after_frame: impl Fn(&mut W) -> io::Result<()>,
) -> Result<Body> {
    let profile = header.profile;
    let (mut network, mut encoder) = (FastNetwork::new(profile), FrameEncoder::new(profile));
    let mut frame = vec![0; profile.frame_samples()];
    let mut bytes = vec![0; header.frame_bytes.into()];
    let expected_frames = input.expected_samples().map(|samples| header.frames(samples));
    let mut progress = terminal::FrameProgress::new("Encoding", expected_frames);
    let (mut check, mut samples) = (BodyCheck::default(), 0);

    output.write_all(&header.emit())?;
    for written in 0.. {
        samples += input.read(&mut frame)? as u64;
        if written == header.frames(samples) {
            break;
        }
        encoder.encode(&mut network, &frame, &mut bytes);
        check.update(&bytes);
        output.write_all(&bytes)?;
        after_frame(output)?;
        progress.advance();
    }
    Ok(Body { samples, crc: check.finish() })
}
