//! What a whole capture shows. These types are the JSON of `gaussip inspect --json`; times count
//! in seconds from the first frame.

mod facts;
mod findings;

use std::io::{self, Write};

use gaussip_mac::{Address, ShortAddress};
use gaussip_node::Settings;
use serde::Serialize;

use crate::Error;
use crate::analysis::Gap;
use crate::capture::{Direction, FileInfo};
use crate::replay::StreamChoice;
use crate::text::{as_optional_text, as_text, percent};

/// The figures and findings of a capture. It displays as the terminal's summary.
#[derive(Debug, Default, Serialize)]
pub struct Summary {
    /// The file itself.
    pub file: FileInfo,
    pub(crate) duration_s: f64,
    pub(crate) frames: u64,
    pub(crate) good_fcs: u64,
    pub(crate) bad_fcs: u64,
    pub(crate) no_fcs: u64,
    pub(crate) foreign: u64,
    pub(crate) malformed: u64,
    pub(crate) snapped: u64,
    pub(crate) pairing: u64,
    /// Frames between more pairs of nodes than are followed.
    pub(crate) unfollowed: u64,
    pub(crate) air_s: f64,
    pub(crate) foreign_air_s: f64,
    pub(crate) has_keys: bool,
    #[serde(flatten)]
    pub(crate) keys: KeyCounts,
    pub(crate) nodes: Vec<Node>,
    pub(crate) handshakes: Vec<Handshake>,
    pub(crate) streams: Vec<Stream>,
    pub(crate) playback: Option<Playback>,
    pub(crate) findings: Vec<Finding>,
    /// The number of the stream that audio, trace and timeline are of.
    #[serde(skip)]
    pub(crate) focus: Option<usize>,
}

impl Summary {
    /// Adds what follows from the figures.
    pub(crate) fn conclude(
        mut self,
        choice: Option<StreamChoice>,
        playback: Option<Playback>,
    ) -> Result<Self, Error> {
        self.focus = match choice {
            Some(choice) => {
                let chosen = self.streams.iter().find(|s| choice.matches(s.number, s.source));
                Some(chosen.ok_or(Error::NoSuchStream(self.streams.len()))?.number)
            }
            None => playback.as_ref().map(|playback| playback.stream).or_else(|| {
                let first_heard = self.streams.iter().min_by_key(|s| (s.overheard, s.was_sent()));
                first_heard.map(|stream| stream.number)
            }),
        };
        self.playback = playback;
        self.findings = findings::find(&self);
        Ok(self)
    }

    /// The reason, if an inspection gave no sound.
    pub fn why_no_audio(&self) -> Error {
        let Some(stream) = self.focus() else { return Error::NoSuchStream(0) };
        Error::NoAudio(match stream.keys.decrypted > 0 || stream.plaintext {
            false if self.has_keys => "no key of the log opens its packets; use this call's log",
            false => "it is sealed; pass the call's key log with --keylog",
            true if stream.settings.is_none() => {
                "the capture is too short to hold the call's settings; capture a few seconds"
            }
            true => "none was received; name a stream that carries audio with --stream",
        })
    }

    /// Writes one line for each packet of the chosen stream: `1` if it was lost, else `0`.
    pub fn write_loss_trace(&self, mut output: impl Write) -> Result<(), Error> {
        let loss = &self.focus().ok_or(Error::NoSuchStream(0))?.loss;
        let mut repeat = |line: &[u8], count| -> io::Result<()> {
            (0..count).try_for_each(|_| output.write_all(line))
        };
        let mut written = 0;
        for gap in &loss.gaps {
            repeat(b"0\n", gap.first - written)?;
            repeat(b"1\n", gap.count.into())?;
            written = gap.end();
        }
        Ok(repeat(b"0\n", loss.packets - written)?)
    }

    /// The packets that go the other way.
    pub(crate) fn opposite(&self, stream: &Stream) -> Option<&Stream> {
        let ends = (stream.destination, stream.source);
        self.streams.iter().find(|other| (other.source, other.destination) == ends)
    }

    pub(crate) fn focus(&self) -> Option<&Stream> {
        self.streams.iter().find(|stream| Some(stream.number) == self.focus)
    }
}

/// The verdicts of the key log.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub(crate) struct KeyCounts {
    pub(crate) decrypted: u64,
    pub(crate) no_key: u64,
    pub(crate) bad_tag: u64,
    pub(crate) replay: u64,
}

impl KeyCounts {
    pub(crate) fn add(&mut self, other: &Self) {
        self.decrypted += other.decrypted;
        self.no_key += other.no_key;
        self.bad_tag += other.bad_tag;
        self.replay += other.replay;
    }
}

#[derive(Debug, Serialize)]
pub(crate) struct Node {
    #[serde(serialize_with = "as_text")]
    pub(crate) address: Address,
    pub(crate) foreign: bool,
    pub(crate) frames: u64,
}

/// One attempt to connect, with its repeats.
#[derive(Debug, Serialize)]
pub(crate) struct Handshake {
    #[serde(serialize_with = "as_text")]
    pub(crate) caller: ShortAddress,
    #[serde(serialize_with = "as_text")]
    pub(crate) listener: ShortAddress,
    pub(crate) time_s: f64,
    pub(crate) duration_s: f64,
    pub(crate) frames: u64,
    pub(crate) progress: Progress,
    pub(crate) refusal: Option<String>,
}

/// How far a handshake came, in rising order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Progress {
    Unanswered,
    Refused,
    Challenged,
    InitUnanswered,
    NoAudio,
    /// The call went on under its old keys.
    Needless,
    Completed,
}

