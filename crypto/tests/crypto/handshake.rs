use gaussip_crypto::*;

use crate::support::*;

#[test]
fn offer_and_answer_cross_and_the_listener_waits_for_a_packet() {
    let mut link = Link::new(Config::default());
    link.handshake();
    assert!(matches!(&link.listener.events[..], [Event::Offer(offer)] if offer == OFFER));
    assert!(matches!(
        &link.caller.events[..],
        [Event::Answer(answer), Event::Confirmed(Origin::Handshake)] if answer == ANSWER
    ));
    assert_eq!(link.caller.session.request(), None);
    assert_eq!(link.listener.try_seal(), Err(SealError::NoKey));
    link.exchange();
    assert_eq!(link.listener.confirmations(), [Origin::Handshake]);
}

#[test]
fn every_damaged_handshake_frame_is_dropped_before_any_work() {
    let Link { caller, listener } = &mut Link::new(Config::default());
    let mut next = caller.session.request();
    let (mut receiver, mut sender) = (listener, caller);
    let mut kinds = vec![];
    while let Some(frame) = next {
        let before = (receiver.jobs, receiver.events.len());
        for bad in damaged(&frame) {
            assert!(receiver.handle(&bad).is_err(), "{bad:02x?}");
        }
        assert_eq!((receiver.jobs, receiver.events.len()), before);
        kinds.push(frame[0]);
        next = receiver.handle(&frame).unwrap();
        std::mem::swap(&mut receiver, &mut sender);
    }
    assert_eq!(kinds, [0x10, 0x11, 0x12, 0x13]);
    assert_eq!(sender.confirmations(), [Origin::Handshake]);
}

#[test]
fn neither_a_stranger_nor_a_reflection_gets_a_reply() {
    let mut link = Link::new(Config::default());
    let (stranger, _) = Pairing::generate(&mut rng(9));
    for pairing in [stranger, link.listener.pairing.clone()] {
        let hello = End::caller(Config::default(), &pairing, 3).session.request().unwrap();
        assert_eq!(link.listener.handle(&hello), Err(Dropped::BadMac));
    }
}

#[test]
fn a_secrecy_mismatch_is_refused_either_way_round() {
    let (a, b) = Pairing::generate(&mut rng(0));
    for [calling, listening] in [[PLAINTEXT, Config::default()], [Config::default(), PLAINTEXT]] {
        let mut caller = End::caller(calling, &a, 1);
        let hello = caller.session.request().unwrap();
        assert_eq!(caller.handle(&End::listener(listening, &b, 2).reply(&hello)), Ok(None));
        assert!(matches!(caller.events[..], [Event::Refused(Refusal::Secrecy)]));
        assert_eq!((caller.session.request(), caller.jobs), (Some(hello), 0));
    }
}

#[test]
fn a_busy_listener_says_so_and_takes_the_call_later() {
    let mut link = Link::new(Config::default());
    let End { session, pairing, now, .. } = &mut link.listener;
    let hello = link.caller.session.request().unwrap();
    let refusal = session.handle_frame(*now, pairing, &hello, Availability::Busy).unwrap().unwrap();
    assert_eq!(link.caller.handle(&refusal), Ok(None));
    assert!(matches!(link.caller.events[..], [Event::Refused(Refusal::Busy)]));
    link.handshake();
    link.exchange();
}

#[test]
fn another_peer_cannot_take_over_a_call() {
    let mut link = Link::new(Config::default());
    let (theirs, ours) = Pairing::generate(&mut rng(9));
    let mut other = End::caller(Config::default(), &theirs, 3);
    let hello = other.session.request().unwrap();
    let give = |listener: &mut End, frame: &[u8]| {
        listener.session.handle_frame(listener.now, &ours, frame, free())
    };
    link.handshake();
    let init = other.reply(&give(&mut link.listener, &hello).unwrap().unwrap());
    link.exchange();

    assert_eq!(give(&mut link.listener, &init), Err(Dropped::Busy));
    let refusal = Header::parse(&give(&mut link.listener, &hello).unwrap().unwrap());
    assert!(matches!(refusal, Ok(Header::Challenge { refusal: Some(Refusal::Busy), .. })));
    link.exchange();
}

#[test]
fn unconfirmed_keys_do_not_pass_for_those_of_a_later_caller() {
    let mut link = Link::new(Config::default());
    link.handshake();
    let first_callers = link.caller.seal();
    let (theirs, ours) = Pairing::generate(&mut rng(9));
    link.caller = End::caller(Config::default(), &theirs, 3);
    let init = {
        link.listener.pairing = ours.clone();
        link.init()
    };
    link.listener.session.handle_frame(link.listener.now, &ours, &init, free()).unwrap();
    assert_eq!(link.listener.open(&first_callers), Err(Dropped::NoKey));
}

