//! Keeps made-up sound from getting louder than what it stands in for.

/// A gain that only falls, as far as it must to hold samples under a ceiling.
#[derive(Clone, Copy, Debug)]
pub(super) struct Limiter {
    ceiling: f32,
    gain: f32,
}

impl Limiter {
    pub(super) const fn new(ceiling: f32) -> Self {
        Self { ceiling, gain: 1.0 }
    }

    #[inline]
    pub(super) fn apply(&mut self, sample: f32) -> f32 {
        if sample.abs() * self.gain > self.ceiling {
            self.gain = self.ceiling / sample.abs();
        }
        sample * self.gain
    }
}
