//! `inspect` and `dissector`, on the captures of simulated calls.

use std::fs::{self, File};
use std::process::Command;

use serde_json::Value;

use crate::support::{Scratch, glide};

const INSPECT: &str = "inspect air.pcapng --keylog air.keys";

/// Simulates a call of a second and a bit, and returns its figures.
fn simulate(scratch: &Scratch, options: &str) -> Value {
    scratch.write_wav("in.wav", 16_000, &glide(16_000, 21_234));
    let outputs = "-o out.wav --capture air.pcapng --keylog air.keys --force --json";
    json(&scratch.succeeds(&format!("simulate in.wav {outputs} {options}")))
}

fn json(text: &str) -> Value {
    serde_json::from_str(text).unwrap()
}

fn read(scratch: &Scratch, name: &str) -> Vec<u8> {
    fs::read(scratch.path(name)).unwrap()
}

#[test]
fn the_audio_equals_the_simulations_sample_for_sample() {
    let scratch = Scratch::new();
    fs::write(scratch.path("late-start"), "1\n".repeat(9) + &"0\n".repeat(115)).unwrap();
    for options in [
        "",
        "--loss 30 --burst 3 --drift 300 --seed 3",
        "--loss-trace late-start --delay 102",
        "--loss 20 --profile music --one-way --drift -200",
        "--loss 10 --profile classic",
        "--loss 20 --plaintext --bitrate 24",
    ] {
        let simulated = simulate(&scratch, options);
        let inspected =
            json(&scratch.succeeds(&format!("{INSPECT} --audio heard.wav --force --json")));
        assert!(read(&scratch, "heard.wav") == read(&scratch, "out.wav"), "{options}");
        for outcome in ["recovered", "concealed"] {
            assert_eq!(inspected["playback"][outcome], simulated[outcome], "{options}: {outcome}");
        }
    }
}

#[test]
fn an_outage_that_takes_a_new_handshake_is_loss_with_and_without_keys() {
    let scratch = Scratch::new();
    scratch.write_wav("in.wav", 16_000, &glide(16_000, 16_000).repeat(6));
    let trace = ["0\n".repeat(100), "1\n".repeat(300), "0\n".repeat(400)];
    fs::write(scratch.path("outage"), trace.concat()).unwrap();
    let taps = "--capture air.pcapng --keylog air.keys";
    scratch.succeeds(&format!("simulate in.wav -o out.wav --loss-trace outage {taps}"));
    let opened = json(&scratch.succeeds(&format!("{INSPECT} --audio heard.wav --json")));
    let sealed = json(&scratch.succeeds("inspect air.pcapng --json"));

    assert!(read(&scratch, "heard.wav") == read(&scratch, "out.wav"));
    assert_eq!(opened["handshakes"][1]["progress"], "completed");
    assert!(opened["streams"][0]["lost"].as_u64() >= Some(300));
    assert_eq!(sealed["streams"][0]["lost"], opened["streams"][0]["lost"]);
    let findings = opened["findings"].to_string();
    assert_eq!(
        findings.matches("were lost (").count(),
        1,
        "what was not sent is no loss: {findings}"
    );
    assert!(findings.contains("mostly while nothing came"), "{findings}");
}

#[test]
fn an_exported_trace_makes_a_simulation_lose_the_same_packets() {
    let scratch = Scratch::new();
    simulate(&scratch, "--loss 25 --burst 2");
    scratch.succeeds("inspect air.pcapng --loss-trace first");
    simulate(&scratch, "--loss-trace first");
    scratch.succeeds("inspect air.pcapng --loss-trace second");
    // The two calls may take more or fewer packets to hang up.
    let [first, second] = ["first", "second"].map(|name| read(&scratch, name)[..2 * 130].to_vec());
    assert!(first.contains(&b'1'));
    assert_eq!(first, second);
}

#[test]
fn a_shorter_delay_conceals_what_copies_had_recovered() {
    let scratch = Scratch::new();
    simulate(&scratch, "--loss 20");
    let playback =
        |more| json(&scratch.succeeds(&format!("{INSPECT} --json {more}")))["playback"].take();
    let (usual, hasty, other_way) = (playback(""), playback("--delay 22"), playback("--stream 2"));
    assert!(usual["recovered"].as_u64() > Some(10));
    assert_eq!(hasty["recovered"], 0);
    assert!(hasty["concealed"].as_u64() >= usual["recovered"].as_u64());
    assert_eq!((&other_way["stream"], &other_way["concealed"]), (&2.into(), &0.into()));
}

