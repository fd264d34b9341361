//! Carries out timed commands on a [`Radio`], and restarts it when it fails.

use core::time::Duration;

use heapless::Vec;
use serde::{Deserialize, Serialize};

use crate::agility::BUSY_DBM;
use crate::{Channel, FrameBuffer, Radio, RadioEvent, Reception, air_time, fcs};

/// Commands that can wait: those of two ticks.
const QUEUE_LEN: usize = 6;

/// What is allowed for loading a frame beyond its bytes' time on the bus.
const LOAD_MARGIN: Duration = Duration::from_micros(10);

/// A slot that would start later than this is given up, as it would run into the peer's.
const SLOT_TOLERANCE: Duration = Duration::from_micros(700);

/// A radio that has not reported a frame as sent this long after its end has hung.
const SENT_TIMEOUT: Duration = Duration::from_millis(3);

/// A repeat that would start later than this is given up, as it would hold up the next slot.
const REPEAT_TOLERANCE: Duration = Duration::from_micros(100);

/// How often a radio that hears nothing is asked whether it still works.
const CHECK_PERIOD: Duration = Duration::from_millis(25);

/// How often a restart that failed is tried again.
const RETRY_PERIOD: Duration = Duration::from_millis(100);

/// Something for the radio to do.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Command {
    /// When; for a frame, the time of its first bit.
    pub at: Duration,
    /// Where. The radio stays there afterwards, except after [`Action::Measure`].
    pub channel: Channel,
    /// What.
    pub action: Action,
}

/// What a [`Command`] asks for. Frames end with their FCS.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Action {
    /// Only tune.
    Listen,
    /// Read the channel's energy, and come back.
    Measure,
    /// Send on time, or not at all.
    SendInSlot(FrameBuffer),
    /// The same for a second copy of a packet, which gives way sooner.
    RepeatInSlot(FrameBuffer),
    /// Send as soon as possible.
    Send(FrameBuffer),
    /// Send as soon as possible, unless the channel is busy.
    SendIfClear(FrameBuffer),
}

impl Action {
    /// The frame to send, if any.
    pub fn frame(&self) -> Option<&FrameBuffer> {
        match self {
            Self::Listen | Self::Measure => None,
            Self::SendInSlot(frame)
            | Self::RepeatInSlot(frame)
            | Self::Send(frame)
            | Self::SendIfClear(frame) => Some(frame),
        }
    }

    /// How late it may be carried out, if there is a limit.
    fn tolerance(&self) -> Option<Duration> {
        match self {
            Self::Measure | Self::RepeatInSlot(_) => Some(REPEAT_TOLERANCE),
            Self::SendInSlot(_) => Some(SLOT_TOLERANCE),
            Self::Listen | Self::Send(_) | Self::SendIfClear(_) => None,
        }
    }
}

/// Something that happened on the air.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Traffic {
    /// When it ended.
    pub end: Duration,
    /// Where.
    pub channel: Channel,
    /// What.
    pub kind: TrafficKind,
}

/// What a [`Traffic`] was.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum TrafficKind {
    /// This frame left.
    Sent(FrameBuffer),
    /// A frame arrived.
    Heard(Reception),
    /// An [`Action::Measure`] read this many dBm.
    Energy(i8),
}

/// What went wrong at a [`Station`] so far.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct StationCounters {
    /// Times that the radio hung, reset or failed, and was started again.
    pub restarts: u32,
    /// Commands dropped because the host came too late for them.
    pub missed: u32,
}

/// A radio with a queue of timed commands.
///
/// [`submit`](Self::submit) commands, and call [`poll`](Self::poll) whenever the radio's interrupt
/// line is active or [`poll_at`](Self::poll_at) has come. Each call takes one short step, so read
/// the clock again before the next.
pub struct Station<R> {
    radio: R,
    channel: Channel,
    /// Latest first.
    queue: Vec<Command, QUEUE_LEN>,
    state: State,
    check_at: Duration,
    /// The radio may hold another event, for which its line is no longer active.
    is_draining: bool,
    counters: StationCounters,
}

