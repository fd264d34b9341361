//! One module for each command: its arguments, and a `run` that takes them.

mod completions;

use anyhow::Result;

/// In the order that `--help` lists them. A command's help is the comment on its `Args`.
#[derive(clap::Subcommand)]
pub(crate) enum Command {
    Completions(completions::Args),
}

impl Command {
    pub(crate) fn run(self) -> Result<()> {
        match self {
            Self::Completions(args) => completions::run(args),
        }
    }
}
