//! Replacing the keys during a call.
//!
//! The two Noise messages travel inside DATA packets, which are authentic and fresh already, so
//! they need no challenge. Their prologue holds the handshake hash of the epoch that they replace,
//! and each epoch has at most one request and one reply.

use core::time::Duration;

use super::{Origin, Purpose, Session};
use crate::job::Work;
use crate::noise::{Initiator, Payload};
use crate::wire::{NOISE_BYTES, join};
use crate::{EpochId, MAX_REKEY_BYTES};

/// Set in the first byte of a reply. The low bits are the id of the epoch being replaced.
const REPLY: u8 = 0x08;

/// This end's half of a rekey that is not yet confirmed.
pub(super) struct Rekey {
    message: heapless::Vec<u8, MAX_REKEY_BYTES>,
    /// Present at the caller.
    initiator: Option<Initiator>,
}

impl Session {
    /// The message to repeat to the peer until [`Event::Confirmed`](super::Event::Confirmed).
    ///
    /// A caller's has 49 bytes and a listener's 50. The low three bits of the first byte are the id
    /// of the epoch being replaced, so they differ from one rekey to the next.
    pub fn rekey_message(&self) -> Option<&[u8]> {
        self.rekey.as_ref().map(|rekey| rekey.message.as_slice())
    }

    /// Takes a whole rekey message that came in opened packets. Repeated, stale and wrongly
    /// reassembled ones do no harm. One that comes while a job runs is ignored, so keep handing
    /// it in for as long as the peer repeats it.
    pub fn handle_rekey(&mut self, message: &[u8]) {
        let (Some(epoch), None) = (&self.epochs.current, self.awaited) else { return };
        let Some((&first, noise)) = message.split_first() else { return };
        let is_request = first == u8::from(epoch.id) && noise.len() == NOISE_BYTES;
        let is_reply = first == REPLY | u8::from(epoch.id) && noise.len() == NOISE_BYTES + 1;
        match &self.rekey {
            None if is_request && !self.is_caller() => {
                let hash = epoch.hash;
                self.respond(Origin::Rekey, &hash, noise, &[]);
            }
            Some(Rekey { initiator: Some(initiator), .. }) if is_reply => {
                let work = Work::Finish(initiator.clone(), join(&[noise]));
                self.queue_job(Purpose::Finish(Origin::Rekey), work);
            }
            _ => {}
        }
    }

    /// Makes the next rekey due now. Only a caller starts one.
    pub fn hasten_rekey(&mut self) {
        self.epochs.current.iter_mut().for_each(|epoch| epoch.worn = true);
    }

    pub(super) fn start_rekey_if_due(&mut self, now: Duration) {
        if !self.is_caller() || self.rekey.is_some() || self.awaited.is_some() {
            return;
        }
        let due = self.epochs.current.as_ref().filter(|epoch| epoch.needs_rekey(now));
        if let Some(start) = due.map(|e| e.hash).and_then(|hash| self.start(&hash, Payload::new()))
        {
            self.queue_job(Purpose::RekeyRequest, Work::Initiate(start));
        }
    }

    /// Starts to repeat a Noise message: a request if there is an `initiator`, or else a reply.
    pub(super) fn offer_rekey(&mut self, initiator: Option<Initiator>, noise: &[u8]) {
        let first = |id: EpochId| u8::from(id) | if initiator.is_some() { 0 } else { REPLY };
        if let Some(epoch) = &self.epochs.current {
            self.rekey = Some(Rekey { message: join(&[&[first(epoch.id)], noise]), initiator });
        }
    }
}
