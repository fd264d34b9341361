//! The four priorities.
//!
//! | Priority | Runs | Woken by |
//! |---|---|---|
//! | High | the UART's FIFOs, and the watch over the others | the private timer |
//! | Middle | [`Live`]: audio and radio | the global timer's alarm |
//! | Low | [`Steering`]: the microphone array | the end of the middle priority's turn |
//! | Lowest | the main loop: console, flash and public-key work | any |

use core::cell::UnsafeCell;
use core::sync::atomic::{
    AtomicBool, AtomicU32, Ordering::Relaxed, Ordering::SeqCst, compiler_fence,
};
use core::time::Duration;

use aarch32_cpu::{asm, interrupt};
use gaussip_board::{Live, Steering, SteeringJob};
use zynq7000_hal::gic::{Configurator, InterruptGuard};
use zynq7000_hal::pac::gic::DistributorRegisters;
use zynq7000_hal::{Interrupt, PpiInterrupt};

use crate::bus::Registers;
use crate::{load, restart, serial, stack, timers};

/// The period of the high priority, well inside the time that the UART's FIFO takes to fill.
pub(crate) const WATCH_PERIOD: Duration = Duration::from_micros(400);

/// Smaller is more urgent. A mask admits what is more urgent than itself.
const PRIORITY_WATCH: u8 = 0x40;
const PRIORITY_LIVE: u8 = 0x80;
const ADMIT_ALL: u8 = 0xFF;

/// A turn of the live part takes about a millisecond. The main loop may erase two flash sectors.
static LIVE_TURN: Patience = Patience::new(Duration::from_millis(50));
static MAIN_LOOP: Patience = Patience::new(Duration::from_secs(8));

static LIVE: Shared = Shared(UnsafeCell::new(None));

static mut STEERING: Steering = Steering::IDLE;
static IS_STEERING: AtomicBool = AtomicBool::new(false);

struct Shared(UnsafeCell<Option<Live<Registers>>>);

// SAFETY: there is one core. The middle priority cannot preempt itself, and the main loop reaches
// the value only through `Lock`, which holds the middle priority off, and with it the low one.
unsafe impl Sync for Shared where Live<Registers>: Send {}

/// The main loop's way to the live part. There is only one.
pub(crate) struct Lock(());

impl Lock {
    /// Runs `action` with the middle priority held off.
    pub(crate) fn hold<R>(&mut self, action: impl FnOnce(&mut Option<Live<Registers>>) -> R) -> R {
        // The controller may already be signalling, so the mask changes with interrupts off.
        // `interrupt::free` will not do: in aarch32-cpu 0.4 it leaves them off if they were on.
        critical_section::with(|_| set_mask(PRIORITY_LIVE));
        // SAFETY: see `Shared`; `&mut self` rules out a nested call.
        let result = action(unsafe { &mut *LIVE.0.get() });
        set_mask(ADMIT_ALL);
        result
    }
}

/// Sets the priorities and lets interrupts in.
///
/// # Safety
///
/// Call it once, with the timers started.
pub(crate) unsafe fn start() -> Lock {
    // SAFETY: nothing else uses the interrupt controller yet.
    let (mut controller, distributor) =
        unsafe { (Configurator::steal(), DistributorRegisters::new_mmio_fixed()) };
    controller.initialize();
    for (source, priority) in [
        (PpiInterrupt::CpuPrivateTimer, PRIORITY_WATCH),
        (PpiInterrupt::GlobalTimer, PRIORITY_LIVE),
    ] {
        let priorities = distributor.pointer_to_ipr_start().cast::<u8>();
        // SAFETY: the controller has one byte of priority for each interrupt.
        unsafe { priorities.add(source as usize).write_volatile(priority) };
        controller.enable_ppi_interrupt(source);
    }
    controller.enable();
    MAIN_LOOP.renew();
    timers::set_alarm(WATCH_PERIOD);
    // SAFETY: this is in no critical section.
    unsafe { interrupt::enable() };
    Lock(())
}

