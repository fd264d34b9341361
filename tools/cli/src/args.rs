//! Groups of arguments that several commands take, each to be `#[command(flatten)]`ed.

use std::io::Write;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use directories::ProjectDirs;
use gaussip_array::{Choice, Circle, Focus, Layout, Order};
use gaussip_crypto::Secrecy;
use gaussip_node::{Plan, Settings};
use gaussip_rbf::{ClassicShape, Profile};
use serde::Serialize;

use crate::audio::Aim;
use crate::output::{Output, Results, Target};

/// The highest bit rate whose packets fit a radio frame.
const MAX_LINK_KBIT_S: u8 = 72;

/// Arguments that parse but make no sense together. The program exits with 2.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct WrongCall(pub String);

/// A value parser for numbers in `range`, whose complaint names the range and its `unit`.
pub fn within<T>(
    range: RangeInclusive<T>,
    unit: &'static str,
) -> impl Fn(&str) -> Result<T, String> + Clone
where
    T: std::str::FromStr + PartialOrd + std::fmt::Display + Clone,
{
    move |text| {
        let number = text.trim().parse().ok().filter(|number| range.contains(number));
        let (low, high) = (range.start(), range.end());
        number.ok_or_else(|| format!("choose from {low} to {high} {unit}").trim_end().to_owned())
    }
}

/// A value parser for a percentage, which gives a share from 0 to 1.
pub fn percent(text: &str) -> Result<f64, String> {
    within(0.0..=100.0, "%")(text.trim_end_matches('%')).map(|percent: f64| percent / 100.0)
}

// The groups have plain comments: clap would show a doc comment as the help of the whole command.

#[expect(missing_docs)]
#[derive(Clone, Debug, clap::Args)]
pub struct Codec {
    /// The kind of sound
    #[arg(long, value_enum, default_value_t = ProfileName::Speech)]
    profile: ProfileName,

    /// Audio bits a second, in kbit/s: 16 to 72, or up to 76 in a file [default: 64]
    #[arg(long, value_name = "KBIT_S", value_parser = within(16..=76u8, "kbit/s"))]
    bitrate: Option<u8>,

    #[command(flatten)]
    classic: Classic,
}

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
enum ProfileName {
    /// 16 kHz mono
    Speech,
    /// 48 kHz mono
    Music,
    /// The published network, at 48 kHz; streams one way, at a bit rate set by --spacing
    Classic,
}

impl Codec {
    /// The chosen profile, with the `classic` settings applied.
    pub fn profile(&self) -> Result<Profile> {
        ensure!(
            self.profile == ProfileName::Classic || self.classic == Classic::default(),
            WrongCall("the classic network's settings need --profile classic".into())
        );
        ensure!(
            self.profile != ProfileName::Classic || self.bitrate.is_none(),
            WrongCall("the bit rate of classic follows from --spacing; leave out --bitrate".into())
        );
        Ok(match self.profile {
            ProfileName::Speech => Profile::Speech,
            ProfileName::Music => Profile::Music,
            ProfileName::Classic => Profile::Classic(self.classic.shape()?),
        })
    }

    /// The bit rate of a file.
    pub fn file_kbit_s(&self) -> u8 {
        self.bitrate.unwrap_or(Settings::default().kbit_s)
    }

    /// The bit rate of a call, real or simulated.
    fn link_kbit_s(&self) -> Result<u8> {
        let kbit_s = self.file_kbit_s();
        let remedy = format!("choose a --bitrate from 16 to {MAX_LINK_KBIT_S} kbit/s");
        ensure!(
            kbit_s <= MAX_LINK_KBIT_S,
            WrongCall(format!("{kbit_s} kbit/s does not fit a radio frame; {remedy}"))
        );
        Ok(kbit_s)
    }
}

#[derive(Clone, Debug, Default, PartialEq, clap::Args)]
struct Classic {
    /// SN: samples between neighbouring Gaussians [default: 10]
    #[arg(long, value_name = "SN", help_heading = CLASSIC)]
    spacing: Option<u8>,

