//! Leaving a bad channel: when, where to, and what to do if only one node went.

use crate::Channel;

/// Loss is judged over windows of this many ticks.
const WINDOW_TICKS: u32 = 25;

/// A window is bad from this loss on, in percent, either way.
const BAD_PERCENT: u32 = 15;

/// Bad windows in a row before the first move. Each move that does not help doubles it, since a
/// weak signal is as weak on every channel.
const FIRST_PATIENCE: u32 = 2;
const LONGEST_PATIENCE: u32 = 128;

/// Good windows in a row after which patience and bad memories are reset: ten seconds.
const SETTLED_WINDOWS: u32 = 40;

/// An energy reading above this counts a channel as busy.
pub const BUSY_DBM: i8 = -80;

/// A Wi-Fi channel covers four of ours, so trouble on one counts against three on either side.
const NEIGHBOURS: usize = 3;

/// The leader's judgement of the channels.
#[derive(Clone, Debug)]
pub struct ChannelWatch {
    ticks: u32,
    expected: u32,
    heard: u32,
    lost_by_peer: u32,
    bad_windows: u32,
    good_windows: u32,
    patience: u32,
    /// Evidence against each channel: busy readings, and calls that suffered there.
    trouble: [u16; Channel::COUNT],
    surveyed: usize,
}

impl Default for ChannelWatch {
    fn default() -> Self {
        Self {
            ticks: 0,
            expected: 0,
            heard: 0,
            lost_by_peer: 0,
            bad_windows: 0,
            good_windows: 0,
            patience: FIRST_PATIENCE,
            trouble: [0; Channel::COUNT],
            surveyed: 0,
        }
    }
}

impl ChannelWatch {
    /// Counts a frame from the follower, and the losses that it newly reported.
    pub fn handle_reply(&mut self, lost_by_peer: u32) {
        self.heard += 1;
        self.lost_by_peer += lost_by_peer;
    }

    /// Takes an energy reading.
    pub fn handle_energy(&mut self, channel: Channel, dbm: i8) {
        if dbm > BUSY_DBM {
            self.blame(channel, 1);
        }
    }

    /// The channel to measure next, while a move is in prospect.
    pub fn poll_survey(&mut self) -> Option<Channel> {
        (self.bad_windows > 0 && self.bad_windows + FIRST_PATIENCE > self.patience).then(|| {
            self.surveyed = (self.surveyed + 1) % Channel::COUNT;
            Channel::from_index(self.surveyed)
        })
    }

    /// Counts a tick. Returns where to move, once loss on `current` has stayed high.
    ///
    /// `tie_break` picks among equal channels, so that two pairs can choose differently.
    pub fn handle_tick(
        &mut self,
        current: Channel,
        reply_expected: bool,
        tie_break: u8,
    ) -> Option<Channel> {
        self.ticks += 1;
        self.expected += u32::from(reply_expected);
        if self.ticks < WINDOW_TICKS {
            return None;
        }
        self.close_window();
        if self.bad_windows < self.patience {
            return None;
        }

        self.bad_windows = 0;
        self.patience = (2 * self.patience).min(LONGEST_PATIENCE);
        self.trouble.iter_mut().for_each(|trouble| *trouble -= *trouble / 4);
        self.blame(current, 8);
        let first = usize::from(tie_break);
        (first..first + Channel::COUNT)
            .map(Channel::from_index)
            .filter(|&channel| channel != current)
            .min_by_key(|&channel| self.cost(channel))
    }

    fn close_window(&mut self) {
        // One reply may straddle the window's edge.
        let unheard = self.expected.saturating_sub(self.heard + 1);
        let bad = 100 * unheard >= BAD_PERCENT * self.expected
            || 100 * self.lost_by_peer >= BAD_PERCENT * self.ticks;
        // A silent window is a fade or a dead peer, and no agreement could get through.
        let bad = bad && self.heard > 0;
        (self.bad_windows, self.good_windows) =
            if bad { (self.bad_windows + 1, 0) } else { (0, self.good_windows + 1) };
        (self.ticks, self.expected, self.heard, self.lost_by_peer) = (0, 0, 0, 0);
        if self.good_windows == SETTLED_WINDOWS {
            *self = Self::default();
        }
    }

    fn blame(&mut self, channel: Channel, amount: u16) {
        let trouble = &mut self.trouble[channel.index()];
        *trouble = trouble.saturating_add(amount);
    }

    fn cost(&self, channel: Channel) -> usize {
        let nearness =
            |index: usize| (NEIGHBOURS + 1).saturating_sub(index.abs_diff(channel.index()));
        let costs = self.trouble.iter().enumerate();
        costs.map(|(index, &trouble)| nearness(index).pow(2) * usize::from(trouble)).sum()
    }
}

