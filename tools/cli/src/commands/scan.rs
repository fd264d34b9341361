//! `gaussip scan`.

use std::fmt;
use std::time::Duration;

use anyhow::{Result, ensure};
use gaussip::args::{Json, within};
use gaussip::link::{RADIO_HELP, RadioChoice};
use gaussip::{clock, terminal};
use gaussip_mac::agility::BUSY_DBM;
use gaussip_mac::{Action, Channel, Command, Traffic, TrafficKind};
use serde::Serialize;

/// Readings are ordered this many at a time, and this far apart.
const BATCH: u32 = 4;
const SPACING: Duration = Duration::from_millis(1);

/// What the radio reads on an empty channel, and what each block of a bar adds to it.
const FLOOR_DBM: i8 = -90;
const DB_PER_BLOCK: u8 = 2;

/// Show how busy each radio channel is
#[derive(clap::Args)]
#[command(after_help = "Examples:
  gaussip scan --radio spi:/dev/spidev0.0
  gaussip scan --radio spi:/dev/spidev0.0 --duration 30 --json")]
pub(crate) struct Args {
    #[arg(long, help = RADIO_HELP)]
    radio: RadioChoice,

    /// How long to measure
    #[arg(long, value_name = "SECONDS", default_value_t = 3, value_parser = within(1..=3_600u64, "seconds"))]
    duration: u64,

    #[command(flatten)]
    json: Json,
}

#[derive(Serialize)]
struct Survey {
    channels: Vec<Readings>,
}

#[derive(Serialize)]
struct Readings {
    channel: Channel,
    readings: u32,
    /// Readings of a level that would harm a call.
    busy: u32,
    peak_dbm: i8,
}

pub(crate) fn run(args: Args) -> Result<()> {
    let mut link = args.radio.open(None)?;
    let lead = link.config(false).timing.send_lead;
    let empty = |channel| Readings { channel, readings: 0, busy: 0, peak_dbm: FLOOR_DBM };
    let mut survey = Survey { channels: Channel::all().map(empty).collect() };
    let progress = terminal::progress("Scanning", Some(args.duration * 1_000));

    let start = clock::now();
    let mut channels = Channel::all().cycle();
    while clock::now() < start + Duration::from_secs(args.duration) {
        let first = clock::now() + lead;
        for (index, channel) in (0..BATCH).zip(&mut channels) {
            link.submit(Command { at: first + SPACING * index, channel, action: Action::Measure })?;
        }
        while clock::now() < first + SPACING * BATCH {
            if let Some(Traffic { channel, kind: TrafficKind::Energy(dbm), .. }) =
                link.wait(first + SPACING * BATCH)?
            {
                let counts = &mut survey.channels[channel.index()];
                counts.readings += 1;
                counts.busy += u32::from(dbm > BUSY_DBM);
                counts.peak_dbm = counts.peak_dbm.max(dbm);
            }
        }
        progress.set_position((clock::now() - start).as_millis() as u64);
    }
    drop(progress);
    ensure!(
        survey.channels.iter().all(|counts| counts.readings > 0),
        "the radio gave no readings: {}",
        link.trouble().unwrap_or_else(|| "this machine is too busy to keep its times".into())
    );
    args.json.print(&survey)
}

impl fmt::Display for Survey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "Channel   MHz   Busy     Peak")?;
        for &Readings { channel, readings, busy, peak_dbm } in &self.channels {
            let (number, mhz) = (channel.number(), channel.frequency_mhz());
            let percent = (100 * busy).div_ceil(readings);
            let bar = "█".repeat((peak_dbm.abs_diff(FLOOR_DBM) / DB_PER_BLOCK).into());
            writeln!(f, "{number:>7}  {mhz}  {percent:>3} %  {peak_dbm:>3} dBm  {bar}")?;
        }
        Ok(())
    }
}
