use std::time::Duration;

use gaussip_crypto::*;

use crate::support::*;

const CODE: &str = "1234-5678";
const GUEST: usize = 0;
const HOST: usize = 1;
/// The first byte and the step number of the host's last ACK.
const LAST_ACK: (u8, u8) = (0x17, 30);

fn guest(code: &str, seed: u64) -> Pairer {
    Pairer::guest(Duration::ZERO, code.parse().unwrap(), "shed", &mut rng(seed))
}

fn host(seed: u64) -> Pairer {
    let name = "a kitchen with a very long namé!";
    Pairer::host(Duration::ZERO, CODE.parse().unwrap(), name, &mut rng(seed))
}

/// Runs the guest and the host to their ends, and returns their results and the time taken. `air`
/// sees each frame and the end that it is for, and says whether it arrives.
fn run(
    mut ends: [Pairer; 2],
    mut air: impl FnMut(&[u8], &mut Pairer, Duration) -> bool,
) -> ([Result<Paired, PairingError>; 2], Duration) {
    let (mut results, mut now) = ([None, None], Duration::ZERO);
    while let Some(next) = ends.iter().filter_map(Pairer::poll_at).min() {
        now = now.max(next);
        for index in [GUEST, HOST] {
            while let Some(output) = ends[index].poll(now) {
                match output {
                    PairerOutput::Transmit(frame) => {
                        assert!(frame.len() <= 102 && Header::parse(&frame) == Ok(Header::Pairing));
                        now += Duration::from_millis(5);
                        if air(&frame, &mut ends[1 - index], now) {
                            let _ = ends[1 - index].handle_frame(now, &frame);
                        }
                    }
                    PairerOutput::Job(job) => ends[index].handle_done(now, job.run()),
                    PairerOutput::Result(end) => assert!(results[index].replace(end).is_none()),
                }
            }
        }
    }
    (results.map(Option::unwrap), now)
}

fn errors(results: [Result<Paired, PairingError>; 2]) -> [Option<PairingError>; 2] {
    results.map(Result::err)
}

/// Gives `end` a frame, and returns its answer.
fn answer(end: &mut Pairer, frame: &[u8]) -> Option<Frame> {
    let _ = end.handle_frame(Duration::ZERO, frame);
    loop {
        match end.poll(Duration::ZERO)? {
            PairerOutput::Transmit(frame) => return Some(frame),
            PairerOutput::Job(job) => end.handle_done(Duration::ZERO, job.run()),
            PairerOutput::Result(_) => return None,
        }
    }
}

#[track_caller]
fn assert_can_call([guest, host]: [Result<Paired, PairingError>; 2]) {
    let (guest, host) = (guest.unwrap(), host.unwrap());
    assert_eq!(guest.peer_name, "a kitchen with a very long namé");
    assert_eq!(host.peer_name, "shed");
    let mut link = Link {
        caller: End::caller(Config::default(), &guest.pairing, 1),
        listener: End::listener(Config::default(), &host.pairing, 2),
    };
    link.handshake();
    link.exchange();
}

#[test]
fn a_clean_link_takes_65_frames() {
    let mut frames = 0;
    let (results, _) = run([guest(CODE, 1), host(2)], |_, _, _| {
        frames += 1;
        true
    });
    assert_eq!(frames, 65);
    assert!(results.iter().flatten().all(|paired| paired.is_acknowledged));
    assert_can_call(results);
}

#[test]
fn pairs_through_30_percent_loss_with_duplicates_and_replays() {
    let mut longest = Duration::ZERO;
    for seed in 0..100 {
        let (mut dice, mut recorded) = (fastrand::Rng::with_seed(seed), vec![]);
        let ends = [guest(CODE, 2 * seed), host(2 * seed + 1)];
        let (results, time) = run(ends, |frame, end, now| {
            recorded.push(frame.to_vec());
            if seed % 2 == 1 {
                let _ = end.handle_frame(now, dice.choice(&recorded).unwrap());
            }
            dice.f32() >= 0.3
        });
        assert!(results.iter().flatten().all(|paired| paired.is_acknowledged), "seed {seed}");
        assert_can_call(results);
        longest = longest.max(time);
    }
    println!("the longest took {longest:?}");
    assert!(longest < Duration::from_secs(6));
}

#[test]
fn a_wrong_code_fails_at_both_ends_even_through_loss() {
    for seed in 0..20 {
        let mut dice = fastrand::Rng::with_seed(seed);
        let (results, _) = run([guest("1234-5679", 1), host(2)], |_, _, _| dice.f32() >= 0.3);
        assert_eq!(errors(results), [Some(PairingError::WrongCode); 2], "seed {seed}");
    }
}

#[test]
fn a_code_is_spent_once_a_share_is_answered() {
    let mut host = host(2);
    let guess = answer(&mut guest("0000-0000", 3), &[]).unwrap();
    let welcome = answer(&mut host, &guess).unwrap();
    assert_eq!(answer(&mut host, &guess), Some(welcome));
    let (results, _) = run([guest(CODE, 1), host], |_, _, _| true);
    assert_eq!(errors(results), [Some(PairingError::NoAnswer), Some(PairingError::Interrupted)]);
}

