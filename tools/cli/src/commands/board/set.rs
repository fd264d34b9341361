//! `gaussip board set`.

use std::fmt::{self, Display};

use anyhow::Result;
use clap::builder::BoolishValueParser;
use gaussip::args::{Json, within};
use gaussip::serial::Board;
use gaussip_array::{Choice, Circle, Focus};
use gaussip_console::{Fault, Input, Request, Settings, Status};
use gaussip_mac::Channel;
use gaussip_rbf::{ClassicShape, Profile};
use serde::Serialize;

/// Change the board's stored settings, and print them all
///
/// Levels change at once, and the rest when no call is running. In a call, the caller's profile,
/// bit rate, delay and direction hold for both boards.
#[derive(clap::Args)]
#[command(
    allow_negative_numbers = true,
    after_help = "Examples:
  gaussip board set                                  Print the settings
  gaussip board set --input line --profile music     Send music from the line jack
  gaussip board set --talker loudest                 Send one voice out of the microphone array"
)]
pub(super) struct Args {
    /// What to record
    #[arg(long, value_enum)]
    input: Option<InputName>,

    /// Send one voice out of the array: the talker within 25 degrees of BEARING, which runs
    /// anticlockwise from +x, or whoever is loudest. Implies `--input array`
    #[arg(long, value_name = "BEARING|loudest")]
    talker: Option<Choice>,

    /// From the array's centre to each microphone, 2 to 25
    #[arg(long, value_name = "MM", value_parser = within(Circle::RADII_MM, "mm"))]
    radius: Option<f32>,

    /// The input's gain, -34 to 33
    #[arg(long, value_name = "DB", value_parser = within(Settings::GAIN_DB, "dB"))]
    gain: Option<i8>,

    /// Add 20 dB to the microphone
    #[arg(long, value_name = SWITCH, value_parser = BoolishValueParser::new(), hide_possible_values = true)]
    boost: Option<bool>,

    /// The headphone level, -73 to 6
    #[arg(long, value_name = "DB", value_parser = within(Settings::VOLUME_DB, "dB"))]
    volume: Option<i8>,

    /// The kind of sound
    #[arg(long, value_enum)]
    profile: Option<ProfileName>,

    /// Audio bits a second, 16 to 72
    #[arg(long, value_name = "KBIT_S", value_parser = within(16..=72u8, "kbit/s"))]
    bitrate: Option<u8>,

    /// From microphone to speaker, 22 to 200
    #[arg(long, value_name = "MS", value_parser = within(22..=200u8, "ms"))]
    delay: Option<u8>,

    /// Only the caller speaks, and uses the spare air for copies
    #[arg(long, value_name = SWITCH, value_parser = BoolishValueParser::new(), hide_possible_values = true)]
    one_way: Option<bool>,

    /// Send audio unencrypted, though still authenticated; both boards need debug firmware
    #[arg(long, value_name = SWITCH, value_parser = BoolishValueParser::new(), hide_possible_values = true)]
    plaintext: Option<bool>,

    /// 11 to 26, the same on both boards; or `auto`, to search and to leave a bad channel
    #[arg(long, value_parser = parse_channel)]
    channel: Option<Pinned>,

    /// Transmit power below the radio's highest, -36 to 0
    #[arg(long, value_name = "DB", value_parser = within(Settings::POWER_DB, "dB"))]
    power: Option<i8>,

    /// Call the peer at power-on, and keep trying
    #[arg(long, value_name = SWITCH, value_parser = BoolishValueParser::new(), hide_possible_values = true)]
    call_at_start: Option<bool>,

    /// Start from the default settings
    #[arg(long)]
    defaults: bool,

    #[command(flatten)]
    json: Json,
}

const SWITCH: &str = "on|off";

