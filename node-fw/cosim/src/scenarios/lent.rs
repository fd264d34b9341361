//! A board as a PC's radio.

use std::time::Duration;

use anyhow::{Result, ensure};

use super::calls::BUTTON_CALL;
use crate::Parts;
use crate::rig::Rig;
use crate::sound::{compare, read_wav};

const RADIO: &str = "--radio board:A,emulated";

/// The PC surveys the channels through A, calls B through it, and hears B look for it.
pub(super) fn radio(parts: &Parts) -> Result<()> {
    let mut rig = Rig::power_on(parts)?;
    rig.gaussip("board provision --port B")?.succeeded()?;
    rig.gaussip("board pair --name shed --port B")?.succeeded()?;
    rig.gaussip("board set --input line --volume 0 --port B")?.succeeded()?;

    let survey = rig.gaussip(&format!("scan {RADIO} --duration 1 --json"))?.json()?;
    let channels = survey["channels"].as_array().map_or(0, Vec::len);
    ensure!(channels == 16 && survey["channels"][15]["readings"] != 0, "no survey: {survey}");

    let speech = read_wav(&parts.speech)?;
    std::fs::copy(&parts.speech, parts.folder.join("speech.wav"))?;
    rig.take_headphones(1);
    rig.gaussip(&format!("call shed {RADIO} --input speech.wav"))?.succeeded()?;
    let snr_db = compare(&speech, &rig.take_headphones(1), 16_000).snr_db;
    println!("B heard the PC at {snr_db:.1} dB of signal to noise");
    ensure!(snr_db >= 10.0, "the PC's speech did not come through");

    rig.run_for(Duration::from_millis(100))?;
    rig.press(1, BUTTON_CALL)?;
    rig.gaussip(&format!("sniff {RADIO} --duration 1 -o air.pcapng"))?.succeeded()?;
    let capture = rig.gaussip("inspect air.pcapng --json")?.json()?;
    ensure!(capture["frames"].as_u64() > Some(5), "B's requests were not captured: {capture}");
    rig.run_for(Duration::from_millis(20))?;
    ensure!(rig.status(0)?["state"] == "stopped", "A did not get its radio back");
    Ok(())
}
