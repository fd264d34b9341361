//! The same call in every file format and wrapping.

use std::io::Write;

use flate2::write::GzEncoder;
use gaussip_mac::{Channel, zep};
use pcap_file::pcap::{PcapHeader, PcapPacket, PcapTsResolution, PcapWriter};
use pcap_file::pcapng::PcapNgWriter;
use pcap_file::pcapng::blocks::enhanced_packet::EnhancedPacketBlock;
use pcap_file::pcapng::blocks::interface_description::InterfaceDescriptionBlock;
use pcap_file::{DataLink, Endianness};

use crate::support::{CAPTURE, Frame, KEYS, LOST, SAMPLES, frames, run};

type Wrap = fn(&Frame) -> Vec<u8>;

const MACS: [u8; 12] = [2; 12];

/// Link types, and how each wraps a frame.
pub(crate) const WRAPPINGS: [(u32, Wrap); 12] = [
    (195, |frame| frame.bytes.clone()),
    (230, |frame| frame.bytes[..frame.bytes.len() - 2].to_vec()),
    (215, |frame| [&[0, 0, 0, 0, 0xA7, frame.bytes.len() as u8], &frame.bytes[..]].concat()),
    (283, |frame| [&[0, 0, 12, 0, 0, 0, 1, 0, 1, 0, 0, 0], &frame.bytes[..]].concat()),
    (1, |frame| [&MACS[..], &[8, 0], &ipv4(&zep2(frame))].concat()),
    (1, |frame| [&MACS[..], &[0x81, 0, 0, 7, 0x86, 0xDD], &ipv6(&zep1(frame))].concat()),
    (113, |frame| [&[0, 0, 3, 4, 0, 6], &MACS[..8], &[8, 0], &ipv4(&zep1(frame))].concat()),
    (276, |frame| {
        [&[0x86, 0xDD, 0, 0, 0, 0, 0, 1, 3, 4, 0, 6], &MACS[..8], &ipv6(&zep2(frame))].concat()
    }),
    (0, |frame| [&[2, 0, 0, 0], &ipv4(&zep2(frame))[..]].concat()),
    (0, |frame| [&[30, 0, 0, 0], &ipv6(&zep2(frame))[..]].concat()),
    (108, |frame| [&[0, 0, 0, 2], &ipv4(&zep2(frame))[..]].concat()),
    (101, |frame| ipv6(&zep2(frame))),
];

fn zep2(frame: &Frame) -> Vec<u8> {
    let channel = Channel::new(frame.sighting.channel.unwrap()).unwrap();
    zep::Packet::new(channel, &frame.bytes).emit().unwrap().to_vec()
}

fn zep1(frame: &Frame) -> Vec<u8> {
    let header = [b'E', b'X', 1, frame.sighting.channel.unwrap(), 0, 0, 1, 255];
    [&header[..], &[0; 7], &[frame.bytes.len() as u8], &frame.bytes].concat()
}

fn udp(payload: &[u8]) -> Vec<u8> {
    let words = [40_000, zep::PORT, 8 + payload.len() as u16, 0];
    [words.map(u16::to_be_bytes).as_flattened(), payload].concat()
}

fn ipv4(payload: &[u8]) -> Vec<u8> {
    let header = [0x45, 0, 0, 28 + payload.len() as u8, 0, 0, 0, 0, 64, 17, 0, 0];
    [&header[..], &[192, 0, 2, 1, 192, 0, 2, 2], &udp(payload)].concat()
}

fn ipv6(payload: &[u8]) -> Vec<u8> {
    [&[0x60, 0, 0, 0, 0, 8 + payload.len() as u8, 17, 64], &[0x20; 32][..], &udp(payload)].concat()
}

