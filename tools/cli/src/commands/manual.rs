//! `gaussip manual`.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::CommandFactory;
use clap_mangen::Man;
use gaussip::args::Force;

/// Write the man pages into a folder
#[derive(clap::Args)]
#[command(after_help = "Example:
  gaussip manual -o ~/.local/share/man/man1 && man gaussip-call")]
pub(crate) struct Args {
    /// The folder, which is created if need be
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,

    #[command(flatten)]
    force: Force,
}

pub(crate) fn run(Args { output, force }: Args) -> Result<()> {
    fs::create_dir_all(&output).with_context(|| format!("cannot create {}", output.display()))?;
    let mut program = crate::Cli::command().disable_help_subcommand(true);
    program.build();
    write_pages(&program, &output, force)
}

fn write_pages(command: &clap::Command, folder: &Path, force: Force) -> Result<()> {
    let page = Man::new(command.clone());
    let mut file = force.create(&folder.join(page.get_filename()), &[])?;
    page.render(&mut file)?;
    file.commit()?;
    command.get_subcommands().try_for_each(|command| write_pages(command, folder, force))
}
