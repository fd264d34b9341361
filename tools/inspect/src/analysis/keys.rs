//! Finds the key of each packet in a key log, and tells why a packet does not open.

use std::collections::HashMap;

use gaussip_crypto::{DataHeader, KeyLogEntry, PublicKey, ReplayWindow, Role, Route};
use gaussip_mac::Channel;

use crate::packet::Status;

/// After this many packets in a row that no key opens, the whole log is tried on only one packet
/// in [`SEARCH_PERIOD`], and on the first packets of an epoch.
const EAGER_SEARCHES: u32 = 8;
const SEARCH_PERIOD: u32 = 256;

/// The keys of a log, each with its replay window.
pub(super) struct KeyRing<'k> {
    entries: &'k [KeyLogEntry],
    windows: Vec<ReplayWindow>,
    by_handshake: HashMap<([u8; 32], Role), usize>,
}

/// What one stream has learnt about its keys.
#[derive(Default)]
pub(super) struct Keyholes {
    /// The epoch ids in use and their keys: the newest, then the one before.
    bound: [Option<(u8, usize)>; 2],
    /// The key that the last handshake names, until a packet opens.
    expected: Option<usize>,
    failures: u32,
    /// The channel on which a packet last opened.
    channel: u8,
}

impl Keyholes {
    /// Takes note of a handshake, whose epoch may get an id that is in use.
    pub(super) fn expect(&mut self, key: Option<usize>) {
        *self = Self { expected: key, channel: self.channel, ..Self::default() };
    }

    fn key_of(&self, epoch: u8) -> Option<usize> {
        self.bound.iter().flatten().find(|(id, _)| *id == epoch).map(|&(_, key)| key)
    }

    fn bind(&mut self, epoch: u8, key: usize) {
        if !self.bound.contains(&Some((epoch, key))) {
            self.bound = [Some((epoch, key)), self.bound[0]];
        }
        (self.expected, self.failures) = (None, 0);
    }
}

/// A DATA packet and the associated data that its tag covers.
pub(super) struct Sealed<'a> {
    pub(super) header: DataHeader,
    pub(super) source: u16,
    pub(super) destination: u16,
    /// Some link types do not record it.
    pub(super) channel: Option<u8>,
    pub(super) bytes: &'a mut [u8],
}

impl<'k> KeyRing<'k> {
    pub(super) fn new(entries: &'k [KeyLogEntry]) -> Self {
        let names = entries.iter().map(|entry| (entry.ephemeral.0, entry.sender));
        let by_handshake = names.zip(0..).collect();
        Self { entries, windows: vec![ReplayWindow::default(); entries.len()], by_handshake }
    }

    pub(super) fn find(&self, ephemeral: PublicKey, sender: Role) -> Option<usize> {
        self.by_handshake.get(&(ephemeral.0, sender)).copied()
    }

    /// Decrypts `packet` in place, and returns the verdict and the key that fitted.
    pub(super) fn open(
        &mut self,
        holes: &mut Keyholes,
        mut packet: Sealed<'_>,
    ) -> (Status, Option<usize>) {
        let DataHeader { epoch, counter, .. } = packet.header;
        let likely = holes.key_of(epoch.into()).or(holes.expected);
        let searches = holes.failures < EAGER_SEARCHES
            || holes.failures.is_multiple_of(SEARCH_PERIOD)
            || u32::from(counter) < 4 * EAGER_SEARCHES && holes.failures > SEARCH_PERIOD;
        // Keys are logged in the order of their use, so the next one lies just past the last.
        let last = holes.bound[0].map_or(0, |(_, key)| key);
        let others = (last..self.entries.len()).chain(0..last).take_while(|_| searches);
        let mut candidates = likely.into_iter().chain(others);
        let Some(key) = candidates.find(|&key| self.fits(key, &mut packet, &mut holes.channel))
        else {
            holes.failures = holes.failures.saturating_add(1);
            return (if likely.is_some() { Status::BadTag } else { Status::NoKey }, None);
        };
        if self.windows[key].check(counter).is_err() {
            return (Status::Replay, Some(key));
        }
        self.windows[key].accept(counter);
        holes.bind(epoch.into(), key);
        (Status::Opened, Some(key))
    }

    fn fits(&self, key: usize, packet: &mut Sealed<'_>, last_channel: &mut u8) -> bool {
        let Sealed { source, destination, channel, .. } = *packet;
        let guesses = Channel::all().map(Channel::number).take_while(|_| channel.is_none());
        let mut channels = [channel.unwrap_or(*last_channel)].into_iter().chain(guesses);
        let found = channels.find(|&channel| {
            let route = Route { source, destination, channel };
            self.entries[key].key.open(route, packet.bytes).is_ok()
        });
        *last_channel = found.unwrap_or(*last_channel);
        found.is_some()
    }
}
