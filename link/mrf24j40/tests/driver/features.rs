//! Each feature of the driver, on the model.

use gaussip_mac::{Channel, Radio, air_time};
use gaussip_mrf24j40::{
    Cca, CcaMode, Config, Csma, Error, Event, Filter, FrameTypes, Mrf24j40, Role, TxPower,
    TxStatus,
    model::{Quirk, Quirks, Transmission},
};

use crate::bench::*;

const SENT: TxStatus = TxStatus::Sent { retries: 0 };

#[test]
fn frames_of_every_length_pass_both_ways_under_every_quirk() {
    for (quirks, burst) in Quirks::settings().flat_map(|quirks| [(quirks, true), (quirks, false)]) {
        let mut bench = Bench::quirky(quirks, Config { burst, ..sniffer() });
        for len in 3..=125 {
            let frame = &[&[0x01, 0x00][..], &[len; 123]].concat()[..len.into()];
            bench.radio.load(frame).unwrap();
            bench.radio.trigger().unwrap();
            bench.wait(6 * MS);
            assert_eq!(bench.events(), [Event::Sent(SENT)]);
            assert_eq!(bench.air.sent().last().unwrap().frame, sealed(frame));
            assert!(bench.hears(frame), "{quirks:?}, {len} bytes");
        }
    }
}

#[test]
fn the_address_filter_takes_only_its_own() {
    let mut bench = Bench::new(Config { extended_address: 0x0807_0605_0403_0201, ..addressed() });
    let source_only = [0x01, 0x80, 0, 0xFE, 0xCA, 2, 0];
    assert!(bench.hears(&data(1, 5)) && bench.hears(&data(0xFFFF, 5)));
    assert!(bench.hears(&[0x41, 0x8C, 0, 0xFE, 0xCA, 1, 2, 3, 4, 5, 6, 7, 8, 2, 0]));
    assert!(!bench.hears(&data(3, 5)) && !bench.hears(&source_only));
    bench.radio.configure(Config { role: Role::PanCoordinator, ..addressed() }).unwrap();
    assert!(bench.hears(&source_only));
    bench.radio.configure(Config { pan_id: 7, ..addressed() }).unwrap();
    assert!(!bench.hears(&data(1, 5)));
}

#[test]
fn the_type_filter_outlasts_a_flush() {
    let mut bench = Bench::new(Config { frame_types: FrameTypes::Data, ..sniffer() });
    assert!(bench.hears(&data(3, 5)));
    assert!(!bench.hears(&[0x02, 0x00, 7]));
}

#[test]
fn only_error_mode_shows_damaged_frames() {
    for filter in [Filter::Promiscuous, Filter::Errors] {
        let mut bench = Bench::new(Config { filter, ..sniffer() });
        let mut damaged = bench.transmission(&data(3, 5), bench.now() + 2 * MS);
        damaged.frame[10] ^= 1;
        bench.air.play(damaged);
        bench.wait(3 * MS);
        let shown = matches!(&bench.events()[..], [Event::Received(frame)] if !frame.fcs_is_good());
        assert_eq!(shown, filter == Filter::Errors);
    }
}

#[test]
fn a_neighbours_secured_frame_does_not_stall_reception() {
    let mut bench = Bench::new(sniffer());
    assert!(bench.hears(&[&[0x49], &data(3, 20)[1..]].concat()));
    assert!(bench.hears(&data(3, 5)));
}

#[test]
fn acks_are_sent_unless_turned_off() {
    for auto_ack in [true, false] {
        let mut bench = Bench::new(Config { auto_ack, ..addressed() });
        assert!(bench.hears(&asking_for_ack(data(1, 9))));
        let acks: Vec<_> = bench.air.sent().into_iter().map(|sent| sent.frame).collect();
        assert_eq!(acks, vec![sealed(&[0x02, 0x00, 9]); auto_ack.into()]);
    }
}

#[test]
fn an_unread_frame_waits_until_the_ack_is_in() {
    let mut bench = Bench::new(Config { csma: None, ..addressed() });
    bench.play(&data(1, 100), bench.now() + 5 * MS);
    bench.wait(6 * MS);
    bench.radio.load(&asking_for_ack(data(2, 9))).unwrap();
    bench.radio.trigger().unwrap();
    let end = bench.air.sent()[0].end;
    bench.play(&[0x02, 0x00, 9], end + MS * 192 / 1000 + air_time(5));
    bench.handle.chip().advance_to(end + MS / 5);
    assert_eq!(bench.events(), []);
    bench.wait(MS);
    assert!(matches!(bench.events()[..], [Event::Sent(SENT), Event::Received(_)]));
}

