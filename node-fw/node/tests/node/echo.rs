//! Two loudspeakers that feed their microphones.

use gaussip_node::{Settings, Voice};

use crate::pair::{CALLER, Pair, config, ms, vowel};

/// The peak at the caller's speaker, five seconds after it said one syllable, when each room
/// returns its speaker to its microphone twice as loud and 60 ms later.
fn peak_after_a_syllable(duck: bool) -> u16 {
    let mut pair = Pair::new(1, [config(false); 2]);
    for side in &mut pair.sides {
        side.node.set_voice(Voice { duck, limit: true, mute: false });
    }
    pair.sides[CALLER].microphone = vowel(960).into();
    pair.dial(Settings::default());
    for _ in 0..500 {
        pair.run_for(ms(10));
        for side in &mut pair.sides {
            side.microphone.resize(side.microphone.len().max(800), 0);
            side.microphone.extend(side.recording.drain(..).map(|sample| sample.saturating_mul(2)));
        }
    }
    pair.run_for(ms(60));
    let last = (0..30).map(|_| {
        pair.run_for(ms(10));
        pair.sides[CALLER].node.status().speaker_peak
    });
    last.max().unwrap()
}

#[test]
fn ducking_stops_the_howl() {
    assert!(peak_after_a_syllable(false) > 20_000);
    assert!(peak_after_a_syllable(true) < 200);
}
