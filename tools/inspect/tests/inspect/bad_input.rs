//! Captures that are cut off, damaged, hostile, or no captures.

use std::time::Duration;

use gaussip_inspect::detail::Finder;
use gaussip_inspect::list::Row;
use gaussip_inspect::{Error, Event, Report, inspect};
use pcap_file::pcapng::PcapNgWriter;
use pcap_file::pcapng::blocks::enhanced_packet::{EnhancedPacketBlock, EnhancedPacketOption};
use pcap_file::pcapng::blocks::interface_description::{
    InterfaceDescriptionBlock, InterfaceDescriptionOption,
};
use pcap_file::pcapng::blocks::opt_common::CommonOption;
use pcap_file::pcapng::blocks::section_header::{SectionHeaderBlock, SectionHeaderOption};
use pcap_file::{DataLink, Endianness};

use crate::formats::{WRAPPINGS, gzip, many_interfaces, pcap};
use crate::support::{CAPTURE, KEYS, frames, options, run, try_run, write};

pub(crate) const HOSTILE: &str =
    "\x1b]0;x\x07\u{9b}2J\r\u{202e}</script><img src=x onerror=\"document.title='taken'\">";

pub(crate) fn hostile_capture() -> Vec<u8> {
    capture_with_text(HOSTILE, Endianness::Little)
}

/// One frame, with `text` wherever a capture has text.
fn capture_with_text(text: &str, endianness: Endianness) -> Vec<u8> {
    let comment = || CommonOption::Comment(text.into());
    let options = vec![SectionHeaderOption::Common(comment())];
    let section = SectionHeaderBlock { options, endianness, ..Default::default() };
    let mut writer = PcapNgWriter::with_section_header(Vec::new(), section).unwrap();
    let mut interface = InterfaceDescriptionBlock::new(DataLink::IEEE802_15_4, 0);
    interface.options.push(InterfaceDescriptionOption::IfName(text.into()));
    writer.write_pcapng_block(interface).unwrap();
    let (data, options) =
        (vec![2, 0, 0x6A, 0xE4, 0x79].into(), vec![EnhancedPacketOption::Common(comment())]);
    let packet = EnhancedPacketBlock { original_len: 5, data, options, ..Default::default() };
    writer.write_pcapng_block(packet).unwrap();
    writer.into_inner()
}

/// All that a terminal would be given, after making every other view too.
fn all_views(capture: &[u8], keys: Option<&str>, detail: u64) -> Result<String, Error> {
    let (mut text, mut report, mut finder) =
        (String::new(), Report::default(), Finder::new(detail));
    let summary = inspect(capture, &options(keys), |event| {
        if let Event::Packet(packet) = event {
            text += &Row::new(packet).to_string();
            finder.handle(packet);
        }
        report.handle(&event)
    })?;
    report.render("capture", &summary);
    Ok(text + &summary.to_string() + &finder.finish().map(|d| d.to_string()).unwrap_or_default())
}

#[track_caller]
fn assert_refused(capture: &[u8], words: &str) {
    let error = try_run(capture, None).err().expect("an error").to_string();
    assert!(error.contains(words), "{error}");
}

#[test]
fn a_cut_off_capture_is_reported_up_to_the_cut() {
    let frames = frames();
    for whole in [write(&frames[..100]), pcap(&frames[..100], WRAPPINGS[0], Endianness::Big)] {
        for missing in 1..100 {
            let inspected = run(&whole[..whole.len() - missing], None);
            assert_eq!(inspected.json["frames"], 99);
            inspected.says("is cut off at byte");
        }
    }
    let zipped = gzip(CAPTURE);
    let inspected = run(&zipped[..zipped.len() / 2], Some(KEYS));
    inspected.says("is cut off at byte");
    assert!(inspected.audio.len() > 8_000);
}

