//! `gaussip inspect`.

use std::fs::{File, Metadata};
use std::io::{BufWriter, IsTerminal, Write, stdout};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use gaussip::args::{Force, Json, WrongCall, within};
use gaussip::audio::WavOutput;
use gaussip::output::{Output, Results};
use gaussip::{input, note, terminal};
use gaussip_inspect::capture::{Ending, ReadError};
use gaussip_inspect::detail::Finder;
use gaussip_inspect::keylog::KeyLog;
use gaussip_inspect::list::{Filter, Row, parse_address};
use gaussip_inspect::{
    Error, Event, Kind, Options, Packet, Report, StreamChoice, Summary, inspect,
};
use gaussip_mac::Address;
use gaussip_node::MAX_DELAY_MS;
use indicatif::ProgressBar;

/// Explain a capture: loss, timing, handshakes, and what the listener heard
///
/// Reads pcap and pcapng, gzipped or not, with 802.15.4 frames or ZEP in UDP. It prints a summary
/// that ends with findings; any filter lists packets instead.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  gaussip inspect call.pcapng
  gaussip inspect call.pcapng --keylog call.keys --html report.html --audio heard.wav
  gaussip inspect call.pcapng --problems --from 12 --to 13
  gaussip inspect call.pcapng --keylog call.keys --packet 42")]
pub(crate) struct Args {
    /// The capture, or - for standard input
    capture: PathBuf,

    /// Open the packets with the keys in this file
    #[arg(long, value_name = "FILE")]
    keylog: Option<PathBuf>,

    /// Write what the listener heard as WAV
    #[arg(long, value_name = "OUT")]
    audio: Option<PathBuf>,

    /// Write a report page, which includes that audio
    #[arg(long, value_name = "OUT")]
    html: Option<PathBuf>,

    /// Write the losses as a trace for `simulate --loss-trace`
    #[arg(long, value_name = "OUT")]
    loss_trace: Option<PathBuf>,

    /// The direction to play and trace, by its number or its sender [default: the one received]
    #[arg(long, value_name = "N|ADDRESS")]
    stream: Option<StreamChoice>,

    /// Play with this delay from microphone to speaker, in ms [default: the call's]
    #[arg(long, value_name = "MS", value_parser = within(22..=MAX_DELAY_MS, "ms"))]
    delay: Option<u8>,

    /// Show the packet with this number in detail
    #[arg(long, value_name = "NUMBER", conflicts_with = "Listing")]
    packet: Option<u64>,

    #[command(flatten)]
    json: Json,

    #[command(flatten)]
    force: Force,

    #[command(flatten)]
    listing: Option<Listing>,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Packet list")]
struct Listing {
    /// List the packets
    #[arg(long)]
    list: bool,

    /// Only those from or to this node
    #[arg(long, value_name = "ADDRESS", value_parser = parse_address)]
    node: Option<Address>,

    /// Only those of these types
    #[arg(long = "type", value_name = "TYPE", value_delimiter = ',', ignore_case = true)]
    kinds: Vec<Kind>,

    /// Only those from this many seconds after the first frame
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    from: Option<Duration>,

    /// Only those up to this many seconds after the first frame
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    to: Option<Duration>,

    /// Only those that are damaged, refused, not opened, out of order, or follow a loss
    #[arg(long)]
    problems: bool,
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.trim().parse().ok().and_then(|s| Duration::try_from_secs_f64(s).ok());
    seconds.ok_or("give a number of seconds, such as 12.4")
}

pub(crate) fn run(args: Args) -> Result<()> {
    args.check()?;
    let options = Options {
        keys: args.keylog.as_deref().map(read_keys).transpose()?,
        stream: args.stream,
        delay_ms: args.delay,
        packets_only: args.shows_packets() && args.audio.is_none() && args.html.is_none(),
    };
    let capture = input::open(&args.capture)?;
    let progress = args.progress(&capture);
    let mut files = Files::create(&args)?;
    let mut list = args.listing.as_ref().map(|listing| List::new(listing, args.json));
    let mut finder = args.packet.map(Finder::new);

    let inspected = inspect(progress.wrap_read(capture), &options, |event| {
        if let Event::Packet(packet) = event {
            finder.iter_mut().for_each(|finder| finder.handle(packet));
            list.iter_mut().try_for_each(|list| list.handle(packet))?;
        }
        files.handle(&event)
    });
    drop(progress);
    let summary = inspected.map_err(|error| explain(error, &args.capture))?;
    let detail = finder.map(|finder| {
        let packets = summary.file.packets;
        let missing =
            || format!("that packet is no 802.15.4 frame of the capture's {packets}; see --list");
        finder.finish().with_context(missing)
    });
    let detail = detail.transpose()?;
    files.finish(&args.capture, &summary)?;

    if args.shows_packets() && summary.file.ending != Ending::Complete {
        note!("The capture {}.", summary.file.ending);
    }
    match (list, detail) {
        (Some(list), _) => list.finish(&summary),
        (_, Some(detail)) => args.json.print(&detail),
        _ => args.json.print(&summary),
    }
}

impl Args {
    fn shows_packets(&self) -> bool {
        self.listing.is_some() || self.packet.is_some()
    }

