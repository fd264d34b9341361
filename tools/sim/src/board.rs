//! One simulated board: a node, its radio and its sound hardware, on a crystal of its own.

use std::collections::VecDeque;
use std::time::Duration;

use gaussip_crypto::{Done, Pairing, Rng};
use gaussip_mac::{Station, StationCounters, Traffic};
use gaussip_mrf24j40::model::{ChipHandle, Driver};
use gaussip_node::wire::Tick;
use gaussip_node::{Config, Endpoint, Event, Node, Played, drive};
use gaussip_proto::{Outcome, Position};
use gaussip_rbf::{FastNetwork, MAX_FRAME_SAMPLES, Profile};

use crate::Clock;
use crate::air::ChipId;
use crate::converters::Converters;

/// What a job takes: four X25519 operations on a Cortex-A9.
const JOB_TIME: Duration = Duration::from_millis(8);

/// What a pass of the main loop takes. The codec's time is in the leads of the node's timing.
const PASS_TIME: Duration = Duration::from_micros(1);

/// Frames whose times are remembered, to measure the delay when the peer plays them.
const REMEMBERED_FRAMES: usize = 64;

/// What a board is built from, and keeps over a restart.
#[derive(Clone)]
pub struct BoardSetup {
    /// The node's local choices.
    pub config: Config,
    /// Its one pairing.
    pub pairing: Pairing,
    /// Its crystal.
    pub clock: Clock,
}

/// A board. The buffers are for its owner to fill and to drain.
pub struct Board {
    /// The node, to make and end calls with.
    pub node: Node<FastNetwork, [Pairing; 1]>,
    /// Its radio on the air.
    pub chip: ChipId,
    /// What the microphone will pick up from the start of a call. After that comes silence.
    pub microphone: VecDeque<i16>,
    /// Whether to hang up when `microphone` runs out.
    pub hangs_up_after_audio: bool,
    /// The peer's audio on the peer's clock, aligned with its start.
    pub recording: Vec<i16>,
    /// The same as it left the speaker, on this board's clock.
    pub speaker: Vec<i16>,
    /// Every frame sent and heard, if this is `Some`.
    pub traffic: Option<Vec<Traffic>>,
    /// The node's events.
    pub events: Vec<Event>,
    /// The least and the most time from the peer's microphone to this speaker.
    pub delay: Option<(Duration, Duration)>,
    setup: BoardSetup,
    handle: ChipHandle,
    station: Station<Driver>,
    converters: Converters,
    profile: Profile,
    job: Option<(Duration, Done)>,
    ready_at: Duration,
    /// The position that `recording` has reached.
    recorded: u32,
    /// When the sample that opens each frame at the peer's speaker was spoken. Frames go by their
    /// tick, since a peer that restarts does not know how often that has wrapped.
    spoken_at: [Option<(Tick, Duration)>; REMEMBERED_FRAMES],
}

impl Board {
    pub(crate) fn new(setup: BoardSetup, chip: ChipId, handle: ChipHandle, rng: Rng) -> Self {
        let profile = Profile::Speech;
        Self {
            node: Node::new(setup.config, FastNetwork::new(profile), [setup.pairing.clone()], rng),
            chip,
            microphone: VecDeque::new(),
            hangs_up_after_audio: false,
            recording: Vec::new(),
            speaker: Vec::new(),
            traffic: None,
            events: Vec::new(),
            delay: None,
            setup,
            station: Station::new(handle.driver(gaussip_mrf24j40::Config::default())),
            handle,
            converters: Converters::new(profile.rate_hz()),
            profile,
            job: None,
            ready_at: Duration::ZERO,
            recorded: 0,
            spoken_at: [None; REMEMBERED_FRAMES],
        }
    }

    /// The time on the board's own clock.
    pub fn now(&self) -> Duration {
        self.setup.clock.local(self.handle.chip().now())
    }

    /// The faults of its radio.
    pub fn radio_faults(&self) -> StationCounters {
        self.station.counters()
    }

    /// How often, in this call, the microphone or speaker ran dry or jumped.
    pub fn sound_gaps(&self) -> u32 {
        self.converters.gaps()
    }

    /// Keeps its processor busy for `length`, while its radio goes on.
    pub fn hold_up(&mut self, length: Duration) {
        self.ready_at = self.handle.chip().now() + length;
    }

