//! The capture and the key log of a call, real or simulated.

use std::path::Path;

use anyhow::Result;
use gaussip_inspect::capture::{CaptureWriter, Direction, Sighting};
use gaussip_inspect::keylog::KeyLogWriter;
use gaussip_mac::{Traffic, TrafficKind};
use gaussip_node::{Event, Medium};

use crate::args::Force;
use crate::note;
use crate::output::{Output, Target};

/// Writes down what a node sends and hears, and its keys, where the user asked for them.
#[derive(Default)]
pub struct Tap {
    capture: Option<Capture>,
    keys: Option<KeyLogWriter<Output>>,
    targets: Vec<Target>,
    has_frames: bool,
    has_keys: bool,
}

struct Capture {
    writer: CaptureWriter<Output>,
    medium: Medium,
}

impl Tap {
    /// Starts the files. They appear once they are committed.
    pub fn create(
        capture: Option<&Path>,
        keylog: Option<&Path>,
        medium: Medium,
        force: Force,
        inputs: &[&Path],
    ) -> Result<Self> {
        let mut tap = Self::default();
        if let Some(path) = capture {
            let writer = CaptureWriter::new(tap.start(force.target(path, inputs)?)?)?;
            tap.capture = Some(Capture { writer, medium });
        }
        if let Some(path) = keylog {
            tap.keys = Some(KeyLogWriter::new(tap.start(force.target(path, inputs)?.private())?)?);
        }
        Ok(tap)
    }

    /// Whether anything is written.
    pub fn is_on(&self) -> bool {
        self.capture.is_some() || self.keys.is_some()
    }

    /// Logs a key, or notes a call's settings.
    pub fn handle_event(&mut self, event: &Event) -> Result<()> {
        match (event, &mut self.capture, &mut self.keys) {
            (Event::Connected { plan, .. }, Some(capture), _) => {
                capture.writer.record_settings(plan.settings(), capture.medium.pacing());
            }
            (Event::KeyLog(entry), _, Some(keys)) => {
                self.has_keys = true;
                keys.write(entry)?;
            }
            _ => {}
        }
        Ok(())
    }

    /// Captures a frame.
    pub fn handle_traffic(&mut self, traffic: &Traffic) -> Result<()> {
        let Some(capture) = &mut self.capture else { return Ok(()) };
        let (direction, frame, signal) = match &traffic.kind {
            TrafficKind::Sent(frame) => (Direction::Sent, frame, None),
            TrafficKind::Heard(heard) => {
                (Direction::Received, &heard.frame, capture.medium.is_radio().then_some(heard))
            }
            TrafficKind::Energy(_) => return Ok(()),
        };
        self.has_frames = true;
        let sighting = Sighting {
            end: traffic.end,
            direction: Some(direction),
            channel: Some(traffic.channel.number()),
            rssi_dbm: signal.map(|heard| heard.rssi_dbm.into()),
            lqi: signal.map(|heard| heard.lqi),
        };
        Ok(capture.writer.write_frame(&sighting, frame)?)
    }

    /// Puts everything so far at the files' paths, as a live call does from time to time.
    pub fn commit(&mut self) -> Result<()> {
        self.capture.iter_mut().try_for_each(|capture| capture.writer.flush())?;
        self.targets.iter().try_for_each(Target::publish)
    }

    /// Completes the files. One that would be empty is not written, and so replaces nothing.
    pub fn finish(self) -> Result<()> {
        if let Some(capture) = self.capture.filter(|_| self.has_frames) {
            capture.writer.finish()?.commit()?;
        }
        match self.keys {
            Some(keys) if self.has_keys => {
                keys.finish().commit()?;
                note!("Whoever has the key log and a capture can hear this call.");
            }
            Some(_) => note!("No keys were made, so no key log was written."),
            None => {}
        }
        Ok(())
    }

    fn start(&mut self, target: Target) -> Result<Output> {
        let output = target.create()?;
        self.targets.push(target);
        Ok(output)
    }
}
