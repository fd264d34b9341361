//! A call in numbers, for the status line and the summary.

use std::fmt;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, ensure};
use gaussip::sound::Report;
use gaussip::terminal::printable;
use gaussip_inspect::text::{as_text, percent};
use gaussip_node::{CallStatus, DropCounters, End};
use serde::Serialize;

/// Packets count one a tick; `recovered` and `concealed` count frames.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct Figures {
    pub(crate) peer: String,
    pub(crate) sealed: bool,
    pub(crate) settings: String,
    pub(crate) seconds: f64,
    /// From the peer, the lost ones included.
    pub(crate) packets: u32,
    pub(crate) lost: u32,
    pub(crate) recovered: u32,
    pub(crate) concealed: u32,
    pub(crate) sent: u32,
    pub(crate) lost_by_peer: u32,
    pub(crate) delay_ms: Option<f64>,
    pub(crate) round_trip_ms: Option<f64>,
    pub(crate) drift_ppm: i32,
    pub(crate) signal_dbm: Option<i8>,
    pub(crate) peer_signal_dbm: Option<i8>,
    pub(crate) rekeys: u32,
    pub(crate) outages: u32,
    pub(crate) device_xruns: u32,
    pub(crate) devices_reopened: u32,
    /// Frames that were foreign, damaged, forged or replayed, since the program started.
    pub(crate) dropped: u64,
}

/// How a call went.
#[derive(Serialize)]
pub(crate) struct Summary {
    #[serde(flatten)]
    pub(crate) figures: Figures,
    #[serde(serialize_with = "as_text")]
    ended: End,
    recording: Option<String>,
}

impl Figures {
    pub(super) fn new(
        peer: &str,
        sealed: bool,
        elapsed: Duration,
        call: &CallStatus,
        dropped: DropCounters,
        devices: [Report; 2],
    ) -> Self {
        // The peer's microphone is unknown, so this end's stands in for it.
        let latency: Duration = devices.iter().map(|device| device.latency).sum();
        let DropCounters {
            bad_fcs,
            foreign,
            malformed,
            forged,
            replayed,
            no_key,
            wrong_secrecy,
            ..
        } = dropped;
        let dropped = [bad_fcs, foreign, malformed, forged, replayed, no_key, wrong_secrecy];
        Self {
            peer: peer.into(),
            sealed,
            settings: call.settings.to_string(),
            seconds: elapsed.as_millis() as f64 / 1_000.0,
            packets: call.heard.packets + call.heard.lost,
            lost: call.heard.lost,
            recovered: call.heard.recovered,
            concealed: call.heard.concealed + call.heard.stalled,
            sent: call.sent,
            lost_by_peer: call.lost_by_peer,
            delay_ms: call.delay.map(|delay| milliseconds(delay + latency)),
            round_trip_ms: call.round_trip.map(milliseconds),
            drift_ppm: call.drift_ppm,
            signal_dbm: call.signal_dbm,
            peer_signal_dbm: call.peer_signal_dbm,
            rekeys: call.rekeys,
            outages: call.outages,
            device_xruns: devices.iter().map(|device| device.xruns).sum(),
            devices_reopened: devices.iter().map(|device| device.reopened).sum(),
            dropped: dropped.map(u64::from).iter().sum(),
        }
    }

    /// Who, how secretly, and for how long.
    pub(super) fn heading(&self) -> String {
        let secrecy = secrecy(self.sealed);
        let seconds = self.seconds as u64;
        format!("{}, {secrecy}, {}:{:02}", printable(&self.peer), seconds / 60, seconds % 60)
    }

    /// How well the peer comes through.
    pub(super) fn quality(&self) -> String {
        format!("{}, delay {}", self.losses(), self.timing())
    }

    fn losses(&self) -> String {
        let loss = percent(self.lost.into(), self.packets.into());
        format!("loss {loss:.1} %, recovered {}, concealed {}", self.recovered, self.concealed)
    }

    fn timing(&self) -> String {
        let delay = self.delay_ms.map_or("-".into(), |delay| format!("{delay:.0} ms"));
        format!("{delay}, drift {:+} ppm", self.drift_ppm)
    }
}

pub(super) fn secrecy(sealed: bool) -> &'static str {
    if sealed { "sealed" } else { "NOT ENCRYPTED" }
}

fn milliseconds(time: Duration) -> f64 {
    time.as_micros() as f64 / 1_000.0
}

impl Summary {
    pub(super) fn new(figures: Figures, ended: End, recording: Option<PathBuf>) -> Self {
        let recording = recording.map(|path| path.display().to_string());
        Self { figures, ended, recording }
    }

    /// Fails unless one end hung up.
    pub(crate) fn check(&self) -> Result<()> {
        let Self { figures: Figures { peer, .. }, ended, .. } = self;
        ensure!(
            matches!(ended, End::HungUp | End::PeerHungUp),
            "the call with {peer} broke off: {ended}; check the link with `gaussip ping`"
        );
        Ok(())
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { figures, ended, recording } = self;
        writeln!(f, "Call with {}: {ended}", figures.heading())?;
        writeln!(f, "  Heard {} packets: {}", figures.packets, figures.losses())?;
        let loss = percent(figures.lost_by_peer.into(), figures.sent.into());
        writeln!(f, "  Sent {} packets: loss {loss:.1} %", figures.sent)?;
        writeln!(f, "  Delay {}", figures.timing())?;
        let incidents = [
            ("Outages", u64::from(figures.outages)),
            ("Foreign, damaged or replayed frames dropped", figures.dropped),
            ("Device overruns and underruns", figures.device_xruns.into()),
            ("Devices reopened", figures.devices_reopened.into()),
        ];
        for (what, count) in incidents.iter().filter(|(_, count)| *count > 0) {
            writeln!(f, "  {what}: {count}")?;
        }
        recording.iter().try_for_each(|path| writeln!(f, "  Recorded in {}", printable(path)))
    }
}
