//! The console's requests.

use embedded_storage::nor_flash::NorFlash;
use gaussip_console::{
    Fault, Input, LEASE, Line, Refusal, Reply, Request, Restart, Seed, Settings, Stage, Text,
};
use gaussip_crypto::{Paired, Pairing, PairingError};
use gaussip_node::PairingEndpoint;

use super::{Board, Capture, Platform};
use crate::live::Live;
use crate::parts::{audio_settings, call_plan, node_config};
use crate::storage::{self, CRASH, PAIRING, SETTINGS};
use crate::{IS_DEBUG_BUILD, self_test};

impl<P: Platform, F: NorFlash, L: Line> Board<P, F, L> {
    #[inline(never)] // Its frame is large, and must not lie under every interrupt.
    pub(super) fn serve(&mut self, request: Request) {
        let done = |result: Result<(), Refusal>| result.map(|()| Reply::Done);
        let result = match request {
            Request::Status => Ok(Reply::Status(self.status())),
            Request::Log { from } => Ok(Reply::Log(self.log.line(from))),
            Request::LastCrash => {
                CRASH.load(&mut self.flash).map(Reply::Crash).map_err(Refusal::failed)
            }
            Request::Provision(seed) => done(self.provision(seed)),
            Request::Configure(settings) => done(self.configure(settings)),
            Request::Pair(pairing) => done(self.pair(pairing)),
            Request::PairByCode { code, is_host } => done(self.pair_by_code(&code, is_host)),
            Request::Forget => done(self.forget()),
            Request::Call { probe } => done(self.call(probe)),
            Request::HangUp => {
                self.hang_up();
                Ok(Reply::Done)
            }
            Request::SelfTest(stage) => done(self.self_test(stage)),
            Request::Capture { keys } => done(self.capture(keys)),
            Request::LendRadio(wanted) => done(self.lend_radio(wanted)),
            Request::Radio { number, command } => done(self.relay(number, command)),
            Request::Rekey => done(self.rekey()),
            Request::Restart(how) => self.restart(how),
        };
        self.console.reply(result);
    }

    fn provision(&mut self, seed: Seed) -> Result<(), Refusal> {
        let &(_, dna) = self.gateware.as_ref().map_err(|&fault| fault)?;
        self.require_free()?;
        self.rng = Ok(storage::provision(&mut self.flash, dna, seed)?);
        self.pairing = PAIRING.load(&mut self.flash).ok().flatten().flatten();
        self.recheck_records();
        self.note("provisioned");
        self.resume();
        Ok(())
    }

    /// Whether this firmware can run with `settings`.
    pub(super) fn check(settings: &Settings) -> Result<(), Refusal> {
        call_plan(settings, false)?;
        if settings.input == Input::Array && !P::STEERS {
            let remedy = "`cargo xtask image --array` makes one that does";
            return Err(Refusal::failed(format_args!("this firmware steers no array; {remedy}")));
        }
        if settings.plaintext && !IS_DEBUG_BUILD {
            return Err(Refusal::DebugOnly);
        }
        let levels = [
            (settings.gain_db, Settings::GAIN_DB),
            (settings.volume_db, Settings::VOLUME_DB),
            (settings.power_db, Settings::POWER_DB),
        ];
        if !levels.iter().all(|(level, range)| range.contains(level)) {
            return Err(Refusal::failed("the gain, volume or power is out of range"));
        }
        Ok(())
    }

    fn configure(&mut self, settings: Settings) -> Result<(), Refusal> {
        Self::check(&settings)?;
        SETTINGS.store(&mut self.flash, &settings).map_err(Fault::from)?;
        let Settings { gain_db, boost, volume_db, .. } = settings;
        self.is_stale |= settings != Settings { gain_db, boost, volume_db, ..self.settings };
        self.standing_call.is_wanted &= settings.call_at_start;
        (self.settings, self.store_settings_at) = (settings, None);
        self.with_live(|live| live.set_levels(&settings));
        self.with_audio_chip(|audio| {
            audio.chip.set_input(audio_settings(&settings).input)?;
            audio.chip.set_volume(settings.volume_db)
        });
        self.recheck_records();
        self.note("settings stored");
        Ok(())
    }

