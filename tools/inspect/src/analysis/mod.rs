//! One pass over a capture's frames. Nothing is kept of a frame that arrived.

mod handshake;
mod keys;
mod loss;
mod pair;
mod sequence;
mod stream;
mod timing;

use std::collections::BTreeMap;
use std::time::Duration;

use gaussip_crypto::Header;
use gaussip_mac::{Address, DataHeader, Frame, MAX_FRAME_LEN, ShortAddress, air_time};
use gaussip_node::Settings;

use self::keys::KeyRing;
pub(crate) use self::loss::PEAK_PACKETS;
use self::pair::Pair;
pub(crate) use self::sequence::Gap;
pub(crate) use self::stream::LONGEST_OUTAGE;
use crate::capture::{Fcs, FileInfo, Record};
use crate::keylog::KeyLog;
use crate::packet::{Arrival, Kind, Packet, Status};
use crate::summary::{Node, Summary};

/// The most nodes, and for each pair the most handshakes, epochs, moves and silences, in a summary.
const MAX_LISTED: usize = 1_000;
/// The most pairs of nodes that are followed.
pub(crate) const MAX_PAIRS: usize = 64;

pub(crate) struct Analyser<'k> {
    summary: Summary,
    keys: Option<KeyRing<'k>>,
    origin: Option<Duration>,
    on_radio: bool,
    nodes: BTreeMap<(Address, bool), u64>,
    pairs: BTreeMap<[ShortAddress; 2], Pair>,
    streams: usize,
    /// Settings from a comment, until a frame shows whose they are.
    recorded_settings: Option<Settings>,
    /// The payload that is being opened.
    scratch: Vec<u8>,
}

impl<'k> Analyser<'k> {
    pub(crate) fn new(keys: Option<&'k KeyLog>) -> Self {
        Self {
            summary: Summary { has_keys: keys.is_some(), ..Summary::default() },
            keys: keys.map(|log| KeyRing::new(log.entries())),
            origin: None,
            on_radio: false,
            nodes: BTreeMap::new(),
            pairs: BTreeMap::new(),
            streams: 0,
            recorded_settings: None,
            scratch: Vec::new(),
        }
    }

    pub(crate) fn handle<'a>(&'a mut self, record: &'a Record<'a>) -> Packet<'a> {
        let origin = *self.origin.get_or_insert(record.sighting.end);
        self.on_radio |= record.is_from_radio();
        let time = record.sighting.end.saturating_sub(origin);
        let mut packet = classify(record, time, self.on_radio);
        self.count(&packet);
        if let Some(text) = record.settings() {
            self.recorded_settings = text.parse().ok();
        }
        let (Some(frame), Some(header)) = (packet.frame, packet.header) else { return packet };
        let Some(mac) = DataHeader::parse(&frame).filter(|_| header != Header::Pairing) else {
            return packet;
        };

        let ends = [mac.source.min(mac.destination), mac.source.max(mac.destination)];
        if self.pairs.len() == MAX_PAIRS && !self.pairs.contains_key(&ends) {
            self.summary.unfollowed += 1;
            return packet;
        }
        let pair = self.pairs.entry(ends).or_insert_with(|| Pair::new(ends));
        if let Some(settings) = self.recorded_settings.take() {
            pair.record_settings(settings);
        }
        if let Header::Data(header) = header {
            frame.payload().clone_into(&mut self.scratch);
            let (bytes, keys) = (&mut self.scratch, self.keys.as_mut());
            pair.handle_data(&mut packet, (mac, header), bytes, keys, &mut self.streams);
        } else {
            pair.handle_handshake(packet.time, mac, header, self.keys.as_ref());
        }
        packet
    }

    /// The summary, but for what playing and the findings add.
    pub(crate) fn finish(self, file: FileInfo) -> Summary {
        let mut summary = Summary { file, ..self.summary };
        let nodes = self.nodes.into_iter();
        summary.nodes =
            nodes.map(|((address, foreign), frames)| Node { address, foreign, frames }).collect();
        summary.nodes.sort_by_key(|node| (node.foreign, u64::MAX - node.frames));
        for (streams, handshakes) in self.pairs.into_values().map(Pair::finish) {
            summary.streams.extend(streams);
            summary.handshakes.extend(handshakes);
        }
        summary.streams.sort_by_key(|stream| stream.number);
        // A node has another address in each of its pairings.
        let own: Vec<_> =
            summary.streams.iter().filter(|s| s.was_sent()).map(|s| s.source).collect();
        for stream in summary.streams.iter_mut().filter(|_| !own.is_empty()) {
            stream.overheard = !stream.was_sent() && !own.contains(&stream.destination);
        }
        summary.handshakes.sort_by(|a, b| a.time_s.total_cmp(&b.time_s));
        summary.streams.iter().for_each(|stream| summary.keys.add(&stream.keys));
        summary
    }

    fn count(&mut self, packet: &Packet<'_>) {
        let summary = &mut self.summary;
        let air_s = air_time(packet.record.frame.air_len.min(MAX_FRAME_LEN)).as_secs_f64();
        summary.frames += 1;
        summary.duration_s = summary.duration_s.max(packet.time.as_secs_f64());
        summary.air_s += air_s;
        match packet.record.frame.fcs {
            Fcs::Good => summary.good_fcs += 1,
            Fcs::Bad => summary.bad_fcs += 1,
            Fcs::Absent => summary.no_fcs += 1,
        }
        match (packet.status, packet.kind) {
            (Status::BadFcs, _) => return,
            (Status::Snapped, _) => summary.snapped += 1,
            (Status::Malformed, _) => summary.malformed += 1,
            (_, Kind::Pairing) => summary.pairing += 1,
            (_, Kind::Foreign) => {
                summary.foreign += 1;
                summary.foreign_air_s += air_s;
            }
            _ => {}
        }
        let Some(source) = packet.frame.and_then(|frame| frame.source()) else { return };
        let node = (source, packet.kind == Kind::Foreign);
        if self.nodes.len() < MAX_LISTED || self.nodes.contains_key(&node) {
            *self.nodes.entry(node).or_default() += 1;
        }
    }
}

/// What a frame says by itself.
fn classify<'a>(record: &'a Record<'a>, time: Duration, on_radio: bool) -> Packet<'a> {
    let frame = Frame::new_checked(record.frame.bytes).ok();
    let ours = frame.filter(|frame| DataHeader::parse(frame).is_some());
    let (kind, status, header) = match ours.map(|frame| Header::parse(frame.payload())) {
        _ if record.frame.fcs == Fcs::Bad => (Kind::Damaged, Status::BadFcs, None),
        None => (Kind::Foreign, Status::Ok, None),
        Some(_) if record.frame.snapped => (Kind::Damaged, Status::Snapped, None),
        Some(Ok(header)) => (Kind::of(header), Status::Ok, Some(header)),
        Some(Err(_)) => (Kind::Damaged, Status::Malformed, None),
    };
    let (body, stream, settings) = Default::default();
    let arrival = Arrival::default();
    Packet { record, time, on_radio, kind, status, frame, header, body, stream, arrival, settings }
}
