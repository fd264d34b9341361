//! A summary as labelled lines, which the terminal and the page both show.

use std::fmt;

use gaussip_node::Settings;
use gaussip_rbf::Profile;

use super::{Handshake, KeyCounts, Playback, Progress, Stream, Summary};
use crate::capture::Direction;
use crate::text::{abridged, counted, nonzero, share};

/// A heading, and labels with their values.
pub(crate) struct Facts {
    pub(crate) heading: String,
    pub(crate) lines: Vec<(&'static str, String)>,
}

impl Facts {
    /// Leaves out the lines that have nothing to say.
    fn new(heading: String, lines: impl IntoIterator<Item = (&'static str, String)>) -> Self {
        Self { heading, lines: lines.into_iter().filter(|(_, text)| !text.is_empty()).collect() }
    }
}

impl Summary {
    /// The capture's facts, then each stream's.
    pub(crate) fn facts(&self) -> impl Iterator<Item = Facts> {
        let streams = self.streams.iter().map(|stream| {
            stream.facts(self.playback.as_ref().filter(|played| played.stream == stream.number))
        });
        std::iter::once(self.capture_facts()).chain(streams)
    }

    pub(crate) fn describe_file(&self) -> String {
        let interfaces = self.file.interfaces.iter().map(|interface| match &interface.name {
            Some(name) => format!("{} on \"{name}\"", interface.describe_link()),
            None => interface.describe_link(),
        });
        let zipped = if self.file.gzipped { "gzipped " } else { "" };
        format!("{zipped}{}, {}", self.file.format, abridged(interfaces, ", "))
    }

    fn capture_facts(&self) -> Facts {
        let unusual = nonzero(&[
            (self.foreign, "foreign"),
            (self.pairing, "pairing"),
            (self.malformed, "malformed"),
            (self.snapped, "cut short"),
            (self.file.other_packets, "packets without a frame"),
        ]);
        let fcs = nonzero(&[
            (self.good_fcs, "good"),
            (self.bad_fcs, "bad"),
            (self.no_fcs, "not captured"),
        ]);
        let nodes = |foreign| {
            let nodes = self.nodes.iter().filter(|node| node.foreign == foreign);
            abridged(nodes.map(|n| format!("{} ({})", n.address, counted(n.frames, "frame"))), ", ")
        };
        let lines = [
            ("File", self.describe_file()),
            ("Comments", self.file.comments.join("\n")),
            ("Frames", format!("{} in {:.2} s", self.frames, self.duration_s)),
            ("FCS", fcs),
            ("Not calls", unusual),
            ("Air time", air_share(self.air_s, self.duration_s)),
            ("Nodes", nodes(false)),
            ("Foreign", nodes(true)),
            ("Handshakes", abridged(self.handshakes.iter().map(Handshake::describe), "\n")),
        ];
        Facts::new("Capture".into(), lines)
    }
}

impl Stream {
    pub(crate) fn title(&self) -> String {
        let way = match self.direction {
            _ if self.overheard => ", overheard",
            Some(Direction::Received) => ", received",
            Some(Direction::Sent) => ", sent",
            None => "",
        };
        format!("Stream {}: {}{way}", self.number, self.route())
    }

    fn facts(&self, playback: Option<&Playback>) -> Facts {
        let (start_s, end_s) = (self.start_s, self.end_s);
        let calls = counted(self.calls, "call");
        let epochs = self.epochs.iter().map(|e| format!("{} from {:.2} s", e.id, e.time_s));
        let channels =
            self.channels.iter().map(|c| format!("{} from {:.2} s", c.channel, c.time_s));
        let delay = self.delay.as_ref().map(|delay| {
            let (jitter, usual, worst) = (delay.jitter_ms, delay.p99_ms, delay.worst_ms);
            format!("{jitter:.2} ms; 99 % of packets at most {usual:.1} ms late, all {worst:.1} ms")
        });
        let signal = self.signal.as_ref().map(|signal| {
            let lqi = signal.mean_lqi.map(|lqi| format!("; link quality {lqi:.0}"));
            let (mean, low, high) = (signal.mean_dbm, signal.weakest_dbm, signal.strongest_dbm);
            format!("{mean:.0} dBm, from {low:.0} to {high:.0}{}", lqi.unwrap_or_default())
        });
        let order = nonzero(&[
            (self.duplicates, "duplicated"),
            (self.reordered, "reordered"),
            (self.strays, "stray"),
        ]);
        let reported = self.reported_lost.map(|lost| format!("{lost} lost"));
        let lines = [
            ("Settings", self.settings.map(describe_settings).unwrap_or_default()),
            ("Packets", format!("{} from {start_s:.2} to {end_s:.2} s, in {calls}", self.received)),
            (if self.was_sent() { "Not sent" } else { "Lost" }, self.describe_loss()),
            (
                "Peer says",
                reported
                    .filter(|_| self.direction != Some(Direction::Received))
                    .unwrap_or_default(),
            ),
            ("Order", order),
            ("Jitter", delay.unwrap_or_default()),
            ("Signal", signal.unwrap_or_default()),
            ("Air time", air_share(self.air_s, end_s - start_s)),
            ("Channels", abridged(channels, ", ")),
            ("Key epochs", abridged(epochs, ", ")),
            ("Keys", self.keys.describe()),
            ("Played", playback.map(Playback::describe).unwrap_or_default()),
        ];
        Facts::new(self.title(), lines)
    }

