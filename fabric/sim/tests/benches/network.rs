use std::time::Duration;

use gaussip_driver::{Bus, FabricNetwork, registers as reg};
use gaussip_fabric_sim::{Board, Setup};
use gaussip_rbf::{ClassicShape, ExactNetwork, Network, Profile};

use crate::{MUSIC, SPEECH, harsh, noise, power_on, run_for, samples};

const PUBLISHED: ClassicShape = ClassicShape::PUBLISHED;
const PROFILES: [Profile; 3] = [Profile::Speech, Profile::Music, Profile::Classic(PUBLISHED)];

fn synthesise(network: &mut impl Network, profile: Profile, weights: &[f32]) -> Vec<f32> {
    let mut block = vec![0.0; profile.block_samples()];
    network.synthesise(weights, &mut block);
    block
}

/// Trains on every frame of `sound` and synthesises it again, comparing all numbers.
fn compare(rtl: &mut FabricNetwork<Board>, profile: Profile, sound: &[i16]) {
    let classic = matches!(profile, Profile::Classic(_));
    let length = if classic { profile.frame_samples() } else { profile.block_samples() };
    let mut exact = ExactNetwork::new(profile);
    rtl.reset(profile);
    let (mut found, mut expected) = (vec![0.0; profile.weights()], vec![0.0; profile.weights()]);
    for (frame, block) in sound.windows(length).step_by(profile.frame_samples()).enumerate() {
        let previous = expected.clone();
        exact.train(block, &mut expected);
        rtl.train(block, &mut found);
        assert_eq!(&found, if classic { &previous } else { &expected }, "{profile:?} {frame}");
        // For `classic` this runs while the frame is still being trained.
        let block = synthesise(rtl, profile, &expected);
        assert_eq!(block, synthesise(&mut exact, profile, &expected), "{profile:?} {frame}");
        assert_eq!(rtl.error(), Ok(exact.error()), "{profile:?} {frame}");
    }
    assert_eq!(rtl.timeouts(), 0);
}

#[test]
fn speech_and_music_match_the_reference() {
    let (_, mut fabric) = power_on(harsh(10));
    for profile in PROFILES {
        let length = if matches!(profile, Profile::Classic(_)) { 1_440 } else { 4_800 };
        compare(&mut fabric.network, profile, &samples(SPEECH)[..length]);
        compare(&mut fabric.network, profile, &samples(MUSIC)[..length]);
    }
}

#[test]
fn silence_full_scale_and_noise_match_the_reference() {
    let (_, mut fabric) = power_on(harsh(11));
    let square = (0..480).map(|index| if index / 7 % 2 == 0 { i16::MAX } else { i16::MIN });
    let sound =
        [vec![0; 600], vec![i16::MIN; 600], vec![i16::MAX; 600], square.collect(), noise(1, 1_200)];
    for profile in PROFILES {
        compare(&mut fabric.network, profile, &sound.concat());
    }
}

#[test]
fn classic_matches_at_the_limits_of_its_shape() {
    let (_, mut fabric) = power_on(harsh(12));
    for (spacing, width, learning_rate, buffer, cycles) in [
        (2, 300, 30_000, 480, 1),
        (2, 1, 1, 2, 3),
        (3, 700, 6_554, 100, 2),
        (80, 65_535, 65_535, 80, 1),
        (80, 9_000, 20_000, 479, 1),
        // Nearly equal Gaussians and the largest coefficient drive the weights into saturation.
        (2, 2_000, 65_535, 6, 40),
    ] {
        let shape = ClassicShape { spacing, width, learning_rate, buffer, cycles };
        compare(&mut fabric.network, Profile::Classic(shape), &noise(2, 4 * 480));
    }
}

#[test]
fn weights_out_of_range_saturate_as_in_the_reference() {
    let (_, mut fabric) = power_on(harsh(13));
    for profile in
        [PROFILES[0], PROFILES[1], Profile::Classic(ClassicShape { width: 9_999, ..PUBLISHED })]
    {
        fabric.network.reset(profile);
        let count = profile.weights();
        let wild = noise(3, count).iter().map(|&weight| f32::from(weight) * 40.0).collect();
        // Half of full scale throughout would change the sign of a 48-bit sum.
        let levels = [f32::MAX, f32::MIN, f32::NAN, 524_288.0].map(|level| vec![level; count]);
        for weights in levels.into_iter().chain([wild]) {
            let expected = synthesise(&mut ExactNetwork::new(profile), profile, &weights);
            assert_eq!(synthesise(&mut fabric.network, profile, &weights), expected, "{profile:?}");
        }
    }
}

