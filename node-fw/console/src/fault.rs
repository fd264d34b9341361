//! What can be wrong with a board, and why it may decline a request.

use serde::{Deserialize, Serialize};

use crate::Text;

/// Something that keeps a board from making calls. Its LED blinks [`blinks`](Self::blinks) times.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[expect(missing_docs, reason = "the messages say it")]
pub enum Fault {
    #[error("the FPGA holds no design; boot from an image made by `cargo xtask image`")]
    NoGateware,
    #[error("the FPGA holds another design or version; make the image again from one source tree")]
    WrongGateware,
    #[error("the audio chip does not answer; check that the image was made for this board")]
    AudioChip,
    #[error("the radio does not answer; check that the Pmod RF2 sits in JE, the right way up")]
    Radio,
    #[error("the QSPI flash does not keep what is written; check that it is not write-protected")]
    Flash,
    #[error("a stored record is damaged or from other firmware; set and pair the board again")]
    DamagedRecord,
    #[error("the board has no random seed, so it cannot make keys; run `gaussip board provision`")]
    Unprovisioned,
    #[error(
        "the flash was copied from another board, whose keys it would share; \
         run `gaussip board provision`"
    )]
    Cloned,
    #[error("the board is not paired; run `gaussip board pair`")]
    Unpaired,
}

impl Fault {
    /// The fault's number on the LED. Without the gateware no LED lights.
    pub fn blinks(self) -> u8 {
        match self {
            Self::NoGateware | Self::WrongGateware => 0,
            Self::Unpaired => 1,
            Self::Unprovisioned | Self::Cloned => 2,
            Self::Radio => 3,
            Self::AudioChip => 4,
            Self::Flash | Self::DamagedRecord => 5,
        }
    }
}

/// Why a board did not do what it was asked.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
pub enum Refusal {
    /// A fault is in the way.
    #[error(transparent)]
    Fault(#[from] Fault),
    /// It would break into a call, a pairing or a loan of the radio.
    #[error("the board is in use; run `gaussip board hang-up` first")]
    Busy,
    /// The firmware is no debug build.
    #[error(
        "this firmware never gives out keys or plaintext; `cargo xtask image --keylog` makes one \
         that does"
    )]
    DebugOnly,
    /// Settings cannot be used, or a stage of the self-test failed.
    #[error("{0}")]
    Failed(Text),
}

impl Refusal {
    /// A failure with this explanation.
    pub fn failed(explanation: impl core::fmt::Display) -> Self {
        Self::Failed(Text::new(explanation))
    }
}
