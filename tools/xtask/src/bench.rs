//! `cargo xtask bench`: sets up the peers and the measures, and runs `tools/bench`.

use anyhow::Result;
use xshell::{Shell, cmd};

use crate::{packages, python};

/// The peers, and what it takes to build the measures.
const PACKAGES: &[&str] = &["liblc3-0", "libopus0", "python3-dev", "python3-venv"];
/// What `judge.py` imports. ViSQOL needs libsvm for its audio mode.
const MEASURES: &[&str] = &["pesq", "visqol-python", "libsvm-official"];
const SCORING_COMMANDS: &[&str] = &["speech", "music", "loss"];

pub(crate) fn run(sh: &Shell, arguments: &[String]) -> Result<()> {
    packages::require(sh, &[packages::BUILD, PACKAGES].concat())?;
    if arguments.first().is_some_and(|command| SCORING_COMMANDS.contains(&command.as_str())) {
        sh.set_var("GAUSSIP_PYTHON", python::install(sh, "target/bench-venv", MEASURES)?);
    }
    // Paths among the arguments are relative to where the user stands.
    let _directory = sh.push_dir(std::env::current_dir()?);
    let bench = cmd!(sh, "cargo run --release --package gaussip-bench -- {arguments...}");
    Ok(bench.quiet().run()?)
}
