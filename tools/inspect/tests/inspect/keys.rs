//! Opening packets with a key log.

use gaussip_inspect::keylog::{KeyLog, KeyLogWriter};

use crate::support::{CAPTURE, Inspected, KEYS, LOST, SAMPLES, find, frames, run, write};

fn verdicts(inspected: &Inspected) -> [u64; 3] {
    ["no_key", "bad_tag", "replay"].map(|key| inspected.json[key].as_u64().unwrap())
}

fn line(label: &str) -> &'static str {
    KEYS.lines().find(|line| line.starts_with(label)).unwrap()
}

#[test]
fn forged_and_replayed_packets_are_told_apart_and_change_no_sample() {
    let mut frames = frames();
    let mut forged = frames[find(&frames, 41)].clone();
    forged.bytes[11] ^= 0x40;
    forged.repair_fcs();
    frames.insert(find(&frames, 41), forged);
    for (counter, later) in [(20, 22), (1, 140)] {
        let at = find(&frames, later);
        let mut replayed = frames[find(&frames, counter)].clone();
        replayed.sighting = frames[at].sighting;
        frames.insert(at, replayed);
    }
    let inspected = run(&write(&frames), Some(KEYS));
    assert_eq!(verdicts(&inspected), [0, 1, 2]);
    assert_eq!(inspected.json["streams"][0]["lost"], LOST);
    assert!(inspected.audio == run(CAPTURE, Some(KEYS)).audio);
}

#[test]
fn a_missing_key_is_not_a_wrong_one() {
    let streams = run(CAPTURE, None).json["streams"].take();
    let received = |stream: usize| streams[stream]["received"].as_u64().unwrap();
    let one_way = run(CAPTURE, Some(line("INITIATOR_KEY")));
    assert_eq!(verdicts(&one_way), [received(1), 0, 0]);
    assert_eq!(one_way.audio.len(), SAMPLES);

    let (name, _) = line("INITIATOR_KEY").rsplit_once(' ').unwrap();
    let wrong = format!("{name} {}\n{}", "ab".repeat(32), line("RESPONDER_KEY"));
    let inspected = run(CAPTURE, Some(&wrong));
    assert_eq!(verdicts(&inspected), [0, received(0), 0]);
    inspected.says("the key in the log is wrong");
}

#[test]
fn a_capture_that_starts_mid_call_finds_its_key_and_settings() {
    let frames = frames();
    let other = |n: u8| format!("INITIATOR_KEY {0} {0}\n", format!("{n:02x}").repeat(32));
    let keys = (0..50).map(other).collect::<String>() + KEYS;
    let inspected = run(&write(&frames[find(&frames, 30)..]), Some(&keys));
    assert_eq!(verdicts(&inspected), [0, 0, 0]);
    assert_eq!(inspected.json["streams"][0]["lost"], LOST - 3);
    let (whole, part) = (run(CAPTURE, Some(KEYS)).audio, inspected.audio);
    assert!((19_000..20_000).contains(&part.len()), "{}", part.len());
    assert!(whole.ends_with(&part[1_000..]));
}

#[test]
fn a_key_log_works_as_people_save_it() {
    let clean = run(CAPTURE, Some(KEYS)).text;
    let commented =
        format!("\u{feff}{}\n\n# Tuesday\nOTHER_LABEL 1 2\n  {}", line("INIT"), line("RESP"));
    let [crlf, cr] = ["\r\n", "\r"].map(|ending| KEYS.replace('\n', ending));
    for keys in [crlf, cr, KEYS.to_uppercase(), KEYS.repeat(2), commented] {
        assert_eq!(run(CAPTURE, Some(&keys)).text, clean, "{keys}");
    }
    let error = KeyLog::read(&KEYS.as_bytes()[..KEYS.len() - 9]).unwrap_err();
    assert!(error.to_string().starts_with("line 3 is damaged"), "{error}");
}

#[test]
fn a_key_log_is_written_as_it_was_read() {
    let mut writer = KeyLogWriter::new(Vec::new()).unwrap();
    let log = KeyLog::read(KEYS.as_bytes()).unwrap();
    log.entries().iter().for_each(|entry| writer.write(entry).unwrap());
    assert_eq!(writer.finish(), KEYS.as_bytes());
}
