//! Measures gaussip beside libopus and liblc3, and trains the frame tables.
//!
//! `cargo xtask bench` installs what this needs, and runs it.

mod clean;
mod clips;
mod codec;
mod judge;
mod lossy;
mod peers;
mod speed;
mod table;
mod tick;

use std::io::{Write, stdout};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::Parser;
use gaussip::args::Force;
use gaussip::{note, terminal};
use gaussip_proto::frame::training;
use gaussip_rbf::Profile;

/// Measure gaussip beside libopus and liblc3, or train its tables, on a folder of audio
#[derive(Parser)]
#[command(bin_name = "cargo xtask bench", max_term_width = 100)]
#[command(after_help = "Examples:
  cargo xtask bench speech ~/talks --plot speech.svg
  cargo xtask bench speed ~/talks
  cargo xtask bench train ~/talks --music ~/songs -o proto/src/frame/tables.rs --force")]
enum Command {
    /// Wideband PESQ of speech on a clean link, by bit rate
    Speech(clean::Args),
    /// ViSQOL of 48 kHz sound on a clean link, by bit rate
    Music(clean::Args),
    /// Wideband PESQ of simulated calls through loss, beside Opus sent in copies
    Loss(lossy::Args),
    /// Processor time for a frame, and for a whole node's tick
    Speed(speed::Args),
    /// Write the frame tables as Rust. Other tables are another frame format
    Train(Train),
}

#[derive(clap::Args)]
struct Train {
    /// Audio for the `speech` profile
    folder: PathBuf,

    /// Audio for the `music` profile [default: FOLDER]
    #[arg(long, value_name = "FOLDER")]
    music: Option<PathBuf>,

    /// The file to write; `-` for standard output
    #[arg(short, long, value_name = "OUT.rs")]
    output: PathBuf,

    #[command(flatten)]
    force: Force,
}

fn main() -> ExitCode {
    if let Err(error) = run(Command::parse()) {
        note!("gaussip-bench: {}", terminal::printable(&format!("{error:#}")));
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}

fn run(command: Command) -> Result<()> {
    let report = match command {
        Command::Speech(args) => clean::run(Profile::Speech, &args)?,
        Command::Music(args) => clean::run(Profile::Music, &args)?,
        Command::Loss(args) => lossy::run(&args)?,
        Command::Speed(args) => speed::run(&args)?,
        Command::Train(args) => return train(&args),
    };
    Ok(write!(stdout(), "{report}")?)
}

fn train(args: &Train) -> Result<()> {
    let target = args.force.target(&args.output, &[])?;
    let read = |folder: &Path, profile| -> Result<Vec<_>> {
        Ok(clips::read(folder, profile)?.into_iter().map(|clip| clip.samples).collect())
    };
    let speech = read(&args.folder, Profile::Speech)?;
    let music = read(args.music.as_ref().unwrap_or(&args.folder), Profile::Music)?;
    let source = training::train(&speech, &music)
        .context("there is too little sound to train on; give each profile ten seconds or more")?;
    let mut output = target.create()?;
    output.write_all(source.as_bytes())?;
    output.commit()
}
