//! What anyone in reach can send: datagrams and frames, to a listener or into a pairing by code.

#![no_main]

use std::hint::black_box;
use std::time::Duration;

use gaussip_crypto::{Pairer, PairerOutput, Rng};
use gaussip_fuzz::{Listener, messages};
use gaussip_mac::{Frame, zep};
use gaussip_node::Medium;

libfuzzer_sys::fuzz_target!(|input: &[u8]| match input {
    [0, rest @ ..] => disturb_a_pairing(rest),
    _ => knock(input),
});

/// A listener must accept nothing and answer nothing.
fn knock(input: &[u8]) {
    let mut listener = Listener::new(Medium::Network { recording: false });
    for (_, message) in messages(input) {
        if let Ok(frame) = Frame::new_checked(message) {
            let addresses = (frame.source(), frame.source_pan(), frame.destination());
            black_box((addresses, frame.sequence(), frame.frame_type()));
        }
        if let Ok(packet) = zep::Packet::parse(message) {
            let again = packet.emit().unwrap();
            assert_eq!(zep::Packet::parse(&again).unwrap().frame, packet.frame);
            assert!(listener.hear(packet.frame).is_err());
        }
        assert!(listener.hear(message).is_err() && listener.hear_payload(message).is_err());
        assert_eq!(listener.serve(), None);
    }
}

/// A pairing may fail, but its ends must never hold different pairings.
fn disturb_a_pairing(input: &[u8]) {
    let (mut rng, mut now) = (Rng::new([1; 32]), Duration::ZERO);
    let code = || "1234-5678".parse().unwrap();
    let mut ends = [
        Pairer::host(now, code(), "host", &mut rng),
        Pairer::guest(now, code(), "guest", &mut rng),
    ];
    let (mut faults, mut fingerprints) = (messages(input), Vec::new());
    while let Some(next) = ends.iter().filter_map(Pairer::poll_at).min() {
        now = now.max(next);
        ends.swap(0, 1);
        let [here, there] = &mut ends;
        while let Some(output) = here.poll(now) {
            match output {
                PairerOutput::Transmit(frame) => {
                    let (choice, bytes) = faults.next().unwrap_or_default();
                    let mut frame = frame.to_vec();
                    match choice % 5 {
                        0 => {}
                        1 => frame.iter_mut().zip(bytes).for_each(|(byte, mask)| *byte ^= mask),
                        2 => frame.truncate(bytes.len()),
                        3 => frame = bytes.to_vec(),
                        _ => drop(here.handle_frame(now, &frame)),
                    }
                    let _ = there.handle_frame(now, &frame);
                }
                PairerOutput::Job(job) => here.handle_done(now, job.run()),
                PairerOutput::Result(result) => {
                    fingerprints.extend(result.map(|paired| paired.pairing.fingerprint()));
                }
            }
        }
    }
    assert!(fingerprints.len() <= 2 && fingerprints.first() == fingerprints.last());
}
