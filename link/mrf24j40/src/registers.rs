//! Addresses, bits and times, named as in the data sheet (DS39776C, tables 2-6 and 2-7).

/// A control register: below 0x40 in the short address space, from 0x200 in the long one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Register(pub(crate) u16);

impl Register {
    pub(crate) fn is_short(self) -> bool {
        self.0 < 0x40
    }
}

pub(crate) const RXMCR: Register = Register(0x00);
pub(crate) const NOACKRSP: u8 = 1 << 5;
pub(crate) const PANCOORD: u8 = 1 << 3;
pub(crate) const COORD: u8 = 1 << 2;
pub(crate) const ERRPKT: u8 = 1 << 1;
pub(crate) const PROMI: u8 = 1 << 0;

/// The first of twelve registers: PAN, short address and extended address, each low byte first.
pub(crate) const PANIDL: Register = Register(0x01);

pub(crate) const RXFLUSH: Register = Register(0x0D);
pub(crate) const WAKEPOL: u8 = 1 << 6;
pub(crate) const WAKEPAD: u8 = 1 << 5;
pub(crate) const CMDONLY: u8 = 1 << 3;
pub(crate) const DATAONLY: u8 = 1 << 2;
pub(crate) const BCNONLY: u8 = 1 << 1;
pub(crate) const FLUSH: u8 = 1 << 0;

pub(crate) const TXMCR: Register = Register(0x11);
pub(crate) const NOCSMA: u8 = 1 << 7;
pub(crate) const MACMINBE_SHIFT: u8 = 3;

pub(crate) const ACKTMOUT: Register = Register(0x12);
pub(crate) const ACKTMOUT_AT_RESET: u8 = 0x39;

pub(crate) const PACON2: Register = Register(0x18);
pub(crate) const PACON2_AT_RESET: u8 = 0x88;
pub(crate) const PACON2_IN_USE: u8 = 0x98;

pub(crate) const TXNCON: Register = Register(0x1B);
pub(crate) const TXNACKREQ: u8 = 1 << 2;
pub(crate) const TXNTRIG: u8 = 1 << 0;

pub(crate) const TXPEND: Register = Register(0x21);
pub(crate) const GTSSWITCH: u8 = 1 << 1;

pub(crate) const WAKECON: Register = Register(0x22);
pub(crate) const IMMWAKE: u8 = 1 << 7;
pub(crate) const REGWAKE: u8 = 1 << 6;

pub(crate) const TXSTAT: Register = Register(0x24);
pub(crate) const TXNRETRY_SHIFT: u8 = 6;
pub(crate) const CCAFAIL: u8 = 1 << 5;
pub(crate) const TXNSTAT: u8 = 1 << 0;

pub(crate) const TXTIME: Register = Register(0x27);

pub(crate) const SOFTRST: Register = Register(0x2A);
pub(crate) const RSTPWR: u8 = 1 << 2;
pub(crate) const RSTBB: u8 = 1 << 1;
pub(crate) const RSTMAC: u8 = 1 << 0;

pub(crate) const SECCON0: Register = Register(0x2C);
pub(crate) const SECIGNORE: u8 = 1 << 7;

pub(crate) const SECCON1: Register = Register(0x2D);
pub(crate) const DISDEC: u8 = 1 << 1;

pub(crate) const TXSTBL: Register = Register(0x2E);

/// Reading it clears every flag.
pub(crate) const INTSTAT: Register = Register(0x31);
/// Has the bits of `INTSTAT`; a zero enables.
pub(crate) const INTCON: Register = Register(0x32);
pub(crate) const SECIF: u8 = 1 << 4;
pub(crate) const RXIF: u8 = 1 << 3;
pub(crate) const TXNIF: u8 = 1 << 0;

pub(crate) const GPIO: Register = Register(0x33);
pub(crate) const TRISGPIO: Register = Register(0x34);
/// GPIO3 powers the amplifier of the MC module.
pub(crate) const PA_SUPPLY: u8 = 1 << 3;
/// GPIO2 enables the low-noise amplifier.
pub(crate) const LNA_ENABLE: u8 = 1 << 2;

pub(crate) const SLPACK: Register = Register(0x35);
pub(crate) const SLEEP: u8 = 1 << 7;

pub(crate) const RFCTL: Register = Register(0x36);
pub(crate) const RFRST: u8 = 1 << 2;

pub(crate) const BBREG0: Register = Register(0x38);
pub(crate) const BBREG1: Register = Register(0x39);
pub(crate) const RXDECINV: u8 = 1 << 2;

pub(crate) const BBREG2: Register = Register(0x3A);
pub(crate) const CCA_ENERGY: u8 = 1 << 7;
pub(crate) const CCA_CARRIER: u8 = 1 << 6;

pub(crate) const BBREG3: Register = Register(0x3B);
pub(crate) const BBREG4: Register = Register(0x3C);

pub(crate) const BBREG6: Register = Register(0x3E);
pub(crate) const RSSIMODE1: u8 = 1 << 7;
pub(crate) const RSSIMODE2: u8 = 1 << 6;
pub(crate) const RSSIRDY: u8 = 1 << 0;

pub(crate) const CCAEDTH: Register = Register(0x3F);

pub(crate) const RFCON0: Register = Register(0x200);
/// The low half of `RFCON0`; the channel is the high half.
pub(crate) const RFOPT: u8 = 0x03;

pub(crate) const RFCON1: Register = Register(0x201);
pub(crate) const RFCON2: Register = Register(0x202);
pub(crate) const RFCON3: Register = Register(0x203);
pub(crate) const RFCON6: Register = Register(0x206);
pub(crate) const RFCON7: Register = Register(0x207);
pub(crate) const RFCON8: Register = Register(0x208);
pub(crate) const RSSI: Register = Register(0x210);

pub(crate) const SLPCON0: Register = Register(0x211);
pub(crate) const INTEDGE: u8 = 1 << 1;

pub(crate) const SLPCON1: Register = Register(0x220);

pub(crate) const TESTMODE: Register = Register(0x22F);
pub(crate) const RSSIWAIT: u8 = 1 << 3;
pub(crate) const PA_LNA_MODE: u8 = 0b111;

/// Header length, frame length, frame.
pub(crate) const TX_FIFO: u16 = 0x000;
/// Length, frame with FCS, LQI, RSSI.
pub(crate) const RX_FIFO: u16 = 0x300;

/// The lengths of a frame without its FCS.
pub(crate) const TX_LENS: core::ops::RangeInclusive<usize> = 3..=125;
/// In the first byte of a frame.
pub(crate) const ACK_REQUEST: u8 = 1 << 5;

/// From power-on or the reset pin's release until the chip may be used.
pub(crate) const RESET_US: u32 = 2250;
/// From an RF reset until the oscillator is calibrated.
pub(crate) const RF_SETTLE_US: u32 = 192;
/// From waking until the crystal is stable.
pub(crate) const WAKE_US: u32 = 2000;
/// An energy reading or a clear channel assessment: eight symbols.
pub(crate) const ENERGY_US: u32 = 128;

/// The baseband's settings for a bit rate (section 3.18).
pub(crate) fn baseband(turbo: bool) -> [(Register, u8); 3] {
    if turbo {
        [(BBREG0, 0x01), (BBREG3, 0x38), (BBREG4, 0x5C)]
    } else {
        [(BBREG0, 0x00), (BBREG3, 0xD8), (BBREG4, 0x9C)]
    }
}

/// `bits` if `condition` holds, else zero.
pub(crate) fn bits_if(condition: bool, bits: u8) -> u8 {
    if condition { bits } else { 0 }
}
