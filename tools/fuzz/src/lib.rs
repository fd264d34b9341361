//! What the targets share: ways to turn input into messages, and a node to send them to.

use std::sync::LazyLock;
use std::time::Duration;

use gaussip_crypto::{Pairing, Rng, Route};
use gaussip_mac::{Channel, DataHeader, ShortAddress, fcs};
use gaussip_node::{Accepted, Config, Dropped, Endpoint, Heard, Medium, Node};
use gaussip_rbf::{FastNetwork, MAX_FRAME_SAMPLES, Profile};

const CHANNEL: Channel = Channel::LAST;

/// The peer's end of a pairing, and the node's.
pub static PAIRINGS: LazyLock<(Pairing, Pairing)> =
    LazyLock::new(|| Pairing::generate(&mut Rng::new([1; 32])));

/// Cuts `input` into messages, each after one byte for the target to use and one for its length.
pub fn messages(mut input: &[u8]) -> impl Iterator<Item = (u8, &[u8])> {
    std::iter::from_fn(move || {
        let (&[choice, length], rest) = input.split_first_chunk()?;
        let message;
        (message, input) = rest.split_at(rest.len().min(length.into()));
        Some((choice, message))
    })
}

/// `content` and its CRC-32, which a search could not guess.
pub fn with_crc(content: &[u8]) -> Vec<u8> {
    const CRC: crc::Crc<u32> = crc::Crc::<u32>::new(&crc::CRC_32_ISO_HDLC);
    [content, &CRC.checksum(content).to_le_bytes()].concat()
}

/// The way from the peer to the node.
pub fn route() -> Route {
    let (source, destination) = (PAIRINGS.0.local_address(), PAIRINGS.0.peer_address());
    Route { source, destination, channel: CHANNEL.number() }
}

/// A node that listens and answers by itself, and its clock.
pub struct Listener {
    pub node: Node<FastNetwork, [Pairing; 1]>,
    pub now: Duration,
}

impl Listener {
    pub fn new(medium: Medium) -> Self {
        let config = Config { auto_answer: true, ..Config::new(medium) };
        let network = FastNetwork::new(Profile::Speech);
        let mut node = Node::new(config, network, [PAIRINGS.1.clone()], Rng::new([2; 32]));
        node.listen();
        Self { node, now: Duration::ZERO }
    }

    pub fn hear(&mut self, frame: &[u8]) -> Result<Accepted, Dropped> {
        self.node.handle_frame(Heard { end: self.now, channel: CHANNEL, rssi_dbm: None }, frame)
    }

    /// Hears `payload` in a good frame with the peer's addresses.
    pub fn hear_payload(&mut self, payload: &[u8]) -> Result<Accepted, Dropped> {
        let Route { source, destination, .. } = route();
        let (source, destination) = (ShortAddress(source), ShortAddress(destination));
        let header = DataHeader { sequence: 0, source, destination }.emit();
        let bytes = header.iter().chain(payload.iter().take(DataHeader::MAX_PAYLOAD_LEN));
        let mut frame = bytes.copied().collect();
        fcs::append(&mut frame).expect("the payload was cut to fit");
        self.hear(&frame)
    }

    /// Serves the node once, as a host would, and returns the payload of the last frame it sent.
    pub fn serve(&mut self) -> Option<Vec<u8>> {
        let (Self { node, now }, mut frame) = (self, [0; MAX_FRAME_SAMPLES]);
        node.handle_timeout(*now);
        if let Some(wanted) = node.poll_microphone(*now) {
            node.handle_microphone(*now, &mut frame[..wanted.samples]);
        }
        // A packet far ahead can make minutes of frames due, which would only slow the search.
        std::iter::from_fn(|| node.poll_speaker(*now, &mut frame)).take(8).for_each(drop);
        if let Some(job) = node.poll_job() {
            node.handle_done(*now, job.run());
        }
        std::hint::black_box((node.status(), node.poll_at()));
        let frames = std::iter::from_fn(|| node.poll_command());
        let last = frames.filter_map(|command| command.action.frame().cloned()).last()?;
        Some(fcs::strip(&last)[DataHeader::LEN..].to_vec())
    }
}
