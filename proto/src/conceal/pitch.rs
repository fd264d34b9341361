//! Finds the period with which recent sound repeats, and how that period is changing.

use core::ops::RangeInclusive;

use gaussip_rbf::MAX_FRAME_SAMPLES;

use super::CONTEXT_FRAMES;
use super::overlap::Overlap;
use crate::signal::dot;

/// Periods of 2 ms to 17.5 ms. A higher tone repeats at a multiple of its period too.
const SHORTEST_FRAMES: f32 = 0.2;
const LONGEST_FRAMES: f32 = 1.75;
pub(super) const MAX_PERIOD_SAMPLES: usize = MAX_FRAME_SAMPLES * 7 / 4 + 1;
/// The stretch that is compared with earlier ones.
const WINDOW_FRAMES: f32 = 0.58;
/// Likeness given up for each frame of period, since a multiple of the period is older sound.
const AGE_PENALTY: f32 = 0.047;
/// What a value of the overlap counts for beside a sample of the past.
const OVERLAP_WEIGHT: f32 = 2.7;
/// The first search runs on a frame of about this many samples, and leaves a few candidates.
const COARSE_SAMPLES: usize = 40;
const CANDIDATES: usize = 3;
/// The period is measured again this much earlier, within `MAX_CHANGE` of itself.
const GLIDE_FRAMES: f32 = 0.68;
const MAX_CHANGE: f32 = 0.052;
/// Below this likeness a change of period is chance.
const GLIDE_LIKENESS: f32 = 0.75;

#[derive(Clone, Copy, Debug)]
pub(super) struct Pitch {
    /// In samples, at least 1.5 and under [`MAX_PERIOD_SAMPLES`].
    pub(super) period: f32,
    /// The normalised correlation of the last two periods, 0 to 1.
    pub(super) likeness: f32,
    /// The share by which the period grows in a frame.
    pub(super) glide: f32,
}

impl Pitch {
    /// The pitch at the end of `past`, which `overlap` follows.
    pub(super) fn find(past: &[f32], overlap: &Overlap, frame_samples: usize) -> Self {
        let frame = frame_samples as f32;
        let stride = (frame_samples / COARSE_SAMPLES).max(1);
        let search = Search::new(past, Some(overlap), frame);
        let peaks = candidates(past, stride, frame)
            .map(|coarse| search.peak(coarse * stride, stride * 3 / 4))
            .map(|(period, likeness)| Self { period, likeness, glide: 0.0 });
        let merit = |pitch: &Self| pitch.likeness - AGE_PENALTY * pitch.period / frame;
        let best = peaks.max_by(|a, b| merit(a).total_cmp(&merit(b)));
        let best =
            best.unwrap_or(Self { period: *search.lags.end() as f32, likeness: 0.0, glide: 0.0 });
        Self { glide: best.measure_glide(past, frame).unwrap_or(0.0), ..best }
    }

    fn measure_glide(self, past: &[f32], frame: f32) -> Option<f32> {
        let earlier = &past[..past.len().checked_sub((GLIDE_FRAMES * frame) as usize)?];
        let search = Search::new(earlier, None, frame);
        let (lag, reach) = ((self.period + 0.5) as usize, (MAX_CHANGE * self.period) as usize + 1);
        if self.likeness < GLIDE_LIKENESS || !search.lags.contains(&(lag + reach)) {
            return None;
        }
        let (period, likeness) = search.peak(lag, reach);
        let change = 1.0 - period / self.period;
        (likeness >= GLIDE_LIKENESS && change.abs() < MAX_CHANGE).then_some(change / GLIDE_FRAMES)
    }
}

