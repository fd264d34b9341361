//! What the board keeps in flash, and the only way to its random generator.

use embedded_storage::nor_flash::NorFlash;
use gaussip_console::{Crash, Fault, Seed, Settings, Text};
use gaussip_crypto::{Pairing, Rng};
use serde::{Deserialize, Serialize};

use crate::record::{Record, RecordError};

const SEED: Record<SeedRecord> = Record::new(0);
pub(crate) const PAIRING: Record<Option<Pairing>> = Record::new(1);
pub(crate) const SETTINGS: Record<Settings> = Record::new(2);
pub(crate) const CRASH: Record<Crash> = Record::new(3);

#[derive(Serialize, Deserialize)]
struct SeedRecord {
    seed: Seed,
    starts: u32,
    /// The chip that the seed was given to. It is no secret, but it tells a copy of the flash.
    dna: u64,
}

impl From<RecordError> for Fault {
    fn from(error: RecordError) -> Self {
        match error {
            RecordError::Flash | RecordError::NotKept => Self::Flash,
            RecordError::Damaged | RecordError::Version(_) => Self::DamagedRecord,
        }
    }
}

/// Advances the stored seed, and only then returns this run's generator.
///
/// A power cut before the return wastes a generator that was never used, so no two runs share
/// one, whatever `noise` is worth.
pub fn start_generator(flash: &mut impl NorFlash, dna: u64, noise: &[u8]) -> Result<Rng, Fault> {
    match SEED.load(flash) {
        Ok(Some(record)) if record.dna == dna => advance(flash, &record, noise),
        Ok(Some(_)) => Err(Fault::Cloned),
        Ok(None) | Err(RecordError::Damaged | RecordError::Version(_)) => Err(Fault::Unprovisioned),
        Err(error) => Err(error.into()),
    }
}

/// Gives the board `seed`, and returns a new generator.
///
/// A board that has a seed mixes the two and stays paired. Any other loses its pairing, which may
/// have been copied.
pub fn provision(flash: &mut impl NorFlash, dna: u64, seed: Seed) -> Result<Rng, Fault> {
    match SEED.load(flash) {
        Ok(Some(record)) if record.dna == dna => return advance(flash, &record, &seed.0),
        Ok(_) | Err(RecordError::Damaged | RecordError::Version(_)) => {}
        Err(error) => return Err(error.into()),
    }
    if !matches!(PAIRING.load(flash), Ok(None | Some(None))) {
        PAIRING.store(flash, &None)?;
    }
    advance(flash, &SeedRecord { seed, starts: 0, dna }, &[])
}

fn advance(flash: &mut impl NorFlash, record: &SeedRecord, noise: &[u8]) -> Result<Rng, Fault> {
    let mut rng = Rng::new(record.seed.0);
    rng.mix(&record.starts.to_le_bytes());
    rng.mix(&record.dna.to_le_bytes());
    rng.mix(noise);
    let starts = record.starts.wrapping_add(1);
    SEED.store(flash, &SeedRecord { seed: Seed(rng.bytes()), starts, dna: record.dna })?;
    Ok(rng)
}

/// Keeps the reason for a crash, for the console to show after the restart.
pub fn record_crash(flash: &mut impl NorFlash, reason: Text) {
    let earlier = CRASH.load(flash).ok().flatten().map_or(0, |crash| crash.count);
    // There is nobody left to tell of a failure.
    let _ = CRASH.store(flash, &Crash { count: earlier.saturating_add(1), reason });
}
