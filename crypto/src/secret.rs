//! The one container for key material.

use core::fmt;

use blake2::{Blake2s256, Digest};
use serde::{Deserialize, Serialize};
use zeroize::ZeroizeOnDrop;

/// 256 secret bits, which are wiped on drop and never printed.
#[derive(Clone, Default, Serialize, Deserialize, ZeroizeOnDrop)]
pub(crate) struct Secret(pub(crate) [u8; 32]);

impl fmt::Debug for Secret {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("<secret>")
    }
}

/// BLAKE2s-256 of the parts, joined. At most one part may vary in length.
pub(crate) fn hash(parts: &[&[u8]]) -> [u8; 32] {
    parts.iter().fold(Blake2s256::new(), Digest::chain_update).finalize().into()
}
