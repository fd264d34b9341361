//! An MRF24J40 on a Linux SPI device, with its interrupt and reset on GPIO lines.

use std::num::NonZero;
use std::time::Duration;

use anyhow::{Context, Result};
use gaussip_mac::Channel;
use gaussip_mrf24j40::{Config, Mrf24j40};
use linux_embedded_hal::gpio_cdev::{Chip, EventRequestFlags, LineEventHandle, LineRequestFlags};
use linux_embedded_hal::spidev::{SpiModeFlags, SpidevOptions};
use linux_embedded_hal::{CdevPin, Delay, SpidevDevice};
use rustix::event::{PollFd, PollFlags, poll};
use rustix::io::Errno;
use rustix::time::{ClockId, clock_gettime};

use super::Link;
use super::radio::{InterruptLine, RadioLink};
use super::via::Wiring;
use crate::clock;

/// The chip's output takes half a period to settle at its limit of 10 MHz.
const SPI_HZ: u32 = 5_000_000;

/// The name that `gpioinfo` shows on the lines.
const CONSUMER: &str = "gaussip";

pub(super) fn open(wiring: &Wiring, pinned: Option<Channel>) -> Result<Box<dyn Link>> {
    let name = format!("the radio at {}", wiring.device.display());
    let options = SpidevOptions::new().max_speed_hz(SPI_HZ).mode(SpiModeFlags::SPI_MODE_0).build();
    let complaint = || format!("cannot open {name} (is SPI enabled, and this user in its group?)");
    let mut spi = SpidevDevice::open(&wiring.device)
        .map_err(|error| anyhow::anyhow!("{error}"))
        .with_context(complaint)?;
    spi.configure(&options).with_context(|| format!("cannot use {name} as an SPI device"))?;

    let gpio = wiring.gpio_chip.display();
    let mut chip = Chip::new(&wiring.gpio_chip)
        .with_context(|| format!("cannot open {gpio} (name another with gpio=PATH)"))?;
    let claim = |line| format!("cannot claim line {line} of {gpio}");
    let edges = EventRequestFlags::FALLING_EDGE;
    let events = chip
        .get_line(wiring.interrupt_line)
        .and_then(|line| line.events(LineRequestFlags::INPUT, edges, CONSUMER))
        .with_context(|| claim(wiring.interrupt_line))?;
    let line = GpioInterrupt { events, fell_at: None };

    // Slots are timed by sleeping, which may otherwise overshoot by 50 µs.
    rustix::thread::set_current_timer_slack(NonZero::new(1)).context("cannot sharpen timers")?;
    let radio = Mrf24j40::new(spi, Delay, Config { module: wiring.module, ..Config::default() });
    let Some(reset_line) = wiring.reset_line else {
        return RadioLink::open(radio, line, name, pinned);
    };
    let reset = chip
        .get_line(reset_line)
        .and_then(|line| line.request(LineRequestFlags::OUTPUT, 1, CONSUMER))
        .and_then(CdevPin::new)
        .with_context(|| claim(reset_line))?;
    RadioLink::open(radio.with_reset_pin(reset), line, name, pinned)
}

/// The line is a level, active low. Its edges only give the time and end a sleep.
struct GpioInterrupt {
    events: LineEventHandle,
    fell_at: Option<Duration>,
}

impl GpioInterrupt {
    /// Takes the next edge, if one comes within `timeout`.
    fn take_edge(&mut self, timeout: Duration) -> Result<bool> {
        let mut watched = [PollFd::new(&self.events, PollFlags::IN)];
        match poll(&mut watched, Some(&timeout.try_into()?)) {
            Ok(0) | Err(Errno::INTR) => return Ok(false),
            ready => ready.context("cannot wait for the radio's interrupt line")?,
        };
        let stamp = Duration::from_nanos(self.events.get_event()?.timestamp());
        let age = Duration::try_from(clock_gettime(ClockId::Monotonic))?.saturating_sub(stamp);
        self.fell_at = Some(clock::now().saturating_sub(age));
        Ok(true)
    }
}

impl InterruptLine for GpioInterrupt {
    fn wait(&mut self, until: Duration) -> Result<Option<Duration>> {
        if self.events.get_value()? != 0 {
            self.take_edge(until.saturating_sub(clock::now()))?;
        }
        while self.take_edge(Duration::ZERO)? {}
        let fell_at = self.fell_at.take();
        // Two events in a row may hold the line low, so that the second has no edge.
        Ok((self.events.get_value()? == 0).then(|| fell_at.unwrap_or_else(clock::now)))
    }
}
