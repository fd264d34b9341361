//! `gaussip dissector`.

use std::fs;
use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result};
use directories::BaseDirs;
use gaussip::args::Force;
use gaussip::output::Results;
use gaussip_inspect::DISSECTOR;

/// Print or install the Wireshark dissector
///
/// It shows the handshake and the clear headers of audio packets in Wireshark and TShark.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  gaussip dissector --install
  gaussip dissector > gaussip.lua && tshark -X lua_script:gaussip.lua -r call.pcapng")]
pub(crate) struct Args {
    /// Put it in Wireshark's personal plugin folder
    #[arg(long)]
    install: bool,

    /// Put it in this folder instead
    #[arg(long, value_name = "DIR", requires = "install")]
    folder: Option<PathBuf>,

    #[command(flatten)]
    force: Force,
}

pub(crate) fn run(args: Args) -> Result<()> {
    if !args.install {
        return Ok(Results.write_all(DISSECTOR.as_bytes())?);
    }
    let folder = args.folder.or_else(plugin_folder);
    let folder = folder.context("this user has no home folder; pass --folder DIR")?;
    let path = folder.join("gaussip.lua");
    if !fs::read(&path).is_ok_and(|installed| installed == DISSECTOR.as_bytes()) {
        let unwritable = || format!("cannot create {}; pass another --folder", folder.display());
        fs::create_dir_all(&folder).with_context(unwritable)?;
        let mut output = args.force.create(&path, &[])?;
        output.write_all(DISSECTOR.as_bytes())?;
        output.commit()?;
    }
    Ok(writeln!(Results, "Installed {}. Wireshark loads it when it starts.", path.display())?)
}

fn plugin_folder() -> Option<PathBuf> {
    let folders = BaseDirs::new()?;
    Some(if cfg!(windows) {
        folders.config_dir().join("Wireshark/plugins")
    } else {
        folders.home_dir().join(".local/lib/wireshark/plugins")
    })
}
