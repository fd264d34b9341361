//! The main loop: start-up, and what follows from the interrupt's notices.

mod loan;
mod requests;
mod standing;
mod status;

use core::fmt::Display;
use core::time::Duration;

use embedded_hal::digital::OutputPin;
use embedded_storage::nor_flash::NorFlash;
use gaussip_console::{Console, Event, Fault, Line, LinkState, Refusal, Settings, Text, Usage};
use gaussip_crypto::{Pairing, Rng};
use gaussip_driver::{Bus, Fabric, FabricNetwork, I2c, I2cError, SampleRate, Ssm2603};
use gaussip_node::Event as CallEvent;

use self::loan::Loan;
use self::standing::StandingCall;
use crate::live::{Live, Notice};
use crate::log::Log;
use crate::parts::{audio_settings, call_plan, node_config};
use crate::record::RecordError;
use crate::storage::{self, PAIRING, SETTINGS};

/// Words of the fabric's noise that are mixed into the seed at each start.
const NOISE_WORDS: usize = 32;

/// How long the volume buttons must rest before the level is stored, to spare the flash.
const VOLUME_REST: Duration = Duration::from_secs(5);

/// What firmware provides besides the bus, the flash and the serial line.
pub trait Platform {
    /// The way to the fabric's registers.
    type Bus: Bus + Clone;

    /// Whether it runs the jobs of [`Live::poll_steering`], which a microphone array needs.
    const STEERS: bool;

    /// Runs `action` on the place where the interrupt finds its [`Live`], holding that interrupt
    /// off. The place is empty at first.
    fn lock<R>(&mut self, action: impl FnOnce(&mut Option<Live<Self::Bus>>) -> R) -> R;

    /// The most that the firmware has needed so far.
    fn usage(&self) -> Usage;

    /// Lets the serial line drain, and resets the processor.
    fn restart(&mut self) -> !;
}

/// Everything on a board that may take longer than a tick. Call [`poll`](Self::poll) for ever.
pub struct Board<P: Platform, F, L> {
    platform: P,
    flash: F,
    console: Console<L>,
    log: Log,
    /// The fabric's clock, as the interrupt last saw it.
    now: Duration,
    /// A bus on which the right gateware was found, and the FPGA's number.
    gateware: Result<(P::Bus, u64), Fault>,
    audio_chip: Result<AudioChip<P::Bus>, Fault>,
    rng: Result<Rng, Fault>,
    record_fault: Option<Fault>,
    pairing: Option<Pairing>,
    is_pairing_unconfirmed: bool,
    settings: Settings,
    /// The interrupt's part was made for earlier settings, and waits for the call to end.
    is_stale: bool,
    standing_call: StandingCall,
    store_settings_at: Option<Duration>,
    capture: Option<Capture>,
    loan: Option<Loan>,
    /// The settings of the running call, for a capture that begins in the middle of it.
    call_settings: Option<Text>,
}

struct AudioChip<B> {
    chip: Ssm2603<I2c<B>>,
    /// `None` when it is not known.
    rate: Option<SampleRate>,
}

struct Capture {
    until: Duration,
    keys: bool,
}

impl<P: Platform, F: NorFlash, L: Line> Board<P, F, L> {
    /// Reads the records, checks the gateware, advances the seed, and starts the audio chip and the
    /// radio. Whatever fails becomes a fault that the console tells of. `bus` is `None` if the FPGA
    /// holds no design.
    pub fn start(platform: P, bus: Option<P::Bus>, flash: F, line: L) -> Self {
        let mut board = Self {
            platform,
            flash,
            console: Console::new(line),
            log: Log::default(),
            now: Duration::ZERO,
            gateware: Err(Fault::NoGateware),
            audio_chip: Err(Fault::NoGateware),
            rng: Err(Fault::NoGateware),
            record_fault: None,
            pairing: None,
            is_pairing_unconfirmed: false,
            settings: Settings::default(),
            is_stale: false,
            standing_call: StandingCall::default(),
            store_settings_at: None,
            capture: None,
            loan: None,
            call_settings: None,
        };
        board.note(concat!("gaussip ", env!("CARGO_PKG_VERSION"), " started"));
        board.read_records();
        if let Some(bus) = bus
            && let Err(error) = board.start_fabric(bus)
        {
            board.note(error);
            board.gateware = Err(Fault::WrongGateware);
        }
        board.standing_call.is_wanted = board.settings.call_at_start;
        board.resume();
        board.faults().into_iter().for_each(|fault| board.note(fault));
        board
    }

