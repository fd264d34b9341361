use std::time::Duration;

use embedded_hal::delay::DelayNs;
use embedded_hal::digital::OutputPin;
use embedded_hal::i2c::{ErrorType, I2c, Operation};
use gaussip_driver::registers::{self as reg, FIFO_SAMPLES};
use gaussip_driver::{
    AudioInput, AudioSettings, Bus, Channel, Fabric, I2cError, SampleRate, Ssm2603,
};
use gaussip_fabric_sim::{Board, Setup, Silence, Wire};

use crate::{harsh, noise, power_on, run_for};

const MICROPHONE: AudioSettings = AudioSettings {
    rate: SampleRate::Khz48,
    input: AudioInput::Microphone { boost: false },
    volume_db: 0,
};
const LINE: AudioSettings = AudioSettings { input: AudioInput::Line { gain_db: 0 }, ..MICROPHONE };

pub(crate) fn start(board: &Board, fabric: &mut Fabric<Board>, settings: AudioSettings) {
    Ssm2603(&mut fabric.i2c).start(settings, &mut board.clone()).unwrap();
    fabric.unmute.set_high().unwrap();
    fabric.audio.start(settings.rate, Channel::Both);
    run_for(board, 200);
}

fn captured(fabric: &mut Fabric<Board>) -> Vec<i16> {
    let mut samples = vec![0; fabric.audio.status().captured];
    fabric.audio.read(&mut samples);
    samples
}

fn holds<T: PartialEq>(whole: &[T], part: &[T]) -> bool {
    whole.windows(part.len()).any(|window| window == part)
}

/// Whether a short sound passes from the microphone, and to the headphones, unchanged.
/// If it does not, there must be silence.
fn passes(board: &Board, fabric: &mut Fabric<Board>) -> (bool, bool) {
    run_for(board, 200);
    captured(fabric);
    let sound = noise(20, 8);
    board.audio_chip().take_headphones();
    board.audio_chip().feed_microphone(&sound);
    fabric.audio.write(&sound);
    run_for(board, 800);
    let played: Vec<i16> =
        board.audio_chip().take_headphones().iter().map(|ears| ears[1]).collect();
    let judge = |heard: &[i16]| {
        assert!(holds(heard, &sound) || heard.iter().all(|&sample| sample == 0), "{heard:?}");
        holds(heard, &sound)
    };
    (judge(&captured(fabric)), judge(&played))
}

#[test]
fn a_ramp_streams_both_ways_for_longer_than_the_fifos_hold() {
    for (seed, mclk_hz, rate) in [
        (21, 12_288_000.0, SampleRate::Khz48),
        (22, 12_301_234.5, SampleRate::Khz16),
        (23, 31_415_926.5, SampleRate::Khz48),
    ] {
        let (board, mut fabric) = power_on(Setup { mclk_hz, skip_idle: true, ..harsh(seed) });
        start(&board, &mut fabric, AudioSettings { rate, ..MICROPHONE });
        let ramp: Vec<i16> = (0..2_200).map(|step| (step * 29 - 32_000) as i16).collect();
        board.audio_chip().feed_microphone(&ramp);
        let (mut recorded, mut unplayed) = (Vec::new(), &ramp[..]);
        while recorded.len() < ramp.len() + 20 {
            let room = (FIFO_SAMPLES - fabric.audio.status().queued).min(unplayed.len());
            fabric.audio.write(unplayed.split_off(..room).unwrap());
            run_for(&board, 777);
            recorded.extend(captured(&mut fabric));
        }
        let both_ears: Vec<[i16; 2]> = ramp.iter().map(|&sample| [sample; 2]).collect();
        assert!(holds(&recorded, &ramp));
        assert!(holds(&board.audio_chip().take_headphones(), &both_ears));
    }
}

