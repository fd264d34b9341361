use std::collections::HashSet;

use gaussip_crypto::*;
use proptest::collection::vec;
use proptest::prelude::{ProptestConfig, any};
use proptest::test_runner::RngSeed;
use proptest::{prop_assert, prop_assert_eq, prop_assert_ne, prop_oneof, proptest};

use crate::support::*;

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn junk_is_dropped(kind in 0x0Fu8..0x31, rest in vec(any::<u8>(), 0..140)) {
        let frame = [&[kind], &rest[..]].concat();
        let mut link = Link::new(Config::default());
        prop_assert!(link.listener.handle(&frame).is_err() && link.caller.handle(&frame).is_err());
        prop_assert!(link.listener.open(&frame).is_err());
    }

    #[test]
    fn the_window_agrees_with_a_set(start: u16, steps in vec(-140i16..140, 0..300)) {
        let (mut window, mut seen, mut counter) = (ReplayWindow::default(), HashSet::new(), start);
        for step in steps {
            counter = counter.saturating_add_signed(step);
            let highest = seen.iter().copied().max().unwrap_or(0u16);
            let is_new = highest.saturating_sub(counter) < 128 && seen.insert(counter);
            prop_assert_eq!(window.check(counter).is_ok(), is_new);
            if is_new {
                prop_assert_eq!(window.accept(counter), counter >= highest);
            }
        }
    }

    #[test]
    fn key_log_lines_round_trip(line in "(INITIATOR|RESPONDER)_KEY [0-9a-f]{64} [0-9a-f]{64}") {
        let spaced = line.replace(' ', " \t");
        for saved in [format!("\u{feff}{line}\r\n"), line.to_uppercase(), spaced + " # note"] {
            prop_assert_eq!(&saved.parse::<KeyLogEntry>().unwrap().to_string(), &line);
        }
        for length in 0..line.len() {
            prop_assert!(line[..length].parse::<KeyLogEntry>().is_err());
        }
    }

    #[test]
    fn both_ends_agree_on_addresses_that_are_distinct_and_not_reserved(
        low in prop_oneof![0xFFFC..=0xFFFFu16, 0..3u16, any::<u16>()],
        high in prop_oneof![0xFFFC..=0xFFFFu16, 0..3u16, any::<u16>()],
    ) {
        let key = |first, number: u16| [&[first], &number.to_le_bytes()[..], &[0; 29]].concat();
        let end = |own: &[u8], peer: &[u8]| -> Pairing {
            postcard::from_bytes(&[&[0; 32], own, peer, &[0; 64]].concat()).unwrap()
        };
        let (a, b) = (end(&key(0, low), &key(1, high)), end(&key(1, high), &key(0, low)));
        prop_assert_eq!((a.local_address(), a.peer_address()), (b.peer_address(), b.local_address()));
        prop_assert_ne!(a.local_address(), a.peer_address());
        prop_assert!(a.local_address().max(a.peer_address()) < 0xFFFE);
        prop_assert_eq!(a.fingerprint(), b.fingerprint());
    }
}

#[test]
fn other_lines_of_a_key_log_differ_from_damaged_ones() {
    let error = |line: &str| line.parse::<KeyLogEntry>().unwrap_err();
    for line in ["", "  \r", "# INITIATOR_KEY", "CLIENT_RANDOM 00 11"] {
        assert_eq!(error(line), KeyLogError::OtherLine);
    }
    assert_eq!(error("INITIATOR_KEY 00 é"), KeyLogError::Malformed);
}

#[test]
fn secrets_do_not_print() {
    let link = Link::connected(LOGGED);
    let printed = format!("{:?} {:?} {:?}", link.caller.pairing, link.caller.events, rng(0));
    assert_eq!(printed.matches("<secret>").count(), 3 + 2 + 1);
}

#[test]
fn the_generator_is_chacha20_with_its_first_32_bytes_as_the_next_key() {
    // RFC 8439, appendix A.1, first vector: the keystream of the zero key.
    let next_key = hex::decode("76b8e0ada0f13d90405d6ae55386bd28bdd219b8a08ded1aa836efcc8b770dc7");
    let mut zero = Rng::new([0; 32]);
    assert_eq!(hex::encode(zero.bytes::<8>()), "da41597c5157488d");
    let mut next = Rng::new(next_key.unwrap().try_into().unwrap());
    assert_eq!(zero.bytes::<16>(), next.bytes());
    next.mix(b"");
    assert_ne!(zero.bytes::<16>(), next.bytes());
}
