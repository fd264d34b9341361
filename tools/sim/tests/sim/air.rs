use std::{cell::Cell, rc::Rc, time::Duration};

use gaussip_mac::{
    Channel, DataHeader, FrameBuffer, Radio, RadioEvent, ShortAddress, air_time, fcs,
};
use gaussip_mrf24j40::{
    Config, Event, Filter, TxStatus,
    model::{Driver, Quirks, Setup},
};
use gaussip_sim::air::{Air, ChipId, Place, Transmission, Usage, Wifi};

const TICK: Duration = Duration::from_millis(10);

/// Radios in a row; each has its index as its address.
struct Room {
    air: Air,
    ids: Vec<ChipId>,
    radios: Vec<Driver>,
}

impl Room {
    fn new(places_m: &[f32], quirks: Quirks, config: Config) -> Self {
        let mut room = Self { air: Air::new(1), ids: Vec::new(), radios: Vec::new() };
        for (short_address, &x_m) in (0..).zip(places_m) {
            let id = room.air.add_chip(Setup { quirks, ..Setup::default() }, Place::at(x_m));
            let config = Config { pan_id: gaussip_mac::PAN_ID.0, short_address, ..config };
            let mut radio = room.air.handle(id).driver(config);
            radio.init().unwrap();
            room.ids.push(id);
            room.radios.push(radio);
        }
        room.wait(TICK);
        room
    }

    fn without_csma(places_m: &[f32]) -> Self {
        let config = Config { csma: None, filter: Filter::Promiscuous, ..Config::default() };
        Self::new(places_m, Quirks::default(), config)
    }

    fn wait(&mut self, time: Duration) {
        self.air.advance_to(self.air.now() + time);
    }

    fn start(&mut self, from: usize, frame: &[u8]) {
        self.radios[from].load(frame).unwrap();
        self.radios[from].trigger().unwrap();
    }

    fn events(&mut self, at: usize) -> Vec<Event> {
        std::iter::from_fn(|| self.radios[at].poll().unwrap()).collect()
    }

    /// The senders all start at once. Returns whose frame radio 0 gets.
    fn round(&mut self, senders: &[usize]) -> Option<u8> {
        for &from in senders {
            self.start(from, &frame(from, 0));
        }
        self.wait(TICK);
        for &from in senders {
            self.events(from);
        }
        match &self.events(0)[..] {
            [Event::Received(frame)] => Some(frame.bytes()[7]),
            _ => None,
        }
    }

    fn share_lost(&mut self) -> f64 {
        (0..2000).filter(|_| self.round(&[1]).is_none()).count() as f64 / 2000.0
    }
}

impl Drop for Room {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            self.air.assert_no_violations();
        }
    }
}

/// 117 bytes on the air.
fn frame(from: usize, to: u16) -> Vec<u8> {
    let (destination, source) = (ShortAddress(to), ShortAddress(from as u16));
    [&DataHeader { sequence: 1, destination, source }.emit()[..], &[0x5A; 106]].concat()
}

/// Two radios take turns for `ticks`, each served at its interrupts. Returns the frames received.
fn two_way_call(quirks: Quirks, ticks: u32) -> u32 {
    let mut room = Room::new(&[0.0, 3.0], quirks, Config::default());
    room.radios.iter_mut().for_each(|radio| radio.restart().unwrap());
    let frames = [frame(0, 1), frame(1, 0)];
    let mut received = 0;
    for slot in 0..=2 * ticks {
        let start = 2 * TICK + TICK / 2 * slot;
        while let Some(time) = room.air.next_event().filter(|&time| time < start) {
            room.air.advance_to(time);
            for (radio, &id) in room.radios.iter_mut().zip(&room.ids) {
                let interrupts = room.air.chip(id).interrupt_since().is_some();
                while interrupts && let Some(event) = Radio::poll(radio).unwrap() {
                    received += u32::from(event != RadioEvent::Sent);
                }
            }
        }
        room.air.advance_to(start);
        let from = slot as usize % 2;
        room.radios[from].check().unwrap();
        room.start(from, &frames[from]);
    }
    let usage = Usage { frames: ticks.into(), air_time: air_time(117) * ticks };
    assert_eq!(room.air.usage(room.ids[1]), usage);
    received
}

#[test]
fn a_two_way_call_loses_nothing_under_any_quirk() {
    for quirks in Quirks::settings() {
        assert_eq!(two_way_call(quirks, 50), 100, "{quirks:?}");
    }
}

