//! The register map. The RTL's package and the manual's table are generated from it.
//!
//! Registers are 32 bits wide and are accessed whole. An access that the map does not list is
//! answered with an error.

/// Where the Vivado script puts the registers, on the processor's AXI GP0 port.
pub const BASE_ADDRESS: usize = 0x43C0_0000;
/// What [`IDENTITY`] reads.
pub const IDENTITY_VALUE: u32 = u32::from_be_bytes(*b"GSIP");
/// What [`VERSION`] reads. It changes whenever the map or the arithmetic does.
pub const VERSION_VALUE: u32 = 1;
/// The frequency of the bus clock.
pub const CLOCK_HZ: u32 = 100_000_000;
/// Samples that each audio FIFO holds.
pub const FIFO_SAMPLES: usize = 1_024;

/// Neighbouring bits of a register.
#[derive(Clone, Copy, Debug)]
pub struct Field {
    /// The name of its constant.
    pub name: &'static str,
    /// What it means.
    pub doc: &'static str,
    /// Its lowest bit.
    pub lsb: u32,
    /// Its number of bits.
    pub width: u32,
}

impl Field {
    /// Its bits, in place.
    pub const fn mask(self) -> u32 {
        (u32::MAX >> (32 - self.width)) << self.lsb
    }

    /// `value`, moved into place.
    pub const fn place(self, value: u32) -> u32 {
        (value << self.lsb) & self.mask()
    }

    /// Its value in `word`.
    pub const fn extract(self, word: u32) -> u32 {
        (word & self.mask()) >> self.lsb
    }

    /// Whether any of its bits is set in `word`.
    pub const fn is_set(self, word: u32) -> bool {
        word & self.mask() != 0
    }
}

/// The accesses that a register answers without an error.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    /// Reads.
    Read,
    /// Writes.
    Write,
    /// Both.
    ReadWrite,
}

/// A register, or a window of them.
#[derive(Clone, Copy, Debug)]
pub struct Register {
    /// The name of its constant.
    pub name: &'static str,
    /// What it does.
    pub doc: &'static str,
    /// Bytes from the base.
    pub offset: u32,
    /// Its length: a power of two, to which the offset is aligned.
    pub words: u32,
    /// Whether it is read or written.
    pub access: Access,
    /// Its parts, if it is not one number.
    pub fields: &'static [Field],
}