    /// s: the width of a Gaussian, in samples [default: SN/5]
    #[arg(long, value_name = "S", help_heading = CLASSIC, value_parser = within(0.01..=255.0, "samples"))]
    width: Option<f64>,

    #[command(flatten)]
    training: Training,
}

const CLASSIC: &str = "The classic network";

#[expect(missing_docs)]
#[derive(Clone, Debug, Default, PartialEq, clap::Args)]
pub struct Training {
    /// nu: the training coefficient [default: 0.1]
    #[arg(long, value_name = "NU", help_heading = CLASSIC, value_parser = within(0.0001..=0.9999, ""))]
    nu: Option<f64>,

    /// Samples in the circular buffer [default: 160]
    #[arg(long, value_name = "SAMPLES", help_heading = CLASSIC)]
    buffer: Option<u16>,

    /// Training cycles after each new sample [default: 10]
    #[arg(long, value_name = "N", help_heading = CLASSIC)]
    cycles: Option<u8>,
}

impl Classic {
    fn shape(&self) -> Result<ClassicShape> {
        let spacing = self.spacing.unwrap_or(ClassicShape::PUBLISHED.spacing);
        let shape = self.training.shape(spacing, self.width.unwrap_or(f64::from(spacing) / 5.0));
        shape.check().map_err(|error| WrongCall(error.to_string()))?;
        Ok(shape)
    }
}

impl Training {
    /// The network with these settings, and Gaussians `spacing` samples apart and `width` wide.
    /// It has not been checked.
    pub fn shape(&self, spacing: u8, width: f64) -> ClassicShape {
        let published = ClassicShape::PUBLISHED;
        ClassicShape {
            spacing,
            width: (width * 256.0).round() as u16,
            learning_rate: self
                .nu
                .map_or(published.learning_rate, |nu| (nu * 65_536.0).round() as u16),
            buffer: self.buffer.unwrap_or(published.buffer),
            cycles: self.cycles.unwrap_or(published.cycles),
        }
    }
}

#[expect(missing_docs)]
#[derive(Clone, Debug, clap::Args)]
pub struct Link {
    /// Milliseconds from microphone to speaker, 22 to 200; each 10 more make room for one more copy
    /// [default: 42, or 57 with --talker]
    #[arg(long, value_name = "MS", value_parser = within(22..=200u8, "ms"))]
    delay: Option<u8>,

    /// Only the caller sends audio, and it uses the spare air to repeat its packets
    #[arg(long)]
    one_way: bool,

    /// Send audio unencrypted, though still authenticated; both ends must ask for it
    #[arg(long)]
    pub plaintext: bool,

    /// Write every frame to a capture, for `gaussip inspect` or Wireshark
    #[arg(long, value_name = "FILE.pcapng")]
    pub capture: Option<PathBuf>,

    /// Write the keys that open the capture; whoever has both can hear the call
    #[arg(long, value_name = "FILE")]
    pub keylog: Option<PathBuf>,

    #[command(flatten)]
    pub talker: Talker,
}

impl Link {
    /// The settings of a call with `codec`, checked against the air.
    pub fn plan(&self, codec: &Codec) -> Result<Plan> {
        let usual = self.talker.usual_settings()?;
        ensure!(
            usual == Settings::default() || codec.profile == ProfileName::Speech,
            WrongCall("an array gives 16 kHz speech; leave out --talker or --profile".into())
        );
        let settings = Settings {
            profile: codec.profile()?,
            kbit_s: codec.link_kbit_s()?,
            delay_ms: self.delay.unwrap_or(usual.delay_ms),
            one_way: self.one_way,
            ..usual
        };
        Ok(settings.plan().map_err(|error| WrongCall(error.to_string()))?)
    }

    /// Whether packets are encrypted.
    pub fn secrecy(&self) -> Secrecy {
        secrecy(self.plaintext)
    }
}

const ARRAY: &str = "A microphone array";

#[expect(missing_docs)]
#[derive(Clone, Debug, clap::Args)]
pub struct Talker {
    /// Send one voice out of four-channel input: the talker within 25 degrees of BEARING, which
    /// runs anticlockwise from +x, or whoever is loudest
    #[arg(long, value_name = "BEARING|loudest", help_heading = ARRAY)]
    talker: Option<Choice>,

