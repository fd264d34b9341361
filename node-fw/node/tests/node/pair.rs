//! Two nodes, virtual time, and a network between them whose faults a test chooses.

use std::collections::{BTreeMap, VecDeque};
use std::time::Duration;

use gaussip_crypto::{Pairing, Rng};
use gaussip_mac::{Channel, FrameBuffer};
use gaussip_node::{
    Accepted, CallStatus, Config, Dropped, End, Endpoint, Event, Heard, Medium, Node, Played,
    Settings,
};
use gaussip_rbf::{FastNetwork, MAX_FRAME_SAMPLES, Profile};

pub(crate) const CALLER: usize = 0;
pub(crate) const LISTENER: usize = 1;

/// The channel that frames name on a network.
pub(crate) const CHANNEL: Channel = Channel::LAST;

pub(crate) const fn ms(milliseconds: u64) -> Duration {
    Duration::from_millis(milliseconds)
}

/// A node that answers by itself, with its speaker either live or recorded.
pub(crate) fn config(recording: bool) -> Config {
    Config { auto_answer: true, ..Config::new(Medium::Network { recording }) }
}

/// A vowel-like sound of `samples` at 16 kHz.
pub(crate) fn vowel(samples: usize) -> Vec<i16> {
    let partial = |n: usize, k: usize| (n as f32 * 0.06 * k as f32).sin() * 3_000.0 / k as f32;
    (0..samples).map(|n| (1..8).map(|k| partial(n, k)).sum::<f32>() as i16).collect()
}

/// Signal to noise ratio, in dB.
pub(crate) fn snr_db(sent: &[i16], heard: &[i16]) -> f64 {
    let signal: f64 = sent.iter().map(|&s| f64::from(s).powi(2)).sum();
    let noise = sent.iter().zip(heard).map(|(&s, &h)| (f64::from(s) - f64::from(h)).powi(2));
    10.0 * (signal / noise.sum::<f64>()).log10()
}

pub(crate) struct Side {
    pub(crate) node: Node<FastNetwork, [Pairing; 1]>,
    pub(crate) config: Config,
    pub(crate) pairing: Pairing,
    /// What the microphone will pick up. After it comes silence, or the end of the audio.
    pub(crate) microphone: VecDeque<i16>,
    pub(crate) hangs_up_after_audio: bool,
    pub(crate) microphone_frames: usize,
    pub(crate) recording: Vec<i16>,
    pub(crate) played: Vec<Played>,
    pub(crate) events: Vec<Event>,
    /// When this node's clock read zero.
    origin: Duration,
}

impl Side {
    fn new(config: Config, pairing: Pairing, rng: &mut Rng) -> Self {
        let network = FastNetwork::new(Profile::Speech);
        Self {
            node: Node::new(config, network, [pairing.clone()], rng.fork()),
            config,
            pairing,
            microphone: VecDeque::new(),
            hangs_up_after_audio: false,
            microphone_frames: 0,
            recording: Vec::new(),
            played: Vec::new(),
            events: Vec::new(),
            origin: Duration::ZERO,
        }
    }

    pub(crate) fn call(&self) -> CallStatus {
        self.node.status().call.expect("a call has begun")
    }

    pub(crate) fn end(&self) -> Option<End> {
        self.events.iter().find_map(|event| match event {
            Event::Ended(end) => Some(*end),
            _ => None,
        })
    }

    fn serve(&mut self, now: Duration) {
        let now = now - self.origin;
        let mut frame = [0; MAX_FRAME_SAMPLES];
        self.node.handle_timeout(now);
        if let Some(wanted) = self.node.poll_microphone(now) {
            let held = wanted.samples.min(self.microphone.len());
            frame.iter_mut().zip(self.microphone.drain(..held)).for_each(|(to, from)| *to = from);
            let length = if self.hangs_up_after_audio { held } else { wanted.samples };
            self.node.handle_microphone(now, &mut frame[..length]);
            self.microphone_frames += 1;
        }
        while let Some(played) = self.node.poll_speaker(now, &mut frame) {
            self.recording.extend(&frame[played.audio.clone()]);
            self.played.push(played);
        }
        if let Some(job) = self.node.poll_job() {
            self.node.handle_done(now, job.run());
        }
        self.events.extend(std::iter::from_fn(|| self.node.poll_event()));
    }
}

/// Given the sender, the time and a frame that it may change: how long each copy of it travels.
pub(crate) type Path = Box<dyn FnMut(usize, Duration, &mut FrameBuffer) -> Vec<Duration>>;

