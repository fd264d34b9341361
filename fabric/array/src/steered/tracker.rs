//! Turns votes into talkers, and keeps each talker in one seat.
//!
//! A histogram with a short memory notices arrivals and moves. One with a long memory gives the
//! precise bearings. Talkers are known by place alone, not by voice.

use heapless::Vec;

use super::histogram::{Cluster, Histogram};
use super::votes::Vote;
use crate::{Direction, Layout, MAX_TALKERS};

/// Seats are reviewed every 40 ms.
const REVIEW_FRAMES: u8 = 4;
/// What the histograms keep from one review to the next: they forget over 0.5 s and 5 s.
const RECENT_MEMORY: f32 = 0.923;
const LASTING_MEMORY: f32 = 0.992;

/// Peaks closer than this are one talker.
const APART_DEG: f32 = 25.0;
/// A recent peak further than this from its talker's bearing is a move, not scatter.
const STEP_DEG: f32 = 8.0;
/// A seat is given up only to a peak with this many times its recent votes.
const TAKEOVER: f32 = 3.0;
/// A frame adds at most this many recent votes, too few to make a talker. So a click is none, and
/// neither is the edge of a recording, at which all voices begin as one wave from between them.
const MAX_FRAME_WEIGHT: f32 = 4.0;
/// A frame with many votes is a sharp onset, least bent by echoes. For bearings its votes count
/// that many times over, up to this.
const CLEAREST_FRAME: f32 = 30.0;
/// A seat with fewer recent votes is silent.
const HEARD: f32 = 5.0;
/// A talker steps to a nearby peak that has this many times its own recent votes.
const STEP_LEAD: f32 = 2.0;
/// A peak is a talker with this many recent votes, and this share of the busiest seat's.
const FOUND: f32 = 10.0;
const FOUND_SHARE: f32 = 0.1;

pub(super) struct Tracker {
    layout: Layout,
    recent: Histogram,
    lasting: Histogram,
    seats: Vec<Seat, MAX_TALKERS>,
    capacity: usize,
    /// The first seat stays near this bearing.
    anchor_deg: Option<f32>,
    frames_to_review: u8,
}

#[derive(Clone, Copy)]
struct Seat {
    direction: Direction,
    /// Where it was before it last went to a distant peak.
    former_deg: Option<f32>,
}

impl Tracker {
    pub(super) const fn new(layout: Layout, capacity: usize) -> Self {
        Self {
            layout,
            recent: Histogram::EMPTY,
            lasting: Histogram::EMPTY,
            seats: Vec::new(),
            capacity,
            anchor_deg: None,
            frames_to_review: REVIEW_FRAMES,
        }
    }

    /// Gives the first seat, for good, to whoever is near `bearing_deg`.
    pub(super) fn anchor(&mut self, bearing_deg: f32) {
        self.anchor_deg = Some(bearing_deg);
        self.seats = Vec::from_array([Seat::new(Direction { bearing_deg, elevation_deg: 0.0 })]);
    }

    pub(super) fn directions(&self) -> impl ExactSizeIterator<Item = Direction> {
        self.seats.iter().map(|seat| seat.direction)
    }

    /// Takes the votes of one frame.
    pub(super) fn count(&mut self, votes: &[Vote]) {
        let total: f32 = votes.iter().map(|vote| vote.weight).sum();
        let scale = MAX_FRAME_WEIGHT / total.max(MAX_FRAME_WEIGHT);
        for &vote in votes {
            self.recent.add(Vote { weight: vote.weight * scale, ..vote });
            self.lasting.add(Vote { weight: vote.weight * total.min(CLEAREST_FRAME), ..vote });
        }
    }

    pub(super) fn end_frame(&mut self) {
        self.frames_to_review -= 1;
        if self.frames_to_review > 0 {
            return;
        }
        self.frames_to_review = REVIEW_FRAMES;
        self.refine();
        if let Some(peak) = self.strongest_unexplained_peak() {
            self.seat(peak);
        }
        self.recent.fade(RECENT_MEMORY);
        self.lasting.fade(LASTING_MEMORY);
    }

    fn recent_votes(&self, seat: usize) -> f32 {
        self.recent.around(self.seats[seat].direction.bearing_deg).votes
    }

