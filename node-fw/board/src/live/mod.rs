//! The part that keeps time: audio, radio and the panel.

mod sound;
mod steering;
mod task;

use core::time::Duration;

use embedded_hal::digital::InputPin;
use gaussip_console::{CallFigures, Fault, RadioFigures, Settings, Text};
use gaussip_crypto::{Paired, PairingError};
use gaussip_driver::{Bus, Clock, Fabric, FabricNetwork, Panel, RadioInterrupt, SampleRate};
use gaussip_mac::{Command, Station, Traffic, air_time};
use gaussip_node::{Endpoint, Event, Plan, Timing};
use gaussip_rbf::{MAX_FRAME_SAMPLES, Profile};
use heapless::Deque;

use self::sound::Sound;
pub(crate) use self::steering::{Aim, STEERING_TIME};
pub use self::steering::{SteeredVoice, Steering, SteeringJob};
pub(crate) use self::task::Task;
use crate::panel::{Buttons, Lights, PANEL_PERIOD};
use crate::parts::{BoardRadio, aim, digital_gain, radio};

/// All the time that a call's delay allows. Encoding comes first and decoding waits for the slot
/// to start, so the speaker's lead must cover both.
pub(crate) const TIMING: Timing = Timing {
    microphone_wait: gaussip_proto::drift::LOOK_AHEAD,
    send_lead: Duration::from_micros(2_100),
    play_lead: Duration::from_micros(2_700),
};

/// `music` has three times the samples and weights to move and code, which adds 4 ms to its delay.
const MUSIC_TIMING: Timing = Timing {
    send_lead: Duration::from_micros(4_500),
    play_lead: Duration::from_micros(4_300),
    ..TIMING
};

/// How often the radio's interrupt line is looked at. The fabric notes when it fell.
const POLL_PERIOD: Duration = Duration::from_micros(100);

/// For this long after a frame should have left, the line is looked at as often as can be: an
/// energy reading must follow at once or not at all.
const SENT_WATCH: Duration = Duration::from_micros(200);

/// Steps in one turn, after which the main loop gets a share even if work is left.
const MAX_STEPS: usize = 16;
const SHORTEST_PAUSE: Duration = Duration::from_micros(10);

/// A failed radio is tried again every 100 ms, so after this long it has recovered.
const RADIO_FAULT_MEMORY: Duration = Duration::from_millis(250);

const NOTICES: usize = 32;
/// Places in the queue that frames leave free for the rarer notices.
const RESERVED_NOTICES: usize = 8;

/// From the interrupt to the main loop.
pub(crate) enum Notice {
    Call(Event),
    Traffic(Traffic),
    Paired(Result<Paired, PairingError>),
    RadioFailed(Text),
    ArrayFailed(gaussip_array::Fault),
    CallButton,
    VolumeStep(i8),
}

/// Audio, radio and the panel. Call [`run`](Self::run) from a timer interrupt.
pub struct Live<B> {
    clock: Clock<B>,
    now: Duration,
    station: Station<BoardRadio<B>>,
    radio_interrupt: RadioInterrupt<B>,
    radio_failed_at: Option<Duration>,
    sound: Sound<B>,
    /// When the newest packet with audio should have left.
    sent_at: Duration,
    panel: Panel<B>,
    buttons: Buttons,
    panel_at: Duration,
    sealed: bool,
    /// Whether the running call carries this end's microphone.
    speaks: bool,
    /// What the array last found.
    talker_deg: Option<i16>,
    array_fault: Option<gaussip_array::Fault>,
    notices: Deque<Notice, NOTICES>,
    pub(crate) task: Task<B>,
    /// The fault for the LED.
    pub(crate) fault: Option<Fault>,
    /// Whether the main loop wants to hear of every frame.
    pub(crate) reports_traffic: bool,
    /// Frames that it was too busy to hear of.
    pub(crate) unreported: u16,
}

