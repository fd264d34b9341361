//! `cargo xtask test`: every check and test, quickest first.

use std::time::Instant;

use anyhow::{Context, Result};
use clap::builder::PossibleValuesParser;
use xshell::{Shell, cmd};

use crate::{cortex_m, firmware, image, packages, python};

type Step = fn(&Shell) -> Result<()>;

const STEPS: &[(&str, Step)] = &[
    ("format", format),
    ("python", python::check),
    ("rtl-lint", crate::gateware::lint),
    ("clippy", clippy),
    ("fuzz-targets", fuzz_targets),
    ("firmware-lint", |sh| firmware::lint(sh).and_then(|()| cortex_m::lint(sh))),
    ("no-std", cortex_m::libraries),
    // Steps from here on run code.
    ("workspace", workspace),
    ("synth", crate::gateware::synth),
    ("cortex-m", cortex_m::call),
    ("image", image::check),
    ("cosim", firmware::cosim_after_tests),
];

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Run only these steps
    #[arg(value_parser = PossibleValuesParser::new(STEPS.iter().map(|&(name, _)| name)))]
    steps: Vec<String>,
}

pub(crate) fn run(sh: &Shell, args: &Args) -> Result<()> {
    packages::require(sh, &[packages::BUILD, packages::TEST].concat())?;
    for &(name, step) in STEPS {
        if args.steps.is_empty() || args.steps.iter().any(|wanted| wanted == name) {
            let start = Instant::now();
            step(sh).with_context(|| format!("step `{name}` failed"))?;
            eprintln!("Step `{name}` passed in {} s", start.elapsed().as_secs());
        }
    }
    Ok(())
}

fn format(sh: &Shell) -> Result<()> {
    Ok(cmd!(sh, "cargo fmt --all --check").run()?)
}

fn clippy(sh: &Shell) -> Result<()> {
    Ok(cmd!(sh, "cargo clippy --workspace --all-targets -- --deny warnings").run()?)
}

/// Checks that the fuzz targets compile. Sharing the target folder reuses what `clippy` built.
fn fuzz_targets(sh: &Shell) -> Result<()> {
    let manifest = "--manifest-path=tools/fuzz/Cargo.toml";
    cmd!(sh, "cargo fmt {manifest} --check").run()?;
    let options = ["--no-default-features", "--target-dir=target"];
    Ok(cmd!(sh, "cargo clippy {manifest} {options...} -- --deny warnings").run()?)
}

/// Tests that run a Python script find the interpreter in `$GAUSSIP_PYTHON`.
fn workspace(sh: &Shell) -> Result<()> {
    let python = python::environment(sh)?;
    Ok(cmd!(sh, "cargo test --workspace --no-fail-fast").env("GAUSSIP_PYTHON", python).run()?)
}