/// The best few periods of `past` averaged over every `stride` samples, in those strides.
fn candidates(past: &[f32], stride: usize, frame: f32) -> impl Iterator<Item = usize> {
    let coarse = &mut [0.0; CONTEXT_FRAMES * 2 * COARSE_SAMPLES][..past.len() / stride];
    for (sum, samples) in coarse.iter_mut().rev().zip(past.rchunks_exact(stride)) {
        *sum = samples.iter().sum();
    }
    let frame = frame / stride as f32;
    let search = Search::new(coarse, None, frame);
    let mut best = [(0.0, 0); CANDIDATES];
    search.scan(search.lags.clone(), |lag, [before, here, after]| {
        let before = if lag == *search.lags.start() { -1.0 } else { before };
        // The bias keeps the merit of any positive peak above that of an empty place.
        let merit = here + AGE_PENALTY * (LONGEST_FRAMES - lag as f32 / frame);
        if here > before && here >= after && here > 0.0 && merit > best[0].0 {
            best[0] = (merit, lag);
            best.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        }
    });
    best.into_iter().map(|(_, lag)| lag).filter(|&lag| lag > 0)
}

/// Compares the end of a signal with earlier stretches of it.
struct Search<'a> {
    past: &'a [f32],
    overlap: Option<&'a Overlap>,
    window: usize,
    /// The energy of the window at the end.
    energy: f32,
    lags: RangeInclusive<usize>,
}

impl<'a> Search<'a> {
    fn new(past: &'a [f32], overlap: Option<&'a Overlap>, frame: f32) -> Self {
        let shortest = ((SHORTEST_FRAMES * frame) as usize).max(2);
        let window = ((WINDOW_FRAMES * frame) as usize).max(1);
        // A peak looks one lag past the longest.
        let longest = ((LONGEST_FRAMES * frame) as usize).min(past.len() - window - 1);
        let late = &past[past.len() - window..];
        Self { past, overlap, window, energy: dot(late, late), lags: shortest..=longest }
    }

    /// The best lag within `reach` of `around`, to a fraction of a sample, and its likeness.
    fn peak(&self, around: usize, reach: usize) -> (f32, f32) {
        let within = |lag: usize| lag.clamp(*self.lags.start(), *self.lags.end());
        let lags = within(around.saturating_sub(reach))..=within(around + reach);
        let mut best = (around, [f32::NEG_INFINITY; 3]);
        self.scan(lags, |lag, three| {
            if three[1] > best.1[1] {
                best = (lag, three);
            }
        });
        let (lag, [before, here, after]) = best;
        // The top of the parabola through the three.
        let bend = 2.0 * here - before - after;
        let shift = if bend > 0.0 { (0.5 * (after - before) / bend).clamp(-0.5, 0.5) } else { 0.0 };
        (lag as f32 + shift, (here + 0.25 * (after - before) * shift).clamp(0.0, 1.0))
    }

    /// Visits each of `lags` with the likeness just before it, at it and just after it.
    fn scan(&self, lags: RangeInclusive<usize>, mut visit: impl FnMut(usize, [f32; 3])) {
        let (start, late) =
            (self.past.len() - self.window, &self.past[self.past.len() - self.window..]);
        let first = &self.past[start + 2 - lags.start()..][..self.window];
        let (mut energy, mut three) = (dot(first, first), [0.0; 3]);
        for lag in lags.start() - 1..=lags.end() + 1 {
            let early = &self.past[start - lag..][..=self.window];
            let (entering, leaving) = (early[0], early[self.window]);
            energy = (energy + entering * entering - leaving * leaving).abs();
            three =
                [three[1], three[2], self.likeness(lag, [dot(late, early), self.energy, energy])];
            if lag > *lags.start() {
                visit(lag - 1, three);
            }
        }
    }

    /// Normalises a correlation by two energies, after adding the overlap's part to all three `sums`.
    #[inline]
    fn likeness(&self, lag: usize, mut sums: [f32; 3]) -> f32 {
        if let Some(overlap) = self.overlap {
            // An overlap is shorter than two of the shortest lags.
            let cycle = &self.past[self.past.len() - lag..];
            let mut extra = [0.0; 3];
            for (pair, known) in overlap.folded().iter().enumerate() {
                let guess = overlap.fold(pair, |at| cycle[if at < lag { at } else { at - lag }]);
                let terms = [known * guess, known * known, guess * guess];
                extra = core::array::from_fn(|k| extra[k] + terms[k]);
            }
            sums = core::array::from_fn(|k| sums[k] + OVERLAP_WEIGHT * extra[k]);
        }
        sums[0] / libm::sqrtf(sums[1] * sums[2] + 1.0)
    }
}