#[test]
fn left_and_right_stay_apart_and_gains_apply() {
    let (board, mut fabric) = power_on(Setup::default());
    start(&board, &mut fabric, LINE);
    let record = |fabric: &mut Fabric<Board>, channel| {
        fabric.audio.start(SampleRate::Khz48, channel);
        board.audio_chip().feed_line(&[[1_000, -3_000]; 8]);
        board.audio_chip().feed_microphone(&[70; 8]);
        run_for(&board, 300);
        captured(fabric)[5]
    };
    for (channel, level) in
        [(Channel::Left, 1_000), (Channel::Right, -3_000), (Channel::Both, -1_000)]
    {
        assert_eq!(record(&mut fabric, channel), level);
    }
    for (input, level) in [
        (AudioInput::Line { gain_db: 6 }, 1_995),
        (AudioInput::Microphone { boost: false }, 70),
        (AudioInput::Microphone { boost: true }, 700),
    ] {
        Ssm2603(&mut fabric.i2c).set_input(input).unwrap();
        assert_eq!(record(&mut fabric, Channel::Left), level);
    }
    Ssm2603(&mut fabric.i2c).set_volume(-20).unwrap();
    fabric.audio.write(&[5_000]);
    run_for(&board, 100);
    assert!(board.audio_chip().take_headphones().contains(&[500; 2]));
}

#[test]
fn full_and_empty_fifos_raise_their_flags_and_recover() {
    let (board, mut fabric) = power_on(Setup { skip_idle: true, ..harsh(24) });
    fabric.audio.start_loop_back(SampleRate::Khz48);
    fabric.audio.write(&[1; FIFO_SAMPLES + 20]);
    let status = fabric.audio.status();
    assert!(status.overflow && !status.overrun && !status.underrun, "{status:?}");
    run_for(&board, 23_000);
    let status = fabric.audio.status();
    assert!(status.overrun && status.underrun && !status.overflow, "{status:?}");
    assert_eq!((status.captured, status.queued), (0, 0));

    let sound = noise(25, 100);
    run_for(&board, 30);
    fabric.audio.status();
    fabric.audio.write(&sound);
    run_for(&board, 2_200);
    assert!(!fabric.audio.status().overrun);
    assert!(holds(&captured(&mut fabric), &sound));
}

#[test]
fn timestamps_tell_when_samples_come_and_go() {
    let (board, mut fabric) = power_on(harsh(26));
    fabric.audio.start_loop_back(SampleRate::Khz16);
    fabric.audio.write(&[0; 10]);
    run_for(&board, 150);
    let plays_at = fabric.audio.status().plays_at;
    fabric.audio.write(&[123]);
    run_for(&board, 1_000);
    let status = fabric.audio.status();
    let mut samples = vec![0; status.captured];
    fabric.audio.read(&mut samples);
    // It takes one frame on the wire, and is then as old as the samples after it.
    let frames = samples.len() - samples.iter().position(|&sample| sample == 123).unwrap();
    let left_at = status.captured_at - Duration::from_nanos(62_500) * frames as u32;
    assert!(left_at.abs_diff(plays_at) <= Duration::from_micros(1), "{left_at:?} {plays_at:?}");
    assert!(board.now() - status.captured_at < Duration::from_micros(70));
}

#[test]
fn each_wrong_register_silences_the_chip() {
    use Silence::*;
    let (board, mut fabric) = power_on(Setup::default());
    start(&board, &mut fabric, MICROPHONE);
    for (register, wrong, right, recording, playing) in [
        (9, 0x000, 0x001, Err(Inactive), Err(Inactive)),
        (6, 0x024, 0x020, Err(PoweredDown), Ok(())),
        (6, 0x022, 0x020, Err(PoweredDown), Ok(())),
        (6, 0x028, 0x020, Ok(()), Err(PoweredDown)),
        (6, 0x030, 0x020, Ok(()), Err(PoweredDown)),
        (4, 0x016, 0x014, Err(Muted), Ok(())),
        (4, 0x004, 0x014, Ok(()), Err(DacNotSelected)),
        (5, 0x008, 0x000, Ok(()), Err(Muted)),
        (2, 0x100, 0x179, Ok(()), Err(Muted)),
        (7, 0x001, 0x002, Err(Format), Err(Format)),
        (7, 0x042, 0x002, Err(Format), Err(Format)),
        (8, 0x014, 0x000, Err(Rate), Err(Rate)),
        // Read as "1 is on".
        (6, 0x0DF, 0x020, Err(PoweredDown), Err(PoweredDown)),
    ] {
        assert_eq!(passes(&board, &mut fabric), (true, true));
        fabric.i2c.write(0x1A, &u16::to_be_bytes(register << 9 | wrong)).unwrap();
        assert_eq!(passes(&board, &mut fabric), (recording.is_ok(), playing.is_ok()));
        let chip = board.audio_chip();
        assert_eq!((chip.recording(), chip.playing()), (recording, playing), "{register} {wrong}");
        drop(chip);
        fabric.i2c.write(0x1A, &u16::to_be_bytes(register << 9 | right)).unwrap();
    }
    Ssm2603(&mut fabric.i2c).set_input(LINE.input).unwrap();
    fabric.unmute.set_low().unwrap();
    assert_eq!(passes(&board, &mut fabric), (false, false));
    assert_eq!(board.audio_chip().playing(), Err(MutePin));
}

