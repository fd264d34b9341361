//! `gaussip forget`.

use anyhow::Result;
use gaussip::args::Home;
use gaussip::keys::KeyStore;
use gaussip::note;
use gaussip::terminal::printable;

/// Remove a peer and its keys
#[derive(clap::Args)]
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
