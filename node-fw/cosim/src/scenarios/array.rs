//! Four microphones at one board, and one of two talkers at the other.

use std::time::Duration;

use anyhow::{Result, ensure};

use super::calls::{BUTTON_CALL, await_call, check_whole, paired};
use crate::Parts;
use crate::guest::INSTRUCTIONS_PER_COUNT;
use crate::sound::{between, compare, read_wav};

const STEERING_INSTRUCTIONS: u64 = 3_000_000;
const MOST_LATE_JOBS: u64 = 3;

/// The wanted talker's bearing, and the other's.
const BEARINGS_DEG: [f64; 2] = [40.0, -80.0];

/// The time that sound takes to cross 5 mm.
const RADIUS_SAMPLES: f64 = 5.0 / 343_000.0 * 16_000.0;

/// Undoes the board's shift from 24 bits to 16.
const GAIN: f64 = 16.0;

/// Times that the half-second clip is said. The array settles during all but the last.
const REPEATS: usize = 3;

pub(super) fn two_talkers(parts: &Parts) -> Result<()> {
    let parts = &Parts { cosim_firmware: parts.array_firmware.clone(), ..parts.clone() };
    let mut rig = paired(parts, &format!("--talker {}", BEARINGS_DEG[0]))?;
    rig.press(0, BUTTON_CALL)?;
    await_call(&mut rig)?;

    let wanted: Vec<i16> = read_wav(&parts.speech)?.iter().map(|sample| sample / 2).collect();
    let other: Vec<i16> = wanted.iter().rev().copied().collect();
    let room = record([&wanted.repeat(REPEATS), &other.repeat(REPEATS)]);
    let clip = Duration::from_secs(wanted.len() as u64) / 16_000;
    rig.board(0).feed_array(&room);
    rig.run_for(clip * (REPEATS as u32 - 1))?;
    rig.take_headphones(1);
    rig.run_for(clip + Duration::from_millis(70))?;

    let heard = compare(&wanted, &rig.take_headphones(1), 16_000);
    let status = rig.status(0)?;
    let counts = status["usage"]["worst_steering_counts"].as_u64().unwrap_or(0);
    let (instructions, bearing) = (counts * INSTRUCTIONS_PER_COUNT, &status["call"]["talker_deg"]);
    println!(
        "B heard the talker at {bearing} degrees {:.1} dB above all else, {:.1} ms later; \
         steering took at most {instructions} instructions",
        heard.snr_db,
        heard.delay.as_secs_f64() * 1e3
    );
    ensure!(heard.snr_db >= 10.0, "the talkers, who are equally loud, were not told apart");
    // This processor is slower than a Zybo's. Each job that is late buys steering 1 ms more.
    let late_jobs = status["call"]["audio_gaps"].as_u64().unwrap_or(u64::MAX);
    ensure!(late_jobs <= MOST_LATE_JOBS, "steering does not keep up: {status}");
    ensure!(heard.delay <= Duration::from_millis(57 + late_jobs), "the delay is too long");
    ensure!(bearing.as_f64().is_some_and(|found| (found - BEARINGS_DEG[0]).abs() <= 5.0));
    ensure!((1..STEERING_INSTRUCTIONS).contains(&instructions), "steering is over its budget");
    check_whole(&mut rig)
}

/// The voices as plane waves, at the microphones at +x, -x, +y and -y.
fn record(voices: [&[i16]; 2]) -> Vec<[i32; 4]> {
    let mut room = vec![[0; 4]; voices[0].len()];
    for (voice, bearing) in voices.into_iter().zip(BEARINGS_DEG) {
        let (y, x) = bearing.to_radians().sin_cos();
        for (channel, nearness) in [x, -x, y, -y].into_iter().enumerate() {
            for (all, level) in room.iter_mut().zip(between(voice, nearness * RADIUS_SAMPLES)) {
                all[channel] += (level * GAIN).round() as i32;
            }
        }
    }
    room
}
