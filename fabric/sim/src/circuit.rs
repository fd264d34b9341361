//! The core, its two clocks, and the parts on its pins.

use std::time::Duration;

use gaussip_driver::registers::CLOCK_HZ;

use crate::AudioChip;
use crate::microphones::Microphones;
use crate::radio::RadioPort;
use crate::rtl::{Core, Inputs, Outputs};

const CYCLE_NS: u64 = 1_000_000_000 / CLOCK_HZ as u64;
const CYCLE_FS: u64 = CYCLE_NS * 1_000_000;
const MICROSECOND_CYCLES: u64 = 1_000 / CYCLE_NS;
/// Enough for a change to cross a synchroniser and reach the interrupt line.
const SETTLING_CYCLES: u8 = 5;
/// Long enough for the audio side to see it, too.
const POWER_ON_RESET_CYCLES: u64 = 100;
const DNA_BITS: u32 = 57;

/// How a board is built and driven.
#[derive(Clone, Copy, Debug)]
pub struct Setup {
    /// Decides the state before reset, the jitter source and the stalls.
    pub seed: u16,
    /// The FPGA's 57-bit factory number.
    pub dna: u64,
    /// The frequency of MCLK. It has no fixed phase to the bus clock.
    pub mclk_hz: f64,
    /// Cycles that the processor's side adds to each access.
    pub latency_cycles: u64,
    /// Whether the AXI master holds back addresses, data and its readiness at random.
    pub stalls: bool,
    /// Whether to leave out bus cycles in which the core says that nothing happens.
    pub skip_idle: bool,
}

impl Default for Setup {
    fn default() -> Self {
        Self {
            seed: 0,
            dna: 0x0123_4567_89AB_CDEF,
            mclk_hz: 12_288_000.0,
            latency_cycles: 10,
            stalls: false,
            skip_idle: true,
        }
    }
}

pub(crate) struct Circuit {
    pub setup: Setup,
    pub random: fastrand::Rng,
    pub inputs: Inputs,
    pub outputs: Outputs,
    pub audio_chip: AudioChip,
    pub microphones: Microphones,
    pub radio: Option<RadioPort>,
    core: Core,
    cycle: u64,
    /// Cycles that must still be run, even if the core is idle.
    unsettled: u8,
    mclk_period_fs: u64,
    /// From the latest bus cycle to the next edge of MCLK.
    until_mclk_fs: u64,
    dna_shifter: u64,
}

impl Circuit {
    /// Powers up. Time starts when the reset ends, as the core's counter does.
    pub(crate) fn new(setup: Setup) -> Self {
        let mut random = fastrand::Rng::with_seed(setup.seed.into());
        let mclk_period_fs = (1e15 / setup.mclk_hz) as u64;
        let inputs = Inputs { scl: true, sda: true, radio_int_n: true, ..Inputs::default() };
        let (mut core, mut outputs) = (Core::new(setup.seed), Outputs::default());
        for _ in 0..POWER_ON_RESET_CYCLES {
            core.bus_cycle(&Inputs { reset: true, ..inputs }, &mut outputs);
            core.audio_cycle(false, 0);
        }
        Self {
            until_mclk_fs: random.u64(..mclk_period_fs),
            setup,
            random,
            inputs,
            outputs,
            audio_chip: AudioChip::default(),
            microphones: Microphones::default(),
            radio: None,
            core,
            cycle: 0,
            unsettled: SETTLING_CYCLES,
            mclk_period_fs,
            dna_shifter: 0,
        }
    }

    pub(crate) fn now(&self) -> Duration {
        Duration::from_nanos(self.cycle * CYCLE_NS)
    }

    /// Notes that an input has changed.
    pub(crate) fn disturb(&mut self) {
        self.unsettled = SETTLING_CYCLES;
    }

    /// Runs one bus cycle.
    pub(crate) fn step(&mut self) {
        self.pass(1);
        self.clock_bus();
    }

    /// Runs until `time`, or until `stop` holds.
    pub(crate) fn run_until(&mut self, time: Duration, stop: impl Fn(&Outputs) -> bool) {
        self.run_to((time.as_nanos() as u64).div_ceil(CYCLE_NS), stop);
    }

    pub(crate) fn run_cycles(&mut self, cycles: u64) {
        self.run_to(self.cycle + cycles, |_| false);
    }

    fn run_to(&mut self, end: u64, stop: impl Fn(&Outputs) -> bool) {
        while self.cycle < end && !stop(&self.outputs) {
            if self.outputs.busy || self.unsettled > 0 || !self.setup.skip_idle {
                self.step();
                continue;
            }
            let microsecond = (self.cycle + 1).next_multiple_of(MICROSECOND_CYCLES);
            self.pass(microsecond.min(end) - self.cycle);
            if self.cycle == microsecond {
                self.clock_bus();
            }
        }
    }

    /// Moves time on, and runs the edges of MCLK on the way.
    fn pass(&mut self, cycles: u64) {
        self.cycle += cycles;
        let span_fs = cycles * CYCLE_FS;
        while self.until_mclk_fs < span_fs {
            self.until_mclk_fs += self.mclk_period_fs;
            let pins = self.core.audio_cycle(self.audio_chip.recdat(), self.microphones.data);
            self.microphones.mclk_edge(pins);
            self.audio_chip.mclk_edge(pins);
        }
        self.until_mclk_fs -= span_fs;
    }

    fn clock_bus(&mut self) {
        let before = self.outputs;
        self.inputs.microsecond = self.cycle.is_multiple_of(MICROSECOND_CYCLES);
        self.inputs.jitter = self.random.bool();
        self.core.bus_cycle(&self.inputs, &mut self.outputs);
        self.unsettled = self.unsettled.saturating_sub(1);

        // The DNA_PORT primitive, on the same clock edge.
        if before.dna_load {
            self.dna_shifter = self.setup.dna;
        } else if before.dna_shift {
            self.dna_shifter <<= 1;
        }
        self.inputs.dna = self.dna_shifter >> (DNA_BITS - 1) & 1 == 1;

        let now_ns = self.cycle * CYCLE_NS;
        (self.inputs.scl, self.inputs.sda) = self.audio_chip.control_pins(now_ns, &self.outputs);
        if let Some(radio) = &mut self.radio {
            let interrupt = self.inputs.radio_int_n;
            radio.follow(now_ns, &before, &self.outputs, &mut self.inputs);
            if self.inputs.radio_int_n != interrupt {
                self.disturb();
            }
        }
    }
}
