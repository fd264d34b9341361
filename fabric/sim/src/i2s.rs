//! Where a converter is in the I2S frame.

/// Follows one frame clock, at the rising edges of the bit clock.
#[derive(Default)]
pub(crate) struct Framer {
    right: bool,
    /// Bit clocks since the frame clock was seen to change.
    clocks: u32,
    /// The count of MCLK at the start of this frame, and the length of the frame before.
    started: u64,
    period: u64,
}

impl Framer {
    /// Returns whether a frame starts, which is with the left channel.
    pub(crate) fn rising(&mut self, frame_clock: bool, mclk_count: u64) -> bool {
        let starts = self.right && !frame_clock;
        self.clocks = if frame_clock == self.right { self.clocks.saturating_add(1) } else { 0 };
        self.right = frame_clock;
        if starts {
            (self.started, self.period) = (mclk_count, mclk_count - self.started);
        }
        starts
    }

    /// The channel and the bit of a word of `bits` that the next rising edge carries.
    pub(crate) fn next_bit(&self, bits: u32) -> Option<(usize, u32)> {
        Some((self.right.into(), (bits - 1).checked_sub(self.clocks)?))
    }

    /// Periods of MCLK in a frame, while the frame clock runs.
    pub(crate) fn period(&self, mclk_count: u64) -> Option<u64> {
        (self.period > 0 && mclk_count - self.started <= self.period).then_some(self.period)
    }
}
