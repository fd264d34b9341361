//! `gaussip board selftest`.

use std::fmt::{self, Display};

use anyhow::{Result, ensure};
use clap::ValueEnum;
use gaussip::args::Json;
use gaussip::serial::Board;
use gaussip_console::{ClientError, LinkState, Request, Stage};
use serde::Serialize;

use super::status::link_summary;
use super::{call, hang_up, wait_until};

/// Packets that a ping sends.
const PING_PACKETS: u32 = 30;

/// Test the board stage by stage, and say what each failure means
#[derive(clap::Args)]
pub(super) struct Args {
    /// Run only these [default: all, and `ping` only if the board is paired]
    #[arg(value_enum)]
    stages: Vec<Test>,

    #[command(flatten)]
    json: Json,
}

#[derive(Clone, Copy, PartialEq, Serialize, ValueEnum)]
#[serde(rename_all = "kebab-case")]
enum Test {
    /// The processor reaches the right gateware
    Bus,
    /// Samples go through the I2S port and back, inside the FPGA
    LoopBack,
    /// The audio chip takes its settings, beeps in the headphones, and records
    AudioChip,
    /// The FPGA trains and synthesises exactly as the reference does
    Trainer,
    /// The radio's registers and interrupt work
    Radio,
    /// The peer answers over the air
    Ping,
}

pub(super) fn run(board: &mut Board, args: &Args) -> Result<()> {
    let tests = match &args.stages[..] {
        [] if board.status()?.pairing.is_none() => local_tests(),
        [] => Test::value_variants(),
        chosen => chosen,
    };
    run_tests(board, tests, args.json)
}

/// Tests each board alone, and then the air between them.
pub(super) fn run_on_pair([first, second]: &mut [Board; 2]) -> Result<()> {
    run_tests(second, local_tests(), Json::default())?;
    run_tests(first, Test::value_variants(), Json::default())
}

fn local_tests() -> &'static [Test] {
    &[Test::Bus, Test::LoopBack, Test::AudioChip, Test::Trainer, Test::Radio]
}

fn run_tests(board: &mut Board, tests: &[Test], json: Json) -> Result<()> {
    let mut report = Report { port: board.port().into(), stages: Vec::new() };
    for &stage in tests {
        let (passed, detail) = match stage.run(board) {
            Ok(detail) => (true, detail),
            Err(error) => match error.downcast_ref() {
                Some(ClientError::Refused(refusal)) => (false, refusal.to_string()),
                Some(_) => return Err(error),
                None => (false, error.to_string()),
            },
        };
        report.stages.push(Outcome { stage, passed, detail });
        if !passed && stage == Test::Bus {
            break;
        }
    }
    json.print(&report)?;
    let failed = report.stages.iter().filter(|outcome| !outcome.passed).count();
    ensure!(failed == 0, "{}: {failed} of {} stages failed", report.port, report.stages.len());
    Ok(())
}

impl Test {
    fn run(self, board: &mut Board) -> Result<String> {
        let stage = match self {
            Self::Bus => Stage::Bus,
            Self::LoopBack => Stage::LoopBack,
            Self::AudioChip => Stage::AudioChip,
            Self::Trainer => Stage::Trainer,
            Self::Radio => Stage::Radio,
            Self::Ping => return ping(board),
        };
        board.request(Request::SelfTest(stage)).map(|_| String::new())
    }
}

fn ping(board: &mut Board) -> Result<String> {
    call(board, true)?;
    let status = wait_until(board, |status| {
        status.state != LinkState::Connected
            || status.call.is_none_or(|call| call.sent >= PING_PACKETS)
    })?;
    hang_up(board)?;
    let summary = status.call.as_ref().map(link_summary).unwrap_or_default();
    ensure!(
        status.state == LinkState::Connected,
        "the link broke ({summary}); bring the boards closer"
    );
    Ok(summary)
}

#[derive(Serialize)]
struct Report {
    port: String,
    stages: Vec<Outcome>,
}

#[derive(Serialize)]
struct Outcome {
    stage: Test,
    passed: bool,
    detail: String,
}

impl Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}", self.port)?;
        self.stages.iter().try_for_each(|Outcome { stage, passed, detail }| {
            let name = stage.to_possible_value().expect("no stage is hidden");
            let verdict = if *passed { "ok" } else { "FAILED" };
            writeln!(f, "{}", format!("  {:<12}{verdict:<8}{detail}", name.get_name()).trim_end())
        })
    }
}
