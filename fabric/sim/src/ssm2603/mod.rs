//! A strict model of the SSM2603 audio chip, on its pins.
//!
//! It records and plays only when everything that the real chip needs is right, and otherwise
//! gives silence and names the cause. Its converters are ideal and have no delay.

mod control;
mod i2c;

use std::collections::VecDeque;

use self::control::Control;
pub use self::control::Silence;
use self::i2c::Slave;
use crate::i2s::Framer;
use crate::rtl::{I2s, Outputs};

/// A connection between the FPGA and the chip.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wire {
    /// The master clock.
    Mclk,
    /// The ADC's frame clock.
    Reclrc,
    /// The ADC's data, which the other board's constraints put on another pin.
    Recdat,
    /// The DAC's frame clock.
    Pblrc,
    /// The control bus.
    I2c,
}

/// The chip and its three jacks. Levels are in 16-bit steps at a gain of 0 dB.
///
/// Each frame clock takes one sample from each input, and leaves one at the headphones.
#[derive(Default)]
pub struct AudioChip {
    microphone: VecDeque<i16>,
    line: VecDeque<[i16; 2]>,
    headphones: Vec<[i16; 2]>,
    cut: Option<Wire>,
    control: Control,
    slave: Slave,
    unmuted: bool,
    mclk_count: u64,
    bclk: bool,
    adc: Framer,
    recording: [i16; 2],
    recdat: bool,
    dac: Framer,
    playing: [i16; 2],
}

impl AudioChip {
    /// Queues sound for the microphone jack.
    pub fn feed_microphone(&mut self, samples: &[i16]) {
        self.microphone.extend(samples);
    }

    /// Queues left and right samples for the line jack.
    pub fn feed_line(&mut self, samples: &[[i16; 2]]) {
        self.line.extend(samples);
    }

    /// The left and right samples that the headphones have played since the last call.
    pub fn take_headphones(&mut self) -> Vec<[i16; 2]> {
        std::mem::take(&mut self.headphones)
    }

    /// Breaks one wire.
    pub fn cut(&mut self, wire: Wire) {
        self.cut = Some(wire);
    }

    /// Whether the ADC sends sound, and if not, the first cause.
    pub fn recording(&self) -> Result<(), Silence> {
        self.control.recording(self.adc.period(self.mclk_count))
    }

    /// Whether the headphones get sound, and if not, the first cause.
    pub fn playing(&self) -> Result<(), Silence> {
        self.control.playing(self.dac.period(self.mclk_count))?;
        if self.unmuted { Ok(()) } else { Err(Silence::MutePin) }
    }

    pub(crate) fn recdat(&self) -> bool {
        self.recdat && self.cut != Some(Wire::Recdat)
    }

    /// Follows the I2C and MUTE pins. Returns the levels of SCL and SDA.
    pub(crate) fn control_pins(&mut self, now_ns: u64, pins: &Outputs) -> (bool, bool) {
        self.unmuted = pins.mute_n;
        let (scl, sda) = (!pins.scl_low, !pins.sda_low);
        if self.cut != Some(Wire::I2c)
            && let Some(word) = self.slave.follow(now_ns, scl, sda)
        {
            self.control.write(now_ns, word, self.cut != Some(Wire::Mclk));
        }
        (scl, sda && !self.slave.acknowledging())
    }

    pub(crate) fn mclk_edge(&mut self, pins: I2s) {
        self.mclk_count += 1;
        if pins.bclk == self.bclk || self.cut == Some(Wire::Mclk) {
            return;
        }
        self.bclk = pins.bclk;
        if !pins.bclk {
            let next = self.adc.next_bit(i16::BITS);
            self.recdat = next.is_some_and(|(side, bit)| self.recording[side] >> bit & 1 == 1);
            return;
        }
        if let Some((side, bit)) = self.dac.next_bit(i16::BITS) {
            self.playing[side] = self.playing[side] & !(1 << bit) | i16::from(pins.pbdat) << bit;
        }
        if self.dac.rising(pins.pblrc && self.cut != Some(Wire::Pblrc), self.mclk_count) {
            let sound = self.playing().map(|()| self.control.output(self.playing));
            self.headphones.push(sound.unwrap_or_default());
        }
        if self.adc.rising(pins.reclrc && self.cut != Some(Wire::Reclrc), self.mclk_count) {
            let microphone = self.microphone.pop_front().unwrap_or_default();
            let line = self.line.pop_front().unwrap_or_default();
            let sound = self.recording().map(|()| self.control.input(microphone, line));
            self.recording = sound.unwrap_or_default();
        }
    }
}
