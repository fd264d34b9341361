//! A radio on the air that `gaussip air` simulates.

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result};
use gaussip_mac::Channel;
use gaussip_sim::shared_air::Client;

use super::Link;
use super::radio::{InterruptLine, RadioLink};
use crate::clock;

pub(super) fn open(socket: &Path, pinned: Option<Channel>) -> Result<Box<dyn Link>> {
    let path = socket.display();
    let client = Client::connect(socket)
        .with_context(|| format!("cannot join the simulated air (start `gaussip air {path}`)"))?;
    let line = SimulatedLine { joined_at: client.now(), joined_here: clock::now(), client };
    clock::steer(line.joined_here);
    RadioLink::open(line.client.clone(), line, format!("the simulated air at {path}"), pinned)
}

/// Waiting on it is what moves this program's clock.
struct SimulatedLine {
    client: Client,
    /// One moment, on the air's clock and on this program's.
    joined_at: Duration,
    joined_here: Duration,
}

impl InterruptLine for SimulatedLine {
    fn wait(&mut self, until: Duration) -> Result<Option<Duration>> {
        let until = self.joined_at + until.saturating_sub(self.joined_here);
        let interrupt = self.client.wait(until).context("the simulated air has stopped")?;
        let here = |time: Duration| self.joined_here + time.saturating_sub(self.joined_at);
        clock::steer(here(self.client.now()));
        Ok(interrupt.map(here))
    }
}
