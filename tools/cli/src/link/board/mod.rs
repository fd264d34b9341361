//! A board on USB that lends its radio. It keeps the slots, so the serial line may be uneven.

mod offset;

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use gaussip_console::{ClientError, Event, Fault, LEASE, RadioFigures, Request};
use gaussip_mac::{Channel, Command, TICK, Traffic};
use gaussip_node::{Config, Medium};

use self::offset::Offset;
use super::Link;
use crate::serial::{Board, USUAL_TIMEOUT};
use crate::{clock, note};

/// What a command needs to reach the radio: USB, two frames on the line, and the board's main loop.
const OUTWARD: Duration = Duration::from_millis(6);

/// Beats that are timed before the link is used: several periods of a USB chip's latency timer.
const TRIAL_BEATS: usize = 50;

/// An emulated board is slow, and shares its processor.
const EMULATED_TIMEOUT: Duration = Duration::from_secs(120);

/// The value of `--radio board:`.
#[derive(Clone, Debug, PartialEq)]
pub struct BoardPort {
    port: String,
    /// The board does not run in real time, so this program follows its clock.
    is_emulated: bool,
}

impl From<&str> for BoardPort {
    fn from(text: &str) -> Self {
        let port = text.strip_suffix(",emulated");
        Self { port: port.unwrap_or(text).into(), is_emulated: port.is_some() }
    }
}

struct BoardLink {
    loan: Loan,
    pinned: Option<Channel>,
    offset: Offset,
    /// What came early, and waits for its time on this program's clock.
    early: VecDeque<Traffic>,
    next_command: u16,
}

pub(super) fn open(port: &BoardPort, pinned: Option<Channel>) -> Result<Box<dyn Link>> {
    let mut loan = Loan::take(port)?;
    let mut trial = Vec::new();
    while trial.len() < TRIAL_BEATS {
        if let Some(Event::Beat { now, .. }) = loan.next_event(TICK)? {
            trial.push((now, clock::now()));
        }
    }
    ensure!(loan.radio_works, "{}: {}", port.port, Fault::Radio);
    let offset = Offset::new(&trial);
    Ok(Box::new(BoardLink { loan, pinned, offset, early: VecDeque::new(), next_command: 0 }))
}

impl Link for BoardLink {
    fn config(&self, _recording: bool) -> Config {
        let mut config = Config::new(Medium::Radio { pinned: self.pinned });
        config.timing.send_lead += self.offset.lag() + OUTWARD;
        config
    }

    fn place(&self) -> String {
        format!("the radio of the board at {}", self.loan.board.port())
    }

    fn submit(&mut self, command: Command) -> Result<Option<Traffic>> {
        let number = self.next_command;
        self.next_command = number.wrapping_add(1);
        let command = Command { at: self.offset.on_board(command.at), ..command };
        self.loan.board.post(Request::Radio { number, command }).map(|()| None)
    }

    fn wait(&mut self, until: Duration) -> Result<Option<Traffic>> {
        loop {
            // What has arrived comes first: a frame must not be given up while it is in a buffer.
            let due = self.early.front().map_or(until, |traffic| traffic.end.min(until));
            match self.loan.next_event(due.saturating_sub(clock::now()).min(TICK))? {
                Some(Event::Beat { now, .. }) => self.offset.observe(now, clock::now()),
                Some(Event::Traffic(traffic)) => {
                    self.early.push_back(Traffic { end: self.offset.here(traffic.end), ..traffic });
                }
                None if clock::now() >= due => {
                    return Ok(self.early.pop_front_if(|traffic| traffic.end <= clock::now()));
                }
                _ => {}
            }
        }
    }

    fn trouble(&self) -> Option<String> {
        (!self.loan.radio_works).then(|| Fault::Radio.to_string())
    }
}

/// The last frames of a call or a pairing may still be waiting for their slots.
impl Drop for BoardLink {
    fn drop(&mut self) {
        let until = clock::now() + OUTWARD + 2 * TICK;
        while clock::now() < until && self.wait(until).is_ok() {}
        let RadioFigures { missed_slots, lost_commands, .. } = self.loan.figures;
        let lost_frames = self.loan.board.lost_events();
        if lost_frames > 0 || lost_commands > 0 || missed_slots > 0 {
            note!(
                "Lost on the serial line, not on the air: {lost_frames} from the board, \
                 {lost_commands} to it, and {missed_slots} that came too late for their slots."
            );
        }
    }
}

/// Keeps the board lending its radio, and notices when it stops.
struct Loan {
    board: Board,
    timeout: Duration,
    renewed_at: Duration,
    /// The board's clock at its last beat, and how long the next has been awaited.
    beat: Option<Duration>,
    silence: Duration,
    is_emulated: bool,
    radio_works: bool,
    figures: RadioFigures,
}

impl Loan {
    fn take(&BoardPort { ref port, is_emulated }: &BoardPort) -> Result<Self> {
        let timeout = if is_emulated { EMULATED_TIMEOUT } else { USUAL_TIMEOUT };
        let mut board = Board::open(port, timeout)?;
        // A program that was killed leaves its loan, and that loan's counts, behind.
        board.request(Request::LendRadio(false))?;
        board.forget_events();
        board.request(Request::LendRadio(true))?;
        Ok(Self {
            board,
            timeout,
            renewed_at: clock::now(),
            beat: None,
            silence: Duration::ZERO,
            is_emulated,
            radio_works: true,
            figures: RadioFigures::default(),
        })
    }

    fn next_event(&mut self, patience: Duration) -> Result<Option<Event>> {
        if clock::now() >= self.renewed_at + LEASE / 6 {
            self.board.post(Request::LendRadio(true))?;
            self.renewed_at = clock::now();
        }
        let (start, event) = (Instant::now(), self.board.next_event(patience)?);
        // Only waiting counts, so a program that was suspended does not blame the board.
        self.silence += start.elapsed().min(2 * TICK);
        let port = self.board.port();
        if let Some(Event::Beat { now, works, figures }) = event {
            let before = self.beat.replace(now).unwrap_or(now);
            ensure!(now >= before, "{port}: the board restarted; `gaussip board log` says why");
            if self.is_emulated {
                clock::steer(clock::now() + (now - before));
            }
            (self.silence, self.radio_works, self.figures) = (Duration::ZERO, works, figures);
        }
        ensure!(self.silence < self.timeout, "{port}: {}", ClientError::Silent);
        Ok(event)
    }
}

impl Drop for Loan {
    fn drop(&mut self) {
        // If the board has gone, the lease runs out by itself.
        let _ = self.board.post(Request::LendRadio(false));
    }
}
