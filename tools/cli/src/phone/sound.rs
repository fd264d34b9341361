//! Both directions of a call's sound, between the node and their ends.

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use anyhow::Result;
use gaussip::args::Force;
use gaussip::audio::Aim;
use gaussip::sound::{Microphone, ONLY_ZEROS, Report, Speaker};
use gaussip_array::Fault;
use gaussip_node::{Plan, Voice};
use gaussip_rbf::MAX_FRAME_SAMPLES;

use super::PcNode;
use super::ends::Ends;
use super::sink::Sink;
use super::source::{Feed, Source};

#[derive(Default)]
pub(crate) struct Sound {
    source: Source,
    aim: Option<Aim>,
    array_fault: Arc<OnceLock<Fault>>,
    feed: Feed,
    sink: Sink,
    voice: Voice,
    /// The call ends with the caller's sound; a listener's is followed by silence.
    is_caller: bool,
    has_warned: bool,
}

impl Sound {
    /// Checks both ends, and reserves the output. No microphone records yet.
    pub(crate) fn check(ends: &Ends, aim: Option<Aim>, force: Force) -> Result<Self> {
        let (input, output) = (ends.input(), ends.output());
        let sink = Sink::check(&output, force, input.path().as_slice())?;
        let duck = input.is_device() && output.is_device() && !ends.headphones;
        let voice = Voice { mute: false, duck, limit: input.is_device() };
        Ok(Self { source: Source::check(&input, aim)?, aim, sink, voice, ..Self::default() })
    }

    /// Opens the ends that a call with this plan uses.
    pub(super) fn open(&mut self, plan: &Plan, is_caller: bool) -> Result<()> {
        let (speaks, hears) = (plan.speaks(is_caller), plan.speaks(!is_caller));
        let profile = plan.settings().profile;
        (self.feed, self.is_caller, self.has_warned) = (Feed::Silence, is_caller, false);
        if hears {
            self.sink.open(profile.rate_hz())?;
        }
        if speaks {
            self.array_fault = Arc::default();
            self.feed = self.source.open(profile, self.aim, &self.array_fault)?;
        }
        Ok(())
    }

    /// Gives the node the frame that it wants, and takes those that it has. The node is served
    /// even if an end fails, so that it can hang up.
    pub(super) fn serve(&mut self, node: &mut PcNode, now: Duration) -> Result<()> {
        let mut frame = [0; MAX_FRAME_SAMPLES];
        let mut result = Ok(());
        if let Some(wanted) = node.poll_microphone(now) {
            let read = self.feed.read(now, wanted.end, &mut frame[..wanted.samples]);
            let count = *read.as_ref().ok().filter(|_| self.is_caller).unwrap_or(&wanted.samples);
            node.set_voice(self.voice);
            node.handle_microphone(now, &mut frame[..count]);
            result = read.map(drop);
        }
        while let Some(played) = node.poll_speaker(now, &mut frame) {
            result = result.and_then(|()| self.sink.play(now, &played, &frame));
        }
        result
    }

    /// Closes the microphone and the speaker, and returns the recording, if there is one.
    pub(super) fn close(&mut self) -> Result<Option<PathBuf>> {
        (self.feed, self.voice.mute) = (Feed::Silence, false);
        self.sink.close()
    }

    pub(super) fn toggle_mute(&mut self) {
        self.voice.mute ^= true;
    }

    pub(super) fn is_muted(&self) -> bool {
        self.voice.mute
    }

    /// Something that the user should know, once a call.
    pub(super) fn poll_warning(&mut self) -> Option<String> {
        let is_dead = self.feed.microphone().is_some_and(Microphone::gives_only_zeros);
        let fault = self.array_fault.get();
        ((is_dead || fault.is_some()) && !std::mem::replace(&mut self.has_warned, true))
            .then(|| fault.map_or(ONLY_ZEROS.into(), Fault::to_string))
    }

    /// The microphone's and the speaker's.
    pub(super) fn reports(&self) -> [Report; 2] {
        let microphone = self.feed.microphone().map(Microphone::report);
        [microphone, self.sink.speaker().map(Speaker::report)].map(Option::unwrap_or_default)
    }
}
