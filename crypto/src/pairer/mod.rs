//! Pairing by a one-use code: CPace, and then ML-KEM-768 inside the channel that it makes.
//!
//! The guest asks and the host answers, one frame at a time, so only one end ever repeats on a
//! timer and a half-duplex radio is enough.

mod code;
mod cpace;
mod guest;
mod host;
mod wire;
pub(crate) mod work;

use core::time::Duration;

pub use self::code::{Code, CodeError};
use self::wire::{Channel, ENCAPSULATION_KEY_BYTES, Sid, Step};
use self::work::{Agreement, KemBuffer, Secrets, Task};
use crate::job::{Outcome, Ticket, Work};
use crate::secret::{Secret, hash};
use crate::{Done, Dropped, Frame, Job, Pairing, Rng, Role, VERSION};

/// How long a host waits for a guest.
const OPEN_FOR: Duration = Duration::from_secs(120);
/// How long either end waits for the next step.
const PATIENCE: Duration = Duration::from_secs(10);
/// Several times the round trip of a radio. On a slower network, repeats overlap and do no harm.
const REPEAT_AFTER: Duration = Duration::from_millis(50);
/// How long an end that has its result stays, so that the other gets one too: 30 repeats.
const LINGER: Duration = Duration::from_millis(1500);

/// What a device calls itself. The peer's is untrusted text, to be escaped where it is shown.
pub type DeviceName = heapless::String<32>;

/// One attempt to pair by code, at one end. Its frames are broadcast, and at most 102 bytes long.
///
/// The *host* shows a [`Code`] and the *guest* is given it. Pass each received frame to
/// [`handle_frame`](Self::handle_frame) and each finished job to
/// [`handle_done`](Self::handle_done). After either, and at [`poll_at`](Self::poll_at), call
/// [`poll`](Self::poll) until it gives `None`. Exactly one result comes out. Carry on after it
/// until `poll_at` is `None`, since the peer may still need a frame.
///
/// ```
/// use core::time::Duration;
/// use gaussip_crypto::{Code, Pairer, PairerOutput, Rng};
///
/// let (mut rng, now) = (Rng::new([7; 32]), Duration::ZERO);
/// let code = Code::generate(&mut rng);
/// let typed = code.to_string().parse()?;
/// let mut ends =
///     [Pairer::host(now, code, "kitchen", &mut rng), Pairer::guest(now, typed, "shed", &mut rng)];
/// let mut fingerprints = Vec::new();
/// while ends.iter().any(|end| end.poll_at().is_some()) {
///     ends.swap(0, 1);
///     let [here, there] = &mut ends;
///     while let Some(output) = here.poll(now) {
///         match output {
///             PairerOutput::Transmit(frame) => there.handle_frame(now, &frame)?,
///             PairerOutput::Job(job) => here.handle_done(now, job.run()),
///             PairerOutput::Result(result) => fingerprints.push(result?.pairing.fingerprint()),
///         }
///     }
/// }
/// assert_eq!(fingerprints[0], fingerprints[1]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Pairer {
    /// The guest is the initiator.
    role: Role,
    stage: Stage,
    secrets: Secrets,
    name: DeviceName,
    peer_name: DeviceName,
    sid: Sid,
    agreement: Option<Agreement>,
    kem_buffer: KemBuffer,
    kem_secret: Secret,
    /// The latest frame that was accepted.
    heard: Frame,
    /// The latest frame that was made, and when it goes out next.
    frame: Frame,
    send_at: Option<Duration>,
    deadline: Duration,
    task: Option<Task>,
    ticket: Ticket,
    is_working: bool,
    result: Option<Result<Paired, PairingError>>,
}

#[derive(Clone, Copy, PartialEq)]
enum Stage {
    /// Before CPace has finished.
    Greeting,
    /// Waiting for the STEP or ACK of this number.
    Step(u8),
    /// This end has its result, and the host waits for the goodbye of this number.
    Lingering(u8),
    Finished,
}

