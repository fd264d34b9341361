//! `.rbf` headers, weight frames, and payloads played in any order.

#![no_main]

use gaussip_fuzz::{messages, with_crc};
use gaussip_proto::file::Header;
use gaussip_proto::{Format, FrameDecoder, Payload, Playout, Position};
use gaussip_rbf::{ClassicShape, FastNetwork, MAX_FRAME_SAMPLES, Profile};

const PROFILES: [Profile; 3] =
    [Profile::Speech, Profile::Music, Profile::Classic(ClassicShape::PUBLISHED)];

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some((&[profile, kbit_s, depth], rest)) = input.split_first_chunk() else { return };
    let profile = match with_good_checksum(input).and_then(|bytes| Header::parse(&bytes).ok()) {
        Some(header) => {
            assert_eq!(Header::parse(&header.emit()), Ok(header));
            std::hint::black_box(header.body.map(|body| header.frames(body.samples)));
            header.profile
        }
        None => PROFILES[usize::from(profile) % PROFILES.len()],
    };
    let _ = Header::parse(input);
    let Ok(format) = Format::new(profile, kbit_s, depth) else { return };

    let frame = &mut [0; MAX_FRAME_SAMPLES][..profile.frame_samples()];
    let (mut decoder, mut file_network) = (FrameDecoder::new(profile), FastNetwork::new(profile));
    let (mut playout, mut call_network) = (Playout::new(format), FastNetwork::new(profile));
    for (tick, (ahead, message)) in (0..).zip(messages(rest)) {
        let _ = decoder.decode(&mut file_network, message, frame);
        let _ = Payload::parse(message).map(|payload| payload.copies().count());

        let mut payload = message.to_vec();
        payload.resize(format.payload_bytes(), 0);
        playout.handle_payload(Position(tick + u32::from(ahead >> 1)), ahead & 1, &payload);
        playout.play(&mut call_network, Position(tick), frame);
    }
});

/// The start of `input` as a header with the right magic, version and CRC-32.
fn with_good_checksum(input: &[u8]) -> Option<Vec<u8>> {
    Some(with_crc(&[b"\x89RBF\x01", input.get(5..Header::BYTES - 4)?].concat()))
}