/// Tells the watch that the main loop is alive, and sleeps until the next interrupt.
pub(crate) fn idle() {
    MAIN_LOOP.renew();
    asm::wfi();
}

#[zynq7000_rt::irq]
fn dispatch() {
    // Dropping the guard ends the interrupt.
    let guard = InterruptGuard::new();
    match guard.interrupt_info().interrupt() {
        Interrupt::Ppi(PpiInterrupt::CpuPrivateTimer) => watch(),
        Interrupt::Ppi(PpiInterrupt::GlobalTimer) => {
            let job = run_live();
            drop(guard);
            job.iter().filter(|_| cfg!(feature = "array")).for_each(steer);
        }
        _ => {}
    }
}

fn watch() {
    timers::acknowledge_period();
    serial::pump();
    restart::feed_watchdog();
    if stack::is_exhausted() {
        restart::crash(format_args!("the stack overflowed"));
    } else if LIVE_TURN.runs_out() {
        restart::crash(format_args!("watchdog: the audio interrupt hung"));
    } else if MAIN_LOOP.runs_out() {
        restart::crash(format_args!("watchdog: the main loop hung"));
    }
}

#[inline(never)] // Its frame must not weigh on the high priority too.
fn run_live() -> Option<SteeringJob> {
    let start = timers::counts();
    timers::acknowledge_alarm();
    // SAFETY: see `Shared`.
    let Some(live) = (unsafe { &mut *LIVE.0.get() }) else {
        timers::set_alarm(WATCH_PERIOD);
        return None;
    };
    LIVE_TURN.renew();
    // SAFETY: this is in no critical section, and the controller admits only the high priority.
    unsafe { interrupt::enable() };
    let pause = live.run();
    let can_steer = cfg!(feature = "array") && !IS_STEERING.load(Relaxed);
    let job = if can_steer { live.poll_steering() } else { None };
    interrupt::disable();
    LIVE_TURN.suspend();
    timers::set_alarm(if job.is_some() { Duration::ZERO } else { pause });
    load::record(live.now(), (timers::counts() - start) as u32);
    job
}

/// Runs after the middle priority's interrupt has ended, so that the next one preempts it.
#[inline(never)]
fn steer(job: &SteeringJob) {
    IS_STEERING.store(true, Relaxed);
    let steering = &raw mut STEERING;
    let voice = load::record_steering(|| {
        // SAFETY: this is in no critical section, and `IS_STEERING` rules out a nested call.
        let voice = unsafe {
            interrupt::enable();
            (*steering).run(job)
        };
        interrupt::disable();
        voice
    });
    IS_STEERING.store(false, Relaxed);
    // SAFETY: see `Shared`; interrupts are off, and what this preempted does not hold the value.
    if let Some(live) = unsafe { &mut *LIVE.0.get() } {
        live.handle_steered(&voice);
    }
}

fn set_mask(priority: u8) {
    compiler_fence(SeqCst);
    // SAFETY: only the mask is written, and only by the main loop.
    unsafe { Configurator::steal() }.set_priority_mask(priority);
    asm::dsb();
    asm::isb();
    compiler_fence(SeqCst);
}

/// How long a lower priority may take, counted down by the watch.
struct Patience {
    periods: u32,
    /// Zero while nothing is expected.
    left: AtomicU32,
}

impl Patience {
    const fn new(span: Duration) -> Self {
        let periods = (span.as_micros() / WATCH_PERIOD.as_micros()) as u32;
        Self { periods, left: AtomicU32::new(0) }
    }

    fn renew(&self) {
        self.left.store(self.periods, Relaxed);
    }

    fn suspend(&self) {
        self.left.store(0, Relaxed);
    }

    fn runs_out(&self) -> bool {
        let left = self.left.load(Relaxed);
        self.left.store(left.saturating_sub(1), Relaxed);
        left == 1
    }
}
