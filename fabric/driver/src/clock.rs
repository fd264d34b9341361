//! Time, the alarm and the interrupt line.

use core::time::Duration;

use embedded_hal::delay::DelayNs;

use crate::bus::Bus;
use crate::registers as reg;

/// The furthest that the alarm is set ahead, well inside the range of its comparison.
const LONGEST_ALARM: Duration = Duration::from_secs(1_000);

/// The microsecond counter. It only reads, so it may be cloned freely.
#[derive(Clone, Copy, Debug)]
pub struct Clock<B>(pub(crate) B);

impl<B: Bus> Clock<B> {
    /// Time since the gateware's reset.
    pub fn now(&self) -> Duration {
        Duration::from_micros(now_us(&self.0))
    }
}

impl<B: Bus> DelayNs for Clock<B> {
    fn delay_ns(&mut self, ns: u32) {
        pause(&self.0, ns);
    }
}

/// The level-sensitive line to the processor, `IRQ_F2P[0]`, and its two sources.
pub struct Interrupts<B>(pub(crate) B);

impl<B: Bus> Interrupts<B> {
    /// Raises the line from the time `alarm` on, and if `radio`, while the radio asks for service.
    ///
    /// An alarm more than 1,000 s ahead comes after that long.
    pub fn listen(&mut self, alarm: Option<Duration>, radio: bool) {
        if let Some(alarm) = alarm {
            let now = Duration::from_micros(now_us(&self.0));
            self.0.write(reg::ALARM, alarm.clamp(now, now + LONGEST_ALARM).as_micros() as u32);
        }
        let sources = reg::INTERRUPTS_ALARM.place(alarm.is_some().into())
            | reg::INTERRUPTS_RADIO.place(radio.into());
        self.0.write(reg::INTERRUPTS, sources);
    }
}

fn now_us(bus: &impl Bus) -> u64 {
    let before = bus.read(reg::TIME_HIGH);
    let low = bus.read(reg::TIME_LOW);
    let after = bus.read(reg::TIME_HIGH);
    // If the low word wrapped between the reads, its value tells on which side it was read.
    let high = if low > u32::MAX / 2 { before } else { after };
    u64::from(high) << 32 | u64::from(low)
}

/// The past moment that the register at `offset` holds the low word of.
pub(crate) fn timestamp(bus: &impl Bus, offset: u32) -> Duration {
    let stamp = bus.read(offset);
    let now = now_us(bus);
    Duration::from_micros(now.saturating_sub((now as u32).wrapping_sub(stamp).into()))
}

/// Waits for at least `ns`. Should the counter stand still, the reads alone take that long.
pub(crate) fn pause(bus: &impl Bus, ns: u32) {
    let start = bus.read(reg::TIME_LOW);
    for _ in 0..ns.div_ceil(1_000_000_000 / reg::CLOCK_HZ) {
        if bus.read(reg::TIME_LOW).wrapping_sub(start) > ns.div_ceil(1_000) {
            return;
        }
    }
}