macro_rules! registers {
    ($(
        $(#[doc = $doc:literal])+
        $name:ident: $access:ident [$words:literal] @ $offset:literal {
            $(#[doc = $field_doc:literal] $field:ident: $lsb:literal + $width:literal,)*
        }
    )*) => {
        $(
            $(#[doc = $doc])+
            pub const $name: u32 = $offset;
            $(
                #[doc = $field_doc]
                pub const $field: Field =
                    Field { name: stringify!($field), doc: $field_doc, lsb: $lsb, width: $width };
            )*
        )*

        /// Every register, by rising offset.
        pub const MAP: &[Register] = &[$(Register {
            name: stringify!($name),
            doc: concat!($($doc),+),
            offset: $offset,
            words: $words,
            access: Access::$access,
            fields: &[$($field),*],
        }),*];
    };
}

registers! {
    /// "GSIP" in ASCII.
    IDENTITY: Read[1] @ 0x0000 {}
    /// The version of this map.
    VERSION: Read[1] @ 0x0004 {}
    /// Holds what was written, for testing the bus.
    SCRATCH: ReadWrite[1] @ 0x0008 {}
    /// Which blocks are at work.
    STATUS: Read[1] @ 0x000C {
        /// The trainer.
        STATUS_TRAINING: 0 + 1,
        /// The synthesiser.
        STATUS_SYNTHESISING: 1 + 1,
        /// `NOISE` is being filled.
        STATUS_NOISE: 2 + 1,
        /// The DNA is being read.
        STATUS_DNA: 3 + 1,
    }
    /// Microseconds since reset, bits 31:0.
    TIME_LOW: Read[1] @ 0x0010 {}
    /// Microseconds since reset, bits 63:32.
    TIME_HIGH: Read[1] @ 0x0014 {}
    /// The alarm is due for 2^31 microseconds from when `TIME_LOW` reaches this.
    ALARM: Write[1] @ 0x0018 {}
    /// Reads the sources that are active; a write selects those that drive the interrupt line.
    INTERRUPTS: ReadWrite[1] @ 0x001C {
        /// The alarm is due.
        INTERRUPTS_ALARM: 0 + 1,
        /// The radio's INT pin is low.
        INTERRUPTS_RADIO: 1 + 1,
    }
    /// The inputs of the front panel, not debounced.
    PANEL: Read[1] @ 0x0020 {
        /// Buttons that are pressed.
        PANEL_BUTTONS: 0 + 4,
        /// Switches that are on.
        PANEL_SWITCHES: 4 + 4,
    }
    /// Bits 3:0 light the LEDs.
    LEDS: Write[1] @ 0x0024 {}
    /// The device DNA, bits 31:0.
    DNA_LOW: Read[1] @ 0x0028 {}
    /// The device DNA, bits 56:32.
    DNA_HIGH: Read[1] @ 0x002C {}
    /// Raw oscillator jitter. A read starts collecting the next word.
    NOISE: Read[1] @ 0x0030 {}

    /// A write exchanges up to three bytes with the radio, selecting it first.
    SPI: ReadWrite[1] @ 0x0040 {
        /// Bytes to send, from the top; those received end at the bottom.
        SPI_DATA: 0 + 24,
        /// How many bytes.
        SPI_BYTES: 24 + 2,
        /// Deselect the radio afterwards.
        SPI_RELEASE: 26 + 1,
        /// The exchange is under way.
        SPI_BUSY: 31 + 1,
    }
    /// Bit 0 is the level of the radio's RESET pin.
    RADIO_RESET: Write[1] @ 0x0044 {}
    /// Bit 0 is the level of the radio's WAKE pin.
    RADIO_WAKE: Write[1] @ 0x0048 {}
    /// `TIME_LOW` when the radio's INT pin last fell.
    RADIO_TIME: Read[1] @ 0x004C {}

    /// A write makes a start, a stop, or else nine clocks on the I2C bus.
    I2C: ReadWrite[1] @ 0x0060 {
        /// The ninth bit: 0 acknowledges.
        I2C_NACK: 0 + 1,
        /// The byte. Ones leave the line to the other side.
        I2C_DATA: 1 + 8,
        /// Make a start, or a repeated start.
        I2C_START: 9 + 1,
        /// Make a stop.
        I2C_STOP: 10 + 1,
        /// A line stayed low when it was released.
        I2C_STUCK: 30 + 1,
        /// The command is under way.
        I2C_BUSY: 31 + 1,
    }
    /// Bit 0 is the level of the audio chip's MUTE pin.
    UNMUTE: Write[1] @ 0x0064 {}
    /// Runs the I2S port. Change the other bits only while it is stopped.
    AUDIO: Write[1] @ 0x0068 {
        /// Run. Stopping empties both FIFOs.
        AUDIO_RUN: 0 + 1,
        /// 48 kHz in place of 16 kHz.
        AUDIO_FAST: 1 + 1,
        /// Record what is played, in place of the chip's data.
        AUDIO_LOOP: 2 + 1,
        /// The gain of the array's gradients, with 14 fraction bits. With 0, gradient flow rests.
        AUDIO_GRADIENT: 3 + 17,
    }
    /// The state of the FIFOs. A read clears the flags and sets `AUDIO_TIME`.
    LEVELS: Read[1] @ 0x006C {
        /// Samples waiting in `CAPTURE`.
        LEVELS_CAPTURE: 0 + 11,
        /// Samples waiting in `PLAYBACK`.
        LEVELS_PLAYBACK: 11 + 11,
        /// A recorded sample found its FIFO full.
        LEVELS_OVERRUN: 22 + 1,
        /// Silence was played for want of a sample.
        LEVELS_UNDERRUN: 23 + 1,
        /// A written sample found its FIFO full.
        LEVELS_OVERFLOW: 24 + 1,
    }
    /// `TIME_LOW` at the last sample before `LEVELS` was read.
    AUDIO_TIME: Read[1] @ 0x0070 {}
    /// Takes the oldest recorded sample, or 0 if there is none.
    CAPTURE: Read[1] @ 0x0074 {
        /// The left channel.
        CAPTURE_LEFT: 0 + 16,
        /// The right channel.
        CAPTURE_RIGHT: 16 + 16,
    }
    /// Queues bits 15:0 for both ears.
    PLAYBACK: Write[1] @ 0x0078 {}

    /// A write restarts the trainer and the synthesiser in a profile.
    PROFILE: Write[1] @ 0x0080 {
        /// `music`.
        PROFILE_MUSIC: 0 + 1,
        /// `classic`. With neither, `speech`.
        PROFILE_CLASSIC: 1 + 1,
        /// `classic`: samples between centres.
        PROFILE_SPACING: 2 + 7,
        /// `classic`: samples in the buffer.
        PROFILE_BUFFER: 9 + 9,
        /// `classic`: training cycles for each sample.
        PROFILE_CYCLES: 18 + 8,
    }
    /// Starts work. A block that is at work ignores it.
    COMMAND: Write[1] @ 0x0084 {
        /// Train on the newest block of samples. `classic` needs no command.
        COMMAND_TRAIN: 0 + 1,
        /// Find `ERROR` for the last block that was trained.
        COMMAND_MEASURE: 1 + 1,
        /// Synthesise `BLOCK` from `WEIGHTS`.
        COMMAND_SYNTHESISE: 2 + 1,
    }
    /// Adds bits 15:0 to the trainer's circular buffer of 1,024 samples.
    SAMPLE: Write[1] @ 0x0088 {}
    /// The sum of the absolute training errors.
    ERROR: Read[1] @ 0x008C {}
    /// `classic`: g(m).
    GAUSSIANS: Write[128] @ 0x0400 {}
    /// `classic`: nu g(m).
    STEPS: Write[128] @ 0x0600 {}
    /// The trained weights. `classic` fills it as a ring.
    TRAINED: Read[512] @ 0x0800 {}
    /// The weights to synthesise.
    WEIGHTS: Write[512] @ 0x1000 {}
    /// The synthesised samples.
    BLOCK: Read[1024] @ 0x2000 {}

    /// The microphones at +x, -x, +y and -y, in 24 bits, as of the oldest sample in `CAPTURE`.
    MICROPHONES: Read[4] @ 0x8000 {}
    /// Gradient flow's three outputs for the sample before that one. The fourth word is 0.
    SEPARATED: Read[4] @ 0x8010 {}
    /// Its eight signed weights at that time, from the lowest byte up.
    FLOW_WEIGHTS: Read[2] @ 0x8020 {}
}

/// The offset of word `index` in the window at `offset`.
pub const fn word(offset: u32, index: usize) -> u32 {
    offset + 4 * index as u32
}
