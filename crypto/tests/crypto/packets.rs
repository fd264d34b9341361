use gaussip_crypto::*;

use crate::support::*;

#[test]
fn every_damaged_packet_is_dropped_and_moves_nothing() {
    for config in [Config::default(), PLAINTEXT] {
        let mut link = Link::connected(config);
        let packet = link.caller.seal();
        assert_eq!(packet[3..].starts_with(BODY), config.secrecy == Secrecy::Plaintext);
        for bad in damaged(&packet) {
            assert!(link.listener.open(&bad).is_err(), "{bad:02x?}");
        }
        assert_eq!(link.listener.open(&packet), Ok(true));
    }
}

#[test]
fn a_packet_is_valid_only_on_its_route_and_in_its_direction() {
    let mut link = Link::connected(Config::default());
    link.caller.seal();
    let mut packet = link.caller.seal();
    assert_eq!(link.caller.open(&packet), Err(Dropped::BadTag));
    let End { session, now, .. } = &mut link.listener;
    for route in [
        Route { source: 1, ..ROUTE },
        Route { destination: 1, ..ROUTE },
        Route { channel: 11, ..ROUTE },
    ] {
        assert_eq!(session.open(*now, route, &mut packet).unwrap_err(), Dropped::BadTag);
    }
    assert_eq!(session.open(*now, ROUTE, &mut packet).unwrap().body, BODY);
}

#[test]
fn plaintext_packets_never_pass_a_sealed_session() {
    let packet = Link::connected(PLAINTEXT).caller.seal();
    let mut link = Link::connected(Config::default());
    assert_eq!(link.listener.open(&packet), Err(Dropped::WrongSecrecy));
}

#[test]
fn the_window_takes_each_of_128_counters_once() {
    let mut link = Link::connected(Config::default());
    let packets: Vec<_> = (0..200).map(|_| link.caller.seal()).collect();
    assert_eq!(link.listener.open(&packets[199]), Ok(true));
    assert_eq!(link.listener.open(&packets[199]), Err(Dropped::Replay));
    assert_eq!(link.listener.open(&packets[71]), Err(Dropped::TooOld));
    for packet in &packets[72..199] {
        assert_eq!(link.listener.open(packet), Ok(false));
        assert_eq!(link.listener.open(packet), Err(Dropped::Replay));
    }
}

#[test]
fn impossible_lengths_are_not_sealed() {
    let End { session, now, .. } = &mut Link::connected(PLAINTEXT).caller;
    for length in 0..200 {
        let expected = if (19..=116).contains(&length) { Ok(()) } else { Err(SealError::Length) };
        assert_eq!(session.seal(*now, ROUTE, &mut vec![0; length]), expected);
    }
}

#[test]
fn logged_keys_open_the_packets_and_are_logged_only_on_request() {
    assert!(Link::connected(Config::default()).caller.key_log().is_empty());

    let mut link = Link::new(LOGGED);
    let Ok(Header::Init { ephemeral, .. }) = Header::parse(&link.handshake()) else { panic!() };
    let lines = |end: &End| end.key_log().iter().map(ToString::to_string).collect::<Vec<_>>();
    let log = lines(&link.caller);
    assert_eq!(log, lines(&link.listener));
    link.exchange();

    let senders = [("INITIATOR_KEY", link.caller), ("RESPONDER_KEY", link.listener)];
    for (index, (label, mut sender)) in senders.into_iter().enumerate() {
        assert!(log[index].starts_with(&format!("{label} {ephemeral} ")));
        let key = |index: usize| log[index].parse::<KeyLogEntry>().unwrap().key;
        let mut packet = sender.seal();
        assert_eq!(key(1 - index).open(ROUTE, &mut packet), Err(Dropped::BadTag));
        assert_eq!(key(index).open(ROUTE, &mut packet), Ok(BODY));
    }
}
