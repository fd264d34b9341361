//! The model catches each broken rule, and each quirk changes what it does.

use std::time::Duration;

use embedded_hal::{digital::InputPin, spi::SpiDevice};
use gaussip_mrf24j40::{
    Config,
    model::{Chip, ChipHandle, Quirk, Quirks, Rule, Script, Setup},
};

use crate::bench::*;

const LOAD: &[u8] = &[0x80, 0x10, 0, 3, 0x01, 0x00, 0x07];
const TRIGGER: &[u8] = &[0x37, 0x01];
const RF_RESET: [&[u8]; 2] = [&[0x6D, 0x04], &[0x6D, 0x00]];
const DEAF: &[u8] = &[0x73, 0x04];

/// A started chip that is then driven by hand, and may be misused.
struct Raw {
    handle: ChipHandle,
    air: Script,
}

impl Raw {
    fn new(quirks: Quirks, config: Config) -> Self {
        let bench = Bench::quirky(quirks, config);
        Self { handle: bench.handle.clone(), air: bench.air.clone() }
    }

    fn write(&self, transactions: &[&[u8]]) {
        for bytes in transactions {
            self.handle.spi(5_000_000).write(bytes).unwrap();
        }
    }

    fn wait(&self, time: Duration) {
        let until = self.handle.chip().now() + time;
        self.handle.chip().advance_to(until);
    }

    /// Starts a frame 0.1 ms from now, and waits `time`.
    fn play(&self, frame: &[u8], time: Duration) {
        let start = self.handle.chip().now() + MS / 10;
        let channel = gaussip_mac::Channel::FIRST;
        self.air.play(gaussip_mrf24j40::model::Transmission::new(channel, start, sealed(frame)));
        self.wait(time);
    }
}

#[test]
fn each_broken_rule_is_recorded() {
    let cases: [(&[&[u8]], Rule); 18] = [
        (&[&[0x62]], Rule::IncompleteAccess),
        (&[&[0x03, 1, 2]], Rule::BurstOutsideFifo),
        (&[&[0x8F, 0xF0, 1, 2]], Rule::BurstOutsideFifo),
        (&[&[0x63, 0]], Rule::BadAddress(0x31)),
        (&[&[0xF2, 0x00, 0]], Rule::BadAddress(0x390)),
        (&[&[0x4F, 0x30]], Rule::BadValue { register: 0x27, value: 0x30 }),
        (&[&[0xC1, 0x10, 0x02], LOAD, TRIGGER], Rule::NotInitialised(0x208)),
        (&[&[0xC0, 0x10, 0x13], LOAD, TRIGGER], Rule::NoRfReset),
        (&[RF_RESET[0], RF_RESET[1], LOAD, TRIGGER], Rule::NotSettled),
        (&[&[0x71, 0x01], LOAD, TRIGGER], Rule::NoBasebandReset),
        (&[&[0x45, 0x80], &[0x55, 0x04], &[0x6B, 0x80], LOAD, TRIGGER], Rule::Asleep),
        (&[&[0x6B, 0x80]], Rule::UnpreparedSleep),
        (&[LOAD, TRIGGER, TRIGGER], Rule::Busy),
        (&[&[0x80, 0x30, 126], TRIGGER], Rule::FrameLength(126)),
        (&[LOAD, &[0x37, 0x05]], Rule::AckRequestMismatch),
        (&[&[0xE0, 0x00, 0]], Rule::ReadWhileListening),
        (&[&[0x7D, 0xC0], &[0xC2, 0x00, 0]], Rule::RssiNotReady),
        (&[LOAD, &[0x37, 0x03]], Rule::AesEngine),
    ];
    for (transactions, rule) in cases {
        let raw = Raw::new(Quirks::default(), sniffer());
        raw.write(transactions);
        let rules: Vec<_> =
            raw.handle.chip().violations().iter().map(|broken| broken.rule).collect();
        assert_eq!(rules, [rule]);
    }
}

#[test]
fn an_early_or_hurried_host_is_recorded() {
    let handle = ChipHandle::new(Chip::new(Setup::default(), Script::default()));
    handle.spi(12_000_000).write(&[0x62, 0]).unwrap();
    let rules: Vec<_> = handle.chip().violations().iter().map(|broken| broken.rule).collect();
    assert_eq!(rules, [Rule::AccessDuringReset, Rule::ClockTooFast]);
}

