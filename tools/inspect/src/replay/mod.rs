//! Plays one stream through the node's own receiver.

mod call;

use std::collections::VecDeque;
use std::str::FromStr;
use std::time::Duration;

use gaussip_mac::{Address, ShortAddress};
use gaussip_node::{Pacing, Settings};
use gaussip_proto::Outcome;

use self::call::Call;
use crate::Error;
use crate::analysis::LONGEST_OUTAGE;
use crate::capture::Direction;
use crate::packet::{Beginning, Packet};
use crate::summary::Playback;

/// Packets that may wait for their call's settings: a minute's, where a second is usual.
const MAX_WAITING: usize = 6_000;

/// Names a stream.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StreamChoice {
    /// By its number in the summary.
    Number(usize),
    /// By its sender.
    From(ShortAddress),
}

impl StreamChoice {
    pub(crate) fn matches(self, number: usize, source: ShortAddress) -> bool {
        self == Self::Number(number) || self == Self::From(source)
    }
}

impl FromStr for StreamChoice {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match (text.parse(), crate::list::parse_address(text)) {
            (Ok(number @ 1..), _) if !text.starts_with('0') => Ok(Self::Number(number)),
            (_, Ok(Address::Short(source))) if text.len() > 1 => Ok(Self::From(source)),
            _ => Err("give a stream's number, such as 1, or its sender, such as 0x1a2b"),
        }
    }
}

/// Up to 10 ms of what the listener heard.
pub struct Sound<'a> {
    /// The same in all of a capture's sound.
    pub rate_hz: u32,
    /// Mono.
    pub samples: &'a [i16],
    /// When its packet was due, since the capture's first frame.
    pub(crate) time: Duration,
    pub(crate) outcome: Outcome,
}

#[derive(Default)]
pub(crate) struct Replay {
    choice: Option<StreamChoice>,
    delay_ms: Option<u8>,
    /// As the capture records it.
    pacing: Option<Pacing>,
    /// The latest arrival. It only grows, as a node's clock does.
    now: Duration,
    stream: Option<usize>,
    /// Whether the capture holds the current call's start.
    from_start: bool,
    waiting: VecDeque<(Duration, Vec<u8>)>,
    call: Option<Box<Call>>,
    playback: Option<Playback>,
}

impl Replay {
    pub(crate) fn new(choice: Option<StreamChoice>, delay_ms: Option<u8>) -> Self {
        Self { choice, delay_ms, ..Self::default() }
    }

    pub(crate) fn handle<E: From<Error>>(
        &mut self,
        packet: &Packet<'_>,
        emit: &mut impl FnMut(Sound<'_>) -> Result<(), E>,
    ) -> Result<(), E> {
        self.pacing = packet.record.pacing().or(self.pacing);
        let is_readable = packet.status.is_readable();
        let Some(bytes) = packet.body.filter(|_| is_readable && self.is_chosen(packet)) else {
            return Ok(());
        };
        let arrival = packet.record.sighting.end.max(self.now);
        if packet.arrival.begins.is_some() || arrival > self.now + LONGEST_OUTAGE {
            self.end_call(emit)?;
            self.from_start = packet.arrival.begins == Some(Beginning::AfterHandshake);
        }
        self.now = arrival;
        if let (None, Some(settings)) = (&self.call, packet.settings) {
            self.begin_call(settings, packet)?;
        }

        let Some((call, playback)) = self.call.as_mut().zip(self.playback.as_mut()) else {
            if self.waiting.len() == MAX_WAITING {
                self.waiting.pop_front();
                self.from_start = false;
            }
            self.waiting.push_back((arrival, bytes.to_vec()));
            return Ok(());
        };
        for (arrival, bytes) in self.waiting.drain(..) {
            call.handle_body(arrival, &bytes, playback, emit)?;
        }
        call.handle_body(arrival, bytes, playback, emit)
    }

    /// Plays out what is left, and returns how the stream fared if any of it could be played.
    pub(crate) fn finish<E>(
        mut self,
        emit: &mut impl FnMut(Sound<'_>) -> Result<(), E>,
    ) -> Result<Option<Playback>, E> {
        self.end_call(emit)?;
        Ok(self.playback)
    }

    /// Without a choice, takes the first audio that the capturing node did not send itself, or
    /// the only audio there is.
    fn is_chosen(&mut self, packet: &Packet<'_>) -> bool {
        if let (None, Some(number)) = (self.stream, packet.stream) {
            let plan = packet.settings.and_then(|settings| settings.plan().ok());
            let is_wanted = match (self.choice, packet.frame.and_then(|frame| frame.source())) {
                (Some(choice), Some(Address::Short(source))) => choice.matches(number, source),
                _ if packet.record.sighting.direction != Some(Direction::Sent) => true,
                _ => plan.is_some_and(|plan| !plan.listener_speaks()),
            };
            // The replies of a one-way call, and probes, carry no audio.
            let has_audio = packet.parsed_body().is_some_and(|body| !body.payload.is_empty())
                && plan.is_none_or(|plan| plan.caller_speaks());
            self.stream = (is_wanted && has_audio).then_some(number);
        }
        self.stream.is_some() && self.stream == packet.stream
    }

    fn begin_call(&mut self, settings: Settings, packet: &Packet<'_>) -> Result<(), Error> {
        let has_audio = settings.plan().is_ok_and(|plan| plan.caller_speaks());
        let Some(stream) = self.stream.filter(|_| has_audio) else { return Ok(()) };
        let delay_ms = self.delay_ms.unwrap_or(settings.delay_ms);
        let plan = Settings { delay_ms, ..settings }.plan()?;
        let rate_hz = settings.profile.rate_hz();
        let playback = self.playback.get_or_insert(Playback {
            stream,
            rate_hz,
            delay_ms,
            ..Playback::default()
        });
        if playback.rate_hz == rate_hz {
            let likely = if packet.on_radio { Pacing::Slots } else { Pacing::Jitter };
            let pacing = self.pacing.unwrap_or(likely);
            let origin = packet.record.sighting.end - packet.time;
            self.call = Some(Box::new(Call::new(&plan, pacing, origin, self.from_start)));
        } else {
            playback.other_rates = true;
        }
        Ok(())
    }

    fn end_call<E>(&mut self, emit: &mut impl FnMut(Sound<'_>) -> Result<(), E>) -> Result<(), E> {
        self.waiting.clear();
        let playing = self.call.take().zip(self.playback.as_mut());
        playing.map_or(Ok(()), |(call, playback)| call.finish(playback, emit))
    }
}