    fn pair(&mut self, pairing: Pairing) -> Result<(), Refusal> {
        self.rng()?;
        self.require_free()?;
        self.keep_pairing(Some(pairing))?;
        self.resume();
        Ok(())
    }

    fn pair_by_code(&mut self, code: &Text, is_host: bool) -> Result<(), Refusal> {
        self.require_free()?;
        let code = code.as_str().parse().map_err(Refusal::failed)?;
        let (mut rng, medium) = (self.rng()?.fork(), node_config(&self.settings).medium);
        let role = if is_host { PairingEndpoint::host } else { PairingEndpoint::guest };
        self.begin()?;
        let now = self.with_live(|live| live.now()).unwrap_or_default();
        self.with_live(|live| live.task.pair(|| role(now, medium, code, "zybo", &mut rng)));
        self.note("pairing by code");
        Ok(())
    }

    pub(super) fn conclude_pairing(&mut self, result: Result<Paired, PairingError>) {
        let is_unconfirmed = result.as_ref().is_ok_and(|paired| !paired.is_acknowledged);
        match result.map(|paired| self.keep_pairing(Some(paired.pairing))) {
            Ok(Ok(())) => self.is_pairing_unconfirmed = is_unconfirmed,
            Ok(Err(fault)) => {
                self.note(fault);
                return self.resume();
            }
            Err(error) => self.note(error),
        }
        self.with_live(|live| live.task.release());
    }

    /// Works in any state, and cuts off a running call.
    fn forget(&mut self) -> Result<(), Refusal> {
        self.keep_pairing(None)?;
        self.standing_call.is_wanted = false;
        self.resume();
        Ok(())
    }

    fn keep_pairing(&mut self, pairing: Option<Pairing>) -> Result<(), Fault> {
        PAIRING.store(&mut self.flash, &pairing)?;
        match &pairing {
            Some(pairing) => self.note(format_args!("paired: {}", pairing.fingerprint())),
            None => self.note("the pairing is erased"),
        }
        (self.pairing, self.is_pairing_unconfirmed) = (pairing, false);
        self.recheck_records();
        Ok(())
    }

    fn recheck_records(&mut self) {
        let error = SETTINGS.load(&mut self.flash).err().or(PAIRING.load(&mut self.flash).err());
        self.record_fault = error.map(Fault::from);
    }

    fn rekey(&mut self) -> Result<(), Refusal> {
        let began = self.with_live(Live::rekey) == Some(true);
        began
            .then_some(())
            .ok_or_else(|| Refusal::failed("only the board that made a call changes its keys"))
    }

    fn self_test(&mut self, stage: Stage) -> Result<(), Refusal> {
        self.require_free()?;
        let result = self_test::run(stage, self.take_fabric()?, &self.settings);
        if let Ok(audio) = &mut self.audio_chip {
            audio.rate = None;
        }
        self.resume();
        result
    }

    fn capture(&mut self, keys: bool) -> Result<(), Refusal> {
        self.gateware.as_ref().map_err(|&fault| fault)?;
        if keys && !IS_DEBUG_BUILD {
            return Err(Refusal::DebugOnly);
        }
        self.capture = Some(Capture { until: self.now + LEASE, keys });
        // The lease may have passed to another host, who has not heard of this call.
        self.announce_call();
        Ok(())
    }

    fn restart(&mut self, how: Restart) -> ! {
        self.console.reply(Ok(Reply::Done));
        match how {
            Restart::Clean => self.platform.restart(),
            Restart::Panic => panic!("the console asked for it"),
            Restart::Hang => loop {
                core::hint::black_box(());
            },
        }
    }
}
