//! Calls between the two boards.

use std::time::Duration;

use anyhow::{Result, bail, ensure};
use gaussip_mac::Frame;
use gaussip_sim::air::Loss;
use serde_json::Value;

use crate::Parts;
use crate::guest::INSTRUCTIONS_PER_COUNT;
use crate::rig::{NAMES, Rig};
use crate::sound::{Heard, converse};

/// A fifth of a 650 MHz processor, at one instruction a cycle.
const TICK_INSTRUCTIONS: u64 = 1_300_000;

pub(super) const BUTTON_CALL: u8 = 1;
const BUTTON_QUIETER: u8 = 4;
const SWITCH_MUTE: u8 = 1;
/// Link, sealed and microphone, and no fault.
const LEDS_IN_CALL: u8 = 0b0111;

/// The first payload bytes of sealed and of plaintext DATA.
const SEALED: std::ops::Range<u8> = 0x20..0x28;
const PLAINTEXT: std::ops::Range<u8> = 0x28..0x30;

/// Bursts of this length outlast the copies, so frames are concealed too.
const LOSS_PERCENT: f64 = 30.0;
const MEAN_BURST: f64 = 3.0;

const CONNECT_LIMIT: Duration = Duration::from_secs(2);

/// From blank flash, through `board setup` and a power cut, to speech both ways: across a change of
/// keys, and then in loss.
pub(super) fn first_call(parts: &Parts) -> Result<()> {
    let mut rig = Rig::power_on(parts)?;
    // The self-test expects the hiss that any real input has.
    let mut random = fastrand::Rng::with_seed(1);
    let hiss: Vec<i16> = (0..1 << 20).map(|_| random.i16(-2..=2)).collect();
    (0..2).for_each(|index| rig.board(index).audio_chip().feed_microphone(&hiss));
    rig.gaussip("board setup A B")?.succeeded()?;
    rig.on_both("set --input line --volume 0")?;
    let fingerprint = rig.status(0)?["fingerprint"].clone();
    drop(rig);

    println!("The power goes off and on.");
    let mut rig = Rig::power_on(parts)?;
    for (index, name) in NAMES.into_iter().enumerate() {
        let kept = rig.status(index)?["fingerprint"].clone();
        ensure!(kept.is_string() && kept == fingerprint, "{name} lost its pairing");
    }
    let capture = rig.spawn("board capture call.pcapng --count 100 --port B")?;
    rig.run_until("the capture", CONNECT_LIMIT, |_| Ok(!capture.output()?[1].is_empty()))?;

    println!("A's call button is pressed.");
    rig.press(0, BUTTON_CALL)?;
    await_call(&mut rig)?;
    // Both do public-key work, and A writes its flash and its audio chip, while the speech runs.
    rig.gaussip("board rekey --port A")?.succeeded()?;
    let setting = rig.spawn("board set --power -3 --port A")?;
    let heard = converse(&mut rig, parts, 16_000)?;
    rig.finish(setting)?.succeeded()?;
    rig.finish(capture)?.succeeded()?;
    await_rekey(&mut rig)?;
    check_ticks(&mut rig, TICK_INSTRUCTIONS)?;
    check_whole(&mut rig)?;
    heard.iter().try_for_each(|heard| check_sound(heard, 15.0, 42))?;

    println!("The air loses {LOSS_PERCENT} % of the frames.");
    rig.lose(Loss::bursts(LOSS_PERCENT / 100.0, MEAN_BURST, 1)?);
    for _ in 0..2 {
        converse(&mut rig, parts, 16_000)?;
    }
    for index in 0..2 {
        let call = &rig.status(index)?["call"];
        ensure!(call["recovered"] != 0 && call["concealed"] != 0, "no loss was mended: {call}");
    }
    check_ticks(&mut rig, TICK_INSTRUCTIONS)?;

    let count = |kind: &std::ops::Range<u8>| {
        let frames = rig.frames.borrow();
        let payloads = frames.iter().filter_map(|frame| Frame::new_checked(frame).ok());
        payloads
            .filter(|frame| frame.payload().first().is_some_and(|byte| kind.contains(byte)))
            .count()
    };
    ensure!(count(&SEALED) > 100 && count(&PLAINTEXT) == 0, "the packets were not sealed");
    let capture = rig.gaussip("inspect call.pcapng --json")?.json()?;
    ensure!(capture["frames"] == 100 && capture["bad_fcs"] == 0, "the capture is wrong: {capture}");
    Ok(())
}

/// Mute, volume and hanging up.
pub(super) fn panel(parts: &Parts) -> Result<()> {
    let mut rig = paired(parts, "")?;
    rig.board(0).set_panel(0, SWITCH_MUTE);
    rig.gaussip("board call --port B")?.succeeded()?;
    let [at_a, at_b] = converse(&mut rig, parts, 16_000)?;
    check_sound(&at_a, 15.0, 42)?;
    ensure!(at_b.peak == 0 && rig.board(0).leds() == 0b0011, "A is not mute");

    rig.press(1, BUTTON_QUIETER)?;
    ensure!(rig.status(1)?["settings"]["volume_db"] == -3, "the volume button did nothing");
    rig.gaussip("board selftest bus --port A")?.failed_with("in use")?;
    rig.press(0, BUTTON_CALL)?;
    rig.run_until("the hang-up", CONNECT_LIMIT, |rig| Ok(rig.board(1).leds() & 0b0110 == 0))?;
    rig.gaussip("board log --port B")?.printed("the peer hung up")?;

    rig.gaussip("board forget --port B")?.succeeded()?;
    rig.press(0, BUTTON_CALL)?;
    rig.gaussip("board set --volume -6 --port A")?.succeeded()?;
    ensure!(rig.status(0)?["state"] == "calling", "a change of volume stopped the dialling");
    Ok(())
}

