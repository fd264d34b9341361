//! What the caller chooses for a call, and what follows from it.

use core::fmt;
use core::str::FromStr;
use core::time::Duration;

use gaussip_mac::{SlotError, SlotPlan, TICK};
use gaussip_proto::{Format, FormatError};
use gaussip_rbf::{ClassicShape, Profile, ShapeError};
use serde::{Deserialize, Serialize};

use crate::framing;

/// The longest delay that can be chosen.
pub const MAX_DELAY_MS: u8 = 200;

/// What a frame needs besides the codec's own delay: 4.3 ms of air at most, and 5.2 ms for the
/// processors, buses and resamplers at both ends.
const TRANSIT: Duration = Duration::from_micros(9_500);

/// The caller's choices, which hold in both directions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Settings {
    /// The sample rate and network.
    pub profile: Profile,
    /// Audio bits a second, copies included, in thousands.
    pub kbit_s: u8,
    /// The most that may pass from microphone to speaker. Each 10 ms over the least buys one more
    /// packet that can carry a copy.
    pub delay_ms: u8,
    /// The part of `delay_ms` that is spent before the node, as in a microphone array.
    pub input_delay_ms: u8,
    /// Only the caller sends audio, and it uses the spare air too. `classic` is always one-way.
    pub one_way: bool,
    /// Measures the link with packets of the usual size. No bell rings and no microphone opens.
    pub probe: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            profile: Profile::Speech,
            kbit_s: 64,
            delay_ms: 42,
            input_delay_ms: 0,
            one_way: false,
            probe: false,
        }
    }
}

/// Why settings cannot be used.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum SettingsError {
    /// The published network cannot have this shape.
    #[error(transparent)]
    Shape(#[from] ShapeError),
    /// The audio does not fit a packet.
    #[error(transparent)]
    Format(#[from] FormatError),
    /// The packets do not fit a tick.
    #[error(transparent)]
    Slots(#[from] SlotError),
    /// The delay is out of range.
    #[error("a delay of {chosen} ms is out of range; choose {least} to {MAX_DELAY_MS}")]
    Delay {
        /// The delay asked for.
        chosen: u8,
        /// What the codec, the air and the computing take.
        least: u32,
    },
    /// The text is not what [`Settings`] displays.
    #[error("unreadable call settings")]
    Text,
}

/// Settings that have been found to work, with their consequences.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Plan {
    settings: Settings,
    format: Format,
    slots: SlotPlan,
}

impl Settings {
    /// Checks the settings.
    pub fn plan(self) -> Result<Plan, SettingsError> {
        if let Profile::Classic(shape) = self.profile {
            shape.check()?;
        }
        let format = Format::new(self.profile, self.kbit_s, 0)?;
        let frame_len = framing::packet_frame_len(format.payload_bytes());
        let slots = if format.parts() > 1 {
            SlotPlan::two_parts(frame_len, framing::packet_frame_len(0))?
        } else if self.one_way {
            SlotPlan::one_way(frame_len)?
        } else {
            SlotPlan::two_way(frame_len)?
        };

        let last_part = slots.leader_offset(format.parts() as u8 - 1);
        let least = (self.codec_delay() + last_part + TRANSIT).as_micros() as u32;
        let least = least.div_ceil(1_000) + u32::from(self.input_delay_ms);
        let spare_ms = u32::from(self.delay_ms)
            .checked_sub(least)
            .filter(|_| self.delay_ms <= MAX_DELAY_MS)
            .ok_or(SettingsError::Delay { chosen: self.delay_ms, least })?;
        let depth = spare_ms / TICK.as_millis() as u32;
        let format = Format::new(self.profile, self.kbit_s, depth as u8)?;
        Ok(Plan { settings: self, format, slots })
    }

    /// One frame, and the network's lag.
    pub(crate) fn codec_delay(self) -> Duration {
        TICK + TICK * self.profile.lag_samples() as u32 / self.profile.frame_samples() as u32
    }

    /// Reads the form that [`Control::Settings`](crate::wire::Control::Settings) carries.
    pub fn from_bytes(bytes: &[u8]) -> Option<Self> {
        postcard::from_bytes(bytes).ok()
    }
}

impl Plan {
    /// The settings themselves.
    pub fn settings(&self) -> Settings {
        self.settings
    }

    /// The shape of the audio payloads.
    pub fn format(&self) -> Format {
        self.format
    }

    /// Who sends when, on a radio.
    pub fn slots(&self) -> SlotPlan {
        self.slots
    }

    /// Whether the caller sends audio.
    pub fn caller_speaks(&self) -> bool {
        !self.settings.probe
    }

    /// Whether the listener sends audio.
    pub fn listener_speaks(&self) -> bool {
        self.caller_speaks() && !self.is_one_way()
    }

    /// Whether the caller, or else the listener, sends audio.
    pub fn speaks(&self, is_caller: bool) -> bool {
        if is_caller { self.caller_speaks() } else { self.listener_speaks() }
    }

    /// Whether the listener's packets hold control bytes only.
    pub(crate) fn is_one_way(&self) -> bool {
        self.settings.one_way || self.format.parts() > 1
    }
}

/// `name=value` pairs, as captures record them.
impl fmt::Display for Settings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.profile {
            Profile::Speech => write!(f, "profile=speech")?,
            Profile::Music => write!(f, "profile=music")?,
            Profile::Classic(ClassicShape { spacing, width, learning_rate, buffer, cycles }) => {
                write!(f, "profile=classic:{spacing}:{width}:{learning_rate}:{buffer}:{cycles}")?;
            }
        }
        let Self { kbit_s, delay_ms, input_delay_ms, one_way, probe, .. } = self;
        write!(f, " bitrate={kbit_s} delay={delay_ms} input-delay={input_delay_ms}")?;
        write!(f, " one-way={one_way} probe={probe}")
    }
}

