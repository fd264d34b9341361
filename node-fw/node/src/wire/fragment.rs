//! Messages that are longer than the control bytes, sent three bytes at a time.
//!
//! There are no acknowledgements: the sender goes round the pieces for as long as the message
//! matters. The first byte of the first piece is the message's length.

use heapless::Vec;
use serde::{Deserialize, Serialize};

const PIECE_BYTES: usize = 3;
const INDEX_BITS: u32 = 5;
const MAX_PIECES: usize = 1 << INDEX_BITS;

/// A message with its length byte.
type Framed = Vec<u8, { MAX_PIECES * PIECE_BYTES }>;

/// One piece of a longer message.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fragment {
    /// The piece's index in the low five bits. The high three change with the message.
    label: u8,
    bytes: [u8; PIECE_BYTES],
}

impl Fragment {
    /// Which piece of its message this is, from 0.
    pub fn index(self) -> usize {
        usize::from(self.label) % MAX_PIECES
    }

    fn generation(self) -> u8 {
        self.label >> INDEX_BITS
    }
}

/// Hands out the pieces of the current message in turn.
#[derive(Default)]
pub(crate) struct Carousel {
    framed: Framed,
    generation: u8,
    next: usize,
}

impl Carousel {
    /// The next piece of `message`, which is under 96 bytes long.
    pub(crate) fn next_piece(&mut self, message: &[u8]) -> Fragment {
        if self.framed.get(1..) != Some(message) {
            self.framed = [message.len() as u8].iter().chain(message).copied().collect();
            self.generation = self.generation.wrapping_add(1);
            self.next = 0;
        }
        let mut bytes = [0; PIECE_BYTES];
        let piece = self.framed.iter().skip(self.next * PIECE_BYTES);
        bytes.iter_mut().zip(piece).for_each(|(byte, source)| *byte = *source);
        let label = self.generation << INDEX_BITS | self.next as u8;
        self.next = (self.next + 1) % self.framed.len().div_ceil(PIECE_BYTES);
        Fragment { label, bytes }
    }
}

/// Collects pieces until a message is whole.
#[derive(Clone, Debug, Default)]
pub struct Reassembler {
    pieces: [[u8; PIECE_BYTES]; MAX_PIECES],
    /// Bit `i` is set when `pieces[i]` belongs to `generation`.
    held: u32,
    generation: u8,
}

impl Reassembler {
    /// Takes a piece, and returns the message each time that all its pieces have come again.
    pub fn handle(&mut self, fragment: Fragment) -> Option<&[u8]> {
        if fragment.generation() != self.generation {
            self.generation = fragment.generation();
            self.held = 0;
        }
        self.pieces[fragment.index()] = fragment.bytes;
        self.held |= 1 << fragment.index();

        let framed = 1 + usize::from(self.pieces[0][0]);
        if (self.held.trailing_ones() as usize) < framed.div_ceil(PIECE_BYTES) {
            return None;
        }
        self.held = 0;
        self.pieces.as_flattened().get(1..framed)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn successive_messages_cross_a_lossy_link_whole() {
        let mut random = fastrand::Rng::with_seed(2);
        let (mut carousel, mut reassembler) = (Carousel::default(), Reassembler::default());
        for length in 1..96 {
            let mut message = [0; 95];
            random.fill(&mut message);
            let message = &message[..length];
            let arrived = (0..2_000).any(|_| {
                let piece = carousel.next_piece(message);
                let whole = if random.bool() { reassembler.handle(piece) } else { None };
                whole.inspect(|whole| assert_eq!(*whole, message)).is_some()
            });
            assert!(arrived, "length {length}");
        }
    }

    #[test]
    fn a_length_past_the_buffer_never_completes() {
        let mut reassembler = Reassembler::default();
        for label in 0..32 {
            assert_eq!(reassembler.handle(Fragment { label, bytes: [255; 3] }), None);
        }
    }
}
