//! The very build that goes on a board, in a QEMU that has no FPGA.

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};

use crate::Parts;
use crate::program::Running;
use crate::qemu::Qemu;

/// A slow processor, so that the watchdog's seconds take few instructions.
const ICOUNT_SHIFT: u32 = 8;
const PATIENCE: Duration = Duration::from_secs(120);

pub(super) fn board_build(parts: &Parts) -> Result<()> {
    let power_on = || Qemu::start(&parts.board_firmware, &parts.folder, ICOUNT_SHIFT, &[]);
    let board = |qemu: &Qemu, command: &str| {
        Running::start(parts, &format!("board {command} --port {}", qemu.port))?.wait()
    };

    let qemu = power_on()?;
    board(&qemu, "status")?.printed("the FPGA holds no design")?;
    board(&qemu, "selftest")?.failed_with("the FPGA holds no design")?;
    board(&qemu, "set --input line --channel 20")?.succeeded()?;
    board(&qemu, "set --profile classic --delay 22")?.failed_with("delay of 22 ms")?;

    for (failure, reason) in [("panic", "the console asked for it"), ("hang", "the main loop hung")]
    {
        board(&qemu, &format!("restart --by {failure}"))?.succeeded()?;
        // A board loses what it is sent while it is down.
        let start = Instant::now();
        while !board(&qemu, "status --json --timeout 1")?.json().is_ok_and(|status| {
            status["last_crash"]["reason"].as_str().is_some_and(|found| found.contains(reason))
        }) {
            ensure!(start.elapsed() < PATIENCE, "the board never told of its {failure}");
        }
        board(&qemu, "log")?.printed(reason)?;
    }

    drop(qemu);
    let status = board(&power_on()?, "status --json")?.json()?;
    ensure!(status["settings"]["channel"] == 20, "the settings did not outlast the power");
    ensure!(status["last_crash"]["count"] == 2, "the crashes did not outlast the power");
    Ok(())
}
