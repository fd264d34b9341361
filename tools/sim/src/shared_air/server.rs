//! The process that holds the air.

use std::io::{self, ErrorKind};
use std::os::unix::net::{UnixListener, UnixStream};
use std::thread;
use std::time::{Duration, Instant};

use gaussip_mac::{Radio, RadioEvent};
use gaussip_mrf24j40::Config;
use gaussip_mrf24j40::model::{Driver, Setup};

use super::{Outcome, Reply, Request, receive, send};
use crate::air::{Air, ChipId, Place};

/// The longest step of time, and so the longest that a newcomer waits to be let in.
const LONGEST_STEP: Duration = Duration::from_millis(5);

/// Radios stand in a row of this many places, a metre apart.
const PLACES: usize = 8;

struct Guest {
    stream: UnixStream,
    chip: ChipId,
    radio: Driver,
    /// `None` while it is the guest's turn to speak.
    waits_until: Option<Duration>,
}

/// Gives each client of `listener` a radio on `air`, until `should_stop` says so.
pub fn serve(
    listener: &UnixListener,
    mut air: Air,
    should_stop: impl Fn() -> bool,
) -> io::Result<()> {
    listener.set_nonblocking(true)?;
    let mut start = Instant::now();
    let mut guests: Vec<Guest> = Vec::new();
    // The chips of those who left serve those who come.
    let mut spare = Vec::new();
    while !should_stop() {
        match listener.accept() {
            Ok((stream, _)) => {
                stream.set_nonblocking(false)?;
                let place = Place::at((guests.len() % PLACES) as f32);
                let chip = spare.pop().unwrap_or_else(|| air.add_chip(Setup::default(), place));
                let radio = air.handle(chip).driver(Config::default());
                guests.push(Guest { stream, chip, radio, waits_until: None });
            }
            Err(error) if error.kind() == ErrorKind::WouldBlock => {}
            Err(error) => return Err(error),
        }
        let gone = guests.extract_if(.., |guest| guest.take_turn(&air).is_err());
        spare.extend(gone.map(|guest| guest.chip));

        let wakes = guests.iter().filter_map(|guest| guest.wake_at(&air));
        let next = wakes.chain(air.next_event()).fold(air.now() + LONGEST_STEP, Duration::min);
        thread::sleep(next.saturating_sub(start.elapsed()));
        // Time that was lost is not made up for: the guests' other threads could not keep pace.
        start += start.elapsed().saturating_sub(next + LONGEST_STEP);
        air.advance_to(next);
    }
    Ok(())
}

impl Guest {
    fn wake_at(&self, air: &Air) -> Option<Duration> {
        let chip = air.chip(self.chip);
        self.waits_until.map(|until| chip.interrupt_since().unwrap_or(until).max(chip.now()))
    }

    /// Ends the guest's wait if it is over, and serves the guest until it waits again.
    fn take_turn(&mut self, air: &Air) -> io::Result<()> {
        match self.wake_at(air) {
            Some(at) if at > air.now() => return Ok(()),
            Some(_) => {
                let interrupt = air.chip(self.chip).interrupt_since();
                self.reply(air, interrupt.map_or(Outcome::Done, Outcome::Interrupt))?;
            }
            None => {}
        }
        loop {
            let radio = &mut self.radio;
            let done = |()| Outcome::Done;
            let outcome = match receive(&self.stream)? {
                Request::Wait(until) => {
                    self.waits_until = Some(until);
                    return Ok(());
                }
                Request::Restart => Radio::restart(radio).map(done),
                Request::Tune(channel) => Radio::tune(radio, channel).map(done),
                Request::Load(frame) => Radio::load(radio, &frame).map(done),
                Request::Trigger => Radio::trigger(radio).map(done),
                Request::Check => Radio::check(radio).map(done),
                Request::Energy => Radio::energy(radio).map(Outcome::Energy),
                Request::Poll => Radio::poll(radio).map(|event| match event {
                    None => Outcome::Done,
                    Some(RadioEvent::Sent) => Outcome::Sent,
                    Some(RadioEvent::Received(reception)) => Outcome::Received(reception),
                }),
            };
            self.reply(air, outcome.unwrap_or(Outcome::Failed))?;
        }
    }

    fn reply(&self, air: &Air, outcome: Outcome) -> io::Result<()> {
        send(&self.stream, &Reply { now: air.chip(self.chip).now(), outcome })
    }
}
