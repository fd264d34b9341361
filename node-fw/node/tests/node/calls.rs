//! Making, keeping and ending calls.

use gaussip_crypto::Refusal;
use gaussip_node::{Config, End, Event, Settings, State};
use gaussip_rbf::{ClassicShape, Profile};

use crate::pair::{CALLER, LISTENER, Pair, config, ms, snr_db, vowel};

fn ringing_pair() -> Pair {
    let mut pair = Pair::new(1, [config(false), Config { auto_answer: false, ..config(false) }]);
    pair.dial(Settings::default());
    pair.run_for(ms(5_000));
    pair
}

#[test]
fn a_recording_is_aligned_with_the_callers_audio_and_as_long() {
    for (samples, recording) in
        [(1, true), (159, true), (160, false), (8_121, true), (8_121, false)]
    {
        let mut pair = Pair::new(1, [config(recording); 2]);
        pair.sides[CALLER].microphone = vowel(samples).into();
        pair.sides[CALLER].hangs_up_after_audio = true;
        pair.dial(Settings::default());
        pair.run_for(ms(700));

        let [caller, listener] = &pair.sides;
        assert_eq!((caller.end(), listener.end()), (Some(End::HungUp), Some(End::PeerHungUp)));
        assert_eq!(listener.recording.len(), samples);
        assert!(samples == 1 || snr_db(&vowel(samples), &listener.recording) > 15.0);
        assert_eq!(listener.node.state(), State::Listening);
    }
}

#[test]
fn no_microphone_opens_until_the_call_is_answered() {
    let mut pair = ringing_pair();
    assert!(matches!(pair.sides[LISTENER].events[..], [Event::Ringing { peer: 0, .. }]));
    assert!(matches!(pair.sides[CALLER].events[..], [Event::PeerRinging]));
    assert!(pair.sides.iter().all(|side| side.microphone_frames == 0));

    pair.sides[LISTENER].node.answer();
    pair.run_for(ms(350));
    assert!(pair.sides.iter().all(|side| side.microphone_frames > 0 && !side.played.is_empty()));
}

#[test]
fn a_call_can_be_declined_missed_or_left_to_ring() {
    let mut pair = ringing_pair();
    pair.sides[LISTENER].node.decline();
    pair.run_for(ms(350));
    assert_eq!(pair.sides[CALLER].end(), Some(End::Declined));

    let mut pair = ringing_pair();
    pair.sides[CALLER].node.hang_up();
    pair.run_for(ms(3_100));
    assert!(matches!(pair.sides[LISTENER].events[..], [Event::Ringing { .. }, Event::Missed]));

    let mut pair = ringing_pair();
    pair.run_for(ms(56_000));
    assert_eq!(pair.sides[CALLER].end(), Some(End::Unanswered));
}

#[test]
fn a_call_to_nobody_times_out_and_so_does_a_silent_peer() {
    let mut pair = Pair::new(1, [config(false); 2]);
    pair.path = Box::new(|_, _, _| vec![]);
    pair.dial(Settings::default());
    pair.run_for(ms(11_000));
    assert_eq!(pair.sides[CALLER].end(), Some(End::NoReply));

    let mut pair = Pair::new(1, [config(false); 2]);
    pair.path = Box::new(|_, now, _| if now < ms(2_000) { vec![ms(1)] } else { vec![] });
    pair.dial(Settings::default());
    pair.run_for(ms(33_000));
    assert_eq!(pair.sides.each_ref().map(|side| side.end()), [Some(End::Silence); 2]);
}

#[test]
fn a_node_that_is_not_listening_is_busy() {
    let mut pair = Pair::new(1, [config(false); 2]);
    pair.sides[CALLER].node.call(pair.now, 0, Settings::default().plan().unwrap());
    pair.run_for(ms(100));
    assert_eq!(pair.sides[CALLER].end(), Some(End::Refused(Refusal::Busy)));
}

#[test]
fn sound_is_back_within_two_seconds_of_either_restart() {
    for side in [CALLER, LISTENER] {
        let mut pair = Pair::new(1, [config(false); 2]);
        pair.dial(Settings::default());
        pair.run_for(ms(3_000));
        pair.restart(side);
        pair.dial(Settings::default());
        pair.run_for(ms(1_700));

        let before = pair.sides.each_ref().map(|side| side.call().heard.received);
        pair.run_for(ms(300));
        for (side, before) in pair.sides.iter().zip(before) {
            assert!(side.call().heard.received >= before + 29);
            assert!(side.end().is_none());
        }
    }
}