#[derive(Clone, Copy, clap::ValueEnum)]
enum InputName {
    #[value(alias = "mic")]
    Microphone,
    Line,
    /// Four I2S microphones on Pmod JD
    Array,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum ProfileName {
    Speech,
    Music,
    Classic,
}

#[derive(Clone, Copy)]
struct Pinned(Option<Channel>);

fn parse_channel(text: &str) -> Result<Pinned, String> {
    if text == "auto" {
        return Ok(Pinned(None));
    }
    text.parse().map(|channel| Pinned(Some(channel))).map_err(|error| format!("{error}, or `auto`"))
}

pub(super) fn run(board: &mut Board, args: &Args) -> Result<()> {
    let Status { settings: before, faults, .. } = board.status()?;
    let settings = args.applied_to(if args.defaults { Settings::default() } else { before });
    if settings != before || faults.contains(&Fault::DamagedRecord) {
        board.request(Request::Configure(settings))?;
    }
    args.json.print(&Shown(settings))
}

impl Args {
    fn applied_to(&self, old: Settings) -> Settings {
        let input = match (self.input, self.talker) {
            (Some(InputName::Microphone), _) => Input::Microphone,
            (Some(InputName::Line), _) => Input::Line,
            (Some(InputName::Array), _) | (None, Some(_)) => Input::Array,
            (None, None) => old.input,
        };
        // A delay that was left at its default follows the input.
        let is_usual = old.delay_ms == usual_delay_ms(old.input);
        let old_delay_ms = if is_usual { usual_delay_ms(input) } else { old.delay_ms };
        Settings {
            input,
            talker_deg: self.talker.map_or(old.talker_deg, |talker| match talker {
                Choice::Loudest => None,
                Choice::Bearing(degrees) => Some(degrees.round() as i16),
            }),
            radius_mm: self.radius.unwrap_or(old.radius_mm),
            gain_db: self.gain.unwrap_or(old.gain_db),
            boost: self.boost.unwrap_or(old.boost),
            volume_db: self.volume.unwrap_or(old.volume_db),
            profile: self.profile.map_or(old.profile, |name| match name {
                ProfileName::Speech => Profile::Speech,
                ProfileName::Music => Profile::Music,
                ProfileName::Classic => Profile::Classic(ClassicShape::PUBLISHED),
            }),
            kbit_s: self.bitrate.unwrap_or(old.kbit_s),
            delay_ms: self.delay.unwrap_or(old_delay_ms),
            one_way: self.one_way.unwrap_or(old.one_way),
            plaintext: self.plaintext.unwrap_or(old.plaintext),
            channel: self.channel.map_or(old.channel, |Pinned(channel)| channel),
            power_db: self.power.unwrap_or(old.power_db),
            call_at_start: self.call_at_start.unwrap_or(old.call_at_start),
        }
    }
}

fn usual_delay_ms(input: Input) -> u8 {
    if input == Input::Array { Focus::CALL_DELAY_MS } else { Settings::default().delay_ms }
}

/// Settings, displayed as the options that set them.
#[derive(Serialize)]
pub(super) struct Shown(pub(super) Settings);

impl Display for Shown {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Settings { gain_db, volume_db, kbit_s, delay_ms, power_db, .. } = self.0;
        let [boost, one_way, plaintext, call_at_start] =
            [self.0.boost, self.0.one_way, self.0.plaintext, self.0.call_at_start]
                .map(|is_on| if is_on { "on" } else { "off" });
        let input = match self.0.input {
            Input::Microphone => "microphone".into(),
            Input::Line => "line".into(),
            Input::Array => {
                let talker = self.0.talker_deg.map_or("loudest".into(), |deg| deg.to_string());
                format!("array --talker {talker} --radius {}", self.0.radius_mm)
            }
        };
        let profile = match self.0.profile {
            Profile::Speech => "speech",
            Profile::Music => "music",
            Profile::Classic(_) => "classic",
        };
        let channel = self.0.channel.map_or("auto".into(), |channel| channel.to_string());
        write!(
            f,
            "--input {input} --gain {gain_db} --boost {boost} --volume {volume_db} \
             --profile {profile} --bitrate {kbit_s} --delay {delay_ms} --one-way {one_way} \
             --plaintext {plaintext} --channel {channel} --power {power_db} \
             --call-at-start {call_at_start}"
        )
    }
}
