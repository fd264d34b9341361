//! From the antenna to `RXIF`: deafness, filters, ACKs and the one-frame FIFO.

use core::{ops::Range, time::Duration};

use gaussip_mac::{Address, Frame, FrameType, PanId, Reception, ShortAddress, fcs};

use super::{Chip, Quirk, Rule, Tuning};
use crate::{levels::dbm_to_rssi, registers::*};

#[derive(Default)]
pub(super) struct Receiver {
    /// A frame that began before this is missed.
    listening_from: Duration,
    /// Frames that began in this span are received with this tuning, despite what came after.
    spared: Option<(Range<Duration>, Tuning)>,
    fifo: Fifo,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Fifo {
    #[default]
    Free,
    /// Until the length is read, or a flush.
    Unread,
    /// Until `SECIGNORE`, or a flush.
    Secured,
    /// Erratum 1: until a flush.
    Jammed,
}

impl Receiver {
    pub(super) fn listen_from(&mut self, time: Duration) {
        self.listening_from = self.listening_from.max(time);
    }

    /// Rewinds the write pointer. The contents stay.
    pub(super) fn flush(&mut self) {
        self.fifo = Fifo::Free;
    }
}

impl Chip {
    /// Loses a frame in flight unless it is to be spared. Call it before the tuning changes.
    pub(super) fn interrupt_reception(&mut self, spare: bool) {
        let began = self.receiver.listening_from..self.now;
        if !spare {
            self.receiver.spared = None;
        } else if let Some(tuning) = self.listening().filter(|_| !began.is_empty()) {
            self.receiver.spared = Some((began, tuning));
        }
        self.receiver.listen_from(self.now);
    }

    /// When the frame being received ends.
    pub(super) fn reception_ends(&self) -> Option<Duration> {
        self.medium.frame_in_flight(self.listening()?, self.receiver.listening_from..self.now)
    }

    /// The frame that began at `start` has ended.
    pub(super) fn handle_arrival(&mut self, start: Duration) {
        let tuning = match &self.receiver.spared {
            Some((began, tuning)) if began.contains(&start) => Some(*tuning),
            _ => self.listening().filter(|_| start >= self.receiver.listening_from),
        };
        if let Some(reception) = self.medium.take_arrival(tuning).filter(|_| tuning.is_some()) {
            self.receive(&reception);
        }
    }

    pub(super) fn after_fifo_read(&mut self, address: u16) {
        if address >= RX_FIFO && !self.memory.has(BBREG1, RXDECINV) {
            self.violate(Rule::ReadWhileListening);
        }
        if address == RX_FIFO && self.receiver.fifo == Fifo::Unread {
            self.receiver.fifo = Fifo::Free;
        }
    }

    pub(super) fn release_secured_frame(&mut self) {
        if self.receiver.fifo == Fifo::Secured {
            self.receiver.fifo = Fifo::Unread;
            self.raise(RXIF);
        }
    }

    fn listening(&self) -> Option<Tuning> {
        self.tuning().filter(|_| !self.memory.has(BBREG1, RXDECINV))
    }

    fn receive(&mut self, reception: &Reception) {
        let good = fcs::is_good(&reception.frame);
        let frame = Frame::new_checked(fcs::strip(&reception.frame)).ok().filter(|_| good);
        if self.has(Quirk::SpacingFollowsReception) {
            self.keep_spacing(self.now, reception.frame.len());
        }
        if let Some(ack) = frame.filter(|frame| frame.frame_type() == FrameType::Ack) {
            self.handle_ack(ack.sequence().unwrap_or_default());
        }
        let addressed = frame.filter(|frame| self.is_addressed(frame));
        let passes = addressed.is_some()
            || self.memory.has(RXMCR, ERRPKT)
            || (good && self.memory.has(RXMCR, PROMI));
        if !passes || !self.wants_type(frame) {
            return;
        }
        let has_room = match self.receiver.fifo {
            Fifo::Free => true,
            Fifo::Unread => self.has(Quirk::SecondFrameOverwrites),
            Fifo::Secured | Fifo::Jammed => false,
        };
        if has_room {
            self.store(reception, frame);
        }
        let acknowledges = !self.memory.has(RXMCR, NOACKRSP)
            && (has_room || self.has(Quirk::DroppedFrameIsAcknowledged));
        if let Some(frame) = addressed.filter(|frame| acknowledges && frame.ack_request()) {
            self.send_ack(frame.sequence().unwrap_or_default());
        }
    }

    fn store(&mut self, reception: &Reception, frame: Option<Frame<'_>>) {
        let len = reception.frame.len();
        let reserved = frame.is_some_and(|frame| matches!(frame.frame_type(), FrameType::Other(_)));
        let jams = reserved && self.memory.has(RXMCR, PROMI);
        let secured = frame.is_some_and(|frame| frame.security_enabled())
            && !self.memory.has(SECCON1, DISDEC);
        let appends_rssi = self.memory.has(BBREG6, RSSIMODE2);

        let fifo = &mut self.memory.long[usize::from(RX_FIFO)..];
        let length = if jams { self.rng.u8(..) } else { len as u8 };
        fifo[0] = self.faults.wrong_length.take().unwrap_or(length);
        fifo[1..=len].copy_from_slice(&reception.frame);
        fifo[len + 1] = reception.lqi;
        if appends_rssi {
            fifo[len + 2] = dbm_to_rssi(reception.rssi_dbm);
        }

        let (state, flag) = match (jams, secured) {
            (true, _) => (Fifo::Jammed, RXIF),
            (_, true) => (Fifo::Secured, SECIF),
            _ => (Fifo::Unread, RXIF),
        };
        self.receiver.fifo = state;
        self.raise(flag);
    }

    fn wants_type(&self, frame: Option<Frame<'_>>) -> bool {
        let only = match frame.map(|frame| frame.frame_type()) {
            Some(FrameType::Beacon) => BCNONLY,
            Some(FrameType::Data) => DATAONLY,
            Some(FrameType::Command) => CMDONLY,
            _ => 0,
        };
        !self.memory.has(RXFLUSH, (BCNONLY | DATAONLY | CMDONLY) & !only)
    }

    /// The normal mode's filter (data sheet, section 3.11.1).
    fn is_addressed(&self, frame: &Frame<'_>) -> bool {
        let pan = PanId(u16::from_le_bytes(self.memory.address_bytes(0)));
        let own = [
            Address::Short(ShortAddress::BROADCAST),
            Address::Short(ShortAddress(u16::from_le_bytes(self.memory.address_bytes(2)))),
            Address::Extended(u64::from_le_bytes(self.memory.address_bytes(4))),
        ];
        match (frame.frame_type(), frame.destination()) {
            (FrameType::Ack | FrameType::Other(_), _) => false,
            (FrameType::Beacon, _) => pan == PanId::BROADCAST || frame.source_pan() == Some(pan),
            (_, None) => self.memory.has(RXMCR, PANCOORD) && frame.source_pan() == Some(pan),
            (_, Some(destination)) => {
                let pans = [Some(pan), Some(PanId::BROADCAST)];
                pans.contains(&frame.destination_pan()) && own.contains(&destination)
            }
        }
    }
}
