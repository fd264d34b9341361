//! Puts a stream's packets in order by their clear counters, and finds the gaps.
//!
//! Counters start again in each epoch, so every packet gets an *index* that runs on through
//! epochs and calls. An index up to the newest has arrived unless it lies in a gap.

use std::time::Duration;

use crate::packet::Beginning;

/// After this long a peer makes a new handshake, and the 8-bit MAC sequence number may have wrapped.
const LONG_SILENCE: Duration = Duration::from_secs(1);
/// The closest that a sender's packets come, on average.
const CLOSEST_SPACING: Duration = Duration::from_millis(5);
/// Lost packets that a jump in the counter may claim beyond those that time allows.
const JUMP_SLACK: u128 = 16;

/// What a packet's headers and keys say about its place.
#[derive(Clone, Copy)]
pub(super) struct Mark {
    pub(super) time: Duration,
    pub(super) channel: Option<u8>,
    pub(super) mac_sequence: u8,
    pub(super) epoch: u8,
    pub(super) counter: u16,
    /// The key that opened it.
    pub(super) key: Option<usize>,
    pub(super) after_handshake: bool,
    /// If it carries on the call: the packets that were due since the last.
    pub(super) resumes_after: Option<u64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Place {
    Newest { index: u64, lost_before: u64, new_epoch: bool, begins: Option<Beginning> },
    Reordered { index: u64 },
    Duplicate,
    Stray,
}

/// A run of lost packets.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Gap {
    pub(crate) first: u64,
    pub(crate) count: u32,
    pub(crate) channel: Option<u8>,
    /// When the first was due, since the start of the capture.
    pub(crate) start_s: f64,
    pub(crate) duration_s: f32,
}

impl Gap {
    pub(crate) fn end(&self) -> u64 {
        self.first + u64::from(self.count)
    }

    fn part(&self, from: u64, to: u64) -> Option<Self> {
        let spacing = self.duration_s / self.count as f32;
        let start_s = self.start_s + f64::from(spacing) * (from - self.first) as f64;
        let count = (to - from) as u32;
        let duration_s = spacing * count as f32;
        (count > 0).then_some(Self { first: from, count, start_s, duration_s, ..*self })
    }
}

#[derive(Clone, Copy)]
struct Epoch {
    id: u8,
    key: Option<usize>,
    /// The index of counter 0, which is negative if the capture starts after it.
    base: i64,
}

impl Epoch {
    fn index_of(self, mark: &Mark) -> Option<i64> {
        let same_key = self.key.zip(mark.key).is_none_or(|(ours, theirs)| ours == theirs);
        (self.id == mark.epoch && same_key).then_some(self.base + i64::from(mark.counter))
    }
}

#[derive(Default)]
pub(super) struct Sequence {
    current: Option<Epoch>,
    previous: Option<Epoch>,
    newest: Option<Mark>,
    /// One past the newest index.
    pub(super) length: u64,
    /// In rising order, and never adjacent.
    pub(super) gaps: Vec<Gap>,
}

impl Sequence {
    pub(super) fn place(&mut self, mark: Mark) -> Place {
        let Some(newest) = self.newest else { return self.begin_call(mark) };
        let silence = mark.time.saturating_sub(newest.time);
        let sent_since = mark.mac_sequence.wrapping_sub(newest.mac_sequence);
        let is_break = mark.after_handshake || silence >= LONG_SILENCE;
        // With no key to tell, a counter that goes back after a break belongs to a new call.
        let may_be_old = mark.key.is_some() || !is_break;

        match self.current.and_then(|epoch| epoch.index_of(&mark)) {
            Some(index) if index >= self.length as i64 => {
                let lost = index as u64 - self.length;
                let possible = silence.as_micros() / CLOSEST_SPACING.as_micros() + JUMP_SLACK;
                let is_credible = mark.key.is_some()
                    || u128::from(lost) <= possible
                    || (lost + 1) as u8 == sent_since;
                return if is_credible { self.advance(mark, lost, false) } else { Place::Stray };
            }
            Some(index) if may_be_old => return self.fill(index),
            _ => {}
        }
        let old_index = self.previous.and_then(|epoch| epoch.index_of(&mark));
        let is_old = |index: &i64| self.current.is_some_and(|current| *index < current.base);
        if let Some(index) = old_index.filter(is_old).filter(|_| may_be_old) {
            return self.fill(index);
        }

        let counter = u64::from(mark.counter);
        match mark.resumes_after {
            Some(due) if is_break => self.begin_epoch(mark, due.max(counter)),
            _ if is_break => self.begin_call(mark),
            // A rekey. The MAC sequence number tells how many of the old epoch's last were lost.
            _ if counter < u64::from(sent_since) => {
                self.begin_epoch(mark, u64::from(sent_since) - 1)
            }
            _ if mark.key.is_some() => self.begin_epoch(mark, counter),
            _ => Place::Stray,
        }
    }

