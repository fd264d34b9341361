//! The registers and FIFOs: what they hold after reset, and what may be written to them.

use core::ops::{Index, IndexMut, Range};

use super::Rule;
use crate::registers::*;

pub(super) const RFSTATE: Register = Register(0x20F);
const LONG_LEN: usize = 0x390;
const LONG_REGISTERS: Range<u16> = 0x200..0x280;

const AT_RESET: [(Register, u8); 19] = [
    (Register(0x10), 0xFF), // ORDER
    (TXMCR, 0x1C),
    (ACKTMOUT, ACKTMOUT_AT_RESET),
    (Register(0x14), 0x40), // SYMTICKL
    (Register(0x15), 0x51), // SYMTICKH
    (Register(0x16), 0x29), // PACON0
    (Register(0x17), 0x02), // PACON1
    (PACON2, PACON2_AT_RESET),
    (TXPEND, 0x84),
    (Register(0x25), 0x30), // TXBCON1
    (TXTIME, 0x48),
    (TXSTBL, 0x75),
    (INTCON, 0xFF),
    (BBREG2, 0x48),
    (BBREG3, 0xD8),
    (BBREG4, 0x9C),
    (BBREG6, RSSIRDY),
    (RFSTATE, 0xA0),
    (TESTMODE, RSSIWAIT),
];

/// The bits that the radio needs before it works: register, mask, value.
const REQUIRED: [(Register, u8, u8); 7] = [
    (PACON2, 0xFF, 0x98),
    (TXSTBL, 0xF0, 0x90),
    (RFCON0, 0x0F, 0x03),
    (RFCON2, 0x80, 0x80),
    (RFCON6, 0x80, 0x80),
    (RFCON7, 0xC0, 0x80),
    (RFCON8, 0x10, 0x10),
];

/// Where an SPI access goes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Location {
    Register(Register),
    /// Any long address that is not a register.
    Fifo(u16),
}

impl Location {
    pub(super) fn long(address: u16) -> Self {
        if LONG_REGISTERS.contains(&address) {
            Self::Register(Register(address))
        } else {
            Self::Fifo(address)
        }
    }
}

pub(super) struct Memory {
    short: [u8; 0x40],
    /// The whole ten-bit space, so that no address is out of bounds.
    pub(super) long: [u8; 0x400],
}

impl Memory {
    pub(super) fn new() -> Self {
        let mut memory = Self { short: [0; _], long: [0; _] };
        for (register, value) in AT_RESET {
            memory[register] = value;
        }
        memory
    }

    /// Whether any of `bits` is set in `register`.
    pub(super) fn has(&self, register: Register, bits: u8) -> bool {
        self[register] & bits != 0
    }

    /// The `N` short registers from `PANIDL` plus `offset`.
    pub(super) fn address_bytes<const N: usize>(&self, offset: usize) -> [u8; N] {
        core::array::from_fn(|i| self.short[usize::from(PANIDL.0) + offset + i])
    }

    /// The first register that lacks its start-up value.
    pub(super) fn uninitialised(&self) -> Option<Register> {
        // The data sheet's example writes 1, and the register's page advises 2.
        let vco = (!matches!(self[RFCON1], 1 | 2)).then_some(RFCON1);
        let missing =
            REQUIRED.iter().find(|&&(register, mask, value)| self[register] & mask != value);
        missing.map(|&(register, ..)| register).or(vco)
    }
}

impl Index<Register> for Memory {
    type Output = u8;

    fn index(&self, register: Register) -> &u8 {
        let space: &[u8] = if register.is_short() { &self.short } else { &self.long };
        &space[usize::from(register.0)]
    }
}

impl IndexMut<Register> for Memory {
    fn index_mut(&mut self, register: Register) -> &mut u8 {
        let space: &mut [u8] = if register.is_short() { &mut self.short } else { &mut self.long };
        &mut space[usize::from(register.0)]
    }
}

/// The FIFO that holds `address`, if any does.
pub(super) fn fifo_around(address: u16) -> Option<Range<u16>> {
    match address {
        0x000..0x200 => Some(address & !0x7F..(address | 0x7F) + 1),
        0x280..0x2C0 => Some(0x280..0x2C0),
        _ => Some(RX_FIFO..LONG_LEN as u16).filter(|fifo| fifo.contains(&address)),
    }
}

/// Whether the data sheet allows writing `value` to `register`.
pub(super) fn check_write(register: Register, value: u8) -> Result<(), Rule> {
    let reserved = matches!(
        register.0,
        0x0E | 0x0F | 0x19 | 0x2B | 0x2F | 0x3D | 0x204 | 0x20C..=0x20E | 0x212..=0x21F | 0x24D..
    );
    if reserved || matches!(register, TXSTAT | INTSTAT | RFSTATE | RSSI) {
        return Err(Rule::BadAddress(register.0));
    }
    let allowed = match register {
        RXMCR => value & (ERRPKT | PROMI) != ERRPKT | PROMI,
        TXMCR => value & 0x07 <= 5,
        PACON2 => value & 0x80 != 0,
        TXTIME => value & 0x0F == 0x08 && value >> 4 >= 2,
        BBREG1 => value & !RXDECINV == 0,
        BBREG2 => value & (CCA_ENERGY | CCA_CARRIER) != 0,
        RFCON0 => value & 0x0F == RFOPT,
        RFCON3 => value & 0x07 == 0,
        TESTMODE => value & !PA_LNA_MODE == RSSIWAIT,
        _ => true,
    };
    if allowed { Ok(()) } else { Err(Rule::BadValue { register: register.0, value }) }
}
