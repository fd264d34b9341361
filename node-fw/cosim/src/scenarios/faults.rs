//! Boards that cannot work, and say why.

use std::fs;

use anyhow::{Result, ensure};

use crate::Parts;
use crate::qemu::FLASH;
use crate::rig::Rig;

pub(super) fn are_named(parts: &Parts) -> Result<()> {
    let mut rig = Rig::with_radios(parts, [true, false])?;
    rig.gaussip("board pair --port A --with B")?.failed_with("no random seed")?;
    rig.gaussip("board selftest radio --port B")?.failed_with("no MRF24J40 answers")?;
    rig.gaussip("board status --port B")?.printed("the Pmod RF2 sits in JE")?;
    rig.gaussip("board capture keys.pcapng --keylog keys --port A")?
        .failed_with("never gives out keys")?;
    rig.gaussip("board set --plaintext on --port A")?.failed_with("never gives out keys")?;
    rig.gaussip("board set --talker loudest --port A")?.failed_with("steers no array")?;
    rig.gaussip("board provision --port A")?.succeeded()?;
    rig.gaussip("board call --port A")?.failed_with("not paired")?;
    rig.gaussip("board pair --name shed --port A")?.succeeded()?;
    rig.gaussip("board pair --name barn --port A")?.failed_with("paired already")?;
    drop(rig);

    println!("B gets a copy of A's flash.");
    fs::copy(parts.folder.join("A").join(FLASH), parts.folder.join("B").join(FLASH))?;
    let mut rig = Rig::power_on(parts)?;
    rig.gaussip("board call --port B")?.failed_with("copied from another board")?;
    rig.gaussip("board pair --listen --force --port B")?
        .failed_with("copied from another board")?;
    rig.gaussip("board provision --port B")?.succeeded()?;
    ensure!(rig.status(1)?["fingerprint"].is_null(), "the copy kept the original's pairing");

    let fingerprint = rig.status(0)?["fingerprint"].clone();
    rig.gaussip("peers")?.printed(fingerprint.as_str().unwrap_or("a fingerprint"))?;
    rig.gaussip("board forget --port A")?.succeeded()?;
    ensure!(rig.status(0)?["fingerprint"].is_null(), "the pairing was not erased");
    Ok(())
}
