//! Weight frames: one centre's weights in a given number of bytes.
//!
//! No frame depends on another. The sender makes an [`Analysis`] of the weights and packs it once
//! for each copy. The receiver adds the copies that arrive to an [`Estimate`]. A frame of zero bits
//! is silence. `docs/frame-format.md` defines the format.
//!
//! These are for the carrier profiles; `classic` is a broken invariant here, and panics.

mod allocation;
mod analysis;
mod codebook;
mod envelope;
mod estimate;
mod model;
mod octaves;
mod parse;
mod range;
#[rustfmt::skip]
mod tables;
#[cfg(feature = "training")]
pub mod training;

use gaussip_rbf::Profile;
use thiserror::Error;

pub use self::analysis::Analysis;
pub use self::estimate::Estimate;
use self::model::{BOOKS, Model};
use self::octaves::{OCTAVE, amplitude, level_of_power};
use self::parse::Fields;

/// Bytes in the smallest frame.
pub const MIN_BYTES: usize = 8;
/// Bytes in the largest frame.
pub const MAX_BYTES: usize = 95;

/// A frame's first symbol: silence, or sound.
const SOUND_BOUNDS: [u16; 3] = [0, 256, 1 << range::PROBABILITY_BITS];
const BOOK_BITS: u32 = BOOKS.ilog2();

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
        let bands = fields.allocation.band_levels.iter().zip(&model.bands.widths);
        let power: f32 = bands.map(|(level, &width)| amplitude(2 * level) * f32::from(width)).sum();
        let level = level_of_power(power / (2 * count) as f32);
        Self {
            level_dbfs: f32::from(level - FULL_SCALE) * DB_PER_LEVEL,
            gain: fields.allocation.mean_step(fields.fineness) / (OCTAVE / 8),
            envelope_bits: fields.side_bits,
            coded_weights: fields.values[..count].iter().map(|&value| u16::from(value != 0)).sum(),
        }
    }
}

/// Writes the weights that a single copy describes.
pub fn unpack(profile: Profile, bytes: &[u8], weights: &mut [f32]) -> Result<Summary, FrameError> {
    let mut estimate = Estimate::new(profile);
    let summary = estimate.add(bytes)?;
    estimate.weights(weights);
    Ok(summary)
}