#[test]
fn a_probe_measures_loss_each_way_and_the_round_trip_without_ringing() {
    let mut pair = Pair::new(1, [Config { auto_answer: false, ..config(false) }; 2]);
    let mut random = fastrand::Rng::with_seed(1);
    pair.path = Box::new(
        move |from, _, _| {
            if random.f32() < [0.3, 0.1][from] { vec![] } else { vec![ms(15)] }
        },
    );
    pair.dial(Settings { probe: true, ..Settings::default() });
    pair.run_for(ms(20_000));

    let call = pair.sides[CALLER].call();
    let share = |lost: u32, all: u32| lost as f32 / all as f32;
    assert!((share(call.lost_by_peer, call.sent) - 0.3).abs() < 0.03);
    assert!((share(call.heard.lost, call.heard.lost + call.heard.packets) - 0.1).abs() < 0.03);
    assert!(call.round_trip.unwrap().abs_diff(ms(30)) < ms(1));
    assert!(pair.sides.iter().all(|side| side.microphone_frames == 0 && side.played.is_empty()));
    assert!(matches!(pair.sides[LISTENER].events[..], [Event::Connected { .. }]));
}

#[test]
fn both_ends_count_the_losses_of_a_long_outage_alike() {
    for length in [2_300, 3_000, 9_000] {
        let mut pair = Pair::new(1, [config(false); 2]);
        pair.path = Box::new(move |_, now, _| {
            if (ms(2_000)..ms(2_000 + length)).contains(&now) { vec![] } else { vec![ms(1)] }
        });
        pair.dial(Settings::default());
        pair.run_for(ms(4_000 + length));

        let [caller, listener] = pair.sides.each_ref().map(|side| side.call());
        assert!(u64::from(listener.heard.lost) >= length / 10);
        assert_eq!(caller.lost_by_peer, listener.heard.lost);
        assert_eq!(listener.lost_by_peer, caller.heard.lost);
    }
}

#[test]
fn a_calls_counts_go_on_when_its_peer_restarts() {
    for (restarting, staying) in [(CALLER, LISTENER), (LISTENER, CALLER)] {
        let mut pair = Pair::new(1, [config(false); 2]);
        pair.dial(Settings::default());
        pair.run_for(ms(5_000));
        pair.restart(restarting);
        pair.dial(Settings::default());
        pair.run_for(ms(4_000));

        let [fresh, whole] = [restarting, staying].map(|side| pair.sides[side].call());
        assert!(fresh.sent > 200 && whole.sent > 880);
        assert!(whole.heard.received > fresh.sent + 480, "{whole:?}");
    }
}

#[test]
fn one_way_calls_leave_the_listeners_microphone_closed() {
    let classic = Profile::Classic(ClassicShape::PUBLISHED);
    for (profile, one_way) in [(Profile::Speech, true), (classic, false)] {
        let mut pair = Pair::new(1, [config(true); 2]);
        pair.sides[CALLER].microphone = vowel(9_000).into();
        pair.sides[CALLER].hangs_up_after_audio = true;
        pair.dial(Settings { profile, one_way, ..Settings::default() });
        pair.run_for(ms(1_500));

        let [caller, listener] = &pair.sides;
        assert_eq!((listener.microphone_frames, listener.recording.len()), (0, 9_000));
        assert_eq!((caller.end(), listener.end()), (Some(End::HungUp), Some(End::PeerHungUp)));
        assert_eq!(caller.call().heard.lost, 0);
    }
}

#[test]
fn a_call_ends_after_a_year_before_its_positions_wrap() {
    let mut pair = Pair::new(1, [Config { silence_timeout: None, ..config(false) }; 2]);
    pair.dial(Settings::default());
    pair.run_for(ms(500));
    pair.now += ms(365 * 24 * 3_600_000 - 10_000);
    pair.run_for(ms(4_000));
    let before = pair.sides[LISTENER].call().heard.received;
    pair.run_for(ms(1_000));
    assert!(pair.sides[LISTENER].call().heard.received >= before + 99);

    pair.run_for(ms(8_000));
    assert!(pair.sides.iter().all(|side| side.end().is_some()));
    assert!(pair.sides.iter().any(|side| side.end() == Some(End::TooLong)));
}
