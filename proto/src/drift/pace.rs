//! Decides how many of the device's samples each of the node's frames spans.

use core::time::Duration;

use super::clock::DeviceClock;
use super::seconds_between;

/// The most that a frame is stretched or squeezed: the node's 2 %, and room to catch up.
pub(super) const MAX_STRETCH: f64 = 0.03;
/// A frame this many seconds off its beat is a jump of the node's clock.
const JUMP_SECONDS: f64 = 0.001;
/// Frames that have slipped this many seconds from their times jump back to them.
const MAX_SLIP_SECONDS: f64 = 0.020;
/// The share of the slip made up in one frame. It keeps timestamp jitter from becoming flutter.
const CATCH_UP: f64 = 0.125;
/// An edge this near a whole sample is put on it, which lets equal clocks skip the filter.
const SNAP_SAMPLES: f64 = 1.0 / 1024.0;

/// Where a frame lies among the device's samples.
#[derive(Clone, Copy, Debug)]
pub(super) struct Span {
    /// The fractional index at which the frame begins.
    pub(super) start: f64,
    /// Where it ends, and the next begins.
    pub(super) end: f64,
    /// Whether it begins where the last frame ended.
    pub(super) joined: bool,
}

/// The edge of a frame that its time names.
#[derive(Clone, Copy, Debug)]
pub(super) enum Edge {
    Start,
    End,
}

#[derive(Clone, Debug)]
pub(super) struct Pace {
    edge: Edge,
    /// The last frame's time, length in samples, and end.
    last: Option<(Duration, f64, f64)>,
    pub(super) jumps: u32,
}

impl Pace {
    pub(super) const fn new(edge: Edge) -> Self {
        Self { edge, last: None, jumps: 0 }
    }

    /// Places the next frame, of `samples` samples, with its edge at `time`.
    pub(super) fn place(
        &mut self,
        clock: &mut DeviceClock,
        time: Duration,
        samples: usize,
    ) -> Span {
        let samples = samples as f64;
        let span = self.follow(clock, time, samples).unwrap_or_else(|| {
            self.jumps = self.jumps.saturating_add(u32::from(self.last.is_some()));
            let length = samples * clock.rate_hz() / clock.nominal_hz();
            let start = self.start_of(clock.index_at(time), length);
            Span { start: snap(start), end: snap(start + length), joined: false }
        });
        self.last = Some((time, samples, span.end));
        span
    }

    /// The span that joins the last one, unless a clock has jumped.
    fn follow(&self, clock: &mut DeviceClock, time: Duration, samples: f64) -> Option<Span> {
        let (last_time, last_samples, start) = self.last?;
        let interval = seconds_between(last_time, time);
        // The interval between two starts is the earlier frame's; between two ends, the later's.
        let beat = match self.edge {
            Edge::Start => last_samples,
            Edge::End => samples,
        };
        if (interval - beat / clock.nominal_hz()).abs() > JUMP_SECONDS {
            return None;
        }
        let length = interval * clock.rate_hz() * samples / beat;
        let slip = self.start_of(clock.index_at(time), length) - start;
        if slip.abs() > MAX_SLIP_SECONDS * clock.nominal_hz() {
            return None;
        }
        // The last of a slip is made up at once: snapping would undo a smaller step.
        let share = if slip.abs() * CATCH_UP < 2.0 * SNAP_SAMPLES { 1.0 } else { CATCH_UP };
        let length = (length + share * slip)
            // The panic of `clamp` would link the formatting of floats into firmware.
            .max(samples * (1.0 - MAX_STRETCH))
            .min(samples * (1.0 + MAX_STRETCH));
        Some(Span { start, end: snap(start + length), joined: true })
    }

    fn start_of(&self, edge_index: f64, length: f64) -> f64 {
        match self.edge {
            Edge::Start => edge_index,
            Edge::End => edge_index - length,
        }
    }
}

fn snap(index: f64) -> f64 {
    let whole = libm::round(index);
    if (index - whole).abs() < SNAP_SAMPLES { whole } else { index }
}
