//! One direction of a call, from opened packets to frames for the speaker.

mod counters;
mod jitter;
mod tally;

use core::ops::Range;
use core::time::Duration;

use gaussip_mac::{PeerClock, TICK};
use gaussip_proto::{Arrival, LossReport, MAX_PAYLOAD_BYTES, Outcome, Playout, Position};
use gaussip_rbf::{MAX_FRAME_SAMPLES, Network};

pub use self::counters::ReceiverCounters;
use self::jitter::JitterClock;
use self::tally::Tally;
use crate::Plan;
use crate::wire::{AudioEnd, Body, Control, Tick};

/// From the end of a slot until its packet has surely been read out and opened.
const SLOT_GUARD: Duration = Duration::from_micros(400);

/// Frames are skipped, rather than played faster, from this many ticks of needless delay on.
const SKIP_TICKS: f32 = 3.0;

/// A packet or a host this far off the stream's time was held up or suspended. Live sound does
/// not catch up on that.
const LONGEST_HOLD_UP: Duration = Duration::from_secs(2);

/// So many packets in a row from that far behind the stream are no stragglers: the stream was set
/// by a packet held up for so long that its tick was taken for the next lap's.
const STRAYS_FOR_A_LAP: u8 = 25;

/// The cross-fade that hides a skip.
const SEAM_SAMPLES: usize = 64;

/// What decides when a frame is played.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pacing {
    /// The peer's slots: the delay is fixed.
    Slots,
    /// The spread of arrival times: the delay grows as far as they need, and comes back down.
    Jitter,
    /// The packets alone: every frame is played once, as soon as its copies have had their turn.
    Recording,
}

/// A frame for the speaker.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Played {
    /// Its place in the peer's stream, or `None` for a frame that only bridges a stall.
    pub position: Option<Position>,
    /// Where its sound came from.
    pub outcome: Outcome,
    /// When its first sample should sound.
    pub start: Duration,
    /// Its length.
    pub samples: usize,
    /// The samples that a recording keeps: all, but for the codec's lag at the start of the
    /// stream and what lies past its end.
    pub audio: Range<usize>,
}

/// Orders packets, follows the peer's clock, and plays each frame when it is due.
///
/// If [`poll`](Self::poll) is drained up to each packet's arrival before that packet is handed in,
/// and is never more than two seconds late, the frames depend only on the packets and their times.
/// So a capture replays exactly.
pub struct Receiver {
    plan: Plan,
    pacing: Pacing,
    /// `None` if the peer sends no audio.
    playout: Option<Playout>,
    tally: Tally,
    stream: Option<Stream>,
    counters: ReceiverCounters,
}

/// What is known once a packet has come.
struct Stream {
    clock: Clock,
    newest: Position,
    newest_at: Duration,
    /// The next frame to play.
    next: u32,
    /// Where the peer's audio ends, in samples from the start of frame 0, lag included.
    end: Option<u64>,
    /// No more packets will come.
    flushing: bool,
    /// Stalls since a frame was last played from a packet.
    stalls: u32,
    /// Packets in a row that came from far behind.
    strays: u8,
    /// The first payload behind a gap that is longer than the playout holds, with its place. A
    /// recording plays nothing during a gap, and catches up only then.
    early: Option<(Position, u8, heapless::Vec<u8, MAX_PAYLOAD_BYTES>)>,
}

enum Clock {
    Slots(PeerClock),
    Jitter(JitterClock),
}

impl Receiver {
    /// A receiver for a peer that sends audio.
    pub fn new(plan: &Plan, pacing: Pacing) -> Self {
        Self { playout: Some(Playout::new(plan.format())), ..Self::without_audio(plan, pacing) }
    }

    /// A receiver that only counts and times packets.
    pub(crate) fn without_audio(plan: &Plan, pacing: Pacing) -> Self {
        let (tally, counters) = Default::default();
        Self { plan: *plan, pacing, playout: None, tally, stream: None, counters }
    }

