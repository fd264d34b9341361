//! The call that a board makes at power-on, and makes again until someone ends it.

use core::time::Duration;

use gaussip_node::End;

/// The pause before a call that failed or was lost is made again.
const PAUSE: Duration = Duration::from_secs(1);

#[derive(Default)]
pub(super) struct StandingCall {
    pub(super) is_wanted: bool,
    again_at: Option<Duration>,
}

impl StandingCall {
    pub(super) fn handle_end(&mut self, now: Duration, why: End) {
        self.is_wanted &= !matches!(why, End::HungUp | End::PeerHungUp | End::Declined);
        self.again_at = Some(now + PAUSE);
    }

    /// True once after each end, when the pause is over.
    pub(super) fn poll_redial(&mut self, now: Duration) -> bool {
        self.again_at.take_if(|at| now >= *at).is_some() && self.is_wanted
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_person_ends_it_for_good() {
        let mut call = StandingCall { is_wanted: true, again_at: None };
        let mut redials = |why| {
            call.handle_end(Duration::ZERO, why);
            [PAUSE / 2, PAUSE, 2 * PAUSE].map(|now| call.poll_redial(now))
        };
        assert_eq!(redials(End::Silence), [false, true, false]);
        assert_eq!(redials(End::Unanswered), [false, true, false]);
        assert_eq!(redials(End::PeerHungUp), [false; 3]);
        assert_eq!(redials(End::Silence), [false; 3]);
    }
}