    fn begin_call(&mut self, mark: Mark) -> Place {
        let (lost_before, beginning) = match mark.after_handshake {
            true => (mark.counter.into(), Beginning::AfterHandshake),
            false => (0, Beginning::MidCall),
        };
        (self.current, self.newest) = (None, None);
        self.begin_epoch(mark, lost_before);
        Place::Newest {
            index: self.length - 1,
            lost_before,
            new_epoch: true,
            begins: Some(beginning),
        }
    }

    fn begin_epoch(&mut self, mark: Mark, lost: u64) -> Place {
        let base = (self.length + lost) as i64 - i64::from(mark.counter);
        self.previous = self.current.replace(Epoch { id: mark.epoch, key: mark.key, base });
        self.advance(mark, lost, true)
    }

    fn advance(&mut self, mark: Mark, lost_before: u64, new_epoch: bool) -> Place {
        if lost_before > 0 {
            let (now, count) = (mark.time.as_secs_f64(), lost_before as f64);
            let spacing = self.newest.map_or(gaussip_mac::TICK.as_secs_f64(), |newest| {
                mark.time.saturating_sub(newest.time).as_secs_f64() / (count + 1.0)
            });
            self.gaps.push(Gap {
                first: self.length,
                count: lost_before as u32,
                channel: self.newest.unwrap_or(mark).channel,
                start_s: (now - spacing * count).max(0.0),
                duration_s: (spacing * count) as f32,
            });
        }
        self.length += lost_before + 1;
        self.newest = Some(mark);
        Place::Newest { index: self.length - 1, lost_before, new_epoch, begins: None }
    }

    /// Takes a packet that is older than the newest.
    fn fill(&mut self, index: i64) -> Place {
        let Ok(index) = u64::try_from(index) else { return Place::Reordered { index: 0 } };
        let at = self.gaps.partition_point(|gap| gap.end() <= index);
        let Some(&gap) = self.gaps.get(at).filter(|gap| gap.first <= index) else {
            return Place::Duplicate;
        };
        let rest = [gap.part(gap.first, index), gap.part(index + 1, gap.end())];
        self.gaps.splice(at..=at, rest.into_iter().flatten());
        Place::Reordered { index }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The `index`th packet of a call that rekeys every 300.
    fn mark(index: u32) -> Mark {
        Mark {
            time: gaussip_mac::TICK * index,
            channel: None,
            mac_sequence: index as u8,
            epoch: (index / 300 % 8) as u8,
            counter: (index % 300) as u16,
            key: None,
            after_handshake: false,
            resumes_after: None,
        }
    }

    #[test]
    fn gaps_are_the_lost_packets_through_rekeys_reordering_and_duplicates() {
        for seed in 0..20 {
            let mut random = fastrand::Rng::with_seed(seed);
            let (mut order, lost): (Vec<u32>, Vec<u32>) =
                (0..4_000).partition(|index| index % 3_999 < 4 || random.f32() > 0.3);
            for _ in 0..200 {
                let at = random.usize(4..order.len() - 4);
                order.swap(at, at + 2);
                order.insert(at + 3, order[at]);
            }
            let mut sequence = Sequence::default();
            let places = order.iter().map(|&index| sequence.place(mark(index)));
            assert_eq!(places.filter(|place| *place == Place::Duplicate).count(), 200);
            let found = sequence.gaps.iter().flat_map(|gap| gap.first..gap.end());
            assert!(found.eq(lost.into_iter().map(u64::from)), "seed {seed}");
        }
    }

    #[test]
    fn a_forged_counter_or_epoch_invents_no_loss() {
        let mut sequence = Sequence::default();
        sequence.place(mark(100));
        assert_eq!(sequence.place(Mark { counter: 9_000, ..mark(101) }), Place::Stray);
        assert_eq!(sequence.place(Mark { epoch: 5, ..mark(101) }), Place::Stray);
        sequence.place(mark(101));
        assert_eq!((sequence.length, sequence.gaps), (2, vec![]));
    }

    #[test]
    fn a_second_call_may_reuse_the_epoch_id() {
        let mut sequence = Sequence::default();
        sequence.place(mark(100));
        let place = sequence.place(Mark { counter: 2, after_handshake: true, ..mark(120) });
        let begins = Some(Beginning::AfterHandshake);
        assert_eq!(place, Place::Newest { index: 3, lost_before: 2, new_epoch: true, begins });
    }
}
