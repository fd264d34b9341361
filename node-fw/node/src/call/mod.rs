//! A running call: a sender, a receiver, their schedule and their control messages.

mod schedule;
mod sender;
mod signalling;

use core::time::Duration;

use gaussip_crypto::{DATA_HEADER_BYTES, MAX_FRAME_BYTES, Session, TAG_BYTES};
use gaussip_mac::{Action, Channel, TICK};
use gaussip_proto::Position;
use gaussip_rbf::Network;

use self::schedule::Schedule;
use self::sender::Sender;
use self::signalling::Signalling;
use crate::negotiation::CallId;
use crate::outbox::{Outbox, Peer};
use crate::wire::{Body, Control, Report};
use crate::{CallStatus, Config, End, Heard, Medium, Plan, Receiver, ReceiverCounters, Timing};

/// Packets that repeat a hang-up after the last of the audio, once the peer has hung up too.
const FAREWELL_TICKS: u32 = 4;

/// Packets that repeat a hang-up which the peer does not return.
const LONGEST_FAREWELL_TICKS: u32 = 60;

/// A host that falls further behind than this was suspended, and its audio is left out.
const LONGEST_CATCH_UP: Duration = Duration::from_secs(5);

/// A year of ticks. Positions and counters have 32 bits, which last for 497 days.
const LONGEST_CALL_TICKS: u32 = 365 * 24 * 3_600 * 100;

/// The microphone frame that a node wants next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Wanted {
    /// Its place in this node's stream.
    pub position: Position,
    /// The time of its last sample.
    pub end: Duration,
    /// Its length.
    pub samples: usize,
}

/// What a call is about.
#[derive(Clone, Copy)]
pub(crate) struct Terms {
    pub(crate) id: CallId,
    pub(crate) peer: Peer,
    pub(crate) plan: Plan,
}

pub(crate) struct Call {
    pub(crate) terms: Terms,
    pub(crate) is_caller: bool,
    pub(crate) receiver: Receiver,
    /// When the peer last proved to be there.
    pub(crate) heard_at: Duration,
    /// False from the peer's falling silent until it is found again.
    pub(crate) is_linked: bool,
    /// The peer restarted and is asking its user, so packets would be unwelcome.
    pub(crate) is_on_hold: bool,
    pub(crate) rekeys: u32,
    pub(crate) outages: u32,
    medium: Medium,
    pub(crate) timing: Timing,
    sender: Sender,
    schedule: Schedule,
    signalling: Signalling,
    sent: u32,
    /// What was heard, and what the peer reported lost, before the peer last restarted.
    heard_earlier: ReceiverCounters,
    lost_by_peer_earlier: u32,
    signal_dbm: Option<i8>,
    /// Why the call is ending, once it is.
    ending: Option<End>,
    peer_hung_up: bool,
}

impl Call {
    /// A call that plays nothing before [`restart_receiver`](Self::restart_receiver).
    pub(crate) fn new(
        config: &Config,
        terms: Terms,
        is_caller: bool,
        channel: Channel,
        now: Duration,
    ) -> Self {
        let Terms { plan, .. } = terms;
        // The first frame begins now. It ends on a whole millisecond, so that a microphone on the
        // same clock needs no resampling.
        let first_end = Duration::from_millis(now.as_millis() as u64 + 1) + TICK;
        let first_slot = first_end + config.timing.send_lead;
        Self {
            terms,
            is_caller,
            receiver: Receiver::without_audio(&plan, config.medium.pacing()),
            heard_at: now,
            is_linked: true,
            is_on_hold: false,
            rekeys: 0,
            outages: 0,
            medium: config.medium,
            timing: config.timing,
            sender: Sender::new(&plan, is_caller),
            schedule: Schedule::new(plan.slots(), config.medium, is_caller, channel, first_slot),
            signalling: Signalling::new(plan.settings()),
            sent: 0,
            heard_earlier: ReceiverCounters::default(),
            lost_by_peer_earlier: 0,
            signal_dbm: None,
            ending: None,
            peer_hung_up: false,
        }
    }

    /// Expects a new stream: the peer's first, or one that it begins after a restart.
    pub(crate) fn restart_receiver(&mut self) {
        self.count_on_from(&self.status());
        self.receiver.restart(self.terms.plan.speaks(!self.is_caller));
        self.signalling = Signalling::new(self.terms.plan.settings());
    }

