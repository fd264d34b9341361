//! The latest samples of a device's stream, by index.

use core::ops::Range;

/// Holds up to `N` consecutive samples. All others read as silence.
#[derive(Clone, Debug)]
pub(super) struct Ring<const N: usize> {
    samples: [i16; N],
    held: Range<i64>,
}

impl<const N: usize> Ring<N> {
    pub(super) const fn new() -> Self {
        Self { samples: [0; N], held: 0..0 }
    }

    /// The index after the last sample written.
    pub(super) fn end(&self) -> i64 {
        self.held.end
    }

    pub(super) fn holds(&self, indices: Range<i64>) -> bool {
        self.held.start <= indices.start && indices.end <= self.held.end
    }

    /// Makes `samples`, from index `start`, the last ones held. A gap before them is silent.
    pub(super) fn write(&mut self, start: i64, samples: &[i16]) {
        let end = start + samples.len() as i64;
        if self.held.is_empty() || start < self.held.start {
            self.held = start..start;
        }
        let first = self.held.start.max(end - N as i64);
        for (slots, _) in Self::pieces(self.held.end.max(first)..start) {
            self.samples[slots].fill(0);
        }
        for (slots, index) in Self::pieces(start.max(first)..end) {
            let piece = &samples[(index - start) as usize..][..slots.len()];
            self.samples[slots].copy_from_slice(piece);
        }
        self.held = first..end;
    }

    pub(super) fn read(&self, start: i64, samples: &mut [i16]) {
        samples.fill(0);
        let end = start + samples.len() as i64;
        for (slots, index) in Self::pieces(start.max(self.held.start)..end.min(self.held.end)) {
            let piece = &mut samples[(index - start) as usize..][..slots.len()];
            piece.copy_from_slice(&self.samples[slots]);
        }
    }

    /// The slots of at most `N` indices, split where they wrap, each with its first index.
    fn pieces(indices: Range<i64>) -> impl Iterator<Item = (Range<usize>, i64)> {
        let count = (indices.end - indices.start).max(0) as usize;
        let slot = indices.start.rem_euclid(N as i64) as usize;
        let before_wrap = count.min(N - slot);
        let wrapped = (0..count - before_wrap, indices.start + before_wrap as i64);
        [(slot..slot + before_wrap, indices.start), wrapped]
            .into_iter()
            .filter(|(slots, _)| !slots.is_empty())
    }
}
