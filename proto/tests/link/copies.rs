//! How the sender splits its bytes, and what the copies recover.

use gaussip_proto::{
    Encoder, Format, LossMeter, LossReport, MAX_DEPTH, Outcome, Playout, Position,
};
use gaussip_rbf::{FastNetwork, Profile::Speech};

use crate::rig::{Call, bursts, format, layout, snr_db, sound, voice};

fn vowel(frames: usize) -> Vec<i16> {
    sound(Speech, frames, |time| voice(8_000.0, 137.0 * time))
}

#[test]
fn copies_recover_two_lost_packets_from_the_start_of_a_call() {
    let spoken = vowel(20);
    let call = Call::run(format(Speech, 2), &spoken, |packet| packet % 3 != 2);
    assert_eq!(call.outcomes[..3], [Outcome::Recovered, Outcome::Recovered, Outcome::Received]);
    assert_eq!(call.count(Outcome::Concealed), 0);
    assert!(snr_db(&spoken, &call.heard) > 12.0);
}

#[test]
fn the_split_follows_the_loss_within_a_second() {
    let mut channel = bursts(0.2, 1.25);
    let lost = |packet| (1_000..1_200).contains(&packet) && channel(packet);
    let call = Call::run(format(Speech, 2), &vowel(2_200), lost);
    let newest_bytes = |tick: usize| layout(&call.sent[tick])[0].1;
    assert!(newest_bytes(999) > 50, "a clean link gets quality");
    assert_eq!(layout(&call.sent[1_100]).len(), 3, "a lossy link gets copies");
    assert!(newest_bytes(2_200) > 50, "and quality returns");
}

#[test]
fn the_split_does_not_depend_on_the_sound() {
    let layouts = |spoken: &[i16]| {
        let call = Call::run(format(Speech, 5), spoken, bursts(0.05, 2.0));
        call.sent.iter().map(|payload| payload[0]).collect::<Vec<_>>()
    };
    assert_eq!(layouts(&vowel(300)), layouts(&[0; 300 * 160]));
}

#[test]
fn copies_stay_when_no_report_comes() {
    let mut encoder = Encoder::new(format(Speech, 2));
    let (mut network, mut payload) = (FastNetwork::new(Speech), [0; 80]);
    for _ in 0..500 {
        encoder.encode(&mut network, &[0; 160], &mut payload);
        assert_eq!(layout(&payload).len(), 3);
    }
}

#[test]
fn copies_return_within_a_second_when_good_reports_stop() {
    let mut encoder = Encoder::new(format(Speech, 2));
    let (mut network, mut payload) = (FastNetwork::new(Speech), [0; 80]);
    let mut newest_bytes_a_second_on = |report: Option<LossReport>| {
        for _ in 0..100 {
            report.into_iter().for_each(|report| encoder.handle_report(report));
            encoder.encode(&mut network, &[0; 160], &mut payload);
        }
        layout(&payload)[0].1
    };
    let assumed = newest_bytes_a_second_on(None);
    assert!(newest_bytes_a_second_on(Some(LossReport { loss: 0, burst: 0 })) > assumed + 15);
    assert_eq!(newest_bytes_a_second_on(None), assumed);
}

#[test]
fn more_delay_conceals_less_of_a_bursty_channel() {
    let silence = [0; 2_000 * 160];
    let concealed = [0, 1, 2, 4, 8, MAX_DEPTH].map(|depth| {
        Call::run(format(Speech, depth), &silence, bursts(0.2, 3.0)).count(Outcome::Concealed)
    });
    assert!(concealed.is_sorted_by(|shorter, longer| shorter > longer), "{concealed:?}");
    assert!(concealed[5] * 10 < concealed[0], "{concealed:?}");
}

#[test]
fn no_frame_is_lost_while_reports_swing_at_any_rate_and_depth() {
    let mut random = fastrand::Rng::with_seed(4);
    let (mut network, spoken) = (FastNetwork::new(Speech), vowel(1));
    for (kbit_s, depth) in (16..=72).zip((0..=MAX_DEPTH).cycle()) {
        let format = Format::new(Speech, kbit_s, depth).unwrap();
        let (mut encoder, mut playout) = (Encoder::new(format), Playout::new(format));
        let (mut payload, mut heard) = (vec![0; format.payload_bytes()], [0; 160]);
        for tick in 0..100 {
            let loss = random.u8(..) >> random.u8(..8);
            encoder.handle_report(LossReport { loss, burst: random.u8(..) });
            encoder.encode(&mut network, &spoken, &mut payload);
            assert!(layout(&payload).iter().all(|&(age, _)| age <= depth));
            playout.handle_payload(Position(tick), 0, &payload);
            let Some(due) = tick.checked_sub(depth.into()) else { continue };
            let outcome = playout.play(&mut network, Position(due), &mut heard);
            assert_eq!(outcome, Outcome::Received);
            assert!(due == 0 || snr_db(&spoken[..120], &heard[40..]) > 3.0, "{format:?} at {due}");
        }
    }
}

#[test]
fn the_meter_tells_bursts_from_independent_loss() {
    let measure = |lost: fn(usize) -> bool| {
        let mut meter = LossMeter::default();
        (0..2_010).for_each(|packet| meter.record(!lost(packet)));
        (meter.report().loss_share(), meter.report().burst_share())
    };
    let (loss, burst) = measure(|packet| packet % 20 < 4);
    assert!((loss - 0.2).abs() < 0.02 && (burst - 0.75).abs() < 0.03, "{loss} {burst}");
    let (loss, burst) = measure(|packet| packet % 5 == 0);
    assert!((loss - 0.2).abs() < 0.02 && burst == 0.0, "{loss} {burst}");
    assert_eq!(measure(|_| false).0, 0.0);
}
