//! The chip's time, pins and resets.

use alloc::{boxed::Box, vec::Vec};
use core::time::Duration;

use gaussip_mac::Channel;

use super::{
    Medium, Quirk, Quirks, Rule, Violation,
    faults::Faults,
    memory::Memory,
    micros,
    receiver::Receiver,
    sender::Sender,
    spi::{FASTEST_BYTE, Port},
};
use crate::{Module, registers::*};

/// A broken host breaks the same rule every tick, so only the first few are kept.
const MAX_VIOLATIONS: usize = 64;

/// What kind of chip to model.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Setup {
    /// The board that carries it.
    pub module: Module,
    /// Its answers to what the data sheet leaves open.
    pub quirks: Quirks,
    /// Seeds its backoffs.
    pub seed: u64,
}

/// An MRF24J40, powered on at time zero.
///
/// Its time never runs backwards: a call at an earlier time happens at [`now`](Self::now).
pub struct Chip {
    pub(super) setup: Setup,
    pub(super) medium: Box<dyn Medium>,
    pub(super) rng: fastrand::Rng,
    pub(super) now: Duration,
    pub(super) memory: Memory,
    pub(super) port: Port,
    pub(super) rf: Rf,
    pub(super) sender: Sender,
    pub(super) receiver: Receiver,
    pub(super) faults: Faults,
    /// When the last reset is over; `Duration::MAX` while the pin is low.
    pub(super) usable_at: Duration,
    pub(super) flags_read_at: Option<Duration>,
    interrupt_since: Option<Duration>,
    violations: Vec<Violation>,
}

/// The state of the analogue section and the baseband.
#[derive(Default)]
pub(super) struct Rf {
    /// What the last RF reset calibrated, while that holds.
    pub(super) channel: Option<Channel>,
    pub(super) settled_at: Duration,
    /// What the last baseband reset chose.
    pub(super) turbo: bool,
    pub(super) asleep: bool,
    /// Whether power management has been reset since the last sleep.
    pub(super) may_sleep: bool,
    pub(super) energy_ready_at: Option<Duration>,
}

impl Chip {
    /// A chip whose antenna is `medium`.
    pub fn new(setup: Setup, medium: impl Medium + 'static) -> Self {
        Self {
            setup,
            medium: Box::new(medium),
            rng: fastrand::Rng::with_seed(setup.seed),
            now: Duration::ZERO,
            memory: Memory::new(),
            port: Port::default(),
            rf: Rf::default(),
            sender: Sender::default(),
            receiver: Receiver::default(),
            faults: Faults::default(),
            usable_at: micros(RESET_US),
            flags_read_at: None,
            interrupt_since: None,
            violations: Vec::new(),
        }
    }

    /// How far the chip has run. Bus transfers and delays move this on.
    pub fn now(&self) -> Duration {
        self.now
    }

    /// When something next happens without the host's doing.
    pub fn next_event(&self) -> Option<Duration> {
        let arrival = self.medium.next_arrival().map(|span| span.end);
        [arrival, self.sender.due(), self.rf.energy_ready_at].into_iter().flatten().min()
    }

    /// Runs the chip until `time`.
    pub fn advance_to(&mut self, time: Duration) {
        let time = time.max(self.now);
        while let Some(due) = self.next_event().filter(|&due| due <= time) {
            self.now = self.now.max(due);
            match self.medium.next_arrival() {
                Some(span) if span.end == due => self.handle_arrival(span.start),
                _ if self.sender.due() == Some(due) => self.step_sender(),
                _ => self.finish_energy_reading(),
            }
        }
        self.now = time;
    }

    /// Drives the active-low reset pin.
    pub fn set_reset_pin(&mut self, at: Duration, high: bool) {
        self.advance_to(at);
        if !high {
            self.power_on();
            self.usable_at = Duration::MAX;
        } else if self.usable_at == Duration::MAX {
            self.usable_at = self.now + micros(RESET_US);
        }
    }

    /// Drives the wake pin.
    pub fn set_wake_pin(&mut self, at: Duration, high: bool) {
        self.advance_to(at);
        if self.memory.has(RXFLUSH, WAKEPAD) && high == self.memory.has(RXFLUSH, WAKEPOL) {
            self.wake();
        }
    }

    /// Whether the interrupt pin is high. It is active low unless `INTEDGE` is set.
    pub fn interrupt_pin(&mut self, at: Duration) -> bool {
        self.advance_to(at);
        self.interrupt_since.is_some() == self.memory.has(SLPCON0, INTEDGE)
    }

    /// When the interrupt line became active, if it still is.
    pub fn interrupt_since(&self) -> Option<Duration> {
        self.interrupt_since
    }

    /// A register's value, without a read's side effects. Long registers start at 0x200.
    pub fn register(&self, address: u16) -> u8 {
        self.memory[Register(address)]
    }

    /// The first rules that the host has broken.
    pub fn violations(&self) -> &[Violation] {
        &self.violations
    }

    /// Panics if the host has broken a rule.
    #[track_caller]
    pub fn assert_no_violations(&self) {
        if let Some(first) = self.violations.first() {
            panic!("the MRF24J40 was misused {first} ({:?})", self.setup);
        }
    }

    pub(super) fn has(&self, quirk: Quirk) -> bool {
        self.setup.quirks.has(quirk)
    }

    pub(super) fn violate(&mut self, rule: Rule) {
        let excused = self.faults.host_is_excused || self.faults.miso.is_some();
        if !excused && self.violations.len() < MAX_VIOLATIONS {
            self.violations.push(Violation { at: self.now, rule });
        }
    }

    pub(super) fn raise(&mut self, flag: u8) {
        let coincides = self.flags_read_at.is_some_and(|read| self.now < read + FASTEST_BYTE);
        if !(coincides && self.has(Quirk::CoincidentFlagIsLost)) {
            self.memory[INTSTAT] |= flag;
            self.update_interrupt();
        }
    }

    pub(super) fn update_interrupt(&mut self) {
        let active = self.memory.has(INTSTAT, !self.memory[INTCON]);
        self.interrupt_since = active.then(|| self.interrupt_since.unwrap_or(self.now));
    }

    pub(super) fn power_on(&mut self) {
        self.reset_mac();
        self.rf = Rf::default();
        self.port = Port::default();
        self.faults.hung = false;
        self.usable_at = self.now + micros(RESET_US);
    }

    /// Resets every register. The data sheet does not say that this ends sleep, so it does not.
    pub(super) fn reset_mac(&mut self) {
        self.stop_rf();
        self.memory = Memory::new();
        self.sender = Sender::default();
        self.receiver = Receiver::default();
        self.interrupt_since = None;
        self.faults.rf_hung = false;
        self.faults.host_is_excused = false;
    }

    /// Abandons whatever the radio is doing, until the next RF reset.
    pub(super) fn stop_rf(&mut self) {
        self.interrupt_reception(false);
        self.abort_sending();
        self.rf.channel = None;
        self.rf.energy_ready_at = None;
    }

    pub(super) fn wake(&mut self) {
        if core::mem::take(&mut self.rf.asleep) {
            self.rf.settled_at = self.now + micros(WAKE_US);
        }
    }
}
