//! One module for each command: its arguments, and a `run` that takes them.

mod completions;
mod forget;
mod pair;
mod peers;

use anyhow::Result;

/// In the order that `--help` lists them. A command's help is the comment on its `Args`.
#[derive(clap::Subcommand)]
pub(crate) enum Command {
    Pair(pair::Args),
    Peers(peers::Args),
    Forget(forget::Args),
    Completions(completions::Args),
}

impl Command {
    pub(crate) fn run(self) -> Result<()> {
        match self {
            Self::Pair(args) => pair::run(args),
            Self::Peers(args) => peers::run(args),
            Self::Forget(args) => forget::run(args),
            Self::Completions(args) => completions::run(args),
        }
    }
}
