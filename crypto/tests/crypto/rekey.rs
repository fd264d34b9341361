use gaussip_crypto::*;

use crate::support::*;

#[test]
fn only_the_caller_starts_a_rekey_and_only_after_two_minutes() {
    let mut link = Link::connected(Config::default());
    link.wait(119.9);
    link.exchange();
    assert_eq!(link.caller.session.rekey_message(), None);
    link.wait(0.1);
    link.exchange();
    assert!(link.caller.session.rekey_message().is_some());
    assert_eq!(link.listener.session.rekey_message(), None);
}

#[test]
fn no_packet_is_lost_across_a_rekey_and_the_old_keys_end_two_seconds_later() {
    let mut link = Link::connected(Config::default());
    link.wait(120.0);
    let old = [link.caller.seal(), link.caller.seal()];
    link.rekey();
    link.wait(10.0);
    assert_eq!(link.caller.open(&link.listener.seal()), Ok(true), "the listener has not moved");
    link.exchange();
    for end in [&link.caller, &link.listener] {
        assert_eq!(end.confirmations(), [Origin::Handshake, Origin::Rekey]);
        assert_eq!(end.session.rekey_message(), None);
    }
    link.wait(1.9);
    assert_eq!(link.listener.open(&old[0]), Ok(false));
    link.wait(0.1);
    assert_eq!(link.listener.open(&old[1]), Err(Dropped::NoKey));
}

#[test]
fn stale_messages_do_no_harm_even_when_epoch_ids_come_round() {
    let mut link = Link::connected(LOGGED);
    let mut earlier: Vec<Vec<u8>> = vec![];
    for _ in 0..20 {
        link.wait(120.0);
        link.exchange();
        for message in &earlier {
            link.caller.hand_in_rekey(message);
            link.listener.hand_in_rekey(message);
        }
        let [request, reply] = link.rekey();
        assert_ne!(earlier.last().map(|last| last[0] & 7), Some(request[0] & 7));
        link.listener.hand_in_rekey(&request);
        assert_eq!(link.listener.session.rekey_message(), Some(&reply[..]));
        earlier.extend([request, reply]);
    }
    link.exchange();
    assert_eq!(link.listener.key_log().len(), 2 * 21);
}

#[test]
fn every_damaged_rekey_message_is_ignored() {
    let mut link = Link::connected(Config::default());
    link.wait(120.0);
    link.exchange();
    let request = link.caller.session.rekey_message().unwrap().to_vec();
    damaged(&request).iter().for_each(|bad| link.listener.hand_in_rekey(bad));
    assert_eq!(link.listener.session.rekey_message(), None);

    link.listener.hand_in_rekey(&request);
    let reply = link.listener.session.rekey_message().unwrap().to_vec();
    damaged(&reply).iter().for_each(|bad| link.caller.hand_in_rekey(bad));
    assert_eq!(link.caller.confirmations(), [Origin::Handshake]);
    link.caller.hand_in_rekey(&reply);
    link.exchange();
    assert_eq!(link.listener.confirmations(), [Origin::Handshake, Origin::Rekey]);
}

#[test]
fn a_delayed_init_does_not_evict_the_keys_of_a_rekey() {
    let mut link = Link::connected(Config::default());
    link.caller.session.start_over();
    let delayed = link.init();
    link.caller.session.stop_handshake();
    link.wait(120.0);
    link.rekey();
    link.listener.reply(&delayed);
    link.exchange();
    assert_eq!(link.listener.confirmations(), [Origin::Handshake, Origin::Rekey]);
}

#[test]
fn a_worn_counter_in_either_direction_starts_a_rekey() {
    for caller_sends in [true, false] {
        let mut link = Link::connected(Config::default());
        for _ in 0..32_766 {
            if caller_sends { &mut link.caller } else { &mut link.listener }.seal();
        }
        link.exchange();
        assert_eq!(link.caller.session.rekey_message(), None);
        link.exchange();
        link.caller.seal();
        assert!(link.caller.session.rekey_message().is_some());
    }
}

#[test]
fn with_no_rekey_the_sender_stops_before_its_counter_wraps() {
    let mut link = Link::new(Config::default());
    link.handshake();
    let packets = std::iter::from_fn(|| link.caller.try_seal().ok());
    let counters = packets.map(|packet| DataHeader::parse(&packet).unwrap().counter);
    assert!(counters.take(70_000).eq(0..=u16::MAX));
}

#[test]
fn with_no_rekey_the_keys_end_after_ten_minutes() {
    let mut link = Link::connected(Config::default());
    link.wait(599.0);
    link.exchange();
    let late = link.caller.seal();
    link.wait(1.0);
    assert_eq!(link.caller.try_seal(), Err(SealError::NoKey));
    assert_eq!(link.listener.open(&late), Err(Dropped::NoKey));
    link.caller.session.start_over();
    link.handshake();
    link.exchange();
}
