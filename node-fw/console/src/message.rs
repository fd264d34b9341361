//! What crosses the line. Any change here needs a new [`VERSION`](crate::frame::VERSION).

use core::fmt;
use core::time::Duration;

use gaussip_crypto::Pairing;
use gaussip_mac::Traffic;
use serde::{Deserialize, Serialize};
use zeroize::ZeroizeOnDrop;

use crate::{Crash, RadioFigures, Refusal, Settings, Status, Text};

/// How long a board keeps up a capture or a loan of its radio after the last request for it.
pub const LEASE: Duration = Duration::from_secs(3);

/// From the host. A request with no `id` gets no reply.
#[derive(Serialize, Deserialize)]
pub(crate) struct Command {
    pub(crate) id: Option<u32>,
    pub(crate) request: Request,
}

/// From the board.
#[derive(Serialize, Deserialize)]
pub(crate) enum Message {
    Reply {
        id: u32,
        result: Result<Reply, Refusal>,
    },
    Event {
        number: u16,
        event: Event,
    },
    /// The answer to a frame of another version. Only its own version byte matters.
    OtherVersion,
}

/// What a host can ask of a board. The reply is [`Reply::Done`] unless another is named.
#[derive(Debug, Serialize, Deserialize)]
pub enum Request {
    /// Gives [`Reply::Status`].
    Status,
    /// Gives [`Reply::Log`]: the oldest line kept whose number is at least `from`.
    Log {
        /// A line's number.
        from: u32,
    },
    /// Gives [`Reply::Crash`].
    LastCrash,
    /// Stores a seed for the board's random generator.
    Provision(Seed),
    /// Stores settings. Levels apply at once, and the rest when no call is running.
    Configure(Settings),
    /// Stores one end of a pairing, in place of any other.
    Pair(Pairing),
    /// Begins to pair by code over the air. [`Status`] tells how it ends.
    PairByCode {
        /// The eight digits.
        code: Text,
        /// Whether this end waits for the other to find it.
        is_host: bool,
    },
    /// Erases the pairing.
    Forget,
    /// Calls the peer.
    Call {
        /// Only measures the link, and opens no microphone.
        probe: bool,
    },
    /// Ends a call, or an attempt at a call or a pairing.
    HangUp,
    /// Runs one stage of the self-test.
    SelfTest(Stage),
    /// Asks for an [`Event::Traffic`] for each frame sent and heard, for one [`LEASE`].
    Capture {
        /// Also asks for [`Event::KeyLog`], which only a debug build grants.
        keys: bool,
    },
    /// Lends the radio to the host for one [`LEASE`], or takes it back. Meanwhile the board sends
    /// [`Event::Traffic`] and [`Event::Beat`].
    LendRadio(bool),
    /// A command for the lent radio, timed on the board's clock.
    Radio {
        /// Counts up, so that the board can tell how many it missed.
        number: u16,
        /// What to do, and when.
        command: gaussip_mac::Command,
    },
    /// Restarts the board.
    Restart(Restart),
    /// Changes the keys of a call that this board made.
    Rekey,
}

/// The answer to a [`Request`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Reply {
    /// It was carried out.
    Done,
    /// The board's state.
    Status(Status),
    /// A line of the log, unless there are no more.
    Log(Option<LogLine>),
    /// The last crash, if there ever was one.
    Crash(Option<Crash>),
}

/// What a board sends unasked.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Event {
    /// Something happened on the air.
    Traffic(Traffic),
    /// The settings of the call that the next frames belong to, as a capture records them.
    Call(Text),
    /// A line of a key log.
    KeyLog(Text),
    /// The state of a lent radio, every 2 ms. One that is lost is not counted.
    Beat {
        /// The board's clock.
        now: Duration,
        /// Whether the radio answers.
        works: bool,
        /// Its counters.
        figures: RadioFigures,
    },
}

impl Event {
    /// How far it moves the numbering by which the host finds losses.
    pub(crate) fn count(&self) -> u16 {
        u16::from(!matches!(self, Self::Beat { .. }))
    }
}

/// One line of a board's log.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct LogLine {
    /// Counts from zero at each start.
    pub number: u32,
    /// Since the start.
    pub time: Duration,
    /// What happened.
    pub text: Text,
}

/// The stages of the self-test that need no peer, each resting on those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Stage {
    /// The gateware's identity, and a register that keeps what is written.
    Bus,
    /// Samples through the I2S port and back, inside the FPGA.
    LoopBack,
    /// The audio chip takes its settings, plays a beep, and delivers samples.
    AudioChip,
    /// The FPGA trains and synthesises exactly as the reference does.
    Trainer,
    /// The radio resets, and its registers keep what is written.
    Radio,
}

/// How to restart. All but the first test that a failure is caught and explained.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Restart {
    /// In good order.
    Clean,
    /// By a panic.
    Panic,
    /// By hanging until the watchdog bites.
    Hang,
}

/// 256 random bits, which are wiped on drop and never printed.
#[derive(Serialize, Deserialize, ZeroizeOnDrop)]
pub struct Seed(pub [u8; 32]);

impl fmt::Debug for Seed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("<seed>")
    }
}