/// The DATA packets from one node to another, over all their calls.
#[derive(Debug, Serialize)]
pub(crate) struct Stream {
    pub(crate) number: usize,
    #[serde(serialize_with = "as_text")]
    pub(crate) source: ShortAddress,
    #[serde(serialize_with = "as_text")]
    pub(crate) destination: ShortAddress,
    pub(crate) direction: Option<Direction>,
    /// It is part of a call between two other nodes than the capturing one.
    pub(crate) overheard: bool,
    pub(crate) plaintext: bool,
    #[serde(serialize_with = "as_optional_text")]
    pub(crate) settings: Option<Settings>,
    pub(crate) calls: u64,
    pub(crate) start_s: f64,
    pub(crate) end_s: f64,
    pub(crate) air_s: f64,
    pub(crate) received: u64,
    #[serde(flatten)]
    pub(crate) loss: Loss,
    /// What the destination says it lost, in its control bytes.
    pub(crate) reported_lost: Option<u64>,
    pub(crate) duplicates: u64,
    pub(crate) reordered: u64,
    pub(crate) strays: u64,
    #[serde(flatten)]
    pub(crate) keys: KeyCounts,
    pub(crate) delay: Option<Delay>,
    pub(crate) signal: Option<Signal>,
    pub(crate) epochs: Vec<Epoch>,
    pub(crate) channels: Vec<ChannelStay>,
    pub(crate) silences: Vec<Silence>,
}

impl Stream {
    pub(crate) fn new(source: ShortAddress, destination: ShortAddress) -> Self {
        Self {
            number: 0,
            source,
            destination,
            direction: None,
            overheard: false,
            plaintext: false,
            settings: None,
            calls: 0,
            start_s: 0.0,
            end_s: 0.0,
            air_s: 0.0,
            received: 0,
            loss: Loss::default(),
            reported_lost: None,
            duplicates: 0,
            reordered: 0,
            strays: 0,
            keys: KeyCounts::default(),
            delay: None,
            signal: None,
            epochs: Vec::new(),
            channels: Vec::new(),
            silences: Vec::new(),
        }
    }

    /// Whether the capturing node sent it, so that its gaps are packets that were never sent.
    pub(crate) fn was_sent(&self) -> bool {
        self.direction == Some(Direction::Sent)
    }

    pub(crate) fn route(&self) -> String {
        format!("{} → {}", self.source, self.destination)
    }
}

#[derive(Debug, Default, Serialize)]
pub(crate) struct Loss {
    /// Received and lost.
    pub(crate) packets: u64,
    pub(crate) lost: u64,
    pub(crate) loss_percent: f64,
    pub(crate) bursts: u64,
    pub(crate) mean_burst: f64,
    pub(crate) longest_burst: u32,
    /// The worst stretches of a hundred packets, worst first.
    pub(crate) peaks: Vec<Peak>,
    #[serde(skip)]
    pub(crate) gaps: Vec<Gap>,
}

#[derive(Debug, Serialize)]
pub(crate) struct Peak {
    pub(crate) time_s: f64,
    pub(crate) channel: Option<u8>,
    pub(crate) loss_percent: f64,
}

/// How much longer packets took than the quickest.
#[derive(Debug, Serialize)]
pub(crate) struct Delay {
    pub(crate) jitter_ms: f64,
    pub(crate) p99_ms: f64,
    pub(crate) worst_ms: f64,
    pub(crate) worst_at_s: f64,
}

#[derive(Debug, Serialize)]
pub(crate) struct Signal {
    pub(crate) mean_dbm: f64,
    pub(crate) weakest_dbm: f32,
    pub(crate) strongest_dbm: f32,
    pub(crate) mean_lqi: Option<f64>,
}

#[derive(Debug, Serialize)]
pub(crate) struct Epoch {
    pub(crate) id: u8,
    pub(crate) time_s: f64,
    pub(crate) has_key: bool,
}

#[derive(Debug, Serialize)]
pub(crate) struct ChannelStay {
    pub(crate) channel: u8,
    pub(crate) time_s: f64,
    pub(crate) loss_percent: f64,
    /// The index of its first packet.
    #[serde(skip)]
    pub(crate) first: u64,
}

#[derive(Debug, Serialize)]
pub(crate) struct Silence {
    pub(crate) time_s: f64,
    pub(crate) duration_s: f64,
    /// It ended with new keys, and nothing shows that the same call went on.
    pub(crate) new_call: bool,
}

/// How the frames of one stream were played.
#[derive(Debug, Default, Serialize)]
pub(crate) struct Playback {
    pub(crate) stream: usize,
    pub(crate) rate_hz: u32,
    pub(crate) delay_ms: u8,
    pub(crate) samples: u64,
    pub(crate) received: u64,
    pub(crate) recovered: u64,
    pub(crate) concealed: u64,
    pub(crate) stalled: u64,
    pub(crate) skipped: u64,
    /// Calls at another sample rate were left out.
    pub(crate) other_rates: bool,
}

impl Playback {
    /// Frames whose sound came from no packet.
    pub(crate) fn made_up(&self) -> u64 {
        self.concealed + self.stalled
    }

    pub(crate) fn made_up_percent(&self) -> f64 {
        percent(self.made_up(), self.received + self.recovered + self.made_up())
    }
}

/// A conclusion in plain words.
#[derive(Debug, Serialize)]
pub(crate) struct Finding {
    pub(crate) level: Level,
    pub(crate) text: String,
    pub(crate) stream: Option<usize>,
    pub(crate) time_s: Option<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Level {
    Problem,
    Warning,
    Note,
    Good,
}

impl Level {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Problem => "problem",
            Self::Warning => "warning",
            Self::Note => "note",
            Self::Good => "good",
        }
    }
}
