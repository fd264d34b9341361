//! The chip's registers, and what they must hold for sound to pass.

const RESET_VALUES: [u16; 10] = [0x97, 0x97, 0x79, 0x79, 0x0A, 0x08, 0x9F, 0x0A, 0x00, 0x00];
const VMID_CHARGE_NS: u64 = 73_000_000;

/// A bit: its register and its place.
type Bit = (usize, u32);

const LINE_MUTES: [Bit; 2] = [(0, 7), (1, 7)];
const MICROPHONE_BOOST: Bit = (4, 0);
const MICROPHONE_MUTE: Bit = (4, 1);
const MICROPHONE_SELECT: Bit = (4, 2);
const DAC_SELECT: Bit = (4, 4);
const DAC_MUTE: Bit = (5, 3);
const LINE_OFF: Bit = (6, 0);
const MICROPHONE_OFF: Bit = (6, 1);
const ADC_OFF: Bit = (6, 2);
const DAC_OFF: Bit = (6, 3);
const OUTPUT_OFF: Bit = (6, 4);
const CHIP_OFF: Bit = (6, 7);
const ACTIVE: Bit = (9, 0);
const VOLUMES: [usize; 2] = [2, 3];
const FORMAT: usize = 7;
const RATE: usize = 8;
const RESET: usize = 15;

/// Why no sound passes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Silence {
    /// The chip, or a part of it on the way, is powered down.
    PoweredDown,
    /// The digital core is not active.
    Inactive,
    /// The core was activated before the mid-rail reference had charged.
    ActivatedEarly,
    /// The converter's frame clock does not run.
    NoFrameClock,
    /// The format is not I2S as a slave.
    Format,
    /// The rate register does not match the ratio of MCLK to the frame clock.
    Rate,
    /// The selected input, or the DAC, is muted, or the volume is off.
    Muted,
    /// The DAC is not routed to the output.
    DacNotSelected,
    /// The MUTE pin is low.
    MutePin,
    /// The chip's power first came on without MCLK, or with the DAC or the output off. A real chip
    /// then distorts until its supply is cycled.
    Distorted,
}

pub(super) struct Control {
    registers: [u16; 10],
    powered_ns: Option<u64>,
    activated_early: bool,
    /// Unknown until the power first comes on.
    distorted: Option<bool>,
}

impl Default for Control {
    fn default() -> Self {
        Self { registers: RESET_VALUES, powered_ns: None, activated_early: false, distorted: None }
    }
}

fn unless(fault: bool, cause: Silence) -> Result<(), Silence> {
    if fault { Err(cause) } else { Ok(()) }
}

fn amplify(sample: i16, db: f64) -> i16 {
    (f64::from(sample) * 10_f64.powf(db / 20.0)).round() as i16
}

impl Control {
    pub(super) fn write(&mut self, now_ns: u64, word: u16, mclk_runs: bool) {
        let (register, value) = (usize::from(word >> 9), word & 0x1FF);
        match register {
            RESET => self.registers = RESET_VALUES,
            // Bit 8 of a gain or volume sets both sides.
            0..4 if value >> 8 == 1 => self.registers[register & !1..][..2].fill(value),
            0..10 => self.registers[register] = value,
            _ => {}
        }
        if self.has(CHIP_OFF) {
            self.powered_ns = None;
        } else {
            self.powered_ns.get_or_insert(now_ns);
            let unready = self.has(DAC_OFF) || self.has(OUTPUT_OFF) || !self.has(ACTIVE);
            self.distorted.get_or_insert(unready || !mclk_runs);
        }
        if register == ACTIVE.0 {
            self.activated_early = self.powered_ns.is_none_or(|on| now_ns - on < VMID_CHARGE_NS);
        }
    }

    pub(super) fn recording(&self, period: Option<u64>) -> Result<(), Silence> {
        let (off, muted) = match self.has(MICROPHONE_SELECT) {
            true => (MICROPHONE_OFF, self.has(MICROPHONE_MUTE)),
            false => (LINE_OFF, LINE_MUTES.iter().any(|&mute| self.has(mute))),
        };
        self.converting([ADC_OFF, off], period)?;
        unless(muted, Silence::Muted)
    }

    pub(super) fn playing(&self, period: Option<u64>) -> Result<(), Silence> {
        self.converting([DAC_OFF, OUTPUT_OFF], period)?;
        unless(self.distorted == Some(true), Silence::Distorted)?;
        unless(!self.has(DAC_SELECT), Silence::DacNotSelected)?;
        let turned_off = VOLUMES.iter().any(|&side| self.registers[side] & 0x7F < 0x30);
        unless(self.has(DAC_MUTE) || turned_off, Silence::Muted)
    }

    /// What the ADC makes of the two jacks.
    pub(super) fn input(&self, microphone: i16, line: [i16; 2]) -> [i16; 2] {
        if self.has(MICROPHONE_SELECT) {
            return [amplify(microphone, if self.has(MICROPHONE_BOOST) { 20.0 } else { 0.0 }); 2];
        }
        let steps = |side: usize| f64::from(self.registers[side] & 0x3F) - f64::from(0x17);
        [0, 1].map(|side| amplify(line[side], 1.5 * steps(side)))
    }

    pub(super) fn output(&self, samples: [i16; 2]) -> [i16; 2] {
        let db = |side: usize| f64::from(self.registers[VOLUMES[side]] & 0x7F) - f64::from(0x79);
        [0, 1].map(|side| amplify(samples[side], db(side)))
    }

    fn converting(&self, parts: [Bit; 2], period: Option<u64>) -> Result<(), Silence> {
        unless(self.has(CHIP_OFF) || parts.iter().any(|&off| self.has(off)), Silence::PoweredDown)?;
        unless(!self.has(ACTIVE), Silence::Inactive)?;
        unless(self.activated_early, Silence::ActivatedEarly)?;
        // Bits 3:2 are the width. Every width starts with the same 16 bits.
        unless(self.registers[FORMAT] & !0b1100 != 0b10, Silence::Format)?;
        let divider = match self.registers[RATE] {
            0x00C => 1_536,
            0x014 => 768,
            0x018 => 384,
            0x000 => 256,
            0x01C => 128,
            _ => return Err(Silence::Rate),
        };
        unless(period.ok_or(Silence::NoFrameClock)? != divider, Silence::Rate)
    }

    fn has(&self, (register, place): Bit) -> bool {
        self.registers[register] >> place & 1 == 1
    }
}
