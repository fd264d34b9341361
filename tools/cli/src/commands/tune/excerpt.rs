//! The part of a recording that the search trains on.

use std::path::Path;

use anyhow::{Result, ensure};
use gaussip::audio::MonoInput;
use gaussip::{input, terminal};

use super::RATE_HZ;
use super::spectrum::Spectrum;

const PIECES_A_SECOND: usize = 8;

/// Pieces spread evenly over a recording of any length, and their power spectrum.
pub(super) struct Excerpt {
    pub(super) pieces: Vec<Vec<i16>>,
    pub(super) spectrum: Spectrum,
}

impl Excerpt {
    pub(super) fn read(path: &Path, seconds: u16) -> Result<Self> {
        let mut input = MonoInput::open(path, RATE_HZ)?;
        let mut sampler = Sampler::new(usize::from(seconds) * PIECES_A_SECOND);
        let mut piece = vec![0; RATE_HZ as usize / PIECES_A_SECOND];
        let progress = terminal::progress("Reading", input.expected_samples());
        while let count @ 1.. = input.read(&mut piece)? {
            progress.inc(count as u64);
            if piece.iter().any(|&sample| sample != 0) {
                sampler.offer(&piece[..count]);
            }
        }
        let pieces = sampler.finish();
        ensure!(!pieces.is_empty(), "{} is silent; give a file with sound", input::name(path));
        Ok(Self { spectrum: Spectrum::of(&pieces), pieces })
    }

    pub(super) fn seconds(&self) -> f64 {
        self.pieces.iter().map(Vec::len).sum::<usize>() as f64 / f64::from(RATE_HZ)
    }
}

/// Keeps every `stride`th piece of a stream, and doubles the stride whenever it has too many.
struct Sampler {
    wanted: usize,
    kept: Vec<Vec<i16>>,
    offered: usize,
    stride: usize,
}

impl Sampler {
    fn new(wanted: usize) -> Self {
        Self { wanted, kept: Vec::new(), offered: 0, stride: 1 }
    }

    fn offer(&mut self, piece: &[i16]) {
        if self.offered.is_multiple_of(self.stride) {
            self.kept.push(piece.to_vec());
        }
        self.offered += 1;
        if self.kept.len() == 2 * self.wanted {
            self.kept = std::mem::take(&mut self.kept).into_iter().step_by(2).collect();
            self.stride *= 2;
        }
    }

    fn finish(mut self) -> Vec<Vec<i16>> {
        let (held, count) = (self.kept.len(), self.kept.len().min(self.wanted));
        (0..count).map(|index| std::mem::take(&mut self.kept[index * held / count])).collect()
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn pieces_come_from_all_over_a_long_stream() {
        let mut sampler = super::Sampler::new(4);
        (0..1_000).for_each(|index| sampler.offer(&[index]));
        assert_eq!(sampler.finish(), [[0], [256], [512], [768]]);
    }
}
