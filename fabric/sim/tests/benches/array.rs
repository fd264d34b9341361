use gaussip_driver::{Channel, SampleRate};
use gaussip_fabric_sim::Setup;

use crate::{harsh, power_on, run_for};

const FULL_SCALE: i32 = 1 << 23;

fn noise(seed: u64, samples: usize) -> Vec<[i32; 4]> {
    let mut random = fastrand::Rng::with_seed(seed);
    (0..samples).map(|_| [(); 4].map(|()| random.i32(-FULL_SCALE..FULL_SCALE))).collect()
}

#[test]
fn the_four_microphones_arrive_whole_and_in_step() {
    for (seed, rate) in [(40, SampleRate::Khz16), (41, SampleRate::Khz48)] {
        let (board, mut fabric) = power_on(Setup { skip_idle: true, ..harsh(seed) });
        let sound = noise(seed.into(), 50);
        fabric.audio.start(rate, Channel::Both);
        board.feed_array(&sound);
        run_for(&board, 3_300);
        // Past the last sample there are zeros.
        let mut heard = vec![[1; 4]; fabric.audio.status().captured + 8];
        fabric.audio.read_microphones(&mut heard);
        heard.retain(|&sample| sample != [0; 4]);
        assert_eq!(heard, sound);
    }
}