enum State {
    /// The radio needs a restart, at `check_at`.
    Down,
    Listening,
    Loaded {
        frame: FrameBuffer,
        trigger_at: Duration,
        tolerance: Option<Duration>,
    },
    Sending {
        frame: FrameBuffer,
        end: Duration,
    },
}

impl<R: Radio> Station<R> {
    /// Takes a radio in any state; the first [`poll`](Self::poll) starts it.
    pub fn new(radio: R) -> Self {
        Self {
            radio,
            channel: Channel::FIRST,
            queue: Vec::new(),
            state: State::Down,
            check_at: Duration::ZERO,
            is_draining: false,
            counters: StationCounters::default(),
        }
    }

    /// The faults so far.
    pub fn counters(&self) -> StationCounters {
        self.counters
    }

    /// Queues a command. When the queue is full, the earliest gives way.
    pub fn submit(&mut self, command: Command) {
        if self.queue.is_full() {
            self.queue.pop();
            self.counters.missed += 1;
        }
        let place = self.queue.partition_point(|queued| queued.at > command.at);
        self.queue.insert(place, command).expect("room was just made");
    }

    /// Whether a frame waits for its time, which other long work could make it miss.
    pub fn is_frame_waiting(&self) -> bool {
        match self.state {
            State::Down => false,
            State::Loaded { .. } => true,
            _ => self.queue.iter().any(|command| command.action.frame().is_some()),
        }
    }

    /// When [`poll`](Self::poll) next has work, unless the interrupt comes first.
    pub fn poll_at(&self) -> Duration {
        if self.is_draining { Duration::ZERO } else { self.deadline() }
    }

    /// Takes one step. `interrupt` is when the line became active, if it is.
    ///
    /// A fault of the radio is counted and mended. The error is that of a restart that failed,
    /// which later calls try again.
    pub fn poll(
        &mut self,
        now: Duration,
        interrupt: Option<Duration>,
    ) -> Result<Option<Traffic>, R::Error> {
        if matches!(self.state, State::Down) {
            return if now >= self.check_at { self.restart(now).map(|()| None) } else { Ok(None) };
        }
        Ok(self.step(now, interrupt).unwrap_or_else(|Fault| {
            self.counters.restarts += 1;
            self.state = State::Down;
            (self.check_at, self.is_draining) = (now, false);
            None
        }))
    }

    fn deadline(&self) -> Duration {
        match &self.state {
            State::Down => self.check_at,
            State::Listening => self.next_command_at().unwrap_or(self.check_at).min(self.check_at),
            State::Loaded { trigger_at, .. } => *trigger_at,
            State::Sending { end, .. } => *end + SENT_TIMEOUT,
        }
    }

    fn step(
        &mut self,
        now: Duration,
        interrupt: Option<Duration>,
    ) -> Result<Option<Traffic>, Fault> {
        let due = now >= self.deadline();
        if due && matches!(self.state, State::Loaded { .. }) {
            return self.trigger(now);
        }
        let interrupt = interrupt.or(self.is_draining.then_some(now));
        // A line that is stuck active must not keep the rest from running.
        if let Some(traffic) = interrupt.map(|end| self.read(end)).transpose()?.flatten() {
            return Ok(Some(traffic));
        }
        match self.state {
            State::Sending { .. } if due => Err(Fault),
            State::Listening if due => self.work(now),
            _ => Ok(None),
        }
    }

    fn restart(&mut self, now: Duration) -> Result<(), R::Error> {
        self.check_at = now + RETRY_PERIOD;
        self.radio.restart()?;
        self.radio.tune(self.channel)?;
        self.state = State::Listening;
        Ok(())
    }

