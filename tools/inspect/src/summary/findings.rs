//! Draws conclusions from a summary's figures.

use gaussip_mac::TICK;
use gaussip_rbf::Profile;

use super::{ChannelStay, Finding, Handshake, Level, Loss, Playback, Progress, Stream, Summary};
use crate::analysis::{MAX_PAIRS, PEAK_PACKETS};
use crate::capture::Ending;
use crate::text::{counted, percent, share};

/// Loss that the copies mostly hide, and loss that they cannot.
const NOTABLE_LOSS_PERCENT: f64 = 2.0;
const HEAVY_LOSS_PERCENT: f64 = 30.0;
/// A peak is worth naming from this height.
const PEAK_PERCENT: f64 = 10.0;
/// Bursts this much longer than independent losses would make them.
const BURSTY_RATIO: f64 = 1.5;
const AUDIBLE_CONCEALMENT_PERCENT: f64 = 1.0;
const BAD_CONCEALMENT_PERCENT: f64 = 5.0;
/// The MRF24J40 hears down to -95 dBm, and indoor fading takes ten more.
const WEAK_DBM: f64 = -85.0;
/// A packet this late has used up the wait for one copy.
const LATE_MS: f64 = 10.0;
const BAD_FCS_PERCENT: f64 = 1.0;
const BUSY_AIR_PERCENT: f64 = 2.0;
/// The most findings of one kind in a stream.
const MAX_ALIKE: usize = 3;

/// The findings, gravest first.
pub(super) fn find(summary: &Summary) -> Vec<Finding> {
    let mut found = Findings::default();
    found.capture(summary);
    let failed = summary.handshakes.iter().filter(|h| h.progress < Progress::Needless);
    // The rest of a handshake may be among the frames that were cut short.
    if summary.snapped == 0 {
        failed.take(MAX_ALIKE).for_each(|handshake| found.handshake(handshake));
    }
    for stream in &summary.streams {
        let opposite = summary.opposite(stream);
        // Of a call's two streams, the one that shows best what happened to both.
        let rank = |stream: &Stream| (stream.was_sent(), stream.number);
        let leads = opposite.is_none_or(|other| rank(stream) < rank(other));
        found.stream = Some(stream.number);
        if stream.overheard {
            leads.then(|| found.neighbour(stream));
            continue;
        }
        if stream.was_sent() {
            found.reported_loss(stream);
        } else {
            found.silences(stream);
            found.loss(stream);
        }
        found.delivery(stream);
        found.keys(stream);
        if leads {
            found.link(stream, opposite.is_some());
            found.moves(&stream.channels);
        }
    }
    if let Some((playback, stream)) = summary.playback.as_ref().zip(summary.focus()) {
        found.stream = Some(stream.number);
        found.playback(playback, stream);
    }
    found.list.sort_by_key(|finding| finding.level);
    found.list
}

#[derive(Default)]
struct Findings {
    list: Vec<Finding>,
    /// The stream that new findings are about.
    stream: Option<usize>,
}

impl Findings {
    fn add(&mut self, level: Level, text: String) {
        self.list.push(Finding { level, text, stream: self.stream, time_s: None });
    }

    fn add_at(&mut self, level: Level, time_s: f64, text: String) {
        self.list.push(Finding { level, text, stream: self.stream, time_s: Some(time_s) });
    }