impl<B: Bus + Clone> Live<B> {
    /// Fills `place` with one that has no task, and returns the network for a task to use.
    ///
    /// A task is large. Never inlined, this does not hold a copy of one on its caller's stack.
    #[inline(never)]
    pub(crate) fn install(
        place: &mut Option<Self>,
        fabric: Fabric<B>,
        settings: &Settings,
    ) -> FabricNetwork<B> {
        let Fabric { network, audio, spi, radio_interrupt, clock, panel, .. } = fabric;
        let pins = [fabric.radio_reset, fabric.radio_wake];
        let mut sound = Sound::new(audio, settings.profile, aim(settings).ok().flatten());
        sound.gain = digital_gain(settings);
        *place = Some(Self {
            now: clock.now(),
            station: Station::new(radio(spi, pins, clock.clone(), settings)),
            clock,
            radio_interrupt,
            radio_failed_at: None,
            sound,
            sent_at: Duration::ZERO,
            panel,
            buttons: Buttons::new(),
            panel_at: Duration::ZERO,
            sealed: !settings.plaintext,
            speaks: false,
            talker_deg: None,
            array_fault: None,
            notices: Deque::new(),
            task: Task::Nothing,
            fault: None,
            reports_traffic: false,
            unreported: 0,
        });
        network
    }

    /// Does what is due, and returns how soon to call it again.
    pub fn run(&mut self) -> Duration {
        for _ in 0..MAX_STEPS {
            self.now = self.clock.now();
            let asserted = self.radio_interrupt.is_low() == Ok(true);
            let pause = self.poll_at().saturating_sub(self.now);
            if !asserted && !pause.is_zero() {
                return pause.min(self.poll_period());
            }
            // The panel comes first, so that mute holds from a call's first frame.
            if self.now >= self.panel_at {
                self.serve_panel();
            }
            self.serve_radio(asserted.then(|| self.radio_interrupt.asserted_at()));
            self.serve_call();
        }
        SHORTEST_PAUSE
    }

    /// Work for [`Steering`], at a lower priority. Ask after each [`run`](Self::run), unless the
    /// last job is still running.
    pub fn poll_steering(&mut self) -> Option<SteeringJob> {
        self.sound.poll_steering(self.now)
    }

    /// Takes the result of that work.
    pub fn handle_steered(&mut self, voice: &SteeredVoice) {
        self.sound.relay.iter_mut().for_each(|relay| relay.handle_voice(voice));
        self.talker_deg = voice.direction.map(|found| libm::roundf(found.bearing_deg) as i16);
        if core::mem::replace(&mut self.array_fault, voice.fault) != voice.fault
            && let Some(fault) = voice.fault
        {
            self.notify(Notice::ArrayFailed(fault));
        }
    }

    /// The fabric's clock, as last read.
    pub fn now(&self) -> Duration {
        self.now
    }

    fn poll_at(&self) -> Duration {
        let task = self.task.poll_at().filter(|_| !self.station.is_frame_waiting());
        task.unwrap_or(Duration::MAX).min(self.station.poll_at()).min(self.panel_at)
    }

    fn poll_period(&self) -> Duration {
        if self.now > self.sent_at + SENT_WATCH {
            return POLL_PERIOD;
        }
        self.sent_at.saturating_sub(self.now).clamp(SHORTEST_PAUSE, POLL_PERIOD)
    }

    fn serve_radio(&mut self, interrupt: Option<Duration>) {
        let result = self.task.step(&mut self.station, self.now, interrupt);
        // A key must be in the queue before the frames that it opens.
        self.forward_events();
        match result {
            Ok(Some(traffic)) if self.reports_traffic => {
                if self.notices.len() < NOTICES - RESERVED_NOTICES {
                    self.notify(Notice::Traffic(traffic));
                } else {
                    self.unreported = self.unreported.wrapping_add(1);
                }
            }
            Ok(_) => {}
            Err(error) => {
                if self.radio_works() {
                    self.notify(Notice::RadioFailed(Text::new(error)));
                }
                self.radio_failed_at = Some(self.now);
            }
        }
    }

    fn forward_events(&mut self) {
        if let Task::Pairing { endpoint, is_held } = &mut self.task
            && let Some(result) = endpoint.poll_result()
        {
            *is_held = true;
            self.notify(Notice::Paired(result));
        }
        while let Task::Calls(node) = &mut self.task
            && let Some(event) = node.poll_event()
        {
            if let Event::Connected { plan, is_caller, .. } = &event {
                let profile = plan.settings().profile;
                node.set_timing(if profile == Profile::Music { MUSIC_TIMING } else { TIMING });
                self.sound.restart(profile);
                self.speaks = plan.speaks(*is_caller);
            }
            self.notify(Notice::Call(event));
        }
    }

