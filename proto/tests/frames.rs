//! Weight frames through the public interface: any bytes, any level, and the hardest sounds.

use std::f64::consts::TAU;

use gaussip_proto::frame::{self, Analysis, Estimate, FrameError, MAX_BYTES, MIN_BYTES};
use gaussip_proto::{FrameDecoder, FrameEncoder, Trainer};
use gaussip_rbf::{FastNetwork, Profile};

const PROFILES: [Profile; 2] = [Profile::Speech, Profile::Music];

/// Half a second of `wave`, a function of the time in seconds.
fn sound(profile: Profile, mut wave: impl FnMut(f64) -> f64) -> Vec<i16> {
    let rate = profile.rate_hz();
    (0..rate / 2).map(|n| wave(f64::from(n) / f64::from(rate)).round() as i16).collect()
}

/// A gliding vowel with some breath, whose peaks come close to `peak`.
fn vowel(profile: Profile, peak: f64) -> Vec<i16> {
    let mut random = fastrand::Rng::with_seed(1);
    sound(profile, |time| {
        let phase = TAU * time * (130.0 + 60.0 * time);
        let harmonics = (1..=20).map(f64::from).map(|k| (k * phase + k * k).sin() / k);
        peak * (harmonics.sum::<f64>() / 3.0 + 0.02 * (random.f64() - 0.5))
    })
}

/// Aligned with `sound`, and shorter by the lag.
fn code(profile: Profile, sound: &[i16], size: usize) -> Vec<i16> {
    let mut network = FastNetwork::new(profile);
    let (mut encoder, mut decoder) = (FrameEncoder::new(profile), FrameDecoder::new(profile));
    let (mut heard, mut bytes) = (sound.to_vec(), vec![0; size]);
    for frame in heard.chunks_mut(profile.frame_samples()) {
        encoder.encode(&mut network, frame, &mut bytes);
        decoder.decode(&mut network, &bytes, frame).unwrap();
    }
    heard.split_off(profile.lag_samples())
}

fn energy_db(values: impl IntoIterator<Item = impl Into<f64>>) -> f64 {
    10.0 * values.into_iter().map(|value| value.into().powi(2)).sum::<f64>().log10()
}

fn coding_snr_db(profile: Profile, sound: &[i16], size: usize) -> f64 {
    let heard = code(profile, sound, size);
    let errors = sound.iter().zip(heard).map(|(&a, b)| i32::from(a) - i32::from(b));
    energy_db(sound.iter().copied()) - energy_db(errors)
}

#[test]
fn any_bytes_give_bounded_weights_or_a_named_error() {
    let mut random = fastrand::Rng::with_seed(2);
    let (mut decoded, mut refused) = (0, 0);
    for round in 0..40_000 {
        let profile = PROFILES[round % 2];
        let (mut estimate, mut weights) = (Estimate::new(profile), vec![0.0; profile.weights()]);
        for _ in 0..2 {
            // Runs of ones and of zeros reach the longest codes.
            let (fill, share) = (random.choice([0, 0xFF]).unwrap(), random.f32());
            let bytes: Vec<u8> = (0..random.usize(..100))
                .map(|_| if random.f32() < share { fill } else { random.u8(..) })
                .collect();
            match estimate.add(&bytes) {
                Ok(()) => decoded += 1,
                Err(FrameError::Damaged) => refused += 1,
                Err(FrameError::Size(size)) => assert!(!(MIN_BYTES..=MAX_BYTES).contains(&size)),
            }
        }
        estimate.weights(&mut weights);
        assert!(weights.iter().all(|weight| weight.abs() <= 1_048_576.0), "round {round}");
    }
    assert!(decoded > 10_000 && refused > 1_000, "{decoded} {refused}");
}

#[test]
fn any_spectrum_fits_any_size_and_comes_back_at_about_its_level() {
    let mut random = fastrand::Rng::with_seed(3);
    for round in 0..6_000 {
        let profile = PROFILES[round % 2];
        let (mut octaves, roughness) = (random.f32() * 16.0, random.f32().powi(3) * 8.0);
        let mut weights: Vec<f32> = (0..profile.weights())
            .map(|_| {
                octaves = (octaves + roughness * (random.f32() - 0.5)).clamp(-4.0, 16.0);
                octaves.exp2() * (2.0 * random.f32() - 1.0)
            })
            .collect();
        let before = energy_db(weights.clone());
        let mut bytes = vec![0; random.usize(MIN_BYTES..=MAX_BYTES)];
        Analysis::new(profile, &mut weights).pack(&mut bytes);
        frame::unpack(profile, &bytes, &mut weights).unwrap();
        let gain_db = energy_db(weights) - before;
        // The smallest copies cannot hold a rough envelope.
        let is_close =
            if bytes.len() < 20 { gain_db < 10.0 } else { (-10.0..6.0).contains(&gain_db) };
        assert!(is_close || before < 40.0, "round {round}, {} bytes: {gain_db} dB", bytes.len());
    }
}

