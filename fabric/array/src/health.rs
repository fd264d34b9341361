//! Faults in the wiring, which would otherwise give confident nonsense.

use crate::{CHANNELS, Layout};

/// A microphone this far below the loudest is not hearing the same sound: 20 dB.
const DEAD: f64 = 0.01;
/// Channels are copies when one explains all but this much of the other: -80 dB. Even two
/// microphones that face a talker side by side differ by more, through their own noise.
const COPIED: f64 = 1e-8;

/// Compares the channels over all the frames that it is given.
#[derive(Clone, Debug)]
pub struct Health {
    layout: Layout,
    last: Option<[f32; CHANNELS]>,
    /// Sums of products of the channels' first differences, in which an offset does not count.
    products: [[f64; CHANNELS]; CHANNELS],
}

/// What is wrong with the channels, which are counted from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Fault {
    /// No channel carries sound.
    #[error("every channel is silent; check the recording")]
    Silent,
    /// One carries none, or far too little.
    #[error("channel {0} is dead; check that microphone and its wiring")]
    Dead(usize),
    /// The second is a copy of the first.
    #[error("channel {1} is a duplicate of channel {0}; record four separate microphones")]
    Duplicate(usize, usize),
}

impl Health {
    /// Has seen nothing yet.
    pub fn new(layout: Layout) -> Self {
        Self { layout, last: None, products: Default::default() }
    }

    /// Takes samples of every channel: a [`Frame`](crate::Frame), or any part of one.
    pub fn observe(&mut self, samples: &[[f32; CHANNELS]]) {
        for &channels in samples {
            let last = self.last.replace(channels).unwrap_or(channels);
            let steps: [f64; CHANNELS] = core::array::from_fn(|n| (channels[n] - last[n]).into());
            for (row, a) in self.products.iter_mut().zip(steps) {
                row.iter_mut().zip(steps).for_each(|(product, b)| *product += a * b);
            }
        }
    }

    /// The first fault in what has been seen.
    pub fn check(&self) -> Result<(), Fault> {
        let power = |channel: usize| self.products[channel][channel];
        let loudest = (0..CHANNELS).map(power).fold(0.0, f64::max);
        if loudest == 0.0 {
            return Err(Fault::Silent);
        }
        // Any ambisonic channel but the first may rightly be silent, or equal to another.
        let microphones = if self.layout == Layout::Ambix { 1 } else { CHANNELS };
        if let Some(dead) = (0..microphones).find(|&channel| power(channel) < DEAD * loudest) {
            return Err(Fault::Dead(dead + 1));
        }
        let is_copy = |&(a, b): &(usize, usize)| {
            self.products[a][b] * self.products[a][b] >= (1.0 - COPIED) * power(a) * power(b)
        };
        let copy = (0..microphones).flat_map(|b| (0..b).map(move |a| (a, b))).find(is_copy);
        copy.map_or(Ok(()), |(a, b)| Err(Fault::Duplicate(a + 1, b + 1)))
    }
}
