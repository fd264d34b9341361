//! `gaussip call`.

use std::time::Duration;

use anyhow::Result;
use gaussip::args::within;

use crate::phone::{CallOptions, Destination, Route};

/// Call a paired peer, and talk until either end hangs up or the input ends
#[derive(clap::Args)]
#[command(after_help = "Examples:
  gaussip call bob
  gaussip call bob 192.0.2.7 --headphones
  gaussip call bob --input song.flac --profile music --bitrate 72
  gaussip call bob --input device:array --talker loudest
  gaussip call bob --input question.wav --output answer.wav --json

During a call at a terminal, m mutes and q hangs up.")]
pub(crate) struct Args {
    #[command(flatten)]
    destination: Destination,

    /// Hang up after this long
    #[arg(long, value_name = "SECONDS", value_parser = within(0.0..=1e9, "seconds"))]
    duration: Option<f64>,

    #[command(flatten)]
    options: CallOptions,
}

pub(crate) fn run(Args { destination, duration, options }: Args) -> Result<()> {
    let plan = options.plan()?;
    let Route { link, contacts, dialler } = destination.find()?;
    let mut phone = options.phone(link, contacts, |config| dialler.configure(config))?;
    let summary = dialler.call(&mut phone, plan, duration.map(Duration::from_secs_f64), |_| Ok(()));
    let printed = summary.and_then(|summary| options.json.print(&summary).and(summary.check()));
    phone.finish().and(printed)
}
