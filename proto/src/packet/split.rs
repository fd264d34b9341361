//! Chooses the layout that is expected to sound best on the reported channel.
//!
//! Nothing here is part of the format, and nothing here sees the sound.

use gaussip_rbf::Profile;

use super::format::Format;
use super::layout::{Layout, MAX_COPIES, MAX_SPREAD, MAX_TAPER};
use super::report::LossReport;

/// The loss allowed for on a link that reports none.
const LEAST_LOSS: f32 = 0.001;
/// The harm of a concealed frame, where 1 is that of a frame of `reference_bytes`.
const GAP_HARM: f32 = 40.0;
/// What a byte of a further copy is worth beside a byte of the largest.
const MERGE_WORTH: f32 = 0.3;

/// The layout with the least expected harm.
pub(super) fn choose(format: Format, report: LossReport) -> Layout {
    let channel = Channel::of(report);
    let mut best = (f32::INFINITY, Layout::SINGLE);
    for layout in candidates(format) {
        let harm = expected_harm(format, layout, channel);
        if harm < best.0 {
            best = (harm, layout);
        }
    }
    best.1
}

/// The oldest copy goes as far back as it can, out of the way of bursts, or one tick less, out of
/// the way of interference that repeats at that distance.
fn candidates(format: Format) -> impl Iterator<Item = Layout> {
    let depth = format.depth();
    let with_copies = (1..=depth.min(MAX_COPIES as u8 - 1)).flat_map(move |older| {
        let widest = (depth - older).min(MAX_SPREAD);
        (widest.saturating_sub(1)..=widest).rev().flat_map(move |spread| {
            (0..=MAX_TAPER).map(move |taper| Layout::new(older, taper, spread))
        })
    });
    let all = [Layout::SINGLE].into_iter().chain(with_copies);
    all.filter(move |layout| layout.fits(format.payload_bytes()))
}

/// Sums the harm over every set of a frame's copies that may arrive.
fn expected_harm(format: Format, layout: Layout, channel: Channel) -> f32 {
    // The chance of each set, and its worth in bytes. Bit k of the index: copy k arrived.
    let mut sets = [(0.0, 0.0); 1 << MAX_COPIES];
    let mut count = 1;
    sets[0].0 = 1.0;
    let mut last_age = None;
    for (age, place) in layout.places(format.payload_bytes()) {
        let memory = last_age.map_or(0.0, |last| channel.memory_over(age - last));
        for set in 0..count {
            let (chance, bytes) = sets[set];
            let last_lost = set < count / 2;
            let lost = channel.loss + memory * (f32::from(u8::from(last_lost)) - channel.loss);
            let worth = place.len() as f32 * if set == 0 { 1.0 } else { MERGE_WORTH };
            sets[set] = (chance * lost, bytes);
            sets[set + count] = (chance * (1.0 - lost), bytes + worth);
        }
        count *= 2;
        last_age = Some(age);
    }
    let coded =
        sets[1..count].iter().map(|&(chance, bytes)| chance * harm(format.profile(), bytes));
    sets[0].0 * GAP_HARM + coded.sum::<f32>()
}

/// The harm of coding a frame in `bytes`.
fn harm(profile: Profile, bytes: f32) -> f32 {
    let reference_bytes = if profile == Profile::Speech { 26.0 } else { 40.0 };
    let shortage = reference_bytes / bytes;
    shortage * shortage * shortage
}

/// A two-state chain that loses every packet in one state and none in the other.
#[derive(Clone, Copy)]
struct Channel {
    loss: f32,
    /// The correlation between the fates of neighbouring packets.
    memory: f32,
}

impl Channel {
    fn of(report: LossReport) -> Self {
        let loss = report.loss_share().clamp(LEAST_LOSS, 0.5);
        // Every burst ends, whatever a report from within one says.
        let memory = ((report.burst_share() - loss) / (1.0 - loss)).min(0.9);
        Self { loss, memory }
    }

    fn memory_over(self, ticks: u8) -> f32 {
        (0..ticks).fold(1.0, |memory, _| memory * self.memory)
    }
}