    /// Moves each seat towards its lasting peak. A silent one stays, lest stray votes pull it.
    fn refine(&mut self) {
        for seat in 0..self.seats.len() {
            let peak = self.lasting.climb(self.seats[seat].direction.bearing_deg);
            let is_heard = self.recent_votes(seat) >= HEARD;
            if is_heard && self.may_sit(seat, peak.bearing_deg) {
                self.seats[seat].direction = self.direction(peak);
            }
        }
    }

    /// Whether `seat` at `bearing_deg` would be clear of the others, and near any anchor.
    fn may_sit(&self, seat: usize, bearing_deg: f32) -> bool {
        let is_clear = |(other, it): (usize, &Seat)| {
            other == seat || it.direction.degrees_from(bearing_deg) >= 0.6 * APART_DEG
        };
        let is_near = |anchor: f32| crate::direction::wrap(anchor - bearing_deg).abs() < APART_DEG;
        self.seats.iter().enumerate().all(is_clear)
            && (seat > 0 || self.anchor_deg.is_none_or(is_near))
    }

    fn strongest_unexplained_peak(&self) -> Option<Cluster> {
        let loudest = (0..self.seats.len()).map(|seat| self.recent_votes(seat)).fold(0.0, f32::max);
        let is_unexplained = |peak: &Cluster| match self.nearest(peak.bearing_deg) {
            Some((_, degrees)) if degrees < STEP_DEG => false,
            Some((seat, degrees)) if degrees < APART_DEG => {
                peak.votes > STEP_LEAD * self.recent_votes(seat)
            }
            _ => true,
        };
        let peaks = self.recent.peaks(FOUND.max(FOUND_SHARE * loudest));
        peaks.filter(is_unexplained).max_by(|a, b| a.votes.total_cmp(&b.votes))
    }

    fn nearest(&self, bearing_deg: f32) -> Option<(usize, f32)> {
        let distances = self.seats.iter().map(|seat| seat.direction.degrees_from(bearing_deg));
        distances.enumerate().min_by(|a, b| a.1.total_cmp(&b.1))
    }

    /// Gives `peak` the seat next to it, else a new one, else one that has fallen silent.
    fn seat(&mut self, peak: Cluster) {
        let direction = self.direction(peak);
        match self.nearest(peak.bearing_deg) {
            Some((seat, degrees)) if degrees < APART_DEG => {
                if self.may_sit(seat, peak.bearing_deg) {
                    self.lasting.copy_around(&self.recent, self.seats[seat].direction.bearing_deg);
                    self.seats[seat].direction = direction;
                }
            }
            _ if self.seats.len() < self.capacity.clamp(1, MAX_TALKERS) => {
                self.seats.extend([Seat::new(direction)])
            }
            _ => self.take_over(direction, peak.votes),
        }
    }

    fn take_over(&mut self, direction: Direction, votes: f32) {
        let movable = usize::from(self.anchor_deg.is_some())..self.seats.len();
        let quietest =
            movable.min_by(|&a, &b| self.recent_votes(a).total_cmp(&self.recent_votes(b)));
        let Some(vacant) = quietest.filter(|&seat| votes > TAKEOVER * self.recent_votes(seat))
        else {
            return;
        };
        // A talker who only paused while another moved may have lost the seat to that one.
        // Such a talker gets it back, and the one who moved goes home to the vacant seat.
        let was_here =
            |seat: &Seat| seat.former_deg.is_some_and(|it| direction.degrees_from(it) < STEP_DEG);
        let owner = self.seats.iter().position(was_here).unwrap_or(vacant);
        let (displaced, left) = (self.seats[owner].direction, self.seats[vacant].direction);
        self.seats[vacant].direction = displaced;
        self.seats[owner] = Seat::new(direction);
        self.seats[vacant].former_deg = Some(left.bearing_deg);
    }

    fn direction(&self, peak: Cluster) -> Direction {
        let tilt = peak.tilt.clamp(-1.0, 1.0);
        let elevation = match self.layout {
            Layout::Circle(_) => libm::acosf(tilt),
            Layout::Ambix => libm::asinf(tilt),
        };
        Direction { bearing_deg: peak.bearing_deg, elevation_deg: elevation.to_degrees() }
    }
}

impl Seat {
    fn new(direction: Direction) -> Self {
        Self { direction, former_deg: None }
    }
}
