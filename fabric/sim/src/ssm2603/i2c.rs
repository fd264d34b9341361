//! The chip's I2C slave. It takes writes of two bytes, and refuses reads.

const WRITE_ADDRESS: u32 = 0x1A << 1;
/// The shortest phase of SCL, and the shortest set-up of a start or stop, in the standard mode.
const PHASE_NS: u64 = 4_700;

#[derive(Default)]
pub(super) struct Slave {
    scl_low: bool,
    sda_low: bool,
    changed_ns: u64,
    /// Rising edges since the start, while the transfer is for this chip.
    clocks: Option<u32>,
    received: u32,
    acknowledging: bool,
}

impl Slave {
    pub(super) fn acknowledging(&self) -> bool {
        self.acknowledging
    }

    /// Takes the master's levels. Returns a word once its last byte has come.
    pub(super) fn follow(&mut self, now_ns: u64, scl: bool, sda: bool) -> Option<u16> {
        let sda = sda && !self.acknowledging;
        let (scl_changed, sda_changed) = (scl == self.scl_low, sda == self.sda_low);
        (self.scl_low, self.sda_low) = (!scl, !sda);
        if !(scl_changed || scl && sda_changed) {
            return None;
        }
        let too_fast = now_ns - std::mem::replace(&mut self.changed_ns, now_ns) < PHASE_NS;
        if !scl_changed {
            // SDA falls under a high clock for a start, and rises for a stop.
            (self.clocks, self.received) = ((!sda).then_some(0), 0);
            return None;
        }
        let Some(clocks) = self.clocks.filter(|_| !too_fast) else {
            (self.clocks, self.acknowledging) = (None, self.acknowledging && scl);
            return None;
        };
        if scl {
            self.clocks = Some(clocks + 1);
            if clocks % 9 < 8 {
                self.received = self.received << 1 | u32::from(sda);
            }
            return None;
        }
        if clocks == 8 && self.received != WRITE_ADDRESS {
            self.clocks = None;
        }
        self.acknowledging = self.clocks.is_some() && matches!(clocks, 8 | 17 | 26);
        (clocks == 26).then_some(self.received as u16)
    }
}
