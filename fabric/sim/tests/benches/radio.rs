use std::time::Duration;

use embedded_hal::digital::InputPin;
use embedded_hal::spi::{Operation, SpiDevice};
use gaussip_fabric_sim::Setup;
use gaussip_mac::{Channel, Radio, RadioEvent};
use gaussip_mrf24j40::model::{self, Chip, ChipHandle, Script, Transmission};
use gaussip_mrf24j40::{Config, Mrf24j40};

use crate::{harsh, power_on, run_for};

#[test]
fn the_radio_driver_sends_and_receives_through_the_pins() {
    for setup in [harsh(30), Setup::default()] {
        let (board, mut fabric) = power_on(setup);
        let air = Script::default();
        let chip = ChipHandle::new(Chip::new(model::Setup::default(), air.clone()));
        board.plug_radio(chip.clone());
        let mut radio = Mrf24j40::new(fabric.spi, board.clone(), Config::default())
            .with_reset_pin(fabric.radio_reset)
            .with_wake_pin(fabric.radio_wake);
        let channel = Channel::new(15).unwrap();
        radio.restart().unwrap();
        radio.tune(channel).unwrap();
        fabric.interrupts.listen(None, true);

        let frame: Vec<u8> = [0x41, 0x88].into_iter().chain((0..113).map(|i| i * 2 + 1)).collect();
        Radio::load(&mut radio, &frame).unwrap();
        Radio::trigger(&mut radio).unwrap();
        assert!(board.run_until_interrupt(board.now() + Duration::from_millis(6)));
        assert_eq!(Radio::poll(&mut radio).unwrap(), Some(RadioEvent::Sent));
        let sent = air.sent().remove(0).frame;
        assert_eq!(sent[..frame.len()], frame);

        run_for(&board, 5);
        assert!(fabric.radio_interrupt.is_high().unwrap());
        let echo = Transmission::new(channel, board.now() + Duration::from_millis(1), sent.clone());
        air.play(echo.clone());
        board.run_until(echo.end + Duration::from_micros(300));
        assert!(fabric.radio_interrupt.is_low().unwrap());
        let stamp = fabric.radio_interrupt.asserted_at();
        assert!(stamp.abs_diff(echo.end) <= Duration::from_micros(1), "{stamp:?} {:?}", echo.end);
        let event = Radio::poll(&mut radio).unwrap();
        assert!(matches!(event, Some(RadioEvent::Received(heard)) if heard.frame == sent));
        chip.chip().assert_no_violations();
    }
}

#[test]
fn every_kind_of_spi_operation_shares_one_chip_select() {
    let (board, mut fabric) = power_on(harsh(31));
    board.plug_radio(ChipHandle::new(Chip::new(model::Setup::default(), Script::default())));
    embedded_hal::digital::OutputPin::set_high(&mut fabric.radio_reset).unwrap();
    run_for(&board, 3_000);

    // The transmit FIFO, from long address 0.
    fabric.spi.write(&[0x80, 0x10, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12]).unwrap();
    let (mut first, mut second, mut third) = ([0; 5], [0; 4], [0; 4]);
    let mut operations = [
        Operation::Write(&[0x80]),
        Operation::DelayNs(2_000),
        Operation::Transfer(&mut first, &[0x00]),
        Operation::TransferInPlace(&mut second),
        Operation::Read(&mut third),
    ];
    fabric.spi.transaction(&mut operations).unwrap();
    assert_eq!([&first[1..], &second, &third].concat(), (1..=12).collect::<Vec<u8>>());
}