#[test]
fn cca_follows_its_mode_and_threshold() {
    let outcome = |mode, threshold_dbm, noise_dbm, carrier: bool| {
        let csma = Some(Csma { min_exponent: 0, max_backoffs: 0 });
        let mut bench =
            Bench::new(Config { csma, cca: Cca { mode, threshold_dbm }, ..addressed() });
        bench.air.set_noise(Channel::FIRST, noise_dbm);
        if carrier {
            bench.play(&data(3, 100), bench.now() + 3 * MS);
        }
        bench.radio.send(&data(2, 5)).unwrap()
    };
    assert_eq!(outcome(CcaMode::Energy, -69, -68.0, false), TxStatus::ChannelBusy);
    assert_eq!(outcome(CcaMode::Energy, -69, -69.0, false), SENT);
    assert_eq!(outcome(CcaMode::Carrier, -69, -40.0, false), SENT);
    assert_eq!(outcome(CcaMode::Carrier, -40, -90.0, true), TxStatus::ChannelBusy);
    assert_eq!(outcome(CcaMode::CarrierAndEnergy, -50, -90.0, true), SENT);
    assert_eq!(outcome(CcaMode::CarrierAndEnergy, -69, -90.0, true), TxStatus::ChannelBusy);
}

#[test]
fn a_scan_finds_the_noise_and_returns_home() {
    let mut bench = Bench::new(Config { channel: 20, ..sniffer() });
    bench.air.set_noise(Channel::new(13).unwrap(), -55.0);
    let mut expected = [-90; 16];
    expected[2] = -55;
    assert_eq!(bench.radio.scan(2), Ok(expected));
    assert!(bench.radio.config().channel == 20 && bench.hears(&data(3, 5)));
}

#[test]
fn power_is_never_above_what_was_asked() {
    for (tenths_db, dbm) in [(0, 0.0), (6, -1.2), (70, -10.0), (228, -22.8), (999, -36.3)] {
        let mut bench = Bench::new(Config { power: TxPower::attenuated(tenths_db), ..sniffer() });
        bench.radio.send(&data(2, 5)).unwrap();
        assert_eq!(bench.air.sent()[0].power_dbm, dbm);
    }
}

#[test]
fn turbo_is_quicker_and_deaf_to_the_standard_rate() {
    let mut bench = Bench::new(Config { turbo: true, ..sniffer() });
    bench.radio.send(&data(2, 89)).unwrap();
    let Transmission { start, end, .. } = bench.air.sent()[0];
    assert_eq!(end - start, air_time(100) * 2 / 5);
    assert!(!bench.hears(&data(3, 5)));
    bench.radio.configure(sniffer()).unwrap();
    assert!(bench.hears(&data(3, 5)));
}

#[test]
fn sleep_ends_by_pin_by_register_or_by_a_new_start() {
    let mut bench = Bench::new(sniffer());
    bench.radio.sleep().unwrap();
    assert!(!bench.hears(&data(3, 5)));
    assert_eq!(bench.radio.load(&data(2, 5)), Err(Error::Asleep));
    bench.radio.wake().unwrap();
    assert!(bench.hears(&data(3, 5)));

    let mut pinless = Mrf24j40::new(bench.handle.spi(10_000_000), bench.handle.delay(), sniffer());
    for revive in [Mrf24j40::init, Mrf24j40::wake, Mrf24j40::init] {
        revive(&mut pinless).unwrap();
        assert_eq!(pinless.send(&data(2, 5)), Ok(SENT));
        pinless.sleep().unwrap();
    }
}

#[test]
fn the_interrupt_line_has_either_polarity() {
    for interrupt_active_high in [false, true] {
        let mut bench = Bench::new(Config { interrupt_active_high, ..sniffer() });
        let end = bench.now() + 2 * MS;
        bench.play(&data(3, 5), end);
        assert_eq!(bench.handle.chip().interrupt_pin(end + MS), interrupt_active_high);
        assert_eq!(bench.handle.chip().interrupt_since(), Some(end));
        bench.events();
        assert_ne!(bench.handle.chip().interrupt_pin(end), interrupt_active_high);
    }
}

#[test]
fn wrong_calls_are_refused_and_change_nothing() {
    let mut bench = Bench::new(sniffer());
    assert_eq!(bench.handle.driver(sniffer()).poll(), Err(Error::NotStarted));
    let csma = Some(Csma { min_exponent: 4, max_backoffs: 0 });
    let refusals = [
        bench.radio.set_channel(27),
        bench.radio.configure(Config { csma, ..sniffer() }),
        bench.radio.load(&[0; 126]),
        bench.radio.load(&[]),
        bench.radio.trigger(),
        Radio::load(&mut bench.radio, &asking_for_ack(data(2, 5))),
    ];
    assert!(refusals.iter().all(|refusal| matches!(refusal, Err(Error::Invalid(_)))));
    assert_eq!(*bench.radio.config(), sniffer());
    bench.radio.load(&data(2, 5)).unwrap();
    bench.radio.trigger().unwrap();
    assert_eq!([bench.radio.trigger(), bench.radio.set_channel(12)], [Err(Error::Busy); 2]);
}

#[test]
fn as_a_slotted_radio_it_sends_on_time_whatever_the_channel_holds() {
    for quirks in Quirks::settings() {
        let mut bench = Bench::quirky(quirks, addressed());
        bench.air.set_noise(Channel::FIRST, -40.0);
        bench.radio.restart().unwrap();
        bench.radio.load(&data(2, 5)).unwrap();
        bench.radio.trigger().unwrap();
        let latency = (bench.air.sent()[0].start - bench.now()).as_micros() + 1;
        assert_eq!(latency, if quirks.has(Quirk::SlowTrigger) { 192 } else { 144 });
    }
}
