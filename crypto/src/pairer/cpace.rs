//! CPace with ristretto255 and SHA-512, in the initiator-responder setting
//! (draft-irtf-cfrg-cpace).

use curve25519_dalek::ristretto::{CompressedRistretto, RistrettoPoint};
use curve25519_dalek::scalar::Scalar;
use curve25519_dalek::traits::IsIdentity;
use sha2::{Digest, Sha512};
use zeroize::Zeroizing;

use crate::secret::Secret;

const DOMAIN: &[u8] = b"CPaceRistretto255";
const KEY_DOMAIN: &[u8] = b"CPaceRistretto255_ISK";
const HASH_BLOCK_BYTES: usize = 128;

/// One party's message: its share and its associated data.
pub(super) type Message<'a> = [&'a [u8]; 2];

/// The share to send: the scalar times a generator that depends on the password.
pub(super) fn share(scalar: &Secret, password: &[u8], channel: &[u8], sid: &[u8]) -> [u8; 32] {
    // The password fills the first hash block alone; each of the three fields has a length byte.
    let padding = &[0; HASH_BLOCK_BYTES][3 + DOMAIN.len() + password.len()..];
    let uniform = hash_fields(&[DOMAIN, password, padding, channel, sid]);
    multiply(scalar, &Zeroizing::new(RistrettoPoint::from_uniform_bytes(&uniform))).to_bytes()
}

/// The shared point, or `None` if the peer's share is no point or is the identity.
pub(super) fn shared_point(scalar: &Secret, peer_share: &[u8; 32]) -> Option<Secret> {
    let point = multiply(scalar, &CompressedRistretto(*peer_share).decompress()?);
    (!point.is_identity()).then(|| Secret(point.to_bytes()))
}

/// The intermediate session key.
pub(super) fn session_key(
    sid: &[u8],
    point: &Secret,
    initiator: Message,
    responder: Message,
) -> Zeroizing<[u8; 64]> {
    let ([share_a, data_a], [share_b, data_b]) = (initiator, responder);
    hash_fields(&[KEY_DOMAIN, sid, &point.0, share_a, data_a, share_b, data_b])
}

/// The draft samples a scalar by clearing the bits above the lowest 252.
fn multiply(random: &Secret, point: &RistrettoPoint) -> CompressedRistretto {
    let mut bits = random.clone();
    bits.0[31] &= 0x0F;
    (point * *Zeroizing::new(Scalar::from_bytes_mod_order(bits.0))).compress()
}

/// SHA-512 of the draft's `lv_cat`. Every field here is under 128 bytes, so its length is one byte.
fn hash_fields(fields: &[&[u8]]) -> Zeroizing<[u8; 64]> {
    let mut hash = Sha512::new();
    for field in fields {
        hash.update([field.len() as u8]);
        hash.update(field);
    }
    Zeroizing::new(hash.finalize().into())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::vectors::{self, bytes};

    #[test]
    fn matches_the_vectors_of_the_draft() {
        let Some(file) = vectors::load("cpace-ristretto255-sha512.json") else { return };
        let get = |name| bytes(&file["G_Coffee25519"][name]);
        let secret = |bytes: std::vec::Vec<u8>| Secret(bytes.try_into().unwrap());
        for (scalar, own, other) in [("ya", "Ya", "Yb"), ("yb", "Yb", "Ya")] {
            let scalar = secret(get(scalar));
            assert_eq!(share(&scalar, &get("PRS"), &get("CI"), &get("sid"))[..], get(own));
            let point = shared_point(&scalar, &secret(get(other)).0).unwrap();
            assert_eq!(point.0[..], get("K"));
            let (a, b) = ([&get("Ya")[..], &get("ADa")], [&get("Yb")[..], &get("ADb")]);
            assert_eq!(session_key(&get("sid"), &point, a, b)[..], get("ISK_IR"));
        }

        let points = &file["G_Coffee25519_points"];
        let scalar = secret(bytes(&points["Valid"]["s"]));
        let product = |point| shared_point(&scalar, &secret(bytes(point)).0).map(|p| p.0.to_vec());
        let valid = &points["Valid"];
        assert_eq!(product(&valid["X"]), Some(bytes(&valid["G.scalar_mult_vfy(s,X)"])));
        assert_eq!(product(&points["Invalid Y1"]), None);
        assert_eq!(product(&points["Invalid Y2"]), None);
    }
}
