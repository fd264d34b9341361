//! The DATA packets that one node sends to another.

use std::time::Duration;

use gaussip_crypto::{DataHeader, Secrecy};
use gaussip_mac::{ShortAddress, TICK};
use gaussip_node::Settings;
use gaussip_node::wire::{Body, Control, Reassembler, Tick};
use gaussip_proto::Position;

use super::keys::Keyholes;
use super::sequence::{Mark, Place, Sequence};
use super::timing::Timing;
use super::{MAX_LISTED, loss};
use crate::capture::Sighting;
use crate::packet::{Arrival, Beginning, Status};
use crate::summary::{self, ChannelStay, Delay, Epoch, Signal, Silence};

/// A pause that a listener cannot miss.
const SHORTEST_SILENCE: Duration = Duration::from_millis(300);
/// A position further than this from where time has brought the call is another call's.
const RESUME_TOLERANCE_TICKS: u32 = 50;
/// With no key to show a position, a call that broke off is taken to go on within this time.
const LONGEST_REDIAL: Duration = Duration::from_secs(30);
/// No call outlasts a silence of this length.
pub(crate) const LONGEST_OUTAGE: Duration = Duration::from_secs(120);

/// A DATA packet, once the keys have had their say.
pub(super) struct Seen<'a> {
    pub(super) time: Duration,
    pub(super) sighting: Sighting,
    pub(super) on_radio: bool,
    pub(super) mac_sequence: u8,
    pub(super) header: DataHeader,
    pub(super) status: Status,
    pub(super) key: Option<usize>,
    pub(super) body: Option<Body<'a>>,
}

pub(super) struct Stream {
    pub(super) summary: summary::Stream,
    pub(super) keyholes: Keyholes,
    pub(super) after_handshake: bool,
    /// That handshake followed a failure of the link, and no hang-up.
    pub(super) broke_off: bool,
    pub(super) newest_at: Duration,
    /// The loss that this stream's sender reports of the opposite stream.
    pub(super) reported_lost: Option<u64>,
    sequence: Sequence,
    timing: Timing,
    /// The newest packet's tick, unless its sender has hung up.
    tick: Option<Tick>,
    last_report: Option<u8>,
    settings: Reassembler,
    rssi: Mean,
    lqi: Mean,
}

impl Stream {
    pub(super) fn new(source: ShortAddress, destination: ShortAddress) -> Self {
        Self {
            summary: summary::Stream::new(source, destination),
            keyholes: Keyholes::default(),
            after_handshake: false,
            broke_off: false,
            newest_at: Duration::ZERO,
            reported_lost: None,
            sequence: Sequence::default(),
            timing: Timing::default(),
            tick: None,
            last_report: None,
            settings: Reassembler::default(),
            rssi: Mean::default(),
            lqi: Mean::default(),
        }
    }

    /// Returns the final verdict on a packet, where it stands, and whether it begins an epoch.
    pub(super) fn handle(&mut self, seen: &Seen<'_>) -> (Status, Arrival, bool) {
        self.summary.plaintext |= seen.header.secrecy == Secrecy::Plaintext;
        self.summary.direction = self.summary.direction.or(seen.sighting.direction);
        let place = match seen.status {
            Status::BadTag | Status::Replay => None,
            _ => Some(self.sequence.place(self.mark(seen))),
        };
        let (mut status, mut arrival, mut is_new_epoch) = (seen.status, Arrival::default(), false);
        match place {
            Some(Place::Newest { index, lost_before, new_epoch, begins }) => {
                self.handle_newest(seen, index, new_epoch, begins);
                let delay = self.timing.measure(index, seen.time, seen.on_radio);
                arrival = Arrival { lost_before, reordered: false, delay, begins };
                is_new_epoch = new_epoch;
            }
            Some(Place::Reordered { index }) => {
                self.summary.reordered += 1;
                arrival.reordered = true;
                arrival.delay = self.timing.measure(index, seen.time, seen.on_radio);
            }
            Some(Place::Duplicate) if seen.key.is_none() => status = Status::Duplicate,
            Some(Place::Stray) if status != Status::NoKey => status = Status::Stray,
            _ => {}
        }
        if let Some(Place::Newest { .. } | Place::Reordered { .. }) = place {
            self.summary.received += 1;
            self.rssi.add(seen.sighting.rssi_dbm);
            self.lqi.add(seen.sighting.lqi.map(f32::from));
        }
        self.count(status);
        (status, arrival, is_new_epoch)
    }

    /// Returns the call's settings when this message completes them.
    pub(super) fn handle_control(&mut self, control: Control) -> Option<Settings> {
        match control {
            Control::Settings(piece) => return Settings::from_bytes(self.settings.handle(piece)?),
            Control::Report(report) => {
                let before = self.last_report.replace(report.lost).unwrap_or(report.lost);
                // The count falls when a packet that was given up for lost arrives.
                let change = i64::from(report.lost.wrapping_sub(before).wrapping_add(32)) - 32;
                let total = self.reported_lost.unwrap_or(0).saturating_add_signed(change);
                self.reported_lost = Some(total);
            }
            _ => {}
        }
        None
    }

