//! The node's side that faces the link: frames in, commands out, and time.

use core::time::Duration;

use gaussip_crypto::{
    Availability, Done, Dropped as Refused, Event as SessionEvent, Frame, Header, Job, Origin,
    Pairing, Route,
};
use gaussip_mac::{Action, Channel, Command};
use gaussip_rbf::Network;

use super::Node;
use super::dialling::Dial;
use crate::negotiation::to_bytes;
use crate::outbox::Peer;
use crate::wire::Body;
use crate::{Accepted, Dropped, End, Endpoint, Event, Heard, framing};

/// Silence after which the peer is looked for. It outlasts a fade of one second.
const LINK_TIMEOUT: Duration = Duration::from_millis(1_200);

/// How long a listener stays on the channel where a caller is making a handshake.
const HANDSHAKE_HOLD: Duration = Duration::from_millis(500);

impl<N: Network, P: AsRef<[Pairing]>> Endpoint for Node<N, P> {
    type Job = Job;
    type Done = Done;

    fn handle_frame(&mut self, heard: Heard, frame: &[u8]) -> Result<Accepted, Dropped> {
        self.advance(heard.end);
        self.dispatch(heard, frame).inspect_err(|&dropped| self.dropped.count(dropped))
    }

    fn handle_energy(&mut self, channel: Channel, dbm: i8) {
        if let Some(call) = &mut self.call {
            call.handle_energy(channel, dbm);
        }
    }

    fn handle_timeout(&mut self, now: Duration) {
        let now = self.advance(now);
        self.session.handle_timeout(now);
        self.handle_call_timeout();
        self.handle_dial_timeout();
        self.handle_listen_timeout();
    }

    fn handle_done(&mut self, now: Duration, done: Done) {
        let now = self.advance(now);
        match self.session.handle_done(now, done).map(|frame| (Header::parse(&frame), frame)) {
            Some((Ok(Header::Init { .. }), _)) => {
                self.engage();
                self.send_request();
            }
            Some((_, response)) => {
                if let Some((peer, _)) = self.answering {
                    self.reply(peer, self.handshake_channel, &response);
                }
            }
            None => {}
        }
        self.handle_session_events(self.handshake_channel);
    }

    fn poll_command(&mut self) -> Option<Command> {
        self.outbox.pop()
    }

    fn poll_job(&mut self) -> Option<Job> {
        self.session.poll_job()
    }

    fn poll_at(&self) -> Option<Duration> {
        let call = self.call.as_ref();
        if !self.outbox.is_empty() || call.is_some_and(|call| call.ended().is_some()) {
            return Some(self.now);
        }
        // A call ticks all the time, so its timeouts need no deadline of their own.
        let deadlines = [
            call.map(|call| call.send_at()),
            call.and_then(|call| call.receiver.poll_at()),
            self.dial.as_ref().map(|dial| dial.next_at),
            self.search.as_ref().filter(|_| self.dial.is_none()).map(|search| search.leave_at()),
            self.bell.as_ref().map(|bell| bell.lapse_at),
        ];
        deadlines.into_iter().flatten().min()
    }
}

impl<N: Network, P: AsRef<[Pairing]>> Node<N, P> {
    fn dispatch(&mut self, heard: Heard, frame: &[u8]) -> Result<Accepted, Dropped> {
        let (route, payload) = framing::unframe(frame, heard.channel)?;
        let pairings = self.pairings.as_ref().iter().enumerate();
        let mut peers = pairings.map(|(index, pairing)| Peer::new(index, pairing));
        let peer = peers.find(|peer| peer.sent(route)).ok_or(Dropped::Foreign)?;
        match Header::parse(payload)? {
            Header::Data(_) => self.handle_packet(heard, route, payload),
            header => self.handle_handshake(heard, peer, header, payload),
        }
    }

    fn handle_packet(
        &mut self,
        heard: Heard,
        route: Route,
        payload: &[u8],
    ) -> Result<Accepted, Dropped> {
        let mut packet = Frame::from_slice(payload).map_err(|_| Refused::Malformed)?;
        let opened = self.session.open(self.now, route, &mut packet)?;
        self.handle_session_events(heard.channel);
        let body = Body::parse(opened.body).ok_or(Refused::Malformed)?;
        if self.call.as_ref().is_some_and(|call| !call.is_linked) {
            self.session.stop_handshake();
            self.relink(heard.channel);
        }
        let call = self.call.as_mut().ok_or(Refused::Unexpected)?;
        call.handle_body(&mut self.session, heard, &body, opened.is_newest);
        Ok(Accepted::Packet { is_newest: opened.is_newest })
    }