    fn capture(&mut self, summary: &Summary) {
        if summary.file.ending != Ending::Complete {
            let ending = &summary.file.ending;
            self.add(Level::Warning, format!("The capture {ending}; this report stops there."));
        }
        if summary.streams.is_empty() && summary.handshakes.is_empty() {
            self.add(Level::Note, "There is no gaussip call in this capture.".into());
        }
        if summary.bad_fcs > 0 {
            let damaged = percent(summary.bad_fcs, summary.frames);
            let level = if damaged < BAD_FCS_PERCENT { Level::Note } else { Level::Warning };
            let (frames, damaged) = (counted(summary.bad_fcs, "frame"), share(damaged));
            self.add(
                level,
                format!("{frames} ({damaged}) had a bad FCS: collisions or a weak signal."),
            );
        }
        if summary.foreign > 0 {
            let busy = 100.0 * summary.foreign_air_s / summary.duration_s.max(summary.air_s);
            let competes = busy >= BUSY_AIR_PERCENT && !summary.streams.is_empty();
            let level = if competes { Level::Warning } else { Level::Note };
            let (frames, busy) = (counted(summary.foreign, "foreign frame"), share(busy));
            let using = if competes { format!(", using {busy} of the air") } else { String::new() };
            self.add(level, format!("Other 802.15.4 networks sent {frames}{using}."));
        }
        if summary.snapped > 0 {
            let frames = counted(summary.snapped, "frame");
            self.add(
                Level::Warning,
                format!("The snapshot length cut {frames} short; capture with none."),
            );
        }
        if summary.malformed > 0 {
            let frames = counted(summary.malformed, "frame");
            self.add(
                Level::Warning,
                format!("{frames} in gaussip's PAN had an unknown type or length."),
            );
        }
        if summary.unfollowed > 0 {
            let frames = counted(summary.unfollowed, "frame");
            let text =
                format!("Only {MAX_PAIRS} pairs of nodes are followed, which leaves out {frames}.");
            self.add(Level::Warning, text);
        }
        if !summary.has_keys && summary.streams.iter().any(|stream| !stream.plaintext) {
            self.add(
                Level::Note,
                "The audio is sealed; --keylog shows what the listener heard.".into(),
            );
        }
    }

    fn handshake(&mut self, handshake: &Handshake) {
        let Handshake { caller, listener, time_s, .. } = handshake;
        let what = match handshake.progress {
            Progress::Unanswered => format!(
                "was never answered: {listener} is not listening, is out of range, or has another pairing"
            ),
            Progress::Refused => {
                format!("was refused: {}", handshake.refusal.as_deref().unwrap_or_default())
            }
            Progress::Challenged => {
                format!("stopped at the challenge: {caller} may not hear {listener}")
            }
            Progress::InitUnanswered => "stopped at INIT: it or its RESPONSE was lost".into(),
            Progress::NoAudio | Progress::Needless | Progress::Completed => {
                "was answered, but no audio followed: the call was declined or left ringing".into()
            }
        };
        let text = format!("The handshake from {caller} at {time_s:.1} s {what}.");
        self.add_at(Level::Problem, *time_s, text);
    }

    fn silences(&mut self, stream: &Stream) {
        let mut longest: Vec<_> = stream.silences.iter().collect();
        longest.sort_by(|a, b| b.duration_s.total_cmp(&a.duration_s));
        for silence in longest.into_iter().take(MAX_ALIKE) {
            let (level, then) = match silence.new_call {
                true => (Level::Note, ", until the nodes connected again"),
                false => (Level::Problem, ""),
            };
            let (source, time_s, seconds) = (stream.source, silence.time_s, silence.duration_s);
            let text =
                format!("Nothing came from {source} for {seconds:.1} s after {time_s:.1} s{then}.");
            self.add_at(level, time_s, text);
        }
    }

    fn neighbour(&mut self, stream: &Stream) {
        let (route, from, to) = (stream.route(), stream.start_s, stream.end_s);
        let text =
            format!("Another call, {route}, was on the channel between {from:.1} and {to:.1} s.");
        self.add_at(Level::Warning, from, text);
    }

    fn reported_loss(&mut self, stream: &Stream) {
        let Some(lost @ 1..) = stream.reported_lost else { return };
        let missed = percent(lost, stream.loss.packets);
        let (source, destination, portion) = (stream.source, stream.destination, share(missed));
        let text =
            format!("{destination} reports that {portion} of the packets from {source} were lost.");
        self.add(loss_level(missed), text);
    }