#[test]
fn packets_are_listed_filtered_and_shown_down_to_their_weights() {
    let scratch = Scratch::new();
    simulate(&scratch, "--loss 20");
    let list = |filter| json(&scratch.succeeds(&format!("{INSPECT} --json {filter}")));
    let packets = |filter| list(filter)["packets"].as_array().unwrap().clone();
    let all = list("--list");
    assert_eq!(all["frames"], all["packets"].as_array().unwrap().len());
    assert_eq!(packets("--node 0xffee"), Vec::<Value>::new());
    let lost: u64 = packets("--problems").iter().map(|p| p["lost_before"].as_u64().unwrap()).sum();
    assert_eq!(all["streams"][0]["lost"], lost);
    let handshake = scratch.succeeds("inspect air.pcapng --type INIT,response");
    assert!(handshake.contains("RESPONSE") && !handshake.contains("DATA"), "{handshake}");

    let stretch = packets("--type data --from 1 --to 1.1");
    assert!((11..=20).contains(&stretch.len()));
    let number = &stretch[0]["number"];
    let detail = json(&scratch.succeeds(&format!("{INSPECT} --json --packet {number}")));
    let fields = detail["fields"].as_array().unwrap();
    assert_eq!(fields.iter().map(|f| f["hex"].as_str().unwrap().len()).sum::<usize>(), 2 * 117);
    assert_eq!(detail["audio_frames"][0]["weights"].as_array().unwrap().len(), 160);
    assert!(scratch.succeeds(&format!("{INSPECT} --packet {number}")).contains("tag: opened"));
}

#[test]
fn a_capture_and_its_audio_pass_through_pipes() {
    let scratch = Scratch::new();
    simulate(&scratch, "");
    let mut command = scratch.command("inspect - --keylog air.keys --audio -");
    let output = command.stdin(File::open(scratch.path("air.pcapng")).unwrap()).output().unwrap();
    assert!(output.stdout[44..] == read(&scratch, "out.wav")[44..]);
    assert!(String::from_utf8_lossy(&output.stderr).contains("Findings"));
}

#[test]
fn bad_input_is_named_and_leaves_no_file() {
    let scratch = Scratch::new();
    simulate(&scratch, "");
    scratch.fails("inspect in.wav --html page.html", 1, "not a pcap or pcapng capture");
    scratch.fails("inspect air.pcapng --audio heard.wav --html page.html", 1, "--keylog");
    scratch.fails("inspect air.pcapng --keylog in.wav", 1, "no INITIATOR_KEY");
    scratch.fails(&format!("{INSPECT} --audio out.wav"), 1, "already exists");
    scratch.fails(&format!("{INSPECT} --html air.keys --force"), 1, "also the input");
    scratch.fails(&format!("{INSPECT} --stream 3 --audio heard.wav"), 1, "from 1 to 2");
    scratch.fails(&format!("{INSPECT} --packet 9999"), 1, "--list");
    scratch.fails(&format!("{INSPECT} --delay 5"), 2, "22 to 200");
    scratch.fails(&format!("{INSPECT} --html - --audio -"), 2, "two outputs");
    assert!(!scratch.path("heard.wav").exists() && !scratch.path("page.html").exists());
}

#[cfg(unix)]
#[test]
fn tshark_loads_the_installed_dissector() {
    let scratch = Scratch::new();
    simulate(&scratch, "--plaintext");
    for _ in 0..2 {
        let mut install = scratch.command("dissector --install");
        assert!(install.env("HOME", scratch.path("")).output().unwrap().status.success());
    }
    let mut tshark = Command::new("tshark");
    tshark.env("HOME", scratch.path("")).arg("-r").arg(scratch.path("air.pcapng"));
    let output = tshark.args(["-Y", "gaussip.tick == 7"]).output().expect("TShark is installed");
    let lines = String::from_utf8(output.stdout).unwrap();
    assert_eq!(lines.matches("Plaintext DATA, epoch").count(), 2, "{lines}");
}