    fn describe_loss(&self) -> String {
        let loss = &self.loss;
        match loss.lost {
            0 if self.was_sent() => String::new(),
            0 => "none".into(),
            lost if loss.bursts == 1 => format!("{lost} ({}) in a row", share(loss.loss_percent)),
            lost => format!(
                "{lost} ({}) in {}, of {:.1} on average and {} at most",
                share(loss.loss_percent),
                counted(loss.bursts, "burst"),
                loss.mean_burst,
                loss.longest_burst
            ),
        }
    }
}

impl Handshake {
    fn describe(&self) -> String {
        let result = match self.progress {
            Progress::Unanswered => "never answered",
            Progress::Refused => "refused",
            Progress::Challenged => "no INIT followed",
            Progress::InitUnanswered => "no RESPONSE followed",
            Progress::NoAudio => "no audio followed",
            Progress::Needless => "given up, as the link came back",
            Progress::Completed => "completed",
        };
        format!(
            "{} → {} at {:.2} s: {result} ({} in {:.0} ms)",
            self.caller,
            self.listener,
            self.time_s,
            counted(self.frames, "frame"),
            self.duration_s * 1e3
        )
    }
}

impl KeyCounts {
    fn describe(&self) -> String {
        nonzero(&[
            (self.decrypted, "opened"),
            (self.no_key, "no key"),
            (self.bad_tag, "bad tag"),
            (self.replay, "replay"),
        ])
    }
}

impl Playback {
    fn describe(&self) -> String {
        let frames = nonzero(&[
            (self.received, "received"),
            (self.recovered, "recovered"),
            (self.concealed, "concealed"),
            (self.stalled, "added to wait"),
            (self.skipped, "skipped"),
        ]);
        let seconds = self.samples as f64 / f64::from(self.rate_hz);
        format!("{seconds:.2} s at a delay of {} ms; frames: {frames}", self.delay_ms)
    }
}

fn describe_settings(settings: Settings) -> String {
    let sound = match settings.profile {
        Profile::Speech => format!("speech, {} kbit/s", settings.kbit_s),
        Profile::Music => format!("music, {} kbit/s", settings.kbit_s),
        Profile::Classic(shape) => format!("classic, spacing {}", shape.spacing),
    };
    let kind = match settings.plan() {
        Ok(plan) if !plan.caller_speaks() => "a probe",
        Ok(plan) if plan.listener_speaks() => "two-way",
        Ok(_) => "one-way",
        Err(_) => "not usable",
    };
    format!("{sound}, delay {} ms, {kind}", settings.delay_ms)
}

fn air_share(air_s: f64, within_s: f64) -> String {
    match air_s < within_s {
        true => format!("{air_s:.2} s ({})", share(100.0 * air_s / within_s)),
        false => format!("{air_s:.3} s"),
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for Facts { heading, lines } in self.facts() {
            writeln!(f, "{heading}")?;
            for (mut label, text) in lines {
                for line in text.lines() {
                    writeln!(f, "  {:<12}{line}", std::mem::take(&mut label))?;
                }
            }
            writeln!(f)?;
        }
        writeln!(f, "Findings")?;
        let mut findings = self.findings.iter();
        findings
            .try_for_each(|finding| writeln!(f, "  {:<12}{}", finding.level.name(), finding.text))
    }
}
