//! The radio's service to a PC, which sends timed commands and hears of every frame.

use core::time::Duration;

use embedded_storage::nor_flash::NorFlash;
use gaussip_console::{Event, LEASE, Line, Refusal};
use gaussip_mac::Command;

use super::{Board, Platform};
use crate::live::Task;

const BEAT_PERIOD: Duration = Duration::from_millis(2);

#[derive(Default)]
pub(super) struct Loan {
    pub(super) until: Duration,
    pub(super) lost_commands: u32,
    next_command: Option<u16>,
    beat_at: Duration,
}

impl<P: Platform, F: NorFlash, L: Line> Board<P, F, L> {
    pub(super) fn lend_radio(&mut self, wanted: bool) -> Result<(), Refusal> {
        if wanted && self.loan.is_none() {
            self.require_free()?;
            self.begin()?;
            self.with_live(|live| live.task = Task::Lent);
            self.loan = Some(Loan::default());
            self.note("the radio is lent");
        }
        match &mut self.loan {
            Some(loan) if wanted => loan.until = self.now + LEASE,
            Some(_) => self.resume(),
            None => {}
        }
        Ok(())
    }

    pub(super) fn relay(&mut self, number: u16, command: Command) -> Result<(), Refusal> {
        let loan = self.loan.as_mut().ok_or_else(|| Refusal::failed("the radio is not lent"))?;
        let expected = loan.next_command.replace(number.wrapping_add(1)).unwrap_or(number);
        loan.lost_commands =
            loan.lost_commands.saturating_add(number.wrapping_sub(expected).into());
        self.with_live(|live| live.submit(command));
        Ok(())
    }

    /// Tells the PC the time, when that is due.
    pub(super) fn beat(&mut self) {
        let Some(loan) = self.loan.as_mut().filter(|loan| self.now >= loan.beat_at) else { return };
        loan.beat_at = self.now + BEAT_PERIOD;
        let works = self.with_live(|live| live.radio_works()) == Some(true);
        let figures = self.radio_figures();
        self.console.notify(Event::Beat { now: self.now, works, figures });
    }
}
