//! Faults that users of this chip have met, and frames that no sender should make.

use std::time::Duration;

use gaussip_mac::{Channel, FrameBuffer, Radio, RadioEvent, fcs};
use gaussip_mrf24j40::{
    Config, Error, Event, Filter, Module, TxStatus, Wiring,
    model::{Fault, Quirk, Quirks, Setup, Transmission},
};

use crate::bench::*;

const STEP: Duration = Duration::from_nanos(400);

/// Linux hung because the line can stay active from one event to the next, without an edge.
#[test]
fn no_event_is_lost_around_a_read_of_the_flags() {
    for offset in (0..700).map(|step| STEP * step) {
        // A transmission ends at some point of a frame's read-out.
        let mut bench = Bench::new(sniffer());
        bench.play(&data(3, 100), bench.now() + 5 * MS);
        bench.wait(6 * MS);
        bench.radio.load(&data(2, 5)).unwrap();
        bench.radio.trigger().unwrap();
        let end = bench.air.sent()[0].end;
        bench.handle.chip().advance_to(end - offset);
        let mut events = bench.events();
        bench.wait(MS);
        if bench.handle.chip().interrupt_since().is_some() {
            events.extend(bench.events());
        }
        assert_eq!(events.len(), 2, "{offset:?}");
    }
}

#[test]
fn a_frame_that_loses_its_flag_blocks_the_fifo_only_briefly() {
    let mut blocked = 0;
    for offset in (0..20).map(|step| STEP * step) {
        let mut bench = Bench::quirky(Quirk::CoincidentFlagIsLost, sniffer());
        bench.play(&data(3, 5), bench.now() + MS + offset);
        bench.wait(MS);
        bench.events();
        bench.wait(MS);
        bench.events();
        blocked += u32::from(!bench.hears(&data(3, 6)));
        (0..16).for_each(|_| bench.radio.check().unwrap());
        assert!(bench.hears(&data(3, 7)));
    }
    assert!(blocked > 0, "the sweep missed the coincidence");
}

/// RIOT sent every broadcast four times.
#[test]
fn only_frames_that_ask_for_an_ack_are_repeated() {
    let mut bench = Bench::new(addressed());
    for round in 1..=3 {
        assert_eq!(bench.radio.send(&asking_for_ack(data(2, 5))), Ok(TxStatus::NoAck));
        assert_eq!(bench.radio.send(&data(0xFFFF, 5)), Ok(TxStatus::Sent { retries: 0 }));
        assert_eq!(bench.air.sent().len(), 5 * round);
    }
}

/// RIOT waited for ever for a value in `RFSTATE`.
#[test]
fn start_up_ignores_rfstate() {
    let mut bench = Bench::new(sniffer());
    bench.handle.chip().inject(Fault::StuckRfState(0));
    bench.radio.init().unwrap();
    assert!(bench.hears(&data(3, 5)));
}

#[test]
fn every_call_returns_whatever_miso_is_stuck_at() {
    for byte in 0..=u8::MAX {
        let mut bench = Bench::new(sniffer());
        bench.handle.chip().inject(Fault::StuckMiso(byte));
        let radio = &mut bench.radio;
        let _ = (Radio::poll(radio), radio.scan(1), radio.sleep(), radio.wake());
        let _ = (radio.send(&data(2, 5)), radio.check());
        match (byte, radio.init()) {
            (0x00, outcome) => assert_eq!(outcome, Err(Error::NoChip(Wiring::MisoLow))),
            (0xFF, outcome) => assert_eq!(outcome, Err(Error::NoChip(Wiring::MisoHigh))),
            (_, outcome) => assert!(matches!(outcome, Err(Error::NoChip(Wiring::Garbled { .. })))),
        }
        assert!(bench.now() < 300 * MS);
        bench.handle.chip().repair();
        bench.radio.init().unwrap();
        assert!(bench.hears(&data(3, 5)));
    }
}

/// An MD module was over 50 dB too weak under RIOT.
#[test]
fn amplified_modules_reach_their_full_power() {
    let power_dbm = |fitted, module| {
        let setup = Setup { module: fitted, ..Setup::default() };
        let mut bench = Bench::with(setup, Config { module, ..sniffer() });
        bench.air.set_noise(Channel::FIRST, -70.0);
        assert_eq!(bench.radio.energy_dbm().unwrap() >= -70, fitted == module);
        bench.radio.sleep().unwrap();
        assert_eq!(bench.handle.chip().register(0x33), 0, "amplifiers are off in sleep");
        bench.radio.wake().unwrap();
        bench.radio.send(&data(2, 5)).unwrap();
        bench.air.sent()[0].power_dbm
    };
    for (module, dbm) in [(Module::Mb, 20.0), (Module::Mc, 15.3), (Module::Md, 19.0)] {
        assert_eq!(power_dbm(module, module), dbm);
        assert!(power_dbm(module, Module::Ma) < dbm - 50.0);
    }
}

