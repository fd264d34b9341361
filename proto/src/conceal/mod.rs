//! Makes up the sound of frames that never arrived, by repeating the last pitch period.

use gaussip_rbf::MAX_FRAME_SAMPLES;

use crate::signal::dot;

const HISTORY_FRAMES: usize = 3;
const HISTORY_SAMPLES: usize = HISTORY_FRAMES * MAX_FRAME_SAMPLES;

#[derive(Clone, Debug)]
pub(crate) struct Concealer {
    frame_samples: usize,
    history: [i16; HISTORY_SAMPLES],
    period: Option<usize>,
}

impl Concealer {
    pub(crate) fn new(frame_samples: usize) -> Self {
        Self { frame_samples, history: [0; HISTORY_SAMPLES], period: None }
    }

    pub(crate) fn remember(&mut self, samples: &[i16]) {
        let history = &mut self.history[..HISTORY_FRAMES * self.frame_samples];
        history.copy_within(samples.len().., 0);
        let kept = history.len() - samples.len();
        history[kept..].copy_from_slice(samples);
    }

    /// Starts a gap, unless one is open, and returns its period.
    pub(crate) fn interrupt(&mut self) -> usize {
        let (frame, length) = (self.frame_samples, HISTORY_FRAMES * self.frame_samples);
        *self.period.get_or_insert_with(|| {
            let past = self.history.map(f32::from);
            let likeness = |lag: usize| {
                let earlier = &past[length - frame - lag..length - lag];
                dot(earlier, &past[length - frame..]) / libm::sqrtf(1.0 + dot(earlier, earlier))
            };
            let lags = (frame / 4 + 1..=2 * frame).map(|lag| (likeness(lag), lag));
            lags.max_by(|a, b| a.0.total_cmp(&b.0)).map_or(frame, |best| best.1)
        })
    }

    pub(crate) fn conceal(&mut self, tail: &mut [f32], samples: &mut [f32]) {
        let period = self.interrupt();
        let cycle = &self.history[HISTORY_FRAMES * self.frame_samples - period..][..period];
        for (i, sample) in samples.iter_mut().enumerate() {
            let gain = 1.0 - 0.2 * i as f32 / self.frame_samples as f32;
            *sample = gain * f32::from(cycle[i % period]);
        }
        tail.fill(0.0);
    }

    pub(crate) fn rejoin(&mut self, tail: &mut [f32], _samples: &mut [f32]) {
        if self.period.is_some() {
            let made_up = &mut [0.0; MAX_FRAME_SAMPLES][..tail.len()];
            self.conceal(tail, made_up);
            for (i, sample) in tail.iter_mut().enumerate() {
                *sample = made_up[i] * (1.0 - i as f32 / made_up.len() as f32);
            }
            self.period = None;
        }
    }
}
