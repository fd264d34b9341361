//! When a call's packets leave, and on which channel.

use core::time::Duration;

use gaussip_mac::agility::{ChannelWatch, PlannedMove, Tuning};
use gaussip_mac::timing::LIFS;
use gaussip_mac::{Action, Channel, Command, PeerClock, SlotPlan, TICK};
use gaussip_proto::Position;

use crate::Medium;
use crate::wire::{Control, Move};

/// The follower changes channel this long before the leader's slot, when its own has ended.
const RETUNE_LEAD: Duration = Duration::from_micros(650);

/// The gap that an energy reading needs: two changes of channel, the reading and a margin.
const SURVEY_GAP: Duration = LIFS.saturating_add(Duration::from_micros(100));

/// Ticks are counted on the leader's clock; on a network each end is its own leader.
pub(super) struct Schedule {
    slots: SlotPlan,
    is_caller: bool,
    may_move: bool,
    pace: Pace,
    /// The tick of the next slot.
    tick: u32,
    /// When that slot starts. It is kept, since hosts ask often and it takes long divisions.
    next_slot: Duration,
    tuning: Tuning,
    /// Present at a leader that may change channel.
    watch: Option<ChannelWatch>,
    pub(super) moves: u32,
}

enum Pace {
    /// Tick 0 starts at this time on the local clock.
    Own(Duration),
    /// The leader's frames set the pace.
    Following(PeerClock),
}

/// What an end does in one tick.
pub(super) struct Turn {
    pub(super) channel: Channel,
    /// How many packets it sends.
    pub(super) packets: u8,
    start: Duration,
    second: Duration,
    /// What the radio does after them.
    pub(super) then: Option<Command>,
}

impl Turn {
    pub(super) fn start_of(&self, part: u8) -> Duration {
        self.start + self.second * u32::from(part)
    }
}

impl Schedule {
    /// A schedule whose first slot is at `start`. A follower then finds its place by itself.
    pub(super) fn new(
        slots: SlotPlan,
        medium: Medium,
        is_caller: bool,
        channel: Channel,
        start: Duration,
    ) -> Self {
        let mut schedule = Self {
            slots,
            is_caller,
            may_move: medium.may_move(),
            pace: Pace::Own(start),
            tick: 0,
            next_slot: start,
            tuning: Tuning::new(channel),
            watch: None,
            moves: 0,
        };
        schedule.settle_on(channel);
        schedule
    }

    /// Starts afresh on the channel where the peer was found.
    pub(super) fn settle_on(&mut self, channel: Channel) {
        self.tuning = Tuning::new(channel);
        self.watch = (self.is_caller && self.may_move).then(ChannelWatch::default);
    }

    pub(super) fn channel(&self) -> Channel {
        self.tuning.channel()
    }

    /// Takes the leader's clock after its packet of `position`.
    pub(super) fn follow(&mut self, clock: PeerClock, position: Position) {
        let tick = if matches!(self.pace, Pace::Own(_)) { position.0 + 1 } else { self.tick };
        self.pace = Pace::Following(clock);
        self.set_tick(tick);
    }

    /// When the next slot starts.
    pub(super) fn next_slot(&self) -> Duration {
        self.next_slot
    }

    /// Leaves out `ticks` slots.
    pub(super) fn skip(&mut self, ticks: u32) {
        self.set_tick(self.tick + ticks);
    }

    /// Takes the next slot.
    pub(super) fn take_turn(&mut self, tie_break: u8) -> Turn {
        let (tick, start, before) = (self.tick, self.next_slot(), self.channel());
        self.set_tick(tick + 1);
        let second = self.slots.leader_offset(1);
        let turn = if self.is_caller {
            let channel = self.tuning.begin_tick(tick);
            let then = self.judge_channel(tick, start, tie_break);
            Turn { channel, packets: self.slots.leader_frames(tick), start, second, then }
        } else {
            let channel = self.tuning.begin_tick(tick + 1);
            let at = self.tick_start(tick + 1).saturating_sub(RETUNE_LEAD);
            let then =
                (channel != before).then_some(Command { at, channel, action: Action::Listen });
            Turn {
                channel: before,
                packets: self.slots.has_reply(tick).into(),
                start,
                second,
                then,
            }
        };
        self.moves += u32::from(self.channel() != before);
        turn
    }

    /// Takes an authentic packet of `position`, and the losses that it newly reported.
    pub(super) fn handle_packet(
        &mut self,
        position: Position,
        control: Option<Control>,
        lost_by_peer: u32,
    ) {
        self.tuning.handle_frame();
        if let Some(watch) = &mut self.watch {
            watch.handle_reply(lost_by_peer);
        }
        match (control, self.tuning.planned()) {
            (Some(Control::ProposeMove(Move { channel, tick })), None)
                if self.may_move && !self.is_caller =>
            {
                // The channel of `self.tick` is already settled.
                let tick = tick.widen(position).0;
                if tick > self.tick {
                    self.tuning.plan(PlannedMove { channel, tick, agreed: true });
                }
            }
            (Some(Control::AcceptMove(accepted)), Some(planned)) if accepted == on_air(planned) => {
                self.tuning.plan(PlannedMove { agreed: true, ..planned });
            }
            _ => {}
        }
    }

    pub(super) fn handle_energy(&mut self, channel: Channel, dbm: i8) {
        if let Some(watch) = &mut self.watch {
            watch.handle_energy(channel, dbm);
        }
    }

    /// The leader proposes until it is answered; the follower accepts until they move.
    pub(super) fn control(&self) -> Option<Control> {
        let planned = self.tuning.planned()?;
        if self.is_caller {
            (!planned.agreed).then(|| Control::ProposeMove(on_air(planned)))
        } else {
            Some(Control::AcceptMove(on_air(planned)))
        }
    }

    /// Keeps `next_slot` in step with `tick` and `pace`.
    fn set_tick(&mut self, tick: u32) {
        self.tick = tick;
        self.next_slot = match self.pace {
            Pace::Own(_) => self.tick_start(tick),
            Pace::Following(_) => self.tick_start(tick) + self.slots.reply_offset(),
        };
    }

    fn tick_start(&self, tick: u32) -> Duration {
        match &self.pace {
            Pace::Own(origin) => *origin + TICK * tick,
            Pace::Following(clock) => clock.end_of(tick).saturating_sub(self.slots.leader_air()),
        }
    }

    /// Plans a move if loss stays high, and returns a reading to take behind the leader's frame.
    fn judge_channel(&mut self, tick: u32, start: Duration, tie_break: u8) -> Option<Command> {
        let watch = self.watch.as_mut()?;
        let has_reply = self.slots.has_reply(tick);
        if let Some(channel) = watch.handle_tick(self.tuning.channel(), has_reply, tie_break) {
            let tick = tick + Tuning::NOTICE_TICKS;
            self.tuning.plan(PlannedMove { channel, tick, agreed: false });
        }
        let air = self.slots.leader_air();
        if air + SURVEY_GAP > self.slots.leader_offset(1) || self.slots.leader_frames(tick) > 1 {
            return None;
        }
        Some(Command { at: start + air, channel: watch.poll_survey()?, action: Action::Measure })
    }
}

fn on_air(planned: PlannedMove) -> Move {
    Move { channel: planned.channel, tick: Position(planned.tick).into() }
}