    fn read(&mut self, end: Duration) -> Result<Option<Traffic>, Fault> {
        let channel = self.channel;
        let event = self.radio.poll()?;
        self.is_draining = event.is_some();
        Ok(match event {
            Some(RadioEvent::Received(reception)) => {
                self.check_at = end + CHECK_PERIOD;
                Some(Traffic { end, channel, kind: TrafficKind::Heard(reception) })
            }
            Some(RadioEvent::Sent) => match core::mem::replace(&mut self.state, State::Listening) {
                State::Sending { frame, end } => {
                    Some(Traffic { end, channel, kind: TrafficKind::Sent(frame) })
                }
                _ => return Err(Fault),
            },
            None => None,
        })
    }

    fn next_command_at(&self) -> Option<Duration> {
        let command = self.queue.last()?;
        let tuning = if command.channel == self.channel { Duration::ZERO } else { R::TUNE_TIME };
        let sending =
            command.action.frame().map(|frame| tuning + load_time(frame) + R::TRIGGER_TO_AIR);
        Some(command.at.saturating_sub(sending.unwrap_or_default()))
    }

    fn work(&mut self, now: Duration) -> Result<Option<Traffic>, Fault> {
        let due = self.next_command_at().filter(|&at| at <= now);
        let command = due.and_then(|_| self.queue.pop());
        let Some((due, Command { at, channel, action })) = due.zip(command) else {
            self.check_at = now + CHECK_PERIOD;
            self.radio.check()?;
            // Only a reading shows whether the receiver runs, and it would delay a slot.
            if self.queue.is_empty() {
                self.radio.energy()?;
            }
            return Ok(None);
        };

        let tolerance = action.tolerance();
        if tolerance.is_some_and(|tolerance| now > due + tolerance + LOAD_MARGIN) {
            self.counters.missed += 1;
            return Ok(None);
        }
        let home = self.channel;
        self.tune(channel)?;
        match action {
            Action::Listen => {}
            Action::Measure => {
                let kind = TrafficKind::Energy(self.radio.energy()?);
                self.tune(home)?;
                return Ok(Some(Traffic { end: now, channel, kind }));
            }
            Action::SendIfClear(_) if self.radio.energy()? > BUSY_DBM => {}
            Action::SendInSlot(frame)
            | Action::RepeatInSlot(frame)
            | Action::Send(frame)
            | Action::SendIfClear(frame) => {
                self.radio.load(fcs::strip(&frame))?;
                let trigger_at = at.saturating_sub(R::TRIGGER_TO_AIR);
                self.state = State::Loaded { frame, trigger_at, tolerance };
            }
        }
        Ok(None)
    }

    fn trigger(&mut self, now: Duration) -> Result<Option<Traffic>, Fault> {
        if let State::Loaded { frame, trigger_at, tolerance } =
            core::mem::replace(&mut self.state, State::Listening)
        {
            if tolerance.is_some_and(|tolerance| now > trigger_at + tolerance) {
                self.counters.missed += 1;
                return Ok(None);
            }
            self.radio.trigger()?;
            let end = now + R::TRIGGER_TO_AIR + air_time(frame.len());
            self.state = State::Sending { frame, end };
        }
        Ok(None)
    }

    fn tune(&mut self, channel: Channel) -> Result<(), Fault> {
        if channel != self.channel {
            self.channel = channel;
            self.radio.tune(channel)?;
        }
        Ok(())
    }
}

/// The time set aside for writing `frame` to the radio at 5 MHz. It is no more than needed, since
/// a write may spoil the peer's frame if that is still coming in.
fn load_time(frame: &FrameBuffer) -> Duration {
    Duration::from_nanos(1_600) * frame.len() as u32 + LOAD_MARGIN
}

/// The radio failed. How does not matter, since the remedy is always a restart.
struct Fault;

impl<E: core::error::Error> From<E> for Fault {
    fn from(_: E) -> Self {
        Self
    }
}
