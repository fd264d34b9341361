//! From gaps to figures of loss.

use super::sequence::Gap;
use crate::summary::{ChannelStay, Loss, Peak};
use crate::text::percent;

/// Peaks are measured over this many packets: a second of a two-way call.
pub(crate) const PEAK_PACKETS: u64 = 100;
/// Peaks that lie closer than this are one.
const APART: u64 = 5 * PEAK_PACKETS;
const MAX_PEAKS: usize = 3;

/// The loss in a stream of `sent` packets.
pub(super) fn measure(sent: u64, gaps: Vec<Gap>) -> Loss {
    let lost = gaps.iter().map(|gap| u64::from(gap.count)).sum();
    let mut peaks: Vec<(u64, Peak)> = Vec::new();
    for _ in 0..MAX_PEAKS {
        let is_apart = |first: u64| peaks.iter().all(|(other, _)| other.abs_diff(first) >= APART);
        let windows = windows(&gaps).filter(|(gap, _)| is_apart(gap.first));
        // Of equal windows, the earliest.
        let Some((gap, lost)) = windows.min_by_key(|&(_, lost)| PEAK_PACKETS - lost) else { break };
        let loss_percent = percent(lost, PEAK_PACKETS.min(sent));
        peaks.push((gap.first, Peak { time_s: gap.start_s, channel: gap.channel, loss_percent }));
    }
    Loss {
        packets: sent,
        lost,
        loss_percent: percent(lost, sent),
        bursts: gaps.len() as u64,
        mean_burst: lost as f64 / gaps.len().max(1) as f64,
        longest_burst: gaps.iter().map(|gap| gap.count).max().unwrap_or(0),
        peaks: peaks.into_iter().map(|(_, peak)| peak).collect(),
        gaps,
    }
}

/// Gives each stay its loss. A gap that a move ends counts against the channel that was left.
pub(super) fn divide(stays: &mut [ChannelStay], sent: u64, mut gaps: &[Gap]) {
    let mut end = sent;
    for stay in stays.iter_mut().rev() {
        let within;
        (gaps, within) = gaps.split_at(gaps.partition_point(|gap| gap.first < stay.first));
        let lost = within.iter().map(|gap| u64::from(gap.count)).sum();
        stay.loss_percent = percent(lost, end - stay.first);
        end = stay.first;
    }
}

/// Each gap, and how many of the [`PEAK_PACKETS`] packets from its start were lost.
fn windows(gaps: &[Gap]) -> impl Iterator<Item = (&Gap, u64)> {
    gaps.iter().enumerate().map(|(at, gap)| {
        let end = gap.first + PEAK_PACKETS;
        let within = gaps[at..].iter().take_while(|later| later.first < end);
        (gap, within.map(|later| later.end().min(end) - later.first).sum())
    })
}
