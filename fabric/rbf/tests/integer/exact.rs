use gaussip_rbf::{ExactNetwork, FastNetwork, Network, Profile};

use crate::{largest_difference, sound};

/// The weights of `block`, and the block that `decoder` makes of them.
fn code(
    profile: Profile,
    block: &[i16],
    coder: &mut impl Network,
    decoder: &mut impl Network,
) -> (Vec<f32>, Vec<f32>) {
    let (mut weights, mut output) = (vec![0.0; profile.weights()], vec![0.0; block.len()]);
    coder.train(block, &mut weights);
    decoder.synthesise(&weights, &mut output);
    (weights, output)
}

#[test]
fn either_network_decodes_the_weights_of_the_other() {
    for profile in [Profile::Speech, Profile::Music] {
        let length = profile.block_samples();
        for (block, tolerance) in [
            (sound(length, 100.0), 0.25),
            (sound(length, 32_767.0), 1.0),
            (vec![i16::MIN; length], 4.0),
        ] {
            let (mut exact, mut fast) = (ExactNetwork::new(profile), FastNetwork::new(profile));
            let (exact_weights, fast_block) = code(profile, &block, &mut exact, &mut fast);
            let (fast_weights, exact_block) = code(profile, &block, &mut fast, &mut exact);
            assert!(largest_difference(&exact_weights, &fast_weights) < tolerance, "{profile:?}");
            assert!(largest_difference(&exact_block, &fast_block) < tolerance, "{profile:?}");
        }
    }
}

#[test]
fn one_step_leaves_an_error_under_a_quarter_of_a_step() {
    let profile = Profile::Music;
    let mut network = ExactNetwork::new(profile);
    network.train(&sound(profile.block_samples(), 32_767.0), &mut vec![0.0; profile.weights()]);
    let mean = f64::from(network.error()) / 16.0 / profile.weights() as f64;
    assert!(mean > 0.0 && mean < 0.25, "{mean}");
}

#[test]
fn wild_weights_give_bounded_sound() {
    let profile = Profile::Speech;
    for weight in [f32::INFINITY, f32::MIN, f32::NAN] {
        let mut block = vec![0.0; profile.block_samples()];
        ExactNetwork::new(profile).synthesise(&vec![weight; profile.weights()], &mut block);
        assert!(block.iter().all(|sample| sample.abs() <= 1_048_576.0));
    }
}
