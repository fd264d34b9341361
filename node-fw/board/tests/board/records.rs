use gaussip_board::{RECORDS_START, Record, RecordError};

use crate::flash::{Flash, STORE_STEPS};

/// As long as a pairing.
type Value = [[u8; 32]; 5];

const RECORD: Record<Value> = Record::new(1);

/// Fixed values hide faults that varied ones find.
fn value(random: &mut fastrand::Rng) -> Value {
    let mut value = Value::default();
    random.fill(value.as_flattened_mut());
    value
}

/// Stores `new` with the power cut after `steps`. Returns what the next start reads, which must
/// be `new`, or `old` if the store was not acknowledged.
#[track_caller]
fn store_and_cut(flash: &mut Flash, old: Value, new: Value, steps: usize) -> (Value, bool) {
    let acknowledged = RECORD.store(flash.cut_after(steps), &new).is_ok();
    let found = RECORD.load(flash.powered()).unwrap().unwrap();
    assert!(found == new || (found == old && !acknowledged), "lost at step {steps}");
    (found, acknowledged)
}

#[test]
fn two_power_cuts_in_a_row_at_any_bytes_lose_nothing() {
    let mut random = fastrand::Rng::with_seed(8);
    let mut cases = 0;
    for first_cut in 0..STORE_STEPS {
        let (mut once, original) = (Flash::erased(), value(&mut random));
        RECORD.store(&mut once, &original).unwrap();
        let (kept, is_whole) = store_and_cut(&mut once, original, value(&mut random), first_cut);
        for second_cut in 0..STORE_STEPS {
            cases += 1;
            let mut twice = once.clone();
            let (_, is_whole) = store_and_cut(&mut twice, kept, value(&mut random), second_cut);
            let last = value(&mut random);
            assert_eq!(store_and_cut(&mut twice, last, last, usize::MAX), (last, true));
            if is_whole {
                break;
            }
        }
        if is_whole {
            break;
        }
    }
    println!("{cases} pairs of cuts");
    assert!(cases > 250_000);
}

#[test]
fn a_half_programmed_value_that_later_fades_is_not_the_only_copy() {
    let mut random = fastrand::Rng::with_seed(9);
    for (first_cut, second_cut) in (250..262).flat_map(|a| (0..STORE_STEPS).map(move |b| (a, b))) {
        let mut flash = Flash::erased();
        let values = [(); 3].map(|()| value(&mut random));
        RECORD.store(&mut flash, &values[0]).unwrap();
        let _ = RECORD.store(flash.cut_after(first_cut), &values[1]);
        let _ = RECORD.store(flash.cut_after(second_cut), &values[2]);
        flash.powered().fade();
        let found = RECORD.load(&mut flash).map(Option::unwrap);
        assert!(found.is_ok_and(|found| values.contains(&found)), "{first_cut}, {second_cut}");
    }
}

#[test]
fn the_old_value_is_gone_from_the_chip() {
    let mut flash = Flash::erased();
    for byte in 1..5 {
        RECORD.store(&mut flash, &[[byte; 32]; 5]).unwrap();
        assert!(flash.contains(&[byte; 32]) && (byte == 1 || !flash.contains(&[byte - 1; 4])));
    }
}

#[test]
fn empty_and_damaged_records_are_told_apart() {
    let mut flash = Flash::erased();
    assert_eq!(RECORD.load(&mut flash), Ok(None));
    RECORD.store(&mut flash, &Value::default()).unwrap();
    for bit in 0..8 * 256 {
        let mut damaged = flash.clone();
        damaged.sectors.values_mut().for_each(|sector| sector[bit / 8] ^= 1 << (bit % 8));
        assert_eq!(RECORD.load(&mut damaged), Err(RecordError::Damaged));
    }
}

#[test]
fn records_lie_clear_of_the_boot_image_and_of_each_other() {
    let mut flash = Flash::erased();
    for index in [0, 1, 2, 3, 0, 1, 2, 3] {
        Record::new(index).store(&mut flash, &index).unwrap();
    }
    assert_eq!(flash.sectors.len(), 8);
    assert!(flash.sectors.keys().all(|address| (RECORDS_START..16 << 20).contains(address)));
}
