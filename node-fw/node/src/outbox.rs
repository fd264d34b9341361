//! Commands on their way to the link.

use core::time::Duration;

use gaussip_crypto::{Pairing, Route};
use gaussip_mac::{Action, Channel, Command, FrameBuffer};
use heapless::Deque;

use crate::framing::Framer;

/// A tick makes at most three commands, and a handshake one more.
const CAPACITY: usize = 4;

/// One of a node's pairings, and its addresses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Peer {
    pub(crate) index: usize,
    local_address: u16,
    address: u16,
}

impl Peer {
    pub(crate) fn new(index: usize, pairing: &Pairing) -> Self {
        Self { index, local_address: pairing.local_address(), address: pairing.peer_address() }
    }

    /// Whether a frame on `route` comes from this peer.
    pub(crate) fn sent(self, route: Route) -> bool {
        (route.source, route.destination) == (self.address, self.local_address)
    }

    /// The way to this peer.
    pub(crate) fn route(self, channel: Channel) -> Route {
        Route { source: self.local_address, destination: self.address, channel: channel.number() }
    }
}

#[derive(Default)]
pub(crate) struct Outbox {
    commands: Deque<Command, CAPACITY>,
    framer: Framer,
}

impl Outbox {
    /// Frames `payload` and queues it.
    pub(crate) fn send(
        &mut self,
        at: Duration,
        channel: Channel,
        route: Route,
        payload: &[u8],
        action: fn(FrameBuffer) -> Action,
    ) {
        let action = action(self.framer.frame(route, payload));
        self.push(Command { at, channel, action });
    }

    pub(crate) fn push(&mut self, command: Command) {
        push_newest(&mut self.commands, command);
    }

    pub(crate) fn pop(&mut self) -> Option<Command> {
        self.commands.pop_front()
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.commands.is_empty()
    }
}

/// Queues `item`. A host that does not drain the queue loses the oldest.
pub(crate) fn push_newest<T, const N: usize>(queue: &mut Deque<T, N>, item: T) {
    if queue.is_full() {
        queue.pop_front();
    }
    let _ = queue.push_back(item);
}
