//! Restarts, strangers and changes of address. Every socket here is the test's own.

use std::net::UdpSocket;
use std::thread;
use std::time::{Duration, Instant};

use gaussip_mac::zep::Packet;
use gaussip_mac::{Channel, FrameBuffer, fcs};

use super::*;

fn socket() -> UdpSocket {
    let socket = UdpSocket::bind("127.0.0.1:0").unwrap();
    socket.set_nonblocking(true).unwrap();
    socket
}

fn receive(socket: &UdpSocket) -> Option<(Vec<u8>, SocketAddr)> {
    let mut datagram = [0; 256];
    socket.recv_from(&mut datagram).ok().map(|(length, from)| (datagram[..length].to_vec(), from))
}

/// Stands between a caller and a listener, as a NAT does.
struct Relay {
    front: UdpSocket,
    back: UdpSocket,
    caller: Option<SocketAddr>,
    listener: SocketAddr,
    /// Everything that the caller has sent.
    forwarded: Vec<Vec<u8>>,
    returned: usize,
}

impl Relay {
    fn new(listener: SocketAddr) -> Self {
        Self {
            front: socket(),
            back: socket(),
            caller: None,
            listener,
            forwarded: Vec::new(),
            returned: 0,
        }
    }

    fn address(&self) -> SocketAddr {
        self.front.local_addr().unwrap()
    }

    fn pass_on(&mut self) {
        while let Some((datagram, from)) = receive(&self.front) {
            self.back.send_to(&datagram, self.listener).unwrap();
            self.caller = Some(from);
            self.forwarded.push(datagram);
        }
        while let Some((datagram, _)) = receive(&self.back) {
            self.front.send_to(&datagram, self.caller.unwrap()).unwrap();
            self.returned += 1;
        }
    }

    fn run_until(&mut self, mut is_done: impl FnMut(&Self) -> bool) {
        wait_until("the relay is done", || {
            self.pass_on();
            is_done(self)
        });
    }

    fn see_out(&mut self, caller: &mut Running) {
        self.run_until(|_| caller.child.try_wait().unwrap().is_some());
        self.pass_on();
    }
}

#[test]
fn a_peer_moves_by_authentic_packets_and_not_by_replays() {
    let scratch = paired();
    let spoken = write_sound(&scratch, "in.wav", 3.0);
    let (mut bob, at) = Running::listen(&scratch, "--once -o out.wav");
    let mut relay = Relay::new(at);
    let mut alice = Running::call(&scratch, relay.address(), "-i in.wav");
    relay.run_until(|relay| relay.forwarded.len() > 30 && relay.returned > 10);

    let stranger = socket();
    for replay in &relay.forwarded[relay.forwarded.len() - 10..] {
        stranger.send_to(replay, at).unwrap();
    }
    (relay.back, relay.returned) = (socket(), 0);
    relay.see_out(&mut alice);

    assert!(relay.returned > 0 && receive(&stranger).is_none());
    assert_eq!(bob.summary()["dropped"], 10);
    assert_heard(&scratch, "out.wav", &spoken);
}

#[test]
fn packets_held_for_half_a_second_all_reach_the_recording() {
    let scratch = paired();
    let spoken = write_sound(&scratch, "in.wav", 1.5);
    let (mut bob, at) = Running::listen(&scratch, "--once -o out.wav");
    let mut relay = Relay::new(at);
    let mut alice = Running::call(&scratch, relay.address(), "-i in.wav");
    relay.run_until(|relay| relay.forwarded.len() > 30);
    thread::sleep(Duration::from_millis(500));
    relay.see_out(&mut alice);
    bob.summary();
    assert_heard(&scratch, "out.wav", &spoken);
}

/// Noise, frames with a good FCS and a forged body, and replays, in turn.
fn junk(real: &[u8], random: &mut fastrand::Rng) -> Vec<u8> {
    match random.u8(..3) {
        0 => std::iter::repeat_n(0, random.usize(..300)).map(|_| random.u8(..)).collect(),
        1 => {
            let mut frame =
                FrameBuffer::from_slice(fcs::strip(Packet::parse(real).unwrap().frame)).unwrap();
            // The counter's high byte, so that the replay window lets it through to the tag.
            frame[11] = random.u8(16..);
            fcs::append(&mut frame).unwrap();
            Packet::new(Channel::LAST, &frame).emit().unwrap().to_vec()
        }
        _ => real.to_vec(),
    }
}

