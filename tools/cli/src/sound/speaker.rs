//! From a node's frames to a device's callback.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::time::Duration;

use anyhow::Result;
use gaussip_proto::drift;
use gaussip_rbf::MAX_FRAME_SAMPLES;
use rtrb::{Consumer, Producer, RingBuffer};

use super::latency::Latency;
use super::rate::RateConverter;
use super::supervisor::Supervisor;
use super::{Callback, Device, Report, Stamp, duration_of};
use crate::audio::FULL_SCALE;

/// Frames that may wait for the callback.
const FRAMES: usize = 64;

/// A playing device, at the profile's rate and on the node's clock.
pub struct Speaker {
    supervisor: Supervisor<Outlet>,
    latency: Latency,
    /// How far past its own time the last callback needed sound.
    lead: Duration,
    /// When the last frame will have sounded.
    silent_at: Duration,
    rate_hz: u32,
}

/// The node's end of what it shares with the callback.
struct Outlet {
    frames: Producer<Frame>,
    /// The longest lead since this was last taken.
    lead_us: Arc<AtomicU32>,
}

struct Frame {
    start: Duration,
    length: usize,
    samples: [i16; MAX_FRAME_SAMPLES],
}

/// The callback's state.
struct Player {
    frames: Consumer<Frame>,
    lead_us: Arc<AtomicU32>,
    bridge: Box<drift::Speaker>,
    device_hz: u32,
    converter: RateConverter,
    pulled: Vec<i16>,
    /// What is left of the converter's output.
    unplayed: Range<usize>,
}

impl Speaker {
    /// Starts `device`, for frames at `rate_hz`.
    pub fn open(device: Box<dyn Device>, rate_hz: u32, now: Duration) -> Result<Self> {
        let supervisor = Supervisor::open(device, Player::wire, rate_hz, now)?;
        let (latency, lead, silent_at) = Default::default();
        Ok(Self { supervisor, latency, lead, silent_at, rate_hz })
    }

    /// Plays `frame` one [latency](Report::latency) after `start`. It is dropped while the device
    /// is away, and an error once the device is given up.
    pub fn put(&mut self, now: Duration, start: Duration, frame: &[i16]) -> Result<()> {
        let Some(outlet) = self.supervisor.poll(now)? else { return Ok(()) };
        if let lead_us @ 1.. = outlet.lead_us.swap(0, Relaxed) {
            self.lead = Duration::from_micros(lead_us.into());
        }
        self.latency.observe(now, (now + self.lead).saturating_sub(start));
        let start = start + self.latency.get();
        self.silent_at = start + duration_of(frame.len(), self.rate_hz);

        let mut samples = [0; MAX_FRAME_SAMPLES];
        samples[..frame.len()].copy_from_slice(frame);
        // The ring is full only if the device has stalled, and then this frame's time passes anyway.
        let _ = outlet.frames.push(Frame { start, length: frame.len(), samples });
        Ok(())
    }

    /// When everything that was put will have sounded.
    pub fn silent_at(&self) -> Duration {
        self.silent_at
    }

    /// How it is doing.
    pub fn report(&self) -> Report {
        Report { latency: self.latency.get(), ..self.supervisor.report() }
    }
}

impl Player {
    fn wire(device_hz: u32, rate_hz: u32) -> Result<(Callback, Outlet)> {
        let (frames_in, frames) = RingBuffer::new(FRAMES);
        let outlet = Outlet { frames: frames_in, lead_us: Arc::default() };
        let mut converter = RateConverter::new(rate_hz, device_hz)?;
        let mut player = Self {
            frames,
            lead_us: Arc::clone(&outlet.lead_us),
            bridge: Box::new(drift::Speaker::new(rate_hz)),
            device_hz,
            pulled: vec![0; converter.input().len()],
            converter,
            unplayed: 0..0,
        };
        Ok((Box::new(move |buffer, stamp| player.fill(buffer, stamp)), outlet))
    }

    fn fill(&mut self, buffer: &mut [f32], stamp: Stamp) {
        while let Ok(frame) = self.frames.pop() {
            self.bridge.put(&frame.samples[..frame.length], frame.start);
        }
        let mut filled = 0;
        while filled < buffer.len() {
            if self.unplayed.is_empty() {
                self.convert_block(stamp.first + duration_of(filled, self.device_hz));
            }
            let count = self.unplayed.len().min(buffer.len() - filled);
            let ready = &self.converter.output()[self.unplayed.start..][..count];
            buffer[filled..][..count].copy_from_slice(ready);
            self.unplayed.start += count;
            filled += count;
        }
        let end = stamp.first + duration_of(filled, self.device_hz);
        let lead =
            (end + self.converter.block_time() + drift::LOOK_AHEAD).saturating_sub(stamp.now);
        self.lead_us.fetch_max(lead.as_micros().try_into().unwrap_or(u32::MAX), Relaxed);
    }

    fn convert_block(&mut self, start: Duration) {
        self.bridge.pull(start, &mut self.pulled);
        for (level, &sample) in self.converter.input().iter_mut().zip(&self.pulled) {
            *level = f32::from(sample) / FULL_SCALE;
        }
        self.unplayed = 0..self.converter.convert();
    }
}
