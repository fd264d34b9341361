//! Carries a node's frames: a [`Runner`] joins any [`Endpoint`] to any [`Link`].

mod address;
mod board;
#[cfg(unix)]
mod radio;
#[cfg(unix)]
mod simulated;
#[cfg(target_os = "linux")]
mod spi;
mod udp;
mod via;

use std::net::SocketAddr;
use std::thread::{self, JoinHandle};
use std::time::Duration;

use anyhow::{Context, Result};
use gaussip_mac::{Command, Traffic, TrafficKind};
use gaussip_node::{Accepted, Config, Endpoint, Heard};

pub use self::address::Address;
pub use self::board::BoardPort;
pub use self::udp::Udp;
pub use self::via::{RADIO_HELP, RadioChoice, Via, Wiring};
use crate::clock;

/// How often a running job is checked for its result.
const JOB_POLL: Duration = Duration::from_millis(1);

/// A way to a peer. Times are those of [`clock`].
pub trait Link {
    /// A node's configuration for this link: its medium and timing. `recording` says that the
    /// peer's audio goes where waiting for it does no harm.
    fn config(&self, recording: bool) -> Config;

    /// Where this end is, to follow "Listening on".
    fn place(&self) -> String;

    /// Takes a command. A link that carries it out at once returns what it sent.
    fn submit(&mut self, command: Command) -> Result<Option<Traffic>>;

    /// Waits for something to happen, no longer than `until`. It may return early with nothing.
    fn wait(&mut self, until: Duration) -> Result<Option<Traffic>>;

    /// Learns that the frame last heard was accepted.
    fn handle_accepted(&mut self, _accepted: Accepted) {}

    /// Whether the signal strength and quality of a frame are measured.
    fn measures_signal(&self) -> bool {
        true
    }

    /// Where on a network the peer is, or else where the last handshake came from.
    fn peer_address(&self) -> Option<SocketAddr> {
        None
    }

    /// What keeps frames from leaving at the moment, if the link knows.
    fn trouble(&self) -> Option<String> {
        None
    }
}

/// Serves an endpoint's side of a link, and runs its jobs on another thread.
pub struct Runner<E: Endpoint> {
    link: Box<dyn Link>,
    run_job: fn(E::Job) -> E::Done,
    job: Option<JoinHandle<E::Done>>,
    traffic: Vec<Traffic>,
    has_heard_peer: bool,
}

impl<E: Endpoint<Job: 'static, Done: 'static>> Runner<E> {
    /// `run_job` is the `run` method of the endpoint's jobs.
    pub fn new(link: Box<dyn Link>, run_job: fn(E::Job) -> E::Done) -> Self {
        Self { link, run_job, job: None, traffic: Vec::new(), has_heard_peer: false }
    }

    /// Carries out the endpoint's commands, then waits at most `patience` for one frame, a job's
    /// result or the endpoint's deadline, and hands that in. Returns the time.
    ///
    /// Commands that follow from it wait for the next step, so the host can log keys first.
    pub fn step(&mut self, endpoint: &mut E, patience: Duration) -> Result<Duration> {
        self.traffic.clear();
        while let Some(command) = endpoint.poll_command() {
            self.traffic.extend(self.link.submit(command)?);
        }
        if let Some(job) = endpoint.poll_job() {
            let run = self.run_job;
            let thread = thread::Builder::new().spawn(move || run(job));
            self.job = Some(thread.context("cannot start a thread")?);
        }

        let latest = clock::now() + if self.job.is_some() { JOB_POLL } else { patience };
        let traffic = self.link.wait(endpoint.poll_at().map_or(latest, |at| at.min(latest)))?;
        let now = clock::now();
        if let Some(traffic) = traffic {
            self.hand_in(endpoint, &traffic);
            self.traffic.push(traffic);
        }
        if let Some(job) = self.job.take_if(|job| job.is_finished()) {
            endpoint.handle_done(now, job.join().expect("a job panicked"));
        }
        endpoint.handle_timeout(now);
        Ok(now)
    }

    /// What was sent and heard during the last step.
    pub fn traffic(&self) -> &[Traffic] {
        &self.traffic
    }

    /// Whether the endpoint has accepted any frame yet.
    pub fn has_heard_peer(&self) -> bool {
        self.has_heard_peer
    }

    /// The link.
    pub fn link(&self) -> &dyn Link {
        &*self.link
    }

    fn hand_in(&mut self, endpoint: &mut E, &Traffic { end, channel, ref kind }: &Traffic) {
        match kind {
            TrafficKind::Heard(reception) => {
                let rssi_dbm = self.link.measures_signal().then_some(reception.rssi_dbm);
                // The endpoint counts what it drops.
                let heard = Heard { end, channel, rssi_dbm };
                if let Ok(accepted) = endpoint.handle_frame(heard, &reception.frame) {
                    self.has_heard_peer = true;
                    self.link.handle_accepted(accepted);
                }
            }
            TrafficKind::Energy(dbm) => endpoint.handle_energy(channel, *dbm),
            _ => {}
        }
    }
}
