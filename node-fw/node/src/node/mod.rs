//! The node: its calling order, and the parts that face the user and the sound.

mod dialling;
mod link;
mod listening;

use core::time::Duration;

use gaussip_crypto::{Pairing, Rng, Session};
use gaussip_mac::Channel;
use gaussip_mac::search::Search;
use gaussip_rbf::{MAX_FRAME_SAMPLES, Network};
use heapless::Deque;

use self::dialling::Dial;
use self::listening::{Bell, Offered};
use crate::call::{Call, Terms};
use crate::negotiation::Answer;
use crate::outbox::{Outbox, push_newest};
use crate::voice::Conditioner;
use crate::{
    CallStatus, Config, DropCounters, End, Event, Medium, Played, State, Status, Timing, Voice,
    Wanted,
};

/// One end of a call. It does no I/O, allocates nothing and reads no clock.
///
/// `P` holds the pairings: an array, a slice or a vector.
///
/// # Calling order
///
/// [`listen`](Self::listen) or [`call`](Self::call), and then repeat:
///
/// 1. Serve the link through [`Endpoint`](crate::Endpoint): hand in frames, let time pass, and
///    carry out commands. On a radio, [`drive`](crate::drive) does all three.
/// 2. If [`poll_microphone`](Self::poll_microphone) wants a frame, give it to
///    [`handle_microphone`](Self::handle_microphone).
/// 3. Drain [`poll_speaker`](Self::poll_speaker), even with no speaker: a call ends only when its
///    audio has been taken.
/// 4. Run any job below audio priority, and hand its result back.
/// 5. Drain [`poll_event`](Self::poll_event). A key is logged before it is used if that is done
///    before the next commands are carried out.
/// 6. Sleep until `poll_at`, a frame or a job's result.
///
/// Times are on one monotonic clock, with any origin.
pub struct Node<N, P> {
    config: Config,
    network: N,
    pairings: P,
    rng: Rng,
    session: Session,
    /// The latest time seen. A frame's timestamp may be earlier, and the session's may not.
    now: Duration,
    is_listening: bool,
    /// Present while this node wants a handshake.
    dial: Option<Dial>,
    /// Present while a radio is in use and not keeping to slots.
    search: Option<Search>,
    /// Where the handshake in progress takes place.
    handshake_channel: Channel,
    /// The answer that goes with the INIT being worked on.
    answering: Option<(crate::outbox::Peer, Answer)>,
    /// The offer that the peer's first packet will confirm.
    offered: Option<Offered>,
    bell: Option<Bell>,
    call: Option<Call>,
    last_call: Option<CallStatus>,
    conditioner: Conditioner,
    outbox: Outbox,
    events: Deque<Event, 8>,
    dropped: DropCounters,
}

impl<N: Network, P: AsRef<[Pairing]>> Node<N, P> {
    /// An idle node. `rng` must never have been in this state before.
    pub fn new(config: Config, network: N, pairings: P, mut rng: Rng) -> Self {
        Self {
            config,
            network,
            pairings,
            session: Session::listener(config.session(), &mut rng),
            rng,
            now: Duration::ZERO,
            is_listening: false,
            dial: None,
            search: None,
            handshake_channel: Medium::NETWORK_CHANNEL,
            answering: None,
            offered: None,
            bell: None,
            call: None,
            last_call: None,
            conditioner: Conditioner::new(),
            outbox: Outbox::default(),
            events: Deque::new(),
            dropped: DropCounters::default(),
        }
    }

    /// Ends the call once the audio so far has been carried both ways, or stops calling.
    pub fn hang_up(&mut self) {
        match &mut self.call {
            Some(call) => call.hang_up(End::HungUp, 0),
            None if self.dial.is_some() => self.end(End::HungUp),
            None => {}
        }
    }

    /// Changes the keys of a call that this node made, without waiting for their time to run out.
    /// Returns whether there is such a call.
    pub fn rekey(&mut self) -> bool {
        self.session.hasten_rekey();
        self.call.as_ref().is_some_and(|call| call.is_caller)
    }

    /// Changes [`Config::timing`], for a host whose needs depend on the profile. Call it on
    /// [`Event::Connected`]: later, the sound jumps.
    pub fn set_timing(&mut self, timing: Timing) {
        self.config.timing = timing;
        self.call.iter_mut().for_each(|call| call.timing = timing);
    }

    /// Sets how the microphone is treated from the next frame on.
    pub fn set_voice(&mut self, voice: Voice) {
        self.conditioner.voice = voice;
    }

