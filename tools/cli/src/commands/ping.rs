//! `gaussip ping`.

use std::fmt;
use std::io::Write;
use std::time::Duration;

use anyhow::Result;
use gaussip::args::{Json, secrecy, within};
use gaussip::output::Results;
use gaussip::tap::Tap;
use gaussip::terminal::printable;
use gaussip_inspect::text::percent;
use gaussip_node::{Config, Settings};
use serde::Serialize;

use crate::phone::{Destination, Figures, Phone, Route, Sound};

/// Measure the loss each way and the round trip to a listening peer, without ringing it
#[derive(clap::Args)]
#[command(after_help = "Examples:
  gaussip ping bob
  gaussip ping bob --duration 60 --json")]
pub(crate) struct Args {
    #[command(flatten)]
    destination: Destination,

    /// How long to measure, at 100 packets a second each way
    #[arg(long, value_name = "SECONDS", default_value_t = 3.0, value_parser = within(0.5..=1e9, "seconds"))]
    duration: f64,

    /// Reach a peer that listens with --plaintext
    #[arg(long)]
    plaintext: bool,

    #[command(flatten)]
    json: Json,
}

/// The link so far. `signal_dbm` is measured here, and `peer_signal_dbm` by the peer.
#[derive(Serialize)]
struct Measurement {
    peer: String,
    sent: u32,
    lost_by_peer: u32,
    packets: u32,
    lost: u32,
    round_trip_ms: Option<f64>,
    signal_dbm: Option<i8>,
    peer_signal_dbm: Option<i8>,
}

pub(crate) fn run(args: Args) -> Result<()> {
    let plan = Settings { probe: true, ..Settings::default() }.plan()?;
    let Route { link, contacts, dialler } = args.destination.find()?;
    let config =
        Config { secrecy: secrecy(args.plaintext), ..dialler.configure(link.config(false)) };
    let mut phone = Phone::new(link, config, contacts, Sound::default(), Tap::default())?;

    let each_second = |figures: Figures| {
        if !args.json.json {
            writeln!(Results, "{}", Measurement::from(figures))?;
        }
        Ok(())
    };
    let duration = Duration::from_secs_f64(args.duration);
    let summary = dialler.call(&mut phone, plan, Some(duration), each_second)?;
    phone.finish()?;
    args.json.print(&Measurement::from(summary.figures.clone()))?;
    summary.check()
}

impl From<Figures> for Measurement {
    fn from(figures: Figures) -> Self {
        let Figures { peer, sent, lost_by_peer, packets, lost, round_trip_ms, .. } = figures;
        let Figures { signal_dbm, peer_signal_dbm, .. } = figures;
        Self { peer, sent, lost_by_peer, packets, lost, round_trip_ms, signal_dbm, peer_signal_dbm }
    }
}

impl fmt::Display for Measurement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:", printable(&self.peer))?;
        for (way, lost, packets, signal_dbm) in [
            ("out", self.lost_by_peer, self.sent, self.peer_signal_dbm),
            ("back", self.lost, self.packets, self.signal_dbm),
        ] {
            write!(f, " {way} {:.1} % lost of {packets}", percent(lost.into(), packets.into()))?;
            signal_dbm.iter().try_for_each(|dbm| write!(f, " at {dbm} dBm"))?;
            write!(f, ",")?;
        }
        match self.round_trip_ms {
            Some(ms) => write!(f, " round trip {ms:.1} ms"),
            None => write!(f, " round trip unknown"),
        }
    }
}
