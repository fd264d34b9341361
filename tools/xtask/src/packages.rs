//! The system packages that tasks need, by their Debian names.

use std::io::{IsTerminal, stdin};
use std::path::Path;

use anyhow::{Result, ensure};
use xshell::{Shell, cmd};

/// What it takes to build the `gaussip` program.
pub(crate) const BUILD: &[&str] = &["build-essential", "libasound2-dev", "pkg-config"];

/// What the tests need besides, each with its reason.
pub(crate) const TEST: &[&str] = &[
    "chromium",           // Drives the report page.
    "git",                // Lists the Python files.
    "libasound2-plugins", // Joins ALSA to PulseAudio.
    "liblc3-0",           // A peer of the benchmarks.
    "libopus0",           // The other.
    "pulseaudio",         // A speaker and a microphone with no sound card.
    "python3-dev",        // Builds pesq.
    "python3-venv",       // Holds ruff and mypy.
    "tcl",                // Runs the Vivado script dry.
    "tshark",             // Reads our captures.
    "verilator",          // Simulates and lints the gateware.
    "yosys",              // Synthesises it.
];

/// Installs those of `packages` that are missing. Without apt, it lists them and carries on.
pub(crate) fn require(sh: &Shell, packages: &[&str]) -> Result<()> {
    if !Path::new("/etc/debian_version").exists() {
        eprintln!("This task needs your system's equivalents of: {}", packages.join(" "));
        return Ok(());
    }
    let missing = missing(&installed(sh)?, packages);
    if missing.is_empty() {
        return Ok(());
    }
    let names = missing.join(" ");
    eprintln!("Missing Debian packages: {names}");
    ensure!(user_agrees()?, "nothing was installed; run `apt-get install {names}` and try again");

    let is_root = cmd!(sh, "id -u").quiet().read()? == "0";
    let launcher = if is_root { "env" } else { "sudo" };
    cmd!(sh, "{launcher} apt-get update").run()?;
    cmd!(sh, "{launcher} DEBIAN_FRONTEND=noninteractive apt-get install --yes")
        .arg("--no-install-recommends")
        .args(missing)
        .run()?;
    Ok(())
}

/// One line for each package that dpkg knows: its state, its name, and the names it provides.
fn installed(sh: &Shell) -> Result<String> {
    let format = "${db:Status-Status} ${Package} ${Provides}\n";
    Ok(cmd!(sh, "dpkg-query --show --showformat {format}").quiet().read()?)
}

fn missing<'a>(listing: &str, wanted: &[&'a str]) -> Vec<&'a str> {
    let present: Vec<&str> = listing
        .lines()
        .filter_map(|line| line.strip_prefix("installed "))
        .flat_map(|names| names.split([' ', ',']))
        .collect();
    wanted.iter().copied().filter(|name| !present.contains(name)).collect()
}

/// Asks at a terminal. A script that runs a task has agreed by running it.
fn user_agrees() -> Result<bool> {
    if !stdin().is_terminal() {
        return Ok(true);
    }
    eprint!("Install them now? [Y/n] ");
    let mut answer = String::new();
    let answered = stdin().read_line(&mut answer)? > 0;
    Ok(answered && matches!(answer.trim().to_lowercase().as_str(), "" | "y" | "yes"))
}

#[cfg(test)]
mod tests {
    #[test]
    fn removed_and_unknown_packages_are_missing_and_provided_ones_are_not() {
        let listing = "installed git \nconfig-files tshark \ninstalled pkgconf pkg-config (= 1)\n";
        let missing = super::missing(listing, &["git", "tshark", "pkg-config", "sox"]);
        assert_eq!(missing, ["tshark", "sox"]);
    }
}