#[test]
fn a_repeated_init_gets_the_same_response_and_an_older_one_none() {
    let mut link = Link::new(Config::default());
    let init = link.handshake();
    assert_eq!(link.listener.reply(&init), link.listener.reply(&init));
    assert_eq!(link.listener.jobs, 1);

    link.caller.session.start_over();
    link.handshake();
    assert_eq!(link.listener.handle(&init), Err(Dropped::StaleChallenge));
    let mut restarted = End::listener(Config::default(), &link.listener.pairing, 3);
    assert_eq!(restarted.handle(&init), Err(Dropped::StaleChallenge));
}

#[test]
fn replayed_hellos_get_fifty_replies_a_second() {
    let mut link = Link::new(Config::default());
    let hello = link.caller.session.request().unwrap();
    let replies = (0..10_000).filter(|_| {
        link.wait(0.001);
        link.listener.handle(&hello).is_ok()
    });
    assert!((500..=506).contains(&replies.count()));
}

#[test]
fn a_restarted_caller_is_let_in_and_its_old_stream_ends_only_then() {
    let mut link = Link::connected(Config::default());
    let old = [link.caller.seal(), link.caller.seal()];
    link.caller = End::caller(Config::default(), &link.caller.pairing, 3);
    link.handshake();
    assert!(link.listener.open(&old[0]).is_ok());
    link.exchange();
    assert_eq!(link.listener.open(&old[1]), Err(Dropped::NoKey));
    assert_eq!(link.listener.confirmations(), [Origin::Handshake; 2]);
}

#[test]
fn a_caller_keeps_its_keys_while_it_starts_over() {
    let mut link = Link::connected(Config::default());
    link.caller.session.start_over();
    let init = link.init();
    let response = link.listener.reply(&init);
    link.exchange();
    link.caller.session.stop_handshake();
    assert_eq!(link.caller.handle(&response), Err(Dropped::Unexpected));
    link.exchange();
}

#[test]
fn a_first_packet_that_is_held_back_for_ten_seconds_confirms_nothing() {
    let mut link = Link::new(Config::default());
    link.handshake();
    let held = link.caller.seal();
    link.wait(10.0);
    assert_eq!(link.listener.open(&held), Err(Dropped::NoKey));
}

#[test]
fn keys_that_were_never_confirmed_are_wiped_even_if_no_frame_follows() {
    let mut link = Link::new(Config::default());
    link.handshake();
    link.listener.session.handle_timeout(std::time::Duration::from_secs(10));
    // The packet comes at time zero, so it would open if the keys were still held.
    assert_eq!(link.listener.open(&link.caller.seal()), Err(Dropped::NoKey));
}

#[test]
fn a_stale_result_is_ignored() {
    let mut link = Link::new(Config::default());
    let challenge = link.listener.reply(&link.caller.session.request().unwrap());
    let End { session, pairing, now, .. } = &mut link.caller;
    session.handle_frame(*now, pairing, &challenge, free()).unwrap();
    assert_eq!(session.request(), None);
    let job = session.poll_job().unwrap();
    let done = std::thread::spawn(|| job.run()).join().unwrap();
    session.start_over();
    assert_eq!(session.handle_done(*now, done), None);
    link.handshake();
    link.exchange();
}

/// Two callers; the one with the lower key is `caller`.
fn both_calling() -> Link {
    let mut pairings = <[Pairing; 2]>::from(Pairing::generate(&mut rng(0)));
    pairings.sort_by_key(|pairing| !pairing.has_lower_key());
    let end = |index: usize| End::caller(Config::default(), &pairings[index], index as u64 + 1);
    Link { caller: end(0), listener: end(1) }
}

#[test]
fn when_both_call_the_lower_key_stays_the_caller() {
    let mut link = both_calling();
    let hello = link.listener.session.request().unwrap();
    assert_eq!(link.caller.handle(&hello), Err(Dropped::Unexpected));
    link.handshake();
    assert!(link.listener.session.is_caller(), "an INIT may have been held back");
    link.exchange();
    assert!(link.caller.session.is_caller() && !link.listener.session.is_caller());
    assert_eq!(link.listener.session.request(), None);
}

#[test]
fn an_init_held_back_since_both_called_is_stale() {
    let mut link = both_calling();
    let held = link.init();
    let listener = End::listener(Config::default(), &link.caller.pairing, 3);
    let mut link = Link { caller: link.listener, listener };
    link.handshake();
    assert_eq!(link.caller.handle(&held), Err(Dropped::StaleChallenge));
}
