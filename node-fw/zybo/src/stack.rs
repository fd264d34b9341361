//! The stack's high-water mark.

/// Unlikely as an address, a sample or a float.
const PAINT: u32 = 0x5AC7_A1B3;

/// Kept clear below the painter's own frame.
const MARGIN_BYTES: usize = 256;

unsafe extern "C" {
    static mut _sys_stack_low_end: u32;
    static mut _sys_stack_high_end: u32;
}

/// Fills the unused stack with a pattern. Interrupts must be off.
#[inline(never)]
pub(crate) fn paint() {
    let here = 0_u8;
    let end = (&raw const here).addr() - MARGIN_BYTES;
    for word in words().take_while(|word| word.addr() < end) {
        // SAFETY: the word is in the stack's region, below anything in use.
        unsafe { word.write_volatile(PAINT) };
    }
}

/// The most bytes of stack in use at once since [`paint`].
pub(crate) fn high_water() -> u32 {
    // SAFETY: the words are in the stack's region, and the search ends at the first one in use.
    let unused = words().take_while(|word| unsafe { word.read_volatile() } == PAINT).count();
    4 * (words().len() - unused) as u32
}

/// Whether the stack has reached its end.
pub(crate) fn is_exhausted() -> bool {
    // SAFETY: as in `high_water`.
    words().take(8).any(|word| unsafe { word.read_volatile() } != PAINT)
}

fn words() -> impl ExactSizeIterator<Item = *mut u32> {
    let (low, high) = (&raw mut _sys_stack_low_end, &raw mut _sys_stack_high_end);
    (0..(high.addr() - low.addr()) / 4).map(move |index| low.wrapping_add(index))
}
