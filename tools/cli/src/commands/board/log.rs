//! `gaussip board log`.

use std::io::Write;

use anyhow::Result;
use gaussip::output::Results;
use gaussip::serial::Board;
use gaussip_console::{Reply, Request};

use super::{POLL_PERIOD, status::last_crash};

/// Print the board's last crash, and what it has done since it started
#[derive(clap::Args)]
pub(super) struct Args {
    /// Keep printing until Ctrl-C
    #[arg(long, short)]
    follow: bool,
}

pub(super) fn run(board: &mut Board, args: &Args) -> Result<()> {
    if let Some(crash) = last_crash(board)? {
        writeln!(Results, "last crash (of {}): {}", crash.count, crash.reason)?;
    }
    let (mut from, mut uptime_ms) = (0, 0);
    loop {
        if let Reply::Log(Some(line)) = board.request(Request::Log { from })? {
            if line.number > from {
                writeln!(Results, "({} lines are no longer kept)", line.number - from)?;
            }
            writeln!(Results, "{:10.3}  {}", line.time.as_secs_f64(), line.text)?;
            from = line.number.saturating_add(1);
        } else if args.follow {
            std::thread::sleep(POLL_PERIOD);
            let before = std::mem::replace(&mut uptime_ms, board.status()?.uptime_ms);
            if uptime_ms < before {
                // It has restarted, and numbers its lines from zero again.
                from = 0;
            }
        } else {
            return Ok(());
        }
    }
}
