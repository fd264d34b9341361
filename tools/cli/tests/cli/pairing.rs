//! `pair`, `peers`, `forget` and the key store.

use std::fs;
use std::io::{BufRead, BufReader, Read};
use std::net::UdpSocket;
use std::process::{Child, ChildStderr, Stdio};

use gaussip::keys::{KeyStore, Naming};
use gaussip_crypto::{Pairing, Rng};
use serde_json::Value;

use crate::support::Scratch;

/// A running `pair --listen`, which is stopped if a test fails first.
struct Host {
    process: Child,
    stderr: BufReader<ChildStderr>,
    code: String,
    address: String,
}

impl Host {
    fn start(scratch: &Scratch, arguments: &str) -> Self {
        let mut command = scratch.command(&format!("pair --listen 127.0.0.1:0 {arguments}"));
        let mut process = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let code = BufReader::new(process.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        let mut stderr = BufReader::new(process.stderr.take().unwrap());
        let invitation = stderr.by_ref().lines().nth(1).unwrap().unwrap();
        let address = invitation.split_whitespace().nth(2).unwrap().to_owned();
        assert_eq!(invitation.trim(), format!("gaussip pair {address} --code {code}"));
        Self { process, stderr, code, address }
    }

    /// Its exit code, and the rest of its standard error.
    fn finish(mut self) -> (Option<i32>, String) {
        let rest = std::io::read_to_string(&mut self.stderr).unwrap();
        (self.process.wait().unwrap().code(), rest)
    }
}

impl Drop for Host {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

fn peers(scratch: &Scratch, home: &str) -> Vec<Value> {
    let listing = scratch.succeeds(&format!("peers --json --home {home}"));
    serde_json::from_str::<Value>(&listing).unwrap()["peers"].as_array().unwrap().clone()
}

fn pairing(seed: u8) -> Pairing {
    Pairing::generate(&mut Rng::new([seed; 32])).0
}

#[test]
fn two_processes_pair_by_a_code_typed_with_a_space() {
    let scratch = Scratch::new();
    let host = Host::start(&scratch, "--home a --name bob");
    let (address, code) = (host.address.clone(), host.code.replace('-', " "));
    UdpSocket::bind("127.0.0.1:0").unwrap().send_to(b"EX\x02\x01 junk", &address).unwrap();
    scratch.succeeds(&format!("pair {address} --code {code} --home b --name alice"));
    let (status, said) = host.finish();

    let ([bob], [alice]) = (&peers(&scratch, "a")[..], &peers(&scratch, "b")[..]) else { panic!() };
    assert_eq!(status, Some(0));
    assert!(said.contains(bob["fingerprint"].as_str().unwrap()));
    assert_eq!(alice["fingerprint"], bob["fingerprint"]);
    assert_eq!([&alice["name"], &alice["address"]], ["alice", &address]);
    assert_eq!([&bob["name"], &bob["address"]], ["bob", "127.0.0.1:17754"]);
}

#[test]
fn a_wrong_code_fails_at_both_ends_and_stores_nothing() {
    let scratch = Scratch::new();
    let host = Host::start(&scratch, "--home a");
    let wrong = if host.code == "0000-0000" { "1111-1111" } else { "0000-0000" };
    scratch.fails(&format!("pair {} --code {wrong} --home b", host.address), 1, "code was wrong");
    let (status, said) = host.finish();
    assert!(status == Some(1) && said.contains("code was wrong, and it is now spent"), "{said}");
    assert!(peers(&scratch, "a").is_empty() && peers(&scratch, "b").is_empty());
}

#[test]
fn a_silent_address_times_out_with_the_likely_causes() {
    let silent = UdpSocket::bind("127.0.0.1:0").unwrap();
    let arguments = format!("pair {} --code 1234-5678", silent.local_addr().unwrap());
    Scratch::new().fails(&arguments, 1, "firewall");
}

#[test]
fn wrong_calls_are_refused() {
    let scratch = Scratch::new();
    for (arguments, complaint) in [
        ("pair", "--listen"),
        ("pair 127.0.0.1", "--code"),
        ("pair 127.0.0.1 --code 1234-567", "eight digits"),
        ("pair --listen --code 1234-5678", "cannot be used with"),
        ("pair --local a ./a", "itself"),
        ("pair --local a b --name=-x", "choose a name"),
    ] {
        scratch.fails(arguments, 2, complaint);
    }
}

#[test]
fn homes_pair_locally_list_and_forget() {
    let scratch = Scratch::new();
    assert!(scratch.succeeds("peers").contains("No peers"));
    scratch.fails("forget bob", 1, "no peer is named bob");
    assert!(!scratch.path("home").exists());

    scratch.succeeds("pair --local home bob");
    scratch.succeeds("pair --local home far/carol");
    let fingerprint = peers(&scratch, "bob")[0]["fingerprint"].as_str().unwrap().to_owned();
    assert!(scratch.succeeds("peers").starts_with(&format!("bob    {fingerprint}")));
    scratch.succeeds("forget BOB");
    assert!(scratch.succeeds("peers").starts_with("carol  "));
}

#[test]
fn a_folder_of_the_same_name_replaces_no_peer_and_a_known_one_pairs_again() {
    let scratch = Scratch::new();
    for other in ["stick/zoë", "card/zoë", "card/zoë"] {
        scratch.succeeds(&format!("pair --local home {other}"));
    }
    let [first, second] = &peers(&scratch, "home")[..] else { panic!() };
    assert_eq!([&first["name"], &second["name"]], ["zoë", "zoë-2"]);
    assert_eq!(peers(&scratch, "stick/zoë")[0]["fingerprint"], first["fingerprint"]);
    assert_eq!(peers(&scratch, "card/zoë")[0]["fingerprint"], second["fingerprint"]);
    assert!(first["previous_fingerprint"].is_null() && second["previous_fingerprint"].is_string());
}

#[cfg(unix)]
#[test]
fn only_the_owner_can_read_the_keys_and_a_looser_mode_is_pointed_out() {
    use std::os::unix::fs::PermissionsExt;
    let scratch = Scratch::new();
    scratch.succeeds("pair --local home bob");
    let mode = |name| fs::metadata(scratch.path(name)).unwrap().permissions().mode() & 0o777;
    assert_eq!([mode("home"), mode("home/peers.keys")], [0o700, 0o600]);

    fs::set_permissions(scratch.path("home/peers.keys"), PermissionsExt::from_mode(0o644)).unwrap();
    scratch.fails("peers", 0, "chmod 600");
}

#[cfg(unix)]
#[test]
fn a_store_behind_a_link_is_changed_where_it_lies() {
    let scratch = Scratch::new();
    scratch.succeeds("pair --local home bob");
    let (link, store) = (scratch.path("home/peers.keys"), scratch.path("vault"));
    fs::rename(&link, &store).unwrap();
    std::os::unix::fs::symlink(&store, &link).unwrap();
    scratch.succeeds("forget bob");
    assert!(link.is_symlink() && peers(&scratch, "home").is_empty());
}

#[test]
fn commands_at_once_lose_no_pairing() {
    let scratch = Scratch::new();
    std::thread::scope(|scope| {
        for index in 0..12 {
            let scratch = &scratch;
            scope.spawn(move || scratch.succeeds(&format!("pair --local home peer{index}")));
        }
    });
    assert_eq!(peers(&scratch, "home").len(), 12);
}

#[test]
fn a_damaged_store_is_reported_and_left_alone() {
    let scratch = Scratch::new();
    scratch.succeeds("pair --local home bob");
    let (path, store) = (scratch.path("home/peers.keys"), KeyStore::new(scratch.path("home")));
    let good = fs::read(&path).unwrap();
    for index in 0..good.len() {
        let mut flipped = good.clone();
        flipped[index] ^= 1 << (index % 8);
        for bad in [&good[..index], &flipped] {
            fs::write(&path, bad).unwrap();
            assert!(format!("{:#}", store.peers().unwrap_err()).contains("damaged"));
        }
    }

    let damaged = fs::read(&path).unwrap();
    for arguments in ["peers", "forget bob", "pair --local bob home", "pair --listen 127.0.0.1:0"] {
        scratch.fails(arguments, 1, "damaged");
    }
    assert_eq!(fs::read(&path).unwrap(), damaged);
    assert_eq!(peers(&scratch, "bob")[0]["previous_fingerprint"], Value::Null);
}

#[test]
fn an_old_pairing_stays_until_the_new_one_has_worked() {
    let scratch = Scratch::new();
    let store = KeyStore::new(scratch.path("home"));
    let held =
        || store.peers().unwrap()[0].pairings().map(Pairing::fingerprint).collect::<Vec<_>>();
    let [old, failed, new] = [1, 2, 3].map(|seed| {
        store.add(Naming::Chosen("bob"), pairing(seed), None).unwrap().pairing.fingerprint()
    });
    for used in [old, failed] {
        store.record_call(used, Some("192.0.2.7:9".into())).unwrap();
        assert_eq!(held(), [new, old]);
    }
    store.record_call(new, None).unwrap();
    assert_eq!(held(), [new]);
    assert_eq!(store.peers().unwrap()[0].address.as_deref(), Some("192.0.2.7:9"));
}

#[test]
fn a_peer_cannot_choose_a_name_that_is_taken_or_misleads() {
    let scratch = Scratch::new();
    let store = KeyStore::new(scratch.path("home"));
    let suggestions = ["alice", "Alice", "192.0.2.7", "--force\u{1b}[2J", "\u{202e}"];
    let names =
        suggestions.map(|name| store.add(Naming::Suggested(name), pairing(1), None).unwrap().name);
    assert_eq!(names, ["alice", "Alice-2", "192-0-2-7", "force-2J", "peer"]);
}

/// The sample's keys are public, so they protect nothing.
#[test]
fn a_store_of_version_1_opens_and_a_newer_one_is_named() {
    let scratch = Scratch::new();
    let mut sample = include_bytes!("../samples/peers-v1.keys").to_vec();
    scratch.succeeds("pair --local home bob");
    fs::write(scratch.path("home/peers.keys"), &sample).unwrap();
    assert_eq!(scratch.succeeds("peers"), include_str!("../samples/peers-v1.txt"));

    sample.truncate(sample.len() - 4);
    sample["gaussip keys".len()] = 2;
    sample.extend(crc::Crc::<u32>::new(&crc::CRC_32_ISO_HDLC).checksum(&sample).to_le_bytes());
    fs::write(scratch.path("home/peers.keys"), &sample).unwrap();
    scratch.fails("peers", 1, "format version 2; use a newer gaussip");
}
