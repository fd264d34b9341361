//! HELLO, CHALLENGE, INIT and RESPONSE.
//!
//! Checks run from cheap to dear: length, MAC, challenge, and only then public-key work.

use core::time::Duration;

use super::epochs::Epochs;
use super::{Availability, Event, Origin, Purpose, Session};
use crate::job::Work;
use crate::noise::Initiator;
use crate::wire::{CHALLENGE, HELLO, INIT, RESPONSE, join};
use crate::{Dropped, Frame, Header, Offer, Pairing, Refusal, Rng, Secrecy, VERSION, gate};

/// Replies to HELLO are limited to 50 a second, so that replays cannot fill the air.
const REPLY_INTERVAL: Duration = Duration::from_millis(20);
/// How far replies may run ahead of that rate.
const REPLY_BURST: Duration = Duration::from_millis(100);

/// A caller's unfinished handshake.
pub(super) struct Attempt {
    /// HELLO, and later INIT.
    request: Frame,
    /// Present once the request is INIT.
    initiator: Option<Initiator>,
}

/// What a responder keeps between frames.
pub(super) struct Door {
    /// The one challenge that an INIT may answer. Each accepted INIT replaces it.
    challenge: [u8; 8],
    /// The latest accepted INIT, whose exact repeats get the same RESPONSE.
    init: Frame,
    response: Option<Frame>,
    /// When the replies sent so far would have ended, had they kept to [`REPLY_INTERVAL`].
    replies_until: Duration,
}

impl Door {
    pub(super) fn new(rng: &mut Rng) -> Self {
        Self {
            challenge: rng.bytes(),
            init: Frame::new(),
            response: None,
            replies_until: Duration::ZERO,
        }
    }

    fn spend_reply(&mut self, now: Duration) -> Result<(), Dropped> {
        if self.replies_until > now + REPLY_BURST {
            return Err(Dropped::RateLimited);
        }
        self.replies_until = self.replies_until.max(now) + REPLY_INTERVAL;
        Ok(())
    }
}

impl Session {
    /// The HELLO or INIT that a caller wants answered. There is none while its job runs, and none
    /// once the handshake is over.
    pub fn request(&self) -> Option<Frame> {
        self.idle_attempt().map(|attempt| attempt.request.clone())
    }

    /// Makes a caller begin a new handshake. Its live keys work until that one is confirmed.
    pub fn start_over(&mut self) {
        self.stop_handshake();
        if let (Some(pairing), Some(_)) = (&self.pairing, &self.offer) {
            let header = [HELLO, VERSION, self.config.secrecy as u8];
            let request = gate::sign(pairing, &[], &[&header, &self.rng.bytes::<8>()]);
            self.attempt = Some(Attempt { request, initiator: None });
        }
    }

    /// Makes a caller give up its handshake, as when the peer is heard again on the live keys.
    pub fn stop_handshake(&mut self) {
        self.attempt = None;
        if let Some((_, Purpose::Init(_) | Purpose::Finish(_))) = self.awaited {
            self.cancel_job(Origin::Handshake);
        }
    }

    /// Takes a handshake frame, and returns the reply to send at once, if there is one. `pairing`
    /// is the one that the frame's addresses name.
    pub fn handle_frame(
        &mut self,
        now: Duration,
        pairing: &Pairing,
        frame: &[u8],
        mut availability: Availability,
    ) -> Result<Option<Frame>, Dropped> {
        let header = Header::parse(frame)?;
        self.epochs.expire(now);
        let is_peer = self.pairing.as_ref().is_some_and(|own| own.is(pairing));
        if !is_peer && (self.is_caller() || self.epochs.current.is_some()) {
            availability = Availability::Busy;
        }
        let wins_glare = is_peer && self.is_caller() && pairing.has_lower_key();
        match header {
            Header::Hello { version, secrecy } if !wins_glare => {
                let refusal = self.refusal(version, secrecy, &availability);
                self.handle_hello(now, pairing, frame, refusal).map(Some)
            }
            Header::Init { challenge, .. } if !wins_glare => {
                self.handle_init(now, pairing, frame, challenge, availability)
            }
            Header::Challenge { challenge, refusal } if is_peer => {
                self.handle_challenge(pairing, frame, challenge, refusal).map(|()| None)
            }
            Header::Response if is_peer => self.handle_response(pairing, frame).map(|()| None),
            _ => Err(Dropped::Unexpected),
        }
    }

