//! Leaving a bad channel, and sharing a room.

use gaussip_crypto::Rng;
use gaussip_mac::Channel;
use gaussip_mrf24j40::model::{Quirks, Setup};
use gaussip_node::{Config, Medium, Settings};
use gaussip_sim::air::{Place, Wifi};
use gaussip_sim::{PairSetup, World};

use crate::support::*;

fn pinned(channel: u8, setup: PairSetup) -> PairSetup {
    let medium = Medium::Radio { pinned: Channel::new(channel) };
    PairSetup { config: Config { medium, ..setup.config }, ..setup }
}

/// Starts Wi-Fi on four channels, of which the call's is number `place`.
fn disturb(world: &mut World, share: f64, place: usize) {
    let index = call(&world.pairs[0][CALLER]).channel.index().saturating_sub(place).min(12);
    let start = world.air.now();
    world.air.add_wifi(Wifi { first_channel: Channel::from_index(index), share, start });
}

/// Two pairs side by side that dial `apart_ms` apart, and speak loudly only in the first.
fn two_pairs(seed: u64, setups: [PairSetup; 2], apart_ms: u64) -> World {
    let mut world = idle(seed, setups[0]);
    let places = [0.0, 3.0].map(|x_m| Place { x_m, y_m: 0.5 });
    world.add_pair(PairSetup { places, ..setups[1] }, &mut Rng::new([255; 32]));
    world.pairs[0].iter_mut().for_each(|board| board.microphone.extend(tone(300.0, 80_000)));
    for pair in 0..2 {
        world.dial(pair, Settings::default().plan().unwrap());
        world.run_for(ms(apart_ms));
    }
    world.run_for(ms(3_000));
    assert!(
        world.pairs[1].iter().flat_map(|board| &board.recording).all(|sample| sample.abs() < 4)
    );
    world
}

#[test]
fn loss_is_gone_within_two_seconds_of_wifi() {
    let default = probe();
    for (seed, quirks) in (0..72).zip(Quirks::settings().collect::<Vec<_>>().into_iter().cycle()) {
        let setup =
            PairSetup { chip: Setup { quirks, ..Setup::default() }, ..drifting(seed, 100.0) };
        let settings = if seed < 54 { default } else { Settings { kbit_s: 72, ..default } };
        let mut world = connected(seed, setup, settings);
        disturb(&mut world, 0.5, seed as usize % 4);
        world.run_for(ms(2_000));
        assert_clean(&mut world, (seed, quirks));
        assert!(world.pairs[0].iter().all(|board| call(board).outages == 0), "seed {seed}");
        world.air.assert_no_violations();
    }
}

#[test]
fn a_one_way_call_moves_too() {
    for seed in 0..10 {
        let mut world = connected(seed, drifting(seed, 0.0), Settings { one_way: true, ..probe() });
        disturb(&mut world, 0.5, 1);
        world.run_for(ms(2_000));
        assert_eq!(loss_over(&mut world, ms(500))[LISTENER], 0.0, "seed {seed}");
    }
}

#[test]
fn a_pinned_pair_stays() {
    let mut world = connected(1, pinned(17, drifting(1, 0.0)), probe());
    disturb(&mut world, 0.5, 1);
    world.run_for(ms(5_000));
    assert!(world.pairs[0].iter().all(|board| call(board).channel.number() == 17));
    assert!(loss_over(&mut world, ms(1_000)).iter().all(|&loss| loss > 0.3));
}

#[test]
fn nodes_meet_again_when_their_channel_dies_at_any_point_of_a_move() {
    for seed in 0..24 {
        let mut world = connected(seed, drifting(seed, 0.0), Settings::default());
        let old = call(&world.pairs[0][CALLER]).channel;
        disturb(&mut world, 0.5, 1);
        let dead_from = world.air.now() + ms(400 + 25 * seed);
        world.air.add_hook(move |delivery| {
            let sent = delivery.transmission;
            delivery.heard.take_if(|_| sent.channel == old && sent.end > dead_from);
        });
        world.run_for(ms(4_500));
        assert_clean(&mut world, seed);
    }
}

#[test]
fn two_pairs_end_up_apart_and_never_play_each_other() {
    for seed in 0..16 {
        let mut world = two_pairs(seed, [drifting(seed, 30.0), drifting(!seed, -30.0)], seed * 9);
        assert_ne!(call(&world.pairs[0][CALLER]).channel, call(&world.pairs[1][CALLER]).channel);
        let losses = loss_over(&mut world, ms(1_000));
        assert!(losses.iter().all(|&loss| loss < 0.02), "seed {seed}: {losses:?}");
    }
}

#[test]
fn pairs_that_cut_each_other_off_seldom_do_so_twice() {
    let outages = (0..24).map(|seed| {
        let world = two_pairs(seed, [drifting(seed, 30.0), drifting(!seed, -30.0)], 0);
        call(&world.pairs[0][CALLER]).outages
    });
    let (once, again): (Vec<u32>, _) = outages.filter(|&count| count > 0).partition(|&n| n == 1);
    assert!(once.len() > 2 * again.len(), "{once:?}, {again:?}");
}

#[test]
fn a_pair_on_the_same_channel_or_one_that_the_chip_confuses_with_it_is_never_played() {
    for other in [15, 19] {
        let setups = [pinned(15, drifting(1, 0.0)), pinned(other, drifting(2, 0.0))];
        let world = two_pairs(1, setups, 100);
        assert!(world.pairs[1].iter().any(|board| board.node.status().dropped.foreign > 0));
    }
}
