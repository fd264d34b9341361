//! Public-key work, as values that can move to another thread.

use crate::noise::{Initiator, Keys, Payload, Start};
#[cfg(feature = "pairing")]
use crate::pairer::work::{Progress, Secrets, Task};
use crate::wire::Frame;

/// Public-key work: up to four X25519 operations, or a step of pairing. Run it below audio priority.
#[must_use = "the job's owner waits for the result"]
pub struct Job {
    pub(crate) ticket: Ticket,
    pub(crate) work: Work,
}

/// The result of a [`Job`], to hand back to what gave the job out.
#[must_use = "the job's owner waits for the result"]
pub struct Done {
    pub(crate) ticket: Ticket,
    /// `None` if the peer's message was not authentic.
    pub(crate) outcome: Option<Outcome>,
}

/// Ties a result to its job. It is random, so a result from an earlier session matches nothing.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Ticket(pub(crate) [u8; 8]);

#[expect(clippy::large_enum_variant, reason = "there is no heap to box into")]
pub(crate) enum Work {
    Initiate(Start),
    Respond(Start, Frame),
    Finish(Initiator, Frame),
    #[cfg(feature = "pairing")]
    Pairing(Secrets, Task),
}

#[expect(clippy::large_enum_variant, reason = "there is no heap to box into")]
pub(crate) enum Outcome {
    Initiated(Initiator, Frame),
    Responded(Payload, Frame, Keys),
    Finished(Payload, Keys),
    #[cfg(feature = "pairing")]
    Pairing(Result<Progress, crate::PairingError>),
}

impl Job {
    /// Does the work.
    pub fn run(self) -> Done {
        let outcome = match self.work {
            Work::Initiate(start) => {
                start.initiate().map(|(initiator, message)| Outcome::Initiated(initiator, message))
            }
            Work::Respond(start, message) => start
                .respond(&message)
                .map(|(payload, reply, keys)| Outcome::Responded(payload, reply, keys)),
            Work::Finish(initiator, message) => {
                initiator.finish(&message).map(|(payload, keys)| Outcome::Finished(payload, keys))
            }
            #[cfg(feature = "pairing")]
            Work::Pairing(secrets, task) => Some(Outcome::Pairing(secrets.run(task))),
        };
        Done { ticket: self.ticket, outcome }
    }
}

impl core::fmt::Debug for Job {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        f.debug_struct("Job").finish_non_exhaustive()
    }
}

impl core::fmt::Debug for Done {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        f.debug_struct("Done").finish_non_exhaustive()
    }
}
