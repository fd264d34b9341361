//! Whether the radio is fit for use, and what its amplifiers add.

use gaussip_mac::Channel;

use super::{Chip, Rule, Tuning};
use crate::{Module, TxPower, registers::*};

/// The gain of an amplifier that is off. Users report 50 to 58 dB less than with it on.
const AMPLIFIER_OFF_DB: f32 = -35.0;

impl Chip {
    /// How the receiver is set, unless the radio cannot work at all.
    pub(super) fn tuning(&self) -> Option<Tuning> {
        let channel = self.working_channel().ok().filter(|_| !self.faults.rf_hung)?;
        Some(Tuning { channel, turbo: self.rf.turbo, gain_db: self.receive_gain_db() })
    }

    /// Whether the radio can be used now. If the host is to blame, that is a violation.
    pub(super) fn require_rf(&mut self) -> bool {
        match self.working_channel() {
            Err(rule) => self.violate(rule),
            Ok(_) if self.now < self.rf.settled_at => self.violate(Rule::NotSettled),
            Ok(_) => return !self.faults.rf_hung,
        }
        false
    }

    pub(super) fn output_dbm(&self) -> f32 {
        let automatic = self.amplifiers_are_automatic();
        let gain_db = match self.setup.module {
            Module::Ma => 0.0,
            Module::Mb if automatic => 20.0,
            Module::Mc if automatic && self.drives_high(PA_SUPPLY) => 19.0,
            Module::Md if automatic => 19.0,
            _ => AMPLIFIER_OFF_DB,
        };
        let tenths_db = TxPower::from_register(self.memory[RFCON3]).attenuation_tenths_db();
        gain_db - f32::from(tenths_db) / 10.0
    }

    fn receive_gain_db(&self) -> f32 {
        let enabled = self.amplifiers_are_automatic() || self.drives_high(LNA_ENABLE);
        match self.setup.module {
            Module::Ma => 0.0,
            _ if !enabled => AMPLIFIER_OFF_DB,
            Module::Mb => 7.0,
            Module::Mc => 13.0,
            Module::Md => 9.0,
        }
    }

    fn working_channel(&self) -> Result<Channel, Rule> {
        if self.rf.asleep {
            return Err(Rule::Asleep);
        }
        if let Some(register) = self.memory.uninitialised() {
            return Err(Rule::NotInitialised(register.0));
        }
        if baseband(self.rf.turbo).iter().any(|&(register, value)| self.memory[register] != value) {
            return Err(Rule::NoBasebandReset);
        }
        self.rf.channel.ok_or(Rule::NoRfReset)
    }

    fn amplifiers_are_automatic(&self) -> bool {
        self.memory[TESTMODE] & PA_LNA_MODE == PA_LNA_MODE
    }

    fn drives_high(&self, pin: u8) -> bool {
        self.memory.has(TRISGPIO, pin) && self.memory.has(GPIO, pin)
    }
}
