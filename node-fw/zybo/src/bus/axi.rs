//! The fabric's registers on the AXI port GP0.

use gaussip_driver::{Bus, registers::BASE_ADDRESS};
use zynq7000_hal::pac::devcfg;

#[derive(Clone, Copy)]
pub(crate) struct Registers(());

impl Registers {
    /// `None` if the FPGA holds no design, for then an access would never be answered.
    pub(crate) fn open() -> Option<Self> {
        // SAFETY: one read, which has no side effect.
        let status = unsafe { devcfg::Registers::new_mmio_fixed() }.read_interrupt_status();
        status.pl_programming_done().then_some(Self(()))
    }
}

impl Bus for Registers {
    fn read(&self, offset: u32) -> u32 {
        // SAFETY: the driver's offsets are aligned and lie in the fabric's window, outside memory.
        unsafe { address(offset).read_volatile() }
    }

    fn write(&self, offset: u32, value: u32) {
        // SAFETY: as in `read`.
        unsafe { address(offset).write_volatile(value) }
    }
}

fn address(offset: u32) -> *mut u32 {
    core::ptr::with_exposed_provenance_mut(BASE_ADDRESS + offset as usize)
}
