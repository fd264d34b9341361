//! The Python environment under `target/`, and the checks on Python files.

use std::path::PathBuf;

use anyhow::Result;
use xshell::{Shell, cmd};

/// What the checks and the tests' Python scripts import, from PyPI.
const REQUIREMENTS: &[&str] = &[
    "mypy",          // Checks types.
    "noiseprotocol", // The independent peer.
    "numpy",         // What pesq takes.
    "pesq",          // Scores the call through the gateware.
    "ruff",          // Checks formatting and lints.
];

/// The environment for checks and tests. Returns its interpreter.
pub(crate) fn environment(sh: &Shell) -> Result<PathBuf> {
    install(sh, "target/venv", REQUIREMENTS)
}

/// Creates or completes the environment in `folder`, and returns its interpreter.
pub(crate) fn install(sh: &Shell, folder: &str, requirements: &[&str]) -> Result<PathBuf> {
    let folder = sh.current_dir().join(folder);
    let python = folder.join("bin/python");
    // Written last, so an interrupted installation is repeated and a finished one needs no network.
    let receipt = folder.join("installed.txt");
    let wanted = requirements.join("\n");
    if sh.read_file(&receipt).ok().as_ref() != Some(&wanted) {
        cmd!(sh, "python3 -m venv {folder}").run()?;
        cmd!(sh, "{python} -m pip install --quiet {requirements...}").run()?;
        sh.write_file(receipt, wanted)?;
    }
    Ok(python)
}

/// Runs ruff and mypy on every Python file that git does not ignore.
pub(crate) fn check(sh: &Shell) -> Result<()> {
    let python = environment(sh)?;
    let listing = cmd!(sh, "git ls-files --cached --others --exclude-standard *.py").read()?;
    let files: &Vec<&str> = &listing.lines().collect();
    if files.is_empty() {
        return Ok(());
    }
    cmd!(sh, "{python} -m ruff format --check {files...}").run()?;
    cmd!(sh, "{python} -m ruff check {files...}").run()?;
    cmd!(sh, "{python} -m mypy --strict {files...}").run()?;
    Ok(())
}
