//! Two boards on one air, in one order of time.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;
use std::time::Duration;

use anyhow::{Result, ensure};
use gaussip_fabric_sim::{Board, Setup};
use gaussip_mac::FrameBuffer;
use gaussip_sim::air::{Air, Loss, Place};
use serde_json::Value;

use crate::Parts;
use crate::guest::Guest;
use crate::program::{Ended, Running};

/// The boards' names, in commands and as folders.
pub(crate) const NAMES: [&str; 2] = ["A", "B"];

/// The audio clocks are 50 ppm off the bus clocks, in opposite directions.
const MCLK_HZ: [f64; 2] = [12_288_614.0, 12_287_386.0];
const METRES_APART: f32 = 5.0;

/// Neither board runs further ahead of the other; a frame takes longer to reach the air.
const LOCKSTEP: Duration = Duration::from_micros(100);
/// How much time passes between looks at a program that is running.
const GLANCE: Duration = Duration::from_millis(1);
/// No command takes this much of the boards' time.
const LONGEST_COMMAND: Duration = Duration::from_secs(15);
/// Longer than a board takes to start.
const START_TIME: Duration = Duration::from_millis(110);
/// Longer than the firmware takes to notice a button.
const PRESS: Duration = Duration::from_millis(25);

pub(crate) struct Rig<'a> {
    parts: &'a Parts,
    pub(crate) guests: [Guest; 2],
    air: Air,
    /// Every frame that was on the air.
    pub(crate) frames: Rc<RefCell<Vec<FrameBuffer>>>,
}

impl<'a> Rig<'a> {
    /// Switches both boards on. Their flash is as an earlier rig in the same folder left it.
    pub(crate) fn power_on(parts: &'a Parts) -> Result<Self> {
        Self::with_radios(parts, [true; 2])
    }

    pub(crate) fn with_radios(parts: &'a Parts, plugged: [bool; 2]) -> Result<Self> {
        let mut air = Air::new(1);
        let frames = Rc::new(RefCell::new(Vec::new()));
        let seen = Rc::clone(&frames);
        air.add_hook(move |delivery| seen.borrow_mut().push(delivery.transmission.frame.clone()));
        let mut start = |index: usize| {
            let usual = Setup::default();
            let (seed, dna) = (index as u16, usual.dna + index as u64);
            let board = Board::new(Setup { seed, dna, mclk_hz: MCLK_HZ[index], ..usual });
            if plugged[index] {
                let chip = air.add_chip(Default::default(), Place::at(METRES_APART * index as f32));
                board.plug_radio(air.handle(chip).clone());
            }
            Guest::start(&parts.cosim_firmware, &parts.folder.join(NAMES[index]), board)
        };
        let guests = [start(0)?, start(1)?];
        let mut rig = Self { parts, guests, air, frames };
        rig.run_for(START_TIME)?;
        Ok(rig)
    }

    /// From now on, each direction loses frames as `loss` does.
    pub(crate) fn lose(&mut self, loss: Loss) {
        let mut directions = BTreeMap::new();
        self.air.add_hook(move |delivery| {
            if directions.entry(delivery.receiver).or_insert_with(|| loss.clone()).next_is_lost() {
                delivery.heard = None;
            }
        });
    }

    pub(crate) fn now(&self) -> Duration {
        self.air.now()
    }

    pub(crate) fn board(&self, index: usize) -> &Board {
        &self.guests[index].board
    }

    /// What a board's left ear has heard since the last call of this.
    pub(crate) fn take_headphones(&self, index: usize) -> Vec<i16> {
        self.board(index).audio_chip().take_headphones().into_iter().map(|[left, _]| left).collect()
    }

    pub(crate) fn run_for(&mut self, span: Duration) -> Result<()> {
        let end = self.now() + span;
        while self.now() < end {
            let first = usize::from(self.guests[1].due < self.guests[0].due);
            let due = self.guests[first].due;
            let time = due.min(end).min(self.now() + LOCKSTEP);
            self.guests.iter().for_each(|guest| guest.board.run_until(time));
            self.air.advance_to(time);
            if time == due {
                self.guests[first].step()?;
            }
        }
        self.air.assert_no_violations();
        Ok(())
    }

    /// Runs until `is_done`, which must come within `limit` of the boards' time.
    pub(crate) fn run_until(
        &mut self,
        what: &str,
        limit: Duration,
        mut is_done: impl FnMut(&Self) -> Result<bool>,
    ) -> Result<()> {
        let deadline = self.now() + limit;
        while !is_done(self)? {
            ensure!(self.now() < deadline, "waited {limit:?} in vain for {what}");
            self.run_for(GLANCE)?;
        }
        Ok(())
    }

    /// Waits until a board that was told to restart has done so.
    pub(crate) fn await_restart(&mut self, index: usize, starts_before: u32) -> Result<()> {
        self.run_until("a restart", LONGEST_COMMAND, |rig| {
            Ok(rig.guests[index].starts > starts_before)
        })?;
        self.run_for(START_TIME)
    }

    /// Presses and releases buttons, with all switches off.
    pub(crate) fn press(&mut self, index: usize, buttons: u8) -> Result<()> {
        for held in [buttons, 0] {
            self.board(index).set_panel(held, 0);
            self.run_for(PRESS)?;
        }
        Ok(())
    }

    /// Starts `gaussip`. Among the arguments, the boards' names stand for their ports.
    pub(crate) fn spawn(&self, arguments: &str) -> Result<Running> {
        let words = arguments.split(' ').map(|word| {
            let port = word.trim_start_matches("board:").trim_end_matches(",emulated");
            let board = NAMES.iter().position(|&name| name == port);
            board.map_or(word.into(), |index| {
                word.replace(NAMES[index], &self.guests[index].qemu.port)
            })
        });
        Running::start(self.parts, &words.collect::<Vec<String>>().join(" "))
    }

    /// Lets the boards run until the program ends.
    pub(crate) fn finish(&mut self, mut running: Running) -> Result<Ended> {
        self.run_until("the program to end", LONGEST_COMMAND, |_| running.has_ended())?;
        running.wait()
    }

    pub(crate) fn gaussip(&mut self, arguments: &str) -> Result<Ended> {
        self.finish(self.spawn(arguments)?)
    }

    /// Runs `gaussip board COMMAND` on each board, and requires success.
    pub(crate) fn on_both(&mut self, command: &str) -> Result<()> {
        NAMES.iter().try_for_each(|name| {
            self.gaussip(&format!("board {command} --port {name}"))?.succeeded().map(drop)
        })
    }

    pub(crate) fn status(&mut self, index: usize) -> Result<Value> {
        self.gaussip(&format!("board status --json --port {}", NAMES[index]))?.json()
    }
}
