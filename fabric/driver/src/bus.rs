//! How the processor reaches the registers.

use crate::registers::Field;

/// Word access to the register block. Offsets are in bytes from its base.
pub trait Bus {
    /// Reads one register.
    fn read(&self, offset: u32) -> u32;

    /// Writes one register.
    fn write(&self, offset: u32, value: u32);

    /// Reads a register, at most `reads` times, until no bit of `busy` is set in it.
    ///
    /// A bus with a costly round trip can override this to loop at the far end.
    fn poll(&self, offset: u32, busy: u32, reads: u32) -> Result<u32, Timeout> {
        (0..reads).map(|_| self.read(offset)).find(|value| value & busy == 0).ok_or(Timeout)
    }
}

/// A block stayed busy for longer than its work can take.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the gateware did not finish in time; reload the bitstream")]
pub struct Timeout;

/// Waits for work that takes at most `cycles` bus cycles, and returns the register.
pub(crate) fn wait(bus: &impl Bus, offset: u32, busy: Field, cycles: u32) -> Result<u32, Timeout> {
    // A read takes at least three cycles, which leaves a margin of half.
    bus.poll(offset, busy.mask(), cycles / 2)
}
