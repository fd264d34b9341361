//! The self-test. Each stage has the fabric to itself.

use core::time::Duration;

use embedded_hal::delay::DelayNs;
use embedded_hal::digital::InputPin;
use gaussip_console::{Refusal, Settings, Stage};
use gaussip_driver::{Audio, Bus, Channel, Fabric, FabricNetwork, SampleRate, Ssm2603};
use gaussip_mac::{DataHeader, Radio, ShortAddress};
use gaussip_rbf::{ExactNetwork, MAX_BLOCK_SAMPLES, MAX_FRAME_SAMPLES, Network, Profile};

use crate::parts::{audio_settings, radio};

/// One period of the beep, at 48 kHz: 1 kHz.
const BEEP_PERIOD: usize = 48;
const BEEP_LEVEL: f32 = 4_000.0;
const BEEP: Duration = Duration::from_millis(150);

#[inline(never)] // Its frame is large, and must not lie under every request.
pub(crate) fn run<B: Bus + Clone>(
    stage: Stage,
    mut fabric: Fabric<B>,
    settings: &Settings,
) -> Result<(), Refusal> {
    match stage {
        Stage::Bus => check(
            fabric.panel.bus_works(),
            "a register lost what was written to it; check Vivado's timing report",
        ),
        Stage::LoopBack => loop_back(&mut fabric.audio, &mut fabric.clock),
        Stage::AudioChip => audio_chip(fabric, settings),
        Stage::Trainer => [Profile::Speech, Profile::Music]
            .into_iter()
            .try_for_each(|profile| trainer(&mut fabric.network, profile)),
        Stage::Radio => {
            let pins = [fabric.radio_reset, fabric.radio_wake];
            let mut radio = radio(fabric.spi, pins, fabric.clock.clone(), settings);
            radio.restart().and_then(|()| radio.check()).map_err(Refusal::failed)?;
            interrupt_line(radio, fabric.radio_interrupt, fabric.clock)
        }
    }
}

fn check(passed: bool, failure: &str) -> Result<(), Refusal> {
    if passed { Ok(()) } else { Err(Refusal::failed(failure)) }
}

/// Samples that exercise every bit.
fn pattern<const N: usize>() -> [i16; N] {
    core::array::from_fn(|index| ((index as u32 + 1).pow(2).wrapping_mul(0x9E37_79B9) >> 16) as i16)
}

fn loop_back(audio: &mut Audio<impl Bus>, clock: &mut impl DelayNs) -> Result<(), Refusal> {
    let sent: [i16; 96] = pattern();
    audio.start_loop_back(SampleRate::Khz48);
    audio.write(&sent);
    clock.delay_ms(3);
    let mut recorded = [0; 192];
    let count = audio.status().captured.min(recorded.len());
    audio.read(&mut recorded[..count]);
    check(count > 0, "the audio clock does not run; check that the image was made for this board")?;
    check(
        recorded.windows(sent.len()).any(|part| part == sent),
        "samples came back changed; check Vivado's timing report",
    )
}

fn audio_chip<B: Bus>(fabric: Fabric<B>, settings: &Settings) -> Result<(), Refusal> {
    let Fabric { mut audio, i2c, mut clock, .. } = fabric;
    let mut chip = Ssm2603(i2c);
    chip.set_input(audio_settings(settings).input).map_err(Refusal::failed)?;
    chip.set_rate(SampleRate::Khz48).map_err(Refusal::failed)?;
    audio.start(SampleRate::Khz48, Channel::Left);

    let step = core::f32::consts::TAU / BEEP_PERIOD as f32;
    let beep: [i16; MAX_FRAME_SAMPLES] =
        core::array::from_fn(|index| (BEEP_LEVEL * libm::sinf(step * index as f32)) as i16);
    let mut recorded = [0; MAX_FRAME_SAMPLES];
    let end = clock.now() + BEEP;
    while clock.now() < end {
        let status = audio.status();
        if status.queued <= beep.len() {
            audio.write(&beep);
        }
        if status.captured >= recorded.len() {
            audio.read(&mut recorded);
        }
        clock.delay_ms(2);
    }
    // Even an empty jack gives a real converter some noise.
    check(
        recorded.iter().any(|&sample| sample != recorded[0]),
        "the chip takes its settings but records nothing; speak during the test, and check that \
         the image was made for this board",
    )
}

fn trainer(fpga: &mut FabricNetwork<impl Bus>, profile: Profile) -> Result<(), Refusal> {
    fpga.reset(profile);
    let found = train_and_synthesise(fpga, profile);
    let expected = train_and_synthesise(&mut ExactNetwork::new(profile), profile);
    check(fpga.timeouts() == 0, "the trainer never finishes; check Vivado's timing report")?;
    check(found == expected, "the FPGA and the reference differ; check Vivado's timing report")
}

fn train_and_synthesise(
    network: &mut impl Network,
    profile: Profile,
) -> ([f32; MAX_FRAME_SAMPLES], [f32; MAX_BLOCK_SAMPLES]) {
    let (mut weights, mut block) = ([0.0; MAX_FRAME_SAMPLES], [0.0; MAX_BLOCK_SAMPLES]);
    let (count, length) = (profile.weights(), profile.block_samples());
    network.train(&pattern::<MAX_BLOCK_SAMPLES>()[..length], &mut weights[..count]);
    network.synthesise(&weights[..count], &mut block[..length]);
    (weights, block)
}

/// Sends one short frame, addressed to nobody, and expects the radio to say so on its INT pin.
fn interrupt_line(
    mut radio: impl Radio,
    mut line: impl InputPin,
    mut clock: impl DelayNs,
) -> Result<(), Refusal> {
    let nobody = ShortAddress(0xFFFE);
    let header = DataHeader { sequence: 0, destination: nobody, source: nobody };
    radio.load(&header.emit()).and_then(|()| radio.trigger()).map_err(Refusal::failed)?;
    clock.delay_ms(3);
    check(
        line.is_low().unwrap_or(false),
        "the radio's registers work, but its INT pin does not; check pin 7 of the Pmod",
    )
}
