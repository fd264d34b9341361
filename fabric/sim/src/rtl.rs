//! The Verilated core and its pins. `shim.cpp` declares the same structures in the same order.

#![expect(unsafe_code, reason = "the Verilated model is C++")]

use std::ffi::{c_int, c_void};

/// What the core samples at a rising edge of the bus clock.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub(crate) struct Inputs {
    pub wdata: u32,
    pub awaddr: u16,
    pub araddr: u16,
    pub wstrb: u8,
    pub awvalid: bool,
    pub wvalid: bool,
    pub bready: bool,
    pub arvalid: bool,
    pub rready: bool,
    pub reset: bool,
    pub microsecond: bool,
    pub scl: bool,
    pub sda: bool,
    pub radio_miso: bool,
    pub radio_int_n: bool,
    pub buttons: u8,
    pub switches: u8,
    pub dna: bool,
    pub jitter: bool,
}

/// What it drives after that edge. No output depends on an input within a cycle.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub(crate) struct Outputs {
    pub rdata: u32,
    pub bresp: u8,
    pub rresp: u8,
    pub awready: bool,
    pub wready: bool,
    pub bvalid: bool,
    pub arready: bool,
    pub rvalid: bool,
    pub irq: bool,
    pub busy: bool,
    pub mute_n: bool,
    pub scl_low: bool,
    pub sda_low: bool,
    pub radio_cs_n: bool,
    pub radio_sck: bool,
    pub radio_mosi: bool,
    pub radio_reset_n: bool,
    pub radio_wake: bool,
    pub leds: u8,
    pub dna_load: bool,
    pub dna_shift: bool,
}

/// What it drives after a rising edge of MCLK.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub(crate) struct I2s {
    pub bclk: bool,
    pub pblrc: bool,
    pub pbdat: bool,
    pub reclrc: bool,
    pub array_sck: bool,
    pub array_ws: bool,
}

unsafe extern "C" {
    fn gaussip_core_new(seed: c_int) -> *mut c_void;
    fn gaussip_core_delete(core: *mut c_void);
    fn gaussip_core_bus_cycle(core: *mut c_void, inputs: &Inputs, outputs: &mut Outputs);
    fn gaussip_core_audio_cycle(core: *mut c_void, recdat: bool, array: u8, outputs: &mut I2s);
}

/// Owns a model. Verilator keeps one-bit pins at 0 or 1, so they are valid as `bool`.
pub(crate) struct Core(*mut c_void);

impl Core {
    /// `seed` decides what the registers and memories hold before the reset.
    pub(crate) fn new(seed: u16) -> Self {
        // SAFETY: any seed is valid. Zero would ask for one that does not repeat.
        Self(unsafe { gaussip_core_new(c_int::from(seed) + 1) })
    }

    pub(crate) fn bus_cycle(&mut self, inputs: &Inputs, outputs: &mut Outputs) {
        // SAFETY: the model lives until `drop`, and the structures match the shim's.
        unsafe { gaussip_core_bus_cycle(self.0, inputs, outputs) }
    }

    pub(crate) fn audio_cycle(&mut self, recdat: bool, array: u8) -> I2s {
        let mut outputs = I2s::default();
        // SAFETY: as for `bus_cycle`.
        unsafe { gaussip_core_audio_cycle(self.0, recdat, array, &mut outputs) };
        outputs
    }
}

impl Drop for Core {
    fn drop(&mut self) {
        // SAFETY: the pointer came from `gaussip_core_new`, and is not used again.
        unsafe { gaussip_core_delete(self.0) }
    }
}
