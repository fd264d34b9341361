//! Any number of modelled chips on one time line.
//!
//! The air's time moves only in [`Air::advance_to`]. Each chip also has a time of its own, which
//! its host's bus transfers and delays push ahead of the air's, so two hosts can work at the same
//! moment. The loop is: advance to the earliest of [`Air::next_event`] and the hosts' deadlines,
//! then let each host act whose deadline has come or whose chip interrupts.

mod antenna;
mod loss;
mod propagation;
mod wifi;

use std::{
    cell::{RefCell, RefMut},
    rc::Rc,
    time::Duration,
};

use gaussip_mac::Reception;
pub use gaussip_mrf24j40::model::Transmission;
use gaussip_mrf24j40::model::{Chip, ChipHandle, Setup};

use antenna::{Antenna, Ether};
pub use loss::{Loss, LossError};
pub use propagation::Place;
pub use wifi::Wifi;

/// The chips, and everything between their antennas.
pub struct Air {
    ether: Rc<RefCell<Ether>>,
    chips: Vec<ChipHandle>,
    now: Duration,
}

/// Names a chip on its [`Air`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ChipId(usize);

/// One frame as it reaches one chip, at the frame's end.
#[derive(Debug)]
pub struct Delivery<'a> {
    /// What was sent.
    pub transmission: &'a Transmission,
    /// `None` for an injected frame.
    pub sender: Option<ChipId>,
    /// Every chip but the sender gets a delivery, whatever its channel.
    pub receiver: ChipId,
    /// What the chip is about to hear: `None` if it was deaf or elsewhere, or the frame too weak,
    /// and a bad FCS after a collision or noise. A hook may clear it or change it.
    pub heard: Option<Reception>,
}

/// What a chip has sent, ACKs and retries included.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Usage {
    /// How many frames.
    pub frames: u64,
    /// Their length on the air.
    pub air_time: Duration,
}

impl Air {
    /// Empty air at time zero. `seed` decides every random outcome.
    pub fn new(seed: u64) -> Self {
        Self {
            ether: Rc::new(RefCell::new(Ether::new(seed))),
            chips: Vec::new(),
            now: Duration::ZERO,
        }
    }

    /// Adds a chip. Its backoffs follow the air's seed as well as its own.
    pub fn add_chip(&mut self, setup: Setup, place: Place) -> ChipId {
        let (id, seed) = self.ether.borrow_mut().add_site(place);
        let antenna = Antenna { ether: Rc::clone(&self.ether), id };
        let mut chip = Chip::new(Setup { seed: seed ^ setup.seed, ..setup }, antenna);
        chip.advance_to(self.now);
        self.chips.push(ChipHandle::new(chip));
        id
    }

    /// The source of a chip's driver, bus and pins.
    pub fn handle(&self, id: ChipId) -> &ChipHandle {
        &self.chips[id.0]
    }

    /// The chip itself: its time, interrupt line and faults. Drop it before its driver is used.
    pub fn chip(&self, id: ChipId) -> RefMut<'_, Chip> {
        self.handle(id).chip()
    }

    /// Moves a chip.
    pub fn move_to(&mut self, id: ChipId, place: Place) {
        self.ether.borrow_mut().sites[id.0].place = place;
    }

    /// Adds interference.
    pub fn add_wifi(&mut self, wifi: Wifi) {
        self.ether.borrow_mut().add_wifi(wifi);
    }

    /// Shows `hook` every delivery, after the hooks added before it. It must not touch the chips.
    pub fn add_hook(&mut self, hook: impl FnMut(&mut Delivery<'_>) + 'static) {
        self.ether.borrow_mut().hooks.push(Box::new(hook));
    }

    /// Sends any bytes from `place`, as they are. A start in the past is moved to the present.
    pub fn inject(&mut self, mut transmission: Transmission, place: Place) {
        let delay = self.now.saturating_sub(transmission.start);
        transmission.start += delay;
        transmission.end += delay;
        self.ether.borrow_mut().radiate(transmission, None, place);
    }

    /// The air's time. No chip is behind it.
    pub fn now(&self) -> Duration {
        self.now
    }

    /// When something next happens in a chip without its host's doing.
    pub fn next_event(&self) -> Option<Duration> {
        self.earliest().map(|(time, _)| time.max(self.now))
    }

    /// Runs every chip until `time`.
    pub fn advance_to(&mut self, time: Duration) {
        self.now = self.now.max(time);
        // In the order of time across chips, since one's ACK or CCA depends on another's frame.
        while let Some((due, handle)) = self.earliest().filter(|&(due, _)| due <= self.now) {
            handle.chip().advance_to(due);
        }
        for handle in &self.chips {
            handle.chip().advance_to(self.now);
        }
        self.ether.borrow_mut().forget_before(self.now);
    }

    /// What a chip has sent so far.
    pub fn usage(&self, id: ChipId) -> Usage {
        self.ether.borrow().sites[id.0].usage
    }

    /// Panics if any chip's host has broken a rule of the data sheet.
    #[track_caller]
    pub fn assert_no_violations(&self) {
        for handle in &self.chips {
            handle.chip().assert_no_violations();
        }
    }

    fn earliest(&self) -> Option<(Duration, &ChipHandle)> {
        (self.chips.iter())
            .filter_map(|handle| Some((handle.chip().next_event()?, handle)))
            .min_by_key(|&(time, _)| time)
    }
}
