//! The report page: one HTML file with the findings, a timeline, the sound and every packet.

mod columns;
mod markup;
mod recording;

use std::collections::HashMap;
use std::time::Duration;

use gaussip_mac::Address;
use gaussip_proto::Outcome;
use maud::html;
use serde_json::json;

use self::columns::Table;
use self::recording::Recording;
use crate::packet::{ControlText, Packet};
use crate::{Error, Event, Sound, Summary, list};

/// Five and a half hours of a two-way call; the page is then over 200 MB.
pub(crate) const MAX_PACKETS: usize = 4_000_000;
const MAX_FRAMES: usize = MAX_PACKETS / 2;
/// Routes past this many share one name in the table.
const MAX_ROUTES: usize = 1_000;
/// Stands for a value that a row lacks. No channel, count or signal strength is this low.
const ABSENT: i64 = -1_000;

#[rustfmt::skip]
const PACKET_COLUMNS: [&str; 15] = [
    "number", "time", "route", "kind", "status", "control", "stream", "epoch", "counter", "bytes",
    "channel", "rssi", "delay", "lost", "problem",
];

/// Gathers what the page needs while a capture is inspected.
pub struct Report {
    packets: Table<{ PACKET_COLUMNS.len() }>,
    frames: Table<2>,
    recording: Recording,
    /// Texts that rows refer to by index.
    words: Vec<String>,
    names: HashMap<&'static str, i64>,
    routes: HashMap<[Option<Address>; 2], i64>,
}

impl Default for Report {
    fn default() -> Self {
        Self {
            packets: Table::new("packets", PACKET_COLUMNS),
            frames: Table::new("frames", ["time", "outcome"]),
            recording: Recording::default(),
            words: Vec::new(),
            names: HashMap::new(),
            routes: HashMap::new(),
        }
    }
}

impl Report {
    /// Takes the inspection's next event.
    pub fn handle(&mut self, event: &Event<'_>) -> Result<(), Error> {
        if self.packets.rows > MAX_PACKETS || self.frames.rows > MAX_FRAMES {
            return Err(Error::TooLongForPage);
        }
        match event {
            Event::Packet(packet) => self.add_packet(packet),
            Event::Sound(sound) => self.add_sound(sound),
        }
        Ok(())
    }

    /// The page, for a capture of the given name.
    pub fn render(self, name: &str, summary: &Summary) -> String {
        let mut losses = Table::new("losses", ["stream", "time", "duration", "count"]);
        for stream in &summary.streams {
            for gap in &stream.loss.gaps {
                let [time, duration] =
                    [gap.start_s, gap.duration_s.into()].map(|s| (s * 1e6) as i64);
                losses.push([stream.number as i64, time, duration, gap.count.into()]);
            }
        }
        let playback = summary.playback.as_ref().filter(|playback| playback.samples > 0);
        let (layout, samples) = playback.map(|played| self.recording.finish(played.stream)).unzip();
        let is_exact = layout.as_ref().map(|layout| layout.exact);
        let facts = json!({
            "absent": ABSENT,
            "duration_s": summary.duration_s,
            "words": self.words,
            "sound": layout,
        });
        let data = html! {
            div #facts hidden data-json=(facts.to_string()) {}
            (self.packets.markup()) (self.frames.markup()) (losses.markup())
            @if let Some(samples) = samples { script #samples type="text/plain" { (samples) } }
        };
        markup::page(name, summary, is_exact, data)
    }

    fn add_packet(&mut self, packet: &Packet<'_>) {
        let (sighting, header) = (packet.record.sighting, packet.data_header());
        let control = packet.parsed_body().map_or("", |body| ControlText(body.control).name());
        let status = if packet.arrival.reordered { "out of order" } else { packet.status.name() };
        // The timeline shows only the packets that count as received.
        let stream = packet.stream.filter(|_| packet.status.is_fresh());
        let row = [
            packet.record.number as i64,
            microseconds(packet.time),
            self.route(packet),
            self.name(packet.kind.name()),
            self.name(status),
            self.name(control),
            stream.map_or(ABSENT, |number| number as i64),
            header.map_or(ABSENT, |header| u8::from(header.epoch).into()),
            header.map_or(ABSENT, |header| header.counter.into()),
            packet.record.frame.air_len as i64,
            sighting.channel.map_or(ABSENT, i64::from),
            sighting.rssi_dbm.map_or(ABSENT, |dbm| (dbm.round() as i8).into()),
            packet.arrival.delay.map_or(ABSENT, microseconds),
            packet.arrival.lost_before as i64,
            packet.is_problem().into(),
        ];
        self.packets.push(row);
    }

    fn add_sound(&mut self, sound: &Sound<'_>) {
        let outcome = match sound.outcome {
            Outcome::Received => 0,
            Outcome::Recovered => 1,
            Outcome::Concealed => 2,
        };
        self.frames.push([microseconds(sound.time), outcome]);
        self.recording.push(sound.rate_hz, sound.samples);
    }

    fn name(&mut self, name: &'static str) -> i64 {
        *self.names.entry(name).or_insert_with(|| add_word(&mut self.words, name.into()))
    }

    fn route(&mut self, packet: &Packet<'_>) -> i64 {
        let ends =
            packet.frame.map(|frame| [frame.source(), frame.destination()]).unwrap_or_default();
        if self.routes.len() == MAX_ROUTES && !self.routes.contains_key(&ends) {
            return self.name("other nodes");
        }
        let [source, destination] = ends;
        let route = || add_word(&mut self.words, list::route(source, destination));
        *self.routes.entry(ends).or_insert_with(route)
    }
}

fn add_word(words: &mut Vec<String>, word: String) -> i64 {
    words.push(word);
    words.len() as i64 - 1
}

fn microseconds(time: Duration) -> i64 {
    time.as_micros() as i64
}