    /// Forgets the stream and its counts. It works in place, since a playout is large.
    pub(crate) fn restart(&mut self, has_audio: bool) {
        (self.tally, self.counters) = Default::default();
        self.start_afresh(has_audio);
    }

    /// Takes the body of an authentic packet that ended at `arrival`, and returns its position.
    pub fn handle_body(&mut self, arrival: Duration, body: &Body<'_>) -> Position {
        let format = self.plan.format();
        let mut position = body.tick.widen(self.expected(arrival));
        let first_end = match self.pacing {
            Pacing::Slots => arrival.saturating_sub(self.plan.slots().leader_offset(body.part)),
            Pacing::Jitter | Pacing::Recording => arrival,
        };
        let due = self.live_stream().map(|stream| self.due(stream, position.0));
        if let Some(stream) = &mut self.stream
            && due.is_some_and(|due| due.abs_diff(arrival) > LONGEST_HOLD_UP)
        {
            if position.0 <= stream.newest.0 {
                stream.strays += 1;
                if stream.strays < STRAYS_FOR_A_LAP {
                    return position;
                }
                position.0 += Tick::LAP;
            }
            self.start_afresh(self.playout.is_some());
        } else if self.is_outrun_by(position) {
            self.start_afresh(self.playout.is_some());
        }
        let stream = self
            .stream
            .get_or_insert_with(|| Stream::new(position, first_end, format.depth(), self.pacing));
        stream.strays = 0;
        match &mut stream.clock {
            Clock::Slots(clock) => clock.observe(position.0, first_end),
            Clock::Jitter(clock) => clock.observe(position.0, first_end),
        }
        if position.0 >= stream.newest.0 {
            (stream.newest, stream.newest_at) = (position, arrival);
        }
        if let Some(Control::HangUp(AudioEnd { frames, samples })) = body.control {
            let profile = format.profile();
            let whole = u64::from(frames.widen(position).0) * profile.frame_samples() as u64;
            stream.end = Some(whole + u64::from(samples) + profile.lag_samples() as u64);
        }

        if body.part == 0 {
            self.tally.record(position);
        }
        if let Some(playout) = &mut self.playout {
            // With one part a tick, a second packet repeats the first.
            let part = body.part % format.parts() as u8;
            if playout.handle_payload(position, part, body.payload) == Arrival::Early {
                stream.early = body.payload.try_into().ok().map(|kept| (position, part, kept));
            }
        }
        position
    }

    /// Declares that no more packets will come, which makes all frames that are held due.
    pub fn flush(&mut self) {
        if let Some(stream) = &mut self.stream {
            stream.flushing = true;
        }
    }

    /// Whether nothing more will be played.
    pub fn is_finished(&self) -> bool {
        let frame_samples = self.plan.format().profile().frame_samples() as u64;
        let (Some(stream), Some(_)) = (&self.stream, &self.playout) else { return true };
        stream.end.is_some_and(|end| u64::from(stream.next) * frame_samples >= end)
            || stream.flushing && stream.next > stream.newest.0
    }

    /// When the next frame is due, as far as is known.
    pub fn poll_at(&self) -> Option<Duration> {
        let stream = self.stream.as_ref().filter(|_| !self.is_finished())?;
        let last_copy = stream.next + u32::from(self.plan.format().depth());
        if stream.flushing || self.pacing == Pacing::Recording {
            return (stream.flushing || stream.newest.0 > last_copy).then_some(stream.newest_at);
        }
        Some(self.due(stream, last_copy))
    }

