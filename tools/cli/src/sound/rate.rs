//! A change between a device's sample rate and the profile's, with little delay.

use std::time::Duration;

use anyhow::Result;
use rubato::audioadapter_buffers::direct::InterleavedSlice;
use rubato::{
    Async, FixedAsync, Resampler, SincInterpolationParameters, SincInterpolationType,
    WindowFunction,
};

use super::duration_of;

/// The filter's length, in samples at the lower rate.
const TAPS: usize = 64;
const BLOCKS_A_SECOND: u32 = 500;

/// Converts blocks of 2 ms. It allocates only when it is made.
pub(super) struct RateConverter {
    /// `None` if the rates are equal.
    filter: Option<Async<f32>>,
    from_hz: u32,
    input: Vec<f32>,
    output: Vec<f32>,
}

impl RateConverter {
    pub(super) fn new(from_hz: u32, to_hz: u32) -> Result<Self> {
        let block = from_hz.div_ceil(BLOCKS_A_SECOND) as usize;
        let taps = TAPS * from_hz.div_ceil(to_hz) as usize;
        let shape = SincInterpolationParameters::new(taps, WindowFunction::Blackman)
            .interpolation(SincInterpolationType::Linear);
        let ratio = f64::from(to_hz) / f64::from(from_hz);
        let filter = (from_hz != to_hz)
            .then(|| Async::new_sinc(ratio, 1.0, &shape, block, 1, FixedAsync::Input))
            .transpose()?;
        let room = filter.as_ref().map_or(block, Resampler::output_frames_max);
        Ok(Self { filter, from_hz, input: vec![0.0; block], output: vec![0.0; room] })
    }

    /// How long a block lasts.
    pub(super) fn block_time(&self) -> Duration {
        duration_of(self.input.len(), self.from_hz)
    }

    /// Where the next block goes.
    pub(super) fn input(&mut self) -> &mut [f32] {
        &mut self.input
    }

    /// Converts that block, and returns how much of [`output`](Self::output) it filled.
    pub(super) fn convert(&mut self) -> usize {
        const SIZED: &str = "the buffers were made for this filter";
        let Some(filter) = &mut self.filter else {
            self.output.copy_from_slice(&self.input);
            return self.output.len();
        };
        let room = self.output.len();
        let input = InterleavedSlice::new(&self.input, 1, self.input.len()).expect(SIZED);
        let mut output = InterleavedSlice::new_mut(&mut self.output, 1, room).expect(SIZED);
        filter.process_into_buffer(&input, &mut output, None).expect(SIZED).1
    }

    pub(super) fn output(&self) -> &[f32] {
        &self.output
    }
}
