//! Set-up and developer tasks. Run `cargo xtask --help`.

mod bench;
mod cortex_m;
mod cross;
mod dist;
mod firmware;
mod gateware;
mod image;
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
        #[arg(allow_hyphen_values = true, default_values = ["-o", "target/demo", "--force"])]
        arguments: Vec<String>,
    },
    /// Measure quality and speed beside libopus and liblc3, or train the codec's tables
    #[command(disable_help_flag = true)]
    Bench {
        /// What to measure, or `--help`
        #[arg(allow_hyphen_values = true)]
        arguments: Vec<String>,
    },
    /// Pack the program, its manual and its completions into an archive under target/dist
    Dist,
    /// Simulate a day's call through every kind of trouble, and hours of drift
    Soak,
    /// Synthesise the gateware with Yosys, and check its size, logic depth and constraints
    Synth,
    /// Build the firmware for a Zybo
    Firmware(firmware::Args),
    /// Make a Zybo's BOOT.BIN: the bitstream, the boot loader and the firmware
    Image(image::Args),
    /// Run two boards whole: the firmware in QEMU, joined to the gateware in Verilator
    #[command(disable_help_flag = true)]
    Cosim {
        /// Scenarios to run, `--all` or `--help`
        #[arg(allow_hyphen_values = true)]
        arguments: Vec<String>,
    },
    /// Run a call between two Cortex-M4Fs in QEMU, and print what each needs
    CortexM,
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
        Task::Bench { arguments } => bench::run(&sh, &arguments),
        Task::Dist => dist::run(&sh),
        Task::Soak => soak(&sh),
        Task::Synth => gateware::synth(&sh),
        Task::Firmware(args) => firmware::for_board(&sh, &args).map(drop),
        Task::Image(args) => image::run(&sh, &args),
        Task::Cosim { arguments } => firmware::cosim(&sh, &arguments),
        Task::CortexM => cortex_m::call(&sh),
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

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    #[test]
    fn every_tasks_arguments_are_well_formed() {
        super::Task::command().debug_assert();
    }
}
