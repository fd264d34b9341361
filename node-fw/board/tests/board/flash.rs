//! A NOR flash whose power can be cut at any byte.

use std::collections::BTreeMap;

use embedded_storage::nor_flash::{ErrorType, NorFlash, NorFlashErrorKind, ReadNorFlash};

/// Bytes of each sector that are modelled; records use no more.
const USED_BYTES: usize = 256;

/// An erase counts as this many steps, at each of which the power can go.
const ERASE_STEPS: usize = 4;

/// More steps than one store takes.
pub(crate) const STORE_STEPS: usize = 3 * USED_BYTES + ERASE_STEPS + 1;

#[derive(Clone)]
pub(crate) struct Flash {
    pub(crate) sectors: BTreeMap<u32, [u8; USED_BYTES]>,
    /// Steps until the power goes.
    budget: usize,
    /// The byte that was being programmed at the cut, and the bits of it that will fade back to 1.
    weak: Option<(u32, usize, u8)>,
    random: fastrand::Rng,
}

impl Flash {
    pub(crate) fn erased() -> Self {
        let random = fastrand::Rng::with_seed(1);
        Self { sectors: BTreeMap::new(), budget: usize::MAX, weak: None, random }
    }

    /// Restores the power, until `steps` bytes or parts of an erase are done.
    pub(crate) fn cut_after(&mut self, steps: usize) -> &mut Self {
        self.budget = steps;
        self
    }

    pub(crate) fn powered(&mut self) -> &mut Self {
        self.cut_after(usize::MAX)
    }

    /// Lets half-programmed cells read as erased again, unless they were programmed since.
    pub(crate) fn fade(&mut self) {
        if let Some((address, index, bits)) = self.weak.take() {
            self.sector(address)[index] |= bits;
        }
    }

    pub(crate) fn contains(&self, bytes: &[u8]) -> bool {
        self.sectors.values().any(|sector| sector.windows(bytes.len()).any(|part| part == bytes))
    }

    fn sector(&mut self, address: u32) -> &mut [u8; USED_BYTES] {
        self.sectors.entry(address).or_insert([0xFF; USED_BYTES])
    }

    /// Spends one step, and tells whether the power held.
    fn step(&mut self) -> bool {
        let held = self.budget > 0;
        self.budget = self.budget.saturating_sub(1);
        held
    }
}

impl ErrorType for Flash {
    type Error = NorFlashErrorKind;
}

impl ReadNorFlash for Flash {
    const READ_SIZE: usize = 1;

    fn read(&mut self, address: u32, bytes: &mut [u8]) -> Result<(), Self::Error> {
        bytes.copy_from_slice(self.sectors.get(&address).unwrap_or(&[0xFF; USED_BYTES]));
        Ok(())
    }

    fn capacity(&self) -> usize {
        16 << 20
    }
}

impl NorFlash for Flash {
    const WRITE_SIZE: usize = 1;
    const ERASE_SIZE: usize = 64 << 10;

    fn erase(&mut self, from: u32, _to: u32) -> Result<(), Self::Error> {
        for step in 0..ERASE_STEPS {
            if !self.step() {
                // Cells come free in no order; the later the cut, the more of them.
                for _ in 0..step * step * 20 {
                    let (index, bits) = (self.random.usize(..USED_BYTES), self.random.u8(..));
                    self.sector(from)[index] |= bits;
                }
                return Err(NorFlashErrorKind::Other);
            }
        }
        self.sectors.remove(&from);
        self.weak.take_if(|weak| weak.0 == from);
        Ok(())
    }

    fn write(&mut self, address: u32, bytes: &[u8]) -> Result<(), Self::Error> {
        let done = bytes.len().min(self.budget);
        self.budget -= done;
        self.sector(address).iter_mut().zip(&bytes[..done]).for_each(|(cell, byte)| *cell &= byte);
        self.weak.take_if(|weak| weak.0 == address && weak.1 < done);
        let Some(&byte) = bytes.get(done) else { return Ok(()) };

        let before = self.sector(address)[done];
        let missed = if self.random.bool() { 0 } else { self.random.u8(..) };
        self.sector(address)[done] &= byte | missed;
        self.weak.get_or_insert((address, done, before & !byte));
        Err(NorFlashErrorKind::Other)
    }
}
