//! Pairing by code, on the same links as calls.

use core::time::Duration;

use gaussip_crypto::{Code, Done, Job, Paired, Pairer, PairerOutput, PairingError, Rng, Route};
use gaussip_mac::search::MEETING_CHANNELS;
use gaussip_mac::{Action, Channel, Command, FrameBuffer, ShortAddress};

use crate::outbox::Outbox;
use crate::{Accepted, Dropped, Endpoint, Heard, Medium, framing};

/// One attempt to pair by code. It stands in for a [`Node`](crate::Node) as the link's
/// [`Endpoint`], until its `poll_at` is `None`.
///
/// Call [`poll_result`](Self::poll_result) on every round. Frames are broadcast; on a radio they
/// use the pinned channel, or else the first meeting channel.
pub struct PairingEndpoint {
    pairer: Pairer,
    channel: Channel,
    /// A host only replies, and a guest only asks.
    send: fn(FrameBuffer) -> Action,
    outbox: Outbox,
    job: Option<Job>,
    result: Option<Result<Paired, PairingError>>,
    /// The latest time seen. A frame's timestamp may be earlier.
    now: Duration,
}

impl PairingEndpoint {
    /// The end that shows `code`. `name` is what it calls itself.
    pub fn host(now: Duration, medium: Medium, code: Code, name: &str, rng: &mut Rng) -> Self {
        Self::new(now, medium, Pairer::host(now, code, name, rng), Action::Send)
    }

    /// The end that was given `code`.
    pub fn guest(now: Duration, medium: Medium, code: Code, name: &str, rng: &mut Rng) -> Self {
        Self::new(now, medium, Pairer::guest(now, code, name, rng), Action::SendIfClear)
    }

    /// Takes the one result. Store a pairing before the next call, which tells the peer.
    pub fn poll_result(&mut self) -> Option<Result<Paired, PairingError>> {
        self.result.take()
    }

    fn new(now: Duration, medium: Medium, pairer: Pairer, send: fn(FrameBuffer) -> Action) -> Self {
        let mut outbox = Outbox::default();
        let channel = match medium {
            Medium::Network { .. } => Medium::NETWORK_CHANNEL,
            Medium::Radio { pinned } => {
                let channel = pinned.unwrap_or(MEETING_CHANNELS[0]);
                outbox.push(Command { at: now, channel, action: Action::Listen });
                channel
            }
        };
        Self { pairer, channel, send, outbox, job: None, result: None, now }
    }

    fn route(&self) -> Route {
        let ShortAddress(everyone) = ShortAddress::BROADCAST;
        Route { source: everyone, destination: everyone, channel: self.channel.number() }
    }
}

impl Endpoint for PairingEndpoint {
    type Job = Job;
    type Done = Done;

    fn handle_frame(&mut self, heard: Heard, frame: &[u8]) -> Result<Accepted, Dropped> {
        let (route, payload) = framing::unframe(frame, heard.channel)?;
        if route != self.route() {
            return Err(Dropped::Foreign);
        }
        self.now = self.now.max(heard.end);
        self.pairer.handle_frame(self.now, payload)?;
        self.handle_timeout(self.now);
        Ok(Accepted::Handshake)
    }

    fn handle_timeout(&mut self, now: Duration) {
        self.now = self.now.max(now);
        while self.result.is_none()
            && let Some(output) = self.pairer.poll(self.now)
        {
            match output {
                PairerOutput::Transmit(frame) => {
                    self.outbox.send(self.now, self.channel, self.route(), &frame, self.send);
                }
                PairerOutput::Job(job) => self.job = Some(job),
                PairerOutput::Result(result) => self.result = Some(result),
            }
        }
    }

    fn handle_done(&mut self, now: Duration, done: Done) {
        self.now = self.now.max(now);
        self.pairer.handle_done(self.now, done);
        self.handle_timeout(now);
    }

    fn poll_command(&mut self) -> Option<Command> {
        self.outbox.pop()
    }

    fn poll_job(&mut self) -> Option<Job> {
        self.job.take()
    }

    fn poll_at(&self) -> Option<Duration> {
        if !self.outbox.is_empty() || self.job.is_some() || self.result.is_some() {
            return Some(self.now);
        }
        self.pairer.poll_at().map(|at| at.max(self.now))
    }
}
