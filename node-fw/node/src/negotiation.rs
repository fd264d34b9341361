//! What the two ends tell each other inside the handshake, in postcard.
//!
//! The listener writes its [`Answer`] before it can read the [`Offer`], so the answer states its
//! position and both ends then draw the same [`Verdict`] from the two.

use serde::{Deserialize, Serialize};

use crate::{Plan, Settings};

/// Tells a call that resumes from a new one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct CallId(pub(crate) [u8; 4]);

/// The payload of INIT.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Offer {
    pub(crate) id: CallId,
    pub(crate) settings: Settings,
}

/// The payload of RESPONSE, after the epoch id.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Answer {
    /// What the listener's user says to a call from this peer.
    pub(crate) consent: Verdict,
    /// Whether that consent covers opening the listener's microphone.
    pub(crate) may_speak: bool,
    /// The call that the listener has with this peer, unless that is a probe.
    pub(crate) running: Option<CallId>,
}

/// What becomes of an offer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Verdict {
    /// The caller starts to send packets.
    Accepted,
    /// The caller asks again, with a new handshake, until the user has decided.
    Ringing,
    Declined,
    Busy,
}

impl Answer {
    pub(crate) fn verdict(self, offer: &Plan) -> Verdict {
        let oversteps =
            self.consent == Verdict::Accepted && offer.listener_speaks() && !self.may_speak;
        match (offer.settings().probe, self.running) {
            (true, None) => Verdict::Accepted,
            (true, Some(_)) => Verdict::Busy,
            (false, _) if oversteps => Verdict::Declined,
            (false, _) => self.consent,
        }
    }
}

pub(crate) fn to_bytes<const N: usize>(value: &impl Serialize) -> heapless::Vec<u8, N> {
    let mut buffer = [0; N];
    let bytes = postcard::to_slice(value, &mut buffer).expect("the layout bounds the length");
    bytes.iter().copied().collect()
}
