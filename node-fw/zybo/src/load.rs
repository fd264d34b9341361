//! The most processor time that audio and radio, and the array, have taken in any tick.

use core::sync::atomic::{AtomicU32, Ordering::Relaxed};
use core::time::Duration;

use crate::timers;

const TICK_MS: u32 = 10;

/// Only the audio interrupt writes these. Times are counts of the global timer.
static TICK: AtomicU32 = AtomicU32::new(0);
static THIS_TICK: AtomicU32 = AtomicU32::new(0);
static WORST_TICK: AtomicU32 = AtomicU32::new(0);
static ALL_TICKS: AtomicU32 = AtomicU32::new(0);
static WORST_STEERING: AtomicU32 = AtomicU32::new(0);

/// Adds a turn that took `counts`, and ended at `now` on the fabric's clock.
pub(crate) fn record(now: Duration, counts: u32) {
    let tick = now.as_millis() as u32 / TICK_MS;
    if TICK.swap(tick, Relaxed) != tick {
        THIS_TICK.store(0, Relaxed);
    }
    ALL_TICKS.fetch_add(counts, Relaxed);
    let before = THIS_TICK.fetch_add(counts, Relaxed);
    WORST_TICK.fetch_max(before.saturating_add(counts), Relaxed);
}

/// The busiest 10 ms so far, in counts of the global timer.
pub(crate) fn worst_tick() -> u32 {
    WORST_TICK.load(Relaxed)
}

/// Times `work`, less the turns of audio and radio that preempt it.
pub(crate) fn record_steering<R>(work: impl FnOnce() -> R) -> R {
    let own_time = || (timers::counts() as u32).wrapping_sub(ALL_TICKS.load(Relaxed));
    let (start, result) = (own_time(), work());
    WORST_STEERING.fetch_max(own_time().wrapping_sub(start), Relaxed);
    result
}

/// The array's longest job so far, in counts of the global timer.
pub(crate) fn worst_steering() -> u32 {
    WORST_STEERING.load(Relaxed)
}
