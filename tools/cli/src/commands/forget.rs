//! `gaussip forget`.

use anyhow::Result;
use gaussip::args::Home;
use gaussip::keys::KeyStore;
use gaussip::note;
use gaussip::terminal::printable;

/// Remove a peer and its keys
#[derive(clap::Args)]
#[command(after_help = "Examples:
  gaussip forget alice

The peer keeps its own keys, but can no longer call this home.")]
pub(crate) struct Args {
    /// The peer, as `gaussip peers` lists it
    name: String,

    #[command(flatten)]
    home: Home,
}

pub(crate) fn run(args: Args) -> Result<()> {
    let peer = KeyStore::new(args.home.path()?).forget(&args.name)?;
    note!("Forgot {} ({}).", printable(&peer.name), peer.pairing.fingerprint());
    Ok(())
}
