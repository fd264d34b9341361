//! From a device's callback to a node's frames.

use std::time::Duration;

use anyhow::Result;
use gaussip_proto::drift;
use rtrb::{Consumer, RingBuffer};

use super::latency::Latency;
use super::rate::RateConverter;
use super::supervisor::Supervisor;
use super::{Callback, Device, Report, Stamp, duration_of};
use crate::audio::to_i16;

/// How many buffers may wait, besides one second of samples.
const BUFFERS: usize = 1_024;

/// No real room is digitally silent for this many seconds.
const SUSPICIOUS_SECONDS: u64 = 3;

/// A recording device, at the profile's rate and on the node's clock.
pub struct Microphone {
    supervisor: Supervisor<Inlet>,
    bridge: Box<drift::Microphone>,
    latency: Latency,
    rate_hz: u32,
    converted: Vec<i16>,
    /// Samples so far, as long as all were zero.
    zeros: Option<u64>,
}

/// The node's end of the rings that the callback fills.
struct Inlet {
    samples: Consumer<f32>,
    /// Each buffer's length and times, pushed after its samples.
    buffers: Consumer<(usize, Stamp)>,
    device_hz: u32,
    converter: RateConverter,
    /// Samples that wait in the converter's input.
    waiting: usize,
}

impl Microphone {
    /// Starts `device`, for frames at `rate_hz`.
    pub fn open(device: Box<dyn Device>, rate_hz: u32, now: Duration) -> Result<Self> {
        Ok(Self {
            supervisor: Supervisor::open(device, Inlet::wire, rate_hz, now)?,
            bridge: Box::new(drift::Microphone::new(rate_hz)),
            latency: Latency::default(),
            rate_hz,
            converted: Vec::new(),
            zeros: Some(0),
        })
    }

    /// Fills `frame` with the sound that ended one [latency](Report::latency) before `end`. That
    /// is silence while the device is away, and an error once it is given up.
    pub fn take(&mut self, now: Duration, end: Duration, frame: &mut [i16]) -> Result<()> {
        if let Some(inlet) = self.supervisor.poll(now)? {
            while let Ok((length, stamp)) = inlet.buffers.pop() {
                let last = inlet.convert(length, stamp, &mut self.converted);
                self.bridge.push(&self.converted, last);
                // Until this buffer came, the newest sample was the one before its first.
                let age = stamp.now.saturating_sub(stamp.first) + inlet.converter.block_time();
                self.latency.observe(now, age);
                let is_zero = self.converted.iter().all(|&sample| sample == 0);
                self.zeros =
                    self.zeros.filter(|_| is_zero).map(|n| n + self.converted.len() as u64);
            }
        }
        self.bridge.take(end.saturating_sub(self.latency.get()), frame);
        Ok(())
    }

    /// Whether it has given nothing but zeros for seconds, as it does without permission.
    pub fn gives_only_zeros(&self) -> bool {
        self.zeros.is_some_and(|zeros| zeros >= SUSPICIOUS_SECONDS * u64::from(self.rate_hz))
    }

    /// How it is doing.
    pub fn report(&self) -> Report {
        Report { latency: self.latency.get(), ..self.supervisor.report() }
    }
}

impl Inlet {
    fn wire(device_hz: u32, rate_hz: u32) -> Result<(Callback, Self)> {
        let (mut samples_in, samples) = RingBuffer::new(device_hz as usize);
        let (mut buffers_in, buffers) = RingBuffer::new(BUFFERS);
        // A buffer that finds no room is dropped whole; the next one's stamp shows the gap.
        let callback = move |buffer: &mut [f32], stamp| {
            if !buffers_in.is_full() && samples_in.push_entire_slice(buffer).is_ok() {
                let _ = buffers_in.push((buffer.len(), stamp));
            }
        };
        let converter = RateConverter::new(device_hz, rate_hz)?;
        Ok((Box::new(callback), Self { samples, buffers, device_hz, converter, waiting: 0 }))
    }

    /// Converts the next `length` samples as far as whole blocks go, and returns the last one's time.
    fn convert(&mut self, length: usize, stamp: Stamp, converted: &mut Vec<i16>) -> Duration {
        converted.clear();
        for sample in self.samples.read_chunk(length).into_iter().flatten() {
            self.converter.input()[self.waiting] = sample;
            self.waiting += 1;
            if self.waiting == self.converter.input().len() {
                self.waiting = 0;
                let count = self.converter.convert();
                converted.extend(self.converter.output()[..count].iter().copied().map(to_i16));
            }
        }
        let after_last = stamp.first + duration_of(length, self.device_hz);
        after_last.saturating_sub(duration_of(self.waiting + 1, self.device_hz))
    }
}
