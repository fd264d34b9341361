//! The public-key work of pairing.

use ml_kem::{Decapsulate, DecapsulationKey768, EncapsulationKey768, KeyExport};
use zeroize::Zeroizing;

use super::wire::{CIPHERTEXT_BYTES, ENCAPSULATION_KEY_BYTES, Share, Sid};
use super::{Code, PairingError, cpace};
use crate::secret::{Secret, hash};
use crate::{PublicKey, Rng, Role, noise};

/// CPace's channel identifier. It binds the version, the roles and the use of ML-KEM.
const CHANNEL: &[u8] = b"gaussip 1 guest host ML-KEM-768";

/// Holds the encapsulation key, and later the shorter ciphertext.
pub(super) type KemBuffer = [u8; ENCAPSULATION_KEY_BYTES];

/// One end's secrets, all drawn at the start.
#[derive(Clone)]
pub(crate) struct Secrets {
    pub(super) code: Code,
    /// The static key of the pairing to be.
    pub(super) private: Secret,
    scalar: Secret,
    /// The guest's ML-KEM seed. The host takes its first half as the message to encapsulate.
    kem_seed: Zeroizing<[u8; 64]>,
}

/// What CPace leaves.
#[derive(Clone)]
pub(crate) struct Agreement {
    pub(super) own: Share,
    pub(super) peer: PublicKey,
    /// The hash of CPace's session key. The two ends have the same only if their codes are.
    pub(super) root: Secret,
}

pub(crate) enum Task {
    Begin(Sid),
    Agree(Sid, Role, Share),
    Encapsulate(KemBuffer),
    Decapsulate(KemBuffer),
}

pub(crate) enum Progress {
    /// The guest's share and encapsulation key.
    Begun(Share, KemBuffer),
    Agreed(Agreement),
    /// The ciphertext, and the hash of ML-KEM's secret and transcript.
    Encapsulated(KemBuffer, Secret),
    Decapsulated(Secret),
}

impl Secrets {
    pub(super) fn new(code: Code, rng: &mut Rng) -> Self {
        Self { code, private: rng.secret(), scalar: rng.secret(), kem_seed: rng.bytes().into() }
    }

    pub(crate) fn run(&self, task: Task) -> Result<Progress, PairingError> {
        Ok(match task {
            Task::Begin(sid) => {
                Progress::Begun(self.share(&sid), self.kem().encapsulation_key().to_bytes().into())
            }
            Task::Agree(sid, role, peer) => Progress::Agreed(self.agree(&sid, role, peer)?),
            Task::Encapsulate(mut buffer) => {
                let key = EncapsulationKey768::new((&buffer).into());
                let message = self.kem_seed.first_chunk().expect("32 of 64 bytes");
                let (ciphertext, secret) = key
                    .map_err(|_| PairingError::BadKey)?
                    .encapsulate_deterministic(message.into());
                let bound = Secret(hash(&[&Zeroizing::new(secret), &buffer, &ciphertext]));
                buffer[..CIPHERTEXT_BYTES].copy_from_slice(&ciphertext);
                Progress::Encapsulated(buffer, bound)
            }
            Task::Decapsulate(buffer) => {
                let ciphertext: &[u8; CIPHERTEXT_BYTES] = buffer.first_chunk().expect("it fits");
                let kem = self.kem();
                let secret = Zeroizing::new(kem.decapsulate(ciphertext.into()));
                let key = kem.encapsulation_key().to_bytes();
                Progress::Decapsulated(Secret(hash(&[&secret, &key, ciphertext])))
            }
        })
    }

    fn kem(&self) -> DecapsulationKey768 {
        DecapsulationKey768::from_seed((*self.kem_seed).into())
    }

    fn share(&self, sid: &Sid) -> Share {
        let point = cpace::share(&self.scalar, self.code.as_bytes(), CHANNEL, sid);
        Share { point, key: PublicKey::of(&self.private) }
    }

    fn agree(&self, sid: &Sid, role: Role, peer: Share) -> Result<Agreement, PairingError> {
        let own = self.share(sid);
        if peer.key == own.key {
            return Err(PairingError::OwnKey);
        }
        noise::diffie_hellman(&self.private, &peer.key).ok_or(PairingError::BadKey)?;
        let point = cpace::shared_point(&self.scalar, &peer.point).ok_or(PairingError::BadKey)?;
        let (a, b) = if role == Role::Initiator { (&own, &peer) } else { (&peer, &own) };
        let key = cpace::session_key(sid, &point, [&a.point, &a.key.0], [&b.point, &b.key.0]);
        Ok(Agreement { own, peer: peer.key, root: Secret(hash(&[&*key])) })
    }
}