    fn refusal(
        &self,
        version: u8,
        secrecy: Option<Secrecy>,
        availability: &Availability,
    ) -> Option<Refusal> {
        match availability {
            _ if version != VERSION => Some(Refusal::Version(VERSION)),
            _ if secrecy != Some(self.config.secrecy) => Some(Refusal::Secrecy),
            Availability::Busy => Some(Refusal::Busy),
            Availability::Free(_) => None,
        }
    }

    fn handle_hello(
        &mut self,
        now: Duration,
        pairing: &Pairing,
        hello: &[u8],
        refusal: Option<Refusal>,
    ) -> Result<Frame, Dropped> {
        gate::verify(pairing, &[], hello)?;
        self.door.spend_reply(now)?;
        let challenge = if refusal.is_none() { self.door.challenge } else { [0; 8] };
        let header = [CHALLENGE, VERSION, Refusal::verdict(refusal)];
        Ok(gate::sign(pairing, hello, &[&header, &challenge]))
    }

    fn handle_challenge(
        &mut self,
        pairing: &Pairing,
        frame: &[u8],
        challenge: [u8; 8],
        refusal: Option<Refusal>,
    ) -> Result<(), Dropped> {
        let Some(Attempt { request, initiator: None }) = self.idle_attempt() else {
            return Err(Dropped::Unexpected);
        };
        gate::verify(pairing, request, frame)?;
        if let Some(refusal) = refusal {
            self.emit(Event::Refused(refusal));
        } else if let Some(start) = self.offer.clone().and_then(|o| self.start(&challenge, o)) {
            self.queue_job(Purpose::Init(challenge), Work::Initiate(start));
        }
        Ok(())
    }

    pub(super) fn send_init(
        &mut self,
        challenge: [u8; 8],
        initiator: Initiator,
        message: &[u8],
    ) -> Option<Frame> {
        let request = gate::sign(self.pairing.as_ref()?, &[], &[&[INIT], &challenge, message]);
        self.attempt.as_mut().map(|attempt| {
            *attempt = Attempt { request, initiator: Some(initiator) };
            attempt.request.clone()
        })
    }

    fn handle_init(
        &mut self,
        now: Duration,
        pairing: &Pairing,
        init: &[u8],
        challenge: [u8; 8],
        availability: Availability,
    ) -> Result<Option<Frame>, Dropped> {
        let content = gate::verify(pairing, &[], init)?;
        if self.door.init == init {
            self.door.spend_reply(now)?;
            return self.door.response.clone().map(Some).ok_or(Dropped::Unexpected);
        }
        if challenge != self.door.challenge {
            return Err(Dropped::StaleChallenge);
        }
        let Availability::Free(answer) = availability else { return Err(Dropped::Busy) };
        self.door = Door { init: join(&[init]), ..Door::new(&mut self.rng) };
        if !self.pairing.as_ref().is_some_and(|own| own.is(pairing)) {
            // Keys that another caller left unconfirmed must not be taken for this one's.
            self.epochs = Epochs::default();
            self.pairing = Some(pairing.clone());
        }
        self.respond(Origin::Handshake, &challenge, &content[1 + challenge.len()..], &answer);
        Ok(None)
    }

    pub(super) fn send_response(&mut self, offer: Offer, message: &[u8]) -> Option<Frame> {
        let response = gate::sign(self.pairing.as_ref()?, &self.door.init, &[&[RESPONSE], message]);
        self.door.response = Some(response.clone());
        self.emit(Event::Offer(offer));
        Some(response)
    }

    fn handle_response(&mut self, pairing: &Pairing, frame: &[u8]) -> Result<(), Dropped> {
        let Some(Attempt { request, initiator: Some(initiator) }) = self.idle_attempt() else {
            return Err(Dropped::Unexpected);
        };
        let message = &gate::verify(pairing, request, frame)?[1..];
        let work = Work::Finish(initiator.clone(), join(&[message]));
        self.queue_job(Purpose::Finish(Origin::Handshake), work);
        Ok(())
    }

    /// The attempt, unless a job is already taking it further.
    fn idle_attempt(&self) -> Option<&Attempt> {
        self.attempt.as_ref().filter(|_| !self.awaits(Origin::Handshake))
    }
}