pub(crate) fn pcap(frames: &[Frame], (link, wrap): (u32, Wrap), endianness: Endianness) -> Vec<u8> {
    let ts_resolution = match endianness {
        Endianness::Big => PcapTsResolution::MicroSecond,
        Endianness::Little => PcapTsResolution::NanoSecond,
    };
    let header =
        PcapHeader { datalink: link.into(), endianness, ts_resolution, ..Default::default() };
    let mut file = Vec::new();
    let mut writer = PcapWriter::with_header(&mut file, header).unwrap();
    for frame in frames {
        let data = wrap(frame);
        let packet = PcapPacket::new(frame.sighting.end, data.len() as u32, data).unwrap();
        writer.write_packet(&packet).unwrap();
    }
    file
}

/// The frames take turns on an interface of each wrapping. Another interface carries Wi-Fi.
pub(crate) fn many_interfaces(frames: &[Frame], endianness: Endianness) -> Vec<u8> {
    let mut writer = PcapNgWriter::with_endianness(Vec::new(), endianness).unwrap();
    for link in WRAPPINGS.map(|(link, _)| link.into()).into_iter().chain([DataLink::IEEE802_11]) {
        writer.write_pcapng_block(InterfaceDescriptionBlock::new(link, 0)).unwrap();
    }
    let turns = frames.iter().zip((0..).zip(WRAPPINGS).cycle());
    let packets = turns.map(|(frame, (id, (_, wrap)))| (id, frame.sighting.end, wrap(frame)));
    let wifi = (WRAPPINGS.len() as u32, frames[0].sighting.end, vec![0; 40]);
    for (interface_id, timestamp, data) in packets.chain([wifi]) {
        let (original_len, data) = (data.len() as u32, data.into());
        let block =
            EnhancedPacketBlock { interface_id, timestamp, original_len, data, options: vec![] };
        writer.write_pcapng_block(block).unwrap();
    }
    writer.into_inner()
}

pub(crate) fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn the_sample_call_opens_and_plays_its_tone() {
    let inspected = run(CAPTURE, Some(KEYS));
    inspected.says("speech, 64 kbit/s, delay 42 ms, two-way");
    assert_eq!(inspected.json["decrypted"], frames().len() - 4);
    assert_eq!(inspected.json["streams"][0]["lost"], LOST);
    assert_eq!(inspected.audio.len(), SAMPLES);

    // Up to the run of losses, whose concealment is no part of the format.
    let tone = |at: usize| 8_192.0 * (std::f64::consts::TAU * 440.0 * at as f64 / 16e3).sin();
    let errors = (1_600..9_600).map(|at| (f64::from(inspected.audio[at]) - tone(at)).powi(2));
    let snr_db = 10.0 * (8_000.0 * 8_192_f64.powi(2) / 2.0 / errors.sum::<f64>()).log10();
    assert!(snr_db > 20.0, "{snr_db} dB");
}

#[test]
fn every_format_gives_the_same_call() {
    let (frames, original) = (frames(), run(CAPTURE, Some(KEYS)));
    let mut captures = vec![gzip(CAPTURE)];
    for endianness in [Endianness::Little, Endianness::Big] {
        captures.extend(WRAPPINGS.map(|wrapping| pcap(&frames, wrapping, endianness)));
        captures.push(many_interfaces(&frames, endianness));
    }
    for capture in captures {
        let inspected = run(&capture, Some(KEYS));
        for key in ["/frames", "/bad_fcs", "/decrypted", "/streams/0/lost", "/streams/1/packets"] {
            assert_eq!(
                inspected.json.pointer(key),
                original.json.pointer(key),
                "{}",
                inspected.text
            );
        }
        assert!(inspected.audio.len().abs_diff(SAMPLES) <= 480, "{}", inspected.text);
    }
}

#[test]
fn captures_that_were_joined_end_to_end_are_read_as_one() {
    let frames = frames();
    let (first, second) = frames.split_at(100);
    let joined =
        [gzip(&crate::support::write(first)), gzip(&many_interfaces(second, Endianness::Big))];
    assert_eq!(run(&joined.concat(), None).json["frames"], frames.len());
}
