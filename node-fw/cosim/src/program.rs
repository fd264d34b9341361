//! Runs of the real `gaussip` program.

use std::fs::{self, File};
use std::path::PathBuf;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use anyhow::{Result, ensure};

use crate::Parts;

/// Seconds that a board may take to answer. A simulated one is slow, and its host may be busy.
const TIMEOUT: &str = "120";

/// A run that has begun. Dropping it ends it.
pub(crate) struct Running {
    child: Child,
    arguments: String,
    stdout: PathBuf,
    stderr: PathBuf,
}

/// A run that has ended.
pub(crate) struct Ended {
    arguments: String,
    status: ExitStatus,
    stdout: String,
    stderr: String,
}

impl Running {
    /// Starts the program in the scenario's folder. `arguments` are split at spaces.
    pub(crate) fn start(parts: &Parts, arguments: &str) -> Result<Self> {
        static RUNS: AtomicU32 = AtomicU32::new(0);
        let run = RUNS.fetch_add(1, Relaxed);
        let folder = parts.folder.join("output");
        fs::create_dir_all(&folder)?;
        let [stdout, stderr] = ["out", "err"].map(|kind| folder.join(format!("{run}.{kind}")));
        let mut command = Command::new(&parts.program);
        command.args(arguments.split_whitespace());
        if arguments.starts_with("board") && !arguments.contains("--timeout") {
            command.args(["--timeout", TIMEOUT]);
        }
        let child = command
            .current_dir(&parts.folder)
            .env("GAUSSIP_HOME", "home")
            .stdin(Stdio::null())
            .stdout(File::create(&stdout)?)
            .stderr(File::create(&stderr)?)
            .spawn()?;
        Ok(Self { child, arguments: arguments.into(), stdout, stderr })
    }

    pub(crate) fn has_ended(&mut self) -> Result<bool> {
        Ok(self.child.try_wait()?.is_some())
    }

    /// What it has printed so far, on standard output and then standard error.
    pub(crate) fn output(&self) -> Result<[String; 2]> {
        Ok([fs::read_to_string(&self.stdout)?, fs::read_to_string(&self.stderr)?])
    }

    pub(crate) fn wait(mut self) -> Result<Ended> {
        let status = self.child.wait()?;
        let [stdout, stderr] = self.output()?;
        if !self.arguments.contains("--json") {
            print!("$ gaussip {}\n{stdout}{stderr}", self.arguments);
        }
        Ok(Ended { arguments: std::mem::take(&mut self.arguments), status, stdout, stderr })
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        // It has usually exited already.
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

impl Ended {
    /// Its standard output, if it succeeded.
    pub(crate) fn succeeded(self) -> Result<String> {
        ensure!(self.status.success(), "`gaussip {}` failed: {}", self.arguments, self.stderr);
        Ok(self.stdout)
    }

    pub(crate) fn json(self) -> Result<serde_json::Value> {
        Ok(serde_json::from_str(&self.succeeded()?)?)
    }

    /// Requires that it succeeded, and printed `text`.
    pub(crate) fn printed(self, text: &str) -> Result<()> {
        ensure!(self.succeeded()?.contains(text), "expected to see {text:?}");
        Ok(())
    }

    /// Requires that it failed, and gave `reason`.
    pub(crate) fn failed_with(self, reason: &str) -> Result<()> {
        let gave_reason = self.stderr.contains(reason) || self.stdout.contains(reason);
        ensure!(self.status.code() == Some(1) && gave_reason, "expected a failure with {reason:?}");
        Ok(())
    }
}
