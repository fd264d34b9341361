//! Joins the core's Pmod pins to the MRF24J40 model, which works in bytes.

use std::time::Duration;

use gaussip_mrf24j40::model::ChipHandle;

use crate::rtl::{Inputs, Outputs};

/// The data sheet's least clock phase and chip-select margin, and its longest output delay.
const PHASE_NS: u64 = 50;

pub(crate) struct RadioPort {
    chip: ChipHandle,
    received: u8,
    sending: u8,
    bits: u32,
    /// When the clock or the chip select last changed.
    edge_ns: u64,
    /// The chip's next output, which reaches the pin only after the output delay.
    miso: bool,
}

impl RadioPort {
    pub(crate) fn new(chip: ChipHandle, now: Duration, pins: &Outputs) -> Self {
        chip.chip().set_reset_pin(now, pins.radio_reset_n);
        Self { chip, received: 0, sending: 0, bits: 0, edge_ns: 0, miso: false }
    }

    /// Follows one bus cycle. Panics if the core breaks the chip's SPI timing.
    pub(crate) fn follow(&mut self, now_ns: u64, old: &Outputs, new: &Outputs, pins: &mut Inputs) {
        let now = || Duration::from_nanos(now_ns);
        if new.radio_reset_n != old.radio_reset_n {
            self.chip.chip().set_reset_pin(now(), new.radio_reset_n);
        }
        if new.radio_wake != old.radio_wake {
            self.chip.chip().set_wake_pin(now(), new.radio_wake);
        }
        if (new.radio_cs_n, new.radio_sck) != (old.radio_cs_n, old.radio_sck) {
            assert!(pins.reset || now_ns - self.edge_ns >= PHASE_NS, "SPI is too fast");
            self.edge_ns = now_ns;
            self.edge(now(), old, new);
        }
        if now_ns - self.edge_ns >= PHASE_NS {
            pins.radio_miso = self.miso;
        }
        if pins.microsecond {
            pins.radio_int_n = self.chip.chip().interrupt_pin(now());
        }
    }

    fn edge(&mut self, now: Duration, old: &Outputs, new: &Outputs) {
        let mut chip = self.chip.chip();
        if new.radio_cs_n {
            self.miso = false;
            return chip.deselect(now);
        }
        if old.radio_cs_n {
            self.bits = 0;
            chip.select(now);
        }
        if new.radio_sck {
            assert_eq!(new.radio_mosi, old.radio_mosi, "MOSI changes as the clock rises");
            self.received = self.received << 1 | u8::from(new.radio_mosi);
            self.bits = (self.bits + 1) % u8::BITS;
            if self.bits == 0 {
                chip.exchange(now, self.received);
            }
        } else {
            self.sending = if self.bits == 0 { chip.miso(now) } else { self.sending << 1 };
            self.miso = self.sending & 0x80 != 0;
        }
    }
}
