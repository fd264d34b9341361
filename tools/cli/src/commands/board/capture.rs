//! `gaussip board capture`.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::Result;
use gaussip::args::{Force, within};
use gaussip::serial::Board;
use gaussip::tap::Tap;
use gaussip::{clock, interrupt, note};
use gaussip_console::{Event, LEASE, Request};
use gaussip_mac::{Traffic, TrafficKind};
use gaussip_node::{Event as NodeEvent, Medium, Settings};

use super::POLL_PERIOD;

/// Record the frames that the board sends and hears, until Ctrl-C
#[derive(clap::Args)]
pub(super) struct Args {
    /// The capture, for `gaussip inspect` or Wireshark; `-` for standard output
    #[arg(value_name = "FILE.pcapng")]
    output: PathBuf,

    /// Write the keys of calls that begin meanwhile; only debug firmware gives them out
    #[arg(long, value_name = "FILE")]
    keylog: Option<PathBuf>,

    /// Stop after this many frames
    #[arg(long, value_name = "N", value_parser = within(1..=u64::MAX, "frames"))]
    count: Option<u64>,

    #[command(flatten)]
    force: Force,
}

pub(super) fn run(board: &mut Board, args: &Args) -> Result<()> {
    let (capture, keylog) = (Some(&*args.output), args.keylog.as_deref());
    let mut tap = Tap::create(capture, keylog, Medium::Radio { pinned: None }, args.force, &[])?;
    let uptime = Duration::from_millis(board.status()?.uptime_ms);
    let origin = clock::since_1970(clock::now()).saturating_sub(uptime);
    board.request(Request::Capture { keys: keylog.is_some() })?;
    interrupt::defer();
    note!("Recording; Ctrl-C stops.");

    // What was recorded is kept even if the board goes away.
    let frames = record(board, args, origin, &mut tap);
    tap.finish()?;
    note!("{} frames recorded; {} lost on the serial line.", frames?, board.lost_events());
    Ok(())
}

/// Returns the number of frames. `origin` is when the board started.
fn record(board: &mut Board, args: &Args, origin: Duration, tap: &mut Tap) -> Result<u64> {
    let (mut frames, mut renewed, mut call) = (0, Instant::now(), None);
    while !interrupt::requested() && args.count.is_none_or(|count| frames < count) {
        match board.next_event(POLL_PERIOD)? {
            Some(Event::Traffic(traffic)) => {
                frames += u64::from(!matches!(traffic.kind, TrafficKind::Energy(_)));
                tap.handle_traffic(&Traffic {
                    end: traffic.end.saturating_add(origin),
                    ..traffic
                })?;
            }
            // Each renewal repeats the settings.
            Some(Event::Call(settings)) if call.as_ref() != Some(&settings) => {
                let plan = call.insert(settings).to_string().parse::<Settings>()?.plan()?;
                tap.handle_event(&NodeEvent::Connected { peer: 0, plan, is_caller: false })?;
            }
            Some(Event::KeyLog(line)) => {
                tap.handle_event(&NodeEvent::KeyLog(line.to_string().parse()?))?
            }
            Some(Event::Call(_) | Event::Beat { .. }) | None => {}
        }
        if renewed.elapsed() > LEASE / 3 {
            board.request(Request::Capture { keys: args.keylog.is_some() })?;
            renewed = Instant::now();
        }
    }
    Ok(frames)
}