    /// Serves the console and the interrupt's notices, and runs any public-key work.
    pub fn poll(&mut self) {
        while let Some(notice) = self.with_live(Live::poll_notice).flatten() {
            self.handle_notice(notice);
        }
        self.run_job();
        if let Some(request) = self.console.poll() {
            self.serve(request);
        }
        self.keep_house();
        self.beat();
    }

    #[inline(never)] // Its frame is large, and must not lie under every interrupt.
    fn run_job(&mut self) {
        if let Some(job) = self.with_live(|live| live.task.poll_job()).flatten() {
            let done = job.run();
            self.with_live(|live| live.task.handle_done(live.now(), done));
        }
    }

    fn read_records(&mut self) {
        let settings = SETTINGS.load(&mut self.flash);
        self.settings = self.or_default("settings", settings);
        // Firmware with other features may have stored them.
        if let Err(refusal) = Self::check(&self.settings) {
            self.note(format_args!("cannot use the settings: {refusal}"));
            (self.settings, self.record_fault) = (Settings::default(), Some(Fault::DamagedRecord));
        }
        let pairing = PAIRING.load(&mut self.flash);
        self.pairing = self.or_default("pairing", pairing);
    }

    /// A record that cannot be read is reported, and stays as it is until the user replaces it.
    fn or_default<T: Default>(&mut self, name: &str, loaded: Result<Option<T>, RecordError>) -> T {
        let value = loaded.unwrap_or_else(|error| {
            self.note(format_args!("cannot read the {name}: {error}"));
            self.record_fault = Some(error.into());
            None
        });
        value.unwrap_or_default()
    }

    fn start_fabric(&mut self, bus: P::Bus) -> Result<(), Refusal> {
        let mut fabric = Fabric::new(bus.clone()).map_err(Refusal::failed)?;
        let dna = fabric.entropy.dna().map_err(Refusal::failed)?;
        let noise: [_; NOISE_WORDS] =
            core::array::from_fn(|_| fabric.entropy.noise().unwrap_or(0).to_le_bytes());
        self.gateware = Ok((bus, dna));
        self.rng = storage::start_generator(&mut self.flash, dna, noise.as_flattened());

        let Ok(()) = fabric.unmute.set_low();
        self.audio_chip = Ok(AudioChip { chip: Ssm2603(fabric.i2c), rate: None });
        let settings = audio_settings(&self.settings);
        self.with_audio_chip(|audio| {
            audio.rate = Some(settings.rate);
            audio.chip.start(settings, &mut fabric.clock)
        });
        let Ok(()) = fabric.unmute.set_state(self.audio_chip.is_ok().into());
        Ok(())
    }

    /// Stops the interrupt's part, which wipes any call's keys, and hands out the fabric.
    fn take_fabric(&mut self) -> Result<Fabric<P::Bus>, Fault> {
        self.platform.lock(|live| *live = None);
        self.call_settings = None;
        let (bus, _) = self.gateware.as_ref().map_err(|&fault| fault)?;
        Fabric::new(bus.clone()).map_err(|_| Fault::WrongGateware)
    }

    /// Starts the interrupt's part afresh, with no task, and returns the network for one to use.
    fn begin(&mut self) -> Result<FabricNetwork<P::Bus>, Fault> {
        let fabric = self.take_fabric()?;
        let network = self.platform.lock(|place| Live::install(place, fabric, &self.settings));
        (self.is_stale, self.loan) = (false, None);
        Ok(network)
    }

    /// Waits for calls, as far as faults allow.
    fn resume(&mut self) {
        let config = node_config(&self.settings);
        let keys = self.pairing.clone().zip(self.rng.as_mut().map(Rng::fork).ok());
        // The error is a fault of the gateware, which is known already.
        if let (Ok(network), Some((pairing, rng))) = (self.begin(), keys) {
            self.with_live(|live| live.task.listen(config, network, pairing, rng));
        }
        if self.standing_call.is_wanted {
            self.call_unasked();
        }
    }

    fn call(&mut self, probe: bool) -> Result<(), Refusal> {
        self.rng()?;
        self.pairing.as_ref().ok_or(Fault::Unpaired)?;
        self.require_free()?;
        let plan = call_plan(&self.settings, probe)?;
        self.with_live(|live| live.call(plan));
        self.note("calling");
        Ok(())
    }

    /// Calls with no console request to refuse.
    fn call_unasked(&mut self) {
        if let Err(refusal) = self.call(false) {
            self.note(format_args!("cannot call: {refusal}"));
        }
    }

    fn hang_up(&mut self) {
        self.standing_call.is_wanted = false;
        if matches!(self.state(), LinkState::Pairing | LinkState::Lent) {
            return self.resume();
        }
        self.with_live(Live::hang_up);
    }