/// The listener is set for speech, and follows the caller to 48 kHz.
pub(super) fn music(parts: &Parts) -> Result<()> {
    let mut rig = paired(parts, "--profile music")?;
    rig.press(0, BUTTON_CALL)?;
    await_call(&mut rig)?;
    converse(&mut rig, parts, 48_000)?.iter().try_for_each(|heard| check_sound(heard, 25.0, 46))?;
    check_whole(&mut rig)?;
    check_ticks(&mut rig, TICK_INSTRUCTIONS)
}

/// The published network, one way. Its narrow Gaussians give the clip 2.6 dB in a file too.
pub(super) fn classic(parts: &Parts) -> Result<()> {
    let mut rig = paired(parts, "--profile classic")?;
    rig.gaussip("board call --port A")?.succeeded()?;
    rig.run_for(Duration::from_millis(100))?;
    let [at_a, at_b] = converse(&mut rig, parts, 48_000)?;
    ensure!(at_a.peak == 0, "sound came back on a one-way call");
    check_sound(&at_b, 2.5, 42)?;
    check_whole(&mut rig)?;
    check_ticks(&mut rig, TICK_INSTRUCTIONS)
}

/// A caller that panics comes back, calls by itself, and is heard again.
pub(super) fn restart(parts: &Parts) -> Result<()> {
    let mut rig = paired(parts, "--call-at-start on")?;
    for by in ["restart", "restart --by panic"] {
        let starts = rig.guests[0].starts;
        rig.gaussip(&format!("board {by} --port A"))?.succeeded()?;
        rig.await_restart(0, starts)?;
        await_call(&mut rig)?;
    }
    converse(&mut rig, parts, 16_000)?.iter().try_for_each(|heard| check_sound(heard, 15.0, 42))?;
    rig.gaussip("board log --port A")?.printed("the console asked for it")
}

/// Two boards that are paired and take the line jack. A also gets `options`.
pub(super) fn paired<'a>(parts: &'a Parts, options: &str) -> Result<Rig<'a>> {
    let mut rig = Rig::power_on(parts)?;
    rig.on_both("provision")?;
    rig.gaussip("board pair --port A --with B")?.succeeded()?;
    rig.on_both("set --input line --volume 0")?;
    rig.gaussip(&format!("board set --port A {options}"))?.succeeded()?;
    // A board starts afresh with new settings, and a button that is down by then does nothing.
    rig.run_for(Duration::from_millis(25))?;
    Ok(rig)
}

/// Waits until both boards' LEDs show a sealed call, and their first packets have passed.
pub(super) fn await_call(rig: &mut Rig) -> Result<()> {
    let lit = |rig: &Rig| Ok((0..2).all(|index| rig.board(index).leds() == LEDS_IN_CALL));
    if let Err(error) = rig.run_until("the LEDs to show a call", CONNECT_LIMIT, lit) {
        rig.on_both("log")?;
        rig.on_both("status")?;
        return Err(error);
    }
    rig.guests.iter_mut().for_each(|guest| guest.most_on_bus = Duration::ZERO);
    rig.run_for(Duration::from_millis(50))
}

/// Waits until both boards have changed their keys.
fn await_rekey(rig: &mut Rig) -> Result<()> {
    let deadline = rig.now() + CONNECT_LIMIT;
    for index in 0..2 {
        while rig.status(index)?["call"]["rekeys"] != 1 {
            ensure!(rig.now() < deadline, "the keys did not change");
            rig.run_for(Duration::from_millis(50))?;
        }
    }
    Ok(())
}

fn check_sound(heard: &Heard, least_snr_db: f64, most_delay_ms: u64) -> Result<()> {
    ensure!(heard.snr_db >= least_snr_db, "the sound is under {least_snr_db} dB");
    ensure!(
        heard.delay <= Duration::from_millis(most_delay_ms),
        "the delay is over {most_delay_ms} ms"
    );
    Ok(())
}

/// Prints what each board needed, and requires that no tick was missed or took over `budget`.
fn check_ticks(rig: &mut Rig, budget: u64) -> Result<()> {
    let statuses = [rig.status(0)?, rig.status(1)?];
    let worst = |status: &Value| {
        let counts = status["usage"]["worst_tick_counts"].as_u64().unwrap_or(u64::MAX);
        counts.saturating_mul(INSTRUCTIONS_PER_COUNT)
    };
    for ((name, status), guest) in NAMES.iter().zip(&statuses).zip(&rig.guests) {
        println!(
            "{name}: worst tick {} instructions, and {} µs on the bus; stack {} bytes",
            worst(status),
            guest.most_on_bus.as_micros(),
            status["usage"]["stack_bytes"]
        );
    }
    statuses.iter().try_for_each(|status| {
        require_none(status, &["/call/audio_gaps", "/radio/missed_slots", "/radio/restarts"])?;
        ensure!(worst(status) < budget, "a tick is not under {budget} instructions: {status}");
        Ok(())
    })
}

/// Requires that every packet so far has come, and in time.
pub(super) fn check_whole(rig: &mut Rig) -> Result<()> {
    (0..2).try_for_each(|index| {
        let status = rig.status(index)?;
        ensure!(status["call"]["received"] != 0, "no packet came: {status}");
        require_none(&status, &["/call/lost", "/call/concealed"])
    })
}

fn require_none(status: &Value, counters: &[&str]) -> Result<()> {
    let is_zero = |counter: &str| status.pointer(counter).is_some_and(|count| count == 0);
    let found = counters.iter().find(|counter| !is_zero(counter));
    found.map_or(Ok(()), |counter| bail!("{counter} is not zero: {status}"))
}
