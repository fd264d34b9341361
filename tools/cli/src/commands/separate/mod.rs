//! `gaussip separate`.

mod page;
mod track;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::{fmt, fs};

use anyhow::{Context, Result, ensure};
use gaussip::args::{Array, Force, Json, WrongCall, within};
use gaussip::audio::{ArrayInput, AudioFile, WavOutput, to_i16};
use gaussip::input;
use gaussip::terminal::{FrameProgress, printable};
use gaussip_array::{Direction, FRAME_SAMPLES, MAX_TALKERS, Paper, RATE_HZ, Separator, Steered};
use serde::Serialize;

use self::track::Track;

/// The published method cannot count, and its paper has this many talkers.
const PAPER_TALKERS: usize = 2;

/// Split a recording from a four-microphone array into its talkers, and find their bearings
#[derive(clap::Args)]
#[command(after_help = "Examples:
  gaussip separate room.wav -o talkers --html bearings.html
  gaussip separate room.wav -o talkers --talkers 2 --method paper
  gaussip separate room.wav -o talkers --radius 10 --order +x,+y,-x,-y
  gaussip separate ambisonic.wav -o talkers --ambix

Bearings are degrees anticlockwise from +x, at the end of the recording.")]
pub(crate) struct Args {
    /// Four channels of WAV, FLAC or another usual format; `-` for standard input
    #[arg(value_name = "IN")]
    input: PathBuf,

    /// The folder for talker-1.wav, talker-2.wav and so on, which are at 16 kHz
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,

    /// How many talk, 1 to 3 [default: counted, or 2 with --method paper]
    #[arg(long, value_name = "N")]
    #[arg(value_parser = within(1..=MAX_TALKERS, "talkers"))]
    talkers: Option<usize>,

    /// How to separate them
    #[arg(long, value_enum, default_value_t = Method::Steered)]
    method: Method,

    /// Also write a page with the bearings over time
    #[arg(long, value_name = "OUT")]
    html: Option<PathBuf>,

    #[command(flatten)]
    force: Force,

    #[command(flatten)]
    json: Json,

    #[command(flatten)]
    array: Array,
}

#[derive(Clone, Copy, Serialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
enum Method {
    /// A Wiener filter in each band, steered by the bearings
    Steered,
    /// The published gradient-flow ICA, as the gateware computes it
    Paper,
}

/// The lists are in the order of the files. A talker who was asked for but not found has no angles.
#[derive(Serialize)]
struct Report {
    method: Method,
    seconds: f64,
    files: Vec<String>,
    bearings_deg: Vec<Option<f64>>,
    elevations_deg: Vec<Option<f64>>,
}

pub(crate) fn run(args: Args) -> Result<()> {
    let (folder, layout) = (&args.output, args.array.layout()?);
    ensure!(
        !input::is_standard_stream(folder),
        WrongCall("the talkers go to files of their own; give --output a folder".into())
    );
    let mut separator: Box<dyn Separator> = match args.method {
        Method::Steered => Box::new(Steered::new(layout, args.talkers.unwrap_or(MAX_TALKERS))),
        Method::Paper => Box::new(Paper::new(layout, args.talkers.unwrap_or(PAPER_TALKERS))),
    };
    let input = ArrayInput::new(AudioFile::open(&args.input)?, layout, separator.lag_samples())?;

    let is_new = !folder.exists();
    fs::create_dir_all(folder)
        .with_context(|| format!("cannot make the folder {}; choose another", folder.display()))?;
    let report = write_files(&args, input, &mut *separator);
    if report.is_err() && is_new {
        let _ = fs::remove_dir(folder);
    }
    args.json.print(&report?)
}

fn write_files(
    args: &Args,
    mut input: ArrayInput,
    separator: &mut dyn Separator,
) -> Result<Report> {
    let create = |path: &Path| args.force.create(path, &[&args.input]);
    let paths: Vec<_> =
        (1..=MAX_TALKERS).map(|number| args.output.join(format!("talker-{number}.wav"))).collect();
    let files = paths.iter().map(|path| WavOutput::new(create(path)?, RATE_HZ));
    let mut files = files.collect::<Result<Vec<_>>>()?;
    let page = args.html.as_deref().map(create).transpose()?;
    files.truncate(args.talkers.unwrap_or(MAX_TALKERS));

    let track = separate(&mut input, separator, &mut files)?;
    let (name, found) = (input::name(&args.input), separator.directions());
    ensure!(input.has_sound(), "{name} is silent; check the recording");
    ensure!(
        args.talkers.is_some() || !found.is_empty(),
        "no talker stands out in {name}; check --radius, --order and --ambix, or record for longer"
    );
    let count = args.talkers.unwrap_or(found.len());
    let report = Report::new(args.method, track.seconds(), &paths[..count], &found);

    if let Some(mut page) = page {
        let name = args.input.file_name().map_or(args.input.as_path(), AsRef::as_ref);
        page.write_all(page::render(&input::name(name), &report, &track).as_bytes())?;
        page.commit()?;
    }
    files.into_iter().take(count).try_for_each(WavOutput::finish)?;
    // Only --force gets this far with files of an earlier run, which would pass for this one's.
    for stale in paths[count..].iter().filter(|path| path.is_file()) {
        fs::remove_file(stale).with_context(|| format!("cannot remove {}", stale.display()))?;
    }
    Ok(report)
}

fn separate(
    input: &mut ArrayInput,
    separator: &mut dyn Separator,
    files: &mut [WavOutput],
) -> Result<Track> {
    let frames = input.expected_samples().map(|samples| samples / FRAME_SAMPLES as u64);
    let mut progress = FrameProgress::new("Separating", frames);
    let (mut frame, mut voices, mut track) = ([[0.0; _]; _], [[0.0; _]; _], Track::default());
    while let Some(kept) = input.next(&mut frame)? {
        separator.process(&frame, &mut voices);
        for (file, voice) in files.iter_mut().zip(&voices) {
            file.write(&voice.map(to_i16)[kept.clone()])?;
        }
        track.add(kept.len(), &voices, separator.directions());
        progress.advance();
    }
    Ok(track)
}

impl Report {
    fn new(method: Method, seconds: f64, paths: &[PathBuf], found: &[Direction]) -> Self {
        let angles = |angle: fn(&Direction) -> f32| {
            // Adding zero turns -0 into 0.
            let tenths = |direction| (f64::from(angle(direction)) * 10.0).round() / 10.0 + 0.0;
            (0..paths.len()).map(|talker| found.get(talker).map(tenths)).collect()
        };
        Self {
            method,
            seconds,
            files: paths.iter().map(|path| path.display().to_string()).collect(),
            bearings_deg: angles(|direction| direction.bearing_deg),
            elevations_deg: angles(|direction| direction.elevation_deg),
        }
    }

    /// Each file, with its talker's bearing and elevation.
    fn talkers(&self) -> impl Iterator<Item = (&str, Option<(f64, f64)>)> {
        let angles = self.bearings_deg.iter().zip(&self.elevations_deg).map(|(a, b)| a.zip(*b));
        self.files.iter().map(String::as_str).zip(angles)
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "Bearing  Elevation  File")?;
        for (file, angles) in self.talkers() {
            match angles {
                Some((bearing, elevation)) => write!(f, "{bearing:6.1}°{elevation:10.1}°")?,
                None => write!(f, "{:18}", "nobody found")?,
            }
            writeln!(f, "  {}", printable(file))?;
        }
        Ok(())
    }
}
