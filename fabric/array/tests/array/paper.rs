//! The published method.

use std::ops::Range;

use gaussip_array::{Layout, Paper};

use crate::room::*;

fn separate(sound: &Sound, talkers: usize) -> Separated {
    Separated::by(Paper::new(Layout::default(), talkers), sound)
}

/// Checks that each talker has an output and a bearing, and that the others are 18 dB down there.
#[track_caller]
fn assert_apart(separated: &Separated, talkers: &[(&[f32], f32)], seconds: Range<f32>) {
    let directions = separated.directions(seconds.end);
    assert_eq!(directions.len(), talkers.len());
    for &(wanted, bearing_deg) in talkers {
        let seat = directions.iter().position(|it| it.degrees_from(bearing_deg) < 5.0);
        let output = &separated.outputs[seat.unwrap_or_else(|| panic!("{directions:?}"))];
        let level_db = |voice| gain_db(output, voice, seconds.clone());
        for &(other, _) in talkers.iter().filter(|it| it.0 != wanted) {
            let lead_db = level_db(wanted) - level_db(other);
            assert!(lead_db > 18.0, "{lead_db} dB at {bearing_deg}");
        }
    }
}

#[test]
fn two_talkers_are_apart_after_four_seconds_at_any_level() {
    let (a, b) = (voice(1, 6.0), voice(2, 6.0));
    for (first_deg, second_deg, gain) in
        [(-31.0, 41.0, 1.0), (-31.0, 41.0, 0.001), (100.0, 179.0, 10.0), (-90.0, 60.0, 0.03)]
    {
        let talkers = [(&*a, first_deg), (&b, second_deg)];
        let mut sound = hear(&talkers);
        // The leakage loop must cancel these unequal gains.
        mismatch(&mut sound, [1.06, 0.94, 0.98, 1.02].map(|own| own * gain), [0.0; 4]);
        let separated = separate(&sound, 2);
        assert_apart(&separated, &talkers, 4.0..6.0);
        assert!(separated.outputs[2].iter().all(|&level| level == 0.0));
    }
}

#[test]
fn three_talkers_around_the_array_are_separated() {
    let voices = [1, 2, 3].map(|seed| voice(seed, 8.0));
    let talkers = [(&*voices[0], -60.0), (&voices[1], 55.0), (&voices[2], 170.0)];
    assert_apart(&separate(&hear(&talkers), 3), &talkers, 6.0..8.0);
}

#[test]
fn talkers_stay_apart_for_a_minute_and_through_a_pause() {
    let pausing = |seed| {
        let mut voice = voice(seed, 66.0);
        voice[at(60.0)..at(65.0)].fill(0.0);
        voice
    };
    let (a, b) = (pausing(1), pausing(2));
    let talkers = [(&*a, -31.0), (&b, 41.0)];
    let separated = separate(&hear(&talkers), 2);
    for start in [10.0, 20.0, 30.0, 40.0, 50.0] {
        assert_apart(&separated, &talkers, start..start + 10.0);
    }
    assert_apart(&separated, &talkers, 65.0..66.0);
}

#[test]
fn both_loops_give_azimuth_and_elevation() {
    let places = [(120_f32, 50_f32), (-20.0, 35.0)];
    let voices = [1, 2].map(|seed| voice(seed, 8.0));
    for talkers in [1, 2] {
        let mut sound = vec![[0.0; 4]; at(8.0)];
        for (voice, (bearing, elevation)) in voices.iter().zip(places).take(talkers) {
            let ((y, x), (z, flat)) =
                (bearing.to_radians().sin_cos(), elevation.to_radians().sin_cos());
            for (channels, level) in sound.iter_mut().zip(voice) {
                let gains = [1.0, flat * y, z, flat * x];
                channels.iter_mut().zip(gains).for_each(|(sum, gain)| *sum += gain * level);
            }
        }
        let separated = Separated::by(Paper::new(Layout::Ambix, talkers), &sound);
        let directions = separated.directions(8.0);
        for &(bearing, elevation) in &places[..talkers] {
            let found = directions.iter().find(|it| it.degrees_from(bearing) < 3.0);
            let is_right = found.is_some_and(|it| (it.elevation_deg - elevation).abs() < 5.0);
            assert!(is_right, "{directions:?}");
        }
    }
}

#[test]
fn any_input_gives_finite_outputs_and_directions() {
    let oddities = [f32::NAN, f32::INFINITY, f32::MIN, 4.0, -1.0, 1e-40, 0.0];
    for seed in 0..6 {
        let (mut sound, mut random) = (vec![[0.0; 4]; at(3.0)], fastrand::Rng::with_seed(seed));
        for stretch in sound[at(0.5)..].chunks_mut(1 << (2 * seed)) {
            stretch.fill([(); 4].map(|()| random.choice(oddities).unwrap()));
        }
        let separated = separate(&sound, 1 + seed as usize % 3);
        assert!(separated.outputs.concat().iter().all(|level| level.is_finite()), "seed {seed}");
        for direction in [0.5, 3.0].iter().flat_map(|&seconds| separated.directions(seconds)) {
            assert!((direction.bearing_deg + direction.elevation_deg).is_finite(), "seed {seed}");
        }
    }
}
