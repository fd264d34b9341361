//! The receiving side: payloads in, in any order, and one frame out each tick.

use gaussip_rbf::{MAX_BLOCK_SAMPLES, MAX_FRAME_SAMPLES, Network, Profile};

use super::Position;
use super::format::{Format, MAX_DEPTH};
use super::layout::Payload;
use super::store::Store;
use crate::conceal::{Concealer, Lookahead};
use crate::frame::Estimate;
use crate::signal::to_sample;
use crate::{Synthesiser, classic};

/// Classic weights are concealed as 16-bit samples of this many units, which reach twice full scale.
const CLASSIC_UNIT: f32 = 4.0;

/// What became of a payload.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arrival {
    /// It waits to be played.
    Stored,
    /// It had arrived before.
    Duplicate,
    /// Its position has been played.
    Late,
    /// It lies [`Format::held_ticks`] or more past the next position to play.
    Early,
    /// Its length, part or layout is not the format's.
    Malformed,
}

/// Where a frame's sound came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// Its own packet.
    Received,
    /// Copies in later packets.
    Recovered,
    /// The sound around it. For `classic`, this holds for at least half of the frame.
    Concealed,
}

/// Keeps payloads until their time, and turns them into sound.
///
/// It has no clock. The caller plays a position once [`Format::depth`] later packets have had
/// time to arrive. The same calls always give the same samples.
#[derive(Clone, Debug)]
pub struct Playout {
    format: Format,
    store: Store,
    /// The position after the last one played.
    next: Option<Position>,
    synthesiser: Synthesiser,
    concealer: Concealer,
}

impl Playout {
    /// A playout that may start at any position.
    #[inline(never)] // Inlined, its parts are copied more often on a small stack.
    pub fn new(format: Format) -> Self {
        Self {
            format,
            store: Store::new(format),
            next: None,
            synthesiser: Synthesiser::new(format.profile()),
            concealer: Concealer::new(format.profile()),
        }
    }

    /// Takes the payload of packet `part` of the tick at `position`.
    pub fn handle_payload(&mut self, position: Position, part: u8, payload: &[u8]) -> Arrival {
        if usize::from(part) >= self.format.parts()
            || payload.len() != self.format.payload_bytes()
            || (!self.is_classic() && Payload::parse(payload).is_err())
        {
            return Arrival::Malformed;
        }
        let ahead = self.next.map_or(0, |next| position.0.wrapping_sub(next.0) as i32);
        if ahead < 0 {
            return Arrival::Late;
        }
        if ahead >= self.format.held_ticks() as i32 {
            return Arrival::Early;
        }
        if self.store.get(position, part).is_some() {
            return Arrival::Duplicate;
        }
        self.store.insert(position, part, payload);
        Arrival::Stored
    }

    /// Writes the frame at `position`, which lags by [`Profile::lag_samples`].
    ///
    /// Positions usually rise by one. Where they skip, the two sides are joined without a click.
    ///
    /// # Panics
    ///
    /// If `frame` is not [`Profile::frame_samples`] long.
    pub fn play(
        &mut self,
        network: &mut impl Network,
        position: Position,
        frame: &mut [i16],
    ) -> Outcome {
        if self.next.is_some_and(|next| next != position) {
            self.concealer.interrupt();
        }
        self.next = Some(position.after(1));
        self.render(network, Some(position), frame)
    }

    /// Writes a concealed frame that uses up no position, to wait out a stalled network.
    ///
    /// # Panics
    ///
    /// If `frame` is not [`Profile::frame_samples`] long.
    pub fn fill(&mut self, network: &mut impl Network, frame: &mut [i16]) {
        self.render(network, None, frame);
    }

    fn is_classic(&self) -> bool {
        matches!(self.format.profile(), Profile::Classic(_))
    }

    fn render(
        &mut self,
        network: &mut impl Network,
        position: Option<Position>,
        frame: &mut [i16],
    ) -> Outcome {
        assert_eq!(frame.len(), self.format.profile().frame_samples());
        if self.is_classic() {
            self.render_classic(network, position, frame)
        } else {
            self.render_carriers(network, position, frame)
        }
    }

