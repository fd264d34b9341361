//! The circular buffer and its training cycles.
//!
//! A cycle visits the buffer from its oldest sample to its newest. The *segment* between two
//! centres touches only their weights, so the next cycle may start once this one is two segments
//! ahead, with the same result. The FPGA overlaps cycles that way.

use super::ClassicTables;
use crate::{ClassicShape, ShapeError};

/// Powers of two, so that the rings' indices may wrap.
const SAMPLE_RING: usize = (ClassicShape::MAX_BUFFER as usize).next_power_of_two();
const WEIGHT_RING: usize = SAMPLE_RING / ClassicShape::MIN_SPACING as usize;
const REMEMBERED_SEGMENTS: usize = 32;

/// Trains the published network sample by sample.
///
/// The first centre is on the first sample, and weights leave in the order of their centres.
///
/// ```
/// use gaussip_rbf::{ClassicShape, ClassicTrainer};
///
/// // The learning curve of one buffer, from weights of zero.
/// let mut trainer = ClassicTrainer::new(ClassicShape::PUBLISHED)?;
/// for _ in 0..160 {
///     trainer.insert(1_000);
/// }
/// let errors = [(); 10].map(|()| trainer.cycle());
/// assert!(errors[9] < errors[0]);
/// # Ok::<(), gaussip_rbf::ShapeError>(())
/// ```
#[derive(Clone, Debug)]
pub struct ClassicTrainer {
    shape: ClassicShape,
    tables: ClassicTables,
    samples: [i16; SAMPLE_RING],
    weights: [i32; WEIGHT_RING],
    /// Samples in the buffer.
    filled: usize,
    /// The segment of the oldest sample, and that sample's distance from the segment's start.
    segment: usize,
    distance: usize,
    visits: [Option<Visit>; REMEMBERED_SEGMENTS],
    error: u32,
}

/// What the last cycle did to a whole segment.
///
/// Away from the buffer's ends the integer weights settle exactly, and a cycle that meets the
/// same samples with the same weights need not be computed again.
#[derive(Clone, Copy, Debug)]
struct Visit {
    segment: usize,
    before: [i32; 2],
    after: [i32; 2],
    error: u32,
}

impl ClassicTrainer {
    /// An empty buffer. Unlike a profile's, this spacing need not divide a frame.
    pub fn new(shape: ClassicShape) -> Result<Self, ShapeError> {
        shape.check_ranges()?;
        Ok(Self {
            shape,
            tables: ClassicTables::new(shape),
            samples: [0; SAMPLE_RING],
            weights: [0; WEIGHT_RING],
            filled: 0,
            segment: 0,
            distance: 0,
            visits: [None; REMEMBERED_SEGMENTS],
            error: 0,
        })
    }

    /// Inserts a sample and, once the buffer is full, retrains for the shape's cycles.
    pub fn push(&mut self, sample: i16) -> Option<i32> {
        let weight = self.insert(sample);
        if self.filled == usize::from(self.shape.buffer) {
            let last = (0..self.shape.cycles).fold(0, |_, _| self.cycle());
            self.error = self.error.wrapping_add(last);
        }
        weight
    }

    /// Adds a sample without training; in a full buffer it replaces the oldest.
    ///
    /// Returns a weight when the last of its samples has been replaced.
    pub fn insert(&mut self, sample: i16) -> Option<i32> {
        let newest = self.start_of(self.segment).wrapping_add(self.distance + self.filled);
        self.samples[newest % SAMPLE_RING] = sample;
        if self.filled < usize::from(self.shape.buffer) {
            self.filled += 1;
            return None;
        }
        self.distance += 1;
        if self.distance < usize::from(self.shape.spacing) {
            return None;
        }
        let weight = core::mem::take(&mut self.weights[self.segment % WEIGHT_RING]);
        self.segment = self.segment.wrapping_add(1);
        self.distance = 0;
        Some(weight)
    }

    /// Runs one training cycle. Returns the sum of `|E|` over the buffer, with 16 fraction bits.
    pub fn cycle(&mut self) -> u32 {
        let (mut segment, mut first) = (self.segment, self.distance);
        let mut remaining = self.filled;
        let mut error = 0;
        while remaining > 0 {
            let count = remaining.min(usize::from(self.shape.spacing) - first);
            error += self.train_segment(segment, first, count);
            (segment, first) = (segment.wrapping_add(1), 0);
            remaining -= count;
        }
        error
    }

    /// The wrapping sum of the last cycle's error for each [`push`](Self::push) so far.
    pub fn error(&self) -> u32 {
        self.error
    }

    /// The tables, which also turn weights back into sound.
    pub fn tables(&self) -> &ClassicTables {
        &self.tables
    }

    fn start_of(&self, segment: usize) -> usize {
        segment.wrapping_mul(self.shape.spacing.into())
    }

    fn train_segment(&mut self, segment: usize, first: usize, count: usize) -> u32 {
        let (left, right) = (segment % WEIGHT_RING, segment.wrapping_add(1) % WEIGHT_RING);
        let before = [self.weights[left], self.weights[right]];
        let whole = count == usize::from(self.shape.spacing);
        let visit = match self.visits[segment % REMEMBERED_SEGMENTS] {
            Some(visit) if whole && visit.segment == segment && visit.before == before => visit,
            _ => {
                let mut visit = Visit { segment, before, after: before, error: 0 };
                let start = self.start_of(segment);
                for distance in first..first + count {
                    let sample = self.samples[start.wrapping_add(distance) % SAMPLE_RING];
                    let error = self.tables.update(&mut visit.after, distance, sample);
                    visit.error += error.unsigned_abs();
                }
                self.visits[segment % REMEMBERED_SEGMENTS] = whole.then_some(visit);
                visit
            }
        };
        [self.weights[left], self.weights[right]] = visit.after;
        visit.error
    }
}
