//! Keeps a device running, or says why it cannot.

use std::any::Any;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use anyhow::{Error, Result, bail, ensure};

use super::{Callback, Device, Report, cannot_open};

/// A device whose callback stays away this long has hung. Bluetooth takes two seconds to start.
const PATIENCE: Duration = Duration::from_secs(3);

const RETRY_PAUSE: Duration = Duration::from_millis(400);
const MOST_RETRIES: u32 = 8;

/// A device that has run this long since it was opened has recovered.
const PROVEN: Duration = Duration::from_secs(2);

/// Where a running device reports. Nothing here blocks.
#[derive(Debug, Default)]
pub struct Health {
    has_run: AtomicBool,
    xruns: AtomicU32,
    failure: OnceLock<Error>,
}

impl Health {
    /// Counts an overrun or underrun, from which the device has recovered by itself.
    pub fn xrun(&self) {
        self.xruns.fetch_add(1, Relaxed);
    }

    /// Reports that the device must be opened again.
    pub fn fail(&self, why: impl Into<Error>) {
        self.failure.get_or_init(|| why.into());
    }
}

/// `W` is the node's end of whatever the callback shares with it.
pub(super) struct Supervisor<W> {
    device: Box<dyn Device>,
    /// Makes both ends, for the device's rate and the profile's.
    wire: fn(u32, u32) -> Result<(Callback, W)>,
    rate_hz: u32,
    running: Option<Running<W>>,
    retry_at: Duration,
    retries: u32,
    report: Report,
}

struct Running<W> {
    _stream: Box<dyn Any>,
    end: W,
    health: Arc<Health>,
    opened_at: Duration,
    ran_at: Duration,
}

impl<W> Supervisor<W> {
    pub(super) fn open(
        device: Box<dyn Device>,
        wire: fn(u32, u32) -> Result<(Callback, W)>,
        rate_hz: u32,
        now: Duration,
    ) -> Result<Self> {
        let (running, retry_at, retries, report) = Default::default();
        let mut this = Self { device, wire, rate_hz, running, retry_at, retries, report };
        this.start(now).map_err(|why| cannot_open(&*this.device, &why))?;
        Ok(this)
    }

    /// Checks on the device. Gives `None` while it waits to be opened again.
    pub(super) fn poll(&mut self, now: Duration) -> Result<Option<&mut W>> {
        let checked = match &self.running {
            Some(_) => self.check(now),
            None if now >= self.retry_at => self.start(now).inspect(|()| self.report.reopened += 1),
            None => Ok(()),
        };
        if let Err(why) = checked {
            self.running = None;
            self.retries += 1;
            self.retry_at = now + RETRY_PAUSE;
            if self.retries > MOST_RETRIES {
                let name = self.device.name();
                bail!("{name} stopped working ({why:#}); check its connection");
            }
        }
        Ok(self.running.as_mut().map(|running| &mut running.end))
    }

    pub(super) fn report(&self) -> Report {
        self.report
    }

    fn start(&mut self, now: Duration) -> Result<()> {
        let (mut callback, end) = (self.wire)(self.device.prepare()?, self.rate_hz)?;
        let health = Arc::new(Health::default());
        let pulse = Arc::clone(&health);
        let watched: Callback = Box::new(move |samples, stamp| {
            pulse.has_run.store(true, Relaxed);
            callback(samples, stamp);
        });
        let stream = self.device.start(watched, Arc::clone(&health))?;
        self.running = Some(Running { _stream: stream, end, health, opened_at: now, ran_at: now });
        Ok(())
    }

    fn check(&mut self, now: Duration) -> Result<()> {
        let Some(running) = &mut self.running else { return Ok(()) };
        self.report.xruns += running.health.xruns.swap(0, Relaxed);
        if let Some(why) = running.health.failure.get() {
            bail!("{why:#}");
        }
        if running.health.has_run.swap(false, Relaxed) {
            running.ran_at = now;
        }
        if running.ran_at >= running.opened_at + PROVEN {
            self.retries = 0;
        }
        ensure!(now < running.ran_at + PATIENCE, "it passes no sound");
        Ok(())
    }
}
