//! From a trigger to `TXNIF`: spacing, CSMA-CA, the frame, its ACK and retries.

use core::time::Duration;

use gaussip_mac::{FrameBuffer, air_time, fcs, timing};

use super::{Chip, Quirk, Rule, Transmission};
use crate::registers::*;

const MAX_RETRIES: u8 = 3;
/// The data sheet does not say; this is the standard's default.
const MAX_BACKOFF_EXPONENT: u8 = 5;
const BACKOFF_SYMBOLS: u32 = 20;
const CCA_SYMBOLS: u32 = 8;
/// In the TX FIFO: the frame's length, then the frame.
const LENGTH_AT: usize = TX_FIFO as usize + 1;
const FRAME_AT: usize = LENGTH_AT + 1;
const SEQUENCE_AT: usize = FRAME_AT + 2;
const TX_FIFO_END: u16 = TX_FIFO + 0x80;

#[derive(Default)]
pub(super) struct Sender {
    /// What happens next, and when.
    next: Option<(Step, Duration)>,
    retries: u8,
    backoffs: u8,
    trigger_is_queued: bool,
    /// The end of the last interframe space.
    quiet_until: Duration,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Step {
    /// A backoff and its clear channel assessment are over.
    Assess,
    /// The radio turns to sending.
    Launch,
    FrameEnds,
    AckIsOverdue,
    Report {
        status: u8,
    },
}

impl Sender {
    pub(super) fn due(&self) -> Option<Duration> {
        self.next.map(|(_, due)| due)
    }
}

impl Chip {
    pub(super) fn trigger(&mut self) {
        if self.sender.next.is_some() {
            self.violate(Rule::Busy);
            self.sender.trigger_is_queued = self.has(Quirk::SecondTriggerIsQueued);
            return;
        }
        let len = self.memory.long[LENGTH_AT];
        if !TX_LENS.contains(&len.into()) {
            self.violate(Rule::FrameLength(len));
            if !self.has(Quirk::OversizeFrameIsSent) {
                return;
            }
        }
        if (self.memory.long[FRAME_AT] & ACK_REQUEST != 0) != self.memory.has(TXNCON, TXNACKREQ) {
            self.violate(Rule::AckRequestMismatch);
        }
        if self.require_rf() {
            self.sender.retries = 0;
            self.begin_attempt();
        }
    }

    pub(super) fn step_sender(&mut self) {
        let Some((step, _)) = self.sender.next.take() else { return };
        match step {
            Step::Assess => self.assess(),
            Step::Launch => self.launch(),
            Step::FrameEnds if self.memory.has(TXNCON, TXNACKREQ) => {
                let wait = self.symbols((self.memory[ACKTMOUT] & 0x7F).into());
                self.schedule(Step::AckIsOverdue, self.now + wait);
            }
            Step::FrameEnds => self.finish(0),
            Step::AckIsOverdue if self.sender.retries < MAX_RETRIES => {
                self.sender.retries += 1;
                self.begin_attempt();
            }
            Step::AckIsOverdue => self.finish(TXNSTAT),
            Step::Report { status } => self.report(status),
        }
    }

    pub(super) fn handle_ack(&mut self, sequence: u8) {
        let awaited = matches!(self.sender.next, Some((Step::AckIsOverdue, _)));
        if awaited && sequence == self.memory.long[SEQUENCE_AT] {
            self.keep_spacing(self.now, self.loaded_frame().len() + fcs::LEN);
            self.finish(0);
        }
    }

    pub(super) fn send_ack(&mut self, sequence: u8) {
        self.radiate(FrameBuffer::from_array([0x02, 0x00, sequence]), self.turnaround());
    }

    pub(super) fn after_fifo_write(&mut self, address: u16) {
        if address >= RX_FIFO {
            self.violate(Rule::BadAddress(address));
        } else if address < TX_FIFO_END {
            self.require_not_sending();
            if self.has(Quirk::LoadSpoilsReception) {
                self.interrupt_reception(false);
            }
            if self.sender.next.is_some() && self.has(Quirk::LoadSpoilsTransmission) {
                self.medium.spoil(self.now);
            }
        }
    }

    pub(super) fn require_not_sending(&mut self) {
        if self.sender.next.is_some() {
            self.violate(Rule::Busy);
        }
    }

    pub(super) fn abort_sending(&mut self) {
        self.medium.spoil(self.now);
        self.sender.next = None;
        self.sender.trigger_is_queued = false;
    }

    /// Keeps the interframe space after a frame of `frame_len` bytes that ends at `end`.
    pub(super) fn keep_spacing(&mut self, end: Duration, frame_len: usize) {
        let short = frame_len <= timing::MAX_SIFS_FRAME_LEN;
        let space = if short { self.memory[TXSTBL] & 0x0F } else { self.memory[TXPEND] >> 2 };
        let until = end + self.symbols(space.into()) + self.stabilisation();
        self.sender.quiet_until = self.sender.quiet_until.max(until);
    }

