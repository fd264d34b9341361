//! Chips that fail, boards that restart, and junk on the air.

use gaussip_mac::{FrameBuffer, fcs};
use gaussip_mrf24j40::model::Fault;
use gaussip_node::Settings;
use gaussip_sim::air::{Place, Transmission};

use crate::support::*;

#[test]
fn a_chip_that_fails_is_restarted_and_counted_within_a_second() {
    let faults = [Fault::Hang, Fault::RfHang, Fault::Reset, Fault::WithheldSent];
    for (side, fault) in [CALLER, LISTENER].into_iter().flat_map(|side| faults.map(|f| (side, f))) {
        for phase in 0..10 {
            let mut world = connected(phase, drifting(phase, 50.0), Settings::default());
            world.run_for(ms(phase));
            world.air.chip(world.pairs[0][side].chip).inject(fault);
            world.run_for(ms(300));
            assert_clean(&mut world, (side, fault, phase));
            assert_eq!(world.pairs[0][side].radio_faults().restarts, 1, "{fault:?}");
        }
    }
}

#[test]
fn a_listener_whose_chip_fails_while_it_waits_can_still_be_called() {
    for (fault, pinned) in
        [Fault::Hang, Fault::RfHang, Fault::Reset].map(|f| [(f, None), (f, Some(15))]).concat()
    {
        let mut setup = drifting(1, 0.0);
        setup.config.medium =
            gaussip_node::Medium::Radio { pinned: pinned.and_then(gaussip_mac::Channel::new) };
        let mut world = idle(1, setup);
        world.pairs[0][LISTENER].node.listen();
        world.run_for(ms(200));
        world.air.chip(world.pairs[0][LISTENER].chip).inject(fault);
        world.dial(0, Settings::default().plan().unwrap());
        world.run_for(ms(1_000));
        assert_clean(&mut world, (fault, pinned));
    }
}

#[test]
fn a_host_that_is_held_up_loses_only_the_packets_of_that_moment() {
    for (side, phase) in [CALLER, LISTENER].into_iter().flat_map(|s| (0..10).map(move |p| (s, p))) {
        let mut world = connected(1, drifting(1, 50.0), probe());
        world.run_for(ms(phase));
        world.pairs[0][side].hold_up(ms(9));
        world.run_for(ms(30));
        assert_clean(&mut world, (side, phase));
    }
}

#[test]
fn a_call_outlasts_a_bus_that_is_dead_for_a_while() {
    for level in [0x00, 0xFF] {
        let mut world = connected(1, drifting(1, 0.0), Settings::default());
        let chip = world.pairs[0][LISTENER].chip;
        world.air.chip(chip).inject(Fault::StuckMiso(level));
        world.run_for(ms(3_000));
        world.air.chip(chip).repair();
        world.run_for(ms(1_000));
        assert_clean(&mut world, level);
    }
}

#[test]
fn sound_is_back_both_ways_within_two_seconds_of_either_restart() {
    for seed in 0..40 {
        let mut world = connected(seed, drifting(seed, 50.0), Settings::default());
        world.run_for(ms(seed * 11));
        world.restart(0, seed as usize % 2);
        world.dial(0, Settings::default().plan().unwrap());
        world.run_for(ms(1_900));
        let before = world.pairs[0].each_ref().map(|board| call(board).heard.received);
        assert_clean(&mut world, seed);
        for (board, before) in world.pairs[0].iter().zip(before) {
            assert!(before > 0 && call(board).heard.received >= before + 49, "seed {seed}");
        }
    }
}

#[test]
fn no_length_byte_and_no_junk_stalls_a_node() {
    let mut world = connected(1, drifting(1, 0.0), Settings::default());
    let mut random = fastrand::Rng::with_seed(1);
    for length in 0..=255 {
        world
            .air
            .chip(world.pairs[0][usize::from(length % 2)].chip)
            .inject(Fault::WrongLength(length));
        world.run_for(ms(20));
        let mut frame: FrameBuffer = (0..length % 126).map(|_| random.u8(..)).collect();
        fcs::append(&mut frame).unwrap();
        let channel = call(&world.pairs[0][CALLER]).channel;
        let start = world.air.now() + ms(1) / 10 * random.u32(..100);
        world.air.inject(Transmission::new(channel, start, frame), Place::at(2.9));
        world.run_for(ms(20));
    }
    world.run_for(ms(1_000));
    assert_clean(&mut world, "after the junk");
    assert!(world.pairs[0][LISTENER].node.status().dropped.foreign > 0);
}
