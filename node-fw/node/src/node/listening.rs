//! The listener's side of making a call.

use core::time::Duration;

use gaussip_crypto::Pairing;
use gaussip_mac::search::LISTENER_STAY;
use gaussip_mac::{Action, Channel, Command};
use gaussip_rbf::Network;

use super::Node;
use crate::call::Terms;
use crate::negotiation::{Answer, Offer, Verdict};
use crate::outbox::Peer;
use crate::{End, Event};

/// A ring stops when the caller has not asked again for this long.
const RING_LAPSE: Duration = Duration::from_secs(3);

/// A call that awaits, or has just had, the user's decision.
pub(super) struct Bell {
    peer: Peer,
    consent: Verdict,
    /// Whether the call that the user was asked about opens the microphone.
    may_speak: bool,
    pub(super) lapse_at: Duration,
}

impl Bell {
    pub(super) fn is_ringing(&self) -> bool {
        self.consent == Verdict::Ringing
    }
}

/// An offer whose keys the caller has yet to use.
pub(super) struct Offered {
    terms: Terms,
    verdict: Verdict,
}

impl<N: Network, P: AsRef<[Pairing]>> Node<N, P> {
    /// Waits for calls, now and after each call.
    pub fn listen(&mut self) {
        self.is_listening = true;
        if self.call.is_none() && self.search.is_none() {
            self.begin_search(None);
        }
    }

    /// Takes the call that is ringing. It connects at the caller's next handshake.
    pub fn answer(&mut self) {
        self.decide(Verdict::Accepted);
    }

    /// Turns down the call that is ringing.
    pub fn decline(&mut self) {
        self.decide(Verdict::Declined);
    }

    fn decide(&mut self, consent: Verdict) {
        if let Some(bell) = self.bell.as_mut().filter(|bell| bell.is_ringing()) {
            bell.consent = consent;
        }
    }

    /// What this node would say to a call from `peer`, or `None` if it is busy.
    pub(super) fn position_on(&self, peer: Peer) -> Option<Answer> {
        let is_real = |terms: &Terms| terms.peer == peer && !terms.plan.settings().probe;
        let running = self.call.as_ref().filter(|call| is_real(&call.terms));
        let (consent, may_speak) = match (running, &self.dial, &self.bell) {
            (Some(call), ..) if call.is_ending() => return None,
            // The user is talking to this peer, or wants to, so there is nothing to ask.
            (Some(call), ..) => (Verdict::Accepted, call.speaks() || self.config.auto_answer),
            (_, Some(dial), _) if is_real(&dial.terms) => (Verdict::Accepted, true),
            (_, Some(_), _) => return None,
            _ if !self.is_listening => return None,
            _ if self.config.auto_answer => (Verdict::Accepted, true),
            (.., Some(bell)) if bell.peer == peer => (bell.consent, bell.may_speak),
            (.., Some(bell)) if bell.consent != Verdict::Declined => return None,
            _ => (Verdict::Ringing, false),
        };
        Some(Answer { consent, may_speak, running: running.map(|call| call.terms.id) })
    }

    /// Takes the offer of the INIT that was just answered.
    pub(super) fn handle_offer(&mut self, offer: &[u8]) {
        let offer = postcard::from_bytes::<Offer>(offer).ok();
        self.offered = self.answering.take().zip(offer).and_then(|((peer, answer), offer)| {
            let terms = Terms { id: offer.id, peer, plan: offer.settings.plan().ok()? };
            Some(Offered { terms, verdict: answer.verdict(&terms.plan) })
        });
        let Some(Offered { terms, verdict }) = self.offered else { return };
        let lapse_at = self.now + RING_LAPSE;
        match (&mut self.bell, verdict) {
            (Some(bell), Verdict::Ringing) if bell.peer == terms.peer => bell.lapse_at = lapse_at,
            (_, Verdict::Ringing) => {
                let may_speak = terms.plan.listener_speaks();
                self.bell = Some(Bell { peer: terms.peer, consent: verdict, may_speak, lapse_at });
                let settings = terms.plan.settings();
                self.emit(Event::Ringing { peer: terms.peer.index, settings });
            }
            _ => {}
        }
    }

    /// Acts on the caller's first packet under new keys.
    pub(super) fn handle_confirmation(&mut self, channel: Channel) {
        match (self.offered.take(), &self.call) {
            (Some(Offered { terms, verdict: Verdict::Accepted }), Some(call))
                if call.terms.id == terms.id && call.terms.plan == terms.plan =>
            {
                self.relink(channel);
            }
            (Some(Offered { terms, verdict: Verdict::Accepted }), _) => {
                self.connect(terms, channel)
            }
            // The caller sends packets that nobody agreed to hear.
            (_, Some(_)) => self.end(End::PeerHungUp),
            (_, None) => self.forget_handshakes(),
        }
    }

    /// Stops a ring that has lapsed, and moves on to the next meeting channel.
    pub(super) fn handle_listen_timeout(&mut self) {
        let now = self.now;
        if self.bell.take_if(|bell| bell.lapse_at <= now).is_some_and(|bell| {
            // The host may have made ready for a call that it answered.
            bell.consent != Verdict::Declined
        }) {
            self.emit(Event::Missed);
        }
        if let (None, Some(search)) = (&self.dial, &mut self.search)
            && search.leave_at() <= now
        {
            search.advance(now + LISTENER_STAY, false);
            self.outbox.push(Command {
                at: now,
                channel: search.channel(),
                action: Action::Listen,
            });
        }
    }
}
