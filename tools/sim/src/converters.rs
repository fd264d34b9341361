//! A board's sound hardware, which runs on its crystal and meets the node at the drift bridges.

use std::collections::VecDeque;
use std::time::Duration;

use gaussip_node::Wanted;
use gaussip_proto::drift::{self, LOOK_AHEAD, Microphone, Speaker};

/// Room for a frame of any profile, and the time until it sounds.
const BRIDGE_SAMPLES: usize = 2_048;

/// Sample `n` is taken, and played, at `n / rate_hz` on the board's clock.
#[derive(Clone, Copy)]
struct SampleClock {
    rate_hz: u32,
}

impl SampleClock {
    fn time_of(self, sample: u64) -> Duration {
        Duration::from_secs(sample) / self.rate_hz
    }

    /// The first sample after `time`.
    fn after(self, time: Duration) -> u64 {
        let within = u64::from(time.subsec_nanos()) * u64::from(self.rate_hz) / 1_000_000_000;
        time.as_secs() * u64::from(self.rate_hz) + within + 1
    }
}

/// The converters of one call. Each catches up with the clock only when the node turns to it.
pub(crate) struct Converters {
    clock: SampleClock,
    microphone: Microphone<BRIDGE_SAMPLES>,
    speaker: Speaker<BRIDGE_SAMPLES>,
    next_taken: Option<u64>,
    next_played: Option<u64>,
    /// Samples of the source that have been converted, but not yet handed to the node.
    unsent: usize,
    block: Vec<i16>,
}

impl Converters {
    pub(crate) fn new(rate_hz: u32) -> Self {
        Self {
            clock: SampleClock { rate_hz },
            microphone: Microphone::new(rate_hz),
            speaker: Speaker::new(rate_hz),
            next_taken: None,
            next_played: None,
            unsent: 0,
            block: Vec::new(),
        }
    }

    /// Fills the frame that the node wants, and returns how much of it came from `source`, whose
    /// first sample is the first of the call.
    pub(crate) fn record(
        &mut self,
        now: Duration,
        wanted: Wanted,
        source: &mut VecDeque<i16>,
        frame: &mut [i16],
    ) -> usize {
        let first = self.next_taken.unwrap_or(self.clock.after(wanted.end) - frame.len() as u64);
        // A node that is catching up takes older samples, which a real buffer would still hold.
        let end = self.clock.after(now.min(wanted.end + 2 * LOOK_AHEAD)).max(first);
        self.next_taken = Some(end);
        let count = (end - first) as usize;
        self.block.clear();
        self.block.extend(source.drain(..count.min(source.len())));
        self.unsent += self.block.len();
        self.block.resize(count, 0);

        self.microphone.push(&self.block, self.clock.time_of(end - 1));
        self.microphone.take(wanted.end, frame);
        let taken = if source.is_empty() { self.unsent.min(frame.len()) } else { frame.len() };
        self.unsent = self.unsent.saturating_sub(taken);
        taken
    }

    /// Queues a frame that should sound at `start`, and appends what has sounded until now.
    pub(crate) fn play(
        &mut self,
        now: Duration,
        start: Duration,
        frame: &[i16],
        sink: &mut Vec<i16>,
    ) {
        let end = self.clock.after(now);
        let first = self.next_played.replace(end).unwrap_or(end);
        let held = sink.len();
        sink.resize(held + (end - first) as usize, 0);
        self.speaker.pull(self.clock.time_of(first), &mut sink[held..]);
        self.speaker.put(frame, start);
    }

    /// How often either direction ran dry or jumped.
    pub(crate) fn gaps(&self) -> u32 {
        let gaps = |status: drift::Status| status.underruns + status.jumps;
        gaps(self.microphone.status()) + gaps(self.speaker.status())
    }
}
