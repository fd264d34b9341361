//! Scores decoded sound with `judge.py`.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use anyhow::{Context, Result};
use gaussip_rbf::Profile;

use crate::clips::Clip;

/// A Python process that stays for all clips, since its measures are slow to load.
pub(crate) struct Judge {
    profile: Profile,
    python: Child,
    scores: BufReader<ChildStdout>,
}

impl Judge {
    /// Runs `$GAUSSIP_PYTHON`, or else `python3`.
    pub(crate) fn start(profile: Profile) -> Result<Self> {
        let program = std::env::var_os("GAUSSIP_PYTHON").unwrap_or("python3".into());
        let mut python = Command::new(&program)
            .args(["-c", include_str!("../judge.py")])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .with_context(|| {
                format!("cannot run {}; use `cargo xtask bench`", program.display())
            })?;
        let scores = BufReader::new(python.stdout.take().expect("it is piped"));
        Ok(Self { profile, python, scores })
    }

    /// The name of the measure.
    pub(crate) fn measure(&self) -> &'static str {
        if self.profile == Profile::Speech { "Wideband PESQ" } else { "ViSQOL" }
    }

    pub(crate) fn score(&mut self, clip: &Clip, heard: &[i16]) -> Result<f64> {
        self.ask(&clip.samples, heard).ok().with_context(|| {
            format!(
                "cannot score {}; use `cargo xtask bench`, on clips of 3 to 30 seconds of sound",
                clip.path.display()
            )
        })
    }

    fn ask(&mut self, original: &[i16], heard: &[i16]) -> Result<f64> {
        assert_eq!(original.len(), heard.len());
        let mut request = format!("{} {}\n", self.profile.rate_hz(), heard.len()).into_bytes();
        request.extend(original.iter().chain(heard).flat_map(|sample| sample.to_le_bytes()));
        self.python.stdin.as_ref().expect("it is piped").write_all(&request)?;
        let mut answer = String::new();
        self.scores.read_line(&mut answer)?;
        Ok(answer.trim().parse()?)
    }
}

impl Drop for Judge {
    /// Waiting closes the script's input, which ends it.
    fn drop(&mut self) {
        let _ = self.python.wait();
    }
}
