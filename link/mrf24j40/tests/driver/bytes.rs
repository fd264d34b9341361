//! The driver's SPI traffic against the data sheet (DS39776C), with no model and no shared constant.

use std::{cell::RefCell, collections::VecDeque, rc::Rc};

use embedded_hal::{
    delay::DelayNs,
    spi::{ErrorKind, ErrorType, Operation, SpiDevice},
};
use gaussip_mrf24j40::{Config, Error, Event, Module, Mrf24j40, TxPower, Wiring};

/// Logs each transaction in hex and each delay, and answers reads from a queue, then with zeros.
#[derive(Clone, Default)]
struct Tap(Rc<RefCell<Wire>>);

#[derive(Default)]
struct Wire {
    log: Vec<String>,
    answers: VecDeque<u8>,
    fails_bursts: bool,
}

impl Tap {
    fn answer(&self, bytes: &[u8]) {
        self.0.borrow_mut().answers.extend(bytes);
    }

    fn take(&self) -> String {
        std::mem::take(&mut self.0.borrow_mut().log).join(" ")
    }
}

impl ErrorType for Tap {
    type Error = ErrorKind;
}

impl SpiDevice for Tap {
    fn transaction(&mut self, operations: &mut [Operation<'_, u8>]) -> Result<(), ErrorKind> {
        let wire = &mut *self.0.borrow_mut();
        let mut mosi = Vec::new();
        for operation in operations {
            match operation {
                Operation::Write(bytes) => mosi.extend_from_slice(bytes),
                Operation::TransferInPlace(bytes) => {
                    mosi.extend_from_slice(bytes);
                    bytes[bytes.len() - 1] = wire.answers.pop_front().unwrap_or(0);
                }
                Operation::Read(_) if wire.fails_bursts => return Err(ErrorKind::Overrun),
                Operation::Read(bytes) => {
                    mosi.resize(mosi.len() + bytes.len(), 0);
                    bytes.fill_with(|| wire.answers.pop_front().unwrap_or(0));
                }
                other => panic!("unexpected {other:?}"),
            }
        }
        wire.log.push(mosi.iter().map(|byte| format!("{byte:02X}")).collect());
        Ok(())
    }
}

impl DelayNs for Tap {
    fn delay_ns(&mut self, nanos: u32) {
        self.0.borrow_mut().log.push(format!("{}us", nanos / 1000));
    }
}

/// Also returns the log of the start-up.
fn started(config: Config) -> (Mrf24j40<Tap, Tap>, Tap, String) {
    let tap = Tap::default();
    tap.answer(&[0x39, 0xA5, 0x5A]);
    let mut radio = Mrf24j40::new(tap.clone(), tap.clone(), config);
    radio.init().unwrap();
    let log = tap.take();
    (radio, tap, log)
}

#[track_caller]
fn assert_in_order(log: &str, steps: &str) {
    let mut rest = log.split(' ');
    for step in steps.split(' ') {
        assert!(rest.any(|entry| entry == step), "{step} is missing or out of order in {log}");
    }
}

#[test]
fn start_up_follows_example_3_1() {
    let config = Config {
        channel: 26,
        pan_id: 0xCAFE,
        short_address: 0x1234,
        extended_address: 0x0807_0605_0403_0201,
        ..Config::default()
    };
    let (.., log) = started(config);
    // SOFTRST, PACON2, TXSTBL, RFCON0, 1, 2, 6, 7, 8, SLPCON1, BBREG2, CCAEDTH, channel, RF reset.
    let example = "5507 3198 5D95 C01003 C03002 C05080 C0D090 C0F080 C11010 C41021 7580 7F60";
    assert_in_order(&log, &format!("2250us {example} C010F3 6D04 6D00 192us"));
    // TXTIME, BBREG6, SECCON1, INTCON, TXMCR, TXPEND, RXMCR, RFCON3, RF reset.
    assert_in_order(&log, "5507 4F38 7D40 5B02 65E6 231C 437C 0100 C07000 6D04");
    assert_in_order(&log, "03FE 05CA 0734 0912 0B01 0D02 0F03 1104 1305 1506 1707 1908");
}

#[test]
fn optional_modes_set_their_registers() {
    let log = |config| started(config).2;
    assert_in_order(&log(Config { turbo: true, ..Config::default() }), "7101 7738 795C 5502");
    assert_in_order(&log(Config { csma: None, ..Config::default() }), "2380 437E");
    assert_in_order(&log(Config { power: TxPower::MIN, ..Config::default() }), "C070F8");
    assert_in_order(&log(Config { module: Module::Md, ..Config::default() }), "C5F00F");
    assert_in_order(
        &log(Config { module: Module::Mc, ..Config::default() }),
        "C07028 6708 690F C5F00F",
    );
}

#[test]
fn sending_follows_section_3_12() {
    let (mut radio, tap, _) = started(Config::default());
    radio.load(&[0x21, 0x00, 0x07]).unwrap();
    radio.trigger().unwrap();
    assert_eq!(tap.take(), "80100003210007 3705");

    let (mut radio, tap, _) = started(Config { burst: false, ..Config::default() });
    radio.load(&[0x01, 0x00, 0x07]).unwrap();
    radio.trigger().unwrap();
    assert_eq!(tap.take(), "801000 803003 805001 807000 809007 3701");
}

#[test]
fn receiving_follows_example_3_2() {
    let (mut radio, tap, _) = started(Config::default());
    tap.answer(&[0x08, 5, 0x02, 0x00, 0x6A, 0xE4, 0x79, 200, 138]);
    let Ok(Some(Event::Received(frame))) = radio.poll() else { panic!("no frame") };
    assert_eq!(tap.take(), "6200 7304 E00000 E02000000000000000 6200 1B01 7300");
    assert_eq!(frame.bytes(), [0x02, 0x00, 0x6A, 0xE4, 0x79]);
    assert_eq!((frame.lqi(), frame.rssi_dbm()), (200, -60));
}

#[test]
fn a_bus_error_during_read_out_leaves_the_receiver_on() {
    let (mut radio, tap, _) = started(Config::default());
    tap.0.borrow_mut().fails_bursts = true;
    tap.answer(&[0x08, 5]);
    assert_eq!(radio.poll(), Err(Error::Spi(ErrorKind::Overrun)));
    assert!(tap.take().ends_with("1B01 7300"));
}

#[test]
fn a_secured_frame_is_waved_through() {
    let (mut radio, tap, _) = started(Config::default());
    tap.answer(&[0x10]);
    assert_eq!((radio.poll(), tap.take().as_str()), (Ok(None), "6200 5980"));
}

#[test]
fn energy_and_sleep_follow_sections_3_6_and_3_15() {
    let (mut radio, tap, _) = started(Config::default());
    tap.answer(&[0x41, 255]);
    assert_eq!(radio.energy_dbm(), Ok(-35));
    assert_eq!(tap.take(), "7DC0 128us 7C00 C20000");
    radio.sleep().unwrap();
    radio.wake().unwrap();
    assert_eq!(tap.take(), "4580 5504 6B80 45C0 50us 4580 6D04 6D00 2000us");
}

#[test]
fn a_bus_that_shifts_by_one_bit_is_named() {
    let tap = Tap::default();
    tap.answer(&[0x39 << 1]);
    let garbled = Wiring::Garbled { expected: 0x39, read: 0x72 };
    assert_eq!(
        Mrf24j40::new(tap.clone(), tap, Config::default()).init(),
        Err(Error::NoChip(garbled))
    );
}
