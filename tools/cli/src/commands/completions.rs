//! `gaussip completions`.

use std::io::Write;

use anyhow::Result;
use clap::CommandFactory;
use clap_complete::Shell;
use gaussip::output::Results;

/// Print the completion script for a shell
#[derive(clap::Args)]
#[command(after_help = "Examples:
  gaussip completions bash > ~/.local/share/bash-completion/completions/gaussip
  gaussip completions fish > ~/.config/fish/completions/gaussip.fish")]
pub(crate) struct Args {
    /// The shell that will read the script
    shell: Shell,
}

pub(crate) fn run(args: Args) -> Result<()> {
    // The generator panics when a write fails, so it gets a buffer.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut crate::Cli::command(), "gaussip", &mut script);
    Ok(Results.write_all(&script)?)
}
