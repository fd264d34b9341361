//! All that passes between two nodes.

use std::time::Duration;

use gaussip_crypto::{DATA_HEADER_BYTES, DataHeader, Header, Role, Secrecy, TAG_BYTES};
use gaussip_mac::{self as mac, ShortAddress, air_time};
use gaussip_node::Settings;
use gaussip_node::wire::Body;

use super::handshake::Handshakes;
use super::keys::{KeyRing, Sealed};
use super::stream::{Seen, Stream};
use crate::packet::{Packet, Status};
use crate::summary;

/// After a hang-up both ends stop within 0.6 s. A node that has lost its peer sends on for 1.2 s.
const UNANSWERED: Duration = Duration::from_secs(1);

pub(super) struct Pair {
    /// From the lower address to the higher, and back.
    streams: [Stream; 2],
    handshakes: Handshakes,
    settings: Option<Settings>,
    /// The capture has recorded settings since the last DATA packet, so they are the next call's.
    settings_are_fresh: bool,
    /// A handshake has been seen since the last DATA packet.
    between_calls: bool,
    ephemeral: Option<[u8; 32]>,
}

impl Pair {
    pub(super) fn new([low, high]: [ShortAddress; 2]) -> Self {
        Self {
            streams: [Stream::new(low, high), Stream::new(high, low)],
            handshakes: Handshakes::default(),
            settings: None,
            settings_are_fresh: false,
            between_calls: false,
            ephemeral: None,
        }
    }

    pub(super) fn record_settings(&mut self, settings: Settings) {
        (self.settings, self.settings_are_fresh) = (Some(settings), true);
    }

    pub(super) fn handle_handshake(
        &mut self,
        time: Duration,
        mac: mac::DataHeader,
        header: Header,
        keys: Option<&KeyRing<'_>>,
    ) {
        self.handshakes.handle(time, mac, header);
        let way = way(mac);
        match header {
            // An INIT that is repeated or replayed begins nothing.
            Header::Init { ephemeral, .. } if self.ephemeral != Some(ephemeral.0) => {
                self.ephemeral = Some(ephemeral.0);
                self.between_calls = true;
                let [there, back] = self.streams.each_ref().map(|stream| stream.newest_at);
                for (way, role) in [(way, Role::Initiator), (1 - way, Role::Responder)] {
                    let stream = &mut self.streams[way];
                    stream.keyholes.expect(keys.and_then(|keys| keys.find(ephemeral, role)));
                    stream.after_handshake = true;
                    stream.broke_off = there.abs_diff(back) >= UNANSWERED;
                }
            }
            _ => {}
        }
    }

    /// Opens `bytes` in place and completes `packet`. `streams` counts the streams so far.
    pub(super) fn handle_data<'a>(
        &mut self,
        packet: &mut Packet<'a>,
        (mac, header): (mac::DataHeader, DataHeader),
        bytes: &'a mut [u8],
        keys: Option<&mut KeyRing<'_>>,
        streams: &mut usize,
    ) {
        let sighting = packet.record.sighting;
        let stream = &mut self.streams[way(mac)];
        if stream.summary.number == 0 {
            *streams += 1;
            stream.summary.number = *streams;
        }
        stream.summary.air_s += air_time(packet.record.frame.air_len).as_secs_f64();

        let (source, destination) = (mac.source.0, mac.destination.0);
        let sealed = Sealed { header, source, destination, channel: sighting.channel, bytes };
        let (status, key) = match keys.map(|keys| keys.open(&mut stream.keyholes, sealed)) {
            None | Some((Status::NoKey, _)) if header.secrecy == Secrecy::Plaintext => {
                (Status::Plaintext, None)
            }
            verdict => verdict.unwrap_or((Status::Sealed, None)),
        };
        if key.is_some() || status == Status::Plaintext {
            packet.body = Some(&bytes[DATA_HEADER_BYTES..bytes.len() - TAG_BYTES]);
        }

        let (time, mac_sequence, body) = (packet.time, mac.sequence, packet.parsed_body());
        let on_radio = packet.on_radio;
        let seen = Seen { time, sighting, on_radio, mac_sequence, header, status, key, body };
        let new_keys;
        (packet.status, packet.arrival, new_keys) = stream.handle(&seen);
        packet.stream = Some(stream.summary.number);
        self.handshakes.handle_data(time, mac, new_keys);
        self.follow_settings(packet, way(mac), body);
    }

    pub(super) fn finish(mut self) -> (Vec<summary::Stream>, Vec<summary::Handshake>) {
        self.handshakes.close();
        let reports = [self.streams[1].reported_lost, self.streams[0].reported_lost];
        let settings = self.settings;
        let streams = self.streams.into_iter().zip(reports).map(|(stream, reported_lost)| {
            summary::Stream { settings, reported_lost, ..stream.finish() }
        });
        (streams.filter(|stream| stream.number > 0).collect(), self.handshakes.listed)
    }

    fn follow_settings(&mut self, packet: &mut Packet<'_>, way: usize, body: Option<Body<'_>>) {
        let is_fresh = std::mem::take(&mut self.settings_are_fresh);
        if std::mem::take(&mut self.between_calls) && packet.arrival.begins.is_some() && !is_fresh {
            self.settings = None;
        }
        let is_news = packet.status.is_readable() && !packet.arrival.reordered;
        let control = body.and_then(|body| body.control);
        if let Some(control) = control.filter(|_| is_news) {
            self.settings = self.streams[way].handle_control(control).or(self.settings);
        }
        packet.settings = self.settings;
    }
}

/// Which of a pair's streams a frame travels along.
fn way(mac: mac::DataHeader) -> usize {
    usize::from(mac.source > mac.destination)
}
