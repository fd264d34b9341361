//! Pairing by code, over the air.

use std::time::Duration;

use anyhow::{Result, ensure};

use crate::Parts;
use crate::program::Running;
use crate::rig::Rig;

pub(super) fn by_code(parts: &Parts) -> Result<()> {
    let mut rig = Rig::power_on(parts)?;
    rig.on_both("provision")?;

    let (host, code) = listen(&mut rig)?;
    let wrong = if code == "0000-0000" { "0000-0001" } else { "0000-0000" };
    rig.gaussip(&format!("board pair --code {wrong} --port B"))?.failed_with("code was wrong")?;
    rig.finish(host)?.failed_with("code was wrong")?;

    let (host, code) = listen(&mut rig)?;
    rig.gaussip(&format!("board pair --code {code} --port B"))?.succeeded()?;
    rig.finish(host)?.succeeded()?;
    let [a, b] = [rig.status(0)?, rig.status(1)?];
    ensure!(a["fingerprint"].is_string() && a["fingerprint"] == b["fingerprint"]);
    println!("Stack: {} and {} bytes", a["usage"]["stack_bytes"], b["usage"]["stack_bytes"]);
    rig.gaussip("board selftest ping --port B")?.succeeded().map(drop)
}

fn listen(rig: &mut Rig) -> Result<(Running, String)> {
    let host = rig.spawn("board pair --listen --port A")?;
    rig.run_until("a code", Duration::from_secs(2), |_| Ok(host.output()?[0].ends_with('\n')))?;
    let code = host.output()?[0].trim().to_owned();
    Ok((host, code))
}
