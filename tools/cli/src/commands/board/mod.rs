//! `gaussip board`.

mod capture;
mod log;
mod pair;
mod self_test;
mod set;
mod status;

use std::thread::sleep;
use std::time::Duration;

use anyhow::{Result, ensure};
use gaussip::args::{Json, WrongCall, within};
use gaussip::keys::system_rng;
use gaussip::note;
use gaussip::serial::{self, Board, USUAL_TIMEOUT};
use gaussip_console::{Fault, LinkState, Request, Restart, Seed, Status};

/// How often a board is asked whether something has finished.
const POLL_PERIOD: Duration = Duration::from_millis(100);

/// How long a board may try to reach its peer: its own ten seconds, and a margin.
const DIAL_LIMIT_MS: u64 = 11_000;

/// Set up, test and watch a Zybo board over its USB serial port
#[derive(clap::Args)]
#[command(after_help = "Examples:
  gaussip board list                                Find the boards on USB
  gaussip board setup /dev/ttyUSB1 /dev/ttyUSB3     Make two new boards ready for a call
  gaussip board set --input line --volume -6        Change settings
  gaussip board capture call.pcapng                 Record the frames of a call")]
pub(crate) struct Args {
    #[command(subcommand)]
    task: Task,

    #[command(flatten)]
    connection: Connection,
}

#[derive(clap::Args)]
struct Connection {
    /// The board's serial port [default: that of the only board on USB]
    #[arg(long, global = true, env = "GAUSSIP_PORT")]
    port: Option<String>,

    /// Seconds to wait for each answer
    #[arg(long, global = true, value_name = "SECONDS", default_value_t = USUAL_TIMEOUT.as_secs_f64(),
        value_parser = within(0.1..=3_600.0, "seconds"))]
    timeout: f64,
}

#[derive(clap::Subcommand)]
enum Task {
    /// List the boards on USB
    List(Json),
    /// Provision, pair and test two boards at once
    Setup(Setup),
    /// Give the board a random seed of its own, which it needs to make keys
    Provision,
    Pair(pair::Args),
    /// Show what the board is doing, and what is wrong with it
    Status(Json),
    Set(set::Args),
    #[command(name = "selftest")]
    SelfTest(self_test::Args),
    /// Call the board's peer, as its call button does
    Call,
    /// End the board's call
    HangUp,
    /// Change the keys of the call that the board made, as it does every two minutes
    Rekey,
    Capture(capture::Args),
    Log(log::Args),
    /// Erase the board's pairing
    Forget,
    /// Restart the board
    Restart {
        /// Fail on purpose, to see that the board recovers and says why
        #[arg(long, value_enum, value_name = "FAILURE")]
        by: Option<Failure>,
    },
}

#[derive(clap::Args)]
struct Setup {
    /// One board's serial port
    port_a: String,
    /// The other's
    port_b: String,
    /// Replace a pairing that either has with some other device
    #[arg(long)]
    force: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Failure {
    /// At once
    Panic,
    /// The watchdog bites after 8 s
    Hang,
}

pub(crate) fn run(Args { task, connection }: Args) -> Result<()> {
    let open = || connection.open();
    match task {
        Task::List(json) => status::list(&connection, json),
        Task::Setup(args) => setup(&connection, &args),
        Task::Provision => provision(&mut open()?),
        Task::Pair(args) => pair::run(&connection, args),
        Task::Status(json) => status::show(&mut open()?, json),
        Task::Set(args) => set::run(&mut open()?, &args),
        Task::SelfTest(args) => self_test::run(&mut open()?, &args),
        Task::Call => call(&mut open()?, false).map(|_| note!("Connected.")),
        Task::HangUp => hang_up(&mut open()?).map(drop),
        Task::Rekey => open()?.request(Request::Rekey).map(drop),
        Task::Capture(args) => capture::run(&mut open()?, &args),
        Task::Log(args) => log::run(&mut open()?, &args),
        Task::Forget => open()?.request(Request::Forget).map(|_| note!("The pairing is erased.")),
        Task::Restart { by } => {
            let how = by.map_or(Restart::Clean, |failure| match failure {
                Failure::Panic => Restart::Panic,
                Failure::Hang => Restart::Hang,
            });
            // A board that restarts forgets the request, and would obey a repeat of it too.
            let mut board = open()?;
            board.status()?;
            board.post(Request::Restart(how))
        }
    }
}

impl Connection {
    fn open(&self) -> Result<Board> {
        self.open_at(&self.port.clone().map_or_else(serial::only_port, Ok)?)
    }

    fn open_at(&self, port: &str) -> Result<Board> {
        Board::open(port, Duration::from_secs_f64(self.timeout))
    }

    /// Opens a second board beside `first`.
    fn open_other(&self, first: &Board, port: &str) -> Result<Board> {
        let [here, there] =
            [first.port(), port].map(|name| std::fs::canonicalize(name).unwrap_or(name.into()));
        ensure!(here != there, WrongCall("a board cannot pair with itself; name two ports".into()));
        self.open_at(port)
    }
}

fn provision(board: &mut Board) -> Result<()> {
    board.request(Request::Provision(Seed(system_rng()?.bytes())))?;
    note!("{}: provisioned.", board.port());
    Ok(())
}

fn setup(connection: &Connection, args: &Setup) -> Result<()> {
    let first = connection.open_at(&args.port_a)?;
    let second = connection.open_other(&first, &args.port_b)?;
    let mut boards = [first, second];
    let mut pairings = Vec::new();
    for board in &mut boards {
        let faults = board.status()?.faults;
        if faults.iter().any(|fault| matches!(fault, Fault::Unprovisioned | Fault::Cloned)) {
            provision(board)?;
        }
        pairings.push(board.status()?.pairing);
    }
    if pairings[0].is_none() || pairings[0] != pairings[1] {
        pair::by_cable(&mut boards, args.force)?;
    }
    self_test::run_on_pair(&mut boards)?;
    note!("Both boards are ready. Press BTN0 on either to call the other.");
    Ok(())
}

/// Has the board call its peer, and waits until packets flow.
fn call(board: &mut Board, probe: bool) -> Result<Status> {
    board.request(Request::Call { probe })?;
    let limit_ms = board.status()?.uptime_ms + DIAL_LIMIT_MS;
    let status = wait_until(board, |status| {
        status.state != LinkState::Calling || status.uptime_ms > limit_ms
    })?;
    let why = status.faults.first().map_or(status.last_logged.to_string(), Fault::to_string);
    ensure!(
        status.state == LinkState::Connected,
        "{}: no call ({why}); check that the peer is on, in range, and has the same --channel \
         and --plaintext",
        board.port()
    );
    Ok(status)
}

fn hang_up(board: &mut Board) -> Result<Status> {
    board.request(Request::HangUp)?;
    wait_until(board, |status| matches!(status.state, LinkState::Listening | LinkState::Stopped))
}

fn wait_until(board: &mut Board, mut is_done: impl FnMut(&Status) -> bool) -> Result<Status> {
    loop {
        let status = board.status()?;
        if is_done(&status) {
            return Ok(status);
        }
        sleep(POLL_PERIOD);
    }
}