/// The channel of a call, with a move that is due or has yet to prove itself.
///
/// An agreement over a lossy link can leave one node behind. So for a while after a move, a node
/// that hears nothing tries the other of the two channels: soon if it got no answer to its
/// proposal, and otherwise late, which brings them together whichever of them went.
#[derive(Clone, Copy, Debug)]
pub struct Tuning {
    current: Channel,
    planned: Option<PlannedMove>,
    /// The other channel of the last move, and the tick at which it is forgotten.
    fallback: Option<(Channel, u32)>,
    silent_ticks: u32,
    patience: u32,
}

/// A change of channel that is still to come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PlannedMove {
    /// Where to.
    pub channel: Channel,
    /// The leader's first tick there.
    pub tick: u32,
    /// Whether this node knows that both have the plan.
    pub agreed: bool,
}

impl Tuning {
    /// Ticks from a proposal to its move: enough to get through half the packets being lost.
    pub const NOTICE_TICKS: u32 = 20;

    const FALLBACK_TICKS: u32 = 120;

    /// Silent ticks before trying the other channel, for a node that is unsure where its peer is
    /// and for one that is sure.
    const PATIENCE: [u32; 2] = [12, 48];

    /// On `channel`, with no move in sight.
    pub fn new(channel: Channel) -> Self {
        Self { current: channel, planned: None, fallback: None, silent_ticks: 0, patience: 0 }
    }

    /// The channel of the tick last begun.
    pub fn channel(&self) -> Channel {
        self.current
    }

    /// The move that is still to come.
    pub fn planned(&self) -> Option<PlannedMove> {
        self.planned
    }

    /// Records or updates the plan.
    pub fn plan(&mut self, planned: PlannedMove) {
        self.planned = Some(planned);
    }

    /// Notes an authentic frame from the peer.
    pub fn handle_frame(&mut self) {
        self.silent_ticks = 0;
    }

    /// Begins the leader's `tick`, and returns its channel.
    pub fn begin_tick(&mut self, tick: u32) -> Channel {
        self.silent_ticks += 1;
        if let Some(planned) = self.planned.take_if(|planned| tick >= planned.tick) {
            self.fallback = Some((planned.channel, tick + Self::FALLBACK_TICKS));
            self.patience = Self::PATIENCE[usize::from(planned.agreed)];
            self.silent_ticks = if planned.agreed { self.patience } else { 0 };
        }
        self.fallback.take_if(|(_, forget_at)| tick >= *forget_at);
        if let Some((other, _)) = &mut self.fallback
            && self.silent_ticks >= self.patience
        {
            core::mem::swap(&mut self.current, other);
            self.silent_ticks = 0;
        }
        self.current
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const OLD: Channel = Channel::FIRST;
    const NEW: Channel = Channel::LAST;

    /// The ticks, of the first 150, in which both were on one channel that carries frames.
    fn ticks_together(leader_knows: bool, follower_knows: bool, new_works: bool) -> usize {
        let (mut leader, mut follower) = (Tuning::new(OLD), Tuning::new(OLD));
        leader.plan(PlannedMove { channel: NEW, tick: 0, agreed: leader_knows });
        if follower_knows {
            follower.plan(PlannedMove { channel: NEW, tick: 0, agreed: true });
        }
        let together = (0..150).filter(|&tick| {
            let channel = leader.begin_tick(tick);
            let together = channel == follower.begin_tick(tick) && (new_works || channel == OLD);
            if together {
                leader.handle_frame();
                follower.handle_frame();
            }
            together
        });
        together.count()
    }

    #[test]
    fn the_nodes_meet_again_whichever_message_was_lost() {
        assert_eq!(ticks_together(true, true, true), 150);
        assert_eq!(ticks_together(false, false, true), 150);
        assert_eq!(ticks_together(false, true, true), 150 - 12);
        assert!(ticks_together(true, true, false) >= 150 - 60);
    }

    #[test]
    fn lasting_loss_leads_far_from_the_trouble_and_a_clean_link_nowhere() {
        let current = Channel::from_index(2);
        for (reply_every, moves) in [(1, false), (2, true)] {
            let mut watch = ChannelWatch::default();
            let target = (0..60).find_map(|tick| {
                if tick % reply_every == 0 {
                    watch.handle_reply(0);
                }
                if let Some(channel) = watch.poll_survey() {
                    watch.handle_energy(channel, if channel.index() >= 13 { -60 } else { -90 });
                }
                watch.handle_tick(current, true, 0)
            });
            assert_eq!(target.is_some(), moves);
            assert!(target.is_none_or(|target| (6..10).contains(&target.index())));
        }
    }
}
