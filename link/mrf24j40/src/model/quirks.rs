/// The second answer to a question that the data sheet leaves open. Each names the first as well.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quirk {
    /// A frame replaces an unread one, instead of being dropped.
    SecondFrameOverwrites,
    /// A frame dropped for want of room is acknowledged all the same.
    DroppedFrameIsAcknowledged,
    /// A frame in flight is stored although `RXDECINV` is set or the FIFO flushed meanwhile.
    FrameSurvivesDeafness,
    /// A frame in flight is stored although the channel changes meanwhile.
    FrameSurvivesTuning,
    /// A trigger waits for the end of a frame being received, instead of cutting it off.
    TriggerWaitsForReception,
    /// A trigger during a transmission sends again afterwards, instead of being ignored.
    SecondTriggerIsQueued,
    /// A write to the TX FIFO spoils a frame being received.
    LoadSpoilsReception,
    /// A write to the TX FIFO spoils a frame being sent.
    LoadSpoilsTransmission,
    /// Without CSMA-CA a frame starts a whole turnaround after its trigger (192 µs), not 144 µs.
    SlowTrigger,
    /// `TXNIF` comes after the interframe space, not at the end of the frame.
    SentComesAfterSpacing,
    /// The chip keeps an interframe space after frames that it receives, not only after its own.
    SpacingFollowsReception,
    /// A flag raised while `INTSTAT` is being read is lost, instead of waiting for the next read.
    CoincidentFlagIsLost,
    /// A burst wraps round at the end of a FIFO, instead of running on.
    BurstWraps,
    /// A length above 125 sends 125 bytes, instead of nothing.
    OversizeFrameIsSent,
    /// Turbo mode shortens only the frame, not its preamble or the MAC's intervals.
    TurboKeepsSlowTiming,
    /// `NOCSMA` works only together with `GTSSWITCH`.
    NoCsmaNeedsGtsSwitch,
}

/// A set of [`Quirk`]s, one bit each. The default has none, and every value is valid.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Quirks(pub u16);

impl Quirks {
    /// No quirk, each quirk alone, and all together.
    pub fn settings() -> impl Iterator<Item = Self> {
        [0].into_iter().chain((0..u16::BITS).map(|bit| 1 << bit)).chain([u16::MAX]).map(Self)
    }

    /// Whether `quirk` is in the set.
    pub fn has(self, quirk: Quirk) -> bool {
        self.0 & Self::from(quirk).0 != 0
    }
}

impl From<Quirk> for Quirks {
    fn from(quirk: Quirk) -> Self {
        Self(1 << quirk as u16)
    }
}