    /// Plays the next frame into `frame`, if it is due. [`Played::start`] is when it fell due.
    pub fn poll(
        &mut self,
        network: &mut impl Network,
        now: Duration,
        frame: &mut [i16; MAX_FRAME_SAMPLES],
    ) -> Option<Played> {
        let behind = now.checked_sub(self.poll_at()?)?;
        if behind > LONGEST_HOLD_UP && self.live_stream().is_some() {
            self.stream.as_mut()?.next += (behind.as_millis() / TICK.as_millis()) as u32;
            self.poll_at()?;
        }
        let stream = self.stream.as_ref()?;
        let start = self.due(stream, stream.next + u32::from(self.plan.format().depth()));
        let samples = self.plan.format().profile().frame_samples();
        let frame = &mut frame[..samples];

        if self.should_stall() {
            self.stall(network, frame)?;
            let outcome = Outcome::Concealed;
            return Some(Played { position: None, outcome, start, samples, audio: 0..samples });
        }
        let seam = self.skip_needless_frames(network, frame);
        let (position, outcome) = self.play_next(network, frame)?;
        for (index, (sample, old)) in frame.iter_mut().zip(seam.into_iter().flatten()).enumerate() {
            let change = (i32::from(*sample) - i32::from(old)) * index as i32;
            *sample = (i32::from(old) + change / SEAM_SAMPLES as i32) as i16;
        }
        match outcome {
            Outcome::Received => self.counters.received += 1,
            Outcome::Recovered => self.counters.recovered += 1,
            Outcome::Concealed => self.counters.concealed += 1,
        }
        let audio = self.audio_range(position);
        Some(Played { position: Some(position), outcome, start, samples, audio })
    }

    /// The counts so far.
    pub fn counters(&self) -> ReceiverCounters {
        ReceiverCounters { packets: self.tally.packets, lost: self.tally.lost, ..self.counters }
    }

    /// How much faster the peer's ticks run than the arrival times' clock.
    pub fn drift_ppm(&self) -> i32 {
        self.stream.as_ref().map_or(0, |stream| match &stream.clock {
            Clock::Slots(clock) => clock.drift_ppm(),
            Clock::Jitter(clock) => clock.drift_ppm(),
        })
    }

    /// From the arrival of a frame's first packet, on a good day, until the frame is due.
    pub fn wait(&self) -> Option<Duration> {
        let copies = TICK * u32::from(self.plan.format().depth());
        self.stream.as_ref().map(|stream| match &stream.clock {
            Clock::Slots(_) => copies + self.slot_wait(),
            Clock::Jitter(clock) => copies + clock.wait(),
        })
    }

    pub(crate) fn recent_loss(&self) -> LossReport {
        self.tally.recent()
    }

    pub(crate) fn slot_clock(&self) -> Option<&PeerClock> {
        match &self.stream.as_ref()?.clock {
            Clock::Slots(clock) => Some(clock),
            Clock::Jitter(_) => None,
        }
    }

    /// The position that the peer has reached by `now`, for telling which lap a tick is on.
    fn expected(&self, now: Duration) -> Position {
        let Some(stream) = &self.stream else { return Position(0) };
        let ticks = now.saturating_sub(stream.newest_at).as_secs() as u32 * 100;
        Position(stream.newest.0.saturating_add(ticks))
    }

    fn slot_wait(&self) -> Duration {
        self.plan.slots().leader_offset(self.plan.format().parts() as u8 - 1) + SLOT_GUARD
    }

    fn due(&self, stream: &Stream, tick: u32) -> Duration {
        match &stream.clock {
            Clock::Slots(clock) => clock.end_of(tick) + self.slot_wait(),
            Clock::Jitter(clock) => clock.due(tick),
        }
    }

    /// The stream, while its frames are due by the clock.
    fn live_stream(&self) -> Option<&Stream> {
        self.stream.as_ref().filter(|stream| self.pacing != Pacing::Recording && !stream.flushing)
    }

    /// Whether a burst of held-up packets has run further ahead than the playout can hold.
    fn is_outrun_by(&self, position: Position) -> bool {
        let stream = self.adaptive().filter(|_| !self.is_finished());
        stream
            .is_some_and(|(stream, _)| position.0 >= stream.next + self.plan.format().held_ticks())
    }

    #[inline(never)] // A playout is large, and must not add to the stack of every packet.
    fn start_afresh(&mut self, has_audio: bool) {
        self.stream = None;
        self.playout = has_audio.then(|| Playout::new(self.plan.format()));
    }

