//! Agreement with TShark, and the dissector in it.

use std::path::Path;

use pcap_file::Endianness;

use crate::formats::many_interfaces;
use crate::support::{CAPTURE, KEYS, frames, run, tshark, write};

#[track_caller]
fn assert_counts_agree(capture: &[u8]) {
    let verdicts = tshark(capture, "-Y wpan -T fields -e wpan.fcs_ok");
    let bad = verdicts.iter().filter(|verdict| ["0", "False"].contains(&verdict.as_str())).count();
    let ours = run(capture, None).json;
    assert_eq!((&ours["frames"], &ours["bad_fcs"]), (&verdicts.len().into(), &bad.into()));
}

#[test]
fn frame_and_fcs_counts_agree_in_every_wrapping() {
    let mut frames = frames();
    frames.iter_mut().step_by(7).for_each(|frame| frame.bytes[20] ^= 1);
    assert_counts_agree(&many_interfaces(&frames, Endianness::Big));
}

#[test]
fn frame_and_fcs_counts_agree_on_other_peoples_captures() {
    let Some(data) = std::env::var_os("GAUSSIP_DATA") else {
        return println!("skipped: GAUSSIP_DATA names no folder with captures/");
    };
    let files =
        Path::new(&data).join("captures").read_dir().unwrap().map(|file| file.unwrap().path());
    let captures: Vec<_> =
        files.filter(|path| path.extension().is_some_and(|e| e != "md")).collect();
    assert!(!captures.is_empty());
    for path in captures {
        let capture = std::fs::read(path).unwrap();
        assert_counts_agree(&capture);
        let ours = run(&capture, None).json;
        assert_eq!(ours["foreign"], ours["frames"]);
    }
}

#[test]
fn the_dissector_shows_the_handshake_and_the_clear_headers() {
    let mut frames = frames();
    let mut stub = frames[2].clone();
    stub.bytes.truncate(20);
    stub.repair_fcs();
    frames.push(stub);
    let fields = "-e gaussip.type -e gaussip.counter -e gaussip.ephemeral -e _ws.expert.message";
    let lines =
        tshark(&write(&frames), &format!("-X lua_script:assets/gaussip.lua -T fields {fields}"));
    let lines: Vec<Vec<&str>> = lines.iter().map(|line| line.split('\t').collect()).collect();

    let types: Vec<&str> = lines.iter().take(5).map(|line| line[0]).collect();
    assert_eq!(types, ["0x10", "0x11", "0x12", "0x13", "0x20"]);
    assert!(KEYS.contains(&format!("INITIATOR_KEY {} ", lines[2][2])));
    for (frame, line) in frames.iter().zip(&lines) {
        assert!(frame.heard_counter().is_none_or(|counter| line[1] == counter.to_string()));
    }
    let complaints: Vec<&str> =
        lines.iter().map(|line| line[3]).filter(|text| !text.is_empty()).collect();
    assert_eq!(complaints, ["Too short for its type"]);
    assert_eq!(lines.len(), run(CAPTURE, None).json["frames"].as_u64().unwrap() as usize + 1);
}
