//! One emulated Zynq.

use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, Stdio};

use anyhow::{Context, Result};

/// The flash's image, in the processor's folder. It outlasts the processor, as a chip would.
pub(crate) const FLASH: &str = "flash.bin";
const FLASH_BYTES: usize = 16 << 20;

/// A running QEMU. Dropping it cuts the power.
pub(crate) struct Qemu {
    child: Child,
    /// The pseudo-terminal of its console.
    pub(crate) port: String,
    /// QEMU takes a second to notice that a terminal was opened, so this one stays open.
    _terminal: File,
}

impl Qemu {
    /// Boots `firmware` in `folder`. An instruction takes 2^`shift` ns of the guest's time.
    pub(crate) fn start(
        firmware: &Path,
        folder: &Path,
        shift: u32,
        options: &[&str],
    ) -> Result<Self> {
        fs::create_dir_all(folder)?;
        if !folder.join(FLASH).exists() {
            fs::write(folder.join(FLASH), vec![0xFF; FLASH_BYTES])?;
        }
        let mut child = Command::new("qemu-system-arm")
            .args("-M xilinx-zynq-a9 -m 512M -display none -monitor none -nic none".split(' '))
            .args(["-serial", "null", "-serial", "pty"])
            .args(["-icount", &format!("shift={shift},sleep=off")])
            .args(["-drive", &format!("if=mtd,format=raw,index=8,file={FLASH}")])
            .args(options)
            .arg("-kernel")
            .arg(firmware)
            .current_dir(folder)
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .stderr(File::create(folder.join("qemu.log"))?)
            .spawn()
            .context("cannot run qemu-system-arm")?;

        let mut line = String::new();
        BufReader::new(child.stdout.as_mut().expect("it is piped")).read_line(&mut line)?;
        let port = line.split(' ').find(|word| word.starts_with("/dev/"));
        let port = port.context("QEMU named no terminal; see qemu.log")?.to_owned();
        Ok(Self { child, _terminal: File::open(&port)?, port })
    }
}

impl Drop for Qemu {
    fn drop(&mut self) {
        // It may have exited already.
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
