//! The network, trained and synthesised by the FPGA.

use gaussip_rbf::{ClassicShape, ClassicTables, FixedPoint, Network, Profile};

use crate::bus::{Bus, Timeout, wait};
use crate::registers::{self as reg, Field};

/// The limit on training or synthesising one block: 0.5 ms.
const BLOCK_CYCLES: u32 = reg::CLOCK_HZ / 2_000;
/// Words in the ring of trained weights.
const TRAINED_RING: usize = 512;

/// The FPGA's network. It gives the same numbers as [`gaussip_rbf::ExactNetwork`].
///
/// `classic` takes most of a frame's time to train, so it does so in the background: `train`
/// returns the weights of the call before, and zeros at first.
///
/// If the gateware stops answering, results are zero and [`timeouts`](Self::timeouts) rises.
pub struct FabricNetwork<B> {
    bus: B,
    profile: Profile,
    /// `classic`: the weights that the next call reads, and the place of the first in the ring.
    pending_weights: usize,
    next_weight: usize,
    started: bool,
    timeouts: u32,
}

impl<B: Bus> FabricNetwork<B> {
    pub(crate) fn new(bus: B) -> Self {
        let profile = Profile::default();
        let mut network =
            Self { bus, profile, pending_weights: 0, next_weight: 0, started: false, timeouts: 0 };
        network.reset(profile);
        network
    }

    /// How many calls gave zeros because the gateware did not finish.
    pub fn timeouts(&self) -> u32 {
        self.timeouts
    }

    /// The training error, as [`gaussip_rbf::ExactNetwork::error`] defines it.
    pub fn error(&mut self) -> Result<u32, Timeout> {
        self.bus.write(reg::COMMAND, reg::COMMAND_MEASURE.mask());
        wait(&self.bus, reg::STATUS, reg::STATUS_TRAINING, self.training_cycles())?;
        Ok(self.bus.read(reg::ERROR))
    }

    fn training_cycles(&self) -> u32 {
        let Profile::Classic(shape) = self.profile else { return BLOCK_CYCLES };
        // Eight training cycles share the pipeline, and each stays two segments behind the last.
        let per_cycle = (u32::from(shape.buffer) + 16).max(16 * u32::from(shape.spacing) + 32);
        BLOCK_CYCLES + self.profile.frame_samples() as u32 * u32::from(shape.cycles) * per_cycle
    }

    fn load_tables(&self, shape: ClassicShape) {
        let tables = ClassicTables::new(shape);
        for (offset, table) in [(reg::GAUSSIANS, tables.gaussians()), (reg::STEPS, tables.steps())]
        {
            for (index, &entry) in table.iter().enumerate() {
                self.bus.write(reg::word(offset, index), entry as u32);
            }
        }
    }

    fn write_samples(&self, samples: &[i16]) {
        for &sample in samples {
            self.bus.write(reg::SAMPLE, sample as u32);
        }
    }

    /// Waits for a block. If it never finishes, silences its `results`.
    fn finished(&mut self, busy: Field, cycles: u32, results: &mut [f32]) -> bool {
        let finished = wait(&self.bus, reg::STATUS, busy, cycles).is_ok();
        if !finished {
            self.timeouts = self.timeouts.saturating_add(1);
            results.fill(0.0);
        }
        finished
    }

    fn read_weights(&mut self, first: usize, weights: &mut [f32]) {
        if self.finished(reg::STATUS_TRAINING, self.training_cycles(), weights) {
            let format = FixedPoint::of(self.profile);
            for (index, weight) in (first..).zip(weights) {
                let word = self.bus.read(reg::word(reg::TRAINED, index % TRAINED_RING));
                *weight = format.weight(word as i32);
            }
        }
    }

    fn train_classic(&mut self, shape: ClassicShape, frame: &[i16], weights: &mut [f32]) {
        let count = weights.len();
        let (leading, trained) = weights.split_at_mut(count - self.pending_weights);
        leading.fill(0.0);
        self.read_weights(self.next_weight, trained);
        self.next_weight = (self.next_weight + self.pending_weights) % TRAINED_RING;
        self.pending_weights = if self.started { count } else { count - shape.leading_weights() };
        self.started = true;
        self.write_samples(frame);
    }
}

impl<B: Bus> Network for FabricNetwork<B> {
    fn reset(&mut self, profile: Profile) {
        (self.profile, self.pending_weights, self.next_weight) = (profile, 0, 0);
        self.started = false;
        let word = match profile {
            Profile::Speech => 0,
            Profile::Music => reg::PROFILE_MUSIC.mask(),
            Profile::Classic(shape) => {
                shape.check().expect("shapes are checked where they enter the program");
                self.load_tables(shape);
                reg::PROFILE_CLASSIC.mask()
                    | reg::PROFILE_SPACING.place(shape.spacing.into())
                    | reg::PROFILE_BUFFER.place(shape.buffer.into())
                    | reg::PROFILE_CYCLES.place(shape.cycles.into())
            }
        };
        self.bus.write(reg::PROFILE, word);
    }

    fn train(&mut self, block: &[i16], weights: &mut [f32]) {
        assert_eq!(weights.len(), self.profile.weights());
        if let Profile::Classic(shape) = self.profile {
            assert_eq!(block.len(), self.profile.frame_samples());
            return self.train_classic(shape, block, weights);
        }
        assert_eq!(block.len(), self.profile.block_samples());
        self.write_samples(block);
        self.bus.write(reg::COMMAND, reg::COMMAND_TRAIN.mask());
        self.read_weights(0, weights);
    }

    fn synthesise(&mut self, weights: &[f32], block: &mut [f32]) {
        assert_eq!(weights.len(), self.profile.weights());
        assert_eq!(block.len(), self.profile.block_samples());
        let format = FixedPoint::of(self.profile);
        for (index, &weight) in weights.iter().enumerate() {
            self.bus.write(reg::word(reg::WEIGHTS, index), format.quantise(weight) as u32);
        }
        self.bus.write(reg::COMMAND, reg::COMMAND_SYNTHESISE.mask());
        if self.finished(reg::STATUS_SYNTHESISING, BLOCK_CYCLES, block) {
            for (index, sample) in block.iter_mut().enumerate() {
                *sample = format.sample(self.bus.read(reg::word(reg::BLOCK, index)) as i32);
            }
        }
    }
}
