//! How two nodes that share no clock find a common channel.
//!
//! The listener goes slowly round a few meeting channels. The caller goes round the same ones
//! quickly, with a request on each, so that it visits them all during one of the listener's stays.

use core::time::Duration;

use heapless::Vec;

use crate::Channel;

/// The channels that lie between and above Wi-Fi's channels 1, 6 and 11.
pub const MEETING_CHANNELS: [Channel; 4] = [
    Channel::from_index(25 - 11),
    Channel::from_index(15 - 11),
    Channel::from_index(26 - 11),
    Channel::from_index(20 - 11),
];

/// How long a caller awaits a reply: two frames, and a peer whose radio is across a serial line.
pub const CALLER_STAY: Duration = Duration::from_millis(16);

/// How long a listener stays: the longest that a caller is away from a meeting channel.
pub const LISTENER_STAY: Duration = Duration::from_millis(110);

/// A round of channels, and the place in it.
#[derive(Clone, Debug)]
pub struct Search {
    channels: Vec<Channel, { MEETING_CHANNELS.len() + 1 }>,
    index: usize,
    has_lingered: bool,
    leave_at: Duration,
}

impl Search {
    /// A round of the `pinned` channel alone, or else of the meeting channels.
    pub fn new(pinned: Option<Channel>) -> Self {
        Self::with(pinned, None)
    }

    /// A round after a call on `last` was cut. It includes `last`, where the peer may still be, but
    /// starts at a `random` other channel: two pairs that cut each other off would meet there again.
    pub fn after_outage(pinned: Option<Channel>, last: Channel, random: u8) -> Self {
        let search = Self::with(pinned, Some(last));
        Self { index: usize::from(random) % search.index.max(1), ..search }
    }

    fn with(pinned: Option<Channel>, last: Option<Channel>) -> Self {
        let others = MEETING_CHANNELS.into_iter().filter(|&channel| Some(channel) != last);
        let channels: Vec<_, _> = match pinned {
            Some(channel) => [channel].into_iter().collect(),
            None => last.into_iter().chain(others).collect(),
        };
        Self { index: channels.len() - 1, channels, has_lingered: true, leave_at: Duration::ZERO }
    }

    /// The channel to be on.
    pub fn channel(&self) -> Channel {
        self.channels[self.index]
    }

    /// When to [`advance`](Self::advance).
    pub fn leave_at(&self) -> Duration {
        self.leave_at
    }

    /// Moves to the next channel, to stay there `until` then.
    ///
    /// With `linger`, the first channel of a round gets a second stay. A caller tosses a coin for
    /// it, or two that call each other might go round in step and never meet.
    pub fn advance(&mut self, until: Duration, linger: bool) {
        self.has_lingered = linger && self.index == 0 && !self.has_lingered;
        if !self.has_lingered {
            self.index = (self.index + 1) % self.channels.len();
        }
        self.leave_at = until;
    }

    /// Stays on `channel`, where the peer was heard, at least `until` then.
    pub fn hold(&mut self, channel: Channel, until: Duration) {
        self.index = self.channels.iter().position(|&own| own == channel).unwrap_or(self.index);
        self.leave_at = self.leave_at.max(until);
    }
}