    /// Packets that are listed show the progress themselves.
    fn progress(&self, capture: &File) -> ProgressBar {
        if self.listing.is_some() {
            return ProgressBar::hidden();
        }
        let file = capture.metadata().ok().filter(Metadata::is_file);
        terminal::progress("Inspecting", file.map(|file| file.len()))
    }

    fn check(&self) -> Result<()> {
        let wrong = |text: &str| WrongCall(text.into());
        let inputs = [Some(&self.capture), self.keylog.as_ref()];
        ensure!(
            !inputs.iter().all(|path| path.is_some_and(|path| input::is_standard_stream(path))),
            wrong("standard input cannot hold both the capture and the key log; name a file")
        );
        let range = self.listing.as_ref().and_then(|listing| listing.from.zip(listing.to));
        ensure!(
            range.is_none_or(|(from, to)| from <= to),
            wrong("--from is after --to; swap them")
        );
        Ok(())
    }
}

fn read_keys(path: &Path) -> Result<KeyLog> {
    let keys = KeyLog::read(input::open(path)?);
    keys.with_context(|| format!("cannot use the key log {}", input::name(path)))
}

fn explain(error: anyhow::Error, capture: &Path) -> anyhow::Error {
    match error.downcast_ref() {
        Some(Error::Delay(wrong)) => WrongCall(wrong.to_string()).into(),
        _ if error.is::<ReadError>() => {
            error.context(format!("cannot inspect {}", input::name(capture)))
        }
        _ => error,
    }
}

/// The files that were asked for. They appear only if all goes well.
struct Files {
    /// Becomes `wav` with the first sound, which tells the rate.
    audio: Option<Output>,
    wav: Option<WavOutput>,
    page: Option<(Output, Report)>,
    trace: Option<Output>,
}

impl Files {
    fn create(args: &Args) -> Result<Self> {
        let inputs: Vec<&Path> = args.keylog.iter().chain([&args.capture]).map(|p| &**p).collect();
        let create = |path: &Option<PathBuf>| {
            path.as_ref().map(|path| args.force.create(path, &inputs)).transpose()
        };
        Ok(Self {
            audio: create(&args.audio)?,
            wav: None,
            page: create(&args.html)?.map(|output| (output, Report::default())),
            trace: create(&args.loss_trace)?,
        })
    }

    fn handle(&mut self, event: &Event<'_>) -> Result<()> {
        if let Some((_, report)) = &mut self.page {
            report.handle(event)?;
        }
        let Event::Sound(sound) = event else { return Ok(()) };
        if let Some(output) = self.audio.take() {
            self.wav = Some(WavOutput::new(output, sound.rate_hz)?);
        }
        self.wav.iter_mut().try_for_each(|wav| wav.write(sound.samples))
    }

    fn finish(mut self, capture: &Path, summary: &Summary) -> Result<()> {
        ensure!(self.audio.is_none(), summary.why_no_audio());
        if let Some(trace) = &mut self.trace {
            summary.write_loss_trace(trace)?;
        }
        if let Some((mut output, report)) = self.page {
            let name = input::name(capture.file_name().map_or(capture, Path::new));
            output.write_all(report.render(&name, summary).as_bytes())?;
            output.commit()?;
        }
        self.trace.iter_mut().try_for_each(Output::commit)?;
        self.wav.map_or(Ok(()), WavOutput::finish)
    }
}

/// Prints packets as they are read. As JSON, they are the summary's `packets`.
struct List {
    filter: Filter,
    json: bool,
    output: BufWriter<Results>,
    is_empty: bool,
}

impl List {
    fn new(listing: &Listing, json: Json) -> Self {
        let Listing { node, from, to, problems, .. } = *listing;
        let filter = Filter { node, kinds: listing.kinds.clone(), from, to, problems };
        // Someone who watches a live capture sees each packet as it comes.
        let output = match stdout().is_terminal() {
            true => BufWriter::with_capacity(0, Results),
            false => BufWriter::new(Results),
        };
        Self { filter, json: json.json, output, is_empty: true }
    }

    fn handle(&mut self, packet: &Packet<'_>) -> Result<()> {
        if !self.filter.passes(packet) {
            return Ok(());
        }
        let (row, is_first) = (Row::new(packet), std::mem::take(&mut self.is_empty));
        Ok(match (self.json, is_first) {
            (true, true) => write!(self.output, "{{\"packets\":[{}", serde_json::to_string(&row)?),
            (true, false) => write!(self.output, ",{}", serde_json::to_string(&row)?),
            (false, true) => writeln!(self.output, "{}\n{row}", Row::HEADINGS),
            (false, false) => writeln!(self.output, "{row}"),
        }?)
    }

    fn finish(mut self, summary: &Summary) -> Result<()> {
        if self.json {
            let opening = if self.is_empty { "{\"packets\":[" } else { "" };
            let summary = serde_json::to_string(summary)?;
            writeln!(self.output, "{opening}],{}", &summary["{".len()..])?;
        } else if self.is_empty {
            note!("No packet matches.");
        }
        Ok(self.output.flush()?)
    }
}
