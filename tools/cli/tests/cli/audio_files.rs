//! Reading audio.

use gaussip::audio::MonoInput;

use crate::support::{Scratch, glide, snr_db};

#[test]
fn sixteen_bits_at_the_wanted_rate_come_through_exactly() {
    let scratch = Scratch::new();
    let every_value: Vec<i16> = (i16::MIN..=i16::MAX).collect();
    let path = scratch.write_wav("in.wav", 16_000, &every_value);
    assert!(MonoInput::open(&path, 16_000).unwrap().read_to_end().unwrap() == every_value);
}

#[test]
fn resampling_keeps_alignment_and_length() {
    let scratch = Scratch::new();
    for from in [8_000, 11_025, 22_050, 32_000, 44_100, 96_000, 192_000] {
        let path = scratch.write_wav("in.wav", from, &glide(from, from as usize));
        for to in [16_000, 48_000] {
            let heard = MonoInput::open(&path, to).unwrap().read_to_end().unwrap();
            assert_eq!(heard.len(), to as usize);
            let inner = 400..heard.len() - 400;
            let snr = snr_db(&glide(to, to as usize)[inner.clone()], &heard[inner]);
            assert!(snr > 70.0, "{from} to {to} Hz: {snr} dB");
        }
    }
}

#[test]
fn one_sample_stays_one_sample() {
    let scratch = Scratch::new();
    for rate_hz in [16_000, 44_100, 96_000] {
        let path = scratch.write_wav("in.wav", rate_hz, &[9_000]);
        assert_eq!(MonoInput::open(&path, 16_000).unwrap().read_to_end().unwrap().len(), 1);
    }
}
