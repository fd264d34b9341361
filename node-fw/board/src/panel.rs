//! What the buttons, switches and LEDs mean.

use core::time::Duration;

use gaussip_console::{Fault, LinkState};
use gaussip_node::Voice;

/// How often the panel is read. Contacts bounce for less than this.
pub(crate) const PANEL_PERIOD: Duration = Duration::from_millis(20);

const BUTTON_CALL: u8 = 1 << 0;
const BUTTON_TALK: u8 = 1 << 1;
const BUTTON_QUIETER: u8 = 1 << 2;
const BUTTON_LOUDER: u8 = 1 << 3;

const SWITCH_MUTE: u8 = 1 << 0;
const SWITCH_PUSH_TO_TALK: u8 = 1 << 1;
const SWITCH_LOUDSPEAKER: u8 = 1 << 2;

const VOLUME_STEP_DB: i8 = 3;

/// LEDs change on this beat, and repeat after `BEATS` of it.
const BEAT: Duration = Duration::from_millis(200);
const BEATS: u128 = 14;

/// What the user asks for at one reading of the panel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Wishes {
    /// Call, or hang up.
    pub(crate) toggle_call: bool,
    pub(crate) volume_step_db: i8,
    pub(crate) voice: Voice,
}

/// Tells presses from buttons that are being held.
pub(crate) struct Buttons {
    held: u8,
}

impl Buttons {
    /// A button that is down from the start is no press.
    pub(crate) const fn new() -> Self {
        Self { held: u8::MAX }
    }

    pub(crate) fn read(&mut self, buttons: u8, switches: u8) -> Wishes {
        let presses = buttons & !core::mem::replace(&mut self.held, buttons);
        let pressed = |button| presses & button != 0;
        let on = |switch| switches & switch != 0;
        let steps = i8::from(pressed(BUTTON_LOUDER)) - i8::from(pressed(BUTTON_QUIETER));
        Wishes {
            toggle_call: pressed(BUTTON_CALL),
            volume_step_db: steps * VOLUME_STEP_DB,
            voice: Voice {
                mute: on(SWITCH_MUTE) || (on(SWITCH_PUSH_TO_TALK) && buttons & BUTTON_TALK == 0),
                duck: on(SWITCH_LOUDSPEAKER),
                limit: true,
            },
        }
    }
}

/// What the LEDs report.
#[derive(Clone, Copy)]
pub(crate) struct Lights {
    pub(crate) state: LinkState,
    pub(crate) sealed: bool,
    pub(crate) microphone_open: bool,
    pub(crate) fault: Option<Fault>,
}

impl Lights {
    /// From LD0: link, secrecy, microphone, fault.
    pub(crate) fn at(self, now: Duration) -> u8 {
        let beat = (now.as_millis() / BEAT.as_millis() % BEATS) as u8;
        let blink = beat.is_multiple_of(2);
        let in_call = matches!(self.state, LinkState::Connected | LinkState::Reconnecting);
        let link = match self.state {
            LinkState::Stopped => false,
            LinkState::Listening => beat == 0,
            LinkState::Calling | LinkState::Reconnecting | LinkState::Pairing => blink,
            LinkState::Connected | LinkState::Lent => true,
        };
        let fault = self.fault.is_some_and(|fault| blink && beat / 2 < fault.blinks());
        let leds = [link, in_call && self.sealed, in_call && self.microphone_open, fault];
        leds.into_iter().rev().fold(0, |bits, lit| bits << 1 | u8::from(lit))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_held_button_acts_once_and_not_at_the_start() {
        let mut buttons = Buttons::new();
        let calls = [1, 1, 0, 1, 1, 0].map(|held| buttons.read(held, 0).toggle_call);
        assert_eq!(calls, [false, false, false, true, false, false]);
        assert_eq!([4, 4, 8].map(|held| buttons.read(held, 0).volume_step_db), [-3, 0, 3]);
    }

    #[test]
    fn push_to_talk_opens_the_microphone_only_while_held_and_never_through_mute() {
        let muted = |buttons, switches| Buttons::new().read(buttons, switches).voice.mute;
        assert!(!muted(0, 0));
        assert!(muted(0, SWITCH_PUSH_TO_TALK));
        assert!(!muted(BUTTON_TALK, SWITCH_PUSH_TO_TALK));
        assert!(muted(BUTTON_TALK, SWITCH_PUSH_TO_TALK | SWITCH_MUTE));
    }

    #[test]
    fn a_fault_blinks_its_number_and_then_pauses() {
        let fault = Some(Fault::Radio);
        let lights =
            Lights { state: LinkState::Stopped, sealed: true, microphone_open: true, fault };
        let leds: [u8; 14] = core::array::from_fn(|beat| lights.at(BEAT * beat as u32));
        assert_eq!(leds, [8, 0, 8, 0, 8, 0, 0, 0, 0, 0, 0, 0, 0, 0]);
    }

    #[test]
    fn the_secrecy_light_is_off_in_a_plaintext_call() {
        let state = LinkState::Connected;
        let lights = |sealed| Lights { state, sealed, microphone_open: true, fault: None }.at(BEAT);
        assert_eq!([lights(true), lights(false)], [0b0111, 0b0101]);
    }
}
