use core::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};

/// One of the sixteen channels in the 2.4 GHz band, numbered 11 to 26.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "u8", into = "u8")]
pub struct Channel(u8);

impl Channel {
    /// Channel 11, at 2405 MHz.
    pub const FIRST: Self = Self(11);
    /// Channel 26, at 2480 MHz.
    pub const LAST: Self = Self(26);
    /// How many channels there are.
    pub const COUNT: usize = 16;

    /// The channel with this number, if there is one.
    pub const fn new(number: u8) -> Option<Self> {
        if number >= Self::FIRST.0 && number <= Self::LAST.0 { Some(Self(number)) } else { None }
    }

    /// The channel this many places above the first, wrapping round after the last.
    pub const fn from_index(index: usize) -> Self {
        Self(Self::FIRST.0 + (index % Self::COUNT) as u8)
    }

    /// Every channel, in rising order.
    pub fn all() -> impl DoubleEndedIterator<Item = Self> + Clone {
        (0..Self::COUNT).map(Self::from_index)
    }

    /// 11 to 26.
    pub const fn number(self) -> u8 {
        self.0
    }

    /// 0 to 15.
    pub const fn index(self) -> usize {
        (self.0 - Self::FIRST.0) as usize
    }

    /// The centre frequency.
    pub const fn frequency_mhz(self) -> u16 {
        2405 + 5 * self.index() as u16
    }
}

impl TryFrom<u8> for Channel {
    type Error = ChannelError;

    fn try_from(number: u8) -> Result<Self, ChannelError> {
        Self::new(number).ok_or(ChannelError)
    }
}

impl From<Channel> for u8 {
    fn from(channel: Channel) -> Self {
        channel.0
    }
}

impl FromStr for Channel {
    type Err = ChannelError;

    fn from_str(text: &str) -> Result<Self, ChannelError> {
        text.parse().ok().and_then(Self::new).ok_or(ChannelError)
    }
}

impl fmt::Display for Channel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// No channel has that number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("a channel is a number from 11 to 26")]
pub struct ChannelError;
