//! `gaussip devices`.

use std::f32::consts::TAU;
use std::fmt;
use std::thread;
use std::time::Duration;

use anyhow::{Result, ensure};
use gaussip::args::Json;
use gaussip::audio::{peak_dbfs, to_i16};
use gaussip::sound::{Direction, Listing, Microphone, ONLY_ZEROS, Speaker, SystemDevice};
use gaussip::terminal::printable;
use gaussip::{clock, note};
use gaussip_mac::TICK;
use gaussip_rbf::Profile;
use serde::Serialize;

const TEST_PROFILE: Profile = Profile::Speech;
const TONE_HZ: f32 = 440.0;
const TONE_LEVEL: f32 = 0.1;
const TONE_TICKS: u32 = 100;
const TEST_TICKS: u32 = 400;

/// List microphones and speakers, or try them
#[derive(clap::Args)]
#[command(after_help = "Examples:
  gaussip devices
  gaussip devices --test --input device:USB")]
pub(crate) struct Args {
    /// Play a tone, and measure the microphone for four seconds
    #[arg(long)]
    test: bool,

    /// The microphone to test, in place of the default
    #[arg(long, value_name = "device:NAME", requires = "test")]
    input: Option<String>,

    /// The speaker to test, in place of the default
    #[arg(long, value_name = "device:NAME", requires = "test")]
    output: Option<String>,

    #[command(flatten)]
    json: Json,
}

#[derive(Serialize)]
struct Devices {
    inputs: Vec<Listing>,
    outputs: Vec<Listing>,
}

#[derive(Serialize)]
struct TestResult {
    microphone_peak_dbfs: f32,
    microphone_latency_ms: u128,
    speaker_latency_ms: u128,
    xruns: u32,
}

pub(crate) fn run(args: Args) -> Result<()> {
    if args.test {
        return args.json.print(&test(&args)?);
    }
    args.json
        .print(&Devices { inputs: Direction::Input.list()?, outputs: Direction::Output.list()? })
}

/// Runs both devices as a call does.
fn test(args: &Args) -> Result<TestResult> {
    let device = |direction, name: &Option<String>| {
        let name = name.as_deref().map(|name| name.strip_prefix("device:").unwrap_or(name));
        Box::new(SystemDevice::new(direction, name))
    };
    let rate_hz = TEST_PROFILE.rate_hz();
    let mut speaker =
        Speaker::open(device(Direction::Output, &args.output), rate_hz, clock::now())?;
    let mut microphone =
        Microphone::open(device(Direction::Input, &args.input), rate_hz, clock::now())?;
    note!("Playing a tone. Say something.");

    let (start, mut peak) = (clock::now(), 0);
    let mut frame = [0; TEST_PROFILE.frame_samples()];
    for tick in 0..TEST_TICKS {
        let due = start + TICK * tick;
        thread::sleep(due.saturating_sub(clock::now()));
        speaker.put(clock::now(), due, &tone(tick))?;
        microphone.take(clock::now(), due, &mut frame)?;
        peak = frame.iter().fold(peak, |peak, sample| sample.unsigned_abs().max(peak));
    }
    ensure!(peak > 0, ONLY_ZEROS);
    let (heard, played) = (microphone.report(), speaker.report());
    Ok(TestResult {
        microphone_peak_dbfs: peak_dbfs(peak),
        microphone_latency_ms: heard.latency.as_millis(),
        speaker_latency_ms: played.latency.as_millis(),
        xruns: heard.xruns + played.xruns,
    })
}

/// One frame of a tone that swells and fades, and of the silence after it.
fn tone(tick: u32) -> [i16; TEST_PROFILE.frame_samples()] {
    let length: Duration = TICK * TONE_TICKS;
    std::array::from_fn(|index| {
        let time = (TICK * tick).as_secs_f32() + index as f32 / TEST_PROFILE.rate_hz() as f32;
        let swell = (TAU / 2.0 * (time / length.as_secs_f32()).min(1.0)).sin();
        to_i16(TONE_LEVEL * swell * (TAU * TONE_HZ * time).sin())
    })
}

impl fmt::Display for Devices {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (heading, listings) in [("Microphones", &self.inputs), ("Speakers", &self.outputs)] {
            writeln!(f, "{heading}:{}", if listings.is_empty() { " none" } else { "" })?;
            let width = listings.iter().map(|listing| listing.name.len()).max().unwrap_or(0);
            for Listing { name, description, is_default, rate_hz, channels } in listings {
                let mark = if *is_default { '*' } else { ' ' };
                let (name, description) = (printable(name), printable(description));
                writeln!(
                    f,
                    "{mark} device:{name:width$}  {rate_hz:6} Hz {channels:2} ch  {description}"
                )?;
            }
        }
        Ok(())
    }
}

impl fmt::Display for TestResult {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { microphone_peak_dbfs: peak, microphone_latency_ms, speaker_latency_ms, xruns } =
            self;
        writeln!(f, "Microphone: peak {peak:.0} dBFS, {microphone_latency_ms} ms of latency")?;
        writeln!(f, "Speaker: {speaker_latency_ms} ms of latency")?;
        writeln!(f, "Overruns and underruns: {xruns}")
    }
}