    fn handle_handshake(
        &mut self,
        heard: Heard,
        peer: Peer,
        header: Header,
        payload: &[u8],
    ) -> Result<Accepted, Dropped> {
        // A radio that is idle sends nothing, and one that keeps to slots has no air to spare.
        if self.config.medium.is_radio() && self.search.is_none() {
            return Err(Refused::Unexpected.into());
        }
        let answer = self.position_on(peer);
        let availability = answer.map_or(Availability::Busy, |a| Availability::Free(to_bytes(&a)));
        let pairing = &self.pairings.as_ref()[peer.index];
        match self.session.handle_frame(self.now, pairing, payload, availability)? {
            Some(reply) => self.reply(peer, heard.channel, &reply),
            None => {
                self.handshake_channel = heard.channel;
                if let Header::Init { .. } = header {
                    self.answering = answer.map(|answer| (peer, answer));
                }
            }
        }
        if self.config.medium.is_radio() {
            self.handshake_channel = heard.channel;
            self.engage();
        } else if let Header::Challenge { .. } = header {
            self.engage();
        }
        self.handle_session_events(heard.channel);
        Ok(Accepted::Handshake)
    }

    fn reply(&mut self, peer: Peer, channel: Channel, frame: &[u8]) {
        if let Some(search) = &mut self.search {
            search.hold(channel, self.now + HANDSHAKE_HOLD);
        }
        self.outbox.send(self.now, channel, peer.route(channel), frame, Action::Send);
    }

    fn handle_session_events(&mut self, channel: Channel) {
        let mut answer = gaussip_crypto::Answer::new();
        while let Some(event) = self.session.poll_event() {
            match event {
                SessionEvent::KeyLog(entry) => self.emit(Event::KeyLog(entry)),
                SessionEvent::Refused(refusal) => self.end(End::Refused(refusal)),
                SessionEvent::Offer(offer) => self.handle_offer(&offer),
                SessionEvent::Answer(bytes) => answer = bytes,
                SessionEvent::Confirmed(Origin::Rekey) => {
                    self.call.iter_mut().for_each(|call| call.rekeys += 1);
                }
                SessionEvent::Confirmed(Origin::Handshake) if self.session.is_caller() => {
                    self.handle_answer(&answer);
                }
                SessionEvent::Confirmed(Origin::Handshake) => self.handle_confirmation(channel),
            }
        }
    }

    /// Carries on with the call, on the channel where the peer was found.
    pub(super) fn relink(&mut self, channel: Channel) {
        let Some(call) = &mut self.call else { return };
        let was_linked = call.is_linked;
        call.relink(self.now, channel);
        (self.dial, self.search) = (None, None);
        if !was_linked {
            self.emit(Event::LinkRestored);
        }
    }

    fn handle_call_timeout(&mut self) {
        let now = self.now;
        let Some(call) = &mut self.call else { return };
        call.skip_missed_ticks(now);
        if let Some(why) = call.ended() {
            return self.end(why);
        }
        if call.wanted().is_none() && call.send_at() <= now {
            call.send(now, &mut self.network, &mut self.session, &mut self.outbox, &[]);
        }

        if call.is_too_long() {
            call.hang_up(End::TooLong, 0);
        }
        let silence = now.saturating_sub(call.heard_at);
        let is_probed = call.terms.plan.settings().probe && !call.is_caller;
        let limit = if is_probed { Some(LINK_TIMEOUT) } else { self.config.silence_timeout };
        if limit.is_some_and(|limit| silence >= limit) {
            call.hang_up(End::Silence, 0);
        }
        if silence >= LINK_TIMEOUT && call.is_linked && !call.is_ending() {
            call.is_linked = false;
            call.outages += 1;
            if call.is_caller {
                self.session.start_over();
                self.dial = Some(Dial::new(call.terms, now));
            }
            let last = call.channel();
            self.begin_search(Some(last));
            self.emit(Event::LinkLost);
        }
    }
}