/// Reading the length already frees the FIFO for the next frame.
#[test]
fn a_second_frame_during_read_out_gives_no_mixture_and_no_repeat() {
    let (first, second) = (data(3, 100), data(3, 60));
    let whole = [sealed(&first), sealed(&second)];
    for quirks in Quirks::settings() {
        for offset in (0..240).map(Duration::from_micros) {
            let mut bench = Bench::quirky(quirks, Config { filter: Filter::Errors, ..sniffer() });
            bench.play(&first, bench.now() + 4 * MS);
            bench.play(&second, bench.now() + 7 * MS + offset);
            bench.wait(7 * MS);
            let mut frames = bench.frames();
            bench.wait(MS);
            frames.extend(bench.frames());
            let sound = [&whole[..], &whole[..1], &whole[1..]].contains(&&frames[..]);
            // A lost flag hides the overwriting, and only the FCS tells.
            let marked = quirks.has(Quirk::CoincidentFlagIsLost) && !fcs::is_good(&frames[0]);
            assert!(sound || marked, "{quirks:?}, {offset:?}: {frames:?}");
        }
    }
}

/// Senders have been seen to stall until reset.
#[test]
fn a_withheld_interrupt_ends_in_an_error_and_a_restart_cures_it() {
    let mut bench = Bench::new(sniffer());
    bench.handle.chip().inject(Fault::WithheldSent);
    assert_eq!(bench.radio.send(&data(2, 5)), Err(Error::Timeout));
    assert_eq!(bench.radio.load(&data(2, 5)), Err(Error::Busy));
    bench.radio.restart().unwrap();
    assert_eq!(bench.radio.send(&data(2, 5)), Ok(TxStatus::Sent { retries: 0 }));
}

#[test]
fn a_reset_or_hung_chip_is_noticed_and_restarts_on_its_channel() {
    let faults = [
        (Fault::Reset, Error::WasReset),
        (Fault::Hang, Error::NoChip(Wiring::MisoLow)),
        (Fault::RfHang, Error::Timeout),
    ];
    for (fault, error) in faults {
        let mut bench = Bench::new(sniffer());
        bench.radio.tune(Channel::LAST).unwrap();
        bench.handle.chip().inject(fault);
        assert!(!bench.hears(&data(3, 5)));
        assert_eq!(bench.radio.check().and_then(|()| bench.radio.energy()), Err(error));
        bench.radio.restart().unwrap();
        assert!(bench.radio.config().channel == 26 && bench.hears(&data(3, 5)));
    }
}

#[test]
fn no_length_byte_stalls_reception() {
    let mut bench = Bench::new(sniffer());
    for length in 0..=u8::MAX {
        bench.handle.chip().inject(Fault::WrongLength(length));
        bench.play(&data(3, 20), bench.now() + 2 * MS);
        bench.wait(3 * MS);
        assert_eq!(bench.events() == [Event::Discarded], length != 31, "{length}");
        assert!(bench.hears(&data(3, 20)));
    }
}

/// Half of these have a reserved type, which is erratum 1.
#[test]
fn no_frame_from_the_air_stalls_reception() {
    let mut rng = fastrand::Rng::with_seed(1);
    for quirks in Quirks::settings() {
        let mut bench = Bench::quirky(quirks, sniffer());
        for len in 0..=127 {
            let mut junk: FrameBuffer = (0..len).map(|_| rng.u8(..)).collect();
            if len >= fcs::LEN {
                junk = sealed(fcs::strip(&junk));
            }
            bench.air.play(Transmission::new(Channel::FIRST, bench.now(), junk.clone()));
            bench.wait(5 * MS);
            while let Some(event) = Radio::poll(&mut bench.radio).unwrap() {
                assert!(matches!(event, RadioEvent::Received(got) if got.frame == junk));
            }
            assert!(bench.hears(&data(3, 5)), "{quirks:?} after {junk:?}");
        }
    }
}
