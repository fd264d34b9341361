//! Wi-Fi as bursts that destroy whatever they touch.

use std::{ops::Range, time::Duration};

use gaussip_mac::{Channel, air_time};

/// A Wi-Fi channel is 20 MHz wide.
const CHANNELS_COVERED: usize = 4;
/// The frame by which the share is defined: a call's, under the default settings.
const REFERENCE_FRAME_LEN: usize = 117;
/// A burst is this fraction of that frame, about 1 ms, so the frame meets one burst slot more.
const SLOTS_PER_FRAME: u64 = 4;
const SLOT_NANOS: u64 = air_time(REFERENCE_FRAME_LEN).as_nanos() as u64 / SLOTS_PER_FRAME;

/// A busy Wi-Fi network, equally strong everywhere.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Wifi {
    /// The lowest of the four channels that it covers.
    pub first_channel: Channel,
    /// The share of 117-byte frames that it destroys, from 0 to 1. Shorter frames fare better.
    pub share: f64,
    /// When it begins.
    pub start: Duration,
}

impl Wifi {
    /// What an energy reading shows during a burst.
    pub(super) const LEVEL_DBM: f32 = -50.0;
}

/// Whether a slot holds a burst depends on its number alone, so all chips agree without a history.
pub(super) struct Bursts {
    wifi: Wifi,
    duty: f64,
    seed: u64,
}

impl Bursts {
    pub(super) fn new(wifi: Wifi, seed: u64) -> Self {
        let spared = 1.0 - wifi.share.clamp(0.0, 1.0);
        Self { wifi, duty: 1.0 - spared.powf(1.0 / (SLOTS_PER_FRAME + 1) as f64), seed }
    }

    pub(super) fn hits(&self, channel: Channel, span: &Range<Duration>) -> bool {
        let first = self.wifi.first_channel.index();
        let slot =
            |time: Duration| time.saturating_sub(self.wifi.start).as_nanos() as u64 / SLOT_NANOS;
        (first..first + CHANNELS_COVERED).contains(&channel.index())
            && span.end > self.wifi.start
            && (slot(span.start)..=slot(span.end)).any(|slot| self.is_busy(slot))
    }

    fn is_busy(&self, slot: u64) -> bool {
        // Neighbouring seeds give related first draws, so the first only seeds the second.
        fastrand::Rng::with_seed(self.seed.wrapping_add(slot)).fork().f64() < self.duty
    }
}
