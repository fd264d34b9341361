//! When to play, on a network whose delay varies.
//!
//! A packet's *lateness* is its arrival time less its position in ticks. Frames are played at a
//! lateness just high enough for the packets of the last few seconds.

use core::time::Duration;

use gaussip_mac::TICK;

const TICK_NS: i64 = TICK.as_nanos() as i64;

/// Lateness is remembered for this many seconds.
const SECONDS: usize = 5;

/// Kept in hand beyond the lateness that has been seen.
const MARGIN_NS: i64 = 2_000_000;

/// Each frame closes this part of the distance to the target, and at most 0.5 % of a tick: a
/// change of pitch too small to hear.
const SLEW_DIVISOR: i64 = 200;
const MAX_SLEW_NS: i64 = TICK_NS / 200;

/// Drift is told from the lowest lateness, once it has been watched for this many seconds.
const DRIFT_SECONDS: u64 = 10;

/// The lowest and highest lateness of one second.
#[derive(Clone, Copy, Debug)]
struct Spread {
    second: u64,
    lowest: i64,
    highest: i64,
}

#[derive(Clone, Debug)]
pub(super) struct JitterClock {
    /// The latest seconds in which packets came, newest first.
    recent: [Spread; SECONDS],
    /// The second that drift is measured from.
    first: Spread,
    /// How long frames are held for their copies anyway.
    depth_ns: i64,
    /// The lateness at which a packet counts as due.
    lateness: i64,
}

impl JitterClock {
    pub(super) fn new(tick: u32, arrival: Duration, depth: u8) -> Self {
        let lateness = lateness(tick, arrival);
        let first = Spread { second: arrival.as_secs(), lowest: lateness, highest: lateness };
        // The first packet may itself be held up, so it does not stand for the seconds before it.
        let mut recent = [Spread { highest: i64::MIN, ..first }; SECONDS];
        recent[0] = first;
        Self { recent, first, depth_ns: i64::from(depth) * TICK_NS, lateness: lateness + MARGIN_NS }
    }

    pub(super) fn observe(&mut self, tick: u32, arrival: Duration) {
        let lateness = lateness(tick, arrival);
        if arrival.as_secs() != self.recent[0].second {
            self.recent.rotate_right(1);
            self.recent[0] =
                Spread { second: arrival.as_secs(), lowest: lateness, highest: lateness };
        }
        let spread = &mut self.recent[0];
        spread.lowest = spread.lowest.min(lateness);
        spread.highest = spread.highest.max(lateness);
        if spread.second <= self.first.second + 1 && spread.lowest < self.first.lowest {
            self.first.lowest = spread.lowest;
        }
    }

    /// When the packet of `tick` is due.
    pub(super) fn due(&self, tick: u32) -> Duration {
        Duration::from_nanos((i64::from(tick) * TICK_NS + self.lateness).max(0) as u64)
    }

    /// How much later than needed frames are played, in ticks.
    pub(super) fn excess_ticks(&self) -> f32 {
        (self.lateness - self.target()) as f32 / TICK_NS as f32
    }

    /// Plays everything `ticks` later from now on.
    pub(super) fn shift(&mut self, ticks: i64) {
        self.lateness += ticks * TICK_NS;
    }

    /// Takes one frame's step towards the target.
    pub(super) fn slew(&mut self) {
        let step = (self.target() - self.lateness) / SLEW_DIVISOR;
        self.lateness += step.clamp(-MAX_SLEW_NS, MAX_SLEW_NS);
    }

    /// How long the quickest packets wait until they are due.
    pub(super) fn wait(&self) -> Duration {
        Duration::from_nanos((self.lateness - self.lowest()).max(0) as u64)
    }

    pub(super) fn drift_ppm(&self) -> i32 {
        let last_whole = self.recent[1];
        let seconds = last_whole.second - self.first.second;
        if seconds < DRIFT_SECONDS {
            return 0;
        }
        ((self.first.lowest - last_whole.lowest) / (1_000 * seconds as i64)) as i32
    }

    fn target(&self) -> i64 {
        // The worst second is left out: a single stall says little about the next.
        let mut highest = self.recent.map(|spread| spread.highest);
        highest.sort_unstable();
        self.lowest().max(highest[SECONDS - 2].saturating_sub(self.depth_ns)) + MARGIN_NS
    }

    fn lowest(&self) -> i64 {
        self.recent.iter().fold(i64::MAX, |lowest, spread| lowest.min(spread.lowest))
    }
}

fn lateness(tick: u32, arrival: Duration) -> i64 {
    arrival.as_nanos() as i64 - i64::from(tick) * TICK_NS
}
