//! Faults in the wiring, and in its description.

use gaussip_array::{Fault, Health, Layout, Order};

use crate::room::*;

fn verdict(layout: Layout, sound: &Sound) -> Option<Fault> {
    let mut health = Health::new(layout);
    health.observe(sound);
    health.finish();
    health.lasting_fault()
}

fn two_talkers(seconds: f32) -> Sound {
    hear(&[(&voice(1, seconds), -31.0), (&voice(2, seconds), 41.0)])
}

#[test]
fn each_dead_or_copied_channel_is_named() {
    for sound in [two_talkers(0.5), two_talkers(2.0)] {
        assert_eq!(verdict(Layout::default(), &sound), None);
        assert_eq!(verdict(Layout::Ambix, &sound), Some(Fault::NotAmbisonic));
        for channel in 0..4 {
            let fault = |level: &dyn Fn([f32; 4]) -> f32| {
                let mut sound = sound.clone();
                sound.iter_mut().for_each(|channels| channels[channel] = level(*channels));
                verdict(Layout::default(), &sound)
            };
            let number = channel as u8 + 1;
            assert_eq!(fault(&|_| 0.25), Some(Fault::Dead(number)), "stuck");
            assert_eq!(fault(&|it| it[channel] * 0.01), Some(Fault::Dead(number)), "faint");
            for source in 0..channel {
                assert_eq!(
                    fault(&|it| it[source]),
                    Some(Fault::Duplicate(source as u8 + 1, number))
                );
            }
        }
    }
}

#[test]
fn microphones_that_face_a_noiseless_talker_side_by_side_are_no_copies() {
    let mut sound = hear(&[(&scaled(&voice(1, 2.0), 100.0), 0.0)]);
    sound.iter_mut().for_each(|channels| channels[3] = channels[2]);
    assert_eq!(verdict(Layout::default(), &sound), None);
}

#[test]
fn a_fault_of_one_second_is_seen_but_does_not_last() {
    let (mut sound, mut health) = (two_talkers(4.0), Health::new(Layout::default()));
    sound[at(1.9)..at(3.0)].iter_mut().for_each(|channels| channels[1] = 0.0);
    health.observe(&sound[..at(3.0)]);
    assert_eq!((health.fault(), health.lasting_fault()), (Some(Fault::Dead(2)), None));
    health.observe(&sound[at(3.0)..]);
    assert_eq!(health.fault(), None);
}

#[test]
fn an_order_parses_only_if_it_names_each_microphone_once() {
    let (names, mut random) = (["+x", " -X", "y", "-y ", "z", ""], fastrand::Rng::with_seed(1));
    for _ in 0..20_000 {
        let mut picks: Vec<_> = (0..random.usize(3..6)).map(|_| random.usize(..6)).collect();
        let text = picks.iter().map(|&pick| names[pick]).collect::<Vec<_>>().join(",");
        picks.sort_unstable();
        assert_eq!(text.parse::<Order>().is_ok(), picks == [0, 1, 2, 3], "{text}");
    }
}
