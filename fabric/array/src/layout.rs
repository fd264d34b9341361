//! What the four channels hold.

use core::ops::RangeInclusive;
use core::str::FromStr;

use crate::{CHANNELS, RATE_HZ};

const SOUND_MM_PER_S: f32 = 343_000.0;

/// What the four channels hold.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Layout {
    /// Four omnidirectional microphones.
    Circle(Circle),
    /// First-order ambisonics in ACN order (W, Y, Z, X) with SN3D weights.
    Ambix,
}

impl Default for Layout {
    fn default() -> Self {
        Self::Circle(Circle::default())
    }
}

/// Four microphones at right angles on a circle; by default the paper's, 5 mm in radius.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Circle {
    radius_mm: f32,
    order: Order,
}

impl Circle {
    /// Below these radii gradients drown in noise; above them differences are no gradients.
    pub const RADII_MM: RangeInclusive<f32> = 2.0..=25.0;

    /// A circle whose channels come in `order`.
    pub fn new(radius_mm: f32, order: Order) -> Result<Self, LayoutError> {
        let is_usable = Self::RADII_MM.contains(&radius_mm);
        is_usable.then_some(Self { radius_mm, order }).ok_or(LayoutError::Radius)
    }

    /// The distance from the centre to each microphone.
    pub fn radius_mm(self) -> f32 {
        self.radius_mm
    }

    /// The time that sound takes to cross the radius.
    pub(crate) const fn radius_samples(self) -> f32 {
        self.radius_mm / SOUND_MM_PER_S * RATE_HZ as f32
    }

    /// One sample of each channel, as +x, -x, +y, -y.
    pub(crate) fn sort<T: Copy>(self, channels: [T; CHANNELS]) -> [T; CHANNELS] {
        self.order.0.map(|channel| channels[usize::from(channel)])
    }
}

impl Default for Circle {
    fn default() -> Self {
        Self { radius_mm: 5.0, order: Order::default() }
    }
}

/// Which microphone each channel holds. It parses from text such as `+x,+y,-x,-y`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Order([u8; CHANNELS]);

impl Default for Order {
    /// `+x,-x,+y,-y`.
    fn default() -> Self {
        Self([0, 1, 2, 3])
    }
}

impl FromStr for Order {
    type Err = LayoutError;

    fn from_str(text: &str) -> Result<Self, LayoutError> {
        let mut channels = [None; CHANNELS];
        for (channel, name) in (0..).zip(text.split(',')) {
            let name = name.trim().trim_start_matches('+');
            let place = ["x", "-x", "y", "-y"].iter().position(|it| it.eq_ignore_ascii_case(name));
            if channels[place.ok_or(LayoutError::Order)?].replace(channel).is_some() {
                return Err(LayoutError::Order);
            }
        }
        let [Some(a), Some(b), Some(c), Some(d)] = channels else { return Err(LayoutError::Order) };
        Ok(Self([a, b, c, d]))
    }
}

/// A description of no array that gradient flow can use.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum LayoutError {
    /// The radius is outside [`Circle::RADII_MM`].
    #[error("the radius must be from 2 to 25 mm")]
    Radius,
    /// The order does not name each microphone once.
    #[error("name each of +x, -x, +y and -y once, as in +x,+y,-x,-y")]
    Order,
}
