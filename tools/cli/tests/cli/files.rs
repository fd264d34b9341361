//! `encode` and `decode`, and with them the rules for every output file.

use std::fs::{self, File};
use std::io::Write;
use std::process::Stdio;

use crate::support::{Scratch, glide, snr_db, wait_until};

/// A folder with `in.wav` and its encoding, `in.rbf`.
fn encoded() -> Scratch {
    let scratch = Scratch::new();
    scratch.write_wav("in.wav", 16_000, &glide(16_000, 8_123));
    scratch.succeeds("encode in.wav -o in.rbf");
    scratch
}

#[test]
fn decoded_audio_is_aligned_and_equally_long() {
    let cases =
        [("speech", 16_000, 30.0), ("music", 48_000, 25.0), ("classic --width 7", 48_000, 12.0)];
    for (profile, rate_hz, least_db) in cases {
        let (scratch, spoken) = (Scratch::new(), glide(rate_hz, 12_345));
        scratch.write_wav("in.wav", rate_hz, &spoken);
        scratch.succeeds(&format!("encode in.wav -o in.rbf --profile {profile}"));
        scratch.succeeds("decode in.rbf -o out.wav");
        let heard = scratch.read_wav("out.wav", rate_hz);
        assert_eq!(heard.len(), spoken.len());
        assert!(snr_db(&spoken, &heard) > least_db, "{profile}: {}", snr_db(&spoken, &heard));
    }
}

#[test]
fn files_of_version_1_still_decode_to_the_same_sound() {
    let samples = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/samples");
    for (profile, rate_hz) in [("speech", 16_000), ("music", 48_000), ("classic", 48_000)] {
        let (scratch, sample) = (Scratch::new(), samples.join(format!("{profile}-v1.rbf")));
        fs::copy(&sample, scratch.path("old.rbf")).unwrap();
        scratch.succeeds("decode old.rbf -o out.wav");
        let heard = scratch.read_wav("out.wav", rate_hz);
        let then = gaussip::audio::MonoInput::open(&sample.with_extension("flac"), rate_hz);
        let then = then.unwrap().read_to_end().unwrap();
        assert_eq!(heard.len(), then.len());
        assert!(then.iter().zip(heard).all(|(then, now)| then.abs_diff(now) <= 1), "{profile}");
    }
}

#[test]
fn the_bit_rate_sets_the_size() {
    let scratch = encoded();
    for kbit_s in [16, 76] {
        scratch.succeeds(&format!("encode in.wav -o in.rbf --force --bitrate {kbit_s}"));
        let frames = (8_123u64 + 40).div_ceil(160);
        assert_eq!(scratch.read("in.rbf").len() as u64, 32 + frames * kbit_s * 10 / 8);
    }
}

#[test]
fn extreme_sounds_are_ordinary_input() {
    let square = (0..1_600).map(|i| if i / 20 % 2 == 0 { i16::MAX } else { i16::MIN }).collect();
    for spoken in [vec![0; 1_600], vec![i16::MIN; 1_600], vec![9_000; 1_600], square, vec![9_000]] {
        let scratch = Scratch::new();
        scratch.write_wav("in.wav", 16_000, &spoken);
        scratch.succeeds("encode in.wav -o in.rbf");
        scratch.succeeds("decode in.rbf -o out.wav");
        let heard = scratch.read_wav("out.wav", 16_000);
        assert_eq!(heard.len(), spoken.len());
        assert!(heard == spoken || snr_db(&spoken, &heard) > 10.0, "{:?}", &heard[..1]);
    }
}

#[test]
fn pipes_carry_the_same_as_files() {
    let scratch = encoded();
    scratch.succeeds("decode in.rbf -o out.wav");
    let piped = scratch.command("encode in.wav -o -").output().unwrap();
    assert!(piped.stdout == scratch.read("in.rbf"));

    let mut encode = scratch.command("encode - -o -");
    encode.stdin(File::open(scratch.path("in.wav")).unwrap()).stdout(Stdio::piped());
    let mut encode = encode.spawn().unwrap();
    let mut decode = scratch.command("decode - -o -");
    let decoded = decode.stdin(encode.stdout.take().unwrap()).output().unwrap();
    assert!(encode.wait().unwrap().success() && decoded.status.success());
    assert!(decoded.stdout[44..].starts_with(&scratch.read("out.wav")[44..]));
}

