use gaussip_array::{Chip, Circle, FRAME_SAMPLES, Order, Sources, Weights};
use gaussip_driver::{Channel, Fabric, SampleRate};
use gaussip_fabric_sim::{Board, Setup};

use crate::{MUSIC, SPEECH, harsh, power_on, run_for, samples};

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

/// `sound` as a plane wave across the default array, to first order.
fn plane_wave(sound: &[i16], bearing_deg: f32) -> Vec<[i32; 4]> {
    let (y, x) = bearing_deg.to_radians().sin_cos();
    let microphones = |pair: &[i16]| {
        let [old, new] = [pair[0], pair[1]].map(|level| f32::from(level) * 128.0);
        [x, -x, y, -y].map(|cosine| (old.midpoint(new) + 0.2332 * cosine * (new - old)) as i32)
    };
    sound.windows(2).map(microphones).collect()
}

/// Plays `sound` into the pins. Compares every output, and the weights after each frame.
fn compare(
    (board, fabric): &mut (Board, Fabric<Board>),
    circle: Circle,
    sound: &[[i32; 4]],
    mut on_frame: impl FnMut(&[[i32; 3]; FRAME_SAMPLES], Weights),
) {
    let mut chip = Chip::new(circle);
    fabric.audio.start_gradient_flow(Chip::gradient_gain(circle));
    board.feed_array(sound);
    // The microphones miss the first frame, and the outputs are one late.
    let (mut before, mut outputs) = ([[1; 3]; 2], [[0; 3]; FRAME_SAMPLES]);
    run_for(board, 130);
    fabric.audio.read_separated(&mut before);
    assert_eq!(before, [[0; 3], chip.process([0; 4])]);
    for (index, frame) in sound.as_chunks::<FRAME_SAMPLES>().0.iter().enumerate() {
        while fabric.audio.status().captured < FRAME_SAMPLES {
            run_for(board, 1_000);
        }
        let weights = fabric.audio.read_separated(&mut outputs);
        assert_eq!(outputs, frame.map(|sample| chip.process(sample)), "frame {index}");
        assert_eq!(weights, chip.weights(), "frame {index}");
        on_frame(&outputs, weights);
    }
    run_for(board, 62 * (sound.len() % FRAME_SAMPLES) as u64 + 100);
}

#[test]
fn gradient_flow_matches_the_reference_and_finds_a_talker() {
    let mut board = power_on(Setup { skip_idle: true, ..harsh(42) });
    let mut sources = Sources::new(1);
    compare(
        &mut board,
        Circle::default(),
        &plane_wave(&samples(SPEECH), 135.0),
        |outputs, weights| {
            sources.process(outputs, weights);
        },
    );
    assert!(sources.directions()[0].degrees_from(135.0) < 3.0, "{sources:?}");

    let (speech, music) = (plane_wave(&samples(SPEECH), -31.0), plane_wave(&samples(MUSIC), 41.0));
    let add = |(a, b): (&[i32; 4], &[i32; 4])| std::array::from_fn(|n| a[n] + b[n]);
    let both: Vec<_> = speech.iter().zip(&music).map(add).collect();
    compare(&mut board, Circle::default(), &both, |_, _| {});
}

#[test]
fn gradient_flow_matches_on_silence_full_scale_and_noise_after_a_reset() {
    let mut board = power_on(Setup { skip_idle: true, mclk_hz: 12_301_234.5, ..harsh(43) });
    let extremes = [FULL_SCALE - 1, -FULL_SCALE].map(|level| vec![[level, !level, level, 0]; 80]);
    let sound = [vec![[0; 4]; 160], extremes.concat(), noise(44, 1_280)].concat();
    for radius_mm in [2.0, 25.0] {
        board.1.audio.start_gradient_flow(1);
        board.0.feed_array(&noise(45, 3));
        // Within a sample's arithmetic.
        run_for(&board.0, 256);
        board.0.reset();
        compare(&mut board, Circle::new(radius_mm, Order::default()).unwrap(), &sound, |_, _| {});
    }
}

#[test]
fn counters_hold_at_their_ends_as_in_the_reference() {
    let mut board = power_on(Setup::default());
    // On too small a circle the direction cosines seem to be over two.
    let circle = Circle::new(2.0, Order::default()).unwrap();
    let triangle: Vec<i16> = (0..10_000).map(|n| (n % 32 - 16_i16).abs() * 1_000).collect();
    let mut last = Weights::default();
    compare(&mut board, circle, &plane_wave(&triangle, -45.0), |_, weights| last = weights);
    assert_eq!(last[..2], [i8::MAX, i8::MIN]);
}
