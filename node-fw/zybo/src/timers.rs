//! The processor's own timers. Calls are timed by the fabric's clock, never by these.

use core::sync::atomic::{AtomicU32, Ordering::Relaxed};
use core::time::Duration;

use zynq7000_hal::clocks::ArmClocks;
use zynq7000_hal::gtc::GlobalTimerCounter;
use zynq7000_hal::pac::{gtc, priv_tim};

/// Counts of the global and private timers in a millisecond.
static COUNTS_PER_MS: AtomicU32 = AtomicU32::new(0);

/// Starts the global timer, and the private timer's interrupt once every `period`.
pub(crate) fn start(clocks: &ArmClocks, period: Duration) {
    COUNTS_PER_MS.store(clocks.cpu_3x2x_clk().to_raw() / 1_000, Relaxed);
    global().set_prescaler(0);
    global().enable();
    global().enable_interrupt();

    private().write_reload(counts_in(period) as u32);
    let control = priv_tim::Control::DEFAULT;
    private().write_control(
        control.with_auto_reload(true).with_interrupt_enable(true).with_enable(true),
    );
}

/// The global timer's count. Under QEMU's `-icount` it measures instructions.
pub(crate) fn counts() -> u64 {
    global().read_timer()
}

pub(crate) fn counts_per_ms() -> u32 {
    COUNTS_PER_MS.load(Relaxed)
}

/// `span` must be under an hour.
pub(crate) fn counts_in(span: Duration) -> u64 {
    span.as_micros() as u64 * u64::from(counts_per_ms()) / 1_000
}

/// Raises the global timer's interrupt once, after `span`.
pub(crate) fn set_alarm(span: Duration) {
    global().set_comparator(counts() + counts_in(span));
}

pub(crate) fn acknowledge_alarm() {
    // SAFETY: only the alarm's interrupt writes these registers once the timer runs.
    let mut timer = unsafe { gtc::Registers::new_mmio_fixed() };
    // The comparator fires for as long as the count is beyond it.
    timer.modify_control(|control| control.with_comparator_enable(false));
    timer.write_interrupt_status(gtc::InterruptStatus::new_with_raw_value(1));
}

pub(crate) fn acknowledge_period() {
    private().write_interrupt_status(priv_tim::InterruptStatus::DEFAULT.with_event_flag(true));
}

/// A time limit on waiting for hardware.
pub(crate) struct Deadline(u64);

impl Deadline {
    pub(crate) fn after_ms(ms: u32) -> Self {
        Self(counts() + u64::from(ms) * u64::from(counts_per_ms()))
    }

    pub(crate) fn has_passed(&self) -> bool {
        counts() > self.0
    }
}

fn global() -> GlobalTimerCounter {
    // SAFETY: reading the count has no side effect, and this module does all the writing.
    unsafe { GlobalTimerCounter::steal_fixed(None) }
}

fn private() -> priv_tim::MmioRegisters<'static> {
    // SAFETY: this module is the private timer's only user.
    unsafe { priv_tim::Registers::new_mmio_fixed() }
}
