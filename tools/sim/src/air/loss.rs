//! Seeded sequences of lost and kept packets.

/// Decides, packet by packet, which are lost.
#[derive(Clone, Debug)]
pub struct Loss(Process);

#[derive(Clone, Debug)]
enum Process {
    /// Gilbert and Elliott's two states, with every packet lost in one and none in the other.
    Chain {
        after_kept: f64,
        after_lost: f64,
        next: f64,
        rng: fastrand::Rng,
    },
    Trace {
        lost: Vec<bool>,
        next: usize,
    },
}

impl Loss {
    /// Loses each packet with probability `share`, from 0 to 1.
    pub fn independent(share: f64, seed: u64) -> Result<Self, LossError> {
        check_share(share)?;
        Ok(Self::chain(share, share, share, seed))
    }

    /// Loses `share` of the packets, in runs of `mean_burst` on average.
    pub fn bursts(share: f64, mean_burst: f64, seed: u64) -> Result<Self, LossError> {
        check_share(share)?;
        if share == 1.0 {
            return Self::independent(share, seed);
        }
        // At least one packet is kept between two runs.
        let shortest = (share / (1.0 - share)).max(1.0);
        if !(shortest - ROUNDING..f64::INFINITY).contains(&mean_burst) {
            return Err(LossError::Burst { shortest });
        }
        let after_kept = share / (1.0 - share) / mean_burst;
        Ok(Self::chain(share, after_kept, 1.0 - 1.0 / mean_burst, seed))
    }

    /// Repeats a text with one line a packet: `1` for lost, `0` for kept. Blank lines are skipped.
    pub fn trace(text: &str) -> Result<Self, LossError> {
        let lost = (1..)
            .zip(text.trim_start_matches('\u{FEFF}').lines())
            .filter_map(|(line, content)| match content.trim() {
                "" => None,
                "0" => Some(Ok(false)),
                "1" => Some(Ok(true)),
                _ => Some(Err(LossError::TraceLine(line))),
            })
            .collect::<Result<Vec<_>, _>>()?;
        if lost.is_empty() {
            return Err(LossError::EmptyTrace);
        }
        Ok(Self(Process::Trace { lost, next: 0 }))
    }

    /// Whether the next packet is lost.
    pub fn next_is_lost(&mut self) -> bool {
        match &mut self.0 {
            Process::Chain { after_kept, after_lost, next, rng } => {
                let lost = rng.f64() < *next;
                *next = if lost { *after_lost } else { *after_kept };
                lost
            }
            Process::Trace { lost, next } => {
                lost[std::mem::replace(next, (*next + 1) % lost.len())]
            }
        }
    }

    /// Each argument but the seed is the probability of a loss.
    fn chain(first: f64, after_kept: f64, after_lost: f64, seed: u64) -> Self {
        let rng = fastrand::Rng::with_seed(seed).fork();
        Self(Process::Chain { after_kept, after_lost, next: first, rng })
    }
}

/// Lets a mean burst of exactly the shortest length pass.
const ROUNDING: f64 = 1e-9;

fn check_share(share: f64) -> Result<(), LossError> {
    if (0.0..=1.0).contains(&share) { Ok(()) } else { Err(LossError::Share) }
}

/// Why a loss process cannot be built.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum LossError {
    /// The share is outside 0 to 1.
    #[error("the loss must be from 0 to 100 %")]
    Share,
    /// Runs so short cannot add up to that share.
    #[error("at this loss the mean burst must be at least {:.2} packets", (shortest * 100.0 - ROUNDING).ceil() / 100.0)]
    Burst {
        /// The shortest possible mean.
        shortest: f64,
    },
    /// The line with this number is neither `0` nor `1`.
    #[error("line {0} of the loss trace must be 1 (lost) or 0 (kept)")]
    TraceLine(usize),
    /// The trace names no packet.
    #[error("the loss trace is empty; write one line a packet, 1 (lost) or 0 (kept)")]
    EmptyTrace,
}