    /// Encodes or decodes at most one frame, so that the radio is served in between.
    fn serve_call(&mut self) {
        let Task::Calls(node) = &mut self.task else { return };
        if let Some(wanted) = node.poll_microphone(self.now) {
            let frame = &mut [0; MAX_FRAME_SAMPLES][..wanted.samples];
            self.sound.record(wanted.end, frame);
            node.handle_microphone(self.now, frame);
            while let Some(command) = node.poll_command() {
                if let Some(frame) = command.action.frame() {
                    self.sent_at = command.at + air_time(frame.len());
                }
                self.station.submit(command);
            }
        } else if !self.station.is_frame_waiting() {
            let mut frame = [0; MAX_FRAME_SAMPLES];
            if let Some(played) = node.poll_speaker(self.now, &mut frame) {
                self.sound.play(&frame[..played.samples], played.start);
            }
        }
    }

    fn serve_panel(&mut self) {
        self.panel_at = self.now + PANEL_PERIOD;
        let wishes = self.buttons.read(self.panel.buttons(), self.panel.switches());
        if let Task::Calls(node) = &mut self.task {
            node.set_voice(wishes.voice);
        }
        if wishes.toggle_call {
            self.notify(Notice::CallButton);
        }
        if wishes.volume_step_db != 0 {
            self.notify(Notice::VolumeStep(wishes.volume_step_db));
        }
        let microphone_open = self.speaks && !wishes.voice.mute;
        let lights = Lights {
            state: self.task.state(),
            sealed: self.sealed,
            microphone_open,
            fault: self.fault,
        };
        self.panel.set_leds(lights.at(self.now));
    }

    fn notify(&mut self, notice: Notice) {
        // The queue fills only if the main loop hangs, which the watchdog deals with.
        let _ = self.notices.push_back(notice);
    }
}

/// The main loop's side. Each of these is short, since the interrupt waits meanwhile.
impl<B: Bus + Clone> Live<B> {
    pub(crate) fn poll_notice(&mut self) -> Option<Notice> {
        self.notices.pop_front()
    }

    pub(crate) fn call(&mut self, plan: Plan) {
        if let Task::Calls(node) = &mut self.task {
            node.call(self.now, 0, plan);
        }
    }

    pub(crate) fn hang_up(&mut self) {
        if let Task::Calls(node) = &mut self.task {
            node.hang_up();
        }
    }

    pub(crate) fn rekey(&mut self) -> bool {
        if let Task::Calls(node) = &mut self.task { node.rekey() } else { false }
    }

    pub(crate) fn submit(&mut self, command: Command) {
        self.station.submit(command);
    }

    pub(crate) fn set_levels(&mut self, settings: &Settings) {
        self.sound.gain = digital_gain(settings);
    }

    /// The rate that the audio chip must have.
    pub(crate) fn rate(&self) -> SampleRate {
        self.sound.rate()
    }

    pub(crate) fn radio_works(&self) -> bool {
        self.radio_failed_at.is_none_or(|failed| self.now > failed + RADIO_FAULT_MEMORY)
    }

    pub(crate) fn radio_figures(&self, lost_commands: u32) -> RadioFigures {
        let counters = self.station.counters();
        RadioFigures { restarts: counters.restarts, missed_slots: counters.missed, lost_commands }
    }

    pub(crate) fn call_figures(&self) -> Option<CallFigures> {
        let Task::Calls(node) = &self.task else { return None };
        let status = node.status();
        status.call.map(|call| CallFigures {
            channel: call.channel,
            sent: call.sent,
            lost_by_peer: call.lost_by_peer,
            received: call.heard.packets,
            lost: call.heard.lost,
            recovered: call.heard.recovered,
            concealed: call.heard.concealed,
            audio_gaps: self.sound.gaps,
            rekeys: call.rekeys,
            signal_dbm: call.signal_dbm,
            peer_signal_dbm: call.peer_signal_dbm,
            round_trip_us: call.round_trip.map(|span| span.as_micros() as u32),
            talker_deg: self.talker_deg,
            microphone_peak: status.microphone_peak,
        })
    }
}
