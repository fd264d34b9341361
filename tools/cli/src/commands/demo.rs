//! `gaussip demo`.

use std::fs;
use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result};
use gaussip::args::Force;
use gaussip::output::Results;
use gaussip_node::Settings;
use gaussip_sim::air::Loss;
use gaussip_sim::{Losses, Scenario};

use super::simulate::{self, Outputs, Paths};

/// Synthesised speech; `assets/README.md` says how it was made.
const CLIP: &[u8] = include_bytes!("../../assets/demo.flac");

/// The clip says "one packet in five".
const LOSS: f64 = 0.2;

/// Pair two simulated boards, and stream a built-in clip between them through 20 % loss
#[derive(clap::Args)]
#[command(after_help = "Examples:
  gaussip demo
  gaussip demo -o /tmp/demo --force")]
pub(crate) struct Args {
    /// The folder for the audio, the capture and its report
    #[arg(short, long, value_name = "DIR", default_value = "gaussip-demo")]
    output: PathBuf,

    #[command(flatten)]
    force: Force,
}

pub(crate) fn run(args: Args) -> Result<()> {
    let folder = &args.output;
    fs::create_dir_all(folder).with_context(|| {
        format!("cannot make the folder {}; choose another with -o", folder.display())
    })?;
    let [spoken, heard, capture, keylog] =
        ["spoken.flac", "heard.wav", "air.pcapng", "air.keys"].map(|name| folder.join(name));
    let paths =
        Paths { heard: &heard, speaker: None, capture: Some(&capture), keylog: Some(&keylog) };
    let scenario = Scenario {
        losses: Losses::Everywhere([Loss::independent(LOSS, 1)?, Loss::independent(LOSS, 2)?]),
        ..Scenario::new(Settings::default().plan()?)
    };

    // Every name is claimed before any file appears.
    let outputs = Outputs::create(paths, &scenario, args.force, &[])?;
    let page_path = folder.join("report.html");
    let mut page = args.force.create(&page_path, &[])?;
    let mut clip = args.force.create(&spoken, &[])?;
    clip.write_all(CLIP)?;
    clip.commit()?;
    let summary = simulate::stream(scenario, &spoken, None, outputs)?;
    gaussip_inspect::write_report(&capture, &keylog, &mut page)?;
    page.commit()?;

    writeln!(Results, "Two simulated boards paired and held a call.\n\n{summary}\n")?;
    writeln!(Results, "What was said    {}", spoken.display())?;
    writeln!(Results, "What was heard   {}", heard.display())?;
    writeln!(Results, "The air          {} (keys in {})", capture.display(), keylog.display())?;
    writeln!(Results, "Its report       {}", page_path.display())?;
    Ok(())
}
