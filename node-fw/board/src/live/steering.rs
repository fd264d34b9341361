//! The microphone array's way to the codec.
//!
//! Picking the talker out takes longer than the radio can wait, so it is a job for a priority
//! between [`Live`](super::Live) and the main loop. Its frames end [`STEERING_TIME`] before the
//! node's, and that is how long it may take. A processor that needs longer gets it, at the price of
//! delay.

use core::array::from_fn;
use core::time::Duration;

use gaussip_array::{CHANNELS, Choice, Direction, FRAME_SAMPLES, Fault, Focus, Layout};
use gaussip_mac::TICK;

pub(crate) const STEERING_TIME: Duration = Duration::from_millis(5);

/// What each late job adds to that, and the most that it becomes.
const MORE_TIME: Duration = Duration::from_millis(1);
const MOST_TIME: Duration = Duration::from_millis(9);

/// The array's shape, and whom to pass on.
pub(crate) type Aim = (Layout, Choice);

/// What the array has learnt of the room. It is large, so keep it in a static.
pub struct Steering(Focus);

/// 10 ms of every microphone.
pub struct SteeringJob {
    channels: [[i16; FRAME_SAMPLES]; CHANNELS],
    /// Present in a call's first job.
    aim: Option<Aim>,
}

/// The result of a [`SteeringJob`].
pub struct SteeredVoice {
    samples: [i16; FRAME_SAMPLES],
    pub(super) direction: Option<Direction>,
    pub(super) fault: Option<Fault>,
}

impl Steering {
    /// One that has had no job yet.
    pub const IDLE: Self = Self(Focus::IDLE);

    /// Does the work.
    pub fn run(&mut self, job: &SteeringJob) -> SteeredVoice {
        if let Some((layout, choice)) = job.aim {
            self.0.restart(layout, choice);
        }
        let level = |channel: usize, n: usize| f32::from(job.channels[channel][n]) / 32_768.0;
        let mut samples = [0; _];
        self.0.process(&from_fn(|n| from_fn(|channel| level(channel, n))), &mut samples);
        SteeredVoice { samples, direction: self.0.direction(), fault: self.0.fault() }
    }
}

/// One call's jobs and their results.
pub(super) struct Relay {
    /// Until the first job has taken it.
    aim: Option<Aim>,
    stage: Stage,
    steering_time: Duration,
}

enum Stage {
    /// The node has asked for no frame yet.
    Idle,
    /// The next job's frames end at this time.
    Recording(Duration),
    Working,
    Ready([i16; FRAME_SAMPLES]),
}

impl Relay {
    pub(super) fn new(aim: Aim) -> Self {
        Self { aim: Some(aim), stage: Stage::Idle, steering_time: STEERING_TIME }
    }

    /// The end of the next job's frames, while no job is out.
    pub(super) fn next_end(&self) -> Option<Duration> {
        if let Stage::Recording(end) = self.stage { Some(end) } else { None }
    }

    pub(super) fn job(&mut self, channels: [[i16; FRAME_SAMPLES]; CHANNELS]) -> SteeringJob {
        self.stage = Stage::Working;
        SteeringJob { channels, aim: self.aim.take() }
    }

    /// A voice that comes after its frame was wanted is dropped.
    pub(super) fn handle_voice(&mut self, voice: &SteeredVoice) {
        if let Stage::Working = self.stage {
            self.stage = Stage::Ready(voice.samples);
        }
    }

    /// Fills the node's `frame`, which ends at `end`. Returns false if its job has not finished.
    pub(super) fn take(&mut self, end: Duration, frame: &mut [i16]) -> bool {
        let is_late = matches!(self.stage, Stage::Working);
        match &self.stage {
            Stage::Ready(samples) => frame.copy_from_slice(samples),
            _ => frame.fill(0),
        }
        if is_late {
            self.steering_time = MOST_TIME.min(self.steering_time + MORE_TIME);
        }
        self.stage = Stage::Recording(end + TICK - self.steering_time);
        !is_late
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_late_voice_is_dropped_and_the_next_job_gets_more_time() {
        let voice = SteeredVoice { samples: [7; _], direction: None, fault: None };
        let (mut relay, mut frame) =
            (Relay::new((Layout::Ambix, Choice::Loudest)), [1; FRAME_SAMPLES]);
        assert!(relay.take(TICK, &mut frame) && frame == [0; _]);
        assert_eq!(relay.next_end(), Some(2 * TICK - STEERING_TIME));

        assert!(relay.job([[0; _]; _]).aim.is_some());
        assert!(!relay.take(2 * TICK, &mut frame));
        relay.handle_voice(&voice);
        assert_eq!(relay.next_end(), Some(3 * TICK - STEERING_TIME - MORE_TIME));

        assert!(relay.job([[0; _]; _]).aim.is_none());
        relay.handle_voice(&voice);
        assert!(relay.take(3 * TICK, &mut frame) && frame == [7; _]);
    }
}
