//! The replay window.

use crate::Dropped;

/// Remembers which of the latest 128 counters of one epoch and direction have been accepted.
///
/// Call [`check`](Self::check) before decrypting, and [`accept`](Self::accept) only after the tag
/// has verified.
#[derive(Clone, Debug, Default)]
pub struct ReplayWindow {
    highest: u16,
    /// Bit `n` is set if counter `highest - n` has been accepted.
    seen: u128,
}

impl ReplayWindow {
    /// Fails with [`Dropped::Replay`] or [`Dropped::TooOld`] unless the counter is new.
    pub fn check(&self, counter: u16) -> Result<(), Dropped> {
        let Some(age) = self.highest.checked_sub(counter) else { return Ok(()) };
        match self.seen.checked_shr(age.into()) {
            None => Err(Dropped::TooOld),
            Some(bits) if bits & 1 == 1 => Err(Dropped::Replay),
            Some(_) => Ok(()),
        }
    }

    /// Records the counter of an authentic packet, and tells whether it is the highest so far.
    pub fn accept(&mut self, counter: u16) -> bool {
        if counter > self.highest {
            self.seen = self.seen.unbounded_shl((counter - self.highest).into());
            self.highest = counter;
        }
        self.seen |= 1u128.unbounded_shl((self.highest - counter).into());
        counter == self.highest
    }
}