    #[command(flatten)]
    array: Array,
}

impl Talker {
    /// The array and the talker, if one was chosen.
    pub fn aim(&self) -> Result<Option<Aim>> {
        ensure!(
            self.talker.is_some() || self.array == Array::default(),
            WrongCall(
                "--radius, --order and --ambix need --talker BEARING or --talker loudest".into()
            )
        );
        let layout = self.array.layout()?;
        Ok(self.talker.map(|choice| Aim { layout, choice }))
    }

    /// The settings of a call for which nothing else was chosen.
    pub fn usual_settings(&self) -> Result<Settings> {
        let usual = Settings::default();
        let (delay_ms, input_delay_ms) = (Focus::CALL_DELAY_MS, Focus::DELAY_MS);
        Ok(self.aim()?.map_or(usual, |_| Settings { delay_ms, input_delay_ms, ..usual }))
    }
}

#[expect(missing_docs)]
#[derive(Clone, Debug, Default, PartialEq, clap::Args)]
pub struct Array {
    /// From the centre to each microphone, 2 to 25 mm [default: 5]
    #[arg(long, value_name = "MM", help_heading = ARRAY)]
    radius: Option<f32>,

    /// The microphone on each channel [default: +x,-x,+y,-y]
    #[arg(long, value_name = "A,B,C,D", allow_hyphen_values = true, help_heading = ARRAY)]
    order: Option<Order>,

    /// The channels are first-order ambisonics: W, Y, Z, X with SN3D weights
    #[arg(long, conflicts_with_all = ["radius", "order"], help_heading = ARRAY)]
    ambix: bool,
}

impl Array {
    /// What the channels hold.
    pub fn layout(&self) -> Result<Layout> {
        if self.ambix {
            return Ok(Layout::Ambix);
        }
        let radius_mm = self.radius.unwrap_or(Circle::default().radius_mm());
        let circle = Circle::new(radius_mm, self.order.unwrap_or_default());
        Ok(Layout::Circle(circle.map_err(|error| WrongCall(error.to_string()))?))
    }
}

/// What a `--plaintext` flag stands for.
pub fn secrecy(plaintext: bool) -> Secrecy {
    if plaintext { Secrecy::Plaintext } else { Secrecy::Sealed }
}

#[expect(missing_docs)]
#[derive(Clone, Copy, Debug, Default, clap::Args)]
pub struct Force {
    /// Replace files that already exist
    #[arg(long)]
    pub force: bool,
}

impl Force {
    /// Checks that `path` may be written: it is none of `inputs`, and is new or may be replaced.
    pub fn target(self, path: &Path, inputs: &[&Path]) -> Result<Target> {
        Target::new(path, self.force, inputs)
    }

    /// Starts an output that appears at `path` only once it is committed.
    pub fn create(self, path: &Path, inputs: &[&Path]) -> Result<Output> {
        self.target(path, inputs)?.create()
    }
}

#[expect(missing_docs)]
#[derive(Clone, Copy, Debug, Default, clap::Args)]
pub struct Json {
    /// Print the result as one JSON object
    #[arg(long)]
    pub json: bool,
}

impl Json {
    /// Prints `result`: as JSON if that was asked for, else as it displays.
    pub fn print(self, result: &(impl Serialize + std::fmt::Display)) -> Result<()> {
        let text = if self.json { serde_json::to_string(result)? } else { result.to_string() };
        Ok(writeln!(Results, "{}", text.trim_end())?)
    }
}

#[expect(missing_docs)]
#[derive(Clone, Debug, Default, clap::Args)]
pub struct Home {
    /// The folder that holds the keys [default: `gaussip` in the platform's data folder]
    #[arg(long, value_name = "DIR", env = "GAUSSIP_HOME")]
    home: Option<PathBuf>,
}

impl Home {
    /// The folder, which may not exist yet.
    pub fn path(&self) -> Result<PathBuf> {
        let platform = || Some(ProjectDirs::from("", "", "gaussip")?.data_local_dir().to_owned());
        self.home.clone().or_else(platform).context("this user has no data folder; pass --home DIR")
    }
}
