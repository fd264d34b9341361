//! What a link needs from whatever runs on it: a call, or a pairing.

use core::time::Duration;

use gaussip_mac::{Channel, Command, Radio, Station, Traffic, TrafficKind};

/// The side of a [`Node`](crate::Node) that faces the link.
///
/// On a radio, [`drive`] makes these calls. On a network, send each command's frame at once:
/// [`Action::Send`](gaussip_mac::Action::Send) goes to the source of the last
/// [`Accepted::Handshake`], and the others to the peer.
pub trait Endpoint {
    /// Public-key work, which takes longer than a tick. Its `run` method does it.
    type Job: Send;
    /// The result of that work.
    type Done: Send;

    /// Takes a frame, FCS included.
    fn handle_frame(&mut self, heard: Heard, frame: &[u8]) -> Result<Accepted, Dropped>;

    /// Takes the result of an [`Action::Measure`](gaussip_mac::Action::Measure).
    fn handle_energy(&mut self, _channel: Channel, _dbm: i8) {}

    /// Lets time pass. Call it when [`poll_at`](Self::poll_at) has come, or at any other time.
    fn handle_timeout(&mut self, now: Duration);

    /// Takes the result of a job.
    fn handle_done(&mut self, now: Duration, done: Self::Done);

    /// The next thing for the link to do. Drain these after every other call.
    fn poll_command(&mut self) -> Option<Command>;

    /// Work to run below audio priority. A new job makes an unfinished one stale.
    fn poll_job(&mut self) -> Option<Self::Job>;

    /// When there is next something to do, unless a frame or a result comes first.
    fn poll_at(&self) -> Option<Duration>;
}

/// How a frame arrived.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Heard {
    /// When its last bit did.
    pub end: Duration,
    /// On which channel; for ZEP, the one in its header.
    pub channel: Channel,
    /// How strongly, on a radio.
    pub rssi_dbm: Option<i8>,
}

/// What a frame turned out to be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Accepted {
    /// Part of a handshake or a pairing. It may be a replay, so it only says where to reply.
    Handshake,
    /// An authentic packet of the call.
    Packet {
        /// Whether it is the peer's latest so far, and so tells the peer's network address.
        is_newest: bool,
    },
}

/// Why a frame had no effect.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Dropped {
    /// It was damaged on the way.
    #[error("bad FCS")]
    BadFcs,
    /// It is not from a paired peer to this node.
    #[error("foreign frame")]
    Foreign,
    /// The security layer turned it down.
    #[error(transparent)]
    Refused(#[from] gaussip_crypto::Dropped),
}

/// Takes one step of `endpoint` on a radio, and returns what happened on the air, for a capture.
///
/// Call it whenever the radio's interrupt line is active (`interrupt` says since when), and when
/// the `poll_at` of either has come. The error is that of a radio which cannot be restarted.
pub fn drive<R: Radio>(
    station: &mut Station<R>,
    endpoint: &mut impl Endpoint,
    now: Duration,
    interrupt: Option<Duration>,
) -> Result<Option<Traffic>, R::Error> {
    submit_commands(station, endpoint);
    let traffic = station.poll(now, interrupt)?;
    match &traffic {
        Some(Traffic { end, channel, kind: TrafficKind::Heard(reception) }) => {
            let heard = Heard { end: *end, channel: *channel, rssi_dbm: Some(reception.rssi_dbm) };
            // The endpoint counts what it drops.
            let _ = endpoint.handle_frame(heard, &reception.frame);
        }
        Some(Traffic { channel, kind: TrafficKind::Energy(dbm), .. }) => {
            endpoint.handle_energy(*channel, *dbm);
        }
        _ => {}
    }
    endpoint.handle_timeout(now);
    submit_commands(station, endpoint);
    Ok(traffic)
}

fn submit_commands<R: Radio>(station: &mut Station<R>, endpoint: &mut impl Endpoint) {
    while let Some(command) = endpoint.poll_command() {
        station.submit(command);
    }
}