#[test]
fn acks_pass_between_chips_at_both_bit_rates() {
    for (quirks, turbo) in Quirks::settings().flat_map(|quirks| [(quirks, false), (quirks, true)]) {
        let mut room = Room::new(&[0.0, 3.0], quirks, Config { turbo, ..Config::default() });
        for (to, status) in [(0, TxStatus::Sent { retries: 0 }), (9, TxStatus::NoAck)] {
            let mut frame = frame(1, to);
            frame[0] = 0x61;
            room.start(1, &frame);
            room.wait(5 * TICK);
            assert_eq!(room.events(1), [Event::Sent(status)], "{quirks:?}");
            assert_eq!(room.events(0).len(), usize::from(to == 0));
        }
        assert_eq!(
            room.ids.iter().map(|&id| room.air.usage(id).frames).collect::<Vec<_>>(),
            [1, 5]
        );
    }
}

#[test]
fn a_lost_ack_costs_one_retry() {
    let mut room = Room::new(&[0.0, 3.0], Quirks::default(), Config::default());
    let mut first = true;
    room.air.add_hook(move |delivery| {
        if delivery.transmission.frame.len() == 5 && std::mem::take(&mut first) {
            delivery.heard = None;
        }
    });
    room.start(1, &[&[0x61], &frame(1, 0)[1..]].concat());
    while let Some(time) = room.air.next_event() {
        room.air.advance_to(time);
        room.events(0);
    }
    assert_eq!(room.events(1), [Event::Sent(TxStatus::Sent { retries: 1 })]);
}

#[test]
fn equal_frames_collide_and_a_much_stronger_one_is_captured() {
    let mut room = Room::without_csma(&[0.0, 5.0, -5.0, 1.0]);
    assert_eq!(room.round(&[1]), Some(1));
    assert_eq!(room.round(&[1, 2]), None);
    assert_eq!(room.round(&[1, 3]), Some(3));
    assert_eq!(room.round(&[0, 3]), None, "a sender hears nothing");
}

#[test]
fn csma_keeps_most_rivals_apart() {
    let mut room = Room::new(&[0.0, 2.0, -2.0], Quirks::default(), Config::default());
    let mut heard = 0;
    for _ in 0..100 {
        room.start(1, &frame(1, 0));
        room.start(2, &frame(2, 0));
        room.wait(5 * TICK);
        heard += room.events(0).len();
        assert_eq!(room.events(1).len() + room.events(2).len(), 2);
    }
    // One time in eight they draw the same backoff.
    assert!((75..100).contains(&heard), "{heard}");
}

#[test]
fn loss_sets_in_near_the_stated_range() {
    let mut room = Room::without_csma(&[0.0, 100.0]);
    assert!(room.share_lost() < 0.001);
    room.air.move_to(room.ids[1], Place::at(142.0));
    assert!((0.2..0.6).contains(&room.share_lost()));
    room.air.move_to(room.ids[1], Place::at(200.0));
    assert_eq!(room.share_lost(), 1.0);
}

#[test]
fn wifi_takes_its_share_on_its_channels_from_its_start() {
    let mut room = Room::without_csma(&[0.0, 3.0]);
    room.air.add_wifi(Wifi { first_channel: Channel::FIRST, share: 0.5, start: 2001 * TICK });
    assert_eq!(room.share_lost(), 0.0);
    assert!((0.46..0.54).contains(&room.share_lost()));
    let peaks = room.radios[0].scan(400).unwrap();
    assert_eq!((&peaks[..4], &peaks[4..]), (&[-50; 4][..], &[-90; 12][..]));
    room.wait(100 * TICK);
    room.radios.iter_mut().for_each(|radio| radio.set_channel(15).unwrap());
    room.wait(TICK);
    assert_eq!(room.share_lost(), 0.0);
}

#[test]
fn a_close_sender_is_also_heard_20_mhz_away() {
    for (x_m, channel, heard) in [(0.5, 15, Some(1)), (0.5, 12, None), (3.0, 15, None)] {
        let mut room = Room::without_csma(&[0.0, x_m]);
        room.radios[1].set_channel(channel).unwrap();
        assert_eq!(room.round(&[1]), heard, "{x_m} m, channel {channel}");
    }
}

#[test]
fn a_hook_sees_and_changes_injected_frames() {
    let mut room = Room::without_csma(&[0.0]);
    let seen = Rc::new(Cell::new(0));
    let counter = Rc::clone(&seen);
    room.air.add_hook(move |delivery| {
        assert_eq!(delivery.sender, None);
        if counter.replace(counter.get() + 1) == 1 {
            delivery.heard.as_mut().unwrap().frame[20] ^= 1;
        }
    });
    let mut bytes = FrameBuffer::from_slice(&frame(7, 0)).unwrap();
    fcs::append(&mut bytes).unwrap();
    for heard in [Some(7), None] {
        let replay = Transmission::new(Channel::FIRST, Duration::ZERO, bytes.clone());
        room.wait(TICK);
        room.air.inject(replay, Place::at(1.0));
        assert_eq!(room.round(&[]), heard);
    }
    assert_eq!(seen.get(), 2);
}
