//! The keys of one call: making them, using them and replacing them.

mod epochs;
mod handshake;
mod rekey;

use core::time::Duration;

use self::epochs::{Epoch, Epochs};
use self::handshake::{Attempt, Door};
use self::rekey::Rekey;
use crate::job::{Outcome, Ticket, Work};
use crate::noise::{Keys, Payload, Start};
use crate::wire::join;
use crate::{
    Answer, DataHeader, Done, Dropped, EpochId, Frame, Job, KeyLogEntry, Offer, Pairing, Refusal,
    Rng, Role, Route, Secrecy, VERSION,
};

/// The security of one call, at one end.
///
/// # Calling order
///
/// 1. Make a [`caller`](Self::caller) or a [`listener`](Self::listener).
/// 2. A caller sends its [`request`](Self::request) until it is [`Event::Confirmed`]. The session
///    has no timers for that: repeat the request at your own pace, and
///    [`start_over`](Self::start_over) when an INIT stays unanswered or the peer falls silent.
/// 3. Give handshake frames to [`handle_frame`](Self::handle_frame) and DATA packets to
///    [`open`](Self::open); [`Header::parse`](crate::Header::parse) tells them apart. Send any
///    frame that `handle_frame` or [`handle_done`](Self::handle_done) returns.
/// 4. After every call that takes `now`, drain [`poll_event`](Self::poll_event) **before sending
///    anything**, so that keys are logged before they are used. Then take
///    [`poll_job`](Self::poll_job), run it, and bring the result to `handle_done`. A new job makes
///    an unfinished one stale, so a host needs room for only the latest.
/// 5. Once confirmed, [`seal`](Self::seal) packets. A listener is confirmed by the caller's first
///    packet, so the caller speaks first.
/// 6. While there is a [`rekey_message`](Self::rekey_message), keep sending it inside the packets,
///    and give the peer's to [`handle_rekey`](Self::handle_rekey).
///
/// `now` must never go backwards. Dropping the session wipes its keys.
pub struct Session {
    config: Config,
    rng: Rng,
    /// The pairing to which the epochs belong. A listener has none before its first INIT.
    pairing: Option<Pairing>,
    /// Present while this end is the caller.
    offer: Option<Offer>,
    attempt: Option<Attempt>,
    door: Door,
    rekey: Option<Rekey>,
    epochs: Epochs,
    job: Option<Job>,
    awaited: Option<(Ticket, Purpose)>,
    /// One input causes at most four events.
    events: heapless::Deque<Event, 4>,
}

/// The local choices of a session. The default is sealed, with no key log.
#[derive(Clone, Copy, Debug, Default)]
pub struct Config {
    /// Whether packets are encrypted.
    pub secrecy: Secrecy,
    /// Whether to emit [`Event::KeyLog`].
    pub log_keys: bool,
}

/// Whether the host would take a call from the sender of a frame.
#[derive(Clone, Debug)]
pub enum Availability {
    /// It would, and its RESPONSE would carry this answer.
    Free(Answer),
    /// It would not. A session is also busy, unasked, for all but the peer of its live keys.
    Busy,
}

/// How a pair of traffic keys was made.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    /// By a full handshake. The peer may have restarted, and all earlier keys are gone.
    Handshake,
    /// By a rekey inside the running call.
    Rekey,
}

/// What a session tells its host.
#[derive(Clone, Debug)]
pub enum Event {
    /// The listener turned this caller away. The request stays a HELLO.
    Refused(Refusal),
    /// A caller's settings. They take effect at the next `Confirmed(Origin::Handshake)`, which may
    /// never come: an attacker can hold an INIT back, so do not ring yet.
    Offer(Offer),
    /// The listener's answer. `Confirmed(Origin::Handshake)` follows at once.
    Answer(Answer),
    /// The peer has proved that it holds new keys, and packets are now sealed under them.
    Confirmed(Origin),
    /// A new traffic key, if [`Config::log_keys`] is set.
    KeyLog(KeyLogEntry),
}

