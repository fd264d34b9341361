use std::cell::Cell;
use std::time::Duration;

use embedded_hal::delay::DelayNs;
use embedded_hal::i2c::I2c;
use embedded_hal::spi::SpiDevice;
use gaussip_driver::registers::{self as reg, Access};
use gaussip_driver::{Bus, Fabric, I2cError, IdentityError, Timeout};
use gaussip_fabric_sim::{AxiError, Setup};
use gaussip_rbf::Network;

use crate::{harsh, power_on, run_for};

#[test]
fn every_address_answers_as_the_map_says() {
    let (board, mut fabric) = power_on(harsh(1));
    let unaligned = (0..0x100).chain(0x800..0x810);
    for offset in (0..=u16::MAX).step_by(4).chain(unaligned) {
        let holds = |register: &&reg::Register| {
            let index = u32::from(offset).wrapping_sub(register.offset);
            index % 4 == 0 && index / 4 < register.words
        };
        let (read, write) = match reg::MAP.iter().find(holds).map(|register| register.access) {
            None => (Err(AxiError::Decode), Err(AxiError::Decode)),
            Some(Access::Read) => (Ok(()), Err(AxiError::Slave)),
            Some(Access::Write) => (Err(AxiError::Slave), Ok(())),
            Some(Access::ReadWrite) => (Ok(()), Ok(())),
        };
        assert_eq!(board.try_read(offset).map(drop), read, "{offset:#x}");
        assert_eq!(board.try_write(offset, 0, 0b1111), write, "{offset:#x}");
    }
    assert!(fabric.panel.bus_works());
}

#[test]
fn a_write_of_part_of_a_word_is_refused() {
    let (board, _) = power_on(harsh(2));
    assert_eq!(board.try_write(reg::SCRATCH as u16, u32::MAX, 0b0011), Err(AxiError::Slave));
    assert_eq!(board.read(reg::SCRATCH), 0);
}

#[test]
fn a_read_and_a_write_in_flight_together_both_finish() {
    let (board, _) = power_on(harsh(3));
    for value in 0..200 {
        let identity = board.read_while_writing(reg::IDENTITY as u16, reg::SCRATCH as u16, value);
        assert_eq!((identity, board.read(reg::SCRATCH)), (Ok(reg::IDENTITY_VALUE), value));
    }
}

#[test]
fn the_panel_and_the_dna_reach_the_driver() {
    let dna = 0x0180_F0F0_1234_5679;
    let (board, mut fabric) = power_on(Setup { dna, ..harsh(4) });
    assert_eq!((board.leds(), fabric.entropy.dna()), (0, Ok(dna)));
    board.set_panel(0b0001, 0b1100);
    fabric.panel.set_leds(0b1010);
    assert_eq!((fabric.panel.buttons(), fabric.panel.switches()), (0b0001, 0b1100));
    assert_eq!(board.leds(), 0b1010);
}

#[test]
fn each_noise_word_is_new() {
    let (_, mut fabric) = power_on(harsh(5));
    let words = [(); 16].map(|()| fabric.entropy.noise().unwrap());
    let changed: u32 = words.windows(2).map(|pair| (pair[0] ^ pair[1]).count_ones()).sum();
    assert!((200..280).contains(&changed), "{changed} of 480 bits");
}

#[test]
fn the_alarm_raises_the_line_on_time() {
    for setup in [harsh(6), Setup::default()] {
        let (board, mut fabric) = power_on(setup);
        let (alarm, later) = (Duration::from_micros(700), Duration::from_micros(900));
        fabric.interrupts.listen(Some(alarm), true);
        assert!(board.run_until_interrupt(later));
        assert!((alarm..alarm + Duration::from_micros(3)).contains(&board.now()));
        assert_eq!(fabric.clock.now().as_micros(), board.now().as_micros());

        fabric.interrupts.listen(Some(Duration::from_secs(1 << 32)), true);
        run_for(&board, 1);
        assert!(!board.run_until_interrupt(later));
        fabric.interrupts.listen(Some(Duration::ZERO), false);
        assert!(board.run_until_interrupt(later + Duration::from_micros(3)));
    }
}

/// Gateware that gives its identity and version, and is stuck at one value otherwise.
#[derive(Clone)]
struct Stuck {
    version: u32,
    value: u32,
}

impl Bus for Stuck {
    fn read(&self, offset: u32) -> u32 {
        match offset {
            reg::IDENTITY => reg::IDENTITY_VALUE,
            reg::VERSION => self.version,
            _ => self.value,
        }
    }

    fn write(&self, _offset: u32, _value: u32) {}
}

#[test]
fn another_version_is_refused() {
    let refusal = Fabric::new(Stuck { version: 99, value: 0 }).err();
    assert_eq!(refusal, Some(IdentityError::Version { found: 99 }));
}

#[test]
fn no_wait_is_endless_when_the_gateware_is_stuck() {
    let mut fabric = Fabric::new(Stuck { version: reg::VERSION_VALUE, value: u32::MAX }).unwrap();
    fabric.clock.delay_ms(1);
    assert_eq!(fabric.spi.write(&[1]), Err(Timeout));
    assert_eq!(fabric.i2c.write(1, &[1]), Err(I2cError::Timeout(Timeout)));
    assert_eq!((fabric.entropy.dna(), fabric.entropy.noise()), (Err(Timeout), Err(Timeout)));

    let (mut weights, mut block) = ([1.0; 160], [1.0; 200]);
    fabric.network.train(&[1; 200], &mut weights);
    fabric.network.synthesise(&[1.0; 160], &mut block);
    assert_eq!((weights, block, fabric.network.timeouts()), ([0.0; 160], [0.0; 200], 2));
}

/// A counter that moves on by a microsecond at each read.
#[derive(Clone)]
struct Ticking<'a>(&'a Cell<u64>);

impl Bus for Ticking<'_> {
    fn read(&self, offset: u32) -> u32 {
        let time = self.0.replace(self.0.get() + 1);
        match offset {
            reg::TIME_LOW => time as u32,
            reg::TIME_HIGH => (time >> 32) as u32,
            reg::RADIO_TIME => u32::MAX - 100,
            _ => Stuck { version: reg::VERSION_VALUE, value: 0 }.read(offset),
        }
    }

    fn write(&self, _offset: u32, _value: u32) {}
}

#[test]
fn time_and_timestamps_survive_the_wrap_of_the_low_word() {
    let time = Cell::new(0);
    let fabric = Fabric::new(Ticking(&time)).unwrap();
    for start in (1 << 32) - 5..(1 << 32) + 2 {
        time.set(start);
        assert_eq!(fabric.clock.now(), Duration::from_micros(start + 1));
        time.set(start);
        assert_eq!(fabric.radio_interrupt.asserted_at(), Duration::from_micros((1 << 32) - 101));
    }
}
