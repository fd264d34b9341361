//! `gaussip board pair`.

use std::io::Write;

use anyhow::{Result, bail, ensure};
use gaussip::args::Home;
use gaussip::keys::{self, KeyStore, Naming, system_rng};
use gaussip::output::Results;
use gaussip::serial::Board;
use gaussip::{interrupt, note};
use gaussip_console::{Fault, LinkState, Refusal, Request, Status, Text};
use gaussip_crypto::{Code, Pairing};

use super::{Connection, wait_until};

/// Pair the board with another board, or with this PC
#[derive(clap::Args)]
#[command(after_help = "Examples:
  gaussip board pair --port /dev/ttyUSB1 --with /dev/ttyUSB3   Two boards, by cable
  gaussip board pair --listen                                  Over the air: prints a code
  gaussip board pair --code 1234-5678                          The same, at the other board
  gaussip board pair --name shed                               With this PC, which calls it `shed`")]
#[command(group = clap::ArgGroup::new("peer").required(true))]
pub(super) struct Args {
    /// Pair with the board on this other port
    #[arg(long, value_name = "PORT", group = "peer")]
    with: Option<String>,

    /// Print a one-use code, and wait two minutes for a peer to use it over the air
    #[arg(long, group = "peer")]
    listen: bool,

    /// Pair over the air with the peer that shows this code
    #[arg(long, group = "peer")]
    code: Option<Code>,

    /// Pair with this PC, and keep the board under this name
    #[arg(long, group = "peer", value_parser = keys::parse_name)]
    name: Option<String>,

    /// Replace the pairing that a board already has
    #[arg(long)]
    force: bool,

    #[command(flatten)]
    home: Home,
}

pub(super) fn run(connection: &Connection, args: Args) -> Result<()> {
    let mut board = connection.open()?;
    if let Some(port) = &args.with {
        let other = connection.open_other(&board, port)?;
        return by_cable(&mut [board, other], args.force);
    }
    let before = check_ready(&mut board, args.force)?;
    match &args.name {
        Some(name) => with_this_pc(&mut board, name, &KeyStore::new(args.home.path()?)),
        None => over_the_air(&mut board, &before, args.code),
    }
}

pub(super) fn by_cable(boards: &mut [Board; 2], force: bool) -> Result<()> {
    for board in boards.iter_mut() {
        check_ready(board, force)?;
    }
    let (here, there) = Pairing::generate(&mut system_rng()?);
    let fingerprint = here.fingerprint();
    boards[0].request(Request::Pair(here))?;
    boards[1].request(Request::Pair(there))?;
    note!("Paired {} with {}, fingerprint {fingerprint}.", boards[0].port(), boards[1].port());
    Ok(())
}

/// Finds what would stop the pairing before either end has changed anything.
fn check_ready(board: &mut Board, force: bool) -> Result<Status> {
    let (status, port) = (board.status()?, board.port());
    let harmless = [Fault::Unpaired, Fault::Radio, Fault::AudioChip, Fault::DamagedRecord];
    if let Some(fault) = status.faults.iter().find(|fault| !harmless.contains(fault)) {
        bail!("{port}: {fault}");
    }
    ensure!(status.state.is_free(), "{port}: {}", Refusal::Busy);
    ensure!(force || status.pairing.is_none(), "{port} is paired already; --force replaces that");
    Ok(status)
}

fn with_this_pc(board: &mut Board, name: &str, store: &KeyStore) -> Result<()> {
    let (here, there) = Pairing::generate(&mut system_rng()?);
    // The store keeps an older pairing of that name beside the new, so it goes first.
    let peer = store.add(Naming::Chosen(name), here, None)?;
    board.request(Request::Pair(there))?;
    note!("Paired with {}, fingerprint {}.", peer.name, peer.pairing.fingerprint());
    Ok(())
}

fn over_the_air(board: &mut Board, before: &Status, code: Option<Code>) -> Result<()> {
    ensure!(!before.faults.contains(&Fault::Radio), "{}: {}", board.port(), Fault::Radio);
    let is_host = code.is_none();
    let code = code.map_or_else(|| system_rng().map(|mut rng| Code::generate(&mut rng)), Ok)?;
    interrupt::defer();
    board.request(Request::PairByCode { code: Text::new(&code), is_host })?;
    if is_host {
        writeln!(Results, "{code}")?;
        note!("At the other board, run: gaussip board pair --code {code}");
    }
    let after =
        wait_until(board, |status| status.state != LinkState::Pairing || interrupt::requested())?;
    if after.state == LinkState::Pairing {
        board.request(Request::HangUp)?;
    }
    match after.pairing.filter(|_| after.pairing != before.pairing) {
        Some(fingerprint) if after.is_pairing_unconfirmed => bail!(
            "this board is paired as {fingerprint}, but the other did not confirm that; unless it \
             shows the same, pair both again with --force"
        ),
        Some(fingerprint) => note!("Paired, fingerprint {fingerprint}."),
        None if interrupt::requested() => bail!("stopped; the code no longer works"),
        None => bail!("{}: {}", board.port(), after.last_logged),
    }
    Ok(())
}
