//! What reading and writing each register does.

use gaussip_mac::Channel;

use super::{
    Chip, Quirk, Rule,
    memory::{RFSTATE, check_write},
    micros,
};
use crate::{levels::dbm_to_rssi, registers::*};

const TXNSECEN: u8 = 1 << 1;
const SECSTART: u8 = 1 << 6;

impl Chip {
    pub(super) fn register_output(&self, register: Register) -> u8 {
        match self.faults.rf_state {
            Some(stuck) if register == RFSTATE => stuck,
            _ => self.memory[register],
        }
    }

    pub(super) fn after_register_read(&mut self, register: Register, shown: u8) {
        match register {
            INTSTAT => {
                let lost = bits_if(self.has(Quirk::CoincidentFlagIsLost), u8::MAX);
                self.memory[INTSTAT] &= !(shown | lost);
                self.flags_read_at = Some(self.now);
                self.update_interrupt();
            }
            RSSI if !self.memory.has(BBREG6, RSSIRDY) => self.violate(Rule::RssiNotReady),
            _ => {}
        }
    }

    pub(super) fn write_register(&mut self, register: Register, value: u8) {
        if let Err(rule) = check_write(register, value) {
            self.violate(rule);
            if matches!(rule, Rule::BadAddress(_)) {
                return;
            }
        }
        let old = self.memory[register];
        self.before_write(register, old, value);
        self.memory[register] = match register {
            RXFLUSH => value & !FLUSH,
            TXNCON => value & !TXNTRIG,
            SOFTRST => 0,
            SECCON0 => value & !(SECIGNORE | SECSTART),
            SLPACK => value & !SLEEP,
            BBREG6 => value & !RSSIRDY | old & RSSIRDY,
            _ => value,
        };
        self.after_write(register, old, value);
    }

    /// What must see the receiver as it was.
    fn before_write(&mut self, register: Register, old: u8, value: u8) {
        let deafens = register == BBREG1 && value & !old & RXDECINV != 0;
        if deafens || (register == RXFLUSH && value & FLUSH != 0) {
            self.interrupt_reception(self.has(Quirk::FrameSurvivesDeafness));
        } else if register == RFCON0 || (register == RFCTL && value & RFRST != 0) {
            self.require_not_sending();
            self.abort_sending();
            self.interrupt_reception(self.has(Quirk::FrameSurvivesTuning));
            self.rf.channel = None;
        }
    }

    fn after_write(&mut self, register: Register, old: u8, value: u8) {
        let (set, cleared) = (|bits| value & bits != 0, |bits| old & !value & bits != 0);
        match register {
            RXFLUSH if set(FLUSH) => self.receiver.flush(),
            TXNCON if set(TXNSECEN) => self.violate(Rule::AesEngine),
            TXNCON if set(TXNTRIG) => self.trigger(),
            WAKECON if cleared(REGWAKE) && set(IMMWAKE) => self.wake(),
            SOFTRST => self.soft_reset(value),
            SECCON0 if set(SECSTART) => self.violate(Rule::AesEngine),
            SECCON0 if set(SECIGNORE) => self.release_secured_frame(),
            INTCON => self.update_interrupt(),
            SLPACK if set(SLEEP) => self.sleep(),
            RFCTL if cleared(RFRST) => self.calibrate(),
            BBREG1 if cleared(RXDECINV) => self.receiver.listen_from(self.now),
            BBREG6 if set(RSSIMODE1) => self.start_energy_reading(),
            _ => {}
        }
    }

    fn soft_reset(&mut self, parts: u8) {
        if parts & RSTMAC != 0 {
            self.reset_mac();
        }
        if parts & RSTBB != 0 {
            self.interrupt_reception(false);
            self.rf.turbo = self.memory.has(BBREG0, 1);
        }
        self.rf.may_sleep |= parts & RSTPWR != 0;
    }

    fn calibrate(&mut self) {
        if !self.rf.asleep {
            self.rf.channel = Some(Channel::from_index(usize::from(self.memory[RFCON0] >> 4)));
            self.rf.settled_at = self.rf.settled_at.max(self.now + micros(RF_SETTLE_US));
            self.receiver.listen_from(self.rf.settled_at);
        }
    }

    fn sleep(&mut self) {
        self.require_not_sending();
        if !core::mem::take(&mut self.rf.may_sleep) || !self.memory.has(WAKECON, IMMWAKE) {
            self.violate(Rule::UnpreparedSleep);
        }
        self.stop_rf();
        self.rf.asleep = true;
    }

    fn start_energy_reading(&mut self) {
        self.require_not_sending();
        self.memory[BBREG6] &= !RSSIRDY;
        if self.require_rf() {
            self.rf.energy_ready_at = Some(self.now + micros(ENERGY_US));
        }
    }

    pub(super) fn finish_energy_reading(&mut self) {
        self.rf.energy_ready_at = None;
        self.memory[RSSI] = self.sensed_rssi();
        self.memory[BBREG6] = self.memory[BBREG6] & !RSSIMODE1 | RSSIRDY;
    }

    /// The energy in the eight symbols up to now.
    pub(super) fn sensed_rssi(&self) -> u8 {
        let span = self.now.saturating_sub(micros(ENERGY_US))..self.now;
        self.tuning().map_or(0, |tuning| dbm_to_rssi(self.medium.energy_dbm(tuning, span)))
    }
}
