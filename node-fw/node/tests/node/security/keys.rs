//! No key and nonce serve twice, and what is sent does not depend on the sound.

use std::time::Duration;

use gaussip_crypto::Rng;
use gaussip_node::{Settings, Voice};

use super::{NonceLedger, data_header, patient};
use crate::pair::{CALLER, LISTENER, Pair, ms, vowel};

#[test]
fn a_sender_that_cannot_rekey_stops_before_its_counter_wraps() {
    let mut pair = Pair::new(1, [patient(); 2]);
    // A one-way probe sends two packets a tick, and needs no codec.
    pair.dial(Settings { probe: true, one_way: true, ..Settings::default() });
    pair.run_for(ms(100));
    pair.path = Box::new(|_, _, _| vec![]);
    pair.run_for(Duration::from_secs(400));

    let sent = pair.sent.iter().filter(|sent| sent.side == CALLER);
    let counters = sent.filter_map(|sent| Some(data_header(&sent.frame)?.counter));
    assert!(counters.eq(0..=u16::MAX));
}

/// Boots both nodes a thousand times. Those at `sides` get the generator that `boot` makes.
fn audit_reboots(sides: &[usize], mut boot: impl FnMut() -> Rng) {
    const REBOOTS: usize = 1_000;
    let probe = Settings { probe: true, ..Settings::default() };
    let (mut pair, mut ledger) = (Pair::new(1, [patient(); 2]), NonceLedger::default());
    let mut healthy = Rng::new([1; 32]);
    for _ in 0..REBOOTS {
        for side in [CALLER, LISTENER] {
            let mut rng = if sides.contains(&side) { boot() } else { healthy.fork() };
            pair.reboot(side, &mut rng);
        }
        pair.dial(probe);
        pair.run_for(ms(40));
        [CALLER, LISTENER].into_iter().for_each(|side| ledger.collect(side, &pair.sides[side]));
        ledger.audit(&std::mem::take(&mut pair.sent));
    }
    assert!(ledger.seen_keys.len() >= 2 * REBOOTS && ledger.packets >= 3 * REBOOTS);
}

#[test]
fn with_the_noise_stuck_a_stored_seed_keeps_keys_apart_over_thousands_of_boots() {
    let mut stored = [7; 32];
    audit_reboots(&[CALLER, LISTENER], || {
        let mut rng = Rng::new(stored);
        rng.mix(&[0; 64]);
        stored = rng.bytes();
        rng
    });
}

#[test]
fn a_healthy_peer_keeps_keys_apart_even_if_a_seed_repeats() {
    for side in [CALLER, LISTENER] {
        audit_reboots(&[side], || Rng::new([7; 32]));
    }
}

#[test]
fn silence_full_scale_noise_speech_and_mute_look_alike_and_lose_nothing() {
    const SAMPLES: usize = 16_000;
    let mut dice = fastrand::Rng::with_seed(1);
    let noise = (0..SAMPLES).map(|_| dice.i16(..)).collect();
    let square = (0..SAMPLES).map(|n| if n % 50 < 25 { i16::MAX } else { i16::MIN }).collect();
    let sounds = [vec![0; SAMPLES], square, noise, vowel(SAMPLES)].map(|sound| (sound, false));

    let shapes = sounds.into_iter().chain([(vowel(SAMPLES), true)]).map(|(sound, mute)| {
        let mut pair = Pair::new(1, [patient(); 2]);
        pair.sides[CALLER].microphone = sound.into();
        pair.sides[CALLER].node.set_voice(Voice { mute, ..Voice::default() });
        pair.dial(Settings::default());
        pair.run_for(ms(1_000));
        let heard = pair.sides[LISTENER].call().heard;
        assert!(heard.received > 90 && heard.lost == 0);
        pair.sent.iter().map(|sent| (sent.side, sent.at, sent.frame.len())).collect::<Vec<_>>()
    });
    let shapes: Vec<_> = shapes.collect();
    assert!(shapes.iter().all(|shape| *shape == shapes[0]));
    assert!(shapes[0][4..].iter().all(|&(_, _, length)| length == 117));
}