#[test]
fn a_call_keeps_its_quality_beside_10_000_junk_packets_a_second() {
    const JUNK: u32 = 20_000;
    const BURST: u32 = 50;
    let scratch = paired();
    let spoken = write_sound(&scratch, "in.wav", 3.0);
    let (mut bob, at) = Running::listen(&scratch, "--once -o out.wav");
    let mut relay = Relay::new(at);
    let mut alice = Running::call(&scratch, relay.address(), "-i in.wav");
    relay.run_until(|relay| relay.returned > 10);

    let (stranger, mut random, start) = (socket(), fastrand::Rng::with_seed(4), Instant::now());
    let real = relay.forwarded.last().unwrap().clone();
    for burst in 1..=JUNK / BURST {
        for _ in 0..BURST {
            stranger.send_to(&junk(&real, &mut random), at).unwrap();
        }
        relay.pass_on();
        thread::sleep((Duration::from_micros(100) * BURST * burst).saturating_sub(start.elapsed()));
    }
    relay.see_out(&mut alice);

    assert!(receive(&stranger).is_none());
    assert!(bob.summary()["dropped"].as_u64().unwrap() > 1_000);
    assert_heard(&scratch, "out.wav", &spoken);
}

#[test]
fn a_call_resumes_when_the_listener_restarts() {
    let scratch = paired();
    let spoken = write_sound(&scratch, "in.wav", 6.0);
    let (first, at) = Running::listen(&scratch, "-o first.wav");
    let mut alice = Running::call(&scratch, at, "-i in.wav");
    wait_for_sound(&scratch, "first.wav", 0.2);
    drop(first);
    let again = listen_command(&scratch, &at.to_string(), "--once -o second.wav");
    let (mut second, _) = Running::listening(&scratch, again);

    assert!(alice.summary()["outages"].as_u64().unwrap() >= 1);
    assert!(alice.stderr().contains("Link down") && alice.stderr().contains("Link restored"));
    second.summary();
    let last = |sound: &[i16]| sound[sound.len() - 4_000..].to_vec();
    assert!(snr_db(&last(&spoken), &last(&scratch.read_wav("second.wav", RATE_HZ))) > 30.0);
    // The recording of the killed listener still opens.
    gaussip::audio::MonoInput::open(&scratch.path("first.wav"), RATE_HZ)
        .unwrap()
        .read_to_end()
        .unwrap();
}

#[test]
fn a_restarted_caller_is_let_straight_back_in() {
    let scratch = paired();
    write_sound(&scratch, "long.wav", 60.0);
    let spoken = write_sound(&scratch, "short.wav", 0.3);
    let (mut bob, at) = Running::listen(&scratch, "--once -o out.wav");
    let first = Running::call(&scratch, at, "-i long.wav");
    wait_for_sound(&scratch, "out.wav", 0.2);
    drop(first);
    Running::call(&scratch, at, "-i short.wav").summary();
    bob.summary();
    let heard = scratch.read_wav("out.wav", RATE_HZ);
    assert!(snr_db(&spoken, &heard[heard.len() - spoken.len()..]) > 30.0);
}

#[test]
fn a_call_that_gets_no_answer_names_the_likely_causes() {
    let (scratch, nobody) = (paired(), socket());
    let mut alice = Running::call(&scratch, nobody.local_addr().unwrap(), "-o out.wav --timeout 1");
    for cause in ["address", "firewall", "pairing"] {
        alice.fails_with(cause);
    }
    assert!(!scratch.path("out.wav").exists());
}

#[cfg(unix)]
#[test]
fn a_call_that_never_happens_replaces_no_key_log_and_no_capture_with_an_empty_one() {
    let (scratch, nobody) = (paired(), socket());
    for name in ["old.keys", "old.pcapng"] {
        std::fs::write(scratch.path(name), "earlier").unwrap();
    }
    let options = "-i none -o none --keylog old.keys --force";
    let mut alice =
        Running::call(&scratch, nobody.local_addr().unwrap(), &format!("{options} --timeout 1"));
    alice.exits_with(1);
    let (mut bob, _) = Running::listen(&scratch, &format!("{options} --capture old.pcapng"));
    crate::support::press_ctrl_c(&bob.child);
    bob.exits_with(0);
    assert_eq!([scratch.read("old.keys"), scratch.read("old.pcapng")], [b"earlier"; 2]);
}

