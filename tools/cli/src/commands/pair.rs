//! `gaussip pair`.

use std::collections::HashSet;
use std::fs;
use std::io::Write;
use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail, ensure};
use gaussip::args::{Home, WrongCall};
use gaussip::keys::{self, KeyStore, Naming, Peer};
use gaussip::link::{Address, Link, Runner, Udp, Via};
use gaussip::output::Results;
use gaussip::terminal::printable;
use gaussip::{clock, note};
use gaussip_crypto::{Code, CodeError, Job, Pairing, PairingError};
use gaussip_node::{Endpoint, PairingEndpoint};

/// Pair with another machine, once, so that the two can call each other
#[derive(clap::Args)]
#[command(
    group = clap::ArgGroup::new("way").required(true).args(["listen", "code", "local"]),
    after_help = "Examples:
  gaussip pair --listen --name bob                         On Alice's machine; it shows a code
  gaussip pair 192.0.2.7 --code 1234-5678 --name alice     On Bob's
  gaussip pair --code 1234-5678 --radio spi:/dev/spidev0.0 Over the air, to one that listens there
  gaussip pair --local alice bob                           Two homes, with no network

A code works once, for two minutes. Pass it on by voice or by a private message."
)]
pub(crate) struct Args {
    /// Where the other machine waits: HOST or HOST:PORT
    #[arg(value_name = "ADDR", requires = "code")]
    address: Option<Address>,

    /// The eight digits that the other machine shows
    #[arg(long)]
    code: Option<String>,

    // The shell splits a code that is typed with spaces.
    #[arg(hide = true, requires = "code")]
    rest_of_code: Vec<String>,

    /// Show a code and wait for the other machine [default: port 17754 of every address]
    #[arg(long, value_name = "ADDR")]
    listen: Option<Option<Address>>,

    /// Pair two homes on this machine, to carry one of them away
    #[arg(long, num_args = 2, value_names = ["DIR_A", "DIR_B"])]
    local: Option<Vec<PathBuf>>,

    /// What to call the peer here [default: its host name, or with --local its folder's name]
    #[arg(long, value_parser = keys::parse_name)]
    name: Option<String>,

    #[command(flatten)]
    via: Via,

    #[command(flatten)]
    home: Home,
}

pub(crate) fn run(args: Args) -> Result<()> {
    let name = args.name.as_deref();
    if let Some([a, b]) = args.local.as_deref() {
        return pair_homes([a, b], name);
    }
    let code = args.code.map(|start| (start + &args.rest_of_code.concat()).parse::<Code>());
    let code = code.transpose().map_err(|error: CodeError| WrongCall(error.to_string()))?;
    let store = KeyStore::new(args.home.path()?);
    store.check_writable()?;
    let mut rng = keys::system_rng()?;
    let host_name = gethostname::gethostname().to_string_lossy().into_owned();
    let own_name = host_name.split('.').next().unwrap_or_default();

    if let Some(code) = code {
        let link = args.via.connect(args.address.as_ref())?;
        let medium = link.config(false).medium;
        let endpoint = PairingEndpoint::guest(clock::now(), medium, code, own_name, &mut rng);
        return exchange(link, endpoint, &store, name, args.address);
    }
    let address = args.listen.flatten().unwrap_or_default();
    let code = Code::generate(&mut rng);
    let link: Box<dyn Link> = if args.via.is_network() {
        let udp = Udp::listen(&address)?;
        invite(udp.local_address(), &code)?;
        Box::new(udp)
    } else {
        let link = args.via.listen(&address)?;
        show_code(&code, "")?;
        note!("  gaussip pair --code {code} --radio RADIO");
        link
    };
    let medium = link.config(false).medium;
    let endpoint = PairingEndpoint::host(clock::now(), medium, code, own_name, &mut rng);
    exchange(link, endpoint, &store, name, None)
}

/// Prints the code, and introduces the command that follows, or the `choice` of commands.
fn show_code(code: &Code, choice: &str) -> Result<()> {
    writeln!(Results, "{code}")?;
    note!("Within two minutes, on the other machine, run{choice}:");
    Ok(())
}

