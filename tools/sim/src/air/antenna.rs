//! The signals on the air, and each chip's view of them.

use std::{
    cell::{Cell, RefCell},
    collections::VecDeque,
    ops::Range,
    rc::Rc,
    time::Duration,
};

use gaussip_mac::{MAX_FRAME_LEN, Reception, air_time};
use gaussip_mrf24j40::model::{Medium, Transmission, Tuning};

use super::{ChipId, Delivery, Place, Usage, Wifi, propagation, wifi::Bursts};

type Hook = Box<dyn FnMut(&mut Delivery<'_>)>;

pub(super) struct Ether {
    pub(super) sites: Vec<Site>,
    pub(super) hooks: Vec<Hook>,
    /// Those that may yet overlap a frame still to be delivered, in the order of their ends.
    signals: VecDeque<Rc<Signal>>,
    wifi: Vec<Bursts>,
    rng: fastrand::Rng,
}

/// What the air keeps for one chip.
pub(super) struct Site {
    pub(super) place: Place,
    pub(super) usage: Usage,
    /// Signals not yet delivered, in the order of their ends.
    inbox: VecDeque<Rc<Signal>>,
}

struct Signal {
    transmission: Transmission,
    sender: Option<ChipId>,
    place: Place,
    spoilt: Cell<bool>,
}

impl Ether {
    pub(super) fn new(seed: u64) -> Self {
        let rng = fastrand::Rng::with_seed(seed);
        Self {
            sites: Vec::new(),
            hooks: Vec::new(),
            signals: VecDeque::new(),
            wifi: Vec::new(),
            rng,
        }
    }

    /// Returns the new chip's name and a seed for it.
    pub(super) fn add_site(&mut self, place: Place) -> (ChipId, u64) {
        self.sites.push(Site { place, usage: Usage::default(), inbox: VecDeque::new() });
        (ChipId(self.sites.len() - 1), self.rng.u64(..))
    }

    pub(super) fn add_wifi(&mut self, wifi: Wifi) {
        self.wifi.push(Bursts::new(wifi, self.rng.u64(..)));
    }

    pub(super) fn radiate(
        &mut self,
        transmission: Transmission,
        sender: Option<ChipId>,
        place: Place,
    ) {
        let signal = Rc::new(Signal { transmission, sender, place, spoilt: Cell::new(false) });
        for (index, site) in self.sites.iter_mut().enumerate() {
            if sender != Some(ChipId(index)) {
                insert_by_end(&mut site.inbox, &signal);
            }
        }
        insert_by_end(&mut self.signals, &signal);
    }

    /// Every frame that ends by `now` has been delivered.
    pub(super) fn forget_before(&mut self, now: Duration) {
        let horizon = now.saturating_sub(air_time(MAX_FRAME_LEN));
        while self.signals.pop_front_if(|signal| signal.transmission.end < horizon).is_some() {}
    }

    /// The other chips' signals during `span`.
    fn signals_during(
        &self,
        id: ChipId,
        span: Range<Duration>,
    ) -> impl Iterator<Item = &Rc<Signal>> {
        let horizon = span.end + air_time(MAX_FRAME_LEN);
        (self.signals.iter())
            .take_while(move |signal| signal.transmission.end <= horizon)
            .filter(move |signal| signal.sender != Some(id) && signal.transmission.overlaps(&span))
    }

    fn level_dbm(&self, id: ChipId, tuning: Tuning, signal: &Signal) -> f32 {
        let Transmission { channel, power_dbm, .. } = signal.transmission;
        tuning.level_dbm(channel, power_dbm - signal.place.path_loss_db(self.sites[id.0].place))
    }

    /// The level of `signal`, if the receiver can find its preamble.
    fn audible_dbm(&self, id: ChipId, tuning: Tuning, signal: &Signal) -> Option<f32> {
        (tuning.can_decode(&signal.transmission).then(|| self.level_dbm(id, tuning, signal)))
            .filter(|level| propagation::is_audible(level - tuning.sensitivity_dbm()))
    }

    fn wifi_is_on(&self, tuning: Tuning, span: &Range<Duration>) -> bool {
        self.wifi.iter().any(|bursts| bursts.hits(tuning.channel, span))
    }

    fn hear(&mut self, id: ChipId, tuning: Tuning, signal: &Rc<Signal>) -> Option<Reception> {
        let level = self.audible_dbm(id, tuning, signal)?;
        let margin_db = level - tuning.sensitivity_dbm();
        let span = signal.transmission.start..signal.transmission.end;
        let others = (self.signals_during(id, span.clone()))
            .filter(|other| !Rc::ptr_eq(other, signal))
            .map(|other| self.level_dbm(id, tuning, other));
        let lead_db = level - propagation::sum_dbm(others);

        let mut frame = signal.transmission.frame.clone();
        let damaged = signal.spoilt.get()
            || lead_db < propagation::CAPTURE_DB
            || self.wifi_is_on(tuning, &span)
            || propagation::noise_damages(margin_db, frame.len(), &mut self.rng);
        if damaged && let Some(byte) = self.rng.choice(frame.iter_mut()) {
            *byte ^= self.rng.u8(1..);
        }
        let lqi = propagation::link_quality(margin_db.min(lead_db));
        Some(Reception { frame, rssi_dbm: level.round() as i8, lqi })
    }
}

fn insert_by_end(queue: &mut VecDeque<Rc<Signal>>, signal: &Rc<Signal>) {
    let place = queue.partition_point(|other| other.transmission.end <= signal.transmission.end);
    queue.insert(place, Rc::clone(signal));
}

/// One chip's connection to the air.
pub(super) struct Antenna {
    pub(super) ether: Rc<RefCell<Ether>>,
    pub(super) id: ChipId,
}

impl Medium for Antenna {
    fn transmit(&mut self, transmission: Transmission) {
        let mut ether = self.ether.borrow_mut();
        let site = &mut ether.sites[self.id.0];
        site.usage.frames += 1;
        site.usage.air_time += transmission.end - transmission.start;
        let place = site.place;
        ether.radiate(transmission, Some(self.id), place);
    }

    fn spoil(&mut self, at: Duration) {
        (self.ether.borrow().signals.iter())
            .filter(|signal| signal.sender == Some(self.id) && signal.transmission.end > at)
            .for_each(|signal| signal.spoilt.set(true));
    }

    fn next_arrival(&self) -> Option<Range<Duration>> {
        let ether = self.ether.borrow();
        let next = &ether.sites[self.id.0].inbox.front()?.transmission;
        Some(next.start..next.end)
    }

    fn take_arrival(&mut self, tuning: Option<Tuning>) -> Option<Reception> {
        let mut ether = self.ether.borrow_mut();
        let signal = ether.sites[self.id.0].inbox.pop_front()?;
        let mut delivery = Delivery {
            transmission: &signal.transmission,
            sender: signal.sender,
            receiver: self.id,
            heard: tuning.and_then(|tuning| ether.hear(self.id, tuning, &signal)),
        };
        for hook in &mut ether.hooks {
            hook(&mut delivery);
        }
        delivery.heard
    }

    fn frame_in_flight(&self, tuning: Tuning, began: Range<Duration>) -> Option<Duration> {
        let ether = self.ether.borrow();
        (ether.signals_during(self.id, began.end..began.end))
            .filter(|signal| began.contains(&signal.transmission.start))
            .find(|signal| ether.audible_dbm(self.id, tuning, signal).is_some())
            .map(|signal| signal.transmission.end)
    }

    fn energy_dbm(&self, tuning: Tuning, span: Range<Duration>) -> i8 {
        let ether = self.ether.borrow();
        let wifi = ether.wifi_is_on(tuning, &span).then_some(Wifi::LEVEL_DBM + tuning.gain_db);
        let frames = ether.signals_during(self.id, span);
        let levels = frames.map(|signal| ether.level_dbm(self.id, tuning, signal));
        propagation::sum_dbm(levels.chain(wifi)).round() as i8
    }
}
