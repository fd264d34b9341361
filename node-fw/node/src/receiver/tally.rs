//! Which of the peer's ticks have been heard.

use gaussip_proto::{LossMeter, LossReport, Position};

/// The longest gap that is fed to the loss meter packet by packet; it has forgotten more by then.
const LONGEST_METERED_GAP: u32 = 256;

/// Counts packets and gaps.
#[derive(Clone, Debug, Default)]
pub(crate) struct Tally {
    pub(crate) packets: u32,
    pub(crate) lost: u32,
    newest: Option<Position>,
    /// Bit `i` is set if the packet `i` ticks before the newest has come, or predates the first.
    heard: u64,
    meter: LossMeter,
}

impl Tally {
    pub(crate) fn record(&mut self, position: Position) {
        let Some(newest) = self.newest else {
            *self = Self { packets: 1, newest: Some(position), heard: u64::MAX, ..Self::default() };
            return;
        };
        if position.0 > newest.0 {
            let gap = position.0 - newest.0 - 1;
            (0..gap.min(LONGEST_METERED_GAP)).for_each(|_| self.meter.record(false));
            self.meter.record(true);
            self.heard = self.heard.unbounded_shl(gap + 1) | 1;
            self.newest = Some(position);
            self.lost += gap;
            self.packets += 1;
        } else if !self.has(position) {
            self.heard |= 1 << (newest.0 - position.0);
            self.lost -= 1;
            self.packets += 1;
        }
    }

    /// Whether the packet of `position` has come. One too old to tell counts as having come.
    pub(crate) fn has(&self, position: Position) -> bool {
        let age = self.newest.and_then(|newest| newest.0.checked_sub(position.0));
        age.is_some_and(|age| (!self.heard).unbounded_shr(age) & 1 == 0)
    }

    pub(crate) fn recent(&self) -> LossReport {
        self.meter.report()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reordered_packet_is_not_lost_and_a_repeated_one_counts_once() {
        let mut tally = Tally::default();
        for position in [5, 4, 8, 6, 6, 200, 7] {
            tally.record(Position(position));
        }
        assert_eq!((tally.packets, tally.lost), (4, 1 + 191));
    }
}