/// What a [`Pairer`] wants done.
#[derive(Debug)]
#[expect(clippy::large_enum_variant, reason = "there is no heap to box into")]
pub enum PairerOutput {
    /// Send this now: by broadcast, or to the source of the latest frame that was not dropped.
    Transmit(Frame),
    /// Run this and bring the result to [`Pairer::handle_done`].
    Job(Job),
    /// The end of the attempt. Store a pairing before polling on: the peer is told next.
    Result(Result<Paired, PairingError>),
}

/// A new pairing. Keep any older one for that peer until a handshake has worked under this.
#[derive(Debug)]
pub struct Paired {
    /// This end's keys.
    pub pairing: Pairing,
    /// What the peer calls itself.
    pub peer_name: DeviceName,
    /// False at a guest whose last step went unanswered: the host may or may not have paired.
    pub is_acknowledged: bool,
}

/// Why pairing failed. In each case, the next attempt needs a new code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum PairingError {
    /// The two ends have different codes.
    #[error("the code was wrong, and it is now spent; start again with a new code")]
    WrongCode,
    /// No guest came to this host in two minutes.
    #[error("nobody used the code within two minutes; start again with a new code")]
    Expired,
    /// No host answered this guest.
    #[error("no answer; check that the other end is waiting to pair and that its code is unspent")]
    NoAnswer,
    /// The peer fell silent midway.
    #[error("the peer stopped answering, and the code is spent; start again with a new code")]
    Interrupted,
    /// The host speaks this other version of the protocol.
    #[error("the peer speaks protocol version {0} and this end {VERSION}; update the older one")]
    Version(u8),
    /// The peer's public key is this end's: the two share a random seed, or a frame was reflected.
    #[error("the peer has this device's own key; give each device a seed of its own")]
    OwnKey,
    /// The peer sent a key or a message that no correct device makes.
    #[error("the peer sent an invalid key; start again with a new code")]
    BadKey,
}

impl Pairer {
    /// Waits two minutes for one guest. `name` is cut to 32 bytes.
    pub fn host(now: Duration, code: Code, name: &str, rng: &mut Rng) -> Self {
        Self::new(Role::Responder, now + OPEN_FOR, code, name, rng)
    }

    /// Looks for the host that shows `code`, for ten seconds. `name` is cut to 32 bytes.
    pub fn guest(now: Duration, code: Code, name: &str, rng: &mut Rng) -> Self {
        let mut guest = Self::new(Role::Initiator, now + PATIENCE, code, name, rng);
        guest.sid = rng.bytes();
        guest.queue(Task::Begin(guest.sid));
        guest
    }

    fn new(role: Role, deadline: Duration, code: Code, name: &str, rng: &mut Rng) -> Self {
        Self {
            role,
            stage: Stage::Greeting,
            secrets: Secrets::new(code, rng),
            name: cut(name),
            peer_name: DeviceName::new(),
            sid: Sid::default(),
            agreement: None,
            kem_buffer: [0; ENCAPSULATION_KEY_BYTES],
            kem_secret: Secret::default(),
            heard: Frame::new(),
            frame: Frame::new(),
            send_at: None,
            deadline,
            task: None,
            ticket: Ticket(rng.bytes()),
            is_working: false,
            result: None,
        }
    }

    /// Takes a received frame.
    pub fn handle_frame(&mut self, now: Duration, frame: &[u8]) -> Result<(), Dropped> {
        self.expire(now);
        let copy = Frame::from_slice(frame).map_err(|_| Dropped::Malformed)?;
        match self.role {
            _ if self.is_working || self.stage == Stage::Finished => Err(Dropped::Unexpected),
            Role::Initiator => self.handle_as_guest(now, frame),
            Role::Responder => self.handle_as_host(now, frame),
        }?;
        self.heard = copy;
        Ok(())
    }

    /// Takes a job's result. One from another attempt is ignored.
    pub fn handle_done(&mut self, now: Duration, done: Done) {
        let Some(Outcome::Pairing(progress)) = done.outcome else { return };
        if done.ticket == self.ticket && core::mem::take(&mut self.is_working) {
            match self.role {
                Role::Initiator => self.continue_as_guest(now, progress),
                Role::Responder => self.continue_as_host(now, progress),
            }
        }
    }

