//! A microphone array that passes for one microphone.

use std::any::Any;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use anyhow::Result;
use gaussip_array::{CHANNELS, FRAME_SAMPLES, Fault, Focus, Frame, RATE_HZ};

use super::rate::RateConverter;
use super::{Callback, Device, Health, Stamp, duration_of};
use crate::audio::{Aim, FULL_SCALE};

/// One talker, out of a device that records four interleaved channels.
///
/// Its stamps leave out [`Focus::DELAY_MS`], which a call's settings count.
pub struct ArrayDevice {
    channels: Box<dyn Device>,
    aim: Aim,
    device_hz: u32,
    fault: Arc<OnceLock<Fault>>,
}

/// What runs in the device's callback.
struct Separation {
    converters: Vec<RateConverter>,
    device_hz: u32,
    /// Samples that wait in each converter's input, and in the frame.
    waiting: usize,
    framed: usize,
    frame: Frame,
    focus: Box<Focus>,
    fault: Arc<OnceLock<Fault>>,
    next: Callback,
}

impl ArrayDevice {
    /// Picks the talker of `aim` out of `channels`. The first fault of the array goes to `fault`.
    pub fn new(channels: Box<dyn Device>, aim: Aim, fault: Arc<OnceLock<Fault>>) -> Self {
        Self { channels, aim, device_hz: RATE_HZ, fault }
    }
}

impl Device for ArrayDevice {
    fn name(&self) -> String {
        self.channels.name()
    }

    fn prepare(&mut self) -> Result<u32> {
        self.device_hz = self.channels.prepare()?;
        Ok(RATE_HZ)
    }

    fn start(&mut self, callback: Callback, health: Arc<Health>) -> Result<Box<dyn Any>> {
        let converters = (0..CHANNELS).map(|_| RateConverter::new(self.device_hz, RATE_HZ));
        let mut separation = Separation {
            converters: converters.collect::<Result<_>>()?,
            device_hz: self.device_hz,
            waiting: 0,
            framed: 0,
            frame: [[0.0; _]; _],
            focus: Box::new(Focus::new(self.aim.layout, self.aim.choice)),
            fault: Arc::clone(&self.fault),
            next: callback,
        };
        self.channels.start(Box::new(move |samples, stamp| separation.take(samples, stamp)), health)
    }
}

impl Separation {
    fn take(&mut self, samples: &[f32], stamp: Stamp) {
        for (taken, channels) in (1..).zip(samples.as_chunks::<CHANNELS>().0) {
            for (converter, &level) in self.converters.iter_mut().zip(channels) {
                converter.input()[self.waiting] = level;
            }
            self.waiting += 1;
            if self.waiting == self.converters[0].input().len() {
                self.waiting = 0;
                self.convert(stamp.now, stamp.first + duration_of(taken, self.device_hz));
            }
        }
    }

    /// Converts the block that is over at `end`, and passes on any frame that it completes.
    fn convert(&mut self, now: Duration, end: Duration) {
        let count = self.converters.iter_mut().map(RateConverter::convert).min().unwrap_or(0);
        for n in 0..count {
            self.frame[self.framed] = std::array::from_fn(|it| self.converters[it].output()[n]);
            self.framed = (self.framed + 1) % FRAME_SAMPLES;
            if self.framed == 0 {
                let mut voice = [0; _];
                self.focus.process(&self.frame, &mut voice);
                if let Some(fault) = self.focus.fault() {
                    self.fault.get_or_init(|| fault);
                }
                let age = duration_of(FRAME_SAMPLES + count - 1 - n, RATE_HZ);
                let stamp = Stamp { now, first: end.saturating_sub(age) };
                (self.next)(&mut voice.map(|sample| f32::from(sample) / FULL_SCALE), stamp);
            }
        }
    }
}
