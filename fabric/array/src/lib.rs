//! Finds and separates talkers with four microphones on a one-centimetre circle.
//!
//! So small an array hears no useful delays. It measures the sound's gradients, which for a
//! plane wave are its time derivative times the direction's cosines: *gradient flow*.
//!
//! | Type | Job |
//! |---|---|
//! | [`Steered`] | Separates in each frequency band, steered by a histogram of bearings |
//! | [`Paper`] | The published method; its [`Chip`] is the gateware's reference |
//! | [`Focus`] | Passes one talker on to a call |
//! | [`Health`] | Names dead and duplicated channels |
//!
//! ```
//! use gaussip_array::{FRAME_SAMPLES, Layout, MAX_TALKERS, Separator, Steered};
//!
//! let mut steered = Steered::new(Layout::Ambix, MAX_TALKERS);
//! let (mut voices, mut noise) = ([[0.0; FRAME_SAMPLES]; MAX_TALKERS], fastrand::Rng::with_seed(1));
//! for _ in 0..10 {
//!     // A hiss from the left, which is +y, as W, Y, Z and X.
//!     let hiss = [(); FRAME_SAMPLES].map(|()| noise.f32() - 0.5);
//!     steered.process(&hiss.map(|level| [level, level, 0.0, 0.0]), &mut voices);
//! }
//! assert_eq!(steered.directions().len(), 1);
//! assert!(steered.directions()[0].degrees_from(90.0) < 1.0);
//! ```

#![no_std]
#![forbid(unsafe_code)]

mod direction;
mod focus;
mod health;
mod layout;
mod paper;
mod steered;

pub use direction::Direction;
pub use focus::{Choice, ChoiceError, Focus};
pub use health::{Fault, Health};
pub use layout::{Circle, Layout, LayoutError, Order};
pub use paper::{Chip, Paper, Sources, Weights};
pub use steered::Steered;

/// The only sample rate.
pub const RATE_HZ: u32 = 16_000;
/// Samples a channel in one 10 ms frame.
pub const FRAME_SAMPLES: usize = 160;
/// Microphones in the array.
pub const CHANNELS: usize = 4;
/// Pressure and two gradients tell at most this many talkers apart.
pub const MAX_TALKERS: usize = 3;

/// 10 ms of every channel, interleaved, with full scale at 1.0.
pub type Frame = [[f32; CHANNELS]; FRAME_SAMPLES];
/// 10 ms of each output, with full scale at 1.0.
pub type Voices = [[f32; FRAME_SAMPLES]; MAX_TALKERS];
/// Where the talkers are, in the order of the outputs.
pub type Directions = heapless::Vec<Direction, MAX_TALKERS>;

/// A causal method that puts each talker on an output of its own.
pub trait Separator {
    /// How far the outputs lag the input.
    fn lag_samples(&self) -> usize;

    /// Separates one frame. Outputs that have no talker are silent.
    fn process(&mut self, frame: &Frame, voices: &mut Voices);

    /// The talkers that have been found so far.
    fn directions(&self) -> Directions;
}

/// One sample of each channel. What is not a number, or is 60 dB over full scale, counts as zero,
/// so that no power overflows.
#[inline(always)]
fn sane(channels: [f32; CHANNELS]) -> wide::f32x4 {
    let levels = wide::f32x4::from_array(channels);
    levels & levels.abs().simd_le(wide::f32x4::splat(1_000.0))
}
