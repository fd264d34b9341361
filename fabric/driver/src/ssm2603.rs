//! The set-up of the SSM2603 audio chip.

use embedded_hal::delay::DelayNs;
use embedded_hal::i2c::I2c;

use crate::SampleRate;

const ADDRESS: u8 = 0x1A;

const LEFT_INPUT: u8 = 0;
const RIGHT_INPUT: u8 = 1;
const LEFT_OUTPUT: u8 = 2;
const ANALOGUE_PATH: u8 = 4;
const DIGITAL_PATH: u8 = 5;
const POWER_DOWN: u8 = 6;
const FORMAT: u8 = 7;
const RATE: u8 = 8;
const ACTIVE: u8 = 9;
const RESET: u8 = 15;

const BOTH_SIDES: u16 = 1 << 8;
const INPUT_0_DB: i16 = 0x17;
const OUTPUT_0_DB: i16 = 0x79;
const MICROPHONE_BOOST: u16 = 1 << 0;
const MICROPHONE_MUTE: u16 = 1 << 1;
const MICROPHONE_SELECT: u16 = 1 << 2;
const DAC_SELECT: u16 = 1 << 4;
const INPUTS_OFF: u16 = 0b111;
const OUTPUT_OFF: u16 = 1 << 4;
const OSCILLATOR_OFF: u16 = 1 << 5;
const I2S_16_BITS: u16 = 0x002;
/// The time for the mid-rail reference to charge 10.1 uF.
const VMID_CHARGE_MS: u32 = 73;

/// The jack that is recorded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AudioInput {
    /// The microphone jack, with its bias on.
    Microphone {
        /// Adds 20 dB.
        boost: bool,
    },
    /// The line jack.
    Line {
        /// From -34 to 33 dB, in the chip's steps of 1.5 dB.
        gain_db: i8,
    },
}

/// What the chip is set to. Levels out of range are clamped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct AudioSettings {
    /// The rate, which must be the I2S port's.
    pub rate: SampleRate,
    /// The jack that is recorded.
    pub input: AudioInput,
    /// The headphone level, from -73 to 6 dB.
    pub volume_db: i8,
}

/// The audio chip, as an I2S slave on a 12.288 MHz MCLK.
pub struct Ssm2603<I>(pub I);

impl<I: I2c> Ssm2603<I> {
    /// Powers the chip up, which takes 80 ms. Keep its MUTE pin low until this returns.
    pub fn start(
        &mut self,
        settings: AudioSettings,
        delay: &mut impl DelayNs,
    ) -> Result<(), I::Error> {
        // If the chip's power first comes on while its DAC or output is off, playback is distorted
        // until the next power cycle. So power both once, before the reset.
        self.write(ACTIVE, 1)?;
        self.write(POWER_DOWN, INPUTS_OFF)?;
        self.write(RESET, 0)?;

        self.write(POWER_DOWN, OSCILLATOR_OFF | OUTPUT_OFF)?;
        self.set_input(settings.input)?;
        self.set_volume(settings.volume_db)?;
        self.write(DIGITAL_PATH, 0)?;
        self.write(FORMAT, I2S_16_BITS)?;
        delay.delay_ms(VMID_CHARGE_MS);
        self.set_rate(settings.rate)?;
        self.write(POWER_DOWN, OSCILLATOR_OFF)
    }

    /// Changes the rate of a started chip.
    pub fn set_rate(&mut self, rate: SampleRate) -> Result<(), I::Error> {
        let divider = match rate {
            SampleRate::Khz16 => 0x014,
            SampleRate::Khz48 => 0x000,
        };
        self.write(ACTIVE, 0)?;
        self.write(RATE, divider)?;
        self.write(ACTIVE, 1)
    }

    /// Selects the jack that is recorded.
    pub fn set_input(&mut self, input: AudioInput) -> Result<(), I::Error> {
        let (gain_db, path) = match input {
            AudioInput::Microphone { boost: false } => (0, MICROPHONE_SELECT),
            AudioInput::Microphone { boost: true } => (0, MICROPHONE_SELECT | MICROPHONE_BOOST),
            AudioInput::Line { gain_db } => (gain_db.clamp(-34, 33), MICROPHONE_MUTE),
        };
        let gain = (INPUT_0_DB + i16::from(gain_db) * 2 / 3) as u16;
        self.write(LEFT_INPUT, gain)?;
        self.write(RIGHT_INPUT, gain)?;
        self.write(ANALOGUE_PATH, path | DAC_SELECT)
    }

    /// Sets the headphone level.
    pub fn set_volume(&mut self, volume_db: i8) -> Result<(), I::Error> {
        let level = (OUTPUT_0_DB + i16::from(volume_db.clamp(-73, 6))) as u16;
        self.write(LEFT_OUTPUT, BOTH_SIDES | level)
    }

    /// Registers have seven bits of address and nine of data.
    fn write(&mut self, register: u8, value: u16) -> Result<(), I::Error> {
        self.0.write(ADDRESS, &(u16::from(register) << 9 | value).to_be_bytes())
    }
}