    /// The stream and its clock, while the delay is free to change.
    fn adaptive(&self) -> Option<(&Stream, &JitterClock)> {
        match self.live_stream()? {
            stream @ Stream { clock: Clock::Jitter(clock), .. } => Some((stream, clock)),
            _ => None,
        }
    }

    /// With nothing to play, the packets are as likely late as lost, so wait for as long as the
    /// playout could hold them when they come.
    fn should_stall(&self) -> bool {
        let most = self.plan.format().held_ticks() - 4 - u32::from(self.plan.format().depth());
        self.adaptive().is_some_and(|(stream, clock)| {
            stream.next > stream.newest.0 && stream.stalls < most
                || clock.excess_ticks() <= -SKIP_TICKS
        })
    }

    fn stall(&mut self, network: &mut impl Network, frame: &mut [i16]) -> Option<()> {
        self.playout.as_mut()?.fill(network, frame);
        let stream = self.stream.as_mut()?;
        stream.stalls += 1;
        stream.shift(1);
        self.counters.stalled += 1;
        Some(())
    }

    /// Gives back what stalls took, once later packets show that it is not needed. A frame that
    /// was lost goes for free, since a stall stood in for it. Returns how the skipped sound began.
    fn skip_needless_frames(
        &mut self,
        network: &mut impl Network,
        frame: &mut [i16],
    ) -> Option<[i16; SEAM_SAMPLES]> {
        let depth = u32::from(self.plan.format().depth());
        let mut seam = None;
        while let Some((stream, clock)) = self.adaptive() {
            let is_free = seam.is_some() || !self.tally.has(Position(stream.next));
            let least_excess = if is_free { 0.75 } else { SKIP_TICKS };
            let has_more = stream.newest.0 > stream.next + depth && stream.end.is_none();
            if !has_more || clock.excess_ticks() < least_excess {
                break;
            }
            self.play_next(network, frame)?;
            self.stream.as_mut()?.shift(-1);
            self.counters.skipped += 1;
            seam = seam.or(frame.first_chunk().copied());
        }
        seam
    }

    fn play_next(
        &mut self,
        network: &mut impl Network,
        frame: &mut [i16],
    ) -> Option<(Position, Outcome)> {
        let stream = self.stream.as_mut()?;
        let position = Position(stream.next);
        let playout = self.playout.as_mut()?;
        stream
            .early
            .take_if(|(at, part, kept)| playout.handle_payload(*at, *part, kept) != Arrival::Early);
        let outcome = playout.play(network, position, frame);
        stream.next += 1;
        if position.0 <= stream.newest.0 {
            stream.stalls = 0;
        }
        if let Clock::Jitter(clock) = &mut stream.clock {
            clock.slew();
        }
        Some((position, outcome))
    }

    /// [`Played::audio`] for the frame at `position`, by what is known now of the stream's end.
    pub fn audio_range(&self, position: Position) -> Range<usize> {
        let profile = self.plan.format().profile();
        let samples = profile.frame_samples() as u64;
        let within = |at: u64| at.saturating_sub(u64::from(position.0) * samples).min(samples);
        let end = self.stream.as_ref().and_then(|stream| stream.end).unwrap_or(u64::MAX);
        within(profile.lag_samples() as u64) as usize..within(end) as usize
    }
}

impl Stream {
    fn new(position: Position, arrival: Duration, depth: u8, pacing: Pacing) -> Self {
        let clock = match pacing {
            Pacing::Slots => Clock::Slots(PeerClock::new(position.0, arrival)),
            _ => Clock::Jitter(JitterClock::new(position.0, arrival, depth)),
        };
        let next = position.0.saturating_sub(depth.into());
        let (end, flushing, stalls, strays, early) = Default::default();
        Self {
            clock,
            newest: position,
            newest_at: arrival,
            next,
            end,
            flushing,
            stalls,
            strays,
            early,
        }
    }

    fn shift(&mut self, ticks: i64) {
        if let Clock::Jitter(clock) = &mut self.clock {
            clock.shift(ticks);
        }
    }
}
