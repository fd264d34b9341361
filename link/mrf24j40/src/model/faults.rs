use super::Chip;

/// Something that goes wrong through no fault of the host.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    /// The chip stops altogether and reads as zeros. Only the reset pin revives it.
    Hang,
    /// The registers answer, but nothing is sent or received until a reset by pin or register.
    RfHang,
    /// The chip resets, as after a dip in its supply.
    Reset,
    /// The next transmission raises no `TXNIF`.
    WithheldSent,
    /// The next frame is stored under this length.
    WrongLength(u8),
    /// Every byte on MISO is this, until [`Chip::repair`].
    StuckMiso(u8),
    /// `RFSTATE` reads as this, until [`Chip::repair`].
    StuckRfState(u8),
}

#[derive(Default)]
pub(super) struct Faults {
    pub(super) hung: bool,
    pub(super) rf_hung: bool,
    pub(super) withhold_sent: bool,
    pub(super) wrong_length: Option<u8>,
    pub(super) miso: Option<u8>,
    pub(super) rf_state: Option<u8>,
    /// The host cannot know the chip's state, so it breaks no rule until it next resets the chip.
    pub(super) host_is_excused: bool,
}

impl Chip {
    /// Makes the chip suffer `fault` at its present time.
    pub fn inject(&mut self, fault: Fault) {
        match fault {
            Fault::Hang | Fault::RfHang => {
                self.stop_rf();
                self.faults.rf_hung = true;
                self.faults.hung |= fault == Fault::Hang;
                self.faults.host_is_excused = true;
            }
            Fault::Reset => {
                self.power_on();
                self.faults.host_is_excused = true;
            }
            Fault::WithheldSent => self.faults.withhold_sent = true,
            Fault::WrongLength(length) => self.faults.wrong_length = Some(length),
            Fault::StuckMiso(byte) => self.faults.miso = Some(byte),
            Fault::StuckRfState(byte) => self.faults.rf_state = Some(byte),
        }
    }

    /// Frees a stuck MISO or `RFSTATE`.
    pub fn repair(&mut self) {
        self.faults.miso = None;
        self.faults.rf_state = None;
    }
}
