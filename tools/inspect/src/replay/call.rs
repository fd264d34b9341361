//! The sound of one call, from its first packet to its last.

use std::collections::VecDeque;
use std::time::Duration;

use gaussip_mac::TICK;
use gaussip_node::wire::{Body, Control};
use gaussip_node::{Pacing, Plan, Played, Receiver};
use gaussip_proto::{Outcome, Position};
use gaussip_rbf::{FastNetwork, MAX_FRAME_SAMPLES};

use super::Sound;
use crate::summary::Playback;

/// Frames are held this long, since a hang-up that comes late may end the audio before them.
const HELD_FRAMES: usize = 128;
/// The most silence that stands in for the lost start of a call.
const MAX_LOST_START_FRAMES: u32 = 1_000;

pub(super) struct Call {
    receiver: Receiver,
    network: FastNetwork,
    /// The time of the capture's first frame.
    origin: Duration,
    /// How long the first frame waited for its copies. All are dated back by this, so that on a
    /// timeline they line up with their packets, and a stall still takes its time.
    first_wait: Option<Duration>,
    /// Whether the audio should start at position 0, and nothing has been given out yet.
    awaits_start: bool,
    /// The position after the last one given out.
    next: u32,
    has_hung_up: bool,
    held: VecDeque<(Played, [i16; MAX_FRAME_SAMPLES])>,
}

impl Call {
    pub(super) fn new(plan: &Plan, pacing: Pacing, origin: Duration, from_start: bool) -> Self {
        Self {
            receiver: Receiver::new(plan, pacing),
            network: FastNetwork::new(plan.format().profile()),
            origin,
            first_wait: None,
            // Only slots give a frame that never came its place in time.
            awaits_start: from_start && pacing == Pacing::Slots,
            next: 0,
            has_hung_up: false,
            held: VecDeque::new(),
        }
    }

    pub(super) fn handle_body<E>(
        &mut self,
        arrival: Duration,
        bytes: &[u8],
        playback: &mut Playback,
        emit: &mut impl FnMut(Sound<'_>) -> Result<(), E>,
    ) -> Result<(), E> {
        self.play_until(arrival, playback, emit)?;
        let Some(body) = Body::parse(bytes) else { return Ok(()) };
        self.receiver.handle_body(arrival, &body);
        self.has_hung_up |= matches!(body.control, Some(Control::HangUp(_)));
        Ok(())
    }

    pub(super) fn finish<E>(
        mut self,
        playback: &mut Playback,
        emit: &mut impl FnMut(Sound<'_>) -> Result<(), E>,
    ) -> Result<(), E> {
        // A node that has heard a hang-up plays on to the end that it names.
        if self.has_hung_up {
            self.play_until(Duration::MAX, playback, emit)?;
        }
        self.receiver.flush();
        self.play_until(Duration::MAX, playback, emit)?;
        playback.skipped += u64::from(self.receiver.counters().skipped);
        self.release(0, playback, emit)
    }

    fn play_until<E>(
        &mut self,
        now: Duration,
        playback: &mut Playback,
        emit: &mut impl FnMut(Sound<'_>) -> Result<(), E>,
    ) -> Result<(), E> {
        let mut frame = [0; MAX_FRAME_SAMPLES];
        // Each frame at its own time: a receiver that is polled late skips ahead.
        while let Some(due) = self.receiver.poll_at().filter(|&due| due <= now)
            && let Some(played) = self.receiver.poll(&mut self.network, due, &mut frame)
        {
            self.first_wait = self.first_wait.or(self.receiver.wait());
            let start = played.start.saturating_sub(self.first_wait.unwrap_or_default());
            self.held
                .push_back((Played { start: start.saturating_sub(self.origin), ..played }, frame));
            self.release(HELD_FRAMES, playback, emit)?;
        }
        Ok(())
    }

    /// Gives out all but the last `keep` frames.
    fn release<E>(
        &mut self,
        keep: usize,
        playback: &mut Playback,
        emit: &mut impl FnMut(Sound<'_>) -> Result<(), E>,
    ) -> Result<(), E> {
        while self.held.len() > keep
            && let Some((played, frame)) = self.held.pop_front()
        {
            let position = played.position.map_or(self.next, |position| position.0);
            if std::mem::take(&mut self.awaits_start) && position <= MAX_LOST_START_FRAMES {
                playback.concealed += u64::from(position);
                for lost in 0..position {
                    let time = played.start.saturating_sub(TICK * (position - lost));
                    emit(self.sound(
                        lost,
                        &[0; MAX_FRAME_SAMPLES],
                        time,
                        Outcome::Concealed,
                        playback,
                    ))?;
                }
            }
            self.next = position + u32::from(played.position.is_some());
            if self.receiver.audio_range(Position(position)).end > 0 {
                count(&played, playback);
                emit(self.sound(position, &frame, played.start, played.outcome, playback))?;
            }
        }
        Ok(())
    }

    /// The part of a frame that lies between the codec's lag and the end of the audio.
    fn sound<'a>(
        &self,
        position: u32,
        frame: &'a [i16],
        time: Duration,
        outcome: Outcome,
        playback: &mut Playback,
    ) -> Sound<'a> {
        let samples = &frame[self.receiver.audio_range(Position(position))];
        playback.samples += samples.len() as u64;
        Sound { rate_hz: playback.rate_hz, samples, time, outcome }
    }
}

fn count(played: &Played, playback: &mut Playback) {
    *match (played.position, played.outcome) {
        (None, _) => &mut playback.stalled,
        (_, Outcome::Received) => &mut playback.received,
        (_, Outcome::Recovered) => &mut playback.recovered,
        (_, Outcome::Concealed) => &mut playback.concealed,
    } += 1;
}
