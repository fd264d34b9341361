//! A pairing by code under attack. It may fail, but its ends must never hold different pairings.

#![no_main]

use std::time::Duration;

use gaussip_crypto::{Code, Pairer, PairerOutput, Rng};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let _ = String::from_utf8_lossy(input).parse::<Code>();
    let (mut rng, mut now) = (Rng::new([1; 32]), Duration::ZERO);
    let code = Code::generate(&mut rng);
    let mut ends = [
        Pairer::host(now, code.clone(), "host", &mut rng),
        Pairer::guest(now, code, "guest", &mut rng),
    ];
    let (mut attacks, mut fingerprints) = (gaussip_fuzz::messages(input), Vec::new());
    while let Some(next) = ends.iter().filter_map(Pairer::poll_at).min() {
        now = now.max(next);
        ends.swap(0, 1);
        let [here, there] = &mut ends;
        while let Some(output) = here.poll(now) {
            match output {
                PairerOutput::Transmit(frame) => {
                    let (choice, bytes) = attacks.next().unwrap_or_default();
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
});