    /// The same board after a power cut.
    pub(crate) fn restarted(&self, rng: Rng) -> Self {
        Self::new(self.setup.clone(), self.chip, self.handle.clone(), rng)
    }

    /// The true time of the next pass.
    pub(crate) fn wake_at(&self) -> Duration {
        let chip = self.handle.chip();
        let job = self.job.as_ref().map(|(at, _)| *at);
        let deadlines = [self.node.poll_at(), job].into_iter().flatten();
        let local = deadlines.fold(self.station.poll_at(), Duration::min);
        let wanted = chip.interrupt_since().unwrap_or(self.setup.clock.true_time(local));
        wanted.max(chip.now()).max(self.ready_at)
    }

    /// One pass of the main loop. Bus transfers move the board's time on as it goes.
    pub(crate) fn pass(&mut self, peer: &Self) {
        let interrupt = self.handle.chip().interrupt_since().map(|at| self.setup.clock.local(at));
        let now = self.now();
        // A radio that cannot be restarted is tried again, as on a real board.
        let traffic = drive(&mut self.station, &mut self.node, now, interrupt).unwrap_or(None);
        self.traffic.iter_mut().for_each(|kept| kept.extend(traffic.clone()));
        self.take_events();

        let now = self.now();
        self.serve_sound(now, peer);
        if let Some((_, done)) = self.job.take_if(|(at, _)| *at <= now) {
            self.node.handle_done(now, done);
            self.take_events();
        }
        if let Some(job) = self.node.poll_job() {
            self.job = Some((now + JOB_TIME, job.run()));
        }
        self.ready_at = self.handle.chip().now() + PASS_TIME;
    }

    fn take_events(&mut self) {
        while let Some(event) = self.node.poll_event() {
            if let Event::Connected { plan, .. } = event {
                self.profile = plan.settings().profile;
                self.converters = Converters::new(self.profile.rate_hz());
                self.recorded = 0;
            }
            self.events.push(event);
        }
    }

    fn serve_sound(&mut self, now: Duration, peer: &Self) {
        let mut frame = [0; MAX_FRAME_SAMPLES];
        if let Some(wanted) = self.node.poll_microphone(now) {
            let frame = &mut frame[..wanted.samples];
            let taken = self.converters.record(now, wanted, &mut self.microphone, frame);
            let length = if self.hangs_up_after_audio { taken } else { wanted.samples };
            self.node.handle_microphone(now, &mut frame[..length]);

            let earlier = (wanted.samples - 1 + self.profile.lag_samples()) as u64;
            let earlier = Duration::from_secs(earlier) / self.profile.rate_hz();
            let spoken_at = self.setup.clock.true_time(wanted.end.saturating_sub(earlier));
            self.spoken_at[wanted.position.0 as usize % REMEMBERED_FRAMES] =
                Some((wanted.position.into(), spoken_at));
        }
        while let Some(played) = self.node.poll_speaker(now, &mut frame) {
            self.converters.play(now, played.start, &frame[..played.samples], &mut self.speaker);
            if let Some(position) = played.position {
                self.record(position, &frame[played.audio.clone()]);
                self.measure_delay(position, &played, peer);
            }
        }
    }

    /// Appends the audio of a frame, after silence for any frames that were never played.
    fn record(&mut self, position: Position, audio: &[i16]) {
        let start_of = |position: u32| {
            (position as usize * self.profile.frame_samples())
                .saturating_sub(self.profile.lag_samples())
        };
        let missing = start_of(position.0).saturating_sub(start_of(self.recorded));
        self.recording.resize(self.recording.len() + missing, 0);
        self.recording.extend(audio);
        self.recorded = position.0 + 1;
    }

    fn measure_delay(&mut self, position: Position, played: &Played, peer: &Self) {
        let spoken = peer.spoken_at[position.0 as usize % REMEMBERED_FRAMES];
        if let Some((_, spoken_at)) = spoken.filter(|&(spoken, _)| spoken == position.into())
            && played.outcome != Outcome::Concealed
        {
            let delay = self.setup.clock.true_time(played.start).saturating_sub(spoken_at);
            let (least, most) = self.delay.unwrap_or((delay, delay));
            self.delay = Some((least.min(delay), most.max(delay)));
        }
    }
}