/// Prints the code, and the command to run at the other end.
fn invite(local: SocketAddr, code: &Code) -> Result<()> {
    let mut addresses = vec![local.ip()];
    if local.ip().is_unspecified() {
        let mut interfaces = if_addrs::get_if_addrs().context("cannot list the interfaces")?;
        interfaces.retain(|i| !i.is_link_local() && (local.is_ipv6() || i.ip().is_ipv4()));
        let has_network = interfaces.iter().any(|interface| !interface.is_loopback());
        interfaces.retain(|interface| interface.is_loopback() != has_network);
        addresses = interfaces.iter().map(if_addrs::Interface::ip).collect();
        addresses.sort();
    }
    show_code(code, if addresses.len() > 1 { " one of" } else { "" })?;
    for ip in addresses {
        // A shell would take the brackets of an IPv6 address for a pattern.
        let quote = if ip.is_ipv6() { "\"" } else { "" };
        note!("  gaussip pair {quote}{}{quote} --code {code}", SocketAddr::new(ip, local.port()));
    }
    Ok(())
}

/// Runs the endpoint to its end, and stores the pairing as soon as there is one. `dialled` is the
/// address that a guest was given.
fn exchange(
    link: Box<dyn Link>,
    mut endpoint: PairingEndpoint,
    store: &KeyStore,
    name: Option<&str>,
    dialled: Option<Address>,
) -> Result<()> {
    let mut runner = Runner::new(link, Job::run);
    let mut failure = None;
    while endpoint.poll_at().is_some() {
        // The step that sends the last frame has no deadline, and waits out this patience.
        runner.step(&mut endpoint, Duration::from_millis(50))?;
        let Some(result) = endpoint.poll_result() else { continue };
        let Ok(paired) = result.map_err(|error| failure = Some(error)) else { continue };
        // A guest's source port is not one that it will listen on.
        let source = runner.link().peer_address().map(|source| Address::of_host(source.ip()));
        let address = dialled.as_ref().or(source.as_ref()).map(Address::to_string);
        let naming = name.map_or(Naming::Suggested(&paired.peer_name), Naming::Chosen);
        note!("{}", summary(&store.add(naming, paired.pairing, address)?));
        if !paired.is_acknowledged {
            note!("warning: the peer did not confirm the last step; if it failed, pair again");
        }
    }
    match (failure, dialled) {
        (None, _) => Ok(()),
        (Some(PairingError::NoAnswer), Some(address)) => bail!(
            "no answer from {address}; check the address, that `gaussip pair --listen` still waits \
             there, and that its firewall lets UDP in"
        ),
        (Some(error), _) => Err(anyhow!(error).context("pairing failed")),
    }
}

fn pair_homes([a, b]: [&Path; 2], name: Option<&str>) -> Result<()> {
    let peers = [KeyStore::new(a).check_writable()?, KeyStore::new(b).check_writable()?];
    ensure!(
        !same_file::is_same_file(a, b)?,
        WrongCall("a home cannot pair with itself; name two different folders".into())
    );
    let name_of = |home| name.map_or_else(|| folder_name(home), |name| Ok(name.into()));
    let ends = [(a, name_of(b)?), (b, name_of(a)?)];
    let pairings = <[Pairing; 2]>::from(Pairing::generate(&mut keys::system_rng()?));
    for (side, ((home, other), pairing)) in ends.into_iter().zip(pairings).enumerate() {
        let naming = match (name, already_paired(&peers[side], &peers[1 - side])) {
            (Some(name), _) => Naming::Chosen(name),
            (None, Some(peer)) => Naming::Chosen(&peer.name),
            (None, None) => Naming::Numbered(&other),
        };
        let peer = KeyStore::new(home).add(naming, pairing, None)?;
        note!("{}: {}", printable(&home.display().to_string()), summary(&peer));
    }
    Ok(())
}

/// The peer of one home that is the other home. Keys tell that; folders often share a name.
fn already_paired<'a>(own: &'a [Peer], others: &[Peer]) -> Option<&'a Peer> {
    let held: HashSet<_> =
        others.iter().flat_map(Peer::pairings).map(Pairing::fingerprint).collect();
    own.iter().find(|peer| peer.pairings().any(|pairing| held.contains(&pairing.fingerprint())))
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
