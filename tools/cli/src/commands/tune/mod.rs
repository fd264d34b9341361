//! `gaussip tune`: the published search for the classic network's spacing and width.

mod chart;
mod excerpt;
mod page;
mod spectrum;
mod trial;

use std::fmt;
use std::io::Write;
use std::num::NonZero;
use std::path::PathBuf;
use std::thread;

use anyhow::Result;
use gaussip::args::{Force, Json, Training, WrongCall, within};
use gaussip::{input, terminal};
use gaussip_rbf::{ClassicShape, ClassicTrainer, Profile};
use serde::Serialize;

use self::excerpt::Excerpt;
use self::trial::{Candidate, Trial};

const RATE_HZ: u32 = Profile::Classic(ClassicShape::PUBLISHED).rate_hz();

/// Find the spacing and width at which the classic network best learns a recording
#[derive(clap::Args)]
#[command(after_help = "Examples:
  gaussip tune talk.wav --html tuning.html
  gaussip tune song.flac --spacings 4,5,6,8 --divisors 1.25,1.5 --seconds 10")]
pub(crate) struct Args {
    /// WAV, FLAC, Ogg Vorbis, MP3, M4A or AIFF; `-` for standard input
    #[arg(value_name = "IN")]
    input: PathBuf,

    /// Also write a page with the power spectra and the error per training cycle
    #[arg(long, short = 'o', alias = "output", value_name = "OUT")]
    html: Option<PathBuf>,

    /// The values of SN to try: samples between neighbouring Gaussians
    #[arg(long, value_name = "SN,...", value_delimiter = ',', default_value = "10,20,30,40")]
    spacings: Vec<u8>,

    /// The widths to try, each as the number that divides SN
    #[arg(
        long,
        value_name = "N,...",
        value_delimiter = ',',
        default_value = "1,1.25,1.5,2,3,4,5,6"
    )]
    #[arg(value_parser = within(0.5..=20.0, ""))]
    divisors: Vec<f64>,

    /// How much sound to train on, taken in pieces from all over the file
    #[arg(long, default_value_t = 2, value_parser = within(1..=600u16, "seconds"))]
    seconds: u16,

    #[command(flatten)]
    force: Force,

    #[command(flatten)]
    json: Json,

    #[command(flatten)]
    training: Training,
}

#[derive(Serialize)]
struct Report {
    /// How much of the file was trained on.
    seconds: f64,
    /// Best first.
    trials: Vec<Trial>,
}

pub(crate) fn run(args: Args) -> Result<()> {
    let candidates = candidates(&args)?;
    let page =
        args.html.as_ref().map(|path| args.force.create(path, &[&args.input])).transpose()?;
    let excerpt = Excerpt::read(&args.input, args.seconds)?;

    let mut trials = search(&candidates, &excerpt);
    trials.sort_by(|a, b| a.spectrum_error_percent.total_cmp(&b.spectrum_error_percent));
    let report = Report { seconds: excerpt.seconds(), trials };

    if let Some(mut page) = page {
        let name = args.input.file_name().map_or(args.input.as_path(), AsRef::as_ref);
        page.write_all(page::render(&input::name(name), &excerpt, &report).as_bytes())?;
        page.commit()?;
    }
    args.json.print(&report)
}

fn candidates(args: &Args) -> Result<Vec<Candidate>> {
    let mut candidates = Vec::new();
    for &spacing in &args.spacings {
        for &divisor in &args.divisors {
            let shape = args.training.shape(spacing, f64::from(spacing) / divisor);
            let untrained = ClassicTrainer::new(shape).map_err(|e| WrongCall(e.to_string()))?;
            candidates.push(Candidate { shape, divisor, untrained });
        }
    }
    Ok(candidates)
}

/// Tries every candidate. They are dealt out in turn, since neighbours take about equally long.
fn search(candidates: &[Candidate], excerpt: &Excerpt) -> Vec<Trial> {
    let progress = terminal::progress("Training", Some(candidates.len() as u64));
    let threads = thread::available_parallelism().map_or(1, NonZero::get).min(candidates.len());
    let work = |first: usize| -> Vec<Trial> {
        let share = candidates.iter().skip(first).step_by(threads);
        share.map(|candidate| candidate.try_on(excerpt)).inspect(|_| progress.inc(1)).collect()
    };
    thread::scope(|scope| {
        let workers: Vec<_> = (0..threads).map(|first| scope.spawn(move || work(first))).collect();
        workers.into_iter().flat_map(|worker| worker.join().expect("a trial panicked")).collect()
    })
}

impl Report {
    fn best(&self) -> &Trial {
        &self.trials[0]
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "  SN  s         spectrum error       SNR")?;
        for trial in &self.trials {
            let Trial { spacing, divisor, spectrum_error_percent: error, snr_db, .. } = trial;
            let remark = if trial.is_published() { "  published" } else { "" };
            writeln!(f, "{spacing:4}  SN/{divisor:<6}{error:13.2} %{snr_db:7.1} dB{remark}")?;
        }
        writeln!(f, "Best on {:.2} s of sound: {}", self.seconds, self.best().arguments())
    }
}
