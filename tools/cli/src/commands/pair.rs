//! `gaussip pair`.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use gaussip::args::WrongCall;
use gaussip::keys::{self, KeyStore, Naming, Peer};
use gaussip::note;
use gaussip::terminal::printable;
use gaussip_crypto::Pairing;

/// Pair with another machine, once, so that the two can call each other
#[derive(clap::Args)]
pub(crate) struct Args {
    /// Pair two homes on this machine, to carry one of them away
    #[arg(long, num_args = 2, value_names = ["DIR_A", "DIR_B"], required = true)]
    local: Vec<PathBuf>,

    /// What to call the peer here [default: its host name, or with --local its folder's name]
    #[arg(long, value_parser = keys::parse_name)]
    name: Option<String>,
}

pub(crate) fn run(args: Args) -> Result<()> {
    pair_homes([&args.local[0], &args.local[1]], args.name.as_deref())
}

fn pair_homes(homes: [&Path; 2], name: Option<&str>) -> Result<()> {
    let [a, b] = homes;
    for home in homes {
        KeyStore::new(home).check_writable()?;
    }
    ensure!(
        !same_file::is_same_file(a, b)?,
        WrongCall("a home cannot pair with itself; name two different folders".into())
    );
    let name_of = |home| name.map_or_else(|| folder_name(home), |name| Ok(name.into()));
    let names = [name_of(b)?, name_of(a)?];
    let pairings = <[Pairing; 2]>::from(Pairing::generate(&mut keys::system_rng()?));
    for ((home, name), pairing) in homes.into_iter().zip(names).zip(pairings) {
        let peer = KeyStore::new(home).add(Naming::Chosen(&name), pairing, None)?;
        note!("{}: {}", printable(&home.display().to_string()), summary(&peer));
    }
    Ok(())
}

fn folder_name(home: &Path) -> Result<String> {
    let home = fs::canonicalize(home)?;
    keys::parse_name(&home.file_name().unwrap_or_default().to_string_lossy())
        .map_err(|remedy| anyhow!("pass --name, and {remedy}"))
        .with_context(|| format!("cannot name a peer after {}", home.display()))
}

fn summary(peer: &Peer) -> String {
    let kept = " The old pairing of that name stays until a call works under this one.";
    let kept = if peer.previous.is_some() { kept } else { "" };
    format!("Paired with {}, fingerprint {}.{kept}", peer.name, peer.pairing.fingerprint())
}
