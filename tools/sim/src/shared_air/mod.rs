//! One simulated air for several processes, joined by a Unix socket.
//!
//! [`serve`] holds the air, and a modelled chip behind the real driver for each [`Client`]. Time is
//! the air's: it stands still while any client works and never runs ahead of real time. So slots
//! hold to the microsecond however busy the machine is.

mod client;
mod server;

use std::io::{self, Read, Write};
use std::os::unix::net::UnixStream;
use std::time::Duration;

use gaussip_mac::{Channel, FrameBuffer, Reception};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

pub use self::client::Client;
pub use self::server::serve;

/// Every message is padded to this length, which holds the longest.
const MESSAGE_BYTES: usize = 192;

/// The methods of [`Radio`](gaussip_mac::Radio), and a wait.
#[derive(Serialize, Deserialize)]
enum Request {
    Restart,
    Tune(Channel),
    Load(FrameBuffer),
    Trigger,
    Poll,
    Energy,
    Check,
    /// Until the interrupt line is active, or else this time on the air's clock.
    Wait(Duration),
}

#[derive(Serialize, Deserialize)]
struct Reply {
    now: Duration,
    outcome: Outcome,
}

#[derive(Serialize, Deserialize)]
enum Outcome {
    Done,
    Failed,
    Sent,
    Received(Reception),
    Energy(i8),
    Interrupt(Duration),
}

fn send(mut stream: &UnixStream, message: &impl Serialize) -> io::Result<()> {
    let mut bytes = [0; MESSAGE_BYTES];
    postcard::to_slice(message, &mut bytes).map_err(io::Error::other)?;
    stream.write_all(&bytes)
}

fn receive<T: DeserializeOwned>(mut stream: &UnixStream) -> io::Result<T> {
    let mut bytes = [0; MESSAGE_BYTES];
    stream.read_exact(&mut bytes)?;
    postcard::from_bytes(&bytes).map_err(io::Error::other)
}
