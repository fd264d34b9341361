//! What a receiver tells the sender about the channel.

use serde::{Deserialize, Serialize};

/// Packets over which loss is averaged.
const LOSS_MEMORY: f32 = 128.0;
/// Losses over which burstiness is averaged.
const BURST_MEMORY: f32 = 32.0;
/// How many packets, and losses, the assumed channel counts for at the start of a call.
const ASSUMED_PACKETS: f32 = 16.0;
const ASSUMED_LOSSES: f32 = 4.0;
const CERTAIN: f32 = u8::MAX as f32;

/// The channel as a two-state chain. Both fields are chances, in 255ths.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct LossReport {
    /// That a packet is lost.
    pub loss: u8,
    /// That a packet is lost when the one before it was. Equal to `loss` if losses are independent.
    pub burst: u8,
}

impl LossReport {
    /// The channel assumed until it has been measured: 10 % loss, in short bursts.
    pub const ASSUMED: Self = Self { loss: 26, burst: 85 };

    /// [`loss`](Self::loss) from 0 to 1.
    pub fn loss_share(self) -> f32 {
        f32::from(self.loss) / CERTAIN
    }

    /// [`burst`](Self::burst) from 0 to 1.
    pub fn burst_share(self) -> f32 {
        f32::from(self.burst) / CERTAIN
    }
}

/// Measures the channel from the packets that were due.
#[derive(Clone, Debug)]
pub struct LossMeter {
    loss: Average,
    burst: Average,
    last_lost: bool,
}

impl Default for LossMeter {
    fn default() -> Self {
        let assumed = LossReport::ASSUMED;
        Self {
            loss: Average { share: assumed.loss_share(), count: ASSUMED_PACKETS },
            burst: Average { share: assumed.burst_share(), count: ASSUMED_LOSSES },
            last_lost: false,
        }
    }
}

impl LossMeter {
    /// Counts the next packet in the order of sending.
    pub fn record(&mut self, received: bool) {
        let lost = !received;
        self.loss.add(lost, LOSS_MEMORY);
        if self.last_lost {
            self.burst.add(lost, BURST_MEMORY);
        }
        self.last_lost = lost;
    }

    /// The channel over the last second or two.
    pub fn report(&self) -> LossReport {
        LossReport { loss: self.loss.chance(), burst: self.burst.chance() }
    }
}

/// A plain mean at first, and an exponential one once its memory is full.
#[derive(Clone, Debug)]
struct Average {
    share: f32,
    count: f32,
}

impl Average {
    fn add(&mut self, happened: bool, memory: f32) {
        self.count = (self.count + 1.0).min(memory);
        self.share += (f32::from(u8::from(happened)) - self.share) / self.count;
        // On a clean link the share would sink to denormal numbers, which are slow.
        self.share = self.share.max(f32::EPSILON);
    }

    fn chance(&self) -> u8 {
        (self.share * CERTAIN + 0.5) as u8
    }
}