#[test]
fn what_is_no_capture_of_frames_is_named() {
    let frames = frames();
    assert_refused(b"", "it is empty");
    assert_refused(
        b"RIFF\x24\x08\0\0WAVEfmt ",
        "not a pcap or pcapng capture (it starts with \"RIFF",
    );
    assert_refused(&gzip(b"some text"), "not a pcap or pcapng capture");
    assert_refused(&CAPTURE[..20], "cut off at byte 0, before its first frame");
    let bare = WRAPPINGS[0].1;
    assert_refused(&pcap(&frames, (127, bare), Endianness::Big), "127 (IEEE802_11_RADIOTAP)");
    assert_refused(&pcap(&frames, (1, bare), Endianness::Big), "packets of link type 1 (ETHERNET)");
    assert_eq!(run(&write(&[]), None).json["frames"], 0);
}

#[test]
fn an_absurd_length_is_refused_before_any_more_is_read() {
    let absurd = 0xFFFF_FFF0_u32.to_le_bytes();
    let block = [&write(&[])[..], &[6, 0, 0, 0], &absurd, &[0; 8]].concat();
    let packet =
        [&pcap(&[], WRAPPINGS[0], Endianness::Little)[..], &[0; 8], &absurd, &absurd].concat();
    for start in [block, packet] {
        let endless = std::io::Read::chain(start.as_slice(), std::io::repeat(0));
        let error = inspect(endless, &options(None), |_| Ok::<_, Error>(())).unwrap_err();
        assert!(error.to_string().contains("a block claims 42949672"), "{error}");
    }
}

#[test]
fn names_and_comments_cannot_steer_a_terminal() {
    let text = all_views(&hostile_capture(), None, 1).unwrap();
    assert_eq!(text.matches("\\u{1b}]0;x").count(), 4, "{text}");
    assert!(!text.contains(|c: char| c.is_control() && c != '\n' || c == '\u{202e}'));
}

#[test]
fn names_and_comments_that_are_not_utf8_cost_no_frame() {
    for endianness in [Endianness::Little, Endianness::Big] {
        let mut capture = capture_with_text("Cafй", endianness);
        capture.iter_mut().filter(|byte| **byte == "й".as_bytes()[0]).for_each(|byte| *byte = 0xFF);
        let text = all_views(&capture, None, 1).unwrap();
        assert_eq!(text.matches("Caf??").count(), 4, "{text}");
    }
}

#[test]
fn damaged_files_give_a_report_or_an_error() {
    let frames = &frames()[..40];
    let files = [
        write(frames),
        many_interfaces(frames, Endianness::Big),
        pcap(frames, WRAPPINGS[4], Endianness::Little),
    ];
    let mut reports = 0;
    for seed in 0..600 {
        println!("seed {seed}");
        let mut random = fastrand::Rng::with_seed(seed);
        let mut file = random.choice(&files).unwrap().clone();
        for _ in 0..random.usize(1..12) {
            let at = random.usize(..file.len());
            file[at] = [0, 0xFF, random.u8(..)][random.usize(..3)];
        }
        reports += u32::from(all_views(&file, None, random.u64(1..40)).is_ok());
    }
    assert!(reports > 400, "{reports}");
}

#[test]
fn frames_with_any_content_order_and_time_are_all_counted() {
    let sample = frames();
    for seed in 0..60 {
        println!("seed {seed}");
        let mut random = fastrand::Rng::with_seed(seed);
        let mut frames = sample[..random.usize(8..120)].to_vec();
        for _ in 0..random.usize(..30) {
            let (mut frame, at) =
                (random.choice(&sample).unwrap().clone(), random.usize(..frames.len()));
            match random.u8(..5) {
                0 => frame.bytes.truncate(random.usize(2..117)),
                1 => frame.bytes[random.usize(..14)] = random.u8(..),
                2 => frame.bytes[9] |= 8,
                3 => {
                    frame.sighting.end =
                        Duration::from_nanos(random.u64(..) >> random.choice([0, 32]).unwrap())
                }
                _ => {}
            }
            frame.repair_fcs();
            frames.insert(at, frame);
        }
        let keys = random.bool().then_some(KEYS);
        let text = all_views(&write(&frames), keys, random.u64(1..9)).unwrap();
        assert!(text.contains(&format!("Frames      {} in", frames.len())));
    }
}