    fn loss(&mut self, stream: &Stream) {
        let (loss, source) = (&stream.loss, stream.source);
        if loss.lost == 0 {
            if stream.received > 0 {
                self.add(Level::Good, format!("No packet from {source} was lost."));
            }
            return;
        }
        let independent_burst = 100.0 / (100.0 - loss.loss_percent);
        let manner = match (loss.mean_burst > BURSTY_RATIO * independent_burst, loss.bursts) {
            (true, 1) => ", all in a row".into(),
            (true, _) => format!(", in bursts of up to {}", loss.longest_burst),
            (false, _) => String::new(),
        };
        let (lost, of, portion) = (loss.lost, loss.packets, share(loss.loss_percent));
        let verb = if lost == 1 { "was" } else { "were" };
        let text = format!("{lost} of {of} packets from {source} {verb} lost ({portion}){manner}.");
        self.add(loss_level(loss.loss_percent), text);
        self.peaks(stream);
    }

    fn peaks(&mut self, stream: &Stream) {
        let least = PEAK_PERCENT.max(highest_by_chance(&stream.loss));
        // A silence has its own finding.
        let peak_s = TICK.as_secs_f64() * PEAK_PACKETS as f64;
        let is_silence = |time_s: f64| {
            let mut silences = stream.silences.iter();
            silences.any(|s| (s.time_s - peak_s..s.time_s + s.duration_s).contains(&time_s))
        };
        let peaks = stream.loss.peaks.iter();
        for peak in peaks.filter(|peak| peak.loss_percent >= least && !is_silence(peak.time_s)) {
            let (height, time_s) = (share(peak.loss_percent), peak.time_s);
            let channel = peak.channel.map(|n| format!(" on channel {n}")).unwrap_or_default();
            let text =
                format!("From {}, loss rose to {height} at {time_s:.1} s{channel}.", stream.source);
            self.add_at(loss_level(peak.loss_percent), time_s, text);
        }
    }

    fn delivery(&mut self, stream: &Stream) {
        let source = stream.source;
        if let Some(signal) = stream.signal.as_ref().filter(|signal| signal.mean_dbm <= WEAK_DBM) {
            let text = format!(
                "The signal from {source} is weak, {:.0} dBm on average; move the nodes closer.",
                signal.mean_dbm
            );
            self.add(Level::Warning, text);
        }
        if let Some(delay) = stream.delay.as_ref().filter(|delay| delay.worst_ms >= LATE_MS) {
            let level = if delay.p99_ms >= LATE_MS { Level::Warning } else { Level::Note };
            let (verb, cause) = if stream.was_sent() {
                ("left", ": that machine was held up")
            } else {
                ("came", "")
            };
            let (worst, time_s) = (delay.worst_ms, delay.worst_at_s);
            let text = format!(
                "Packets from {source} {verb} up to {worst:.0} ms late, at {time_s:.1} s{cause}."
            );
            self.add_at(level, time_s, text);
        }
        for (count, what) in [
            (stream.reordered, "came out of order"),
            (stream.duplicates, "came twice"),
            (stream.strays, "had an epoch or counter that does not fit the call"),
        ] {
            if count > 0 {
                self.add(
                    Level::Note,
                    format!("{} from {source} {what}.", counted(count, "packet")),
                );
            }
        }
    }

    fn keys(&mut self, stream: &Stream) {
        let keys = stream.keys;
        let bad_tag = match keys.decrypted {
            0 => "had a bad tag, and none opened: the key in the log is wrong",
            _ => "had a bad tag: forged or altered",
        };
        for (level, count, what) in [
            (Level::Warning, keys.no_key, "had no key in the key log"),
            (Level::Problem, keys.bad_tag, bad_tag),
            (Level::Warning, keys.replay, "came as a replay, which a node drops"),
        ] {
            if count > 0 {
                self.add(
                    level,
                    format!("{} from {} {what}.", counted(count, "packet"), stream.source),
                );
            }
        }
    }

