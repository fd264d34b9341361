//! What gaps sound like. Depth 0 sends no copies, so every lost packet is a gap.

use std::f64::consts::TAU;
use std::ops::Range;

use gaussip_proto::{Format, Outcome, Playout, Position};
use gaussip_rbf::{ClassicShape, FastNetwork, Profile};

use crate::rig::{Call, format, power, snr_db, sound, voice};

const CARRIERS: [Profile; 2] = [Profile::Speech, Profile::Music];
/// -50 dBFS and full scale.
const AMPLITUDES: [f64; 2] = [104.0, 32_000.0];

fn through_gap(profile: Profile, spoken: &[i16], gap: Range<usize>) -> Vec<i16> {
    Call::run(format(profile, 0), spoken, |packet| gap.contains(&packet)).heard
}

/// The samples of these frames, as the listener plays them.
fn span(profile: Profile, frames: Range<usize>) -> Range<usize> {
    let at = |frame| frame * profile.frame_samples() - profile.lag_samples();
    at(frames.start)..at(frames.end)
}

fn peak(samples: &[i16]) -> f64 {
    samples.iter().map(|&x| f64::from(x).abs()).fold(0.0, f64::max)
}

fn steepest_step(samples: &[i16]) -> f64 {
    samples.windows(2).map(|x| (f64::from(x[1]) - f64::from(x[0])).abs()).fold(0.0, f64::max)
}

#[test]
fn a_short_gap_in_a_voice_or_tone_is_filled_in_phase_at_any_level() {
    for profile in CARRIERS {
        for amplitude in AMPLITUDES {
            let voices = [62.0, 110.0, 233.0, 440.0].map(|hz| (hz, true));
            for (hz, voiced) in voices.into_iter().chain([(997.0, false), (3_100.0, false)]) {
                let tone = |time: f64| amplitude * (TAU * hz * time).sin();
                let wave = |time| if voiced { voice(amplitude, hz * time) } else { tone(time) };
                let spoken = sound(profile, 14, wave);
                let (heard, gap) = (through_gap(profile, &spoken, 10..11), span(profile, 10..12));
                let snr = snr_db(&spoken[gap.clone()], &heard[gap]);
                assert!(
                    snr > if hz < 2_000.0 { 18.0 } else { 10.0 },
                    "{profile:?}, {hz} Hz at {amplitude}: {snr:.1} dB"
                );
            }
        }
    }
}

#[test]
fn a_gap_that_ends_out_of_phase_does_not_click() {
    for profile in CARRIERS {
        for length in [1, 2, 5, 30] {
            for shift in [0.0, 0.25, 0.5, 0.75] {
                let shifted = |time: f64| 210.0 * time + if time > 0.1035 { shift } else { 0.0 };
                let spoken = sound(profile, 45, |time| 20_000.0 * (TAU * shifted(time)).sin());
                let heard = through_gap(profile, &spoken, 10..10 + length);
                let steepest = steepest_step(&heard[span(profile, 5..44)]);
                let own = steepest_step(&spoken[span(profile, 5..9)]);
                assert!(steepest < 2.0 * own, "{profile:?}, {length} frames: {steepest} for {own}");
            }
        }
    }
}

#[test]
fn a_long_gap_never_gets_louder_and_fades_to_silence() {
    let mut random = fastrand::Rng::with_seed(5);
    let waves: [&mut dyn FnMut(f64) -> f64; 6] = [
        &mut |time| voice(30_000.0, 100.0 * time),
        &mut |time| 30_000.0 * (TAU * 20_000.0 * time * time).sin(),
        &mut |time| 30_000.0 * (TAU * 100.0 * time).sin().signum(),
        &mut |time| voice(30_000.0, 300.0 * time) * (-40.0 * time).exp(),
        &mut |_| 20_000.0,
        &mut |_| 20_000.0 * (2.0 * random.f64() - 1.0),
    ];
    for (index, wave) in waves.into_iter().enumerate() {
        for profile in CARRIERS {
            let heard = through_gap(profile, &sound(profile, 35, &mut *wave), 10..35);
            let before = &heard[span(profile, 8..10)];
            for frame in 10..30 {
                let made_up = &heard[span(profile, frame..frame + 2)];
                let case = format!("{profile:?}, wave {index}, frame {frame}");
                assert!(power(made_up) < 1.1 * power(before), "{case}");
                // The first frame holds real sound too, from the overlap.
                assert!(frame == 10 || peak(made_up) < 1.1 * peak(before), "{case}");
            }
            assert_eq!(peak(&heard[span(profile, 30..35)]), 0.0);
        }
    }
}

