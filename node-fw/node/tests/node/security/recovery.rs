//! The link comes back after restarts, collisions and loss at the worst moments.

use std::time::Duration;

use gaussip_crypto::{DataHeader, Rng};
use gaussip_node::{Event, Settings, State};
use gaussip_proto::Outcome;

use super::{audio_returns, connected, data_header, patient, suspend};
use crate::pair::{CALLER, LISTENER, Pair, ms};

#[test]
fn audio_returns_within_two_seconds_of_a_reboot_at_any_step() {
    let mut rng = Rng::new([9; 32]);
    // The four handshake frames take a millisecond each. At 15 ms the first packet is under way.
    for elapsed_us in [500, 1_500, 2_500, 3_500, 4_500, 16_000, 20_000, 300_000] {
        for sides in [&[CALLER][..], &[LISTENER], &[CALLER, LISTENER]] {
            let mut pair = Pair::new(1, [patient(); 2]);
            pair.dial(Settings::default());
            pair.run_for(Duration::from_micros(elapsed_us));
            sides.iter().for_each(|&side| pair.reboot(side, &mut rng));
            pair.sides[LISTENER].node.listen();
            if sides.contains(&CALLER) {
                pair.call_from(CALLER, Settings::default());
            }
            assert!(audio_returns(&mut pair, ms(2_000)), "{sides:?} after {elapsed_us} µs");
        }
    }
}

#[test]
fn nodes_that_call_and_lose_their_keys_on_the_same_tick_settle_on_one_epoch() {
    for seed in 0..4 {
        let mut pair = Pair::new(seed, [patient(); 2]);
        for side in [CALLER, LISTENER] {
            pair.call_from(side, Settings::default());
        }
        for age in [Duration::ZERO, Duration::from_secs(601)] {
            suspend(&mut pair, age);
            pair.sent.clear();
            assert!(audio_returns(&mut pair, ms(200)), "seed {seed} at {age:?}");
            pair.run_for(ms(1_500));

            let packets: Vec<_> = pair.sent.iter().filter_map(|s| data_header(&s.frame)).collect();
            assert!(packets.iter().all(|header| header.epoch == packets[0].epoch));
            assert!(pair.sent.len() - packets.len() <= 5, "one handshake, and the loser's HELLO");
        }
        for side in &pair.sides {
            let role = |event: &Event| match event {
                Event::Connected { is_caller, .. } => Some(*is_caller),
                _ => None,
            };
            let roles: Vec<_> = side.events.iter().filter_map(role).collect();
            assert_eq!(roles, [side.pairing.has_lower_key()]);
        }
    }
}

#[test]
fn losing_the_first_packets_of_each_epoch_loses_no_others() {
    let mut pair = Pair::new(1, [patient(); 2]);
    let is_early = |header: DataHeader| header.counter < 40;
    pair.path =
        Box::new(
            move |_, _, frame| {
                if data_header(frame).is_some_and(is_early) { vec![] } else { vec![ms(1)] }
            },
        );
    pair.dial(Settings::default());
    pair.run_for(ms(1_500));
    suspend(&mut pair, Duration::from_secs(120));
    pair.run_for(ms(2_500));

    assert!(audio_returns(&mut pair, ms(50)));
    for side in &pair.sides {
        assert_eq!(side.call().rekeys, 1);
        let dropped = side.node.status().dropped;
        assert_eq!((dropped.forged, dropped.replayed, dropped.no_key), (0, 0, 0));
    }
}

#[test]
fn loss_and_reordering_across_a_rekey_and_the_wrap_of_the_position_drop_nothing_that_arrives() {
    let mut pair = connected(patient());
    for _ in 0..3 {
        suspend(&mut pair, Duration::from_secs(108));
        pair.run_for(ms(600));
    }
    // 326 s in, the position wraps in under 2 s. The second suspension made the last rekey.
    let mut dice = fastrand::Rng::with_seed(1);
    pair.path =
        Box::new(move |_, _, _| Vec::from_iter((dice.f32() > 0.1).then(|| ms(dice.u64(1..25)))));
    for side in &mut pair.sides {
        side.played.clear();
    }
    pair.run_for(ms(16_000));

    for side in &pair.sides {
        assert_eq!((side.node.state(), side.call().rekeys), (State::Connected, 2));
        assert_eq!(side.node.status().dropped.forged + side.node.status().dropped.no_key, 0);
        let positions: Vec<_> = side.played.iter().filter_map(|p| Some(p.position?.0)).collect();
        assert!(positions.is_sorted_by(|a, b| a < b));
        assert!(positions[0] < 32_700 && positions[positions.len() - 1] > 34_000);
        let concealed = side.played.iter().filter(|played| played.outcome == Outcome::Concealed);
        assert!(concealed.count() < positions.len() / 20);
    }
}
