use alloc::{collections::VecDeque, rc::Rc, vec::Vec};
use core::{cell::RefCell, ops::Range, time::Duration};

use gaussip_mac::{Channel, Reception};

use super::{Medium, Transmission, Tuning};

/// The [`Medium`] of a lone chip: it plays given frames and records the chip's own.
///
/// There is no path loss and there are no collisions. Clones share their contents.
#[derive(Clone, Default)]
pub struct Script(Rc<RefCell<Contents>>);

#[derive(Default)]
struct Contents {
    /// In the order of their ends.
    arrivals: VecDeque<Transmission>,
    sent: Vec<Transmission>,
    noise_dbm: [Option<f32>; Channel::COUNT],
}

impl Script {
    /// Makes `transmission` reach the antenna, with its full power.
    pub fn play(&self, transmission: Transmission) {
        let arrivals = &mut self.0.borrow_mut().arrivals;
        let place = arrivals.partition_point(|other| other.end <= transmission.end);
        arrivals.insert(place, transmission);
    }

    /// Puts steady noise on a channel. It shows in energy readings and harms no frame.
    pub fn set_noise(&self, channel: Channel, dbm: f32) {
        self.0.borrow_mut().noise_dbm[channel.index()] = Some(dbm);
    }

    /// The chip's unspoilt transmissions so far.
    pub fn sent(&self) -> Vec<Transmission> {
        self.0.borrow().sent.clone()
    }
}

/// The level of `transmission`, if a receiver decodes it.
fn audible_dbm(tuning: Tuning, transmission: &Transmission) -> Option<f32> {
    let level = tuning.level_dbm(transmission.channel, transmission.power_dbm);
    (tuning.can_decode(transmission) && level >= tuning.sensitivity_dbm()).then_some(level)
}

impl Medium for Script {
    fn transmit(&mut self, transmission: Transmission) {
        self.0.borrow_mut().sent.push(transmission);
    }

    fn spoil(&mut self, at: Duration) {
        self.0.borrow_mut().sent.retain(|sent| sent.end <= at);
    }

    fn next_arrival(&self) -> Option<Range<Duration>> {
        self.0.borrow().arrivals.front().map(|next| next.start..next.end)
    }

    fn take_arrival(&mut self, tuning: Option<Tuning>) -> Option<Reception> {
        let next = self.0.borrow_mut().arrivals.pop_front()?;
        let rssi_dbm = audible_dbm(tuning?, &next)? as i8;
        Some(Reception { frame: next.frame, rssi_dbm, lqi: u8::MAX })
    }

    fn frame_in_flight(&self, tuning: Tuning, began: Range<Duration>) -> Option<Duration> {
        (self.0.borrow().arrivals.iter())
            .find(|next| began.contains(&next.start) && audible_dbm(tuning, next).is_some())
            .map(|next| next.end)
    }

    fn energy_dbm(&self, tuning: Tuning, span: Range<Duration>) -> i8 {
        let contents = self.0.borrow();
        let noise = contents.noise_dbm[tuning.channel.index()].map(|dbm| dbm + tuning.gain_db);
        (contents.arrivals.iter().filter(|next| next.overlaps(&span)))
            .map(|next| tuning.level_dbm(next.channel, next.power_dbm))
            .chain(noise)
            .fold(f32::MIN, f32::max) as i8
    }
}