    /// The microphone frame that is due, if any. It stays due until it is handed in.
    pub fn poll_microphone(&mut self, now: Duration) -> Option<Wanted> {
        let call = self.call.as_mut()?;
        call.skip_missed_ticks(now);
        call.wanted().filter(|_| call.send_at() <= now)
    }

    /// Takes the frame that was wanted, and may change it in place. A shorter or empty one is the
    /// last of the audio, and hangs up.
    pub fn handle_microphone(&mut self, now: Duration, frame: &mut [i16]) {
        let now = self.advance(now);
        let Some(call) = &mut self.call else { return };
        let Some(Wanted { samples, .. }) = call.wanted() else { return };
        assert!(frame.len() <= samples, "longer than the frame that was wanted");
        if frame.len() < samples {
            call.hang_up(End::HungUp, frame.len());
        }
        self.conditioner.apply(frame);
        call.send(now, &mut self.network, &mut self.session, &mut self.outbox, frame);
    }

    /// Writes the next frame for the speaker at the start of `frame`, if one is due.
    pub fn poll_speaker(
        &mut self,
        now: Duration,
        frame: &mut [i16; MAX_FRAME_SAMPLES],
    ) -> Option<Played> {
        let played = self.call.as_mut()?.receiver.poll(&mut self.network, now, frame)?;
        self.conditioner.handle_speaker(&frame[..played.samples]);
        Some(Played { start: played.start + self.config.timing.play_lead, ..played })
    }

    /// The next event.
    pub fn poll_event(&mut self) -> Option<Event> {
        self.events.pop_front()
    }

    /// What the node is doing.
    pub fn state(&self) -> State {
        match &self.call {
            Some(call) if call.is_ending() => State::HangingUp,
            Some(call) if call.is_linked => State::Connected,
            Some(_) => State::Reconnecting,
            None if self.dial.is_some() => State::Dialling,
            None if self.bell.as_ref().is_some_and(Bell::is_ringing) => State::Ringing,
            None if self.is_listening => State::Listening,
            None => State::Idle,
        }
    }

    /// The state with its figures.
    pub fn status(&self) -> Status {
        Status {
            state: self.state(),
            call: self.call.as_ref().map(Call::status).or(self.last_call),
            dropped: self.dropped,
            microphone_peak: self.conditioner.microphone_peak,
            speaker_peak: self.conditioner.speaker_peak,
        }
    }

    fn advance(&mut self, now: Duration) -> Duration {
        self.now = self.now.max(now);
        self.now
    }

    fn emit(&mut self, event: Event) {
        push_newest(&mut self.events, event);
    }

    /// Begins a call under keys that both ends hold, in place of any other.
    fn connect(&mut self, terms: Terms, channel: Channel) {
        let is_caller = self.session.is_caller();
        self.network.reset(terms.plan.settings().profile);
        self.replace_call(terms, is_caller, channel).restart_receiver();
        (self.dial, self.search, self.bell) = (None, None, None);
        self.emit(Event::Connected { peer: terms.peer.index, plan: terms.plan, is_caller });
    }

    #[inline(never)] // A call is large, and its copy must leave the stack before its playout comes.
    fn replace_call(&mut self, terms: Terms, is_caller: bool, channel: Channel) -> &mut Call {
        let earlier = self.call.as_ref().map(Call::status).filter(|call| !call.settings.probe);
        let call = self.call.insert(Call::new(&self.config, terms, is_caller, channel, self.now));
        earlier.iter().for_each(|earlier| call.count_on_from(earlier));
        call
    }

    /// Drops the call and its keys, and goes back to listening if that was asked for.
    fn end(&mut self, why: End) {
        self.last_call = self.call.as_ref().map(Call::status);
        self.call = None;
        self.forget_handshakes();
        self.emit(Event::Ended(why));
    }

    fn forget_handshakes(&mut self) {
        self.session = Session::listener(self.config.session(), &mut self.rng);
        (self.dial, self.search, self.answering, self.offered) = (None, None, None, None);
        if self.is_listening {
            self.begin_search(None);
        }
    }

    fn begin_search(&mut self, last: Option<Channel>) {
        if let Medium::Radio { pinned } = self.config.medium {
            self.search = Some(match last {
                Some(last) => Search::after_outage(pinned, last, self.rng.bytes::<1>()[0]),
                None => Search::new(pinned),
            });
        }
    }
}
