//! Shares the control bytes between reports, pings, settings and rekeying.

use core::time::Duration;

use gaussip_crypto::Session;

use crate::Settings;
use crate::wire::{Carousel, Control, Reassembler, Report};

/// One packet in this many always carries a report.
const REPORT_PERIOD: u32 = 4;
/// One in this many is a ping, and one has the full count of losses.
const PING_PERIOD: u32 = 32;
/// Two in this many have a piece of the settings, unless a rekey needs them.
const SETTINGS_PERIOD: u32 = 8;

const STAMP_UNIT: Duration = Duration::from_micros(100);

/// A report's count of losses falls when a reordered packet turns up, but never by this much.
const LARGEST_CORRECTION: u8 = 32;

pub(super) struct Signalling {
    settings: heapless::Vec<u8, 24>,
    settings_out: Carousel,
    rekey_out: Carousel,
    rekey_in: Reassembler,
    packets: u32,
    /// The stamp of a ping that awaits its pong, and when it came.
    ping: Option<(u16, Duration)>,
    pub(super) round_trip: Option<Duration>,
    pub(super) lost_by_peer: u32,
    pub(super) peer_signal_dbm: Option<i8>,
}

impl Signalling {
    pub(super) fn new(settings: Settings) -> Self {
        Self {
            settings: crate::negotiation::to_bytes(&settings),
            settings_out: Carousel::default(),
            rekey_out: Carousel::default(),
            rekey_in: Reassembler::default(),
            packets: 0,
            ping: None,
            round_trip: None,
            lost_by_peer: 0,
            peer_signal_dbm: None,
        }
    }

    /// The message for a packet that leaves at `departure`.
    pub(super) fn next(
        &mut self,
        session: &Session,
        departure: Duration,
        report: Report,
        losses: u32,
    ) -> Control {
        self.packets = self.packets.wrapping_add(1);
        if self.packets.is_multiple_of(REPORT_PERIOD) {
            Control::Report(report)
        } else if let Some((sent, arrival)) = self.ping.take() {
            Control::Pong { sent, held: stamp(departure.saturating_sub(arrival)) }
        } else if self.packets % PING_PERIOD == 3 {
            Control::Ping { sent: stamp(departure) }
        } else if self.packets % PING_PERIOD == 19 {
            Control::Losses(losses)
        } else if let Some(message) = session.rekey_message() {
            Control::Rekey(self.rekey_out.next_piece(message))
        } else if matches!(self.packets % SETTINGS_PERIOD, 1 | 2) {
            Control::Settings(self.settings_out.next_piece(&self.settings))
        } else {
            Control::Report(report)
        }
    }

    /// Takes the message of the peer's newest packet, and returns the recent losses that it adds.
    pub(super) fn handle(
        &mut self,
        session: &mut Session,
        arrival: Duration,
        control: Control,
    ) -> u32 {
        match control {
            Control::Report(Report { lost, signal_dbm, .. }) => {
                let before = self.lost_by_peer;
                let floor = before.saturating_sub(LARGEST_CORRECTION.into());
                self.lost_by_peer = floor.saturating_add(lost.wrapping_sub(floor as u8).into());
                self.peer_signal_dbm = (signal_dbm != 0).then_some(signal_dbm);
                return self.lost_by_peer.saturating_sub(before);
            }
            Control::Losses(lost) => self.lost_by_peer = lost,
            Control::Rekey(piece) => {
                if let Some(message) = self.rekey_in.handle(piece) {
                    session.handle_rekey(message);
                }
            }
            Control::Ping { sent } => self.ping = Some((sent, arrival)),
            Control::Pong { sent, held } => {
                let units = stamp(arrival).wrapping_sub(sent).saturating_sub(held);
                self.round_trip = Some(STAMP_UNIT * u32::from(units));
            }
            _ => {}
        }
        0
    }
}

fn stamp(time: Duration) -> u16 {
    (time.as_micros() as u64 / STAMP_UNIT.as_micros() as u64) as u16
}