#[test]
fn silence_is_zeros_both_ways() {
    let (mut weights, mut bytes) = ([0.0; 160], [0xAA; 20]);
    Analysis::new(Profile::Speech, &mut weights).pack(&mut bytes);
    assert_eq!(bytes, [0; 20]);
    weights.fill(1.0);
    frame::unpack(Profile::Speech, &bytes, &mut weights).unwrap();
    assert_eq!(weights, [0.0; 160]);
}

#[test]
fn quality_holds_from_minus_50_dbfs_to_full_scale() {
    for (profile, size) in [(Profile::Speech, 30), (Profile::Music, 60)] {
        let snrs = [104.0, 2_000.0, 32_767.0]
            .map(|peak| coding_snr_db(profile, &vowel(profile, peak), size));
        assert!(snrs.iter().all(|snr| *snr > 14.0 && (snr - snrs[1]).abs() < 1.5), "{snrs:?}");
    }
}

#[test]
fn every_ten_bytes_more_sound_better() {
    for profile in PROFILES {
        let sound = vowel(profile, 8_000.0);
        let snrs: Vec<f64> =
            (10..=90).step_by(10).map(|size| coding_snr_db(profile, &sound, size)).collect();
        assert!(snrs.is_sorted(), "{snrs:?}");
    }
}

#[test]
fn tones_and_sweeps_stay_clean_at_full_scale() {
    for profile in PROFILES {
        let top_hz = 0.48 * f64::from(profile.rate_hz());
        for (start_hz, end_hz) in
            [(60.0, 60.0), (1_013.0, 1_013.0), (top_hz, top_hz), (50.0, top_hz)]
        {
            let sweep = sound(profile, |t| {
                32_767.0 * (TAU * t * (start_hz + t * (end_hz - start_hz))).sin()
            });
            let snr = coding_snr_db(profile, &sweep, 80);
            assert!(snr > 22.0, "{profile:?}, {start_hz} to {end_hz} Hz: {snr}");
        }
    }
}

#[test]
fn the_quiet_before_an_attack_stays_quiet() {
    for (profile, size) in [(Profile::Speech, 30), (Profile::Music, 60)] {
        let mut random = fastrand::Rng::with_seed(4);
        // Each attack comes 6 ms into a frame, and has died away by the next.
        let attacks = sound(profile, |time| {
            let since = time % 0.05 - 0.016;
            if since < 0.0 { 0.0 } else { 30_000.0 * (random.f64() - 0.5) * (-since / 0.001).exp() }
        });
        let (heard, ms) = (code(profile, &attacks, size), profile.frame_samples() / 10);
        let during = |from: usize, to: usize| {
            energy_db(heard.chunks(50 * ms).flat_map(|period| period[from * ms..to * ms].to_vec()))
        };
        let echo_db = during(10, 14) - during(16, 20);
        assert!(echo_db < -14.0, "{profile:?}: {echo_db}");
    }
}

#[test]
fn each_further_copy_improves_the_estimate() {
    let profile = Profile::Speech;
    let (mut network, mut trainer) = (FastNetwork::new(profile), Trainer::new(profile));
    let mut errors = [const { Vec::new() }; 3];
    for frame in vowel(profile, 8_000.0).chunks(160) {
        let (mut exact, mut heard, mut bytes) = ([0.0; 160], [0.0; 160], [0; 26]);
        trainer.train(&mut network, frame, &mut exact);
        let mut weights = exact;
        let (mut analysis, mut estimate) =
            (Analysis::new(profile, &mut weights), Estimate::new(profile));
        for errors in &mut errors {
            analysis.pack(&mut bytes);
            estimate.add(&bytes).unwrap();
            estimate.weights(&mut heard);
            errors.extend(exact.iter().zip(heard).map(|(exact, heard)| exact - heard));
        }
    }
    let [one, two, three] = errors.map(energy_db);
    assert!(two < one - 1.5 && three < two - 0.5, "{one} {two} {three}");
}

#[test]
fn encoder_and_decoder_together_take_under_16_kb() {
    let network = size_of::<FastNetwork>();
    let for_a_file = size_of::<FrameEncoder>() + size_of::<FrameDecoder>();
    let for_a_link = size_of::<gaussip_proto::Encoder>() + size_of::<gaussip_proto::Playout>();
    assert!(
        network + for_a_file < 16_000 && for_a_link < 16_000,
        "{network} {for_a_file} {for_a_link}"
    );
}
