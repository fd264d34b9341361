//! The gaussip node on a Zybo.
//!
//! This crate is what only a Zynq needs: start-up, interrupts, UART, flash and watchdog. What the
//! board does is in `gaussip-board`. Build it with `cargo xtask firmware`.

#![no_std]
#![no_main]

mod bus;
mod flash;
mod interrupts;
mod load;
mod restart;
mod serial;
mod stack;
mod timers;

use gaussip_board::{Board, Live, Platform};
use gaussip_console::{Text, Usage};
use zynq7000_hal::clocks::Clocks;
use zynq7000_hal::gpio::mio;
use zynq7000_hal::time::Hertz;

use crate::bus::Registers;

const CRYSTAL: Hertz =
    Hertz::from_raw(if cfg!(feature = "original-zybo") { 50_000_000 } else { 33_333_333 });

#[zynq7000_rt::entry]
fn main() -> ! {
    stack::paint();
    let mut config = zynq7000_hal::Config::default();
    config.interrupt_config = None;
    let peripherals = zynq7000_hal::init(config).expect("this is the only call");
    let clocks = Clocks::new_from_regs(CRYSTAL).expect("the boot loader has set the clocks");
    timers::start(clocks.arm_clocks(), interrupts::WATCH_PERIOD);
    let pins = mio::Pins::new(peripherals.gpio);
    let serial = serial::Serial::new(peripherals.uart_1, pins, clocks.io_clocks());

    // SAFETY: only a crash takes the flash over again, and that never returns.
    let mut flash = unsafe { flash::Flash::take_over() };
    if restart::arm_watchdog() {
        gaussip_board::record_crash(&mut flash, Text::new("watchdog: the processor hung"));
    }

    // SAFETY: this is the only call, and the timers run.
    let platform = Zybo(unsafe { interrupts::start() });
    let mut board = Board::start(platform, Registers::open(), flash, serial);
    loop {
        board.poll();
        interrupts::idle();
    }
}

struct Zybo(interrupts::Lock);

impl Platform for Zybo {
    type Bus = Registers;
    const STEERS: bool = cfg!(feature = "array");

    fn lock<R>(&mut self, action: impl FnOnce(&mut Option<Live<Registers>>) -> R) -> R {
        self.0.hold(action)
    }

    fn usage(&self) -> Usage {
        Usage {
            worst_tick_counts: load::worst_tick(),
            worst_steering_counts: load::worst_steering(),
            counts_per_ms: timers::counts_per_ms(),
            stack_bytes: stack::high_water(),
        }
    }

    fn restart(&mut self) -> ! {
        // The last reply is still on its way out.
        let sent = timers::Deadline::after_ms(50);
        while !sent.has_passed() {
            interrupts::idle();
        }
        restart::reset()
    }
}