#[test]
fn bad_audio_is_named_and_leaves_nothing() {
    let scratch = encoded();
    fs::write(scratch.path("empty.wav"), "").unwrap();
    fs::write(scratch.path("text.wav"), "Dear diary, ".repeat(99)).unwrap();
    fs::write(scratch.path("cut.wav"), &scratch.read("in.wav")[..9_000]).unwrap();
    scratch.write_wav("nothing.wav", 16_000, &[]);
    let before = scratch.names();
    for (input, complaint) in [
        ("empty.wav", "is empty"),
        ("text.wav", "is not audio"),
        ("in.rbf", "in.rbf is "),
        ("cut.wav", "is cut off"),
        ("nothing.wav", "holds no samples"),
        ("absent.wav", "cannot read absent.wav"),
        (".", "is a folder"),
        ("-", "standard input is "),
    ] {
        scratch.fails(&format!("encode {input} -o out.rbf"), 1, complaint);
    }
    assert_eq!(scratch.names(), before);
}

#[test]
fn a_bad_rbf_is_named_and_replaces_nothing() {
    let scratch = encoded();
    let (good, wav) = (scratch.read("in.rbf"), scratch.read("in.wav"));
    let flipped = |at: usize| [&good[..at], &[good[at] ^ 2], &good[at + 1..]].concat();
    for (bytes, complaint) in [
        (Vec::new(), "is empty"),
        (wav.clone(), "not an .rbf file"),
        (good[..20].to_vec(), "header is cut off"),
        (good[..good.len() - 80].to_vec(), "is cut off"),
        (good[..good.len() - 1].to_vec(), "is cut off"),
        (flipped(4), "update gaussip"),
        (flipped(17), "header is damaged"),
        (flipped(1_000), "is damaged"),
        (good.repeat(2), "bytes after its last frame"),
    ] {
        fs::write(scratch.path("bad.rbf"), bytes).unwrap();
        scratch.fails("decode bad.rbf -o in.wav --force", 1, complaint);
        assert!(scratch.read("in.wav") == wav);
    }
    assert_eq!(scratch.names(), ["bad.rbf", "in.rbf", "in.wav"]);
}

#[test]
fn settings_out_of_range_are_wrong_calls() {
    let scratch = encoded();
    for (settings, complaint) in [
        ("--bitrate 15", "16 to 76 kbit/s"),
        ("--bitrate -3", "16 to 76 kbit/s"),
        ("--bitrate 77", "16 to 76 kbit/s"),
        ("--bitrate 64000", "16 to 76 kbit/s"),
        ("--profile opera", "speech, music, classic"),
        ("--spacing 20", "--profile classic"),
        ("--profile classic --spacing 7", "spacing"),
        ("--profile classic --buffer 0", "buffer"),
        ("--profile classic --cycles 0", "cycle"),
    ] {
        scratch.fails(&format!("encode in.wav -o out.rbf {settings}"), 2, complaint);
    }
}

#[test]
fn outputs_are_replaced_only_on_request_and_inputs_never() {
    let scratch = encoded();
    let (rbf, wav) = (scratch.read("in.rbf"), scratch.read("in.wav"));
    fs::hard_link(scratch.path("in.wav"), scratch.path("alias.wav")).unwrap();
    scratch.fails("encode in.wav -o in.rbf --bitrate 16", 1, "pass --force");
    scratch.fails("encode in.wav -o ./in.wav --force", 1, "is also the input");
    scratch.fails("encode in.wav -o alias.wav --force", 1, "is also the input");
    scratch.fails("decode in.rbf -o absent/out.wav", 1, "cannot write absent/out.wav");
    scratch.fails("decode in.rbf -o . --force", 1, "is a folder");
    assert!(scratch.read("in.rbf") == rbf && scratch.read("in.wav") == wav);
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_is_named() {
    encoded().fails("decode in.rbf -o /dev/full", 1, "No space left");
}

#[test]
#[cfg(unix)]
fn ctrl_c_leaves_no_half_file() {
    let scratch = encoded();
    let mut encode = scratch.command("encode - -o out.rbf").stdin(Stdio::piped()).spawn().unwrap();
    let mut pipe = encode.stdin.take().unwrap();
    pipe.write_all(&scratch.read("in.wav")[..15_000]).unwrap();
    wait_until("the draft exists", || scratch.names().len() == 3);
    crate::support::press_ctrl_c(&encode);
    assert_eq!(encode.wait().unwrap().code(), Some(130));
    assert_eq!(scratch.names(), ["in.rbf", "in.wav"]);
}
