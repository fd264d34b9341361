//! Weight frames: one centre's weights in a given number of bytes.
//!
//! No frame depends on another. The sender makes an [`Analysis`] of the weights and packs it once
//! for each copy. The receiver adds the copies that arrive to an [`Estimate`]. A frame of zero bits
//! is silence. `docs/frame-format.md` defines the format.
//!
//! ```
//! use gaussip_proto::frame::{Analysis, Estimate};
//! use gaussip_rbf::Profile;
//!
//! let mut weights = [0.0; 160];
//! weights[12] = 9_000.0;
//! let mut analysis = Analysis::new(Profile::Speech, &mut weights);
//! let mut estimate = Estimate::new(Profile::Speech);
//! for mut copy in [[0; 26]; 2] {
//!     analysis.pack(&mut copy);
//!     estimate.add(&copy)?;
//! }
//! estimate.weights(&mut weights);
//! assert!((weights[12] - 9_000.0).abs() < 100.0);
//! # Ok::<(), gaussip_proto::frame::FrameError>(())
//! ```
//!
//! These are for the carrier profiles; `classic` is a broken invariant here, and panics.

mod allocation;
mod analysis;
mod attack;
mod codebook;
mod envelope;
mod estimate;
mod model;
mod octaves;
mod parse;
mod range;
mod search;
#[rustfmt::skip]
mod tables;
#[cfg(feature = "training")]
pub mod training;

use crate::signal::HAS_VECTORS;
use gaussip_rbf::Profile;
use thiserror::Error;

pub use self::analysis::Analysis;
pub use self::estimate::Estimate;
use self::model::Model;
use self::octaves::OCTAVE;
use self::parse::Fields;

/// Bytes in the smallest frame.
pub const MIN_BYTES: usize = 8;
/// Bytes in the largest frame.
pub const MAX_BYTES: usize = 95;

/// A frame's first symbol is its kind: one of the next three.
const KIND_BOUNDS: [u16; 4] = [0, 256, 1_536, 1 << range::PROBABILITY_BITS];
const SILENCE: usize = 0;
const ATTACK: usize = 1;
const PLAIN: usize = 2;

/// Why bytes are not a weight frame.
#[derive(Clone, Copy, Debug, Error, PartialEq, Eq)]
pub enum FrameError {
    /// The length is out of range.
    #[error("a weight frame has {MIN_BYTES} to {MAX_BYTES} bytes, not {0}")]
    Size(usize),
    /// A field is out of range, or the fields need more bits than the frame has.
    #[error("the weight frame is damaged")]
    Damaged,
}

/// What one frame holds, for display.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Summary {
    /// The envelope's power, in dB against full scale; -120 for digital silence.
    pub level_dbfs: f32,
    /// The quantiser's mean step, in eighths of an octave above one 16-bit step.
    pub gain: i16,
    /// Bits spent before the first weight.
    pub envelope_bits: u16,
    /// Weights that are not zero; the others get noise.
    pub coded_weights: u16,
}

impl Summary {
    const SILENCE: Self = Self { level_dbfs: -120.0, gain: 0, envelope_bits: 0, coded_weights: 0 };

    fn of(model: &Model, fields: &Fields) -> Self {
        const FULL_SCALE: i16 = 15 * OCTAVE;
        const DB_PER_LEVEL: f32 = 6.0206 / OCTAVE as f32;
        let count = model.bands.weights();
        let level = envelope::mean_level(&model.bands, &fields.allocation.levels);
        Self {
            level_dbfs: f32::from(level - FULL_SCALE) * DB_PER_LEVEL,
            gain: fields.allocation.mean_step(fields.fineness) / (OCTAVE / 8),
            envelope_bits: fields.side_bits,
            coded_weights: fields.values[..count].iter().map(|&value| u16::from(value != 0)).sum(),
        }
    }
}

/// Writes the weights that a single copy describes, and sums it up.
pub fn unpack(profile: Profile, bytes: &[u8], weights: &mut [f32]) -> Result<Summary, FrameError> {
    let mut estimate = Estimate::new(profile);
    let summary =
        estimate.add_and_inspect(bytes, |fields| Summary::of(Model::of(profile), fields))?;
    estimate.weights(weights);
    Ok(summary.unwrap_or(Summary::SILENCE))
}
