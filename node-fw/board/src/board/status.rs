//! What the board knows of its own state.

use embedded_storage::nor_flash::NorFlash;
use gaussip_console::{Fault, Line, LinkState, RadioFigures, Refusal, Status, Text};
use gaussip_crypto::Pairing;

use super::{Board, Platform};

impl<P: Platform, F: NorFlash, L: Line> Board<P, F, L> {
    pub(super) fn status(&mut self) -> Status {
        Status {
            version: Text::new(env!("CARGO_PKG_VERSION")),
            debug_build: crate::IS_DEBUG_BUILD,
            dna: self.gateware.as_ref().ok().map(|&(_, dna)| dna),
            faults: self.faults(),
            pairing: self.pairing.as_ref().map(Pairing::fingerprint),
            is_pairing_unconfirmed: self.is_pairing_unconfirmed,
            state: self.state(),
            last_logged: self.log.newest(),
            call: self.with_live(|live| live.call_figures()).flatten(),
            radio: self.radio_figures(),
            settings: self.settings,
            usage: self.platform.usage(),
            bad_console_frames: self.console.bad_frames(),
            uptime_ms: self.now.as_millis() as u64,
        }
    }

    /// The most basic first. Without the gateware, nothing behind it can be judged.
    pub(super) fn faults(&mut self) -> heapless::Vec<Fault, 6> {
        let unpaired = self.pairing.is_none().then_some(Fault::Unpaired);
        if let Err(fault) = self.gateware {
            return [Some(fault), self.record_fault].into_iter().flatten().collect();
        }
        let radio =
            (self.with_live(|live| live.radio_works()) == Some(false)).then_some(Fault::Radio);
        let seed =
            self.rng.as_ref().err().copied().filter(|&fault| Some(fault) != self.record_fault);
        let audio = self.audio_chip.as_ref().err().copied();
        [self.record_fault, audio, radio, seed, unpaired].into_iter().flatten().collect()
    }

    pub(super) fn state(&mut self) -> LinkState {
        self.with_live(|live| live.task.state()).unwrap_or(LinkState::Stopped)
    }

    /// Fails if starting afresh would cut something off.
    pub(super) fn require_free(&mut self) -> Result<(), Refusal> {
        if self.state().is_free() { Ok(()) } else { Err(Refusal::Busy) }
    }

    pub(super) fn radio_figures(&mut self) -> RadioFigures {
        let lost_commands = self.loan.as_ref().map_or(0, |loan| loan.lost_commands);
        self.with_live(|live| live.radio_figures(lost_commands)).unwrap_or_default()
    }
}
