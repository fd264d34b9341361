//! The long-term keys that two devices hold for each other.

use core::fmt;

use serde::{Deserialize, Serialize};
use x25519_dalek::{X25519_BASEPOINT_BYTES, x25519};

use crate::Rng;
use crate::secret::{Secret, hash};

/// Short addresses are below this: 802.15.4 reserves 0xFFFE and 0xFFFF.
const ADDRESS_COUNT: u32 = 0xFFFE;

/// One end of a pairing: all that a device must store to call one peer and to answer it.
///
/// Its secrets are wiped on drop and left out of `Debug`. They are present in its serialised form,
/// which takes 160 bytes in postcard; whoever stores that adds a version and a checksum.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Pairing {
    pub(crate) private: Secret,
    pub(crate) public: PublicKey,
    pub(crate) peer: PublicKey,
    pub(crate) psk: Secret,
    /// Authenticates handshake frames, so that strangers cause no reply and no public-key work.
    pub(crate) gate: Secret,
}

impl Pairing {
    /// Makes both ends of a new pairing.
    pub fn generate(rng: &mut Rng) -> (Self, Self) {
        let (psk, gate) = (rng.secret(), rng.secret());
        let (private_a, private_b) = (rng.secret(), rng.secret());
        let (a, b) = (PublicKey::of(&private_a), PublicKey::of(&private_b));
        (
            Self { private: private_a, public: a, peer: b, psk: psk.clone(), gate: gate.clone() },
            Self { private: private_b, public: b, peer: a, psk, gate },
        )
    }

    /// A public name for the pairing, the same at both ends.
    pub fn fingerprint(&self) -> Fingerprint {
        let (low, high) = self.keys_in_order();
        let digest = hash(&[b"gaussip fingerprint", &low.0, &high.0]);
        Fingerprint(core::array::from_fn(|index| digest[index]))
    }

    /// This end's 802.15.4 short address. It differs from the peer's and is below 0xFFFE.
    pub fn local_address(&self) -> u16 {
        self.addresses()[usize::from(!self.has_lower_key())]
    }

    /// The other end's short address.
    pub fn peer_address(&self) -> u16 {
        self.addresses()[usize::from(self.has_lower_key())]
    }

    /// Whether this end stays the caller when both ends call at once.
    pub fn has_lower_key(&self) -> bool {
        self.public < self.peer
    }

    /// Whether both are the same end of the same pairing.
    pub(crate) fn is(&self, other: &Self) -> bool {
        (self.public, self.peer) == (other.public, other.peer)
    }

    fn keys_in_order(&self) -> (&PublicKey, &PublicKey) {
        if self.has_lower_key() { (&self.public, &self.peer) } else { (&self.peer, &self.public) }
    }

    /// The addresses of the lower and the higher key. Keys are random already, and this runs for
    /// every received frame, so nothing is hashed.
    fn addresses(&self) -> [u16; 2] {
        let number = |key: &PublicKey| u32::from(u16::from_le_bytes([key.0[1], key.0[2]]));
        let (low, high) = self.keys_in_order();
        let first = number(low) % ADDRESS_COUNT;
        let second = (first + 1 + number(high) % (ADDRESS_COUNT - 1)) % ADDRESS_COUNT;
        [first as u16, second as u16]
    }
}

/// An X25519 public key. It prints as 64 hex digits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct PublicKey(pub [u8; 32]);

impl PublicKey {
    pub(crate) fn of(private: &Secret) -> Self {
        Self(x25519(private.0, X25519_BASEPOINT_BYTES))
    }
}

impl fmt::Display for PublicKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write_hex(f, &self.0)
    }
}

/// 128 bits of a hash of both public keys. It prints as eight groups of four hex digits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Fingerprint([u8; 16]);

impl fmt::Display for Fingerprint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, group) in self.0.chunks(2).enumerate() {
            f.write_str(if index == 0 { "" } else { "-" })?;
            write_hex(f, group)?;
        }
        Ok(())
    }
}

/// Writes hex with no buffer, which would keep a copy of a logged key.
pub(crate) fn write_hex(f: &mut fmt::Formatter<'_>, bytes: &[u8]) -> fmt::Result {
    bytes.iter().try_for_each(|byte| write!(f, "{byte:02x}"))
}
