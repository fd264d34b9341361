//! What the inspector concludes without keys.

use std::time::Duration;

use gaussip_mac::TICK;

use crate::support::{CAPTURE, Frame, LOST, find, frames, run, write};

/// A minute of one stream on channel 17. `alter` changes each packet, or returns false to lose it.
fn long_stream(mut alter: impl FnMut(u16, &mut Frame) -> bool) -> Vec<u8> {
    let frames = frames();
    let packets = (0..6_000).filter_map(|counter: u16| {
        let mut frame = frames[find(&frames, 0)].clone();
        frame.sighting.end = TICK * counter.into();
        frame.sighting.channel = Some(17);
        frame.bytes[2] = counter as u8;
        frame.bytes[10..12].copy_from_slice(&counter.to_le_bytes());
        frame.repair_fcs();
        alter(counter, &mut frame).then_some(frame)
    });
    write(&packets.collect::<Vec<_>>())
}

#[test]
fn loss_and_bursts_are_counted_from_the_clear_counters() {
    let inspected = run(CAPTURE, None);
    let stream = &inspected.json["streams"][0];
    assert_eq!([&stream["lost"], &stream["bursts"], &stream["longest_burst"]], [LOST, 15, 3]);
    assert_eq!(inspected.json["handshakes"][0]["progress"], "completed");
    assert_eq!(inspected.json["decrypted"], 0);
    assert!(inspected.audio.is_empty());
}

#[test]
fn a_handshake_that_stops_is_reported_where_it_stopped() {
    let frames = frames();
    let stops =
        ["was never answered", "stopped at the challenge", "stopped at INIT", "no audio followed"];
    for (last, words) in stops.into_iter().enumerate() {
        run(&write(&frames[..=last]), None).says(words);
    }
    let mut refusal = frames[..2].to_vec();
    refusal[1].bytes[11] = 3;
    refusal[1].repair_fcs();
    run(&write(&refusal), None).says("was refused: the peer is busy");
}

#[test]
fn a_redial_that_the_link_outran_is_no_problem() {
    let mut frames = frames();
    let at = find(&frames, 10);
    frames.insert(at, Frame { sighting: frames[at].sighting, ..frames[0].clone() });
    let inspected = run(&write(&frames), None);
    inspected.says("given up, as the link came back");
    assert!(!inspected.text.contains("never answered"), "{}", inspected.text);
}

#[test]
fn a_peak_of_loss_and_the_move_that_ends_it_are_placed_in_time() {
    let capture = long_stream(|counter, frame| {
        frame.sighting.channel = Some(if counter < 1_400 { 17 } else { 25 });
        !(1_240..1_333).contains(&counter) || counter % 3 != 1
    });
    let inspected = run(&capture, None);
    inspected.says("loss rose to 31 % at 12.4 s on channel 17");
    inspected.says("moved from channel 17 to 25 at 14.0 s; loss went from 2.2 % to 0 %");
}

#[test]
fn loss_that_follows_the_call_is_not_blamed_on_a_channel() {
    let capture = long_stream(|counter, frame| {
        frame.sighting.channel = Some(11 + (counter / 1_000) as u8);
        counter % 5 != 2
    });
    run(&capture, None).says("changed channel 5 times and never lost less than 20 %");
}

#[test]
fn steady_random_loss_has_no_peak() {
    for (seed, loss) in (0..).zip([0.03, 0.1, 0.2, 0.4]) {
        let mut random = fastrand::Rng::with_seed(seed);
        let text = run(&long_stream(|_, _| random.f32() > loss), None).text;
        assert!(!text.contains("loss rose"), "seed {seed}: {text}");
    }
}

#[test]
fn an_outage_a_weak_signal_and_damage_are_named() {
    let capture = long_stream(|counter, frame| {
        frame.sighting.rssi_dbm = Some(-91.0);
        frame.bytes[30] ^= u8::from(counter % 50 == 20);
        !(1_001..1_250).contains(&counter)
    });
    let inspected = run(&capture, None);
    inspected.says("for 2.5 s after 10.0 s");
    inspected.says("is weak, -91 dBm");
    inspected.says("115 frames (2.0 %) had a bad FCS");
    assert!(!inspected.text.contains("loss rose"), "{}", inspected.text);
}

#[test]
fn a_stall_in_a_network_is_delay() {
    let capture = long_stream(|counter, frame| {
        frame.sighting.rssi_dbm = None;
        if (3_000..3_008).contains(&counter) {
            frame.sighting.end = Duration::from_millis(30_080);
        }
        true
    });
    run(&capture, None).says("up to 80 ms late, at 30.1 s");
}

#[test]
fn a_radios_pause_and_slow_clock_are_no_delay() {
    let capture = long_stream(|counter, frame| {
        let pause = if counter < 3_000 { 0 } else { 17 };
        frame.sighting.end = (frame.sighting.end + TICK * pause).mul_f64(1.001);
        true
    });
    assert_eq!(run(&capture, None).json["streams"][0]["delay"]["worst_ms"], 0.0);
}

#[test]
fn a_neighbours_call_is_named_and_not_judged() {
    let mut frames = frames();
    let mut neighbour = vec![frames[find(&frames, 0)].clone(), frames[find(&frames, 99)].clone()];
    for frame in &mut neighbour {
        frame.bytes[5..9].copy_from_slice(&[1, 0, 2, 0]);
        frame.repair_fcs();
    }
    frames.splice(4..4, neighbour);
    let inspected = run(&write(&frames), None);
    inspected.says("Another call, 0x0002 → 0x0001, was on the channel");
    assert!(!inspected.text.contains("from 0x0002"), "{}", inspected.text);
}

#[test]
fn duplicates_and_reordering_are_not_loss() {
    let mut frames = frames();
    let (early, late) = (find(&frames, 50), find(&frames, 52));
    let (first, second) = frames.split_at_mut(late);
    std::mem::swap(&mut first[early].bytes, &mut second[0].bytes);
    frames.insert(late, frames[late].clone());
    let stream = &run(&write(&frames), None).json["streams"][0];
    assert_eq!([&stream["lost"], &stream["reordered"], &stream["duplicates"]], [LOST, 2, 1]);
}
