use std::collections::HashSet;

use gaussip_board::{RECORDS_START, Record, provision, start_generator};
use gaussip_console::{Fault, Seed};
use gaussip_crypto::{Pairing, Rng};

use crate::flash::{Flash, STORE_STEPS};

const DNA: u64 = 0x0123_4567_89AB_CDEF;
const PAIRING: Record<Option<Pairing>> = Record::new(1);

fn paired_board() -> Flash {
    let mut flash = Flash::erased();
    let mut rng = provision(&mut flash, DNA, Seed([7; 32])).unwrap();
    PAIRING.store(&mut flash, &Some(Pairing::generate(&mut rng).0)).unwrap();
    flash
}

fn is_paired(flash: &mut Flash) -> bool {
    PAIRING.load(flash).unwrap().flatten().is_some()
}

fn first_output(rng: Result<Rng, Fault>) -> Option<[u8; 16]> {
    rng.ok().map(|mut rng| rng.bytes())
}

/// Every key and nonce comes from the generator, so none repeats unless it does.
#[test]
fn no_generator_repeats_after_two_power_cuts_with_the_noise_source_stuck() {
    let start = |flash: &mut Flash| first_output(start_generator(flash, DNA, &[0; 4]));
    let mut provisioned = paired_board();
    let before = start(&mut provisioned);
    for first_cut in 0..STORE_STEPS {
        let mut once = provisioned.clone();
        let first = start(once.cut_after(first_cut));
        for second_cut in 0..STORE_STEPS {
            let mut twice = once.clone();
            let second = start(twice.cut_after(second_cut));
            let after = start(twice.powered());
            assert!(after.is_some() && is_paired(&mut twice), "{first_cut}, {second_cut}");
            let used: Vec<_> = [before, first, second, after].into_iter().flatten().collect();
            assert_eq!(used.iter().collect::<HashSet<_>>().len(), used.len());
            if second.is_some() {
                break;
            }
        }
        if first.is_some() {
            return;
        }
    }
    panic!("no start got through");
}

#[test]
fn thousands_of_starts_with_random_cuts_never_repeat() {
    let (mut flash, mut random) = (paired_board(), fastrand::Rng::with_seed(6));
    let mut seen = HashSet::new();
    while seen.len() < 5_000 {
        let rng = start_generator(flash.cut_after(random.usize(..2 * STORE_STEPS)), DNA, &[]);
        assert!(first_output(rng).is_none_or(|output| seen.insert(output)));
    }
}

#[test]
fn an_unprovisioned_board_has_no_generator() {
    let rng = start_generator(&mut Flash::erased(), DNA, &[1, 2, 3]);
    assert_eq!(rng.err(), Some(Fault::Unprovisioned));
}

#[test]
fn a_copy_has_no_generator_and_loses_the_pairing_when_it_gets_its_own() {
    let mut copy = paired_board();
    assert_eq!(start_generator(&mut copy, DNA + 1, &[]).err(), Some(Fault::Cloned));
    for cut in 0..2 * STORE_STEPS {
        let mut copy = copy.clone();
        let _ = provision(copy.cut_after(cut), DNA + 1, Seed([8; 32]));
        let has_generator = start_generator(copy.powered(), DNA + 1, &[]).is_ok();
        assert!(!(has_generator && is_paired(&mut copy)), "cut at {cut}");
    }
    provision(&mut copy, DNA + 1, Seed([8; 32])).unwrap();
    assert!(start_generator(&mut copy, DNA + 1, &[]).is_ok());
}

#[test]
fn a_pairing_that_came_without_its_seed_is_lost_too() {
    let mut copy = paired_board();
    copy.sectors.retain(|&address, _| address >= RECORDS_START + (512 << 10));
    assert!(is_paired(&mut copy));
    provision(&mut copy, DNA + 1, Seed([8; 32])).unwrap();
    assert!(!is_paired(&mut copy));
}

#[test]
fn provisioning_again_keeps_the_pairing_and_never_repeats_even_with_the_same_seed() {
    let mut flash = paired_board();
    let outputs = [(); 2].map(|()| first_output(provision(&mut flash, DNA, Seed([7; 32]))));
    assert!(outputs[0].is_some() && outputs[0] != outputs[1] && is_paired(&mut flash));
    assert!(!flash.contains(&[7; 8]), "the seed as given is never stored");
}
