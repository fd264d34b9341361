//! Frames that are forged, replayed or downgraded change nothing, and are counted.

use gaussip_crypto::{Dropped as Why, Pairing, Refusal, Rng, Secrecy};
use gaussip_mac::FrameBuffer;
use gaussip_node::{Accepted, Config, Dropped, End, Event, Settings, State};

use super::{
    MAC_HEADER_BYTES, SEQUENCE, audio_returns, connected, data_header, forge, patient, suspend,
};
use crate::pair::{CALLER, LISTENER, Pair, config, ms, vowel};

fn plaintext() -> Config {
    Config { secrecy: Secrecy::Plaintext, ..patient() }
}

/// Cuts the path, and returns the caller's next `count` packets.
fn intercept(pair: &mut Pair, count: usize) -> Vec<FrameBuffer> {
    pair.path = Box::new(|side, _, _| if side == CALLER { vec![] } else { vec![ms(1)] });
    pair.sent.clear();
    pair.run_for(ms(10 * count as u64 + 10));
    let frames = pair.sent.iter().filter(|sent| sent.side == CALLER).map(|sent| sent.frame.clone());
    frames.filter(|frame| data_header(frame).is_some()).take(count).collect()
}

#[test]
fn a_sealed_node_plays_no_plaintext_before_during_or_after_a_failed_handshake() {
    let valid = intercept(&mut connected(plaintext()), 10);
    let mut pair = Pair::new(1, [plaintext(), patient()]);
    let offer_all = |pair: &mut Pair| {
        for frame in &valid {
            assert_eq!(pair.deliver(LISTENER, frame), Err(Why::WrongSecrecy.into()));
        }
    };
    pair.dial(Settings::default());
    for wait_ms in [1, 100, 100] {
        offer_all(&mut pair);
        pair.run_for(ms(wait_ms));
    }
    assert_eq!(pair.sides[CALLER].end(), Some(End::Refused(Refusal::Secrecy)));
    let listener = &pair.sides[LISTENER];
    assert!(listener.played.is_empty() && listener.events.is_empty());
    assert_eq!(listener.node.status().dropped.wrong_secrecy, 30);
    offer_all(&mut connected(patient()));
}

#[test]
fn the_newest_packet_and_both_edges_of_the_window_are_taken_once() {
    let mut pair = connected(patient());
    let packets = intercept(&mut pair, 130);
    let far_ahead = forge(&packets[129], |frame| frame[MAC_HEADER_BYTES + 2] = 0xFF);
    let taken = |is_newest| Ok(Accepted::Packet { is_newest });
    for (frame, verdict) in [
        (&far_ahead, Err(Why::BadTag.into())),
        (&packets[128], taken(true)),
        (&packets[128], Err(Why::Replay.into())),
        (&packets[0], Err(Why::TooOld.into())),
        (&packets[1], taken(false)),
        (&packets[1], Err(Why::Replay.into())),
        (&packets[129], taken(true)),
        (&packets[1], Err(Why::TooOld.into())),
    ] {
        assert_eq!(pair.deliver(LISTENER, frame), verdict);
    }
    let dropped = pair.sides[LISTENER].node.status().dropped;
    assert_eq!((dropped.forged, dropped.replayed), (1, 4));
}

#[test]
fn a_packet_held_for_over_half_a_lap_of_ticks_does_not_mute_the_call() {
    let mut pair = connected(patient());
    let held = intercept(&mut pair, 1);
    suspend(&mut pair, ms(200_000));
    assert!(pair.deliver(LISTENER, &held[0]).is_ok());
    pair.path = Box::new(|_, _, _| vec![ms(1)]);
    pair.run_for(ms(500));
    assert!(audio_returns(&mut pair, ms(20)));
}

