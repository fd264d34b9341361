//! Runs the firmware whole, and drives it with the real `gaussip board` commands.
//!
//! `cargo xtask cosim` builds the parts and runs this.

mod guest;
mod program;
mod qemu;
mod rig;
mod scenarios;
mod sound;

use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Context, Result};
use clap::Parser;
use clap::builder::PossibleValuesParser;

use crate::scenarios::{SCENARIOS, SHORT};

#[derive(Parser)]
#[command(bin_name = "cargo xtask cosim")]
struct Args {
    /// What to run [default: the first three]
    #[arg(value_parser = PossibleValuesParser::new(SCENARIOS.iter().map(|&(name, _)| name)))]
    scenarios: Vec<String>,

    /// Run every scenario
    #[arg(long, conflicts_with = "scenarios")]
    all: bool,

    #[command(flatten)]
    parts: Parts,
}

// What xtask has built, and where the results go.
#[derive(clap::Args, Clone)]
struct Parts {
    #[arg(long, hide = true)]
    program: PathBuf,
    #[arg(long, hide = true)]
    cosim_firmware: PathBuf,
    #[arg(long, hide = true)]
    array_firmware: PathBuf,
    #[arg(long, hide = true)]
    board_firmware: PathBuf,
    #[arg(long, hide = true)]
    speech: PathBuf,
    #[arg(long, hide = true)]
    folder: PathBuf,
}

fn main() -> Result<()> {
    let Args { scenarios, all, parts } = Args::parse();
    for (index, &(name, scenario)) in SCENARIOS.iter().enumerate() {
        let by_default = all || (scenarios.is_empty() && index < SHORT);
        if !by_default && !scenarios.iter().any(|wanted| wanted == name) {
            continue;
        }
        println!("\n== {name}");
        let folder = parts.folder.join(name);
        if folder.exists() {
            std::fs::remove_dir_all(&folder)?;
        }
        std::fs::create_dir_all(&folder)?;
        let start = Instant::now();
        scenario(&Parts { folder: folder.clone(), ..parts.clone() })
            .with_context(|| format!("`{name}` failed; its files are in {}", folder.display()))?;
        println!("== {name} passed in {} s", start.elapsed().as_secs());
    }
    Ok(())
}