#[test]
fn each_broken_wire_silences_its_direction() {
    let (board, mut fabric) = power_on(Setup::default());
    start(&board, &mut fabric, MICROPHONE);
    for (wire, expected) in [
        (Wire::Recdat, (false, true)),
        (Wire::Pblrc, (true, false)),
        (Wire::Reclrc, (false, true)),
        (Wire::Mclk, (false, false)),
    ] {
        board.audio_chip().cut(wire);
        assert_eq!(passes(&board, &mut fabric), expected, "{wire:?}");
    }
}

#[test]
fn a_chip_whose_set_up_does_not_land_is_silent_and_the_driver_says_so() {
    let (board, mut fabric) = power_on(Setup::default());
    // The write byte in place of the address.
    assert_eq!(fabric.i2c.write(0x34, &[0x12, 0x01]), Err(I2cError::Address));
    assert_eq!(fabric.i2c.write(0x1A, &[0x0A, 0x00, 0x00]), Err(I2cError::Data));
    board.audio_chip().cut(Wire::I2c);
    let result = Ssm2603(&mut fabric.i2c).start(MICROPHONE, &mut board.clone());
    assert_eq!(result, Err(I2cError::Address));
    fabric.unmute.set_high().unwrap();
    fabric.audio.start(SampleRate::Khz48, Channel::Both);
    assert_eq!(passes(&board, &mut fabric), (false, false));
}

/// Loses the first writes.
struct Late<I>(I, usize);

impl<I: ErrorType> ErrorType for Late<I> {
    type Error = I::Error;
}

impl<I: I2c> I2c for Late<I> {
    fn transaction(&mut self, address: u8, steps: &mut [Operation<'_>]) -> Result<(), I::Error> {
        let Some(left) = self.1.checked_sub(1) else { return self.0.transaction(address, steps) };
        self.1 = left;
        Ok(())
    }
}

struct Hasty;

impl DelayNs for Hasty {
    fn delay_ns(&mut self, _ns: u32) {}
}

#[test]
fn a_cold_chip_needs_its_priming_and_its_wait() {
    let (board, mut fabric) = power_on(Setup::default());
    fabric.unmute.set_high().unwrap();
    fabric.audio.start(SampleRate::Khz48, Channel::Both);
    Ssm2603(Late(&mut fabric.i2c, 2)).start(MICROPHONE, &mut Hasty).unwrap();
    assert_eq!(passes(&board, &mut fabric), (false, false));
    assert_eq!(board.audio_chip().recording(), Err(Silence::ActivatedEarly));
    // A correct start cures the haste, but not the missed priming.
    start(&board, &mut fabric, MICROPHONE);
    assert_eq!(passes(&board, &mut fabric), (true, false));
    assert_eq!(board.audio_chip().playing(), Err(Silence::Distorted));
}

#[test]
fn sound_returns_after_a_reset_while_the_chip_holds_sda() {
    let (board, mut fabric) = power_on(Setup::default());
    start(&board, &mut fabric, MICROPHONE);
    fabric.audio.write(&noise(27, 500));
    board.write(reg::I2C, reg::I2C_START.mask());
    run_for(&board, 20);
    board.write(reg::I2C, reg::I2C_DATA.place(0x34) | reg::I2C_NACK.mask());
    run_for(&board, 87);
    board.reset();
    start(&board, &mut fabric, AudioSettings { rate: SampleRate::Khz16, ..MICROPHONE });
    assert_eq!(fabric.audio.status().queued, 0);
    assert_eq!(passes(&board, &mut fabric), (true, true));
}
