//! Counts instructions and stack.

use cortex_m::peripheral::{SYST, syst::SystClkSource};
use cortex_m_rt::STACK_PAINT_VALUE;

/// QEMU's SysTick counts every 40 ns, and under `-icount shift=3` an instruction takes 8.
const INSTRUCTIONS_PER_COUNT: u32 = 5;
const COUNTER_MASK: u32 = (1 << 24) - 1;

unsafe extern "C" {
    static mut _stack_end: u32;
    static mut _stack_start: u32;
}

#[derive(Default)]
pub(crate) struct Meter {
    tick: u32,
    this_tick: u32,
    converting: u32,
    worst_tick: u32,
    worst_of_node: u32,
    all_ticks: u32,
    stack_bytes: usize,
    job_stack_bytes: usize,
}

impl Meter {
    pub(crate) fn start() -> Self {
        let mut timer = cortex_m::Peripherals::take().expect("this is the only call").SYST;
        timer.set_clock_source(SystClkSource::Core);
        timer.set_reload(COUNTER_MASK);
        timer.enable_counter();
        Self::default()
    }

    /// Adds the instructions of `work` to those of `tick`.
    pub(crate) fn count(&mut self, tick: u128, work: impl FnOnce(&mut Self)) {
        if core::mem::replace(&mut self.tick, tick as u32) != tick as u32 {
            (self.this_tick, self.converting) = (0, 0);
        }
        let instructions = instructions_of(|| work(self));
        self.this_tick += instructions;
        self.all_ticks += instructions;
        self.worst_tick = self.worst_tick.max(self.this_tick);
        self.worst_of_node = self.worst_of_node.max(self.this_tick - self.converting);
    }

    /// Notes that `work`, within a tick, is for the converters and not for the node.
    pub(crate) fn convert(&mut self, work: impl FnOnce()) {
        self.converting += instructions_of(work);
    }

    /// Runs `job`, and notes its stack apart: in a product, a tick may come on top of it.
    #[inline(never)]
    pub(crate) fn below_audio_priority<R>(&mut self, job: impl FnOnce() -> R) -> R {
        self.stack_bytes = self.stack_bytes.max(high_water());
        let top = cortex_m::register::msp::read() as usize;
        let mut word = deepest();
        while word.addr() < top {
            // SAFETY: the word is in the stack's region, below the stack pointer.
            unsafe { word.write_volatile(STACK_PAINT_VALUE) };
            word = word.wrapping_add(1);
        }
        let result = job();
        self.job_stack_bytes = self.job_stack_bytes.max(top - deepest().addr());
        result
    }

    pub(crate) fn report(&self) {
        semihosting::eprintln!("worst_tick {}", self.worst_tick);
        semihosting::eprintln!("worst_of_node {}", self.worst_of_node);
        semihosting::eprintln!("mean_tick {}", self.all_ticks / self.tick);
        semihosting::eprintln!("stack {}", self.stack_bytes.max(high_water()));
        semihosting::eprintln!("job_stack {}", self.job_stack_bytes);
    }
}

fn instructions_of(work: impl FnOnce()) -> u32 {
    let before = SYST::get_current();
    work();
    (before.wrapping_sub(SYST::get_current()) & COUNTER_MASK) * INSTRUCTIONS_PER_COUNT
}

fn high_water() -> usize {
    (&raw const _stack_start).addr() - deepest().addr()
}

/// The lowest word of the stack that has lost its paint.
fn deepest() -> *mut u32 {
    let mut word = &raw mut _stack_end;
    // SAFETY: the search starts at the bottom of the stack's region, and ends at the first word in use.
    while unsafe { word.read_volatile() } == STACK_PAINT_VALUE {
        word = word.wrapping_add(1);
    }
    word
}
