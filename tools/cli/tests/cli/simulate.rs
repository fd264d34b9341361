//! `simulate` and `demo`.

use std::fs;

use serde_json::Value;

use crate::support::{Scratch, glide, snr_db, tshark};

fn simulate(scratch: &Scratch, arguments: &str) -> Value {
    let arguments = format!("simulate in.wav -o out.wav --force --json {arguments}");
    serde_json::from_str(&scratch.succeeds(&arguments)).unwrap()
}

fn with_glide(samples: usize) -> Scratch {
    let scratch = Scratch::new();
    scratch.write_wav("in.wav", 16_000, &glide(16_000, samples));
    scratch
}

#[test]
fn the_output_is_aligned_with_the_input_and_as_long() {
    for (samples, options) in
        [(1, ""), (160, ""), (16_000, "--drift -1000"), (32_121, "--plaintext")]
    {
        let scratch = with_glide(samples);
        let report = simulate(&scratch, options);
        let heard = scratch.read_wav("out.wav", 16_000);
        assert_eq!(heard.len(), samples);
        assert!(samples < 1_000 || snr_db(&glide(16_000, samples), &heard) > 30.0);
        assert_eq!([&report["lost"], &report["concealed"], &report["sound_gaps"]], [0, 0, 0]);
        // The shortest calls end before the listener has sent any sound.
        for way in &["delay_ms", "delay_back_ms"][..1 + usize::from(samples > 1_000)] {
            assert!((39.0..=42.0).contains(&report[way].as_f64().unwrap()), "{report}");
        }
    }
}

#[test]
fn the_other_profiles_come_out_at_their_rate() {
    for profile in ["music", "classic --cycles 1"] {
        let scratch = with_glide(4_000);
        assert_eq!(simulate(&scratch, &format!("--profile {profile}"))["concealed"], 0);
        assert_eq!(scratch.read_wav("out.wav", 48_000).len(), 12_000);
    }
}

#[test]
fn a_trace_loses_exactly_its_packets_however_it_was_saved() {
    let scratch = with_glide(16_000);
    for trace in ["1\n1\n0\n0\n0\n", "\u{FEFF}1\r\n1 \r\n\r\n0\r\n0\r\n0"] {
        fs::write(scratch.path("trace.txt"), trace).unwrap();
        let report = simulate(&scratch, "--loss-trace trace.txt");
        let expected = (0..report["packets"].as_u64().unwrap()).filter(|n| n % 5 < 2).count();
        assert_eq!(report["lost"], expected);
        assert!(report["recovered"].as_u64().unwrap() > 30, "{report}");
    }
}

#[test]
fn losing_every_packet_gives_silence_of_the_right_length() {
    let scratch = with_glide(48_000);
    fs::write(scratch.path("trace.txt"), "1").unwrap();
    let report = simulate(&scratch, "--loss-trace trace.txt");
    assert_eq!((&report["lost"], &report["concealed"]), (&report["packets"], &report["frames"]));
    assert_eq!(scratch.read_wav("out.wav", 16_000), [0; 48_000]);
}

#[test]
fn a_seed_repeats_the_sound_but_never_the_keys() {
    let scratch = with_glide(16_000);
    let run = |seed| {
        let report =
            simulate(&scratch, &format!("--loss 30 --burst 2 --keylog keys --seed {seed}"));
        (report, scratch.read("out.wav"), scratch.read("keys"))
    };
    let (first, again, other) = (run(1), run(1), run(2));
    assert!(first.0 == again.0 && first.1 == again.1 && first.2 != again.2);
    assert!(first.1 != other.1);
}

#[test]
fn tshark_sees_plain_802_15_4_frames_of_one_size() {
    let scratch = Scratch::new();
    let mut sound = glide(16_000, 16_000);
    sound.resize(32_000, 0);
    scratch.write_wav("in.wav", 16_000, &sound);
    simulate(&scratch, "--capture air.pcapng");

    let frames =
        tshark(&scratch, "air.pcapng", &["frame.protocols", "wpan.fcs_ok", "wpan.frame_length"]);
    assert!(frames.iter().all(|frame| frame.starts_with("wpan-tap:data\t1\t")), "{frames:?}");
    let audio = frames.iter().skip_while(|frame| !frame.ends_with("\t115"));
    assert!(audio.clone().count() > 400 && audio.clone().all(|frame| frame.ends_with("\t115")));
}

#[test]
fn the_room_can_hold_wifi_distance_and_a_second_pair() {
    let scratch = with_glide(48_000);
    assert_eq!(simulate(&scratch, "--wifi 50")["channel_moves"], 1);
    let crowded = simulate(&scratch, "--second-pair");
    assert!(
        crowded["second_pair_channel"].is_u64()
            && crowded["second_pair_channel"] != crowded["channel"]
    );
    assert!((75.0..85.0).contains(&crowded["air_time_percent"].as_f64().unwrap()));
    assert!(simulate(&scratch, "--loss 90")["air_time_percent"].as_f64().unwrap() < 100.0);
    scratch.fails("simulate in.wav -o far.wav --distance 1000", 1, "did not connect");
}

#[test]
fn bad_input_is_named_and_leaves_no_file() {
    let scratch = with_glide(1_000);
    fs::write(scratch.path("trace.txt"), "0\n2\n").unwrap();
    for (options, code, complaint) in [
        ("--delay 21", 2, "22 to 200"),
        ("--bitrate 76", 2, "16 to 72"),
        ("--profile classic --delay 22", 2, "choose 27 to 200"),
        ("--loss 101", 2, "0 to 100"),
        ("--loss 80 --burst 2", 2, "at least 4.00"),
        ("--drift 1001", 2, "-1000 to 1000"),
        ("--channel 27", 2, "11 to 26"),
        ("--loss-trace trace.txt", 1, "line 2"),
        ("--capture in.wav --force", 1, "also the input"),
        ("--capture out.wav", 2, "two outputs"),
        ("--capture new/", 1, "is a folder"),
        ("--loss -5", 2, "0 to 100"),
        ("--profile classic --bitrate 16", 2, "--spacing"),
    ] {
        scratch.fails(&format!("simulate in.wav -o out.wav {options}"), code, complaint);
    }
    assert_eq!(scratch.names(), ["in.wav", "trace.txt"]);
}

#[test]
fn the_demo_runs_anywhere_and_keeps_an_earlier_one() {
    let scratch = Scratch::new();
    assert!(scratch.succeeds("demo").contains("recovered from copies"));
    assert!(
        scratch.read_wav("gaussip-demo/heard.wav", 16_000).iter().any(|&sample| sample > 8_000)
    );
    let keys = scratch.read("gaussip-demo/air.keys");
    scratch.fails("demo", 1, "pass --force");
    assert_eq!(scratch.read("gaussip-demo/air.keys"), keys);
    scratch.succeeds("demo --force");
}
