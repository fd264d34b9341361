//! A node with its link, its sound and its user: what `call`, `listen` and `ping` share.

mod contacts;
mod dial;
mod ends;
mod figures;
mod options;
mod screen;
mod sink;
mod sound;
mod source;

use std::fmt::Display;
use std::time::Duration;

use anyhow::{Error, Result};
use gaussip::keyboard::Keyboard;
use gaussip::keys::system_rng;
use gaussip::link::{Address, Link, Runner};
use gaussip::tap::Tap;
use gaussip::{clock, interrupt};
use gaussip_crypto::{Job, Pairing, Secrecy};
use gaussip_mac::Traffic;
use gaussip_node::{Config, End, Event, Node, Plan, State};
use gaussip_rbf::{FastNetwork, Profile};

pub(crate) use self::contacts::{Contacts, paired_peers};
pub(crate) use self::dial::{Destination, Route};
pub(crate) use self::figures::{Figures, Summary};
pub(crate) use self::options::CallOptions;
use self::screen::Screen;
pub(crate) use self::sound::Sound;

/// Keys and Ctrl-C are noticed within this time, even when nothing else happens.
const PATIENCE: Duration = Duration::from_millis(50);

/// How often a call's capture is brought up to date.
const COMMIT_PERIOD: Duration = Duration::from_millis(200);

type PcNode = Node<FastNetwork, Vec<Pairing>>;

/// # Calling order
///
/// [`listen_for`](Self::listen_for) some contacts, or let a dialler call one. Then
/// [`step`](Self::step) until an [`Event::Ended`], and [`conclude`](Self::conclude). A fault of the
/// sound, the capture or the key log does not end the program on the spot: it hangs up properly,
/// and [`finish`](Self::finish) returns it.
pub(crate) struct Phone {
    node: PcNode,
    pub(crate) contacts: Contacts,
    /// The time of the last step.
    now: Duration,
    config: Config,
    runner: Runner<PcNode>,
    sound: Sound,
    tap: Tap,
    commit_at: Duration,
    screen: Screen,
    keyboard: Option<Keyboard>,
    call: Option<Call>,
    is_quitting: bool,
    fault: Option<Error>,
}

/// The call that is connected, or has just ended.
struct Call {
    peer: usize,
    is_probe: bool,
    connected_at: Duration,
    is_down: bool,
}

impl Phone {
    pub(crate) fn new(
        link: Box<dyn Link>,
        config: Config,
        contacts: Contacts,
        sound: Sound,
        tap: Tap,
    ) -> Result<Self> {
        interrupt::defer();
        Ok(Self {
            node: new_node(config, &contacts)?,
            contacts,
            now: clock::now(),
            config,
            runner: Runner::new(link, Job::run),
            sound,
            tap,
            commit_at: Duration::ZERO,
            screen: Screen::default(),
            keyboard: Keyboard::open(),
            call: None,
            is_quitting: false,
            fault: None,
        })
    }

    pub(crate) fn has_keyboard(&self) -> bool {
        self.keyboard.is_some()
    }

    /// Whether the user, or a fault, wants the program to end.
    pub(crate) fn is_quitting(&self) -> bool {
        self.is_quitting
    }

    pub(crate) fn is_in_call(&self) -> bool {
        self.call.is_some()
    }

    pub(crate) fn say(&self, message: impl Display) {
        self.screen.say(message);
    }

    /// Listens for these contacts, and from now on for no others.
    pub(crate) fn listen_for(&mut self, contacts: Contacts) -> Result<()> {
        if !contacts.has_same_pairings(&self.contacts) {
            self.node = new_node(self.config, &contacts)?;
        }
        self.contacts = contacts;
        self.node.listen();
        Ok(())
    }

    /// Ends the call if its pairing has left the key store.
    pub(crate) fn hang_up_if_forgotten(&mut self) {
        if let Some(call) = self.call.as_ref().filter(|call| self.contacts.is_forgotten(call.peer))
        {
            self.say(format_args!("{} was forgotten; hanging up", self.contacts[call.peer].name));
            self.node.hang_up();
        }
    }

    /// Waits for the next thing to do, does it, and returns what the node made of it.
    pub(crate) fn step(&mut self) -> Result<Vec<Event>> {
        self.now = self.runner.step(&mut self.node, PATIENCE)?;
        let events: Vec<Event> = std::iter::from_fn(|| self.node.poll_event()).collect();
        for event in &events {
            let handled = self.handle_event(event).and(self.tap.handle_event(event));
            self.hang_up_on(handled);
        }
        let captured = self.capture();
        self.hang_up_on(captured);

        let served = self.sound.serve(&mut self.node, self.now);
        self.hang_up_on(served);
        if let Some(warning) = self.sound.poll_warning() {
            self.say(format_args!("warning: {warning}"));
        }
        self.handle_keys();
        self.show_status();
        Ok(events)
    }

