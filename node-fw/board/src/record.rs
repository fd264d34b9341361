//! Values in NOR flash that survive a power cut at any moment.
//!
//! A record has two slots, each in its own erase sector. A new value goes into the spare slot and
//! is read back; only then is the old one overwritten with zeros, so that no old secret stays
//! readable. A slot is 256 bytes:
//!
//! | Bytes | Content |
//! |---|---|
//! | 1 | format version |
//! | 4 | generation, little-endian |
//! | 247 | the value in postcard, padded with zeros |
//! | 4 | CRC-32 of the rest, little-endian |

use core::marker::PhantomData;

use embedded_storage::nor_flash::NorFlash;
use serde::{Serialize, de::DeserializeOwned};
use zeroize::Zeroizing;

const VERSION: u8 = 1;
const SLOT_BYTES: usize = 256;
const BODY_START: usize = 5;
const CRC_START: usize = SLOT_BYTES - 4;
const CRC: crc::Crc<u32> = crc::Crc::<u32>::new(&crc::CRC_32_ISO_HDLC);

/// From one slot to the next: the largest sector among the S25FL128S's variants.
const SLOT_STRIDE: u32 = 256 << 10;

/// Where the records begin: the last 2 MiB of a 16 MiB flash. A boot image must end below this.
pub const RECORDS_START: u32 = 14 << 20;

/// Why a record could not be read or written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum RecordError {
    /// The chip reported an error or did not answer.
    #[error("the flash does not answer")]
    Flash,
    /// What was read back differs from what was written.
    #[error("the flash did not keep what was written")]
    NotKept,
    /// The slots hold something, but no intact value.
    #[error("the record is damaged")]
    Damaged,
    /// The value is intact, but in a format that this firmware does not know.
    #[error("the record has format version {0}, from other firmware")]
    Version(u8),
}

/// The place of one value in flash.
pub struct Record<T> {
    start: u32,
    value: PhantomData<T>,
}

impl<T: Serialize + DeserializeOwned> Record<T> {
    /// The `index`th record, from 0 to 3.
    pub const fn new(index: u32) -> Self {
        Self { start: RECORDS_START + index * 2 * SLOT_STRIDE, value: PhantomData }
    }

    /// Reads the newest intact value, or `None` if nothing was ever stored.
    pub fn load(&self, flash: &mut impl NorFlash) -> Result<Option<T>, RecordError> {
        let [newest, other] = self.read_slots(flash)?;
        if newest.generation().is_none() {
            let blank = newest.is_erased() && other.is_erased();
            return if blank { Ok(None) } else { Err(RecordError::Damaged) };
        }
        if newest.bytes[0] != VERSION {
            return Err(RecordError::Version(newest.bytes[0]));
        }
        let body = &newest.bytes[BODY_START..CRC_START];
        postcard::from_bytes(body).map(Some).map_err(|_| RecordError::Damaged)
    }

    /// Replaces the value. After a power cut, [`load`](Self::load) gives this one or the last.
    ///
    /// # Panics
    ///
    /// If the value takes more than 247 bytes.
    pub fn store<F: NorFlash>(&self, flash: &mut F, value: &T) -> Result<(), RecordError> {
        let [current, spare] = self.read_slots(flash)?;
        if spare.generation().is_some() {
            // The last store was cut short, so its cells may be only just readable. They must be
            // firm before the copy behind them goes.
            current.program(flash)?;
        }
        let generation = current.generation().map_or(0, |generation| generation.wrapping_add(1));
        let sector_end = spare.address + F::ERASE_SIZE as u32;
        flash.erase(spare.address, sector_end).map_err(|_| RecordError::Flash)?;
        Slot::holding(spare.address, generation, value).program(flash)?;
        if current.is_erased() { Ok(()) } else { Slot::zeroed(current.address).program(flash) }
    }

    /// Both slots, the one with the newest intact value first.
    fn read_slots(&self, flash: &mut impl NorFlash) -> Result<[Slot; 2], RecordError> {
        let first = Slot::read(flash, self.start)?;
        let second = Slot::read(flash, self.start + SLOT_STRIDE)?;
        Ok(if first.generation() > second.generation() { [first, second] } else { [second, first] })
    }
}

struct Slot {
    address: u32,
    bytes: Zeroizing<[u8; SLOT_BYTES]>,
}

impl Slot {
    fn zeroed(address: u32) -> Self {
        Self { address, bytes: Zeroizing::new([0; SLOT_BYTES]) }
    }

    fn holding(address: u32, generation: u32, value: &impl Serialize) -> Self {
        let mut slot = Self::zeroed(address);
        let (content, crc) = slot.bytes.split_at_mut(CRC_START);
        content[0] = VERSION;
        content[1..BODY_START].copy_from_slice(&generation.to_le_bytes());
        postcard::to_slice(value, &mut content[BODY_START..]).expect("the value fits a slot");
        crc.copy_from_slice(&CRC.checksum(content).to_le_bytes());
        slot
    }

    fn read(flash: &mut impl NorFlash, address: u32) -> Result<Self, RecordError> {
        let mut slot = Self::zeroed(address);
        flash.read(address, &mut *slot.bytes).map_err(|_| RecordError::Flash)?;
        Ok(slot)
    }

    fn program(&self, flash: &mut impl NorFlash) -> Result<(), RecordError> {
        flash.write(self.address, &*self.bytes).map_err(|_| RecordError::Flash)?;
        let kept = Self::read(flash, self.address)?.bytes == self.bytes;
        kept.then_some(()).ok_or(RecordError::NotKept)
    }

    /// The slot's generation, if it is intact.
    fn generation(&self) -> Option<u32> {
        let (content, crc) = self.bytes.split_at(CRC_START);
        let generation = u32::from_le_bytes([content[1], content[2], content[3], content[4]]);
        (CRC.checksum(content).to_le_bytes() == crc).then_some(generation)
    }

    fn is_erased(&self) -> bool {
        self.bytes.iter().all(|&byte| byte == 0xFF)
    }
}
