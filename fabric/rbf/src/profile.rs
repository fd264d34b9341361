//! The shapes of the network.

use serde::{Deserialize, Serialize};

/// The profile with the longest frames and blocks among those that are built in.
const LARGEST: Profile = if cfg!(feature = "music") { Profile::Music } else { Profile::Speech };

/// Samples in the longest 10 ms frame of any profile that is [built in](Profile::is_built_in).
pub const MAX_FRAME_SAMPLES: usize = LARGEST.frame_samples();

/// Samples in the longest block of any such profile.
pub const MAX_BLOCK_SAMPLES: usize = LARGEST.block_samples();

/// Samples in a frame at 48 kHz.
pub(crate) const FULL_FRAME_SAMPLES: usize = Profile::Music.frame_samples();

/// A sample rate, and the network that runs at it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Profile {
    /// 16 kHz mono: one centre every 10 ms, with 160 carriers.
    #[default]
    Speech,
    /// 48 kHz mono: one centre every 10 ms, with 480 carriers.
    Music,
    /// 48 kHz mono: the published network, with one weight for each centre.
    Classic(ClassicShape),
}

impl Profile {
    /// Without the feature `music`, only `speech` is, and buffers are a third of the size.
    pub const fn is_built_in(self) -> bool {
        cfg!(feature = "music") || matches!(self, Self::Speech)
    }

    /// Samples a second.
    pub const fn rate_hz(self) -> u32 {
        match self {
            Self::Speech => 16_000,
            Self::Music | Self::Classic(_) => 48_000,
        }
    }

    /// Samples in one 10 ms frame.
    pub const fn frame_samples(self) -> usize {
        self.rate_hz() as usize / 100
    }

    /// Samples that a synthesised block shares with the next one.
    pub const fn overlap_samples(self) -> usize {
        match self {
            Self::Speech | Self::Music => self.frame_samples() / 4,
            Self::Classic(shape) => shape.spacing as usize,
        }
    }

    /// Samples in a synthesised block: one frame and the overlap.
    pub const fn block_samples(self) -> usize {
        self.frame_samples() + self.overlap_samples()
    }

    /// Weights in one frame.
    pub const fn weights(self) -> usize {
        match self {
            Self::Speech | Self::Music => self.frame_samples(),
            Self::Classic(shape) => self.frame_samples() / shape.spacing as usize,
        }
    }

    /// How many samples the output lags the input, when frames go in and come out in step.
    pub const fn lag_samples(self) -> usize {
        match self {
            Self::Speech | Self::Music => self.overlap_samples(),
            Self::Classic(shape) => (shape.leading_weights() + 1) * shape.spacing as usize,
        }
    }
}

/// The parameters of the published network.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ClassicShape {
    /// SN: samples between neighbouring centres.
    pub spacing: u8,
    /// s: the width of a Gaussian, in 1/256 samples.
    pub width: u16,
    /// nu: the training coefficient, in units of 2^-16.
    pub learning_rate: u16,
    /// Samples in the circular buffer.
    pub buffer: u16,
    /// Training cycles over the buffer after each new sample.
    pub cycles: u8,
}

impl ClassicShape {
    /// SN 10, s = SN/5, nu 0.1, a buffer of 160 samples and 10 cycles.
    pub const PUBLISHED: Self =
        Self { spacing: 10, width: 512, learning_rate: 6_554, buffer: 160, cycles: 10 };

    /// The closest spacing.
    pub const MIN_SPACING: u8 = 2;
    /// The widest spacing.
    pub const MAX_SPACING: u8 = 80;
    /// The longest buffer: one frame.
    pub const MAX_BUFFER: u16 = FULL_FRAME_SAMPLES as u16;
    /// The most training cycles, which bounds the work for each sample.
    pub const MAX_CYCLES: u8 = 100;

    /// Whether this shape can be a [`Profile`]. Check every shape from a user, a file or a peer:
    /// the networks panic on one that fails.
    pub fn check(self) -> Result<(), ShapeError> {
        self.check_ranges()?;
        if !FULL_FRAME_SAMPLES.is_multiple_of(self.spacing.into()) {
            return Err(ShapeError::UnevenSpacing(self.spacing));
        }
        Ok(())
    }

    /// Weights at the start of the first frame that are zero, because the buffer is still filling.
    pub const fn leading_weights(self) -> usize {
        self.buffer.div_ceil(self.spacing as u16) as usize
    }

    pub(crate) fn check_ranges(self) -> Result<(), ShapeError> {
        if !(Self::MIN_SPACING..=Self::MAX_SPACING).contains(&self.spacing) {
            Err(ShapeError::Spacing(self.spacing))
        } else if self.width == 0 {
            Err(ShapeError::Width)
        } else if self.learning_rate == 0 {
            Err(ShapeError::LearningRate)
        } else if !(self.spacing.into()..=Self::MAX_BUFFER).contains(&self.buffer) {
            Err(ShapeError::Buffer(self.buffer))
        } else if !(1..=Self::MAX_CYCLES).contains(&self.cycles) {
            Err(ShapeError::Cycles(self.cycles))
        } else {
            Ok(())
        }
    }
}

/// Why a [`ClassicShape`] is refused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ShapeError {
    /// The spacing is out of range.
    #[error(
        "a spacing of {0} is out of range; use {min} to {max} samples",
        min = ClassicShape::MIN_SPACING,
        max = ClassicShape::MAX_SPACING
    )]
    Spacing(u8),
    /// A frame would hold no whole number of weights.
    #[error(
        "a spacing of {0} does not divide a frame of {FULL_FRAME_SAMPLES} samples; \
         use one that does, such as 10, 12, 16, 20, 30 or 40"
    )]
    UnevenSpacing(u8),
    /// The width is zero.
    #[error("the width is zero; use at least 0.004 samples")]
    Width,
    /// The training coefficient is zero.
    #[error("a learning rate of zero learns nothing; use one between 0 and 1, such as 0.1")]
    LearningRate,
    /// The buffer is out of range.
    #[error(
        "a buffer of {0} is out of range; use from the spacing up to {max} samples",
        max = ClassicShape::MAX_BUFFER
    )]
    Buffer(u16),
    /// The number of cycles is out of range.
    #[error("{0} training cycles are out of range; use 1 to {max}", max = ClassicShape::MAX_CYCLES)]
    Cycles(u8),
}
