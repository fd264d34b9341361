//! What the radio is being used for.

use core::time::Duration;

use gaussip_console::LinkState;
use gaussip_crypto::{Done, Job, Pairing, Rng};
use gaussip_driver::{Bus, FabricNetwork};
use gaussip_mac::{Radio, Station, Traffic};
use gaussip_node::{Config, Endpoint, Node, PairingEndpoint, State, drive};

pub(crate) enum Task<B> {
    Nothing,
    Calls(Node<FabricNetwork<B>, [Pairing; 1]>),
    Pairing {
        endpoint: PairingEndpoint,
        /// The result is being stored, and the peer must not hear of it yet.
        is_held: bool,
    },
    /// A PC gives the commands.
    Lent,
}

impl<B: Bus> Task<B> {
    /// Becomes a node that waits for calls.
    #[inline(never)] // A node is large, and its copy must not stay on the caller's stack.
    pub(crate) fn listen(
        &mut self,
        config: Config,
        network: FabricNetwork<B>,
        pairing: Pairing,
        rng: Rng,
    ) {
        *self = Self::Calls(Node::new(config, network, [pairing], rng));
        if let Self::Calls(node) = self {
            node.listen();
        }
    }

    #[inline(never)] // As above.
    pub(crate) fn pair(&mut self, endpoint: impl FnOnce() -> PairingEndpoint) {
        *self = Self::Pairing { endpoint: endpoint(), is_held: false };
    }

    pub(super) fn step<R: Radio>(
        &mut self,
        station: &mut Station<R>,
        now: Duration,
        interrupt: Option<Duration>,
    ) -> Result<Option<Traffic>, R::Error> {
        match self {
            Self::Calls(node) => drive(station, node, now, interrupt),
            Self::Pairing { endpoint, is_held: false } => drive(station, endpoint, now, interrupt),
            _ => station.poll(now, interrupt),
        }
    }

    pub(super) fn poll_at(&self) -> Option<Duration> {
        match self {
            Self::Calls(node) => node.poll_at(),
            Self::Pairing { endpoint, is_held: false } => endpoint.poll_at(),
            _ => None,
        }
    }

    pub(crate) fn poll_job(&mut self) -> Option<Job> {
        match self {
            Self::Calls(node) => node.poll_job(),
            Self::Pairing { endpoint, .. } => endpoint.poll_job(),
            _ => None,
        }
    }

    pub(crate) fn handle_done(&mut self, now: Duration, done: Done) {
        match self {
            Self::Calls(node) => node.handle_done(now, done),
            Self::Pairing { endpoint, .. } => endpoint.handle_done(now, done),
            _ => {}
        }
    }

    /// Lets a pairing go on, now that its result is stored.
    pub(crate) fn release(&mut self) {
        if let Self::Pairing { is_held, .. } = self {
            *is_held = false;
        }
    }

    /// Whether it is a pairing that has nothing left to say.
    pub(crate) fn is_finished(&self) -> bool {
        matches!(self, Self::Pairing { is_held: false, .. }) && self.poll_at().is_none()
    }

    pub(crate) fn state(&self) -> LinkState {
        match self {
            Self::Nothing => LinkState::Stopped,
            Self::Pairing { .. } => LinkState::Pairing,
            Self::Lent => LinkState::Lent,
            Self::Calls(node) => match node.state() {
                State::Idle | State::Listening | State::Ringing => LinkState::Listening,
                State::Dialling => LinkState::Calling,
                State::Connected | State::HangingUp => LinkState::Connected,
                State::Reconnecting => LinkState::Reconnecting,
            },
        }
    }
}
