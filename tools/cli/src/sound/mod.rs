//! Live sound: a [`Microphone`] and a [`Speaker`] that trade a node's frames with a [`Device`].
//!
//! A device's callback neither allocates nor locks. It shares only ring buffers and atomics with
//! the thread that runs the node, which also reopens a device that has failed.

mod array;
mod latency;
mod microphone;
mod rate;
#[cfg(target_os = "linux")]
mod rest;
mod speaker;
mod supervisor;
mod system;

use std::any::Any;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Error, Result, anyhow};

pub use self::array::ArrayDevice;
pub use self::microphone::Microphone;
pub use self::speaker::Speaker;
pub use self::supervisor::Health;
pub use self::system::{Direction, Listing, SystemDevice};

/// What to tell a user whose microphone [gives only zeros](Microphone::gives_only_zeros).
pub const ONLY_ZEROS: &str =
    "the microphone gives only zeros; unmute it, and allow this terminal to use it";

/// Sound hardware, seen as one channel in one direction.
pub trait Device {
    /// What to call it in messages.
    fn name(&self) -> String;

    /// Finds the hardware anew, and returns the rate at which it will run.
    fn prepare(&mut self) -> Result<u32>;

    /// Starts the hardware, which reports its faults to `health`. Dropping the result stops it.
    fn start(&mut self, callback: Callback, health: Arc<Health>) -> Result<Box<dyn Any>>;
}

/// Reads a microphone's samples, or writes a speaker's. Full scale is 1.0.
pub type Callback = Box<dyn FnMut(&mut [f32], Stamp) + Send>;

/// The times of one buffer, on the [`clock`](crate::clock).
#[derive(Clone, Copy, Debug)]
pub struct Stamp {
    /// When the callback runs.
    pub now: Duration,
    /// When the buffer's first sample was taken, or will sound.
    pub first: Duration,
}

/// How a microphone or a speaker is doing.
#[derive(Clone, Copy, Debug, Default)]
pub struct Report {
    /// The delay that the device and its buffers add.
    pub latency: Duration,
    /// Overruns and underruns of the device.
    pub xruns: u32,
    /// Times that the device failed and was opened again.
    pub reopened: u32,
}

fn cannot_open(device: &dyn Device, why: &Error) -> Error {
    anyhow!("cannot open {} ({why:#}); `gaussip devices` lists the choices", device.name())
}

fn duration_of(samples: usize, rate_hz: u32) -> Duration {
    Duration::from_nanos(samples as u64 * 1_000_000_000 / u64::from(rate_hz))
}