#[test]
fn a_reset_in_the_middle_of_a_frame_leaves_no_trace() {
    let (board, mut fabric) = power_on(harsh(14));
    let mut random = fastrand::Rng::with_seed(14);
    let quick = ClassicShape { cycles: 2, ..PUBLISHED };
    for profile in [Profile::Speech, Profile::Music, Profile::Classic(quick)].repeat(4) {
        fabric.network.reset(profile);
        noise(4, 600).iter().for_each(|&sample| board.write(reg::SAMPLE, sample as u32));
        board.write(reg::COMMAND, reg::COMMAND_TRAIN.mask() | reg::COMMAND_SYNTHESISE.mask());
        board.run_until(board.now() + Duration::from_nanos(random.u64(..30_000)));
        assert!(reg::STATUS_TRAINING.is_set(board.read(reg::STATUS)));
        // Without this, the change of profile alone stops the work.
        if random.bool() {
            board.reset();
        }
        compare(&mut fabric.network, profile, &noise(5, 1_080));
    }
}

/// How long `STATUS` shows any bit of `busy`.
fn busy_time(board: &Board, busy: u32) -> Duration {
    let start = board.now();
    board.poll(reg::STATUS, busy, 1_000_000).unwrap();
    board.now() - start
}

#[test]
fn a_frame_is_trained_and_synthesised_at_once_in_half_a_millisecond() {
    let (board, mut fabric) = power_on(Setup::default());
    for profile in [Profile::Speech, Profile::Music] {
        let (block, mut expected) =
            (noise(6, profile.block_samples()), vec![0.0; profile.weights()]);
        fabric.network.reset(profile);
        fabric.network.train(&block, &mut expected);
        let output = synthesise(&mut fabric.network, profile, &expected);
        // Overwrite both results, then put the first inputs back.
        let silence = vec![0.0; profile.weights()];
        fabric.network.train(&vec![0; block.len()], &mut silence.clone());
        synthesise(&mut fabric.network, profile, &silence);
        for (index, weight) in expected.iter().enumerate() {
            board.write(reg::word(reg::WEIGHTS, index), (weight * 16.0) as i32 as u32);
        }
        block.iter().for_each(|&sample| board.write(reg::SAMPLE, sample as u32));

        board.write(reg::COMMAND, reg::COMMAND_TRAIN.mask() | reg::COMMAND_SYNTHESISE.mask());
        let time = busy_time(&board, reg::STATUS_TRAINING.mask() | reg::STATUS_SYNTHESISING.mask());
        println!("{profile:?}: {time:?}");
        assert!(time < Duration::from_micros(500));
        for (window, values) in [(reg::TRAINED, expected), (reg::BLOCK, output)] {
            let read = |index| board.read(reg::word(window, index)) as i32 as f32 / 16.0;
            assert_eq!((0..values.len()).map(read).collect::<Vec<_>>(), values);
        }
    }
}

#[test]
fn classic_retrains_before_the_next_sample_at_48_khz() {
    let (board, mut fabric) = power_on(Setup::default());
    let profile = Profile::Classic(PUBLISHED);
    fabric.network.reset(profile);
    let sound = noise(7, 960);
    fabric.network.train(&sound[..480], &mut [0.0; 48]);
    busy_time(&board, reg::STATUS_TRAINING.mask());

    let start = board.now();
    sound[480..].iter().for_each(|&sample| board.write(reg::SAMPLE, sample as u32));
    board.write(reg::COMMAND, reg::COMMAND_SYNTHESISE.mask());
    let synthesis = busy_time(&board, reg::STATUS_SYNTHESISING.mask());
    busy_time(&board, reg::STATUS_TRAINING.mask());
    let frame = board.now() - start;
    println!("classic: {:?} a sample, synthesis {synthesis:?}", frame / 480);
    assert!(frame < Duration::from_millis(10) && synthesis < Duration::from_micros(500));

    // Samples that arrive one by one, as from the microphone, train the same weights.
    let burst = fabric.network.error();
    fabric.network.reset(profile);
    for &sample in &sound {
        board.write(reg::SAMPLE, sample as u32);
        run_for(&board, 20);
    }
    assert!(busy_time(&board, reg::STATUS_TRAINING.mask()) < Duration::from_micros(20));
    assert_eq!(fabric.network.error(), burst);
}
