//! The arguments that describe the simulated room.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use gaussip::args::{WrongCall, percent, within};
use gaussip::input;
use gaussip_mac::Channel;
use gaussip_mac::search::MEETING_CHANNELS;
use gaussip_sim::air::{Loss, LossError};
use gaussip_sim::{Interference, Losses, Scenario};

/// Over two days of packets.
const MAX_TRACE_BYTES: u64 = 64 << 20;

// A plain comment: clap would show a doc comment as the help of the whole command.
#[derive(clap::Args)]
#[group(id = "air")]
#[command(next_help_heading = "The air")]
pub(super) struct Args {
    /// Lose this share of all frames, both ways
    #[arg(long, value_name = "PERCENT", value_parser = percent)]
    loss: Option<f64>,

    /// Lose them in bursts of this many packets on average
    #[arg(long, value_name = "MEAN", requires = "loss", value_parser = within(1.0..=1000.0, "packets"))]
    burst: Option<f64>,

    /// Lose the caller's audio packets as a file says: a line each, 1 for lost; it repeats
    #[arg(long, value_name = "FILE", conflicts_with = "loss")]
    loss_trace: Option<PathBuf>,

    /// How much faster the listener's clock runs
    #[arg(long, value_name = "PPM", default_value_t = 0.0, allow_hyphen_values = true)]
    #[arg(value_parser = within(-1000.0..=1000.0, "ppm"))]
    drift: f64,

    /// Metres between the boards, indoors
    #[arg(long, value_name = "METRES", default_value_t = 3.0, value_parser = within(0.1..=1000.0f32, "m"))]
    distance: f32,

    /// Start Wi-Fi a second into the call, which destroys this share of packets on four channels
    #[arg(long, visible_alias = "interference", value_name = "PERCENT", value_parser = percent)]
    wifi: Option<f64>,

    /// The lowest of those channels [default: they include the call's]
    #[arg(long, value_name = "11-26", requires = "wifi")]
    wifi_channel: Option<Channel>,

    /// Have another pair in the room call at the same time
    #[arg(long)]
    second_pair: bool,

    /// Stay on this channel [default: search, and leave a bad one]
    #[arg(long, value_name = "11-26")]
    channel: Option<Channel>,

    /// Decides all that is random but the keys; the same seed gives the same sound
    #[arg(long, default_value_t = 0)]
    seed: u64,
}

impl Args {
    pub(super) fn trace_path(&self) -> Option<&Path> {
        self.loss_trace.as_deref()
    }

    /// `scenario`, in this room.
    pub(super) fn apply(&self, scenario: Scenario) -> Result<Scenario> {
        let losses = match (&self.loss_trace, self.loss) {
            (Some(path), _) => Losses::AudioOnly(read_trace(path)?),
            (None, Some(share)) => {
                self.random_losses(share).map_err(|e| WrongCall(e.to_string()))?
            }
            (None, None) => Losses::None,
        };
        Ok(Scenario {
            // A trace says what one channel did.
            channel: self.channel.or(self.loss_trace.as_ref().map(|_| MEETING_CHANNELS[0])),
            losses,
            drift_ppm: self.drift,
            distance_m: self.distance,
            interference: self.wifi.map(|share| Interference {
                share,
                first_channel: self.wifi_channel,
                after: Duration::from_secs(1),
            }),
            second_pair: self.second_pair,
            seed: self.seed,
            ..scenario
        })
    }

    fn random_losses(&self, share: f64) -> Result<Losses, LossError> {
        let way = |seed| match self.burst {
            Some(mean) => Loss::bursts(share, mean, seed),
            None => Loss::independent(share, seed),
        };
        Ok(Losses::Everywhere([way(self.seed)?, way(!self.seed)?]))
    }
}

fn read_trace(path: &Path) -> Result<Loss> {
    let name = input::name(path);
    let mut text = String::new();
    let mut file = input::open(path)?.take(MAX_TRACE_BYTES);
    file.read_to_string(&mut text)
        .with_context(|| format!("cannot read {name} as a loss trace in UTF-8 text"))?;
    ensure!(file.limit() > 0, "{name} is over {} MiB; shorten it", MAX_TRACE_BYTES >> 20);
    Loss::trace(&text).context(name)
}
