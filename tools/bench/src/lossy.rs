//! Quality through loss: whole simulated calls, beside Opus with each frame in several packets.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};
use gaussip::terminal;
use gaussip_crypto::Rng;
use gaussip_node::{Plan, Settings};
use gaussip_proto::frame_bytes;
use gaussip_rbf::Profile;
use gaussip_sim::air::Loss;
use gaussip_sim::{Losses, Scenario, Simulation};

use crate::judge::Judge;
use crate::peers::Opus;
use crate::table::Table;
use crate::{clips, codec};

const PROFILE: Profile = Profile::Speech;
const MEAN_BURST: f64 = 3.0;
/// More packets than follow a clip's last frame.
const TRAILING_PACKETS: usize = 100;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Speech clips of 3 to 30 seconds
    folder: PathBuf,

    /// From microphone to speaker, for gaussip
    #[arg(long, value_name = "MS", default_value_t = Settings::default().delay_ms)]
    delay: u8,

    /// Use this trace in place of the models: a line for each packet, `1` for lost
    #[arg(long, value_name = "FILE")]
    trace: Vec<PathBuf>,
}

pub(crate) fn run(args: &Args) -> Result<String> {
    let plan = Settings { delay_ms: args.delay, ..Settings::default() }.plan()?;
    let (clips, channels) = (clips::read(&args.folder, PROFILE)?, channels(&args.trace)?);
    let mut judge = Judge::start(PROFILE)?;
    let progress = terminal::progress("Scoring", Some((channels.len() * clips.len()) as u64));
    let mut table = Table::new(judge.measure(), &["gaussip", "Opus, twice", "Opus, three times"]);
    for (name, mut loss) in channels {
        let mut means = [0.0; 3];
        for clip in &clips {
            let packets = clip.samples.len() / PROFILE.frame_samples() + TRAILING_PACKETS;
            let ours = call(plan, loss.clone(), &clip.samples)?;
            let lost: Vec<bool> = (0..packets).map(|_| loss.next_is_lost()).collect();
            let [twice, thrice] = [2, 3].map(|copies| opus(plan, copies, &lost, &clip.samples));
            for (mean, heard) in means.iter_mut().zip([ours, twice?, thrice?]) {
                *mean += judge.score(clip, &heard)? / clips.len() as f64;
            }
            progress.inc(1);
        }
        table.push(name, &means);
    }
    Ok(table.to_string())
}

fn channels(traces: &[PathBuf]) -> Result<Vec<(String, Loss)>> {
    let mut channels = Vec::new();
    for path in traces {
        let read = || anyhow::Ok(Loss::trace(&fs::read_to_string(path)?)?);
        let name = terminal::printable(&path.file_name().unwrap_or_default().to_string_lossy());
        channels.push((name, read().with_context(|| format!("cannot use {}", path.display()))?));
    }
    if traces.is_empty() {
        for percent in [0.0, 10.0, 20.0, 30.0] {
            channels.push((format!("{percent} % loss"), Loss::independent(percent / 100.0, 1)?));
        }
        for percent in [10.0, 20.0] {
            let loss = Loss::bursts(percent / 100.0, MEAN_BURST, 1)?;
            channels.push((format!("{percent} % in bursts"), loss));
        }
    }
    Ok(channels)
}

fn call(plan: Plan, loss: Loss, speech: &[i16]) -> Result<Vec<i16>> {
    let scenario = Scenario { losses: Losses::AudioOnly(loss), ..Scenario::new(plan) };
    let mut simulation = Simulation::new(scenario, &mut Rng::new([0; 32]));
    simulation.speak(speech)?;
    simulation.hang_up()?;
    Ok(std::mem::take(&mut simulation.listener().recording))
}

/// The call's bytes are divided among the `copies`. A frame is lost only with all its packets.
fn opus(plan: Plan, copies: usize, lost: &[bool], speech: &[i16]) -> Result<Vec<i16>> {
    let bytes = frame_bytes(PROFILE, plan.settings().kbit_s)? / copies;
    let gone: Vec<bool> = lost.windows(copies).map(|packets| !packets.contains(&false)).collect();
    let percent = 100.0 * gone.iter().filter(|&&gone| gone).count() as f64 / gone.len() as f64;
    let mut opus = Opus::new(PROFILE, bytes, percent.round() as u8)?;
    codec::transmit(&mut opus, PROFILE, bytes, speech, |frame| gone[frame])
}
