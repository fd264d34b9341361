//! Pairing by code, as whole frames.

use std::time::Duration;

use gaussip_crypto::{Code, Paired, PairingError, Rng};
use gaussip_mac::{Channel, air_time};
use gaussip_node::{Endpoint, Heard, Medium, PairingEndpoint};

/// Pairs a guest and a host through 30 % loss. Their generators start from `seeds`.
fn pair(medium: Medium, seeds: [u8; 2], channel: u8) -> [Result<Paired, PairingError>; 2] {
    let [mut a, mut b] = seeds.map(|seed| Rng::new([seed; 32]));
    let (code, mut now) = ("1234-5678".parse::<Code>().unwrap(), Duration::ZERO);
    let mut ends = [
        PairingEndpoint::guest(now, medium, code.clone(), "shed", &mut a),
        PairingEndpoint::host(now, medium, code, "kitchen", &mut b),
    ];
    let (mut dice, mut results) = (fastrand::Rng::with_seed(1), [None, None]);
    while let Some(next) = ends.iter().filter_map(Endpoint::poll_at).min() {
        now = now.max(next);
        for side in 0..2 {
            ends[side].handle_timeout(now);
            if let Some(job) = ends[side].poll_job() {
                ends[side].handle_done(now, job.run());
            }
            results[side] = results[side].take().or(ends[side].poll_result());
            while let Some(command) = ends[side].poll_command() {
                assert_eq!(command.channel.number(), channel);
                let Some(frame) = command.action.frame() else { continue };
                assert_eq!(frame[5..9], [0xFF; 4], "both addresses are the broadcast address");
                now += air_time(frame.len());
                if dice.f32() >= 0.3 {
                    let heard = Heard { end: now, channel: command.channel, rssi_dbm: None };
                    let _ = ends[1 - side].handle_frame(heard, frame);
                }
            }
        }
    }
    results.map(Option::unwrap)
}

#[test]
fn both_ends_get_the_same_pairing_on_each_medium() {
    for (medium, channel) in [
        (Medium::Network { recording: false }, 26),
        (Medium::Radio { pinned: None }, 25),
        (Medium::Radio { pinned: Channel::new(12) }, 12),
    ] {
        let [guest, host] = pair(medium, [1, 2], channel).map(Result::unwrap);
        assert_eq!(guest.pairing.fingerprint(), host.pairing.fingerprint());
        assert_eq!((&*guest.peer_name, &*host.peer_name), ("kitchen", "shed"));
    }
}

#[test]
fn boards_that_were_flashed_with_one_seed_refuse_each_other() {
    let errors = pair(Medium::Radio { pinned: None }, [1, 1], 25).map(Result::unwrap_err);
    assert_eq!(errors, [PairingError::NoAnswer, PairingError::OwnKey]);
}
