//! `gaussip simulate`.

mod air;
mod summary;

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;
use gaussip::args::{Codec, Force, Json, Link};
use gaussip::audio::{Aim, AudioFile, WavOutput};
use gaussip::tap::Tap;
use gaussip::{keys, terminal};
use gaussip_node::Medium;
use gaussip_sim::{Board, Scenario, Simulation};

pub(crate) use self::summary::Summary;

/// Stream a file between two simulated boards, and write what the listener heard
#[derive(clap::Args)]
#[command(after_help = "Examples:
  gaussip simulate talk.wav -o heard.wav --loss 20
  gaussip simulate talk.wav -o heard.wav --loss 20 --burst 3 --delay 102
  gaussip simulate song.flac -o heard.wav --profile music --one-way --wifi 50
  gaussip simulate room.wav -o heard.wav --talker -30
  gaussip simulate talk.wav -o heard.wav --capture air.pcapng --keylog air.keys")]
pub(crate) struct Args {
    /// WAV, FLAC, Ogg Vorbis, MP3, M4A or AIFF; `-` for standard input
    #[arg(value_name = "IN")]
    input: PathBuf,

    /// What the listener heard, aligned with the input; `-` for standard output
    #[arg(short, long, value_name = "OUT.wav")]
    output: PathBuf,

    /// Also write it as it left the speaker, resampled to the listener's own clock
    #[arg(long, value_name = "FILE.wav")]
    speaker: Option<PathBuf>,

    #[command(flatten)]
    force: Force,

    #[command(flatten)]
    json: Json,

    #[command(flatten)]
    link: Link,

    #[command(flatten)]
    codec: Codec,

    #[command(flatten)]
    air: air::Args,
}

pub(crate) fn run(args: Args) -> Result<()> {
    let Link { capture, keylog, .. } = &args.link;
    let paths = Paths {
        heard: &args.output,
        speaker: args.speaker.as_deref(),
        capture: capture.as_deref(),
        keylog: keylog.as_deref(),
    };
    let scenario = Scenario::new(args.link.plan(&args.codec)?);
    let scenario = args.air.apply(Scenario { secrecy: args.link.secrecy(), ..scenario })?;
    let inputs: Vec<&Path> = [&*args.input].into_iter().chain(args.air.trace_path()).collect();
    let outputs = Outputs::create(paths, &scenario, args.force, &inputs)?;
    let summary = stream(scenario, &args.input, args.link.talker.aim()?, outputs)?;
    args.json.print(&summary)
}

/// Runs the whole call, and completes the outputs.
pub(crate) fn stream(
    scenario: Scenario,
    input: &Path,
    aim: Option<Aim>,
    mut outputs: Outputs,
) -> Result<Summary> {
    let settings = scenario.plan.settings();
    let rate_hz = settings.profile.rate_hz();
    let mut input = AudioFile::open(input)?.into_mono(rate_hz, aim)?;
    let progress = terminal::progress("Simulating", input.expected_samples());
    let secrecy = scenario.secrecy;
    // Keys that followed from the seed would let anyone open the capture.
    let scenario = Scenario { capture: outputs.tap.is_on(), ..scenario };
    let mut simulation = Simulation::new(scenario, &mut keys::system_rng()?);

    let mut second = vec![0; rate_hz as usize];
    while let samples @ 1.. = input.read(&mut second)? {
        simulation.speak(&second[..samples])?;
        outputs.drain(simulation.listener())?;
        progress.inc(samples as u64);
    }
    let report = simulation.hang_up()?;
    outputs.drain(simulation.listener())?;
    drop(progress);
    outputs.finish()?;
    Ok(Summary::new(&report, secrecy, Duration::from_millis(settings.input_delay_ms.into())))
}

/// Where a run's results go.
#[derive(Clone, Copy)]
pub(crate) struct Paths<'a> {
    pub(crate) heard: &'a Path,
    pub(crate) speaker: Option<&'a Path>,
    pub(crate) capture: Option<&'a Path>,
    pub(crate) keylog: Option<&'a Path>,
}

/// The files of a run, none of which appears before the end.
pub(crate) struct Outputs {
    heard: WavOutput,
    speaker: Option<WavOutput>,
    tap: Tap,
}

impl Outputs {
    pub(crate) fn create(
        paths: Paths<'_>,
        scenario: &Scenario,
        force: Force,
        inputs: &[&Path],
    ) -> Result<Self> {
        let rate_hz = scenario.plan.settings().profile.rate_hz();
        let wav = |path| WavOutput::new(force.create(path, inputs)?, rate_hz);
        let medium = Medium::Radio { pinned: scenario.channel };
        Ok(Self {
            heard: wav(paths.heard)?,
            speaker: paths.speaker.map(wav).transpose()?,
            tap: Tap::create(paths.capture, paths.keylog, medium, force, inputs)?,
        })
    }

    fn drain(&mut self, listener: &mut Board) -> Result<()> {
        self.heard.write(listener.recording.drain(..).as_slice())?;
        let sounded = listener.speaker.drain(..);
        self.speaker.iter_mut().try_for_each(|speaker| speaker.write(sounded.as_slice()))?;
        listener.events.drain(..).try_for_each(|event| self.tap.handle_event(&event))?;
        let mut traffic = listener.traffic.iter_mut().flat_map(|traffic| traffic.drain(..));
        traffic.try_for_each(|traffic| self.tap.handle_traffic(&traffic))
    }

    fn finish(self) -> Result<()> {
        self.tap.finish()?;
        self.speaker.map(WavOutput::finish).transpose()?;
        self.heard.finish()
    }
}
