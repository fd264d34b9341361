//! Reading audio.

use std::fs;
use std::path::{Path, PathBuf};

use gaussip::audio::{AudioFile, ChannelsInput, MonoInput};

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

/// Each file of `tests/audio`, and how far below the glide its coding error lies at least.
const FORMATS: [(&str, f64); 11] = [
    ("8-bit.wav", 30.0),
    ("24-bit-stereo.wav", 70.0),
    ("32-bit.wav", 70.0),
    ("float.wav", 70.0),
    ("ffmpeg-pipe.wav", 70.0),
    ("sox-pipe.wav", 70.0),
    ("glide.aiff", 70.0),
    ("glide.flac", 70.0),
    ("glide.ogg", 20.0),
    ("glide.mp3", 20.0),
    ("glide.m4a", 15.0),
];

fn sample(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/audio").join(name)
}

fn read(path: &Path) -> Result<Vec<i16>, String> {
    MonoInput::open(path, 16_000).and_then(MonoInput::read_to_end).map_err(|e| format!("{e:#}"))
}

#[test]
fn every_format_gives_the_same_sound() {
    for (name, least_db) in FORMATS {
        let heard = read(&sample(name)).unwrap();
        let snr = snr_db(&glide(16_000, 4_000)[400..3_600], &heard[400..3_600]);
        assert!(heard.len() == 4_000 && snr > least_db, "{name}: {}, {snr} dB", heard.len());
    }
}

#[test]
fn every_spelling_of_an_unset_length_means_to_the_end() {
    let scratch = Scratch::new();
    for name in ["8-bit.wav", "24-bit-stereo.wav", "float.wav"] {
        let mut bytes = fs::read(sample(name)).unwrap();
        let data = bytes.windows(4).position(|tag| tag == b"data").unwrap();
        for length in [0, 0x7FFF_0000, 0x7FFF_F000, 0x7FFF_FFFF, 0x8000_0000, u32::MAX] {
            bytes[4..8].copy_from_slice(&length.saturating_add(data as u32).to_le_bytes());
            bytes[data + 4..][..4].copy_from_slice(&length.to_le_bytes());
            fs::write(scratch.path(name), &bytes).unwrap();
            assert!(read(&scratch.path(name)) == read(&sample(name)), "{name}, {length:#x}");
        }
    }
}

#[test]
fn an_mp3_is_read_past_the_length_that_it_seems_to_have() {
    let scratch = Scratch::new();
    fs::write(scratch.path("joined.mp3"), fs::read(sample("glide.mp3")).unwrap().repeat(2))
        .unwrap();
    assert!(read(&scratch.path("joined.mp3")).unwrap().len() >= 8_000);
    assert!(read(&sample("untagged-variable-rate.mp3")).unwrap().len() >= 32_000);
}

#[test]
fn nan_is_silence_and_infinity_is_full_scale() {
    let scratch = Scratch::new();
    let spec = hound::WavSpec {
        channels: 1,
        sample_rate: 16_000,
        bits_per_sample: 32,
        sample_format: hound::SampleFormat::Float,
    };
    let mut writer = hound::WavWriter::create(scratch.path("in.wav"), spec).unwrap();
    for sample in [f32::NAN, f32::INFINITY, f32::NEG_INFINITY, 0.25] {
        writer.write_sample(sample).unwrap();
    }
    writer.finalize().unwrap();
    assert_eq!(read(&scratch.path("in.wav")).unwrap(), [0, i16::MAX, i16::MIN, 8_192]);
}

#[test]
fn channels_stay_apart_when_asked_for() {
    let mut input =
        ChannelsInput::new(AudioFile::open(&sample("24-bit-stereo.wav")).unwrap(), 16_000).unwrap();
    let mut samples = vec![1.0; 10_000];
    assert_eq!((input.channels(), input.read(&mut samples).unwrap()), (2, 4_000));
    assert!(samples.chunks(2).all(|pair| pair[0] == pair[1]));
    assert!(samples[8_000..].iter().all(|&sample| sample == 0.0));
}

#[test]
fn damaged_files_give_samples_or_an_error() {
    let (scratch, mut random) = (Scratch::new(), fastrand::Rng::with_seed(1));
    for (name, _) in FORMATS {
        for _ in 0..40 {
            let mut bytes = fs::read(sample(name)).unwrap();
            // Half the damage falls on the header.
            let reach = if random.bool() { 64 } else { bytes.len() };
            bytes[random.usize(..reach)] = random.u8(..);
            fs::write(scratch.path(name), &bytes).unwrap();
            if let Err(complaint) = read(&scratch.path(name)) {
                assert!(complaint.contains(name), "{complaint}");
            }
        }
    }
}

#[test]
fn a_cut_off_file_is_named_as_such() {
    let scratch = Scratch::new();
    let whole_files = FORMATS.iter().map(|&(name, _)| name).filter(|name| !name.contains("pipe"));
    for name in whole_files {
        let bytes = fs::read(sample(name)).unwrap();
        for length in [bytes.len() / 2, bytes.len() * 9 / 10, bytes.len() - 10] {
            fs::write(scratch.path(name), &bytes[..length]).unwrap();
            let complaint = read(&scratch.path(name)).map(|samples| samples.len()).unwrap_err();
            assert!(complaint.contains("cut off"), "{complaint}");
        }
    }
}
