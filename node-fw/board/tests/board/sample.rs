//! The records of release 0.1.0, which every later one must open.
//!
//! `records-v1.bin` holds the eight slots, without the erased flash between them. The firmware wrote
//! them in QEMU: it was provisioned, paired, set, and made to panic. Its keys protect nothing.

use embedded_storage::nor_flash::NorFlash;
use gaussip_board::{RECORDS_START, Record, start_generator};
use gaussip_console::{Crash, Fault, Input, Settings};
use gaussip_crypto::Pairing;
use gaussip_mac::Channel;

use crate::flash::Flash;

const SAMPLE: &[u8] = include_bytes!("../samples/records-v1.bin");
const DNA: u64 = 0x0123_4567_89AB_CDEF;

#[test]
fn the_records_of_version_1_open() {
    let mut flash = Flash::erased();
    for (slot, address) in SAMPLE.chunks(256).zip((RECORDS_START..).step_by(256 << 10)) {
        flash.write(address, slot).unwrap();
    }

    let pairing = Record::<Option<Pairing>>::new(1).load(&mut flash).unwrap().flatten().unwrap();
    assert_eq!(pairing.fingerprint().to_string(), "459e-21fc-f9db-d9e4-77f9-e6cf-c24c-659b");
    let settings = Settings {
        input: Input::Line,
        gain_db: 3,
        volume_db: -6,
        kbit_s: 48,
        delay_ms: 62,
        channel: Channel::new(20),
        power_db: -10,
        talker_deg: Some(-30),
        radius_mm: 7.5,
        ..Settings::default()
    };
    assert_eq!(Record::new(2).load(&mut flash), Ok(Some(settings)));
    let crash: Crash = Record::new(3).load(&mut flash).unwrap().unwrap();
    assert!(crash.count == 1 && crash.reason.as_str().ends_with("the console asked for it"));

    assert_eq!(start_generator(&mut flash, DNA + 1, &[]).err(), Some(Fault::Cloned));
    assert!(start_generator(&mut flash, DNA, &[]).is_ok());
}
