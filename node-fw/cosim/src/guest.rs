//! One board: the firmware's register accesses, carried out on the Verilated gateware.
//!
//! The other end, and the format of the pipes, is `node-fw/zybo/src/bus/semihosted.rs`. The board's
//! time advances by the guest's instructions between accesses, and by the accesses themselves.

use std::fs::File;
use std::io::{BufReader, Read, Write};
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use gaussip_driver::{Bus, registers};
use gaussip_fabric_sim::Board;
use gaussip_mac::TICK;

use crate::qemu::Qemu;

/// An instruction takes 2 ns: a processor slower than the Zybo's 650 MHz at one a cycle.
const ICOUNT_SHIFT: u32 = 1;
/// QEMU's global timer runs at 100 MHz.
const COUNT: Duration = Duration::from_nanos(10);
pub(crate) const INSTRUCTIONS_PER_COUNT: u64 = COUNT.as_nanos() as u64 >> ICOUNT_SHIFT;

/// A guest that reads the clock again and again is waiting, and gets its answers this slowly.
const WAITING_STRIDE: Duration = Duration::from_micros(10);

#[derive(Clone, Copy, PartialEq)]
enum Access {
    Start,
    Read { offset: u32 },
    Write { offset: u32, value: u32 },
    Poll { offset: u32, busy: u32, reads: u32 },
}

pub(crate) struct Guest {
    pub(crate) board: Board,
    pub(crate) qemu: Qemu,
    requests: BufReader<File>,
    answers: File,
    /// The access that the guest waits in, and when it falls due.
    next: Access,
    pub(crate) due: Duration,
    timer: u32,
    /// How often the firmware has started.
    pub(crate) starts: u32,
    /// The time spent in accesses and in waits for the gateware, in this tick and at most.
    on_bus: Duration,
    pub(crate) most_on_bus: Duration,
}

impl Guest {
    pub(crate) fn start(firmware: &Path, folder: &Path, board: Board) -> Result<Self> {
        std::fs::create_dir_all(folder)?;
        let [requests, answers] = ["requests", "answers"].map(|name| folder.join(name));
        if !requests.exists() {
            ensure!(Command::new("mkfifo").args([&requests, &answers]).status()?.success());
        }
        let qemu = Qemu::start(firmware, folder, ICOUNT_SHIFT, &["-semihosting"])?;
        // Each waits for the guest to open its end, which it does in this order.
        let answers = File::options().write(true).open(answers)?;
        let requests = BufReader::new(File::open(requests)?);
        let (due, on_bus, most_on_bus) = Default::default();
        let next = Access::Start;
        let mut guest = Self {
            board,
            qemu,
            requests,
            answers,
            next,
            due,
            timer: 0,
            starts: 0,
            on_bus,
            most_on_bus,
        };
        guest.receive()?;
        Ok(guest)
    }

    /// Carries out the access that is due, or one read of a poll, and waits for the next.
    pub(crate) fn step(&mut self) -> Result<()> {
        let began = self.due;
        let answer = match &mut self.next {
            Access::Start => {
                // The boot loader configures the FPGA afresh.
                self.board.reset();
                self.starts += 1;
                None
            }
            Access::Write { offset, value } => {
                self.board.write(*offset, *value);
                None
            }
            Access::Read { offset } => Some(self.board.read(*offset)),
            Access::Poll { offset, busy, reads } => {
                let value = self.board.read(*offset);
                *reads = reads.saturating_sub(1);
                if value & *busy != 0 && *reads > 0 {
                    self.due = self.account(began);
                    return Ok(());
                }
                Some(value)
            }
        };
        self.account(began);
        if let Some(answer) = answer {
            self.answers.write_all(&answer.to_le_bytes())?;
        }
        self.receive()
    }

    /// Adds the access that `began` to its tick's time on the bus, and returns when it ended.
    fn account(&mut self, began: Duration) -> Duration {
        let now = self.board.now();
        self.on_bus += now.saturating_sub(began);
        self.most_on_bus = self.most_on_bus.max(self.on_bus);
        now
    }

    fn receive(&mut self) -> Result<()> {
        let mut words = [[0; 4]; 5];
        self.requests.read_exact(words.as_flattened_mut()).context("QEMU stopped; see qemu.log")?;
        let [operation, timer, offset, first, second] = words.map(u32::from_le_bytes);
        let access = match operation {
            0 => Access::Start,
            1 => Access::Read { offset },
            2 => Access::Write { offset, value: first },
            3 => Access::Poll { offset, busy: first, reads: second },
            _ => bail!("the firmware asked for operation {operation}"),
        };
        let counts = timer.wrapping_sub(std::mem::replace(&mut self.timer, timer));
        let computing = if access == Access::Start { Duration::ZERO } else { COUNT * counts };
        let is_waiting =
            access == self.next && access == Access::Read { offset: registers::TIME_LOW };
        let due =
            self.board.now() + computing + if is_waiting { WAITING_STRIDE } else { Duration::ZERO };
        if due.as_nanos() / TICK.as_nanos() != self.due.as_nanos() / TICK.as_nanos() {
            self.on_bus = Duration::ZERO;
        }
        if is_waiting {
            self.on_bus += WAITING_STRIDE;
        }
        (self.next, self.due) = (access, due);
        Ok(())
    }
}