    /// Takes the next thing to do.
    pub fn poll(&mut self, now: Duration) -> Option<PairerOutput> {
        self.expire(now);
        if let Some(result) = self.result.take() {
            return Some(PairerOutput::Result(result));
        }
        if self.send_at.take_if(|at| *at <= now).is_some() {
            let repeats = self.role == Role::Initiator && self.stage != Stage::Finished;
            self.send_at = repeats.then_some(now + REPEAT_AFTER);
            // Counted from the first frame, since storing the result before it may take seconds.
            if let Stage::Lingering(_) = self.stage {
                self.deadline = self.deadline.min(now + LINGER);
            }
            return Some(PairerOutput::Transmit(self.frame.clone()));
        }
        let work = self.task.take().map(|task| Work::Pairing(self.secrets.clone(), task))?;
        Some(PairerOutput::Job(Job { ticket: self.ticket, work }))
    }

    /// When to [`poll`](Self::poll) next, or `None` once the attempt is over.
    pub fn poll_at(&self) -> Option<Duration> {
        if self.result.is_some() || self.task.is_some() {
            return Some(Duration::ZERO);
        }
        let deadline = (self.stage != Stage::Finished).then_some(self.deadline);
        self.send_at.into_iter().chain(deadline).min()
    }

    fn expire(&mut self, now: Duration) {
        match (self.stage, self.role) {
            _ if now < self.deadline => {}
            (Stage::Finished, _) => {}
            (Stage::Lingering(_), _) => self.finish(None),
            (Stage::Greeting, Role::Responder) => self.fail(PairingError::Expired),
            (Stage::Greeting, Role::Initiator) => self.fail(PairingError::NoAnswer),
            // The host may have paired and only its last ACK be lost, so the keys are worth having.
            (Stage::Step(number), Role::Initiator) if Step::at(number) == Step::Check => {
                self.finish(Some(Ok(self.paired(false))));
            }
            (Stage::Step(_), _) => self.fail(PairingError::Interrupted),
        }
    }

    fn fail(&mut self, error: PairingError) {
        self.finish(Some(Err(error)));
    }

    fn finish(&mut self, result: Option<Result<Paired, PairingError>>) {
        self.result = self.result.take().or(result);
        (self.stage, self.send_at, self.task) = (Stage::Finished, None, None);
        self.is_working = false;
    }

    fn advance(&mut self, now: Duration, stage: Stage) {
        self.stage = stage;
        self.deadline = now + PATIENCE;
    }

    fn send(&mut self, now: Duration, frame: Frame) {
        (self.frame, self.send_at) = (frame, Some(now));
    }

    fn queue(&mut self, task: Task) {
        (self.task, self.is_working) = (Some(task), true);
    }

    fn agreement(&self) -> &Agreement {
        self.agreement.as_ref().expect("the greeting ends with an agreement")
    }

    fn channel(&self) -> Channel<'_> {
        Channel { sid: &self.sid, root: &self.agreement().root }
    }

    /// A secret that depends on both CPace and ML-KEM.
    fn derive(&self, label: &[u8]) -> Secret {
        Secret(hash(&[&self.agreement().root.0, &self.kem_secret.0, label]))
    }

    fn paired(&self, is_acknowledged: bool) -> Paired {
        let pairing = Pairing {
            private: self.secrets.private.clone(),
            public: self.agreement().own.key,
            peer: self.agreement().peer,
            psk: self.derive(b"psk"),
            gate: self.derive(b"gate"),
        };
        Paired { pairing, peer_name: self.peer_name.clone(), is_acknowledged }
    }

    fn set_peer_name(&mut self, bytes: &[u8]) {
        self.peer_name = cut(str::from_utf8(bytes).unwrap_or_default());
    }
}

fn cut(name: &str) -> DeviceName {
    let end = name.floor_char_boundary(DeviceName::new().capacity());
    name[..end].try_into().expect("it was cut to fit")
}