    /// Carries on with the counts of the call as it was before the peer restarted.
    pub(crate) fn count_on_from(&mut self, earlier: &CallStatus) {
        (self.heard_earlier, self.lost_by_peer_earlier) = (earlier.heard, earlier.lost_by_peer);
        (self.sent, self.rekeys, self.outages) = (earlier.sent, earlier.rekeys, earlier.outages);
        self.schedule.moves = earlier.moves;
    }

    /// Carries on where the peer was found again.
    pub(crate) fn relink(&mut self, now: Duration, channel: Channel) {
        (self.is_linked, self.is_on_hold) = (true, false);
        self.heard_at = now;
        self.schedule.settle_on(channel);
    }

    pub(crate) fn channel(&self) -> Channel {
        self.schedule.channel()
    }

    pub(crate) fn handle_body(
        &mut self,
        session: &mut Session,
        heard: Heard,
        body: &Body<'_>,
        is_newest: bool,
    ) {
        let position = self.receiver.handle_body(heard.end, body);
        self.heard_at = self.heard_at.max(heard.end);
        self.signal_dbm = heard.rssi_dbm;
        if let (false, Some(clock)) = (self.is_caller, self.receiver.slot_clock()) {
            self.schedule.follow(*clock, position);
        }

        let newest = body.control.filter(|_| is_newest);
        let newly_lost =
            newest.map_or(0, |control| self.signalling.handle(session, heard.end, control));
        self.schedule.handle_packet(position, body.control, newly_lost);
        match body.control {
            Some(Control::Report(report)) => self.sender.handle_report(report.recent),
            Some(Control::HangUp(_)) => {
                self.peer_hung_up = true;
                self.hang_up(End::PeerHungUp, 0);
            }
            _ => {}
        }
    }

    pub(crate) fn handle_energy(&mut self, channel: Channel, dbm: i8) {
        self.schedule.handle_energy(channel, dbm);
    }

    /// Ends this end's audio `samples` into its next frame, and begins to end the call.
    pub(crate) fn hang_up(&mut self, why: End, samples: usize) {
        self.ending.get_or_insert(why);
        self.sender.end_audio(samples);
    }

    /// Whether this end's microphone is open.
    pub(crate) fn speaks(&self) -> bool {
        self.sender.wants_audio()
    }

    pub(crate) fn is_too_long(&self) -> bool {
        self.sender.next.0 >= LONGEST_CALL_TICKS
    }

    pub(crate) fn is_ending(&self) -> bool {
        self.ending.is_some()
    }

    /// Why the call is over, once both streams have been seen out.
    pub(crate) fn ended(&self) -> Option<End> {
        let ticks = self.sender.ticks_past_end()?;
        let most = LONGEST_FAREWELL_TICKS / self.send_period();
        let said_enough = ticks >= most || self.peer_hung_up && ticks >= FAREWELL_TICKS;
        self.ending.filter(|_| said_enough && self.receiver.is_finished())
    }

    /// When the next tick's packets are to be made.
    pub(crate) fn send_at(&self) -> Duration {
        self.frame_end() + self.timing.microphone_wait
    }

    /// The frame that those packets need, if they carry the microphone.
    pub(crate) fn wanted(&self) -> Option<Wanted> {
        self.sender.wants_audio().then(|| Wanted {
            position: self.sender.next,
            end: self.frame_end(),
            samples: self.terms.plan.format().profile().frame_samples(),
        })
    }

    pub(crate) fn skip_missed_ticks(&mut self, now: Duration) {
        let behind = now.saturating_sub(self.send_at());
        if behind > LONGEST_CATCH_UP {
            let ticks = (behind.as_millis() / TICK.as_millis()) as u32;
            self.schedule.skip(ticks);
            self.sender.next.0 += ticks / self.send_period();
            self.sent += ticks / self.send_period();
        }
    }

