//! Long calls. They are cut short unless `$GAUSSIP_SOAK` is set, as `cargo xtask soak` does.

use std::cell::Cell;
use std::rc::Rc;
use std::time::Duration;

use gaussip_mrf24j40::model::Fault;
use gaussip_node::{Settings, State};
use gaussip_sim::World;

use crate::support::*;

const SECOND: Duration = ms(1_000);

fn seconds(short: u32, full: u32) -> u32 {
    if std::env::var_os("GAUSSIP_SOAK").is_some() { full } else { short }
}

/// Runs a second in which both sides sound a tone, and returns what left each speaker.
fn talk(world: &mut World, sound: &[i16]) -> [Vec<i16>; 2] {
    for board in world.pairs[0].iter_mut().filter(|board| board.microphone.len() < 20_000) {
        board.microphone.extend(sound);
    }
    world.run_for(SECOND);
    world.pairs[0].each_mut().map(|board| {
        board.recording.clear();
        board.events.clear();
        std::mem::take(&mut board.speaker)
    })
}

#[track_caller]
fn assert_delay_held(world: &mut World, second: u32) {
    for board in &mut world.pairs[0] {
        let (least, most) = board.delay.take().expect("the call has stalled");
        assert!(ms(39) < least && most < ms(40), "second {second}: {least:?} to {most:?}");
    }
}

#[test]
fn drift_is_absorbed_with_no_gap_and_no_growth_in_delay() {
    let sound: Vec<i16> = tone(200.0, 32_000).collect();
    // A sine obeys this recurrence; a dropped or repeated sample breaks it by up to 600.
    let twice_cosine = 2.0 * (std::f64::consts::TAU * 200.0 / 16_000.0).cos();
    let kink =
        |x: &[i16]| (f64::from(x[0]) + f64::from(x[2]) - twice_cosine * f64::from(x[1])).abs();

    for ppm in [1_000.0, -1_000.0] {
        let mut world = connected(1, drifting(1, ppm), Settings::default());
        talk(&mut world, &sound);
        for second in 0..seconds(30, 3_600) {
            for heard in talk(&mut world, &sound) {
                let worst = heard.windows(3).map(kink).fold(0.0, f64::max);
                assert!(worst < 150.0, "{ppm} ppm, second {second}: {worst}");
                assert!(heard.iter().any(|&sample| sample > 7_000));
            }
            assert_delay_held(&mut world, second);
        }
        for (board, sign) in world.pairs[0].iter().zip([0.0, -1.0]) {
            assert_eq!((board.sound_gaps(), call(board).heard.concealed), (0, 0));
            assert!((f64::from(call(board).drift_ppm) - sign * ppm).abs() < 5.0);
        }
    }
}

#[test]
fn loss_on_top_of_drift_leaves_no_gap_either() {
    for ppm in [100.0, -100.0, 500.0, -500.0, 1_000.0, -1_000.0] {
        let mut world = connected(2, drifting(2, ppm), Settings::default());
        lose(&mut world, 0.1, 2);
        for second in 0..seconds(5, 3_600) {
            talk(&mut world, &[]);
            assert_delay_held(&mut world, second);
        }
        assert!(world.pairs[0].iter().all(|board| board.sound_gaps() == 0), "{ppm} ppm");
    }
}

/// The first third brings one mishap after another. The rest is one unbroken call, long enough even
/// when cut short for the position on the air to wrap.
#[test]
fn a_call_outlasts_loss_drift_rekeys_and_restarts() {
    let length = seconds(510, 24 * 3_600);
    let (troubled, mishap_period) = (length / 3, seconds(17, 601));
    let sound: Vec<i16> = tone(200.0, 32_000).collect();
    let mut world = connected(1, drifting(1, 100.0), Settings::default());
    lose(&mut world, 0.2, 1);
    let faded_until = Rc::new(Cell::new(Duration::ZERO));
    let fade = Rc::clone(&faded_until);
    world.air.add_hook(move |delivery| {
        delivery.heard.take_if(|_| delivery.transmission.end < fade.get());
    });

    let mut mishaps = 0;
    for second in 0..length {
        if second < troubled && second % mishap_period == 1 {
            let side = mishaps % 2;
            match mishaps / 2 % 3 {
                0 => {
                    world.restart(0, side);
                    world.dial(0, Settings::default().plan().unwrap());
                }
                1 => world.air.chip(world.pairs[0][side].chip).inject(Fault::Hang),
                _ => faded_until.set(world.air.now() + ms([1_000, 3_000][side])),
            }
            mishaps += 1;
            (0..6).for_each(|_| drop(talk(&mut world, &sound)));
            // A board that joins or leaves the slots has no steady delay.
            world.pairs[0].iter_mut().for_each(|board| board.delay = None);
        }
        for heard in talk(&mut world, &sound) {
            assert!(heard.iter().any(|&sample| sample > 7_000), "silent in second {second}");
        }
        assert_delay_held(&mut world, second);
    }

    println!("{length} s, {mishaps} mishaps");
    for board in &world.pairs[0] {
        let (call, heard) = (call(board), call(board).heard);
        println!("{call:?}");
        assert_eq!(board.node.state(), State::Connected);
        assert!(call.rekeys >= (length - troubled) / 125 && call.sent > 100 * (length - troubled));
        let share = |part: u32, rest: u32| f64::from(part) / f64::from(part + rest);
        assert!((0.19..0.23).contains(&share(heard.lost, heard.packets)));
        assert!((0.18..0.23).contains(&share(call.lost_by_peer, call.sent - call.lost_by_peer)));
        assert!(share(heard.concealed, heard.received + heard.recovered) < 0.04);
    }
    world.air.assert_no_violations();
}
