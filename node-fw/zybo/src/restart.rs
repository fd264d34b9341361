//! Restarts: after a panic, a processor exception or a hang, each with its reason kept in flash.

use core::fmt;
use core::panic::PanicInfo;
use core::sync::atomic::{AtomicBool, Ordering::Relaxed};

use gaussip_console::Text;
use zynq7000_hal::Slcr;
use zynq7000_hal::pac::slcr::reset::PsResetControl;
use zynq7000_rt::exception;

use crate::flash::Flash;

/// The system watchdog's registers (Zynq-7000 manual, appendix B), which the HAL does not cover.
const WATCHDOG_MODE: *mut u32 = 0xF800_5000_usize as _;
const WATCHDOG_CONTROL: *mut u32 = 0xF800_5004_usize as _;
const WATCHDOG_RESTART: *mut u32 = 0xF800_5008_usize as _;
const MODE_KEY: u32 = 0xABC << 12;
const MODE_ENABLE_WITH_RESET: u32 = 0b11;
const CONTROL_KEY: u32 = 0x248 << 14;
const CONTROL_DIVIDE_BY_512: u32 = 2;
/// In units of 4,096 counts: 10 s at 111 MHz, time enough to store a reason in flash.
const CONTROL_TIMEOUT: u32 = 530 << 2;
const RESTART_KEY: u32 = 0x1999;

/// In the reboot status register.
const RESET_BY_WATCHDOG: u32 = 1 << 16;

/// Arms the hardware watchdog, the last resort for a hang with interrupts off.
///
/// Returns whether it caused this start.
pub(crate) fn arm_watchdog() -> bool {
    let mut status = 0;
    // SAFETY: these are device registers that nothing else uses, and interrupts are still off.
    unsafe {
        WATCHDOG_CONTROL.write_volatile(CONTROL_KEY | CONTROL_TIMEOUT | CONTROL_DIVIDE_BY_512);
        WATCHDOG_MODE.write_volatile(MODE_KEY | MODE_ENABLE_WITH_RESET);
        Slcr::with(|slcr| {
            status = slcr.read_reboot_status();
            slcr.write_reboot_status(status & !RESET_BY_WATCHDOG);
        });
    }
    feed_watchdog();
    status & RESET_BY_WATCHDOG != 0
}

pub(crate) fn feed_watchdog() {
    // SAFETY: a device register, with no effect on memory.
    unsafe { WATCHDOG_RESTART.write_volatile(RESTART_KEY) };
}

/// Resets the processor and the fabric, which runs the boot loader again.
pub(crate) fn reset() -> ! {
    aarch32_cpu::interrupt::disable();
    // SAFETY: nothing runs afterwards.
    unsafe {
        Slcr::with(|slcr| slcr.reset_ctrl().write_pss(PsResetControl::new_with_raw_value(1)))
    };
    loop {
        aarch32_cpu::asm::wfi();
    }
}

/// Stores `reason` and restarts.
pub(crate) fn crash(reason: fmt::Arguments) -> ! {
    static CRASHED: AtomicBool = AtomicBool::new(false);
    aarch32_cpu::interrupt::disable();
    if !CRASHED.swap(true, Relaxed) {
        feed_watchdog();
        // SAFETY: the code that was using the flash never runs again.
        gaussip_board::record_crash(&mut unsafe { Flash::take_over() }, Text::new(reason));
    }
    reset()
}

#[panic_handler]
fn panic(info: &PanicInfo) -> ! {
    let (path, line) = info.location().map_or(("", 0), |place| (place.file(), place.line()));
    let file = path.rsplit(['/', '\\']).next().unwrap_or(path);
    crash(format_args!("panic at {file}:{line}: {}", info.message()))
}

#[exception(Undefined)]
fn undefined_instruction(addr: usize) -> ! {
    crash(format_args!("undefined instruction at {addr:#x}"))
}

#[exception(DataAbort)]
fn data_abort(addr: usize) -> ! {
    crash(format_args!("bad memory or bus access near instruction {addr:#x}"))
}

#[exception(PrefetchAbort)]
fn prefetch_abort(addr: usize) -> ! {
    crash(format_args!("jump to the bad address {addr:#x}"))
}
