//! One call from start to end, with the figures that describe it.

use std::cell::Cell;
use std::rc::Rc;
use std::time::Duration;

use gaussip_crypto::{Header, Rng, Secrecy};
use gaussip_mac::{Channel, DataHeader, fcs};
use gaussip_node::{Config, Medium, Plan, State};

use crate::air::{Delivery, Loss, Place, Wifi};
use crate::{Board, Clock, PairSetup, World};

/// How long the nodes may take to connect.
const DIAL_LIMIT: Duration = Duration::from_secs(60);

/// How far the world runs between looks at the call.
const STEP: Duration = Duration::from_millis(100);

/// How long a listener that missed the hang-up may play on: more than the longest delay.
const LAST_PLAYING: Duration = Duration::from_millis(300);

/// The second pair stands this far to the side of the first.
const NEIGHBOUR_OFFSET_M: f32 = 2.0;

/// What to simulate.
#[derive(Clone, Debug)]
pub struct Scenario {
    /// The call's settings.
    pub plan: Plan,
    /// Whether its packets are encrypted.
    pub secrecy: Secrecy,
    /// Whether the listener's events include the keys, and its traffic is kept.
    pub capture: bool,
    /// The only channel to use.
    pub channel: Option<Channel>,
    /// Loss on top of what the air itself causes.
    pub losses: Losses,
    /// How much faster the listener's crystal runs, in parts per million.
    pub drift_ppm: f64,
    /// Between the boards, in metres.
    pub distance_m: f32,
    /// Wi-Fi nearby.
    pub interference: Option<Interference>,
    /// Whether another pair in the room begins a call at the same time.
    pub second_pair: bool,
    /// Decides all that is random, but for the keys.
    pub seed: u64,
}

impl Scenario {
    /// A sealed call over three metres of clean air.
    pub fn new(plan: Plan) -> Self {
        Self {
            plan,
            secrecy: Secrecy::Sealed,
            capture: false,
            channel: None,
            losses: Losses::None,
            drift_ppm: 0.0,
            distance_m: 3.0,
            interference: None,
            second_pair: false,
            seed: 0,
        }
    }
}

/// Which of the pair's frames vanish.
#[derive(Clone, Debug)]
pub enum Losses {
    /// None.
    None,
    /// Frames of any kind: by the first process towards the listener, and by the second back.
    Everywhere([Loss; 2]),
    /// Only audio packets towards the listener.
    AudioOnly(Loss),
}

/// A Wi-Fi network that starts up during the call.
#[derive(Clone, Copy, Debug)]
pub struct Interference {
    /// The share of packets that it destroys, from 0 to 1.
    pub share: f64,
    /// The lowest of the four channels that it covers. By default they include the call's.
    pub first_channel: Option<Channel>,
    /// How far into the call it starts.
    pub after: Duration,
}

/// The nodes never got a handshake through.
#[derive(Clone, Copy, Debug, thiserror::Error)]
#[error("the nodes did not connect within a minute; lower the loss, interference or distance")]
pub struct NoCall;

/// The figures of a call, in the direction from caller to listener unless they say otherwise.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Report {
    /// Audio packets sent.
    pub packets: u64,
    /// Of those, how many the listener's radio did not receive whole.
    pub lost: u64,
    /// Frames of audio.
    pub frames: u64,
    /// Frames played from copies in later packets.
    pub recovered: u64,
    /// Frames of which nothing came in time.
    pub concealed: u64,
    /// The longest time from microphone to speaker.
    pub delay: Option<Duration>,
    /// The same from listener to caller.
    pub delay_back: Option<Duration>,
    /// Times that a microphone or speaker of either board ran dry or jumped.
    pub sound_gaps: u32,
    /// From the first request until the caller began to send audio.
    pub connect_time: Duration,
    /// The share of the call's time in which either board was sending.
    pub air_share: f64,
    /// Where the call ended up.
    pub channel: Channel,
    /// Changes of channel.
    pub moves: u32,
    /// Changes of keys.
    pub rekeys: u32,
    /// Where the second pair's call ended up.
    pub second_pair_channel: Option<Channel>,
}

