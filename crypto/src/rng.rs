//! The random generator.

use chacha20::ChaCha20;
use chacha20::cipher::{KeyIvInit, StreamCipher};

use crate::secret::{Secret, hash};

/// A ChaCha20 generator that replaces its key with each request, so that its state does not reveal
/// earlier output. It cannot be cloned, because two copies would make the same keys.
#[derive(Debug)]
pub struct Rng {
    key: Secret,
}

impl Rng {
    /// Starts from a secret seed. **A seed must never be used twice**: keys would repeat.
    pub fn new(seed: [u8; 32]) -> Self {
        Self { key: Secret(seed) }
    }

    /// Hashes more entropy into the state. Input that is known or hostile does no harm.
    pub fn mix(&mut self, entropy: &[u8]) {
        self.key = Secret(hash(&[&self.key.0, entropy]));
    }

    /// Returns `N` random bytes.
    pub fn bytes<const N: usize>(&mut self) -> [u8; N] {
        let mut stream = ChaCha20::new((&self.key.0).into(), &Default::default());
        let mut output = [0; N];
        stream.write_keystream(&mut self.key.0);
        stream.write_keystream(&mut output);
        output
    }

    /// Splits off an independent generator.
    pub fn fork(&mut self) -> Self {
        Self { key: self.secret() }
    }

    pub(crate) fn secret(&mut self) -> Secret {
        Secret(self.bytes())
    }
}