#[test]
fn secrecy_is_never_negotiated() {
    let scratch = paired();
    let (_bob, at) = Running::listen(&scratch, "-o out.wav");
    Running::call(&scratch, at, "-i none -o none --plaintext").fails_with("plaintext");
    assert!(!scratch.path("out.wav").exists());

    let (_bob, at) = Running::listen(&scratch, "-i none -o none --plaintext");
    let mut alice = Running::call(&scratch, at, "-i none -o none --plaintext --duration 0.1");
    assert_eq!(alice.summary()["sealed"], false);
}

#[test]
fn a_running_listener_follows_its_key_store() {
    let scratch = paired();
    let (_bob, at) = Running::listen(&scratch, "-i none -o none");
    scratch.succeeds("pair --local carol dave");
    scratch.succeeds("pair --local carol bob");
    scratch.succeeds("forget alice --home bob");
    // Carol's first pairing is with Dave, so finding Bob's takes a second try.
    assert!(
        scratch.succeeds(&format!("ping {at} --home carol --duration 0.5")).starts_with("bob: ")
    );
    Running::call(&scratch, at, "-i none -o none --timeout 1").fails_with("no answer");
}

#[test]
fn the_old_pairing_carries_calls_until_the_new_one_has() {
    let scratch = paired();
    let bobs_store = scratch.path("bob/peers.keys");
    let without_new = fs::read(&bobs_store).unwrap();
    scratch.succeeds("pair --local alice bob");
    let with_new = fs::read(&bobs_store).unwrap();
    let has_old = |home| scratch.succeeds(&format!("peers --home {home}")).contains("(old;");

    for (store, is_kept) in [(without_new, true), (with_new, false)] {
        fs::write(&bobs_store, store).unwrap();
        let (mut bob, at) = Running::listen(&scratch, "--once -i none -o none");
        Running::call(&scratch, at, "-i none -o none --duration 0.1").exits_with(0);
        bob.exits_with(0);
        assert_eq!((has_old("alice"), has_old("bob")), (is_kept, false));
    }
}

#[test]
fn forgetting_a_peer_ends_its_call_even_if_the_store_is_behind_a_link() {
    let scratch = paired();
    #[cfg(unix)]
    {
        std::fs::rename(scratch.path("bob/peers.keys"), scratch.path("safe.keys")).unwrap();
        std::os::unix::fs::symlink("../safe.keys", scratch.path("bob/peers.keys")).unwrap();
    }
    let (bob, at) = Running::listen(&scratch, "-i none -o none");
    let mut alice = Running::call(&scratch, at, "-i none -o none");
    bob.wait_for("Connected");
    scratch.succeeds("forget alice --home bob");
    alice.exits_with(0);
    bob.wait_for("alice was forgotten");
}

#[test]
fn ping_measures_without_taking_the_call_over_ipv4_ipv6_and_names() {
    let scratch = paired();
    for host in ["127.0.0.1", "localhost", "[::1]"] {
        if UdpSocket::bind(format!("{host}:0")).is_err() {
            println!("skipped {host}: this machine does not have it");
            continue;
        }
        let command = listen_command(&scratch, &format!("{host}:0"), "--once -o out.wav");
        let (mut bob, at) = Running::listening(&scratch, command);
        let address = format!("{host}:{}", at.port());
        let json =
            scratch.succeeds(&format!("ping bob {address} --home alice --duration 1.5 --json"));
        let measured: Value = serde_json::from_str(&json).unwrap();
        assert_eq!((&measured["lost"], &measured["lost_by_peer"]), (&0.into(), &0.into()));
        assert!(
            measured["sent"].as_u64() > Some(50) && measured["round_trip_ms"].is_f64(),
            "{json}"
        );
        assert!(bob.child.try_wait().unwrap().is_none() && !scratch.path("out.wav").exists());
        assert!(scratch.succeeds("peers --home alice").contains(&address));
    }
}

#[test]
fn a_port_in_use_is_named() {
    let (scratch, taken) = (paired(), socket());
    let listen = format!("listen {} --home bob -o out.wav", taken.local_addr().unwrap());
    scratch.fails(&listen, 1, "choose another port");
}
