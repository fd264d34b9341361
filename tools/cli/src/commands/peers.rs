//! `gaussip peers`.

use std::fmt;

use anyhow::Result;
use gaussip::args::{Home, Json};
use gaussip::keys::{KeyStore, Peer};
use gaussip::terminal::printable;
use serde::Serialize;

/// List the paired peers
#[derive(clap::Args)]
#[command(after_help = "Examples:
  gaussip peers
  gaussip peers --json

Both ends of a pairing show the same fingerprint.")]
pub(crate) struct Args {
    #[command(flatten)]
    home: Home,

    #[command(flatten)]
    json: Json,
}

pub(crate) fn run(args: Args) -> Result<()> {
    let peers = KeyStore::new(args.home.path()?).peers()?;
    args.json.print(&Listing { peers: peers.into_iter().map(Row::from).collect() })
}

#[derive(Serialize)]
struct Listing {
    peers: Vec<Row>,
}

#[derive(Serialize)]
struct Row {
    name: String,
    fingerprint: String,
    address: Option<String>,
    previous_fingerprint: Option<String>,
}

impl From<Peer> for Row {
    fn from(peer: Peer) -> Self {
        Self {
            name: peer.name,
            fingerprint: peer.pairing.fingerprint().to_string(),
            address: peer.address,
            previous_fingerprint: peer.previous.map(|old| old.fingerprint().to_string()),
        }
    }
}

impl fmt::Display for Listing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(width) = self.peers.iter().map(|row| row.name.chars().count()).max() else {
            return f.write_str("No peers yet. `gaussip pair --listen` starts a pairing.");
        };
        for Row { name, fingerprint, address, previous_fingerprint } in &self.peers {
            let address = printable(address.as_deref().unwrap_or("(no address yet)"));
            writeln!(f, "{:width$}  {fingerprint}  {address}", printable(name))?;
            if let Some(previous) = previous_fingerprint {
                writeln!(f, "{:width$}  {previous}  (old; kept until the new one works)", "")?;
            }
        }
        Ok(())
    }
}
