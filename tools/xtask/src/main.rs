//! Set-up and developer tasks. Run `cargo xtask --help`.

mod dist;
mod gateware;
mod packages;
mod python;
mod test;

use std::path::Path;
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::Parser;
use xshell::{Shell, cmd};

/// Set-up and developer tasks. Each installs the Debian packages that it needs.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Build the program and run `gaussip demo`
    Demo {
        /// Passed on to `gaussip demo`
        #[arg(allow_hyphen_values = true)]
        arguments: Vec<String>,
    },
    /// Pack the program, its manual and its completions into an archive under target/dist
    Dist,
    /// Simulate a day's call through every kind of trouble, and hours of drift
    Soak,
    /// Synthesise the gateware with Yosys, and check its size, logic depth and constraints
    Synth,
    /// Check formatting, lints and types, then run every test
    Test(test::Args),
}

fn main() -> ExitCode {
    match run(Task::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("xtask: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn run(task: Task) -> Result<()> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2);
    let sh = Shell::new()?;
    sh.change_dir(root.context("xtask lies two folders below the workspace")?);
    match task {
        Task::Demo { arguments } => demo(&sh, &arguments),
        Task::Dist => dist::run(&sh),
        Task::Soak => soak(&sh),
        Task::Synth => gateware::synth(&sh),
        Task::Test(args) => test::run(&sh, &args),
    }
}

fn demo(sh: &Shell, arguments: &[String]) -> Result<()> {
    packages::require(sh, packages::BUILD)?;
    Ok(cmd!(sh, "cargo run --package gaussip -- demo {arguments...}").run()?)
}

fn soak(sh: &Shell) -> Result<()> {
    let tests = cmd!(sh, "cargo test --package gaussip-sim --test sim -- --nocapture soak::");
    Ok(tests.env("GAUSSIP_SOAK", "1").run()?)
}
