//! Follows the handshakes between two nodes.

use std::time::Duration;

use gaussip_crypto::Header;
use gaussip_mac::DataHeader;

use super::MAX_LISTED;
use crate::summary::{Handshake, Progress};

/// A caller repeats itself more often than this, so a longer pause parts two attempts.
const PAUSE: Duration = Duration::from_secs(10);
/// A caller whose audio outlasts its dialling by this much has found the link again.
const GIVEN_UP: Duration = Duration::from_secs(1);

#[derive(Default)]
pub(super) struct Handshakes {
    pub(super) listed: Vec<Handshake>,
    /// The attempt under way, and when its last frame came.
    open: Option<(Handshake, Duration)>,
}

impl Handshakes {
    pub(super) fn handle(&mut self, time: Duration, mac: DataHeader, header: Header) {
        let (progress, from_caller) = match header {
            Header::Hello { .. } => (Progress::Unanswered, true),
            Header::Challenge { refusal: Some(_), .. } => (Progress::Refused, false),
            Header::Challenge { .. } => (Progress::Challenged, false),
            Header::Init { .. } => (Progress::InitUnanswered, true),
            Header::Response => (Progress::NoAudio, false),
            Header::Pairing | Header::Data(_) => return,
        };
        if self.open.as_ref().is_some_and(|(_, last)| time > *last + PAUSE) {
            self.close();
        }
        let (attempt, last) = self.open.get_or_insert_with(|| {
            let (caller, listener) = match from_caller {
                true => (mac.source, mac.destination),
                false => (mac.destination, mac.source),
            };
            let time_s = time.as_secs_f64();
            let (duration_s, frames, refusal) = Default::default();
            (Handshake { caller, listener, time_s, duration_s, frames, progress, refusal }, time)
        });
        *last = time;
        attempt.frames += 1;
        attempt.duration_s = (time.as_secs_f64() - attempt.time_s).max(0.0);
        attempt.progress = attempt.progress.max(progress);
        if let Header::Challenge { refusal: Some(refusal), .. } = header {
            attempt.refusal = Some(refusal.to_string());
        }
    }

    /// Takes note of a DATA packet, which may end the attempt under way.
    pub(super) fn handle_data(&mut self, time: Duration, mac: DataHeader, new_keys: bool) {
        let Some((attempt, last)) = &mut self.open else { return };
        attempt.progress = match new_keys {
            true => Progress::Completed,
            false if mac.source == attempt.caller && time > *last + GIVEN_UP => Progress::Needless,
            false => return,
        };
        self.close();
    }

    pub(super) fn close(&mut self) {
        let attempt = self.open.take().map(|(attempt, _)| attempt);
        self.listed.extend(attempt.filter(|_| self.listed.len() < MAX_LISTED));
    }
}
