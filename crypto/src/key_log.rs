//! The lines of a key log, shaped like those of the TLS key log (RFC 9850).

use core::fmt;
use core::str::FromStr;

use crate::pairing::write_hex;
use crate::secret::Secret;
use crate::{PublicKey, TrafficKey};

/// One end of a handshake.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Role {
    /// The caller.
    Initiator,
    /// The listener.
    Responder,
}

impl Role {
    fn label(self) -> &'static str {
        match self {
            Self::Initiator => "INITIATOR_KEY",
            Self::Responder => "RESPONDER_KEY",
        }
    }
}

/// One traffic key. `Display` writes its line, **key included**, without a line ending, and
/// `FromStr` reads it back. Long-term keys are never logged.
#[derive(Clone, Debug)]
pub struct KeyLogEntry {
    /// The end that sends under this key.
    pub sender: Role,
    /// The initiator's ephemeral key, which both keys of an epoch share.
    pub ephemeral: PublicKey,
    /// The key.
    pub key: TrafficKey,
}

/// Why a line of a key log gave no entry.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum KeyLogError {
    /// The line is blank, a comment, or has an unknown label. Readers skip it.
    #[error("not a key line")]
    OtherLine,
    /// The label is ours, but the rest of the line is damaged.
    #[error("expected two fields of 64 hex digits after the label")]
    Malformed,
}

impl fmt::Display for KeyLogEntry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {} ", self.sender.label(), self.ephemeral)?;
        write_hex(f, &self.key.0.0)
    }
}

impl FromStr for KeyLogEntry {
    type Err = KeyLogError;

    fn from_str(line: &str) -> Result<Self, KeyLogError> {
        let mut fields = line.trim_start_matches('\u{feff}').split_whitespace();
        let label = fields.next();
        let sender = [Role::Initiator, Role::Responder]
            .into_iter()
            .find(|role| label == Some(role.label()))
            .ok_or(KeyLogError::OtherLine)?;
        let (mut ephemeral, mut key) = ([0; 32], Secret::default());
        for bytes in [&mut ephemeral, &mut key.0] {
            let digits = fields.next().unwrap_or_default();
            hex::decode_to_slice(digits, bytes).map_err(|_| KeyLogError::Malformed)?;
        }
        if fields.next().is_some_and(|rest| !rest.starts_with('#')) {
            return Err(KeyLogError::Malformed);
        }
        Ok(Self { sender, ephemeral: PublicKey(ephemeral), key: TrafficKey(key) })
    }
}
