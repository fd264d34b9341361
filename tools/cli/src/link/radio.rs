//! A radio that this program drives itself.

use std::time::Duration;

use anyhow::{Context, Result};
use gaussip_mac::{Channel, Command, Radio, Station, TICK, Traffic};
use gaussip_node::{Config, Medium};

use super::Link;
use crate::clock;

/// A radio's interrupt line.
pub(super) trait InterruptLine {
    /// Waits until the line is active, and says since when; or else `until` then.
    fn wait(&mut self, until: Duration) -> Result<Option<Duration>>;
}

pub(super) struct RadioLink<R: Radio, L: InterruptLine> {
    station: Station<R>,
    line: L,
    name: String,
    pinned: Option<Channel>,
    /// Why the last restart failed, until the radio works again.
    trouble: Option<String>,
}

impl<R: Radio<Error: Send + Sync + 'static> + 'static, L: InterruptLine + 'static> RadioLink<R, L> {
    /// Starts the radio, so that one which is absent or miswired is named at once.
    pub(super) fn open(
        radio: R,
        line: L,
        name: String,
        pinned: Option<Channel>,
    ) -> Result<Box<dyn Link>> {
        let mut station = Station::new(radio);
        station.poll(clock::now(), None).with_context(|| format!("cannot start {name}"))?;
        Ok(Box::new(Self { station, line, name, pinned, trouble: None }))
    }
}

impl<R: Radio, L: InterruptLine> Link for RadioLink<R, L> {
    fn config(&self, _recording: bool) -> Config {
        Config::new(Medium::Radio { pinned: self.pinned })
    }

    fn place(&self) -> String {
        self.name.clone()
    }

    fn submit(&mut self, command: Command) -> Result<Option<Traffic>> {
        self.station.submit(command);
        Ok(None)
    }

    fn wait(&mut self, until: Duration) -> Result<Option<Traffic>> {
        loop {
            let interrupt = self.line.wait(self.station.poll_at().min(until))?;
            let now = clock::now();
            match self.station.poll(now, interrupt) {
                Ok(Some(traffic)) => {
                    self.trouble = None;
                    return Ok(Some(traffic));
                }
                Ok(None) => {}
                Err(error) => self.trouble = Some(error.to_string()),
            }
            if now >= until {
                return Ok(None);
            }
        }
    }

    fn trouble(&self) -> Option<String> {
        self.trouble.clone()
    }
}

/// The last frames of a call or a pairing may still be waiting for their slots.
impl<R: Radio, L: InterruptLine> Drop for RadioLink<R, L> {
    fn drop(&mut self) {
        let until = clock::now() + 2 * TICK;
        while clock::now() < until && self.wait(until).is_ok() {}
    }
}
