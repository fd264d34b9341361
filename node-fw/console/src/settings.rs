use core::ops::RangeInclusive;

use gaussip_mac::Channel;
use gaussip_rbf::Profile;
use serde::{Deserialize, Serialize};

/// What a board remembers about how to run. In a call, the caller's profile, bit rate, delay and
/// direction hold for both ends.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Settings {
    /// What is recorded.
    pub input: Input,
    /// The input's gain: analogue for the line, digital for the others.
    pub gain_db: i8,
    /// Adds 20 dB of analogue gain to the microphone.
    pub boost: bool,
    /// The headphone level.
    pub volume_db: i8,
    /// The sample rate and network.
    pub profile: Profile,
    /// Audio bits a second, in thousands.
    pub kbit_s: u8,
    /// From microphone to speaker.
    pub delay_ms: u8,
    /// Only the caller speaks.
    pub one_way: bool,
    /// Packets are authenticated but not encrypted. Both ends must agree.
    pub plaintext: bool,
    /// The only channel to use, if any.
    pub channel: Option<Channel>,
    /// Transmit power, relative to the radio's highest.
    pub power_db: i8,
    /// Calls the peer at power-on, and again whenever the call is lost.
    pub call_at_start: bool,
    /// The bearing of the talker that the array sends, anticlockwise from +x; or else the loudest.
    pub talker_deg: Option<i16>,
    /// From the array's centre to each microphone.
    pub radius_mm: f32,
}

impl Settings {
    /// The range of `gain_db`.
    pub const GAIN_DB: RangeInclusive<i8> = -34..=33;
    /// The range of `volume_db`.
    pub const VOLUME_DB: RangeInclusive<i8> = -73..=6;
    /// The range of `power_db`.
    pub const POWER_DB: RangeInclusive<i8> = -36..=0;
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            input: Input::Microphone,
            gain_db: 0,
            boost: true,
            volume_db: -12,
            profile: Profile::Speech,
            kbit_s: 64,
            delay_ms: 42,
            one_way: false,
            plaintext: false,
            channel: None,
            power_db: 0,
            call_at_start: false,
            talker_deg: None,
            radius_mm: 5.0,
        }
    }
}

/// One of the board's inputs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Input {
    /// The pink jack.
    Microphone,
    /// The blue jack; both channels are mixed.
    Line,
    /// Four I2S microphones on Pmod JD.
    Array,
}
