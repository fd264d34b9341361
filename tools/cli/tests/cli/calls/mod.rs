//! `call`, `listen` and `ping`, as real processes on loopback.

mod files;
mod network;
#[cfg(target_os = "linux")]
mod pulse;
mod python_peer;
#[cfg(unix)]
mod radio;
#[cfg(target_os = "linux")]
mod terminal;

use std::fs::{self, File};
use std::net::SocketAddr;
use std::process::{Child, Command};
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use serde_json::Value;

use crate::support::{Scratch, snr_db, wait_until};

const RATE_HZ: u32 = 16_000;

/// A folder with the paired homes `alice`, who calls, and `bob`, who listens.
fn paired() -> Scratch {
    let scratch = Scratch::new();
    scratch.succeeds("pair --local alice bob");
    scratch
}

/// Writes a sound of `seconds` and one odd sample, in which no stretch repeats.
fn write_sound(scratch: &Scratch, name: &str, seconds: f64) -> Vec<i16> {
    let pitch = 200.0 + f64::from(name.as_bytes()[0]);
    let level = |t: f64| 10_000.0 * (std::f64::consts::TAU * (pitch + 30.0 * t) * t).sin();
    let samples = 0..=(seconds * f64::from(RATE_HZ)) as u32;
    let sound: Vec<i16> =
        samples.map(|i| level(f64::from(i) / f64::from(RATE_HZ)) as i16).collect();
    scratch.write_wav(name, RATE_HZ, &sound);
    sound
}

/// Checks that the recording `name` is all of `spoken`, aligned and with nothing concealed.
#[track_caller]
fn assert_heard(scratch: &Scratch, name: &str, spoken: &[i16]) {
    let heard = scratch.read_wav(name, RATE_HZ);
    assert_eq!(heard.len(), spoken.len());
    assert!(snr_db(spoken, &heard) > 30.0, "{name}: {} dB", snr_db(spoken, &heard));
}

/// Waits until the live recording `name` holds `seconds` of sound.
#[track_caller]
fn wait_for_sound(scratch: &Scratch, name: &str, seconds: f64) {
    let bytes = (2.0 * seconds * f64::from(RATE_HZ)) as u64;
    wait_until("there is sound", || {
        fs::metadata(scratch.path(name)).is_ok_and(|f| f.len() > bytes)
    });
}

/// A program in the background, with what it prints in files. Dropping it kills it.
struct Running<'a> {
    child: Child,
    scratch: &'a Scratch,
    name: String,
}

impl<'a> Running<'a> {
    fn start(scratch: &'a Scratch, mut command: Command) -> Self {
        static COUNT: AtomicU32 = AtomicU32::new(0);
        let name = COUNT.fetch_add(1, Relaxed).to_string();
        let log = |kind| File::create(scratch.path(&format!("{name}.{kind}"))).unwrap();
        let child = command.stdout(log("out")).stderr(log("err")).spawn().unwrap();
        Self { child, scratch, name }
    }

    fn call(scratch: &'a Scratch, address: SocketAddr, arguments: &str) -> Self {
        Self::start(scratch, call_command(scratch, address, arguments))
    }

    fn listen(scratch: &'a Scratch, arguments: &str) -> (Self, SocketAddr) {
        Self::listening(scratch, listen_command(scratch, "127.0.0.1:0", arguments))
    }

    fn listening(scratch: &'a Scratch, command: Command) -> (Self, SocketAddr) {
        let running = Self::start(scratch, command);
        running.wait_for("\n");
        let address = listening_address(&running.stderr());
        (running, address)
    }

    fn stdout(&self) -> Vec<u8> {
        self.scratch.read(&format!("{}.out", self.name))
    }

    fn stderr(&self) -> String {
        String::from_utf8(self.scratch.read(&format!("{}.err", self.name))).unwrap()
    }

    #[track_caller]
    fn wait_for(&self, message: &str) {
        wait_until(message, || self.stderr().contains(message));
    }

    /// Waits for the program to exit with `code`.
    #[track_caller]
    fn exits_with(&mut self, code: i32) {
        wait_until("the program ends", || self.child.try_wait().unwrap().is_some());
        assert_eq!(self.child.wait().unwrap().code(), Some(code), "{}", self.stderr());
    }

    /// Waits for the program to succeed, and returns its summary.
    #[track_caller]
    fn summary(&mut self) -> Value {
        self.exits_with(0);
        serde_json::from_slice(&self.stdout()).unwrap()
    }

    #[track_caller]
    fn fails_with(&mut self, complaint: &str) {
        self.exits_with(1);
        let stderr = self.stderr();
        assert!(stderr.lines().last().unwrap().contains(complaint), "{stderr}");
    }
}

impl Drop for Running<'_> {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

fn call_command(scratch: &Scratch, address: SocketAddr, arguments: &str) -> Command {
    scratch.command(&format!("call {address} --home alice --json {arguments}"))
}

fn listen_command(scratch: &Scratch, address: &str, arguments: &str) -> Command {
    scratch.command(&format!("listen {address} --home bob --json {arguments}"))
}

#[track_caller]
fn listening_address(printed: &str) -> SocketAddr {
    let address = printed.split_once("Listening on ").expect(printed).1;
    address.split_whitespace().next().unwrap().parse().unwrap()
}
