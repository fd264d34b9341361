//! A scratch folder to run the program in.

use std::fs;
use std::path::PathBuf;
use std::process::{Command, Output, Stdio};
use std::time::{Duration, Instant};

use hound::{SampleFormat, WavSpec, WavWriter};
use tempfile::TempDir;

pub(crate) struct Scratch(TempDir);

impl Scratch {
    pub(crate) fn new() -> Self {
        Self(tempfile::Builder::new().prefix("gaussip test ").tempdir().unwrap())
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// The program with `arguments`, which are split at spaces. Its home is in the folder too.
    pub(crate) fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_gaussip"));
        command.args(arguments.split_whitespace()).current_dir(self.0.path());
        command.env("GAUSSIP_HOME", self.path("home")).stdin(Stdio::null());
        command
    }

    /// Runs the program, which must succeed, and returns its standard output.
    #[track_caller]
    pub(crate) fn succeeds(&self, arguments: &str) -> String {
        let Output { status, stdout, stderr } = self.command(arguments).output().unwrap();
        assert!(status.success(), "{arguments}: {}", String::from_utf8_lossy(&stderr));
        String::from_utf8(stdout).unwrap()
    }

    /// Runs the program, which must exit with `code` and one line that contains `complaint`.
    #[track_caller]
    pub(crate) fn fails(&self, arguments: &str, code: i32, complaint: &str) {
        let Output { status, stderr, .. } = self.command(arguments).output().unwrap();
        let stderr = String::from_utf8_lossy(&stderr);
        assert_eq!(status.code(), Some(code), "{arguments}: {stderr}");
        assert!(stderr.lines().count() == 1 && stderr.contains(complaint), "{arguments}: {stderr}");
    }

    /// The names in the folder, sorted.
    pub(crate) fn names(&self) -> Vec<String> {
        let entries = fs::read_dir(self.0.path()).unwrap();
        let mut names: Vec<_> =
            entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    pub(crate) fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    /// The samples of a mono WAV file, whose rate must be `rate_hz`.
    #[track_caller]
    pub(crate) fn read_wav(&self, name: &str, rate_hz: u32) -> Vec<i16> {
        let reader = hound::WavReader::open(self.path(name)).unwrap();
        assert_eq!((reader.spec().channels, reader.spec().sample_rate), (1, rate_hz));
        reader.into_samples().map(Result::unwrap).collect()
    }

    pub(crate) fn write_wav(&self, name: &str, rate_hz: u32, samples: &[i16]) -> PathBuf {
        let spec = WavSpec {
            channels: 1,
            sample_rate: rate_hz,
            bits_per_sample: 16,
            sample_format: SampleFormat::Int,
        };
        let mut writer = WavWriter::create(self.path(name), spec).unwrap();
        samples.iter().for_each(|&sample| writer.write_sample(sample).unwrap());
        writer.finalize().unwrap();
        self.path(name)
    }
}

/// A tone that glides up from 200 Hz by 1 kHz a second, so that it matches itself at one lag only.
pub(crate) fn glide(rate_hz: u32, samples: usize) -> Vec<i16> {
    let level = |t: f64| 10_000.0 * (std::f64::consts::TAU * (200.0 + 500.0 * t) * t).sin();
    (0..samples).map(|index| level(index as f64 / f64::from(rate_hz)).round() as i16).collect()
}

/// How far the difference between two signals lies below the first.
pub(crate) fn snr_db(reference: &[i16], other: &[i16]) -> f64 {
    let pairs = || reference.iter().zip(other).map(|(&a, &b)| (f64::from(a), f64::from(b)));
    let signal: f64 = pairs().map(|(a, _)| a * a).sum();
    let noise: f64 = pairs().map(|(a, b)| (a - b).powi(2)).sum();
    10.0 * (signal / noise).log10()
}

/// Polls `condition`, with patience enough for a loaded machine.
#[track_caller]
pub(crate) fn wait_until(what: &str, mut condition: impl FnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(60);
    while !condition() {
        assert!(Instant::now() < deadline, "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}

#[cfg(unix)]
pub(crate) fn press_ctrl_c(child: &std::process::Child) {
    signal(child, rustix::process::Signal::INT);
}

#[cfg(unix)]
pub(crate) fn signal(child: &std::process::Child, signal: rustix::process::Signal) {
    rustix::process::kill_process(rustix::process::Pid::from_child(child), signal).unwrap();
}

/// The named fields of each frame in a capture, as TShark reads them, joined by tabs.
pub(crate) fn tshark(scratch: &Scratch, capture: &str, fields: &[&str]) -> Vec<String> {
    let mut command = Command::new("tshark");
    command.arg("-r").arg(scratch.path(capture)).args(["-T", "fields"]);
    command.args(fields.iter().flat_map(|field| ["-e", field]));
    let output = command.output().expect("TShark is installed");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    // From 4.2 on, TShark spells a flag out.
    let text = String::from_utf8(output.stdout).unwrap().replace("True", "1");
    text.lines().map(String::from).collect()
}