    pub(super) fn finish(mut self) -> summary::Stream {
        let milliseconds = |time: Duration| time.as_secs_f64() * 1e3;
        let delay = self.timing.jitter().map(|jitter| Delay {
            jitter_ms: milliseconds(jitter),
            p99_ms: milliseconds(self.timing.usual_worst()),
            worst_ms: milliseconds(self.timing.worst.0),
            worst_at_s: self.timing.worst.1.as_secs_f64(),
        });
        let signal = self.rssi.mean().map(|mean_dbm| Signal {
            mean_dbm,
            weakest_dbm: self.rssi.lowest,
            strongest_dbm: self.rssi.highest,
            mean_lqi: self.lqi.mean(),
        });
        loss::divide(&mut self.summary.channels, self.sequence.length, &self.sequence.gaps);
        let loss = loss::measure(self.sequence.length, self.sequence.gaps);
        summary::Stream { end_s: self.newest_at.as_secs_f64(), loss, delay, signal, ..self.summary }
    }

    fn mark(&self, seen: &Seen<'_>) -> Mark {
        Mark {
            time: seen.time,
            channel: seen.sighting.channel,
            mac_sequence: seen.mac_sequence,
            epoch: seen.header.epoch.into(),
            counter: seen.header.counter,
            key: seen.key,
            after_handshake: self.after_handshake,
            resumes_after: self.resumes_after(seen),
        }
    }

    fn resumes_after(&self, seen: &Seen<'_>) -> Option<u64> {
        let silence =
            Some(seen.time.saturating_sub(self.newest_at)).filter(|s| *s < LONGEST_OUTAGE)?;
        let resumes = match seen.body {
            Some(body) => {
                let before = self.tick?.widen(Position(0)).0;
                let expected = before + silence.div_duration_f32(TICK) as u32;
                body.tick.widen(Position(expected)).0.abs_diff(expected) <= RESUME_TOLERANCE_TICKS
            }
            None => self.broke_off && silence < LONGEST_REDIAL,
        };
        resumes.then(|| self.timing.packets_within(silence))
    }

    fn handle_newest(
        &mut self,
        seen: &Seen<'_>,
        index: u64,
        new_epoch: bool,
        begins: Option<Beginning>,
    ) {
        let time_s = seen.time.as_secs_f64();
        let summary = &mut self.summary;
        let silence = seen.time.saturating_sub(self.newest_at);
        if summary.received == 0 {
            summary.start_s = time_s;
        } else if silence >= SHORTEST_SILENCE && summary.silences.len() < MAX_LISTED {
            let (time_s, duration_s) = (self.newest_at.as_secs_f64(), silence.as_secs_f64());
            summary.silences.push(Silence { time_s, duration_s, new_call: begins.is_some() });
        }
        if let Some(beginning) = begins {
            summary.calls += 1;
            self.last_report = (beginning == Beginning::AfterHandshake).then_some(0);
            self.settings = Reassembler::default();
        }
        if begins.is_some() || self.after_handshake {
            self.timing.restart();
        }
        if new_epoch && summary.epochs.len() < MAX_LISTED {
            let (id, has_key) = (seen.header.epoch.into(), seen.key.is_some());
            summary.epochs.push(Epoch { id, time_s, has_key });
        }
        if let Some(channel) = seen.sighting.channel
            && summary.channels.last().is_none_or(|stay| stay.channel != channel)
            && summary.channels.len() < MAX_LISTED
        {
            summary.channels.push(ChannelStay { channel, time_s, first: index, loss_percent: 0.0 });
        }
        let is_hang_up = |body: &Body<'_>| matches!(body.control, Some(Control::HangUp(_)));
        self.tick = seen.body.filter(|body| !is_hang_up(body)).map(|body| body.tick);
        self.newest_at = seen.time;
        (self.after_handshake, self.broke_off) = (false, false);
    }

    fn count(&mut self, status: Status) {
        let summary = &mut self.summary;
        match status {
            Status::Opened => summary.keys.decrypted += 1,
            Status::NoKey => summary.keys.no_key += 1,
            Status::BadTag => summary.keys.bad_tag += 1,
            Status::Replay => summary.keys.replay += 1,
            Status::Duplicate => summary.duplicates += 1,
            Status::Stray => summary.strays += 1,
            _ => {}
        }
    }
}

#[derive(Default)]
struct Mean {
    count: u64,
    sum: f64,
    lowest: f32,
    highest: f32,
}

impl Mean {
    fn add(&mut self, value: Option<f32>) {
        let Some(value) = value else { return };
        if self.count == 0 {
            (self.lowest, self.highest) = (value, value);
        }
        (self.lowest, self.highest) = (self.lowest.min(value), self.highest.max(value));
        self.count += 1;
        self.sum += f64::from(value);
    }

    fn mean(&self) -> Option<f64> {
        (self.count > 0).then(|| self.sum / self.count as f64)
    }
}
