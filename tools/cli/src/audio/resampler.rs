//! A change of sample rate that keeps a stream's alignment and duration.

use anyhow::Result;
use rubato::audioadapter_buffers::direct::InterleavedSlice;
use rubato::{Fft, FixedSync, Resampler as _};

/// Blocks last at least 1/25 s, which keeps the filter flat almost to half the lower rate.
const BLOCKS_A_SECOND: usize = 25;

/// All slices are interleaved; all counts are in samples a channel.
pub(super) struct Resampler {
    fft: Fft<f32>,
    from_hz: u64,
    to_hz: u64,
    waiting: Vec<f32>,
    block: Vec<f32>,
    taken: u64,
    /// Includes the filter's delay, which is not passed on.
    made: u64,
}

impl Resampler {
    pub(super) fn new(from_hz: u32, to_hz: u32, channels: usize) -> Result<Self> {
        let (from, to) = (from_hz as usize, to_hz as usize);
        // The delay is half a block, so blocks are even at both rates to make it whole samples.
        let step = 2 * from / num_integer::gcd(from, to);
        let block = (from / BLOCKS_A_SECOND).next_multiple_of(step);
        let fft = Fft::new(from, to, block, channels, FixedSync::Both)?;
        Ok(Self {
            block: vec![0.0; fft.output_frames_max() * channels],
            fft,
            from_hz: from_hz.into(),
            to_hz: to_hz.into(),
            waiting: Vec::new(),
            taken: 0,
            made: 0,
        })
    }

    /// How many samples `length` become: the nearest number, but never none.
    pub(super) fn converted(&self, length: u64) -> u64 {
        (length.saturating_mul(self.to_hz).saturating_add(self.from_hz / 2) / self.from_hz).max(1)
    }

    /// Appends to `output` what `input` completes.
    pub(super) fn push(&mut self, input: &[f32], output: &mut Vec<f32>) -> Result<()> {
        self.taken += (input.len() / self.fft.nbr_channels()) as u64;
        self.waiting.extend_from_slice(input);
        while self.waiting.len() >= self.block_input() {
            self.convert_block(output)?;
        }
        Ok(())
    }

    /// Appends the rest, as if silence followed.
    pub(super) fn finish(mut self, output: &mut Vec<f32>) -> Result<()> {
        while self.made < self.end() {
            self.waiting.resize(self.block_input(), 0.0);
            self.convert_block(output)?;
        }
        Ok(())
    }

    fn block_input(&self) -> usize {
        self.fft.input_frames_next() * self.fft.nbr_channels()
    }

    fn end(&self) -> u64 {
        self.fft.output_delay() as u64 + self.converted(self.taken)
    }

    fn convert_block(&mut self, output: &mut Vec<f32>) -> Result<()> {
        let channels = self.fft.nbr_channels();
        let input = InterleavedSlice::new(&self.waiting, channels, self.fft.input_frames_next())?;
        let room = self.fft.output_frames_next();
        let mut block = InterleavedSlice::new_mut(&mut self.block, channels, room)?;
        let (used, made) = self.fft.process_into_buffer(&input, &mut block, None)?;
        self.waiting.drain(..used * channels);

        let offset = |position: u64| position.saturating_sub(self.made).min(made as u64) as usize;
        let (start, end) = (offset(self.fft.output_delay() as u64), offset(self.end()));
        output.extend_from_slice(&self.block[start * channels..end * channels]);
        self.made += made as u64;
        Ok(())
    }
}
