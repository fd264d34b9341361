//! `gaussip board status` and `list`.

use std::fmt::{self, Display};

use anyhow::Result;
use gaussip::args::Json;
use gaussip::serial::{self, Board};
use gaussip_console::{
    CallFigures, Crash, Fault, LinkState, RadioFigures, Reply, Request, Settings, Status, Usage,
};
use serde::Serialize;

use super::Connection;
use super::set::Shown;

pub(super) fn show(board: &mut Board, json: Json) -> Result<()> {
    let status = board.status()?;
    // A flash that cannot be read is among the faults.
    let crash = last_crash(board).ok().flatten();
    json.print(&Report::new(board.port(), status, crash))
}

pub(super) fn list(connection: &Connection, json: Json) -> Result<()> {
    let ports = connection.port.clone().map_or_else(serial::likely_ports, |port| Ok(vec![port]))?;
    let boards = ports.into_iter().map(|port| {
        match connection.open_at(&port).and_then(|mut board| board.status()) {
            Ok(status) => Entry::Board(Box::new(Report::new(&port, status, None))),
            Err(error) => Entry::Unreachable { port, error: format!("{error:#}") },
        }
    });
    json.print(&List { boards: boards.collect() })
}

pub(super) fn last_crash(board: &mut Board) -> Result<Option<Crash>> {
    Ok(match board.request(Request::LastCrash)? {
        Reply::Crash(crash) => crash,
        _ => None,
    })
}

#[derive(Serialize)]
struct Report {
    port: String,
    firmware: String,
    debug_build: bool,
    dna: Option<String>,
    uptime_ms: u64,
    state: LinkState,
    faults: Vec<String>,
    fingerprint: Option<String>,
    settings: Settings,
    call: Option<CallFigures>,
    radio: RadioFigures,
    usage: Usage,
    bad_console_frames: u32,
    last_crash: Option<Crash>,
}

impl Report {
    fn new(port: &str, status: Status, last_crash: Option<Crash>) -> Self {
        Self {
            port: port.into(),
            firmware: status.version.to_string(),
            debug_build: status.debug_build,
            dna: status.dna.map(|dna| format!("{dna:015x}")),
            uptime_ms: status.uptime_ms,
            state: status.state,
            faults: status.faults.iter().map(Fault::to_string).collect(),
            fingerprint: status.pairing.map(|fingerprint| fingerprint.to_string()),
            settings: status.settings,
            call: status.call,
            radio: status.radio,
            usage: status.usage,
            bad_console_frames: status.bad_console_frames,
            last_crash,
        }
    }

    fn state(&self) -> &'static str {
        match self.state {
            LinkState::Stopped => "stopped",
            LinkState::Listening => "waiting for a call",
            LinkState::Calling => "calling",
            LinkState::Connected if self.settings.plaintext => "in a call, NOT encrypted",
            LinkState::Connected => "in a sealed call",
            LinkState::Reconnecting => "looking for its peer",
            LinkState::Pairing => "pairing",
            LinkState::Lent => "serving as a PC's radio",
        }
    }
}

impl Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut row = |name: &str, value: &dyn Display| writeln!(f, "{name:<12}{value}");
        let debug = if self.debug_build { ", a DEBUG build that can give out keys" } else { "" };
        row("Board", &format!("{} on {}", self.dna.as_deref().unwrap_or("unknown"), self.port))?;
        row("Firmware", &format!("{}{debug}, up for {} s", self.firmware, self.uptime_ms / 1_000))?;
        row("State", &self.state())?;
        self.faults.iter().try_for_each(|fault| row("Fault", fault))?;
        row("Pairing", &self.fingerprint.as_deref().unwrap_or("none"))?;
        row("Settings", &Shown(self.settings))?;
        if let Some(call) = &self.call {
            row("Call", &link_summary(call))?;
            let CallFigures { recovered, concealed, audio_gaps, microphone_peak, .. } = call;
            let peak_db = 20.0 * (f64::from(*microphone_peak).max(1.0) / 32_768.0).log10();
            let frames = format!("{recovered} frames recovered, {concealed} concealed");
            row("Sound", &format!("{frames}, {audio_gaps} gaps; microphone at {peak_db:.0} dBFS"))?;
            call.talker_deg
                .iter()
                .try_for_each(|deg| row("Talker", &format!("at {deg} degrees")))?;
        }
        let RadioFigures { restarts, missed_slots, .. } = self.radio;
        row("Radio", &format!("{restarts} restarts, {missed_slots} missed slots"))?;
        let Usage { worst_tick_counts, worst_steering_counts, counts_per_ms, stack_bytes } =
            self.usage;
        let worst_ms = (f64::from(worst_tick_counts) + f64::from(worst_steering_counts))
            / f64::from(counts_per_ms);
        row(
            "Processor",
            &format!("at most {worst_ms:.2} ms in 10, and {stack_bytes} bytes of stack"),
        )?;
        if self.bad_console_frames > 0 {
            row("Console", &format!("{} damaged frames", self.bad_console_frames))?;
        }
        let crash = self.last_crash.as_ref();
        crash.map_or(Ok(()), |crash| {
            row("Last crash", &format!("{} (of {})", crash.reason, crash.count))
        })
    }
}

/// Channel, loss each way, signal and round trip.
pub(super) fn link_summary(call: &CallFigures) -> String {
    let expected = u64::from(call.received) + u64::from(call.lost);
    let mut parts = vec![
        format!("channel {}", call.channel),
        format!(
            "lost {} of {} out and {} of {expected} in",
            call.lost_by_peer, call.sent, call.lost
        ),
    ];
    parts.extend(call.signal_dbm.map(|dbm| format!("{dbm} dBm here")));
    parts.extend(call.peer_signal_dbm.map(|dbm| format!("{dbm} dBm there")));
    parts.extend(call.round_trip_us.map(|us| format!("round trip {:.1} ms", f64::from(us) / 1e3)));
    parts.join(", ")
}

#[derive(Serialize)]
struct List {
    boards: Vec<Entry>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Entry {
    Board(Box<Report>),
    Unreachable { port: String, error: String },
}

impl Display for List {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.boards.is_empty() {
            return writeln!(f, "No board is on USB. Use its PROG/UART socket, and switch it on.");
        }
        self.boards.iter().try_for_each(|entry| match entry {
            Entry::Unreachable { error, .. } => writeln!(f, "{error}"),
            Entry::Board(board) => {
                let state = board.faults.first().map_or(board.state(), String::as_str);
                writeln!(
                    f,
                    "{}: board {}, {state}",
                    board.port,
                    board.dna.as_deref().unwrap_or("unknown")
                )
            }
        })
    }
}
