//! Finding each other, and keeping to the slots.

use gaussip_mrf24j40::model::{Quirks, Setup};
use gaussip_node::{End, Event, Settings, State, Voice};
use gaussip_rbf::{ClassicShape, Profile};
use gaussip_sim::PairSetup;

use crate::support::*;

#[test]
fn nodes_find_each_other_within_half_a_second_from_any_order_and_phase() {
    for seed in 0..120 {
        let mut world = idle(seed, drifting(seed, 100.0));
        let [caller, listener] = &mut world.pairs[0];
        match seed % 2 {
            0 => listener.node.listen(),
            _ => caller.node.call(caller.now(), 0, Settings::default().plan().unwrap()),
        }
        world.run_for(ms(seed * 7) + ms(1) / 13 * seed as u32);
        let [caller, listener] = &mut world.pairs[0];
        match seed % 2 {
            0 => caller.node.call(caller.now(), 0, Settings::default().plan().unwrap()),
            _ => listener.node.listen(),
        }
        world.run_for(ms(500));
        assert!(world.pairs[0].iter().all(|board| call(board).heard.received > 0), "seed {seed}");
        world.air.assert_no_violations();
    }
}

#[test]
fn two_nodes_that_call_each_other_hold_one_call() {
    for seed in 0..20 {
        let mut world = idle(seed, drifting(seed, 0.0));
        for side in [CALLER, LISTENER] {
            let board = &mut world.pairs[0][side];
            board.node.call(board.now(), 0, Settings::default().plan().unwrap());
            world.run_for(ms(seed * 3));
        }
        world.run_for(ms(1_500));
        assert_clean(&mut world, seed);
    }
}

#[test]
fn the_slots_hold_through_drift_loss_and_a_fade() {
    for (seed, ppm) in [(1, 100.0), (2, -100.0), (3, 1_000.0), (4, -1_000.0)] {
        let mut world = connected(seed, drifting(seed, ppm), Settings::default());
        lose(&mut world, 0.3, seed);
        world.air.add_hook(|delivery| {
            delivery.heard.take_if(|_| (ms(4_000)..ms(5_000)).contains(&delivery.transmission.end));
        });
        world.run_for(ms(4_500));

        assert!(loss_over(&mut world, ms(3_000)).iter().all(|&loss| loss < 0.4), "{ppm} ppm");
        for board in &world.pairs[0] {
            assert_eq!((call(board).outages, board.radio_faults().missed), (0, 0), "{ppm} ppm");
        }
    }
}

#[test]
fn every_kind_of_call_works_under_every_reading_of_the_data_sheet() {
    let default = Settings::default();
    let cheap_classic = ClassicShape { cycles: 1, ..ClassicShape::PUBLISHED };
    let kinds = [
        default,
        Settings { kbit_s: 16, ..default },
        Settings { kbit_s: 72, ..default },
        Settings { kbit_s: 72, one_way: true, ..default },
        Settings { profile: Profile::Classic(cheap_classic), ..default },
    ];
    for (quirks, settings) in Quirks::settings().flat_map(|q| kinds.map(|kind| (q, kind))) {
        let setup = PairSetup { chip: Setup { quirks, ..Setup::default() }, ..drifting(1, 100.0) };
        let mut world = connected(1, setup, settings);
        world.run_for(ms(1_000));
        for board in &world.pairs[0] {
            let call = call(board);
            assert!(call.heard.packets > 25, "{quirks:?}, {settings}");
            assert_eq!((call.heard.lost, call.heard.concealed), (0, 0), "{quirks:?}, {settings}");
            assert_eq!(board.radio_faults().restarts, 0, "{quirks:?}, {settings}");
        }
        world.air.assert_no_violations();
    }
}

#[test]
fn rekeying_costs_no_packet_and_gets_through_loss() {
    for share in [0.0, 0.3] {
        let mut world = connected(1, drifting(1, 50.0), probe());
        lose(&mut world, share, 1);
        world.run_for(ms(125_000));
        for board in &world.pairs[0] {
            let (call, dropped) = (call(board), board.node.status().dropped);
            assert_eq!((call.rekeys, call.outages, dropped.no_key), (1, 0, 0));
            assert!(share > 0.0 || call.heard.lost == 0);
            assert!(world.air.usage(board.chip).frames < u64::from(call.sent) + 20);
        }
    }
}

#[test]
fn mute_leaves_the_traffic_as_it_is() {
    let traffic = |mute| {
        let mut world = connected(1, drifting(1, 0.0), Settings::default());
        let [caller, listener] = &mut world.pairs[0];
        caller.microphone.extend(tone(300.0, 16_000));
        caller.node.set_voice(Voice { mute, ..Voice::default() });
        listener.traffic = Some(Vec::new());
        world.run_for(ms(1_000));
        let listener = &world.pairs[0][LISTENER];
        assert_eq!(listener.recording.iter().all(|sample| sample.abs() < 4), mute);
        let ends: Vec<_> = listener.traffic.iter().flatten().map(|traffic| traffic.end).collect();
        (ends, world.air.usage(world.pairs[0][CALLER].chip))
    };
    assert_eq!(traffic(true), traffic(false));
}

#[test]
fn the_air_is_silent_between_calls() {
    let mut world = connected(1, drifting(1, 0.0), Settings::default());
    world.pairs[0][LISTENER].node.hang_up();
    world.run_for(ms(300));
    let [caller, listener] = &world.pairs[0];
    assert!(matches!(caller.events.last(), Some(Event::Ended(End::PeerHungUp))));
    assert_eq!(listener.node.state(), State::Listening);

    let chips = [caller.chip, listener.chip];
    let before = chips.map(|chip| world.air.usage(chip));
    world.run_for(ms(10_000));
    assert_eq!(chips.map(|chip| world.air.usage(chip)), before);

    world.dial(0, Settings::default().plan().unwrap());
    world.run_for(ms(500));
    assert_clean(&mut world, "the next call");
}

#[test]
fn one_way_turns_the_spare_air_into_fewer_concealed_frames() {
    let concealed = |one_way| {
        let mut world = connected(1, drifting(1, 0.0), Settings { one_way, ..Settings::default() });
        lose(&mut world, 0.4, 1);
        world.run_for(ms(20_000));
        call(&world.pairs[0][LISTENER]).heard.concealed
    };
    assert!(concealed(true) * 3 < concealed(false));
}