    /// What holds for both directions.
    fn link(&mut self, stream: &Stream, is_answered: bool) {
        if stream.plaintext {
            let text = format!(
                "The call {} is not encrypted: anyone in range can listen.",
                stream.route()
            );
            self.add(Level::Warning, text);
        }
        if !is_answered && stream.was_sent() {
            self.add(Level::Problem, format!("No packet came back from {}.", stream.destination));
        }
    }

    fn moves(&mut self, stays: &[ChannelStay]) {
        let least = stays.iter().map(|stay| stay.loss_percent).fold(f64::MAX, f64::min);
        if stays.len() > 2 && least >= PEAK_PERCENT {
            let (moves, least) = (stays.len() - 1, share(least));
            let text = format!(
                "The call changed channel {moves} times and never lost less than {least}, so no \
                 one channel is to blame."
            );
            return self.add_at(Level::Note, stays[1].time_s, text);
        }
        for [from, to] in stays.array_windows().take(MAX_ALIKE) {
            let effect = match from.loss_percent.max(to.loss_percent) {
                0.0 => String::new(),
                _ => format!(
                    "; loss went from {} to {}",
                    share(from.loss_percent),
                    share(to.loss_percent)
                ),
            };
            let (from, time_s, to) = (from.channel, to.time_s, to.channel);
            let text =
                format!("The call moved from channel {from} to {to} at {time_s:.1} s{effect}.");
            self.add_at(Level::Note, time_s, text);
        }
        if let Some(next) = stays.get(MAX_ALIKE + 1) {
            let more = counted((stays.len() - MAX_ALIKE - 1) as u64, "more time");
            self.add_at(Level::Note, next.time_s, format!("The call changed channel {more}."));
        }
    }

    fn playback(&mut self, playback: &Playback, stream: &Stream) {
        let (made_up, portion) = (playback.made_up(), playback.made_up_percent());
        let level = match portion {
            ..AUDIBLE_CONCEALMENT_PERCENT => Level::Note,
            ..BAD_CONCEALMENT_PERCENT => Level::Warning,
            _ => Level::Problem,
        };
        if made_up > 0 {
            let (frames, portion) = (counted(made_up, "frame"), share(portion));
            let outages = stream.silences.iter().filter(|silence| !silence.new_call);
            let silent_s: f64 = outages.map(|silence| silence.duration_s).sum();
            let profile = stream.settings.map(|settings| settings.profile);
            let advice = match level {
                Level::Note => "",
                _ if 2.0 * silent_s > made_up as f64 * TICK.as_secs_f64() => {
                    ", mostly while nothing came"
                }
                _ if playback.stalled > playback.concealed => ", mostly to wait for late packets",
                _ if matches!(profile, Some(Profile::Classic(_))) => "; classic sends no copies",
                _ => "; a call with a longer --delay gives copies more time",
            };
            self.add(level, format!("The listener had to make up {frames} ({portion}){advice}."));
        }
        if playback.recovered > 0 {
            let (recovered, missing) =
                (playback.recovered, playback.recovered + playback.concealed);
            let missing = counted(missing, "missing frame");
            self.add(
                Level::Good,
                format!("Copies in later packets recovered {recovered} of {missing}."),
            );
        }
        if playback.other_rates {
            let text =
                format!("The audio leaves out calls that were not at {} Hz.", playback.rate_hz);
            self.add(Level::Warning, text);
        }
    }
}

/// The peak, in percent, that steady and independent loss seldom reaches. The highest of `n` normal
/// values lies near `sqrt(2 ln n)` deviations; two more allow for the skew and the sliding window.
fn highest_by_chance(loss: &Loss) -> f64 {
    let (mean, window) = (loss.loss_percent, PEAK_PACKETS as f64);
    let windows = (loss.packets as f64 / window).max(1.0);
    mean + (mean * (100.0 - mean) / window).sqrt() * ((2.0 * windows.ln()).sqrt() + 2.0)
}

fn loss_level(loss_percent: f64) -> Level {
    match loss_percent {
        ..NOTABLE_LOSS_PERCENT => Level::Note,
        ..HEAVY_LOSS_PERCENT => Level::Warning,
        _ => Level::Problem,
    }
}