/// An authentic packet that has not been seen before.
#[derive(Debug)]
pub struct Opened<'a> {
    /// Its header.
    pub header: DataHeader,
    /// Its body, decrypted.
    pub body: &'a [u8],
    /// Whether the peer sent it after every packet opened so far. Only such a packet should move
    /// the peer's network address.
    pub is_newest: bool,
}

/// Why a packet was not sealed. It must then not be sent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum SealError {
    /// No keys are confirmed yet, or their time or their counter has run out.
    #[error("no key to send with")]
    NoKey,
    /// The buffer has no room for the header and tag, or is longer than a frame.
    #[error("impossible packet length")]
    Length,
}

/// What the awaited job is for.
#[derive(Clone, Copy)]
enum Purpose {
    /// Writing INIT for this challenge.
    Init([u8; 8]),
    /// Writing a rekey request.
    RekeyRequest,
    /// Making the keys of this epoch, as the responder.
    Respond(Origin, EpochId),
    /// Reading the responder's message.
    Finish(Origin),
}

impl Purpose {
    fn origin(self) -> Origin {
        match self {
            Self::Init(_) => Origin::Handshake,
            Self::RekeyRequest => Origin::Rekey,
            Self::Respond(origin, _) | Self::Finish(origin) => origin,
        }
    }
}

impl Session {
    /// Starts a call to the peer of `pairing`.
    ///
    /// If the peer calls too, the end with the [lower key](Pairing::has_lower_key) stays the
    /// caller. The other gets an [`Event::Offer`], and is a listener once that is confirmed.
    pub fn caller(config: Config, pairing: &Pairing, offer: Offer, rng: &mut Rng) -> Self {
        let mut session = Self::listener(config, rng);
        session.pairing = Some(pairing.clone());
        session.offer = Some(offer);
        session.start_over();
        session
    }

    /// Waits for a call from any pairing that the host passes in.
    pub fn listener(config: Config, rng: &mut Rng) -> Self {
        Self {
            config,
            pairing: None,
            offer: None,
            attempt: None,
            door: Door::new(rng),
            rekey: None,
            epochs: Epochs::default(),
            job: None,
            awaited: None,
            events: heapless::Deque::new(),
            rng: rng.fork(),
        }
    }

    /// Whether this end starts the handshakes and rekeys.
    pub fn is_caller(&self) -> bool {
        self.offer.is_some()
    }

    /// Seals a packet in place. The body lies between the first
    /// [`DATA_HEADER_BYTES`](crate::DATA_HEADER_BYTES) and the last [`TAG_BYTES`](crate::TAG_BYTES),
    /// which are overwritten.
    pub fn seal(
        &mut self,
        now: Duration,
        route: Route,
        packet: &mut [u8],
    ) -> Result<(), SealError> {
        self.epochs.expire(now);
        self.start_rekey_if_due(now);
        self.epochs.seal(self.config.secrecy, route, packet)
    }

