//! The delay follows what the network needs.

use std::time::Duration;

use gaussip_node::Settings;

use crate::pair::{CALLER, LISTENER, Pair, config, ms, snr_db, vowel};

/// A call whose frames take `travel(time of sending)`, or are lost, on the way to the listener.
fn call(recording: bool, mut travel: impl FnMut(Duration) -> Option<Duration> + 'static) -> Pair {
    let mut pair = Pair::new(1, [config(recording); 2]);
    pair.path =
        Box::new(
            move |from, now, _| {
                if from == CALLER { travel(now).into_iter().collect() } else { vec![ms(1)] }
            },
        );
    pair.dial(Settings::default());
    pair
}

/// From the last frame's being spoken to its being played, up to a constant.
fn delay(pair: &Pair) -> Duration {
    let played = pair.sides[LISTENER].played.iter().rev();
    played.filter_map(|frame| Some(frame.start - ms(10) * frame.position?.0)).next().unwrap()
}

fn held_for_half_a_second(now: Duration) -> Option<Duration> {
    Some(if (ms(4_000)..ms(4_500)).contains(&now) { ms(4_501) - now } else { ms(1) })
}

#[test]
fn the_delay_grows_with_jitter_and_comes_back_down() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut pair = call(false, move |now| {
        Some(ms(if (ms(5_000)..ms(20_000)).contains(&now) { random.u64(1..100) } else { 1 }))
    });
    pair.run_for(ms(3_000));
    let calm = delay(&pair);
    assert!(pair.sides[LISTENER].call().delay.unwrap() < ms(42));

    pair.run_for(ms(9_000));
    let settled = pair.sides[LISTENER].call().heard;
    pair.run_for(ms(6_000));
    let heard = pair.sides[LISTENER].call().heard;
    assert!((ms(60)..ms(100)).contains(&(delay(&pair) - calm)));
    assert!(heard.concealed + heard.stalled <= settled.concealed + settled.stalled + 2);

    pair.run_for(ms(15_000));
    assert!(delay(&pair).abs_diff(calm) < ms(3));
}

#[test]
fn one_stall_causes_one_recovery() {
    let mut pair = call(false, held_for_half_a_second);
    pair.run_for(ms(2_900));
    let calm = delay(&pair);
    pair.run_for(ms(800));

    assert!(delay(&pair).abs_diff(calm) < ms(10));
    let played = &pair.sides[LISTENER].played;
    let stalls = played.chunk_by(|a, b| a.position.is_none() == b.position.is_none());
    assert_eq!(stalls.filter(|run| run[0].position.is_none()).count(), 1);
}

#[test]
fn a_hundred_short_stalls_leave_no_delay_behind() {
    let mut pair = call(false, |now| {
        let phase = ms(now.as_millis() as u64 % 200);
        let is_stalled = (ms(3_000)..ms(23_000)).contains(&now) && phase < ms(50);
        Some(if is_stalled { ms(51) - phase } else { ms(1) })
    });
    pair.run_for(ms(1_900));
    let calm = delay(&pair);
    pair.run_for(ms(35_000));
    assert!(delay(&pair).abs_diff(calm) < ms(2));
}

#[test]
fn loss_is_not_mistaken_for_delay() {
    let mut pair = call(false, |now| (now.as_millis() % 1_000 < 900).then_some(ms(1)));
    pair.run_for(ms(800));
    let calm = delay(&pair);
    pair.run_for(ms(10_500));
    assert!(delay(&pair).abs_diff(calm) < ms(1));
}

#[test]
fn a_recording_waits_out_a_stall_and_loses_nothing() {
    let mut pair = call(true, held_for_half_a_second);
    pair.sides[CALLER].microphone = vowel(64_000).into();
    pair.sides[CALLER].hangs_up_after_audio = true;
    pair.run_for(ms(4_500));

    let listener = &pair.sides[LISTENER];
    assert_eq!((listener.recording.len(), listener.call().heard.concealed), (64_000, 0));
    assert!(snr_db(&vowel(64_000), &listener.recording) > 15.0);
}

#[test]
fn a_recording_plays_every_packet_that_came_after_a_long_gap() {
    for gap in [300, 620, 640, 1_000] {
        let mut pair =
            call(true, move |now| (!(ms(2_000)..ms(2_000 + gap)).contains(&now)).then_some(ms(1)));
        pair.run_for(ms(4_000));
        let heard = pair.sides[LISTENER].call().heard;
        assert!(u64::from(heard.lost) >= gap / 10);
        assert_eq!(heard.recovered + heard.concealed, heard.lost, "a gap of {gap} ms");
    }
}

#[test]
fn a_stall_of_any_length_leaves_no_second_gap_and_no_delay() {
    for length in (700..5_000).step_by(230) {
        let until = ms(3_000 + length);
        let mut pair = call(false, move |now| {
            Some(ms(1) + if now < ms(3_000) { ms(0) } else { until.saturating_sub(now) })
        });
        pair.run_for(ms(1_900));
        let calm = delay(&pair);
        pair.run_for(until + ms(300) - pair.now);
        let before = pair.sides[LISTENER].call().heard;
        assert!(delay(&pair).abs_diff(calm) < ms(35), "a stall of {length} ms");

        pair.run_for(ms(5_000));
        let heard = pair.sides[LISTENER].call().heard;
        assert_eq!(
            (heard.concealed, heard.stalled),
            (before.concealed, before.stalled),
            "{length}"
        );
    }
}

/// The burst is late in two seconds, so it counts as jitter for a while.
#[test]
fn a_slow_burst_after_a_long_stall_leaves_no_second_gap() {
    let mut pair = call(false, |now| {
        let sent_at = if now < ms(3_000) { now } else { ms(5_830) + (now - ms(3_000)) / 10 };
        Some(ms(1) + sent_at.saturating_sub(now))
    });
    pair.run_for(ms(6_800) - pair.now);
    let before = pair.sides[LISTENER].call().heard;
    pair.run_for(ms(2_000));
    let heard = pair.sides[LISTENER].call().heard;
    assert_eq!((heard.concealed, heard.stalled), (before.concealed, before.stalled));
}
