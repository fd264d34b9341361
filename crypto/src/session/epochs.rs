//! The traffic keys that are alive, and when each of them ends.

use core::time::Duration;

use super::{Opened, Origin, SealError};
use crate::noise::Keys;
use crate::{DataHeader, Dropped, EpochId, ReplayWindow, Role, Route, Secrecy, TrafficKey};

const REKEY_AFTER: Duration = Duration::from_secs(120);
const REKEY_AT_COUNTER: u16 = 1 << 15;
/// With no rekey, a link falls silent after this long.
const LIFETIME: Duration = Duration::from_secs(600);
/// How long the keys of a full handshake wait for the caller's first packet. That packet makes a
/// listener open its microphone, so an attacker must not be able to save it for later.
const CONFIRM_WITHIN: Duration = Duration::from_secs(10);
/// How long the old keys stay for stragglers once the peer has been heard on the new ones.
const OVERLAP: Duration = Duration::from_secs(2);

/// One pair of traffic keys and their counters.
pub(super) struct Epoch {
    pub(super) id: EpochId,
    pub(super) hash: [u8; 32],
    send: TrafficKey,
    receive: TrafficKey,
    /// `None` once every nonce has been used.
    next_counter: Option<u16>,
    window: ReplayWindow,
    /// Whether an authentic packet has come under these keys.
    heard: bool,
    /// Whether a counter has reached [`REKEY_AT_COUNTER`] in either direction, or the user asked.
    pub(super) worn: bool,
    made_at: Duration,
    expires_at: Duration,
}

impl Epoch {
    pub(super) fn new(now: Duration, id: EpochId, role: Role, keys: Keys) -> Self {
        let (send, receive) = match role {
            Role::Initiator => (keys.initiator, keys.responder),
            Role::Responder => (keys.responder, keys.initiator),
        };
        Self {
            id,
            hash: keys.hash,
            send,
            receive,
            next_counter: Some(0),
            window: ReplayWindow::default(),
            heard: false,
            worn: false,
            made_at: now,
            expires_at: now + LIFETIME,
        }
    }

    pub(super) fn needs_rekey(&self, now: Duration) -> bool {
        self.worn || now >= self.made_at + REKEY_AFTER
    }

    fn open<'a>(
        &mut self,
        header: DataHeader,
        route: Route,
        packet: &'a mut [u8],
    ) -> Result<Opened<'a>, Dropped> {
        self.window.check(header.counter)?;
        let body = self.receive.open(route, packet)?;
        self.heard = true;
        self.worn |= header.counter >= REKEY_AT_COUNTER;
        Ok(Opened { header, body, is_newest: self.window.accept(header.counter) })
    }
}

/// Up to four epochs, whose ids all differ.
#[derive(Default)]
pub(super) struct Epochs {
    /// The only one that sends.
    pub(super) current: Option<Epoch>,
    old: Option<Epoch>,
    /// Keys that a responder has made and its peer has not yet used, by [`Origin`]. With a single
    /// slot, a delayed INIT could evict the keys of a rekey that the peer has already moved to.
    pending: [Option<Epoch>; 2],
    last_id: EpochId,
}

impl Epochs {
    /// Picks the id of the next pending epoch.
    pub(super) fn fresh_id(&mut self) -> EpochId {
        loop {
            self.last_id = self.last_id.next();
            let id = self.last_id;
            if !self.slots().any(|slot| has_id(slot, id)) {
                return id;
            }
        }
    }

    pub(super) fn set_pending(&mut self, origin: Origin, mut epoch: Epoch) {
        if origin == Origin::Handshake {
            epoch.expires_at = epoch.made_at + CONFIRM_WITHIN;
        }
        self.pending[origin as usize] = Some(epoch);
    }

    /// Starts to send under `epoch`.
    pub(super) fn switch_to(&mut self, origin: Origin, mut epoch: Epoch) {
        epoch.expires_at = epoch.made_at + LIFETIME;
        self.old = self.current.replace(epoch);
        if origin == Origin::Handshake {
            // The peer may have restarted: what it sent before belongs to another stream.
            self.old = None;
            self.pending = [None, None];
        }
    }

    /// Wipes the keys whose time is up.
    pub(super) fn expire(&mut self, now: Duration) {
        for slot in self.slots() {
            if slot.as_ref().is_some_and(|epoch| now >= epoch.expires_at) {
                *slot = None;
            }
        }
    }

    pub(super) fn seal(
        &mut self,
        secrecy: Secrecy,
        route: Route,
        packet: &mut [u8],
    ) -> Result<(), SealError> {
        if !DataHeader::fits(packet) {
            return Err(SealError::Length);
        }
        let epoch = self.current.as_mut().ok_or(SealError::NoKey)?;
        let counter = epoch.next_counter.ok_or(SealError::NoKey)?;
        epoch.next_counter = counter.checked_add(1);
        epoch.worn |= counter >= REKEY_AT_COUNTER;
        epoch.send.seal(DataHeader { secrecy, epoch: epoch.id, counter }, route, packet);
        Ok(())
    }

    /// Opens a packet. If it is the first under pending keys, they become current, and their
    /// origin is returned too.
    pub(super) fn open<'a>(
        &mut self,
        now: Duration,
        header: DataHeader,
        route: Route,
        packet: &'a mut [u8],
    ) -> Result<(Opened<'a>, Option<Origin>), Dropped> {
        let epoch = self.slots().flatten().find(|epoch| epoch.id == header.epoch);
        let mut opened = epoch.ok_or(Dropped::NoKey)?.open(header, route, packet)?;

        let mut confirmed = None;
        for origin in [Origin::Handshake, Origin::Rekey] {
            if let Some(epoch) = self.pending[origin as usize].take_if(|epoch| epoch.heard) {
                self.switch_to(origin, epoch);
                confirmed = Some(origin);
            }
        }
        if let (Some(Epoch { heard: true, .. }), Some(old)) = (&self.current, &mut self.old) {
            old.expires_at = old.expires_at.min(now + OVERLAP);
            opened.is_newest &= header.epoch != old.id;
        }
        Ok((opened, confirmed))
    }

    fn slots(&mut self) -> impl Iterator<Item = &mut Option<Epoch>> {
        [&mut self.current, &mut self.old].into_iter().chain(&mut self.pending)
    }
}

fn has_id(slot: &Option<Epoch>, id: EpochId) -> bool {
    slot.as_ref().is_some_and(|epoch| epoch.id == id)
}
