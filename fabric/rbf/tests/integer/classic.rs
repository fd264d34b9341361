use gaussip_rbf::{ClassicShape, ClassicTrainer, FastNetwork, Network, Profile, ShapeError};

use crate::{largest_difference, sound};

const PUBLISHED: ClassicShape = ClassicShape::PUBLISHED;
const WIDE: ClassicShape =
    ClassicShape { spacing: 16, width: 3_277, learning_rate: 20_000, buffer: 100, cycles: 3 };

/// The published equations, with full scale at 1. Returns the network's output for each sample.
fn equations(shape: ClassicShape, samples: &[i16]) -> Vec<f64> {
    let (spacing, buffer) = (usize::from(shape.spacing), usize::from(shape.buffer));
    let nu = f64::from(shape.learning_rate) / 65_536.0;
    let width = f64::from(shape.width) / 256.0;
    let g: Vec<f64> = (0..=spacing).map(|m| (-(m as f64 / width).powi(2)).exp()).collect();
    let y = |w: &[f64], k: usize| {
        w[k / spacing] * g[k % spacing] + w[k / spacing + 1] * g[spacing - k % spacing]
    };
    let mut w = vec![0.0; samples.len() / spacing + 2];
    for oldest in 0..=samples.len() - buffer {
        for k in (0..shape.cycles).flat_map(|_| oldest..oldest + buffer) {
            let error = f64::from(samples[k]) / 32_768.0 - y(&w, k);
            w[k / spacing] += nu * error * g[k % spacing];
            w[k / spacing + 1] += nu * error * g[spacing - k % spacing];
        }
    }
    (0..samples.len()).map(|k| y(&w, k)).collect()
}

/// Codes and decodes frame by frame, and removes the profile's lag.
fn through_frames(shape: ClassicShape, samples: &[i16]) -> Vec<f32> {
    let profile = Profile::Classic(shape);
    let mut network = FastNetwork::new(profile);
    let (mut weights, mut block) =
        (vec![0.0; profile.weights()], vec![0.0; profile.block_samples()]);
    let mut output = vec![0.0; samples.len() + profile.overlap_samples()];
    for (index, frame) in samples.chunks(profile.frame_samples()).enumerate() {
        network.train(frame, &mut weights);
        network.synthesise(&weights, &mut block);
        output[index * frame.len()..].iter_mut().zip(&block).for_each(|(sum, x)| *sum += x);
    }
    output[profile.lag_samples()..samples.len()].to_vec()
}

#[test]
fn frames_follow_the_published_equations() {
    let samples = sound(4 * 480, 30_000.0);
    let closest = ClassicShape { spacing: 2, width: 256, buffer: 480, cycles: 2, ..PUBLISHED };
    for shape in [PUBLISHED, WIDE, closest] {
        let output = through_frames(shape, &samples);
        let expected: Vec<f32> =
            equations(shape, &samples).iter().map(|y| (y * 32_768.0) as f32).collect();
        // A weight gets about 100 small updates from the tails, each rounded to half a step.
        let difference = largest_difference(&output, &expected[..output.len()]);
        assert!(difference < 0.002 * 30_000.0, "{shape:?}: {difference}");
    }
}

#[test]
fn a_weight_leaves_when_its_last_sample_is_replaced() {
    let mut trainer = ClassicTrainer::new(ClassicShape { spacing: 7, ..PUBLISHED }).unwrap();
    let leaving: Vec<usize> = (1..=181).filter(|_| trainer.push(500).is_some()).collect();
    assert_eq!(leaving, [167, 174, 181]);
}

#[test]
fn the_error_has_settled_by_the_tenth_cycle() {
    let mut trainer = ClassicTrainer::new(PUBLISHED).unwrap();
    for sample in sound(160, 30_000.0) {
        trainer.insert(sample);
    }
    let errors = [(); 40].map(|()| f64::from(trainer.cycle()));
    assert!(errors[9] < 0.85 * errors[0] && errors[39] > 0.95 * errors[9], "{errors:?}");
}

#[test]
fn each_setting_out_of_range_is_named() {
    for (shape, error) in [
        (ClassicShape { spacing: 0, ..PUBLISHED }, ShapeError::Spacing(0)),
        (ClassicShape { spacing: 96, ..PUBLISHED }, ShapeError::Spacing(96)),
        (ClassicShape { spacing: 7, ..PUBLISHED }, ShapeError::UnevenSpacing(7)),
        (ClassicShape { width: 0, ..PUBLISHED }, ShapeError::Width),
        (ClassicShape { learning_rate: 0, ..PUBLISHED }, ShapeError::LearningRate),
        (ClassicShape { buffer: 9, ..PUBLISHED }, ShapeError::Buffer(9)),
        (ClassicShape { buffer: 481, ..PUBLISHED }, ShapeError::Buffer(481)),
        (ClassicShape { cycles: 0, ..PUBLISHED }, ShapeError::Cycles(0)),
    ] {
        assert_eq!(shape.check(), Err(error));
    }
}