#[test]
fn each_quirk_changes_what_the_chip_does() {
    type Scenario = fn(&Raw);
    let two_frames: Scenario = |raw| {
        raw.play(&asking_for_ack(data(1, 5)), 2 * MS);
        raw.play(&asking_for_ack(data(1, 6)), 2 * MS);
    };
    let send: Scenario = |raw| raw.write(&[LOAD, TRIGGER]);
    let cases: [(Quirk, Scenario); 15] = [
        (Quirk::SecondFrameOverwrites, two_frames),
        (Quirk::DroppedFrameIsAcknowledged, two_frames),
        (Quirk::FrameSurvivesDeafness, |raw| mid_frame(raw, &[DEAF])),
        (Quirk::FrameSurvivesTuning, |raw| mid_frame(raw, &RF_RESET)),
        (Quirk::TriggerWaitsForReception, |raw| mid_frame(raw, &[LOAD, TRIGGER])),
        (Quirk::LoadSpoilsReception, |raw| mid_frame(raw, &[LOAD])),
        (Quirk::SecondTriggerIsQueued, |raw| raw.write(&[LOAD, TRIGGER, TRIGGER])),
        (Quirk::LoadSpoilsTransmission, |raw| raw.write(&[LOAD, TRIGGER, LOAD])),
        (Quirk::SlowTrigger, send),
        (Quirk::SentComesAfterSpacing, send),
        (Quirk::SpacingFollowsReception, |raw| {
            raw.play(&data(1, 10), MS);
            raw.write(&[LOAD, TRIGGER]);
        }),
        (Quirk::BurstWraps, |raw| raw.write(&[LOAD, &[0x8F, 0xF0, 0, 0, 4], TRIGGER])),
        (Quirk::OversizeFrameIsSent, |raw| raw.write(&[&[0x80, 0x30, 126], TRIGGER])),
        (Quirk::TurboKeepsSlowTiming, |raw| {
            raw.write(&[&[0x71, 0x01], &[0x77, 0x38], &[0x79, 0x5C], &[0x55, 0x02], LOAD, TRIGGER]);
        }),
        (Quirk::NoCsmaNeedsGtsSwitch, |raw| raw.write(&[&[0x43, 0x7C], LOAD, TRIGGER])),
    ];
    for (quirk, scenario) in cases {
        let outcome = |quirks| {
            let raw = Raw::new(quirks, Config { csma: None, ..addressed() });
            scenario(&raw);
            raw.wait(20 * MS);
            let chip = raw.handle.chip();
            (raw.air.sent(), chip.interrupt_since(), chip.register(0x300))
        };
        assert_ne!(outcome(Quirks::default()), outcome(quirk.into()), "{quirk:?}");
    }
}

fn mid_frame(raw: &Raw, transactions: &[&[u8]]) {
    raw.play(&data(1, 100), MS);
    raw.write(transactions);
}

#[test]
fn a_reserved_frame_type_jams_the_fifo_until_a_flush() {
    let raw = Raw::new(Quirks::default(), sniffer());
    raw.play(&[0x07, 0x00, 1], MS);
    for (transaction, stored) in [(&[0xE0, 0x00, 0][..], false), (&[0x1B, 0x01], true)] {
        raw.write(&[&[0x62, 0], DEAF, transaction, &[0x73, 0x00]]);
        raw.play(&data(1, 5), MS);
        assert_eq!(raw.handle.interrupt_pin().is_low(), Ok(stored));
    }
}

#[test]
fn a_flag_raised_while_the_flags_shift_out_is_kept() {
    let raw = Raw::new(Quirks::default(), sniffer());
    raw.play(&data(1, 5), Duration::ZERO);
    let mut chip = raw.handle.chip();
    let (end, byte) = (chip.next_event().unwrap(), Duration::from_micros(2));
    chip.select(end - 3 * byte);
    chip.exchange(end - byte / 2, 0x62);
    assert_eq!(chip.miso(end - byte / 2), 0);
    assert_eq!(chip.exchange(end + byte / 2, 0), 0);
    chip.deselect(end + byte);
    assert_eq!(chip.interrupt_since(), Some(end));
}

#[test]
fn no_traffic_on_the_bus_panics_the_model() {
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..300 {
        let raw = Raw::new(Quirks(rng.u16(..)), sniffer());
        for _ in 0..100 {
            let len = [2, 2, 3, rng.usize(..300)][rng.usize(..4)];
            raw.write(&[&(0..len).map(|_| rng.u8(..)).collect::<Vec<_>>(), TRIGGER]);
            raw.play(&data(1, rng.u8(..100)), MS * rng.u32(..5));
        }
        assert!(!raw.handle.chip().violations().is_empty());
    }
}