    /// Opens a DATA packet in place. A packet that is dropped changes nothing.
    pub fn open<'a>(
        &mut self,
        now: Duration,
        route: Route,
        packet: &'a mut [u8],
    ) -> Result<Opened<'a>, Dropped> {
        let header = DataHeader::parse(packet)?;
        if header.secrecy != self.config.secrecy {
            return Err(Dropped::WrongSecrecy);
        }
        self.epochs.expire(now);
        let (opened, confirmed) = self.epochs.open(now, header, route, packet)?;
        if let Some(origin) = confirmed {
            self.confirm(origin, Role::Responder);
        }
        Ok(opened)
    }

    /// Wipes the keys whose time is up, which otherwise waits for the next frame.
    pub fn handle_timeout(&mut self, now: Duration) {
        self.epochs.expire(now);
    }

    /// Takes the next event.
    pub fn poll_event(&mut self) -> Option<Event> {
        self.events.pop_front()
    }

    /// Takes the public-key work that is waiting.
    pub fn poll_job(&mut self) -> Option<Job> {
        self.job.take()
    }

    /// Takes a job's result, and returns the INIT or RESPONSE to send, if it made one. A stale
    /// result is ignored.
    pub fn handle_done(&mut self, now: Duration, done: Done) -> Option<Frame> {
        let (_, purpose) = self.awaited.take_if(|(ticket, _)| *ticket == done.ticket)?;
        match (purpose, done.outcome?) {
            (Purpose::Init(challenge), Outcome::Initiated(initiator, message)) => {
                return self.send_init(challenge, initiator, &message);
            }
            (Purpose::RekeyRequest, Outcome::Initiated(initiator, message)) => {
                self.offer_rekey(Some(initiator), &message);
            }
            (Purpose::Respond(origin, id), Outcome::Responded(offer, message, keys)) => {
                let epoch = self.new_epoch(now, id, Role::Responder, keys);
                self.epochs.set_pending(origin, epoch);
                match origin {
                    Origin::Handshake => return self.send_response(offer, &message),
                    Origin::Rekey => self.offer_rekey(None, &message),
                }
            }
            (Purpose::Finish(origin), Outcome::Finished(payload, keys)) => {
                let (&id, answer) = payload.split_first()?;
                let epoch = self.new_epoch(now, EpochId::from_low_bits(id), Role::Initiator, keys);
                self.epochs.switch_to(origin, epoch);
                if origin == Origin::Handshake {
                    self.emit(Event::Answer(join(&[answer])));
                }
                self.confirm(origin, Role::Initiator);
            }
            // A ticket ties each outcome to the purpose of its job.
            _ => {}
        }
        None
    }

    /// Forgets the exchanges that the new current epoch has overtaken.
    fn confirm(&mut self, origin: Origin, role: Role) {
        self.rekey = None;
        self.cancel_job(Origin::Rekey);
        if origin == Origin::Handshake {
            self.attempt = None;
            match role {
                // An INIT that was held back since both ends called must not turn the roles round.
                Role::Initiator => self.door = Door::new(&mut self.rng),
                Role::Responder => self.offer = None,
            }
        }
        self.emit(Event::Confirmed(origin));
    }

    fn new_epoch(&mut self, now: Duration, id: EpochId, role: Role, keys: Keys) -> Epoch {
        if self.config.log_keys {
            for (sender, key) in
                [(Role::Initiator, &keys.initiator), (Role::Responder, &keys.responder)]
            {
                let entry = KeyLogEntry { sender, ephemeral: keys.ephemeral, key: key.clone() };
                self.emit(Event::KeyLog(entry));
            }
        }
        Epoch::new(now, id, role, keys)
    }

    /// Gathers the inputs of a Noise handshake. `binding` is a challenge or a handshake hash.
    fn start(&mut self, binding: &[u8], payload: Payload) -> Option<Start> {
        // Should this generator ever repeat, the peer's randomness still makes the keys differ.
        self.rng.mix(binding);
        Some(Start {
            pairing: self.pairing.clone()?,
            prologue: join(&[b"gaussip", &[VERSION, self.config.secrecy as u8], binding]),
            ephemeral: self.rng.secret(),
            payload,
        })
    }

    /// Starts to answer a first Noise message with the keys of a new epoch.
    fn respond(&mut self, origin: Origin, binding: &[u8], message: &[u8], answer: &[u8]) {
        let id = self.epochs.fresh_id();
        self.rng.mix(message);
        if let Some(start) = self.start(binding, join(&[&[id.into()], answer])) {
            self.queue_job(Purpose::Respond(origin, id), Work::Respond(start, join(&[message])));
        }
    }

    fn queue_job(&mut self, purpose: Purpose, work: Work) {
        let ticket = Ticket(self.rng.bytes());
        self.awaited = Some((ticket, purpose));
        self.job = Some(Job { ticket, work });
    }

    fn awaits(&self, origin: Origin) -> bool {
        self.awaited.is_some_and(|(_, purpose)| purpose.origin() == origin)
    }

    fn cancel_job(&mut self, origin: Origin) {
        if self.awaits(origin) {
            (self.awaited, self.job) = (None, None);
        }
    }

    fn emit(&mut self, event: Event) {
        // A host that does not drain the queue loses the oldest events.
        if let Err(event) = self.events.push_back(event) {
            self.events.pop_front();
            self.emit(event);
        }
    }
}