/// A frame, and the side that sent or took it.
#[derive(Clone, Debug)]
pub(crate) struct Tapped {
    pub(crate) side: usize,
    pub(crate) at: Duration,
    pub(crate) frame: FrameBuffer,
}

pub(crate) struct Pair {
    pub(crate) sides: [Side; 2],
    pub(crate) now: Duration,
    pub(crate) path: Path,
    /// Every frame as it left its node, and every packet that a node took for authentic.
    pub(crate) sent: Vec<Tapped>,
    pub(crate) accepted: Vec<Tapped>,
    rng: Rng,
    /// By arrival time and then by order of sending: the recipient and the frame.
    in_flight: BTreeMap<(Duration, u64), (usize, FrameBuffer)>,
    copies: u64,
}

impl Pair {
    /// Two idle nodes, one millisecond apart.
    pub(crate) fn new(seed: u64, configs: [Config; 2]) -> Self {
        let mut rng = Rng::new([0; 32]);
        rng.mix(&seed.to_le_bytes());
        let (here, there) = Pairing::generate(&mut rng);
        Self {
            sides: [Side::new(configs[0], here, &mut rng), Side::new(configs[1], there, &mut rng)],
            now: ms(1_000),
            path: Box::new(|_, _, _| vec![ms(1)]),
            rng,
            in_flight: BTreeMap::new(),
            sent: Vec::new(),
            accepted: Vec::new(),
            copies: 0,
        }
    }

    /// One listens and the other calls.
    pub(crate) fn dial(&mut self, settings: Settings) {
        self.sides[LISTENER].node.listen();
        self.call_from(CALLER, settings);
    }

    pub(crate) fn call_from(&mut self, side: usize, settings: Settings) {
        let Side { node, origin, .. } = &mut self.sides[side];
        node.call(self.now - *origin, 0, settings.plan().unwrap());
    }

    /// Replaces a node by an idle one that remembers only its pairing.
    pub(crate) fn restart(&mut self, side: usize) {
        let Side { config, pairing, .. } = &self.sides[side];
        self.sides[side] = Side::new(*config, pairing.clone(), &mut self.rng);
    }

    /// Restarts a node with this generator, and with its clock at zero.
    pub(crate) fn reboot(&mut self, side: usize, rng: &mut Rng) {
        let Side { config, pairing, .. } = &self.sides[side];
        self.sides[side] = Side { origin: self.now, ..Side::new(*config, pairing.clone(), rng) };
    }

    /// Hands a frame to a node now.
    pub(crate) fn deliver(&mut self, to: usize, frame: &FrameBuffer) -> Result<Accepted, Dropped> {
        let Side { node, origin, .. } = &mut self.sides[to];
        let heard = Heard { end: self.now - *origin, channel: CHANNEL, rssi_dbm: None };
        let verdict = node.handle_frame(heard, frame);
        if let Ok(Accepted::Packet { .. }) = verdict {
            self.accepted.push(Tapped { side: to, at: self.now, frame: frame.clone() });
        }
        verdict
    }

    pub(crate) fn run_for(&mut self, length: Duration) {
        let until = self.now + length;
        loop {
            let arrival = self.in_flight.first_key_value().map(|((at, _), _)| *at);
            let timers = self.sides.iter().map(|side| Some(side.node.poll_at()? + side.origin));
            let next = timers.chain([arrival]).flatten().min().filter(|&next| next <= until);
            let Some(next) = next else { break };
            self.now = self.now.max(next);
            if let Some(entry) = self.in_flight.first_entry().filter(|e| e.key().0 <= self.now) {
                let (to, frame) = entry.remove();
                let _ = self.deliver(to, &frame);
            }
            [CALLER, LISTENER].into_iter().for_each(|side| self.serve(side));
        }
        self.now = until;
    }

    fn serve(&mut self, side: usize) {
        self.sides[side].serve(self.now);
        while let Some(command) = self.sides[side].node.poll_command() {
            let mut frame = command.action.frame().expect("a network only sends").clone();
            assert_eq!(command.channel, CHANNEL);
            self.sent.push(Tapped { side, at: self.now, frame: frame.clone() });
            for travel in (self.path)(side, self.now, &mut frame) {
                self.copies += 1;
                self.in_flight.insert((self.now + travel, self.copies), (1 - side, frame.clone()));
            }
        }
    }
}
