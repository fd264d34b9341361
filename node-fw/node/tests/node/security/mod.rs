//! What an attacker on the path, or bad luck, must not achieve.

mod chaos;
mod forgery;
mod keys;
mod recovery;

use std::collections::HashSet;
use std::time::Duration;

use gaussip_crypto::{DataHeader, Header, KeyLogEntry, Role, Route};
use gaussip_mac::{FrameBuffer, fcs};
use gaussip_node::{Config, Event, Settings};
use gaussip_proto::Outcome;

use crate::pair::{CHANNEL, Pair, Side, Tapped, config, ms};

const MAC_HEADER_BYTES: usize = gaussip_mac::DataHeader::LEN;
/// The place in a frame of the MAC sequence number, which nothing authenticates or reads.
const SEQUENCE: usize = 2;

/// A node that logs its keys and never gives up.
fn patient() -> Config {
    Config { log_keys: true, dial_timeout: None, silence_timeout: None, ..config(false) }
}

fn connected(config: Config) -> Pair {
    let mut pair = Pair::new(1, [config; 2]);
    pair.dial(Settings::default());
    assert!(audio_returns(&mut pair, ms(200)));
    pair
}

/// Runs until both sides play a frame that came in its own packet, or for `limit`.
fn audio_returns(pair: &mut Pair, limit: Duration) -> bool {
    let until = pair.now + limit;
    let before = pair.sides.each_ref().map(|side| side.played.len());
    while pair.now < until {
        pair.run_for(ms(10));
        let plays = |(side, before): (&Side, usize)| {
            side.played[before..].iter().any(|played| played.outcome == Outcome::Received)
        };
        if pair.sides.iter().zip(before).all(plays) {
            return true;
        }
    }
    false
}

/// Lets `time` pass with both nodes suspended, which ages their keys at no cost.
fn suspend(pair: &mut Pair, time: Duration) {
    pair.now += time;
}

fn payload(frame: &FrameBuffer) -> &[u8] {
    &fcs::strip(frame)[MAC_HEADER_BYTES..]
}

fn data_header(frame: &FrameBuffer) -> Option<DataHeader> {
    if let Ok(Header::Data(header)) = Header::parse(payload(frame)) { Some(header) } else { None }
}

/// `frame` after `change`, with a good FCS.
fn forge(frame: &FrameBuffer, change: impl FnOnce(&mut FrameBuffer)) -> FrameBuffer {
    let mut forged = FrameBuffer::from_slice(fcs::strip(frame)).unwrap();
    change(&mut forged);
    fcs::append(&mut forged).unwrap();
    forged
}

fn key_log(side: &Side) -> impl Iterator<Item = KeyLogEntry> {
    side.events.iter().filter_map(|event| match event {
        Event::KeyLog(entry) => Some(entry.clone()),
        _ => None,
    })
}

/// Checks that no key and nonce are used twice, over any number of nodes and their restarts.
#[derive(Default)]
struct NonceLedger {
    /// The keys that calling nodes logged for sending, and those that listening nodes did.
    keys: [Vec<KeyLogEntry>; 2],
    seen_keys: HashSet<String>,
    packets: usize,
}

impl NonceLedger {
    /// Takes the keys that the node at `index` has logged. Call it once in each node's life.
    fn collect(&mut self, index: usize, side: &Side) {
        let role = [Role::Initiator, Role::Responder][index];
        for entry in key_log(side).filter(|entry| entry.sender == role) {
            let key = entry.to_string().rsplit(' ').next().unwrap().to_owned();
            assert!(self.seen_keys.insert(key), "a key was made twice");
            self.keys[index].push(entry);
        }
    }

    /// Finds the key of each packet in `sent`, and then forgets all but the keys' values.
    fn audit(&mut self, sent: &[Tapped]) {
        let (mut used, mut latest) = (HashSet::new(), [0; 2]);
        for Tapped { side, frame, .. } in sent {
            let Some(header) = data_header(frame) else { continue };
            let address = |at: usize| u16::from_le_bytes([frame[at], frame[at + 1]]);
            let route =
                Route { destination: address(5), source: address(7), channel: CHANNEL.number() };
            let opens =
                |entry: &KeyLogEntry| entry.key.open(route, &mut payload(frame).to_vec()).is_ok();
            let later = self.keys[*side][latest[*side]..].iter().position(opens);
            latest[*side] += later.expect("a node sent under an unlogged key, or an older one");
            assert!(used.insert((side, latest[*side], header.counter)), "a nonce was used twice");
        }
        self.packets += used.len();
        self.keys = Default::default();
    }
}
