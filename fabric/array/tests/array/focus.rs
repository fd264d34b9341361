//! One talker for a call.

use gaussip_array::{Choice, FRAME_SAMPLES, Focus, Layout};

use crate::room::*;

/// What `focus` passes on, aligned with `sound`.
fn listen(focus: &mut Focus, sound: &Sound) -> Vec<f32> {
    let (mut voice, mut heard) = ([0; FRAME_SAMPLES], Vec::new());
    for frame in frames(sound) {
        focus.process(frame, &mut voice);
        heard.extend(voice.map(|sample| f32::from(sample) / 32_768.0));
    }
    heard.rotate_left(at(f32::from(Focus::DELAY_MS) / 1_000.0));
    heard
}

#[test]
fn a_rough_bearing_passes_its_talker_and_holds_back_another_meanwhile() {
    let (wanted, other) = (during(&voice(1, 6.0), 3.0..6.0), voice(2, 6.0));
    let mut focus = Focus::new(Layout::default(), Choice::Bearing(190.0));
    let heard = listen(&mut focus, &hear(&[(&wanted, 175.0), (&other, 60.0)]));
    assert!(gain_db(&heard, &other, 0.5..3.0) < -20.0);
    assert_only(&heard, &wanted, &[&other], 4.0..5.9);
    assert!(focus.direction().unwrap().degrees_from(175.0) < 2.0);
}

#[test]
fn the_loudest_talker_is_passed_on_until_another_is_louder() {
    let (first, second) = (scaled(&voice(1, 6.0), 0.3), during(&voice(2, 6.0), 3.0..6.0));
    let mut focus = Focus::new(Layout::default(), Choice::Loudest);
    let heard = listen(&mut focus, &hear(&[(&first, -90.0), (&second, 20.0)]));
    assert_only(&heard, &first, &[], 0.0..3.0);
    assert_only(&heard, &second, &[&first], 4.0..5.9);
}

#[test]
fn a_restart_leaves_nothing_of_the_last_call() {
    let (a, b) = (voice(1, 2.0), voice(2, 2.0));
    let sound = hear(&[(&a, 0.0), (&b, 100.0)]);
    let mut used = Focus::new(Layout::Ambix, Choice::Bearing(30.0));
    listen(&mut used, &hear(&[(&b, 50.0), (&a, -100.0)]));
    used.restart(Layout::default(), Choice::Loudest);
    let mut new = Focus::new(Layout::default(), Choice::Loudest);
    assert!(listen(&mut used, &sound) == listen(&mut new, &sound));
}

#[test]
fn it_fits_the_boards_memory() {
    assert!(size_of::<Focus>() < 90_000, "{} bytes", size_of::<Focus>());
}

#[test]
fn a_choice_comes_back_from_its_text() {
    for (text, choice) in [(" Loudest", Choice::Loudest), ("+270°", Choice::Bearing(-90.0))] {
        assert_eq!(text.parse(), Ok(choice));
        assert_eq!(choice.to_string().parse(), Ok(choice));
    }
    assert!(["", "NaN", "inf", "361", "left"].iter().all(|text| text.parse::<Choice>().is_err()));
}
