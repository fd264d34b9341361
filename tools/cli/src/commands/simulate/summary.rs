//! The result of a simulated call, for people and as JSON.

use std::fmt;
use std::time::Duration;

use gaussip_crypto::Secrecy;
use gaussip_sim::Report;
use serde::Serialize;

/// The fields are those of [`Report`]. Their names are the JSON keys, which stay.
#[derive(Serialize)]
pub(crate) struct Summary {
    sealed: bool,
    packets: u64,
    lost: u64,
    frames: u64,
    recovered: u64,
    concealed: u64,
    delay_ms: Option<f64>,
    delay_back_ms: Option<f64>,
    sound_gaps: u32,
    connect_ms: f64,
    air_time_percent: f64,
    channel: u8,
    channel_moves: u32,
    rekeys: u32,
    second_pair_channel: Option<u8>,
}

impl Summary {
    /// `input_delay` is spent before the caller's node, in its microphone array.
    pub(super) fn new(report: &Report, secrecy: Secrecy, input_delay: Duration) -> Self {
        let milliseconds = |time: Duration| (time.as_nanos() as f64 / 1e4).round() / 100.0;
        Self {
            sealed: secrecy == Secrecy::Sealed,
            packets: report.packets,
            lost: report.lost,
            frames: report.frames,
            recovered: report.recovered,
            concealed: report.concealed,
            delay_ms: report.delay.map(|delay| milliseconds(input_delay + delay)),
            delay_back_ms: report.delay_back.map(milliseconds),
            sound_gaps: report.sound_gaps,
            connect_ms: milliseconds(report.connect_time),
            air_time_percent: (report.air_share * 1e3).round() / 10.0,
            channel: report.channel.into(),
            channel_moves: report.moves,
            rekeys: report.rekeys,
            second_pair_channel: report.second_pair_channel.map(u8::from),
        }
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { packets, lost, frames, recovered, concealed, channel, .. } = self;
        let secrecy = if self.sealed { "sealed" } else { "NOT ENCRYPTED" };
        let share = 100.0 * *lost as f64 / *packets as f64;
        writeln!(f, "Packets  {packets} sent, {secrecy}; {lost} lost ({share:.1} %)")?;
        writeln!(f, "Frames   {frames}; {recovered} recovered from copies, {concealed} concealed")?;
        if let Some(delay) = self.delay_ms {
            let back = self.delay_back_ms.map(|back| format!(", {back:.1} ms the other way"));
            writeln!(
                f,
                "Delay    {delay:.1} ms, microphone to speaker{}",
                back.unwrap_or_default()
            )?;
        }
        write!(f, "Air      in use {:.0} % of the time; channel {channel}", self.air_time_percent)?;
        match self.channel_moves {
            0 => {}
            1 => write!(f, " after one move")?,
            moves => write!(f, " after {moves} moves")?,
        }
        self.second_pair_channel.map_or(Ok(()), |other| write!(f, "; second pair on {other}"))
    }
}