    fn handle_notice(&mut self, notice: Notice) {
        match notice {
            Notice::Traffic(traffic) => self.console.notify(Event::Traffic(traffic)),
            Notice::Call(event) => self.handle_call_event(event),
            Notice::Paired(result) => self.conclude_pairing(result),
            Notice::RadioFailed(why) => self.note(format_args!("radio: {why}")),
            Notice::ArrayFailed(why) => self.note(format_args!("microphone array: {why}")),
            Notice::CallButton => match self.state() {
                LinkState::Stopped | LinkState::Listening => self.call_unasked(),
                _ => self.hang_up(),
            },
            Notice::VolumeStep(step_db) => {
                let (least, most) = Settings::VOLUME_DB.into_inner();
                let volume_db = self.settings.volume_db.saturating_add(step_db).clamp(least, most);
                self.settings.volume_db = volume_db;
                self.store_settings_at = Some(self.now + VOLUME_REST);
                self.with_audio_chip(|audio| audio.chip.set_volume(volume_db));
            }
        }
    }

    fn handle_call_event(&mut self, event: CallEvent) {
        match event {
            CallEvent::Connected { plan, .. } => {
                self.note(format_args!("connected: {}", plan.settings()));
                self.call_settings = Some(Text::new(plan.settings()));
                self.announce_call();
            }
            CallEvent::Ended(why) => {
                self.standing_call.handle_end(self.now, why);
                self.call_settings = None;
                self.note(format_args!("call ended: {why}"));
            }
            CallEvent::LinkLost => self.note("the peer fell silent"),
            CallEvent::LinkRestored => self.note("the peer is back"),
            CallEvent::KeyLog(entry) => {
                if crate::IS_DEBUG_BUILD && self.capture.as_ref().is_some_and(|asked| asked.keys) {
                    self.console.notify(Event::KeyLog(Text::new(entry)));
                }
            }
            CallEvent::Ringing { .. } | CallEvent::Missed | CallEvent::PeerRinging => {}
        }
    }

    fn announce_call(&mut self) {
        if let Some(settings) = self.call_settings.as_ref().filter(|_| self.capture.is_some()) {
            self.console.notify(Event::Call(settings.clone()));
        }
    }

    /// Ends what has lapsed, and keeps the two priorities and the audio chip in step.
    fn keep_house(&mut self) {
        let now = self.now;
        self.capture.take_if(|capture| now > capture.until);
        let lapsed = self.loan.take_if(|loan| now > loan.until).is_some();
        let is_finished = self.with_live(|live| live.task.is_finished()) == Some(true);
        if lapsed || is_finished || (self.is_stale && self.require_free().is_ok()) {
            self.resume();
        }
        if self.standing_call.poll_redial(now) && self.state() == LinkState::Listening {
            self.call_unasked();
        }
        if self.store_settings_at.take_if(|at| now > *at).is_some()
            && let Err(error) = SETTINGS.store(&mut self.flash, &self.settings)
        {
            self.note(format_args!("cannot store the volume: {error}"));
        }

        let fault = self.faults().first().copied();
        let reports_traffic = self.capture.is_some() || self.loan.is_some();
        let Some((rate, unreported)) = self.with_live(|live| {
            (live.fault, live.reports_traffic) = (fault, reports_traffic);
            (live.rate(), core::mem::take(&mut live.unreported))
        }) else {
            return;
        };
        self.console.skip_events(unreported);
        self.with_audio_chip(|audio| match audio.rate.replace(rate) {
            Some(before) if before == rate => Ok(()),
            _ => audio.chip.set_rate(rate),
        });
    }

    fn with_live<R>(&mut self, action: impl FnOnce(&mut Live<P::Bus>) -> R) -> Option<R> {
        self.platform.lock(|live| {
            let live = live.as_mut()?;
            self.now = live.now();
            Some(action(live))
        })
    }

    /// A chip that fails once is left alone until the next start.
    fn with_audio_chip(
        &mut self,
        action: impl FnOnce(&mut AudioChip<P::Bus>) -> Result<(), I2cError>,
    ) {
        if let Ok(Err(error)) = self.audio_chip.as_mut().map(action) {
            self.note(format_args!("audio chip: {error}"));
            self.audio_chip = Err(Fault::AudioChip);
        }
    }

    fn rng(&mut self) -> Result<&mut Rng, Fault> {
        self.gateware.as_ref().map_err(|&fault| fault)?;
        self.rng.as_mut().map_err(|fault| *fault)
    }

    fn note(&mut self, what: impl Display) {
        self.log.add(self.now, what);
    }
}