/// Names that are unknown are skipped, and those that are missing keep their default.
impl FromStr for Settings {
    type Err = SettingsError;

    fn from_str(text: &str) -> Result<Self, SettingsError> {
        let mut settings = Self::default();
        for pair in text.split_whitespace() {
            let (name, value) = pair.split_once('=').ok_or(SettingsError::Text)?;
            match name {
                "profile" => settings.profile = parse_profile(value)?,
                "bitrate" => settings.kbit_s = parse(value)?,
                "delay" => settings.delay_ms = parse(value)?,
                "input-delay" => settings.input_delay_ms = parse(value)?,
                "one-way" => settings.one_way = parse(value)?,
                "probe" => settings.probe = parse(value)?,
                _ => {}
            }
        }
        Ok(settings)
    }
}

fn parse_profile(text: &str) -> Result<Profile, SettingsError> {
    let mut fields = text.split(':');
    let mut field = || fields.next().unwrap_or_default();
    match field() {
        "speech" => Ok(Profile::Speech),
        "music" => Ok(Profile::Music),
        "classic" => Ok(Profile::Classic(ClassicShape {
            spacing: parse(field())?,
            width: parse(field())?,
            learning_rate: parse(field())?,
            buffer: parse(field())?,
            cycles: parse(field())?,
        })),
        _ => Err(SettingsError::Text),
    }
}

fn parse<T: FromStr>(text: &str) -> Result<T, SettingsError> {
    text.parse().map_err(|_| SettingsError::Text)
}

#[cfg(test)]
mod tests {
    use std::string::ToString;

    use super::*;

    const CLASSIC: Profile = Profile::Classic(ClassicShape::PUBLISHED);

    #[test]
    fn each_ten_milliseconds_over_the_least_buys_a_packet() {
        let depth = |delay_ms, input_delay_ms| {
            let settings = Settings { delay_ms, input_delay_ms, ..Settings::default() };
            settings.plan().map(|plan| plan.format().depth())
        };
        assert_eq!([22, 31, 42, 200].map(|delay| depth(delay, 0)), [0, 0, 2, 17].map(Ok));
        assert_eq!(depth(57, 10), Ok(2));
        assert_eq!(depth(21, 0), Err(SettingsError::Delay { chosen: 21, least: 22 }));
        assert_eq!(depth(201, 0), Err(SettingsError::Delay { chosen: 201, least: 22 }));
    }

    #[test]
    fn text_comes_back_as_the_same_settings() {
        for profile in [Profile::Speech, Profile::Music, CLASSIC] {
            let settings = Settings { profile, kbit_s: 24, one_way: true, ..Settings::default() };
            assert_eq!(settings.to_string().parse(), Ok(settings));
        }
    }

    #[test]
    fn damaged_text_and_random_bytes_are_refused_or_usable() {
        let mut random = fastrand::Rng::with_seed(3);
        let text = Settings { profile: CLASSIC, ..Settings::default() }.to_string();
        let mut usable = 0;
        for _ in 0..20_000 {
            let mut bytes = text.clone().into_bytes();
            bytes[random.usize(..text.len())] = random.u8(b' '..b'~');
            let parsed = core::str::from_utf8(&bytes).unwrap().parse().ok();
            bytes.fill_with(|| random.u8(..) >> random.u32(..8));
            for settings in [parsed, Settings::from_bytes(&bytes)].into_iter().flatten() {
                if let Ok(plan) = settings.plan() {
                    assert!(framing::packet_frame_len(plan.format().payload_bytes()) <= 127);
                    usable += 1;
                }
            }
        }
        assert!(usable > 1_000);
    }
}
