//! Buttons, switches, LEDs, the device DNA and the noise source.

use crate::bus::{Bus, Timeout, wait};
use crate::registers as reg;

/// 32 bits, each of 64 samples.
const NOISE_CYCLES: u32 = 2_100;
/// 57 bits, read once after reset.
const DNA_CYCLES: u32 = 100;

/// The front panel. In each value, bit 0 is number 0 on the board.
pub struct Panel<B>(pub(crate) B);

impl<B: Bus> Panel<B> {
    /// The buttons that are pressed, not debounced.
    pub fn buttons(&self) -> u8 {
        reg::PANEL_BUTTONS.extract(self.0.read(reg::PANEL)) as u8
    }

    /// The switches that are on.
    pub fn switches(&self) -> u8 {
        reg::PANEL_SWITCHES.extract(self.0.read(reg::PANEL)) as u8
    }

    /// Lights these LEDs, and no others.
    pub fn set_leds(&mut self, leds: u8) {
        self.0.write(reg::LEDS, leds.into());
    }

    /// Whether the scratch register keeps each bit, as a test of the bus.
    pub fn bus_works(&mut self) -> bool {
        (0..32).flat_map(|bit| [1 << bit, !(1 << bit)]).all(|pattern| {
            self.0.write(reg::SCRATCH, pattern);
            self.0.read(reg::SCRATCH) == pattern
        })
    }
}

/// What sets this board and this boot apart from others.
pub struct Entropy<B>(pub(crate) B);

impl<B: Bus> Entropy<B> {
    /// The FPGA's 57-bit factory number. It is not secret.
    pub fn dna(&self) -> Result<u64, Timeout> {
        wait(&self.0, reg::STATUS, reg::STATUS_DNA, DNA_CYCLES)?;
        Ok(u64::from(self.0.read(reg::DNA_HIGH)) << 32 | u64::from(self.0.read(reg::DNA_LOW)))
    }

    /// Jitter of ring oscillators. Its entropy is unmeasured: mix it into a seed, never rely on it.
    pub fn noise(&mut self) -> Result<u32, Timeout> {
        wait(&self.0, reg::STATUS, reg::STATUS_NOISE, NOISE_CYCLES)?;
        Ok(self.0.read(reg::NOISE))
    }
}