    fn render_carriers(
        &mut self,
        network: &mut impl Network,
        position: Option<Position>,
        frame: &mut [i16],
    ) -> Outcome {
        let block = &mut [0.0; MAX_BLOCK_SAMPLES][..self.format.profile().block_samples()];
        let outcome = position.map_or(Outcome::Concealed, |at| self.decode(network, at, block));
        if outcome == Outcome::Concealed {
            self.concealer.conceal(self.synthesiser.tail(), &mut block[..frame.len()]);
            // Refined speech gains nothing from the far side that can be measured.
            if let (Some(position), Profile::Music) = (position, self.format.profile()) {
                self.bridge(network, position, block);
            }
        } else if self.concealer.in_gap() {
            self.concealer.rejoin(self.synthesiser.tail(), block);
        }
        self.synthesiser.add(block, frame);
        self.concealer.remember(frame);
        outcome
    }

    /// Leads the made-up `block` at `position` into the blocks after it, if those have arrived.
    #[inline(never)]
    fn bridge(&mut self, network: &mut impl Network, position: Position, block: &mut [f32]) {
        let later = (1..=Lookahead::BLOCKS).map(|ticks| position.after(ticks));
        if !later.clone().all(|at| (0..=MAX_DEPTH).any(|age| self.copy(at, age).is_some())) {
            return;
        }
        let mut ahead = Lookahead::new(self.format.profile());
        let next = &mut [0.0; MAX_BLOCK_SAMPLES][..block.len()];
        for position in later {
            if self.decode(network, position, next) == Outcome::Concealed {
                return;
            }
            ahead.push(next);
        }
        self.concealer.bridge(&mut ahead, block);
    }

    /// Synthesises the block at `position` from every copy that has arrived, if any has.
    fn decode(&self, network: &mut impl Network, position: Position, block: &mut [f32]) -> Outcome {
        let profile = self.format.profile();
        let mut estimate = Estimate::new(profile);
        let mut outcome = Outcome::Concealed;
        for age in 0..=MAX_DEPTH {
            let Some(bytes) = self.copy(position, age) else { continue };
            if estimate.add(bytes).is_ok() && outcome == Outcome::Concealed {
                outcome = if age == 0 { Outcome::Received } else { Outcome::Recovered };
            }
        }
        if outcome != Outcome::Concealed {
            let weights = &mut [0.0; MAX_FRAME_SAMPLES][..profile.weights()];
            estimate.weights(weights);
            network.synthesise(weights, block);
        }
        outcome
    }

    /// The copy of the frame at `position` in the packet `age` ticks later.
    fn copy(&self, position: Position, age: u8) -> Option<&[u8]> {
        let payload = Payload::parse(self.store.get(position.after(age), 0)?).ok()?;
        payload.copies().find(|copy| copy.age == age).map(|copy| copy.bytes)
    }

    /// The classic weights are themselves a waveform, at a lower rate, and are concealed as one.
    fn render_classic(
        &mut self,
        network: &mut impl Network,
        position: Option<Position>,
        frame: &mut [i16],
    ) -> Outcome {
        let profile = self.format.profile();
        let weights = &mut [0.0; MAX_FRAME_SAMPLES][..profile.weights()];
        let mut outcome = Outcome::Received;
        for (part, half) in (0..).zip(weights.chunks_mut(classic::part_weights(profile))) {
            if let Some(bytes) = position.and_then(|position| self.store.get(position, part)) {
                classic::unpack(bytes, half);
                half.iter_mut().for_each(|weight| *weight /= CLASSIC_UNIT);
                if self.concealer.in_gap() {
                    self.concealer.rejoin(&mut [], half);
                }
            } else {
                self.concealer.conceal(&mut [], half);
                outcome = Outcome::Concealed;
            }
            let samples = &mut frame[..half.len()];
            for (sample, weight) in samples.iter_mut().zip(half) {
                *sample = to_sample(*weight);
                *weight *= CLASSIC_UNIT;
            }
            self.concealer.remember(samples);
        }
        self.synthesiser.play(network, weights, frame);
        outcome
    }
}