/// A call between two boards, fed a piece at a time so that any length fits in memory.
///
/// ```
/// use gaussip_crypto::Rng;
/// use gaussip_node::Settings;
/// use gaussip_sim::{Scenario, Simulation};
///
/// let scenario = Scenario::new(Settings::default().plan()?);
/// let mut simulation = Simulation::new(scenario, &mut Rng::new([7; 32]));
/// simulation.speak(&[1_000; 8_000])?;
/// let report = simulation.hang_up()?;
///
/// assert_eq!(simulation.listener().recording.len(), 8_000);
/// assert_eq!((report.lost, report.concealed), (0, 0));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Simulation {
    world: World,
    plan: Plan,
    interference: Option<Interference>,
    /// Audio packets towards the listener: sent, and lost.
    packets: Rc<Cell<(u64, u64)>>,
    connected_at: Option<Duration>,
    /// The air time that it took to connect.
    dialling_air: Duration,
    /// Samples given to the caller, and samples that have reached the listener's recording.
    spoken: u64,
    recorded: u64,
}

impl Simulation {
    /// Pairs two boards with secrets from `keys`, and has one call the other.
    pub fn new(scenario: Scenario, keys: &mut Rng) -> Self {
        let mut random = fastrand::Rng::with_seed(scenario.seed).fork();
        let mut clock = |ppm| Clock { offset: Duration::from_nanos(random.u64(..1 << 30)), ppm };
        let default = PairSetup::default();
        let mut setup = PairSetup {
            config: Config {
                medium: Medium::Radio { pinned: scenario.channel },
                secrecy: scenario.secrecy,
                log_keys: scenario.capture,
                ..default.config
            },
            places: [Place::at(0.0), Place::at(scenario.distance_m)],
            clocks: [clock(0.0), clock(scenario.drift_ppm)],
            ..default
        };
        let mut world = World::new(scenario.seed);
        world.add_pair(setup, keys);
        world.pairs[0][1].traffic = scenario.capture.then(Vec::new);
        if scenario.second_pair {
            setup = PairSetup { clocks: [clock(20.0), clock(-20.0)], ..default };
            setup.places.iter_mut().for_each(|place| place.y_m = NEIGHBOUR_OFFSET_M);
            world.add_pair(setup, keys);
        }
        (0..world.pairs.len()).for_each(|pair| world.dial(pair, scenario.plan));

        let packets = Rc::default();
        let hook = loss_hook(&world.pairs[0], scenario.losses, Rc::clone(&packets));
        world.air.add_hook(hook);
        let Scenario { plan, interference, .. } = scenario;
        Self {
            world,
            plan,
            interference,
            packets,
            connected_at: None,
            dialling_air: Duration::ZERO,
            spoken: 0,
            recorded: 0,
        }
    }

    /// Gives the caller's microphone more audio, and runs until it has nearly all been sent.
    pub fn speak(&mut self, samples: &[i16]) -> Result<(), NoCall> {
        self.caller().microphone.extend(samples);
        self.spoken += samples.len() as u64;
        let reserve =
            2 * self.plan.settings().profile.rate_hz() as usize * STEP.as_millis() as usize;
        while self.caller().microphone.len() > reserve / 1_000 {
            self.step()?;
        }
        Ok(())
    }

    /// The listening board, whose buffers hold what is new since they were last drained.
    pub fn listener(&mut self) -> &mut Board {
        &mut self.world.pairs[0][1]
    }

    /// Runs to the end of the call. The recording is then as long as all that was spoken.
    pub fn hang_up(&mut self) -> Result<Report, NoCall> {
        self.caller().hangs_up_after_audio = true;
        while self.caller().node.state() != State::Idle {
            self.step()?;
        }
        self.run_for(LAST_PLAYING);
        let drained = self.recorded - self.listener().recording.len() as u64;
        let remaining = (self.spoken - drained) as usize;
        self.listener().recording.resize(remaining, 0);
        self.report().ok_or(NoCall)
    }

    fn caller(&mut self) -> &mut Board {
        &mut self.world.pairs[0][0]
    }