#[test]
fn every_bit_flip_and_truncation_of_a_calls_frames_is_dropped() {
    for config in [patient(), plaintext()] {
        let mut pair = Pair::new(1, [config; 2]);
        pair.dial(Settings::default());
        let mut tried = 0;
        // HELLO, CHALLENGE, INIT, RESPONSE and packets each way, while the true frame is in flight.
        while pair.sides[CALLER].played.is_empty() {
            pair.run_for(ms(1) / 2);
            for sent in std::mem::take(&mut pair.sent) {
                let length = sent.frame.len() - 2;
                let bits = (0..length * 8).filter(|bit| bit / 8 != SEQUENCE);
                let flips = bits.map(|bit| forge(&sent.frame, |f| f[bit / 8] ^= 1 << (bit % 8)));
                let cuts = (0..length).map(|cut| forge(&sent.frame, |f| f.truncate(cut)));
                for bad in flips.chain(cuts) {
                    assert!(pair.deliver(1 - sent.side, &bad).is_err(), "{bad:02x?}");
                }
                tried += 1;
            }
        }
        assert!(tried >= 6);
    }
}

#[test]
fn a_stranger_with_the_right_addresses_gets_no_reply() {
    let mut pair = Pair::new(1, [config(false); 2]);
    let known = &pair.sides[CALLER].pairing;
    let addresses = [known.peer_address(), known.local_address()].map(u16::to_le_bytes);
    let mut rng = Rng::new([9; 32]);
    pair.sides[CALLER].pairing = Pairing::generate(&mut rng).0;
    pair.reboot(CALLER, &mut rng);
    pair.path = Box::new(move |_, _, frame| {
        *frame = forge(frame, |f| f[5..MAC_HEADER_BYTES].copy_from_slice(addresses.as_flattened()));
        vec![ms(1)]
    });
    pair.dial(Settings::default());
    pair.run_for(ms(11_000));

    assert_eq!(pair.sides[CALLER].end(), Some(End::NoReply));
    assert!(pair.sent.iter().all(|sent| sent.side == CALLER));
    assert_eq!(pair.sides[LISTENER].node.status().dropped.forged as usize, pair.sent.len());
}

#[test]
fn a_recorded_call_played_back_rings_no_bell_and_opens_no_microphone() {
    let mut pair = connected(patient());
    pair.sides[CALLER].node.hang_up();
    pair.run_for(ms(1_000));
    let listener = &mut pair.sides[LISTENER];
    (listener.events, listener.microphone_frames) = (vec![], 0);

    for sent in std::mem::take(&mut pair.sent) {
        let _ = pair.deliver(LISTENER, &sent.frame);
        pair.run_for(ms(5));
    }
    let listener = &pair.sides[LISTENER];
    assert_eq!(listener.node.state(), State::Listening);
    assert!(listener.events.is_empty() && listener.microphone_frames == 0);
}

#[test]
fn a_call_sounds_the_same_beside_ten_thousand_junk_frames_a_second() {
    let [quiet, flooded] = [0, 10].map(|junk_each_ms| {
        let mut pair = connected(patient());
        pair.sides[CALLER].microphone = vowel(16_000).into();
        let mut dice = fastrand::Rng::with_seed(1);
        let models: Vec<_> = pair.sent.iter().filter(|s| s.side == CALLER).cloned().collect();
        for _ in 0..1_000 {
            pair.run_for(ms(1));
            for _ in 0..junk_each_ms {
                let junk = forge(&dice.choice(&models).unwrap().frame, |frame| {
                    let from = dice.usize(MAC_HEADER_BYTES..frame.len() - 8);
                    dice.fill(&mut frame[from..]);
                });
                assert!(matches!(pair.deliver(LISTENER, &junk), Err(Dropped::Refused(_))));
            }
        }
        std::mem::take(&mut pair.sides[LISTENER].recording)
    });
    assert!(quiet.len() > 16_000 && quiet == flooded);
}

#[test]
fn consent_to_a_one_way_call_does_not_open_the_microphone_to_a_two_way_one() {
    let mut pair = Pair::new(1, [patient(), Config { auto_answer: false, ..patient() }]);
    pair.dial(Settings { one_way: true, ..Settings::default() });
    pair.run_for(ms(100));
    pair.sides[LISTENER].node.answer();
    pair.run_for(ms(500));
    assert!(matches!(pair.sides[LISTENER].events.last(), Some(Event::Connected { .. })));

    pair.restart(CALLER);
    pair.call_from(CALLER, Settings::default());
    pair.run_for(ms(500));
    assert_eq!(pair.sides[LISTENER].microphone_frames, 0);
}
