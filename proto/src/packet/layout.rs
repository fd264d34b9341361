//! How a payload of the carrier profiles is divided between its frame and copies of earlier ones.

use core::ops::Range;

use crate::frame::MIN_BYTES;

/// The most frames in one payload.
pub(super) const MAX_COPIES: usize = 4;
/// The size of each older copy beside the newest frame's, in `TAPER_UNIT`s, by taper.
const TAPERS: [usize; 4] = [12, 9, 6, 4];
const TAPER_UNIT: usize = 12;
pub(super) const MAX_TAPER: u8 = TAPERS.len() as u8 - 1;
pub(super) const MAX_SPREAD: u8 = 15;
const HEADER_BYTES: usize = 1;

/// Why bytes are not a payload.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum PayloadError {
    /// The first byte is one that a later version may give a meaning.
    #[error("payload layout {0:#04x} is reserved")]
    ReservedLayout(u8),
    /// A frame would be smaller than the smallest there is.
    #[error("the payload is too short for its layout")]
    TooShort,
}

/// A view of a `speech` or `music` payload.
#[derive(Clone, Copy, Debug)]
pub struct Payload<'a> {
    layout: Layout,
    bytes: &'a [u8],
}

/// One weight frame in a payload.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FrameCopy<'a> {
    /// How many ticks before the packet's own position the frame lies.
    pub age: u8,
    /// The weight frame.
    pub bytes: &'a [u8],
}

impl<'a> Payload<'a> {
    /// Checks the layout, and not the frames within it.
    pub fn parse(bytes: &'a [u8]) -> Result<Self, PayloadError> {
        let &code = bytes.first().ok_or(PayloadError::TooShort)?;
        let layout = Layout(code);
        if layout.older() == 0 && layout != Layout::SINGLE {
            return Err(PayloadError::ReservedLayout(code));
        }
        if !layout.fits(bytes.len()) {
            return Err(PayloadError::TooShort);
        }
        Ok(Self { layout, bytes })
    }

    /// The frames, newest first. The first has age 0.
    pub fn copies(self) -> impl Iterator<Item = FrameCopy<'a>> {
        let places = self.layout.places(self.bytes.len());
        places.map(move |(age, place)| FrameCopy { age, bytes: &self.bytes[place] })
    }
}

/// A payload's first byte: two bits for the older copies, two for the taper, four for the spread.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Layout(pub(super) u8);

impl Layout {
    /// One frame that takes every byte.
    pub(super) const SINGLE: Self = Self(0);

    /// `older` copies, 1 to 3, of which the oldest has the age `older + spread`.
    pub(super) const fn new(older: u8, taper: u8, spread: u8) -> Self {
        Self(older << 6 | taper << 4 | spread)
    }

    pub(super) fn fits(self, payload_bytes: usize) -> bool {
        payload_bytes > HEADER_BYTES && self.older_bytes(payload_bytes) >= MIN_BYTES
    }

    /// Each frame's age and bytes, newest first, in a payload that the layout fits.
    pub(super) fn places(self, payload_bytes: usize) -> impl Iterator<Item = (u8, Range<usize>)> {
        let (older, size) = (self.older(), self.older_bytes(payload_bytes));
        let oldest_age = older + usize::from(self.0 & MAX_SPREAD);
        (0..=older).map(move |index| {
            let end = payload_bytes - (older - index) * size;
            match index {
                0 => (0, HEADER_BYTES..end),
                _ => ((index * oldest_age / older) as u8, end - size..end),
            }
        })
    }

    /// Where the copy of the given age lies, if there is one.
    pub(super) fn place(self, payload_bytes: usize, age: u8) -> Option<Range<usize>> {
        self.places(payload_bytes).find_map(|(own, place)| (own == age).then_some(place))
    }

    fn older(self) -> usize {
        usize::from(self.0 >> 6)
    }

    fn older_bytes(self, payload_bytes: usize) -> usize {
        let taper = TAPERS[usize::from(self.0 >> 4 & MAX_TAPER)];
        (payload_bytes - HEADER_BYTES) * taper / (TAPER_UNIT + self.older() * taper)
    }
}