#[test]
fn invalid_keys_get_no_answer_and_do_not_spend_the_code() {
    let (mut host, join) = (host(2), answer(&mut guest(CODE, 3), &[]).unwrap());
    for (field, byte) in [(18..50, 0), (18..50, 0xFF), (50..82, 0)] {
        let mut bad = join.clone();
        bad[field].fill(byte);
        assert_eq!(answer(&mut host, &bad), None);
    }
    assert_can_call(run([guest(CODE, 1), host], |_, _, _| true).0);
}

#[test]
fn two_devices_with_one_seed_do_not_pair() {
    let (results, _) = run([guest(CODE, 1), host(1)], |_, _, _| true);
    assert_eq!(errors(results), [Some(PairingError::NoAnswer), Some(PairingError::OwnKey)]);
}

#[test]
fn a_host_closes_after_two_minutes() {
    let (results, time) = run([guest(CODE, 1), host(2)], |_, _, _| false);
    assert_eq!(errors(results), [Some(PairingError::NoAnswer), Some(PairingError::Expired)]);
    assert_eq!(time, Duration::from_secs(120));
}

#[test]
fn the_pairing_survives_the_loss_of_every_last_acknowledgement() {
    let (results, _) =
        run([guest(CODE, 1), host(2)], |frame, _, _| (frame[0], frame[5]) != LAST_ACK);
    assert!(!results[GUEST].as_ref().unwrap().is_acknowledged);
    assert_can_call(results);
}

#[test]
fn a_host_that_takes_seconds_to_store_the_pairing_still_acknowledges_it() {
    let (mut guest, mut host) = (guest(CODE, 1), host(2));
    let mut request = answer(&mut guest, &[]).unwrap();
    while let Some(reply) = answer(&mut host, &request) {
        // The host encapsulates after it has sent an ACK.
        assert_eq!(answer(&mut host, &[]), None);
        request = answer(&mut guest, &reply).unwrap();
    }
    let stored = Duration::from_secs(3);
    let Some(PairerOutput::Transmit(ack)) = host.poll(stored) else { panic!("no ACK") };
    assert_eq!((ack[0], ack[5]), LAST_ACK);
    assert_eq!(host.poll_at(), Some(stored + Duration::from_millis(1_500)));
}

#[test]
fn a_guest_learns_the_version_of_a_host() {
    let mut guest = guest(CODE, 1);
    let mut join = answer(&mut guest, &[]).unwrap();
    join[1] = 2;
    let mut refusal = answer(&mut host(2), &join).unwrap();
    assert_eq!(refusal[..], [&[0x15, 1], &join[2..18]].concat());
    refusal[1] = 2;
    guest.handle_frame(Duration::ZERO, &refusal).unwrap();
    let result = guest.poll(Duration::ZERO);
    assert!(matches!(result, Some(PairerOutput::Result(Err(PairingError::Version(2))))));
}

#[test]
fn every_damaged_frame_after_the_confirmation_is_dropped() {
    let (results, _) = run([guest(CODE, 1), host(2)], |frame, end, now| {
        if frame[0] == 0x17 || frame[0] == 0x16 && frame[5] > 0 {
            assert!(damaged(frame).iter().all(|bad| end.handle_frame(now, bad).is_err()));
        }
        true
    });
    assert_can_call(results);
}

/// Nothing tells these three from a wrong guess, so damage may spoil the attempt.
#[test]
fn every_damaged_frame_up_to_the_confirmation_pairs_nobody() {
    for kind in [0x14, 0x15, 0x16] {
        let mut original = vec![];
        let is_target = |frame: &[u8]| frame[0] == kind && (kind != 0x16 || frame[5] == 0);
        let _ = run([guest(CODE, 1), host(2)], |frame, _, _| {
            original.extend(is_target(frame).then(|| frame.to_vec()));
            true
        });
        for bad in damaged(&original[0]) {
            let (results, _) = run([guest(CODE, 1), host(2)], |frame, end, now| {
                if is_target(frame) {
                    let _ = end.handle_frame(now, &bad);
                }
                !is_target(frame)
            });
            assert!(results.iter().all(Result::is_err), "{bad:02x?}");
        }
    }
}

#[test]
fn codes_are_read_as_people_type_them() {
    for typed in
        ["12345678", " 1234 5678\r\n", "12-34-56-78", "1234\u{2013}5678.", "1234\u{a0}5678"]
    {
        assert_eq!(typed.parse::<Code>().unwrap().to_string(), CODE);
    }
    for typed in ["", "1234-567", "1234-56789", "1234-567O", "１２３４５６７８"] {
        assert_eq!(typed.parse::<Code>().unwrap_err(), CodeError);
    }
    assert_eq!(format!("{:?}", Code::generate(&mut rng(0))), "Code { .. }");
}
