//! Four I2S microphones on their Pmod.

use std::collections::VecDeque;

use crate::i2s::Framer;
use crate::rtl::I2s;

const WORD_BITS: u32 = 24;

/// All four sample when the frame starts, and send in that frame.
#[derive(Default)]
pub(crate) struct Microphones {
    pub sound: VecDeque<[i32; 4]>,
    /// The data lines of the x pair and the y pair, from bit 0 up.
    pub data: u8,
    sending: [i32; 4],
    framer: Framer,
    sck: bool,
}

impl Microphones {
    pub(crate) fn mclk_edge(&mut self, pins: I2s) {
        if pins.array_sck == std::mem::replace(&mut self.sck, pins.array_sck) {
            return;
        }
        if !pins.array_sck {
            let line = |(side, bit): (usize, u32), axis: usize| {
                (self.sending[2 * axis + side] >> bit & 1) as u8
            };
            let next = self.framer.next_bit(WORD_BITS);
            self.data = next.map_or(0, |next| line(next, 1) << 1 | line(next, 0));
        } else if self.framer.rising(pins.array_ws, 0) {
            self.sending = self.sound.pop_front().unwrap_or_default();
        }
    }
}