    /// The running call's figures, or the last one's.
    pub(crate) fn figures(&self) -> Option<Figures> {
        let (call, status) = (self.call.as_ref()?, self.node.status());
        Some(Figures::new(
            &self.contacts[call.peer].name,
            self.config.secrecy == Secrecy::Sealed,
            self.now.saturating_sub(call.connected_at),
            &status.call?,
            status.dropped,
            self.sound.reports(),
        ))
    }

    /// Closes the sound of the call that has ended, and remembers its peer at `address`. A caller
    /// knows that address; for a listener it is the default port where the call came from.
    pub(crate) fn conclude(&mut self, why: End, address: Option<&Address>) -> Option<Summary> {
        self.screen.hide_status();
        let (figures, call) = (self.figures(), self.call.take()?);
        let recording = self.sound.close().unwrap_or_else(|error| {
            self.hang_up_on(Err(error));
            None
        });

        let source = self.runner.link().peer_address().map(|from| Address::of_host(from.ip()));
        let source = source.filter(|_| !self.contacts[call.peer].has_address);
        if let Err(error) = self.contacts.record_call(call.peer, address.or(source.as_ref())) {
            self.say(format_args!("warning: {error:#}"));
        }
        // A hang-up that nobody heard is no orderly end.
        let why = if call.is_down && why == End::HungUp { End::Silence } else { why };
        Some(Summary::new(figures?, why, recording))
    }

    /// Completes the capture, and returns the first fault, if there was one.
    pub(crate) fn finish(self) -> Result<()> {
        let finished = self.tap.finish();
        self.fault.map_or(finished, Err)
    }

    fn handle_event(&mut self, event: &Event) -> Result<()> {
        match (event, &mut self.call) {
            (&Event::Connected { peer, plan, is_caller }, _) => {
                return self.connect(peer, plan, is_caller);
            }
            (Event::LinkLost, Some(call)) if !call.is_probe => {
                call.is_down = true;
                self.say(format_args!("Link down: {}", self.why_down()));
            }
            (Event::LinkRestored, Some(call)) if call.is_down => {
                call.is_down = false;
                self.say("Link restored");
            }
            _ => {}
        }
        Ok(())
    }

    fn connect(&mut self, peer: usize, plan: Plan, is_caller: bool) -> Result<()> {
        let is_probe = plan.settings().probe;
        let resumed = self.call.take().filter(|call| !call.is_probe);
        let connected_at = resumed.as_ref().map_or(self.now, |call| call.connected_at);
        self.call = Some(Call { peer, is_probe, connected_at, is_down: false });
        if !is_probe {
            let verb = if resumed.is_some() { "Reconnected" } else { "Connected" };
            let secrecy = figures::secrecy(self.config.secrecy == Secrecy::Sealed);
            self.say(format_args!("{verb} to {}, {secrecy}", self.contacts[peer].name));
            self.screen.show_status();
        }
        self.sound.open(&plan, is_caller)
    }

    fn capture(&mut self) -> Result<()> {
        for traffic in self.runner.traffic() {
            let end = clock::since_1970(traffic.end);
            self.tap.handle_traffic(&Traffic { end, ..traffic.clone() })?;
        }
        if self.is_in_call() && self.now >= self.commit_at {
            self.commit_at = self.now + COMMIT_PERIOD;
            self.tap.commit()?;
        }
        Ok(())
    }

    fn hang_up_on(&mut self, result: Result<()>) {
        if let Err(error) = result {
            self.fault.get_or_insert(error);
            self.quit();
        }
    }

    fn quit(&mut self) {
        self.is_quitting = true;
        self.node.decline();
        self.node.hang_up();
    }

    fn handle_keys(&mut self) {
        let is_talking = self.call.as_ref().is_some_and(|call| !call.is_probe);
        match self.keyboard.as_mut().and_then(Keyboard::poll) {
            Some('y') => self.node.answer(),
            Some('n') => self.node.decline(),
            Some('m') if is_talking => self.sound.toggle_mute(),
            Some('q') if is_talking => self.node.hang_up(),
            Some('q') => self.quit(),
            _ if interrupt::requested() => self.quit(),
            _ => {}
        }
    }

    fn why_down(&self) -> String {
        let trouble = self.runner.link().trouble();
        trouble.unwrap_or_else(|| "nothing comes from the peer; still trying".into())
    }

    fn show_status(&mut self) {
        if !self.screen.has_status() {
            return;
        }
        let status = self.node.status();
        let is_due = self.screen.meter(self.now, status.microphone_peak, status.speaker_peak);
        let Some(figures) = is_due.then(|| self.figures()).flatten() else { return };
        let detail = match status.state {
            State::Reconnecting => format!("LINK DOWN: {}", self.why_down()),
            _ => figures.quality(),
        };
        let keys = match (self.sound.is_muted(), self.has_keyboard()) {
            (true, _) => "MUTED: m unmutes",
            (false, true) => "m mutes, q hangs up",
            (false, false) => "",
        };
        self.screen.refresh(self.now, &figures.heading(), keys, detail);
    }
}

fn new_node(config: Config, contacts: &Contacts) -> Result<PcNode> {
    Ok(Node::new(config, FastNetwork::new(Profile::default()), contacts.pairings(), system_rng()?))
}
