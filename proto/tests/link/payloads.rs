//! The payload format, and what a playout does with any bytes.

use gaussip_proto::{
    Arrival, Encoder, Format, FormatError, FrameDecoder, FrameEncoder, Outcome, Payload,
    PayloadError, Playout, Position, frame, frame_bytes,
};
use gaussip_rbf::{ClassicShape, FastNetwork, Profile};

use crate::rig::{Call, format, layout, sound, voice};

fn classic(spacing: u8) -> Profile {
    Profile::Classic(ClassicShape { spacing, cycles: 1, ..ClassicShape::PUBLISHED })
}

#[test]
fn layouts_are_as_documented() {
    let of = |code: u8| layout(&[code; 80]);
    assert_eq!(of(0x00), [(0, 79)]);
    assert_eq!(of(0x71), [(0, 60), (2, 19)]);
    assert_eq!(of(0x80), [(0, 27), (1, 26), (2, 26)]);
    assert_eq!(of(0x93), [(0, 33), (2, 23), (5, 23)]);
    assert_eq!(of(0xEF), [(0, 34), (6, 15), (12, 15), (18, 15)]);
    assert_eq!(Payload::parse(&[0x01; 80]).unwrap_err(), PayloadError::ReservedLayout(1));
    assert_eq!(Payload::parse(&[0x80; 24]).unwrap_err(), PayloadError::TooShort);
}

#[test]
fn every_layout_tiles_its_payload_or_is_refused() {
    for code in 0..=u8::MAX {
        for length in 0..=100 {
            let bytes: Vec<u8> = [code].into_iter().chain(1..).take(length).collect();
            let Ok(payload) = Payload::parse(&bytes) else { continue };
            assert!(payload.copies().flat_map(|copy| copy.bytes).eq(&bytes[1..]));
            assert!(payload.copies().all(|copy| copy.bytes.len() >= frame::MIN_BYTES));
            assert!(payload.copies().is_sorted_by(|newer, older| newer.age < older.age));
        }
    }
}

#[test]
fn formats_out_of_range_are_named() {
    let speech = |kbit_s, depth| Format::new(Profile::Speech, kbit_s, depth);
    assert_eq!(speech(15, 0), Err(FormatError::BitRate { kbit_s: 15, most: 72 }));
    assert_eq!(speech(73, 0), Err(FormatError::BitRate { kbit_s: 73, most: 72 }));
    assert_eq!(speech(64, 19), Err(FormatError::Depth(19)));
    assert_eq!(frame_bytes(Profile::Music, 76), Ok(95));
    assert_eq!(Format::new(classic(8), 64, 0), Err(FormatError::ClassicTooDense(8)));
    assert!(matches!(Format::new(classic(0), 64, 0), Err(FormatError::Shape(_))));
    assert!(matches!(frame_bytes(classic(7), 64), Err(FormatError::Shape(_))));
    let published = Format::new(classic(10), 0, 0).unwrap();
    assert_eq!((published.parts(), published.payload_bytes()), (2, 60));
}

#[test]
fn each_arrival_is_named_across_the_wrap_of_positions() {
    let mut playout = Playout::new(format(Profile::Speech, 2));
    let held = format(Profile::Speech, 2).held_ticks();
    let at = |ticks: u32| Position(ticks.wrapping_sub(1));
    assert_eq!(playout.handle_payload(at(0), 0, &[0; 80]), Arrival::Stored);
    let outcome = playout.play(&mut FastNetwork::new(Profile::Speech), at(0), &mut [0; 160]);
    assert_eq!(outcome, Outcome::Received);
    assert_eq!(playout.handle_payload(at(0), 0, &[0; 80]), Arrival::Late);
    assert_eq!(playout.handle_payload(at(held), 0, &[0; 80]), Arrival::Stored);
    assert_eq!(playout.handle_payload(at(held), 0, &[0; 80]), Arrival::Duplicate);
    assert_eq!(playout.handle_payload(at(held + 1), 0, &[0; 80]), Arrival::Early);
    for (part, payload) in [(1, &[0; 80][..]), (0, &[0; 79]), (0, &[1; 80])] {
        assert_eq!(playout.handle_payload(at(1), part, payload), Arrival::Malformed);
    }
}

#[test]
fn a_classic_link_and_a_classic_file_carry_the_networks_own_output() {
    for profile in [classic(10), classic(32)] {
        let spoken = sound(profile, 4, |time| voice(30_000.0, 200.0 * time));
        let (mut encoder, mut decoder) = (FrameEncoder::new(profile), FrameDecoder::new(profile));
        let mut network = FastNetwork::new(profile);
        let (mut bytes, mut stored) = (vec![0; frame_bytes(profile, 0).unwrap()], spoken.clone());
        for frame in stored.chunks_mut(profile.frame_samples()) {
            encoder.encode(&mut network, frame, &mut bytes);
            decoder.decode(&mut network, &bytes, frame).unwrap();
        }
        let stored = &stored[profile.lag_samples()..];
        assert!(stored.iter().any(|&sample| sample > 10_000));
        assert_eq!(
            stored,
            &Call::run(format(profile, 1), &spoken, |_| false).heard[..stored.len()]
        );
    }
}

#[test]
fn any_payloads_in_any_order_leave_a_playout_that_recovers() {
    let mut random = fastrand::Rng::with_seed(8);
    let classics = [10, 12, 15, 16, 20, 24, 30, 32, 40, 48, 60, 80].map(classic);
    for profile in [Profile::Speech, Profile::Music].repeat(6).into_iter().chain(classics) {
        let format = Format::new(profile, random.u8(16..=72), 2).unwrap();
        let (mut playout, mut network) = (Playout::new(format), FastNetwork::new(profile));
        let mut payload = vec![0; format.payload_bytes()];
        let mut frame = vec![0; profile.frame_samples()];
        let mut position = 0;
        for _ in 0..1_000 {
            let (keep, force) =
                [(0xFF, 0), (random.u8(..), 0), (0xFF, random.u8(..))][random.usize(..3)];
            payload.fill_with(|| random.u8(..) & keep | force);
            playout.handle_payload(Position(position + random.u32(..5)), random.u8(..2), &payload);
            match random.u8(..20) {
                0 => playout.fill(&mut network, &mut frame),
                roll => {
                    position += 1 + u32::from(roll == 1);
                    playout.play(&mut network, Position(position), &mut frame);
                }
            }
        }
        for ticks in 1..30 {
            playout.play(&mut network, Position(position + ticks), &mut frame);
        }
        assert!(frame.iter().all(|&sample| sample == 0), "{profile:?}");
    }
}

#[test]
fn both_directions_fit_a_microcontroller() {
    assert!(size_of::<Encoder>() + size_of::<Playout>() <= 16_000);
}