    fn step(&mut self) -> Result<(), NoCall> {
        while self.connected_at.is_none() {
            if self.world.air.now() > DIAL_LIMIT {
                return Err(NoCall);
            }
            self.run_for(Duration::from_millis(1));
            if let Some(call) = self.caller().node.status().call {
                self.connected_at = Some(self.world.air.now());
                self.dialling_air = self.air_time();
                self.start_interference(call.channel);
            }
        }
        self.run_for(STEP);
        Ok(())
    }

    fn run_for(&mut self, length: Duration) {
        let held = self.listener().recording.len();
        self.world.run_for(length);
        self.recorded += (self.listener().recording.len() - held) as u64;
        let boards = self.world.pairs.as_flattened_mut().iter_mut().enumerate();
        for (_, unobserved) in boards.filter(|&(index, _)| index != 1) {
            unobserved.recording.clear();
            unobserved.speaker.clear();
            unobserved.events.clear();
        }
    }

    fn start_interference(&mut self, call_channel: Channel) {
        let Some(Interference { share, first_channel, after }) = self.interference else { return };
        let around = Channel::from_index(call_channel.index().saturating_sub(1).min(12));
        let first_channel = first_channel.unwrap_or(around);
        self.world.air.add_wifi(Wifi { first_channel, share, start: self.world.air.now() + after });
    }

    fn air_time(&self) -> Duration {
        self.world.pairs[0].iter().map(|board| self.world.air.usage(board.chip).air_time).sum()
    }

    fn report(&self) -> Option<Report> {
        let [caller, listener] = &self.world.pairs[0];
        let call = caller.node.status().call?;
        let heard = listener.node.status().call.map(|call| call.heard).unwrap_or_default();
        let profile = self.plan.settings().profile;
        let frames =
            (self.spoken + profile.lag_samples() as u64).div_ceil(profile.frame_samples() as u64);
        let (packets, lost) = self.packets.get();
        let air = self.air_time() - self.dialling_air;
        let second_call = self.world.pairs.get(1).and_then(|[caller, _]| caller.node.status().call);
        Some(Report {
            packets,
            lost,
            frames,
            recovered: heard.recovered.into(),
            concealed: frames.saturating_sub((heard.received + heard.recovered).into()),
            delay: listener.delay.map(|(_, most)| most),
            delay_back: caller.delay.map(|(_, most)| most),
            sound_gaps: caller.sound_gaps() + listener.sound_gaps(),
            connect_time: self.connected_at?,
            air_share: air.div_duration_f64(gaussip_mac::TICK * call.sent.max(1)),
            channel: call.channel,
            moves: call.moves,
            rekeys: call.rekeys,
            second_pair_channel: second_call.map(|call| call.channel),
        })
    }
}

/// Applies `losses` between the two boards, and counts the audio packets towards the listener.
fn loss_hook(
    pair: &[Board; 2],
    mut losses: Losses,
    packets: Rc<Cell<(u64, u64)>>,
) -> impl FnMut(&mut Delivery<'_>) + 'static {
    let chips = pair.each_ref().map(|board| board.chip);
    move |delivery| {
        let mut sides = 0..2;
        let way = sides.find(|&side| {
            (delivery.sender, delivery.receiver) == (Some(chips[side]), chips[1 - side])
        });
        let Some(way) = way else { return };
        let payload = &fcs::strip(&delivery.transmission.frame)[DataHeader::LEN..];
        let is_audio = way == 0 && matches!(Header::parse(payload), Ok(Header::Data(_)));
        let vanishes = match &mut losses {
            Losses::None => false,
            Losses::Everywhere(ways) => ways[way].next_is_lost(),
            Losses::AudioOnly(loss) => is_audio && loss.next_is_lost(),
        };
        delivery.heard.take_if(|_| vanishes);
        if is_audio {
            let arrived = delivery.heard.as_ref().is_some_and(|heard| fcs::is_good(&heard.frame));
            let (sent, lost) = packets.get();
            packets.set((sent + 1, lost + u64::from(!arrived)));
        }
    }
}