    fn schedule(&mut self, step: Step, due: Duration) {
        self.sender.next = Some((step, due));
    }

    fn uses_csma(&self) -> bool {
        let honoured = !self.has(Quirk::NoCsmaNeedsGtsSwitch) || self.memory.has(TXPEND, GTSSWITCH);
        !(self.memory.has(TXMCR, NOCSMA) && honoured)
    }

    fn begin_attempt(&mut self) {
        self.sender.backoffs = 0;
        if self.uses_csma() { self.back_off() } else { self.launch() }
    }

    fn back_off(&mut self) {
        let min_exponent = self.memory[TXMCR] >> MACMINBE_SHIFT & 0b11;
        let exponent = (min_exponent + self.sender.backoffs).min(MAX_BACKOFF_EXPONENT);
        let symbols = self.rng.u32(..1 << exponent) * BACKOFF_SYMBOLS + CCA_SYMBOLS;
        self.schedule(Step::Assess, self.now.max(self.sender.quiet_until) + self.symbols(symbols));
    }

    fn assess(&mut self) {
        if !self.channel_is_busy() {
            self.launch();
        } else if self.sender.backoffs < self.memory[TXMCR] & 0b111 {
            self.sender.backoffs += 1;
            self.back_off();
        } else {
            self.finish(TXNSTAT | CCAFAIL);
        }
    }

    fn channel_is_busy(&self) -> bool {
        let energy = self.sensed_rssi() >= self.memory[CCAEDTH];
        let carrier = (self.tuning())
            .and_then(|tuning| self.medium.frame_in_flight(tuning, Duration::ZERO..self.now));
        (energy || !self.memory.has(BBREG2, CCA_ENERGY))
            && (carrier.is_some() || !self.memory.has(BBREG2, CCA_CARRIER))
    }

    fn launch(&mut self) {
        let slow = self.uses_csma() || self.has(Quirk::SlowTrigger);
        let latency = if slow { self.turnaround() } else { self.stabilisation() };
        let mut earliest = self.sender.quiet_until.saturating_sub(latency);
        if self.has(Quirk::TriggerWaitsForReception) {
            earliest = earliest.max(self.reception_ends().unwrap_or_default());
        }
        if self.now < earliest {
            self.schedule(Step::Launch, earliest);
        } else if let Some(end) = self.radiate(self.loaded_frame(), latency) {
            self.schedule(Step::FrameEnds, end);
        }
    }

    fn loaded_frame(&self) -> FrameBuffer {
        let len = usize::from(self.memory.long[LENGTH_AT]).min(*TX_LENS.end());
        FrameBuffer::from_slice(&self.memory.long[FRAME_AT..][..len]).unwrap_or_default()
    }

    /// Puts `frame` and its FCS on the air after `latency`, and returns when it ends.
    fn radiate(&mut self, mut frame: FrameBuffer, latency: Duration) -> Option<Duration> {
        let tuning = self.tuning()?;
        fcs::append(&mut frame).ok()?;
        let start = self.now + latency;
        let end = start + self.time_on_air(frame.len());
        self.keep_spacing(end, frame.len());
        self.interrupt_reception(false);
        self.receiver.listen_from(end + self.symbols(12));
        let (channel, turbo, power_dbm) = (tuning.channel, tuning.turbo, self.output_dbm());
        self.medium.transmit(Transmission { frame, channel, turbo, power_dbm, start, end });
        Some(end)
    }

    fn finish(&mut self, status: u8) {
        let late = self.has(Quirk::SentComesAfterSpacing);
        let due = if late { self.now.max(self.sender.quiet_until) } else { self.now };
        self.schedule(Step::Report { status }, due);
    }

    fn report(&mut self, status: u8) {
        self.memory[TXSTAT] = self.sender.retries << TXNRETRY_SHIFT | status;
        if !core::mem::take(&mut self.faults.withhold_sent) {
            self.raise(TXNIF);
        }
        if core::mem::take(&mut self.sender.trigger_is_queued) {
            self.trigger();
        }
    }

    fn stabilisation(&self) -> Duration {
        self.symbols((self.memory[TXSTBL] >> 4).into())
    }

    fn turnaround(&self) -> Duration {
        self.symbols((self.memory[TXTIME] >> 4).into()) + self.stabilisation()
    }

    /// One of the MAC's intervals.
    fn symbols(&self, count: u32) -> Duration {
        let scaled = self.rf.turbo && !self.has(Quirk::TurboKeepsSlowTiming);
        if scaled { at_turbo_rate(timing::symbols(count)) } else { timing::symbols(count) }
    }

    fn time_on_air(&self, frame_len: usize) -> Duration {
        if !self.rf.turbo {
            return air_time(frame_len);
        }
        let preamble = self.symbols(2 * timing::PHY_HEADER_LEN as u32);
        preamble + at_turbo_rate(timing::BYTE * frame_len as u32)
    }
}

fn at_turbo_rate(standard: Duration) -> Duration {
    standard * 250 / 625
}
