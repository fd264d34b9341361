//! The shapes of the network.

use serde::{Deserialize, Serialize};

/// Samples in the longest 10 ms frame of any profile.
pub const MAX_FRAME_SAMPLES: usize = 480;

/// Samples in the longest block of any profile.
pub const MAX_BLOCK_SAMPLES: usize = 600;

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
            Self::Classic(shape) => shape.buffer as usize + shape.spacing as usize,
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
}
