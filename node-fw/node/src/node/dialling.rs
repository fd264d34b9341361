//! The caller's side of making a call.

use core::time::Duration;

use gaussip_crypto::{Pairing, Refusal, Session};
use gaussip_mac::Action;
use gaussip_mac::search::CALLER_STAY;
use gaussip_rbf::Network;

use super::Node;
use crate::call::Terms;
use crate::negotiation::{Answer, CallId, Offer, Verdict, to_bytes};
use crate::outbox::Peer;
use crate::{End, Event, Medium, Plan};

/// On a network, requests are repeated after this long at first, and ever more slowly up to the
/// second figure.
const NETWORK_RETRY: (Duration, Duration) = (Duration::from_millis(50), Duration::from_millis(400));

/// How long an INIT is repeated before the handshake starts over: on a radio, and on a network.
const INIT_PATIENCE: (Duration, Duration) = (Duration::from_millis(400), Duration::from_secs(1));

/// While the peer rings, it is asked for the user's decision this often.
const RING_POLL: Duration = Duration::from_millis(200);

/// How long the peer may ring.
const RING_TIMEOUT: Duration = Duration::from_secs(60);

/// A handshake that this node wants.
pub(super) struct Dial {
    pub(super) terms: Terms,
    /// When the next request goes out.
    pub(super) next_at: Duration,
    retry: Duration,
    /// Until when to stay with the listener that gave a challenge.
    engaged_until: Option<Duration>,
    replied_at: Duration,
    ringing_since: Option<Duration>,
}

impl Dial {
    pub(super) fn new(terms: Terms, now: Duration) -> Self {
        Self {
            terms,
            next_at: now,
            retry: NETWORK_RETRY.0,
            engaged_until: None,
            replied_at: now,
            ringing_since: None,
        }
    }
}

impl<N: Network, P: AsRef<[Pairing]>> Node<N, P> {
    /// Calls the peer of the pairing at index `peer`. Does nothing during a call.
    ///
    /// # Panics
    ///
    /// If there is no such pairing.
    pub fn call(&mut self, now: Duration, peer: usize, plan: Plan) {
        if self.call.is_some() {
            return;
        }
        let now = self.advance(now);
        let pairing = &self.pairings.as_ref()[peer];
        let terms = Terms { id: CallId(self.rng.bytes()), peer: Peer::new(peer, pairing), plan };
        let offer = to_bytes(&Offer { id: terms.id, settings: plan.settings() });
        self.session = Session::caller(self.config.session(), pairing, offer, &mut self.rng);
        (self.answering, self.offered, self.bell, self.last_call) = (None, None, None, None);
        self.dial = Some(Dial::new(terms, now));
        self.begin_search(None);
    }

    /// Repeats the request, on the next channel unless a listener has been found.
    pub(super) fn handle_dial_timeout(&mut self) {
        let now = self.now;
        let Some(dial) = self.dial.as_mut().filter(|dial| dial.next_at <= now) else { return };
        if self.call.is_none() {
            if self.config.dial_timeout.is_some_and(|limit| now >= dial.replied_at + limit) {
                return self.end(End::NoReply);
            }
            if dial.ringing_since.is_some_and(|since| now >= since + RING_TIMEOUT) {
                return self.end(End::Unanswered);
            }
        }
        // With no request, a job is still running, and its time is not the peer's fault.
        let waited = self.session.request().is_some();
        if dial.engaged_until.take_if(|until| waited && now >= *until).is_some() {
            self.session.start_over();
        }
        if let (None, Some(search)) = (dial.engaged_until, &mut self.search) {
            search.advance(now, self.rng.bytes::<1>()[0] & 1 == 1);
            self.handshake_channel = search.channel();
        }
        self.send_request();
    }

    /// Stays with the listener that has replied.
    pub(super) fn engage(&mut self) {
        let (radio, network) = INIT_PATIENCE;
        let patience = if self.config.medium.is_radio() { radio } else { network };
        if let Some(dial) = &mut self.dial {
            dial.engaged_until = Some(self.now + patience);
            dial.retry = NETWORK_RETRY.0;
        }
    }

    pub(super) fn send_request(&mut self) {
        let Some(dial) = &mut self.dial else { return };
        let wait = match self.config.medium {
            Medium::Radio { .. } => CALLER_STAY,
            Medium::Network { .. } => dial.retry,
        };
        dial.retry = (2 * dial.retry).min(NETWORK_RETRY.1);
        // Up to a quarter more, so that two callers do not keep in step.
        let [jitter] = self.rng.bytes();
        dial.next_at = self.now + wait + wait * u32::from(jitter) / 1_024;
        if let Some(request) = self.session.request() {
            let channel = self.handshake_channel;
            let route = dial.terms.peer.route(channel);
            self.outbox.send(self.now, channel, route, &request, Action::SendIfClear);
        }
    }

    /// Acts on the listener's answer, once the keys are made.
    pub(super) fn handle_answer(&mut self, answer: &[u8]) {
        let Some(dial) = &mut self.dial else { return };
        let terms = dial.terms;
        let Ok(answer) = postcard::from_bytes::<Answer>(answer) else {
            return self.end(End::Declined);
        };
        match (answer.verdict(&terms.plan), &mut self.call) {
            (Verdict::Accepted, Some(call)) => {
                if answer.running != Some(terms.id) {
                    call.restart_receiver();
                }
                self.relink(self.handshake_channel);
            }
            (Verdict::Accepted, None) => self.connect(terms, self.handshake_channel),
            (Verdict::Ringing, call) => {
                call.iter_mut().for_each(|call| call.is_on_hold = true);
                self.session.start_over();
                (dial.replied_at, dial.next_at) = (self.now, self.now + RING_POLL);
                if dial.ringing_since.is_none() {
                    dial.ringing_since = Some(self.now);
                    self.emit(Event::PeerRinging);
                }
            }
            (Verdict::Declined, _) => self.end(End::Declined),
            (Verdict::Busy, _) => self.end(End::Refused(Refusal::Busy)),
        }
    }
}