#[test]
fn the_end_of_a_gap_does_not_overshoot() {
    for profile in CARRIERS {
        for hz in [130.0, 440.0, 1_130.0] {
            let spoken = sound(profile, 45, |time| 20_000.0 * (TAU * hz * time).sin());
            for length in [1, 4, 8, 12, 33] {
                let heard = through_gap(profile, &spoken, 10..10 + length);
                let loudest = peak(&heard[span(profile, 10 + length..12 + length)]);
                assert!(loudest < 22_000.0, "{profile:?}, {hz} Hz, {length} frames: {loudest}");
            }
        }
    }
}

#[test]
fn noise_is_not_turned_into_a_buzz() {
    let mut random = fastrand::Rng::with_seed(6);
    let spoken = sound(Profile::Speech, 25, |_| 8_000.0 * (2.0 * random.f64() - 1.0));
    let heard = through_gap(Profile::Speech, &spoken, 10..25);
    let gap = &heard[span(Profile::Speech, 11..19)];
    for lag in 32..320 {
        let products = gap.iter().zip(&gap[lag..]).map(|(&a, &b)| f64::from(a) * f64::from(b));
        let likeness = products.sum::<f64>() / (power(gap) * gap.len() as f64);
        assert!(likeness < 0.3, "{likeness} at a lag of {lag}");
    }
}

#[test]
fn the_far_side_of_a_gap_helps_to_fill_it() {
    // The note changes within the gap, where only the later frames can tell of it.
    let profile = Profile::Music;
    let notes = |time: f64| voice(9_000.0, time * if time < 0.1 { 130.0 } else { 190.0 });
    let spoken = sound(profile, 15, notes);
    let sent = Call::run(format(profile, 0), &spoken, |_| false).sent;
    let snr = |wait: usize| {
        let (mut playout, mut network) =
            (Playout::new(format(profile, 0)), FastNetwork::new(profile));
        let mut frame = [0; 480];
        for (tick, payload) in sent.iter().enumerate().take(11 + wait) {
            if tick != 10 {
                playout.handle_payload(Position(tick as u32), 0, payload);
            }
            if let Some(due) = tick.checked_sub(wait) {
                playout.play(&mut network, Position(due as u32), &mut frame);
            }
        }
        snr_db(&spoken[span(profile, 10..11)], &frame)
    };
    assert!(snr(2) > snr(0) + 5.0, "{} dB for {}", snr(2), snr(0));
}

#[test]
fn stalls_and_skips_do_not_click() {
    let profile = Profile::Speech;
    let spoken = sound(profile, 30, |time| 20_000.0 * (TAU * 230.0 * time).sin());
    let (mut playout, mut network) = (Playout::new(format(profile, 2)), FastNetwork::new(profile));
    for (tick, payload) in (0..).zip(Call::run(format(profile, 2), &spoken, |_| false).sent) {
        playout.handle_payload(Position(tick), 0, &payload);
    }
    let (mut heard, mut frame) = (Vec::new(), [0; 160]);
    let order = (0..8).map(Some).chain([None, None]).chain((8..14).chain(19..25).map(Some));
    for position in order {
        match position.map(Position) {
            Some(at) => assert_eq!(playout.play(&mut network, at, &mut frame), Outcome::Received),
            None => playout.fill(&mut network, &mut frame),
        }
        heard.extend(frame);
    }
    assert!(steepest_step(&heard) < 2.0 * steepest_step(&spoken));
}

#[test]
fn each_half_of_a_classic_frame_is_concealed_on_its_own() {
    let profile = Profile::Classic(ClassicShape::PUBLISHED);
    let format = Format::new(profile, 0, 0).unwrap();
    let spoken = sound(profile, 10, |time| voice(9_000.0, 160.0 * time));
    let whole = Call::run(format, &spoken, |_| false).heard;
    for part in 0..2 {
        let call = Call::run(format, &spoken, |packet| packet == 12 + part);
        assert_eq!((call.outcomes[6], call.count(Outcome::Concealed)), (Outcome::Concealed, 1));
        let start = span(profile, 6..7).start + 240 * part;
        assert_eq!(call.heard[..start], whole[..start]);
        assert_eq!(call.heard[start + 420..], whole[start + 420..]);
        assert!(snr_db(&whole[start..][..240], &call.heard[start..][..240]) > 15.0);
    }
}
