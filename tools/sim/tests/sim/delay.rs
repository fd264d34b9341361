//! The time from microphone to speaker.

use std::time::Duration;

use gaussip_node::Settings;

use crate::support::*;

#[test]
fn the_delay_holds_both_ways_at_every_phase() {
    for (seed, (delay_ms, most_ms)) in (0..60).zip([(22, 20), (42, 40), (200, 190)].iter().cycle())
    {
        let ppm = [0.0, 1_000.0, -1_000.0, 37.0][seed as usize % 4];
        let settings = Settings { delay_ms: *delay_ms, ..Settings::default() };
        let mut world = connected(seed, drifting(seed, ppm), settings);
        world.run_for(ms(500));
        for board in &world.pairs[0] {
            let (least, most) = board.delay.unwrap();
            assert!(most <= ms(*most_ms) + ms(1) / 5 * u32::from(*most_ms > 100), "{most:?}");
            assert!(most - least < ms(1) / 4, "seed {seed}: {least:?} to {most:?}");
        }
    }
}

/// The boards time their frames. This checks those times against the sound itself.
#[test]
fn a_burst_leaves_the_speaker_when_the_frames_say() {
    const SAMPLE: Duration = Duration::from_nanos(62_500);
    for (seed, side) in (0..8).zip([CALLER, LISTENER].into_iter().cycle()) {
        let settings = Settings { delay_ms: 22, ..Settings::default() };
        let mut world = connected(seed, drifting(seed, 0.0), settings);
        // Both converters lag true time by less than a tick, so each is watched until it moves.
        world.pairs[0][side].microphone.extend([0; 1_600].into_iter().chain(tone(1_000.0, 800)));
        let mut spoken = None;
        let sounded = loop {
            let held =
                (world.pairs[0][side].microphone.len(), world.pairs[0][1 - side].speaker.len());
            world.run_for(SAMPLE);
            let (left, speaker) =
                (world.pairs[0][side].microphone.len(), &world.pairs[0][1 - side].speaker);
            if held.0 >= 800 && left < 800 {
                spoken = Some(world.air.now() - SAMPLE * (800 - left as u32));
            }
            if let Some(index) = speaker[held.1..].iter().position(|sample| sample.abs() > 2_000) {
                break world.air.now() - SAMPLE * (speaker.len() - held.1 - index) as u32;
            }
        };
        let (timed, _) = world.pairs[0][1 - side].delay.unwrap();
        let heard = sounded - spoken.unwrap();
        assert!(heard.abs_diff(timed) < 5 * SAMPLE, "seed {seed}: {heard:?}, not {timed:?}");
    }
}
