use core::{ops::Range, time::Duration};

use gaussip_mac::{Channel, FrameBuffer, Reception, air_time};

/// The air, as one chip's antenna meets it.
pub trait Medium {
    /// Announces a frame, which starts shortly.
    fn transmit(&mut self, transmission: Transmission);

    /// Spoils this chip's frames that have not ended by `at`.
    fn spoil(&mut self, at: Duration);

    /// When the next frame from elsewhere is on the air. Frames come in the order of their ends.
    fn next_arrival(&self) -> Option<Range<Duration>>;

    /// Takes that frame as a receiver hears it, damage included. `tuning` is `None` if the chip
    /// was not listening throughout.
    fn take_arrival(&mut self, tuning: Option<Tuning>) -> Option<Reception>;

    /// The end of an audible frame that began within `began` and is still on the air at its end.
    fn frame_in_flight(&self, tuning: Tuning, began: Range<Duration>) -> Option<Duration>;

    /// The power at the chip's input during `span`.
    fn energy_dbm(&self, tuning: Tuning, span: Range<Duration>) -> i8;
}

/// A frame on the air.
#[derive(Clone, Debug, PartialEq)]
pub struct Transmission {
    /// Header, payload and FCS.
    pub frame: FrameBuffer,
    /// Where it is sent.
    pub channel: Channel,
    /// Whether it is sent at 625 kbit/s.
    pub turbo: bool,
    /// The power at the antenna.
    pub power_dbm: f32,
    /// The first bit of the preamble.
    pub start: Duration,
    /// The last bit of the frame.
    pub end: Duration,
}

impl Transmission {
    /// `frame` as it is, at 0 dBm and 250 kbit/s.
    pub fn new(channel: Channel, start: Duration, frame: FrameBuffer) -> Self {
        let end = start + air_time(frame.len());
        Self { frame, channel, turbo: false, power_dbm: 0.0, start, end }
    }

    /// Whether it is on the air at some time within `span`.
    pub fn overlaps(&self, span: &Range<Duration>) -> bool {
        self.start < span.end && span.start < self.end
    }
}

/// How a receiver is set.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tuning {
    /// Where it listens.
    pub channel: Channel,
    /// Whether it expects 625 kbit/s.
    pub turbo: bool,
    /// From the antenna to the chip's input.
    pub gain_db: f32,
}

impl Tuning {
    /// The level at the chip's input of a signal on `channel` that has `antenna_dbm` at the antenna.
    ///
    /// The data sheet gives the rejection one and two channels away. The last figure is assumed.
    pub fn level_dbm(&self, channel: Channel, antenna_dbm: f32) -> f32 {
        let rejection_db = match self.channel.index().abs_diff(channel.index()) {
            0 => 0.0,
            1 => 30.0,
            2 => 40.0,
            _ => 50.0,
        };
        antenna_dbm + self.gain_db - rejection_db
    }

    /// The weakest level at which 99 % of 20-byte frames arrive.
    ///
    /// The data sheet has no figure for turbo mode; this one follows from the ratio of bit rates.
    pub fn sensitivity_dbm(&self) -> f32 {
        if self.turbo { -91.0 } else { -95.0 }
    }

    /// Whether `transmission` is decoded if it is strong enough. By erratum 3 that includes those
    /// a multiple of 20 MHz away.
    pub fn can_decode(&self, transmission: &Transmission) -> bool {
        let offset_mhz =
            self.channel.frequency_mhz().abs_diff(transmission.channel.frequency_mhz());
        self.turbo == transmission.turbo && offset_mhz.is_multiple_of(20)
    }
}