    /// Makes and seals the next tick's packets.
    pub(crate) fn send(
        &mut self,
        now: Duration,
        network: &mut impl Network,
        session: &mut Session,
        outbox: &mut Outbox,
        audio: &[i16],
    ) {
        // Two pairs that disturb each other must not choose alike, and their calls' ids differ.
        let tie_break = self.terms.id.0[0].wrapping_mul(self.sent as u8 | 1) >> 4;
        let turn = self.schedule.take_turn(tie_break);
        // A radio that is searching for the peer is not in its slots.
        let is_on_air = self.is_linked || !(self.medium.is_radio() || self.is_on_hold);
        if turn.packets > 0 {
            self.sender.encode(network, audio);
            for part in (0..turn.packets).filter(|_| is_on_air) {
                let departure = if self.medium.is_radio() { turn.start_of(part) } else { now };
                let mut packet = [0; MAX_FRAME_BYTES];
                let packet = self.write_packet(session, departure, part, &mut packet);
                let route = self.terms.peer.route(turn.channel);
                if session.seal(now, route, packet).is_ok() {
                    let is_repeat = usize::from(part) >= self.terms.plan.format().parts();
                    let action = if is_repeat { Action::RepeatInSlot } else { Action::SendInSlot };
                    outbox.send(departure, turn.channel, route, packet, action);
                }
            }
            self.sent += 1;
            self.sender.next.0 += 1;
        }
        if let Some(command) = turn.then.filter(|_| is_on_air) {
            outbox.push(command);
        }
        let most = LONGEST_FAREWELL_TICKS / self.send_period();
        if self.sender.ticks_past_end().is_some_and(|ticks| ticks >= most) {
            self.receiver.flush();
        }
    }

    pub(crate) fn status(&self) -> CallStatus {
        let settings = self.terms.plan.settings();
        let transit = match self.medium {
            Medium::Radio { .. } => {
                Some(self.timing.send_lead + self.terms.plan.slots().leader_air())
            }
            Medium::Network { .. } => {
                self.signalling.round_trip.map(|trip| self.timing.microphone_wait + trip / 2)
            }
        };
        let input = Duration::from_millis(settings.input_delay_ms.into());
        let ends = input + settings.codec_delay() + self.timing.play_lead;
        CallStatus {
            peer: self.terms.peer.index,
            settings,
            channel: self.channel(),
            sent: self.sent,
            lost_by_peer: self
                .lost_by_peer_earlier
                .saturating_add(self.signalling.lost_by_peer)
                .min(self.sent),
            heard: self.heard_earlier + self.receiver.counters(),
            signal_dbm: self.signal_dbm,
            peer_signal_dbm: self.signalling.peer_signal_dbm,
            round_trip: self.signalling.round_trip,
            delay: transit.zip(self.receiver.wait()).map(|(transit, wait)| ends + transit + wait),
            drift_ppm: if self.hears_every_tick() { self.receiver.drift_ppm() } else { 0 },
            rekeys: self.rekeys,
            moves: self.schedule.moves,
            outages: self.outages,
        }
    }

    /// Ticks from one of this end's packets to the next.
    fn send_period(&self) -> u32 {
        if self.is_caller { 1 } else { self.terms.plan.slots().reply_period() }
    }

    fn hears_every_tick(&self) -> bool {
        !self.is_caller || self.terms.plan.slots().reply_period() == 1
    }

    fn frame_end(&self) -> Duration {
        self.schedule.next_slot().saturating_sub(self.timing.send_lead)
    }

    /// Writes a body into `buffer`, and returns the packet around it, ready for sealing.
    fn write_packet<'a>(
        &mut self,
        session: &Session,
        departure: Duration,
        part: u8,
        buffer: &'a mut [u8],
    ) -> &'a mut [u8] {
        let losses = self.receiver.counters().lost;
        let report = Report {
            recent: self.receiver.recent_loss(),
            lost: losses as u8,
            signal_dbm: self.signal_dbm.unwrap_or(0),
        };
        let urgent = self.sender.audio_end().map(Control::HangUp).or(self.schedule.control());
        let control =
            urgent.unwrap_or_else(|| self.signalling.next(session, departure, report, losses));
        let body = Body {
            tick: self.sender.next.into(),
            part,
            control: Some(control),
            payload: self.sender.payload(part),
        };
        let body_len = body.emit(&mut buffer[DATA_HEADER_BYTES..]);
        &mut buffer[..DATA_HEADER_BYTES + body_len + TAG_BYTES]
    }
}
