//! Audio files and pipes, streamed: any usual format in, 16-bit WAV out.

mod array;
mod decoder;
mod input;
mod resampler;
mod wav;
mod wav_head;

pub use array::{Aim, ArrayInput};
pub use input::{AudioFile, ChannelsInput, MonoInput};
pub use wav::WavOutput;

/// The 16-bit sample that 1.0 stands for.
pub const FULL_SCALE: f32 = 32_768.0;

/// The nearest 16-bit sample to `level`, where 1.0 is full scale. Louder levels clip.
pub fn to_i16(level: f32) -> i16 {
    let scaled = level * FULL_SCALE;
    (scaled + 0.5f32.copysign(scaled)) as i16
}

/// The level of a 16-bit peak. Silence counts as one step, which is -90 dBFS.
pub fn peak_dbfs(peak: u16) -> f32 {
    20.0 * (f32::from(peak.max(1)) / FULL_SCALE).log10()
}
