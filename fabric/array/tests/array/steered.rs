//! Finding, counting and separating talkers.

use gaussip_array::{Layout, MAX_TALKERS, Steered};

use crate::room::*;

fn separate(sound: &Sound, talkers: usize) -> Separated {
    Separated::by(Steered::new(Layout::default(), talkers), sound)
}

#[test]
fn one_to_three_talkers_are_counted_and_separated_after_a_second() {
    let voices = [1, 2, 3].map(|seed| voice(seed, 4.0));
    let talkers = [(&*voices[0], -31.0), (&voices[1], 41.0), (&voices[2], 179.5)];
    for count in 1..=3 {
        let separated = separate(&hear(&talkers[..count]), MAX_TALKERS);
        assert_eq!(separated.directions(4.0).len(), count);
        for &(wanted, bearing_deg) in &talkers[..count] {
            let others = talkers[..count].iter().map(|it| it.0).filter(|&it| it != wanted);
            let output = &separated.outputs[separated.seat(bearing_deg, 1.0)];
            assert_only(output, wanted, &others.collect::<Vec<_>>(), 1.0..3.9);
        }
        assert!(separated.outputs[count..].concat().iter().all(|&level| level == 0.0));
    }
}

#[test]
fn neither_a_click_nor_the_edge_of_a_cut_recording_is_a_talker() {
    let (a, b, mut click) = (voice(1, 4.0), voice(2, 4.0), vec![0.0; at(4.0)]);
    click[at(3.0)] = 0.9;
    let sound = hear(&[(&a, 103.0), (&b, -169.0), (&click, 0.0)]);
    for cut in 1..=8 {
        let separated = separate(&sound[cut * at(0.1)..].to_vec(), MAX_TALKERS);
        assert_eq!(separated.directions(3.2).len(), 2, "cut {cut}");
    }
}

#[test]
fn a_talker_15_db_down_is_found_at_any_level() {
    let (loud, soft) = (voice(1, 8.0), scaled(&voice(2, 8.0), 0.18));
    for gain in [0.001, 1.0, 30.0] {
        let mut sound = hear(&[(&loud, 100.0), (&soft, -20.0)]);
        mismatch(&mut sound, [gain; 4], [0.0; 4]);
        let separated = separate(&sound, MAX_TALKERS);
        let output = scaled(&separated.outputs[separated.seat(-20.0, 4.0)], 1.0 / gain);
        assert_only(&output, &soft, &[&loud], 4.0..7.9);
    }
}

#[test]
fn mismatched_microphones_are_calibrated_from_the_speech() {
    let (a, b) = (voice(1, 6.0), voice(2, 6.0));
    let mut sound = hear(&[(&a, -31.0), (&b, 41.0)]);
    mismatch(&mut sound, [1.25, 0.8, 0.9, 1.1], [25.0, 45.0, 40.0, 30.0]);
    let separated = separate(&sound, MAX_TALKERS);
    assert_eq!(separated.directions(6.0).len(), 2);
    assert_only(&separated.outputs[separated.seat(-31.0, 6.0)], &a, &[&b], 3.0..5.9);
}

#[test]
fn talkers_keep_their_outputs_through_long_pauses() {
    let (a, b) = (voice(1, 14.0), voice(2, 14.0));
    let turns = [during(&a, 0.0..2.0), during(&b, 2.0..9.0), during(&a, 12.0..14.0)];
    let sound = hear(&[(&turns[0], 10.0), (&turns[1], 130.0), (&turns[2], 10.0)]);
    let separated = separate(&sound, MAX_TALKERS);
    assert_eq!(separated.directions(14.0).len(), 2);
    assert_eq!([10.0, 130.0].map(|bearing| separated.seat(bearing, 14.0)), [0, 1]);
    assert!(gain_db(&separated.outputs[0], &b, 3.0..9.0) < -20.0);
    assert_only(&separated.outputs[0], &a, &[], 12.0..13.9);
}

#[test]
fn a_talker_who_moves_is_followed_on_the_same_output() {
    let (still, moving) = (voice(1, 7.0), voice(2, 7.0));
    let (before, after) = (during(&moving, 0.0..3.0), during(&moving, 3.0..7.0));
    for (new_deg, talkers) in [(60.0, MAX_TALKERS), (160.0, 2)] {
        let separated =
            separate(&hear(&[(&still, -31.0), (&before, 41.0), (&after, new_deg)]), talkers);
        let seat = separated.seat(41.0, 3.0);
        assert_eq!(separated.seat(new_deg, 5.0), seat);
        assert_only(&separated.outputs[seat], &moving, &[&still], 5.0..6.9);
        assert_only(&separated.outputs[1 - seat], &still, &[&moving], 5.0..6.9);
    }
}

#[test]
fn ambisonics_give_the_elevation_with_its_sign() {
    let (bearing, elevation) = (120f32.to_radians(), -25f32.to_radians());
    let flat = elevation.cos();
    let gains = [1.0, flat * bearing.sin(), elevation.sin(), flat * bearing.cos()];
    let sound = voice(1, 1.0).iter().map(|level| gains.map(|gain| gain * level)).collect();
    let separated = Separated::by(Steered::new(Layout::Ambix, MAX_TALKERS), &sound);
    let direction = separated.directions(1.0)[separated.seat(120.0, 1.0)];
    assert!((direction.elevation_deg + 25.0).abs() < 1.0, "{direction:?}");
}

#[test]
fn outputs_recover_from_any_input_and_are_always_finite() {
    let (a, b) = (voice(1, 8.0), voice(2, 8.0));
    let oddities = [f32::NAN, f32::INFINITY, f32::MIN, 999.0, -1.0, 1e-40, 0.0];
    for seed in 0..6 {
        let (mut sound, mut random) =
            (hear(&[(&a, -31.0), (&b, 41.0)]), fastrand::Rng::with_seed(seed));
        for stretch in sound[at(1.0)..at(2.0)].chunks_mut(1 << (2 * seed)) {
            stretch.fill([(); 4].map(|()| random.choice(oddities).unwrap()));
        }
        let separated = separate(&sound, 2);
        assert!(separated.outputs.concat().iter().all(|level| level.is_finite()), "seed {seed}");
        assert_only(&separated.outputs[separated.seat(-31.0, 8.0)], &a, &[&b], 6.0..7.9);
    }
}
