//! Faults in the wiring, which would otherwise give confident nonsense.

use core::array::from_fn;
use core::ops::Range;

use wide::f32x4;

use crate::{CHANNELS, Layout, RATE_HZ};

/// Channels are judged a second at a time.
const SPELL_SAMPLES: u32 = RATE_HZ;
/// A fault lasts if most spells have it, out of at least this many.
const LASTING_SPELLS: u32 = 3;
/// Three low-passes at 600 Hz keep the band in which all microphones hear nearly the same.
const LOW_PASS_STEP: f32 = 0.2;
/// Added with alternating sign, it keeps silence from decaying into subnormal numbers.
const DITHER: f32 = 1e-15;
/// The sum of squares over a spell below which there is no sound at all.
const SILENCE: f32 = 1e-16;

/// A microphone 20 dB below two others is not hearing the same sound. One other may be in a
/// draught, so that takes 50 dB.
const DEAD_BESIDE_TWO: f32 = 1e-2;
const DEAD_BESIDE_ONE: f32 = 1e-5;
/// Channels are copies when they differ by less than this: -90 dB.
const COPIED: f32 = 1e-9;
/// In a computed recording, microphones that face a talker side by side are rightly equal. Then
/// the two pairs still have the same sum, to within this share of the gradients' power.
const PAIRS_AGREE: f32 = 0.01;
/// In ambisonics the first channel has about the power of the other three together.
const AMBISONIC_SHARES: Range<f32> = 0.43..0.7;
/// Neighbouring channels differ by more than this share of their power in ambisonics, and by less
/// on a small circle.
const ALIKE: f32 = 0.2;

/// Compares the channels.
#[derive(Clone, Debug)]
pub struct Health {
    layout: Layout,
    last: Option<f32x4>,
    /// Of the differences between samples, in which an offset does not count.
    low_passes: [f32x4; 3],
    spell: Spell,
    /// Spells with any sound in them, and those of them that had a fault.
    heard: u32,
    faulty: u32,
    fault: Option<Fault>,
    is_finished: bool,
}

/// What is wrong with the channels, which are counted from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Fault {
    /// One carries no sound, or far too little.
    #[error("channel {0} is dead; check that microphone and its wiring")]
    Dead(u8),
    /// The second is a copy of the first.
    #[error("channel {1} is a duplicate of channel {0}; record four separate microphones")]
    Duplicate(u8, u8),
    /// The layout is a circle, but the channels are not.
    #[error("the channels look like ambisonics; pass --ambix")]
    Ambisonic,
    /// The layout is ambisonic, but the channels are not.
    #[error("the channels are too alike for ambisonics; leave out --ambix")]
    NotAmbisonic,
}

/// Sums of squares.
#[derive(Clone, Copy, Debug)]
struct Spell {
    samples: u32,
    powers: f32x4,
    /// Of each channel less the one that comes one, and two after it, going round.
    differences: [f32x4; 2],
    gradients: f32,
    /// Of the x pair less the y pair.
    pairs: f32,
}

impl Health {
    /// Has seen nothing yet.
    pub const fn new(layout: Layout) -> Self {
        Self {
            layout,
            last: None,
            low_passes: [f32x4::ZERO; _],
            spell: Spell::EMPTY,
            heard: 0,
            faulty: 0,
            fault: None,
            is_finished: false,
        }
    }

    /// Takes samples of every channel: a [`Frame`](crate::Frame), or any part of one.
    pub fn observe(&mut self, samples: &[[f32; CHANNELS]]) {
        for &channels in samples {
            let dither = if self.spell.samples.is_multiple_of(2) { DITHER } else { -DITHER };
            let now = crate::sane(channels);
            let mut band = now - self.last.replace(now).unwrap_or(now) + dither;
            for low in &mut self.low_passes {
                *low += (band - *low) * LOW_PASS_STEP;
                band = *low;
            }
            self.spell.add(band, self.layout);
            if self.spell.samples == SPELL_SAMPLES {
                self.judge();
            }
        }
    }

    /// Notes that no more samples will come. Input of less than a second is judged now.
    pub fn finish(&mut self) {
        self.is_finished = true;
        if self.heard == 0 {
            self.judge();
        }
    }

    /// Whether any channel has carried sound.
    pub fn has_sound(&self) -> bool {
        self.heard > 0
    }

    /// The fault in the last whole second that had sound.
    pub fn fault(&self) -> Option<Fault> {
        self.fault
    }

    /// A fault that has spoilt most of the input, once there has been enough to tell.
    pub fn lasting_fault(&self) -> Option<Fault> {
        let is_enough = self.is_finished || self.heard >= LASTING_SPELLS;
        self.fault.filter(|_| is_enough && self.faulty > self.heard / 2)
    }

    fn judge(&mut self) {
        let spell = core::mem::replace(&mut self.spell, Spell::EMPTY);
        if spell.powers.reduce_add() > SILENCE {
            self.fault = spell.fault(self.layout);
            self.heard += 1;
            self.faulty += u32::from(self.fault.is_some());
        }
    }
}

impl Spell {
    const EMPTY: Self = Self {
        samples: 0,
        powers: f32x4::ZERO,
        differences: [f32x4::ZERO; _],
        gradients: 0.0,
        pairs: 0.0,
    };

    #[inline(always)]
    fn add(&mut self, band: f32x4, layout: Layout) {
        let channels = band.to_array();
        self.samples += 1;
        self.powers += band * band;
        for (step, sum) in (1..).zip(&mut self.differences) {
            let difference = band - f32x4::from_array(from_fn(|n| channels[(n + step) % CHANNELS]));
            *sum += difference * difference;
        }
        if let Layout::Circle(circle) = layout {
            let [east, west, north, south] = circle.sort(channels);
            let (x, y, pairs) = (east - west, north - south, east + west - north - south);
            self.gradients += x * x + y * y;
            self.pairs += pairs * pairs;
        }
    }

    fn fault(&self, layout: Layout) -> Option<Fault> {
        let (powers, total) = (self.powers.to_array(), self.powers.reduce_add());
        let mut ranked = powers;
        ranked.sort_unstable_by(|a, b| b.total_cmp(a));
        let least = (ranked[0] * DEAD_BESIDE_ONE).max(ranked[1] * DEAD_BESIDE_TWO);
        let dead = (1..).zip(powers).find(|&(_, power)| power < least).map(|(channel, _)| channel);
        let are_alike = self.differences[0].reduce_add() < ALIKE * total;
        match layout {
            // Any channel but the first may rightly be silent, or equal to another.
            Layout::Ambix if dead == Some(1) => Some(Fault::Dead(1)),
            Layout::Ambix => are_alike.then_some(Fault::NotAmbisonic),
            _ if !are_alike
                && ranked[2] >= least
                && AMBISONIC_SHARES.contains(&(powers[0] / total)) =>
            {
                Some(Fault::Ambisonic)
            }
            _ => dead.map(Fault::Dead).or_else(|| self.duplicate()),
        }
    }

    fn duplicate(&self) -> Option<Fault> {
        let is_copy = |&(a, b): &(usize, usize)| {
            let (step, from) = if b - a == 3 { (1, b) } else { (b - a, a) };
            self.differences[step - 1].as_array()[from] <= COPIED * self.powers.as_array()[a]
        };
        let (a, b) = (0..CHANNELS).flat_map(|b| (0..b).map(move |a| (a, b))).find(is_copy)?;
        let is_natural = self.pairs < PAIRS_AGREE * self.gradients;
        (!is_natural).then_some(Fault::Duplicate(a as u8 + 1, b as u8 + 1))
    }
}
