//! Sealing and opening one DATA packet under one key.

use chacha20poly1305::{AeadInOut, ChaCha20Poly1305, KeyInit, Nonce};

use crate::secret::Secret;
use crate::wire::{DATA_HEADER_BYTES, MAX_FRAME_BYTES, TAG_BYTES, join};
use crate::{DataHeader, Dropped, Secrecy};

/// Where a packet travels. The tag covers it, so the packet is valid nowhere else.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Route {
    /// The sender's short address.
    pub source: u16,
    /// The receiver's short address.
    pub destination: u16,
    /// The radio channel.
    pub channel: u8,
}

/// The key of one direction in one epoch.
#[derive(Clone, Debug)]
pub struct TrafficKey(pub(crate) Secret);

impl TrafficKey {
    /// Checks a DATA packet's tag, decrypts it in place and returns its body.
    ///
    /// A packet that fails is left as it was, so another key can be tried. Replays are not
    /// detected here: see [`ReplayWindow`](crate::ReplayWindow).
    pub fn open<'a>(&self, route: Route, packet: &'a mut [u8]) -> Result<&'a [u8], Dropped> {
        let header = DataHeader::parse(packet)?;
        let (body, tag) = body_and_tag(packet);
        let (associated, secret) = divide(header, route, body);
        if !decrypt(&self.0, header.counter.into(), &associated, secret, tag) {
            return Err(Dropped::BadTag);
        }
        Ok(body)
    }

    /// Fills in the header and tag of a packet that [fits](DataHeader::fits).
    pub(crate) fn seal(&self, header: DataHeader, route: Route, packet: &mut [u8]) {
        packet[..DATA_HEADER_BYTES].copy_from_slice(&header.to_bytes());
        let (body, tag) = body_and_tag(packet);
        let (associated, secret) = divide(header, route, body);
        *tag = encrypt(&self.0, header.counter.into(), &associated, secret);
    }
}

fn body_and_tag(packet: &mut [u8]) -> (&mut [u8], &mut [u8; TAG_BYTES]) {
    packet[DATA_HEADER_BYTES..].split_last_chunk_mut().expect("the length was checked")
}

/// Returns the associated data and the bytes to encrypt. A plaintext body belongs to the former.
fn divide(
    header: DataHeader,
    route: Route,
    body: &mut [u8],
) -> (heapless::Vec<u8, MAX_FRAME_BYTES>, &mut [u8]) {
    let (clear, secret) = match header.secrecy {
        Secrecy::Sealed => body.split_at_mut(0),
        Secrecy::Plaintext => body.split_at_mut(body.len()),
    };
    let (source, destination) = (route.source.to_le_bytes(), route.destination.to_le_bytes());
    (join(&[&header.to_bytes(), &source, &destination, &[route.channel], clear]), secret)
}

/// Noise's ChaChaPoly (section 12.3), in place. Returns the tag.
pub(crate) fn encrypt(
    key: &Secret,
    counter: u64,
    associated: &[u8],
    text: &mut [u8],
) -> [u8; TAG_BYTES] {
    ChaCha20Poly1305::new((&key.0).into())
        .encrypt_inout_detached(&nonce(counter), associated, text.into())
        .expect("a frame is far below the cipher's length limit")
        .into()
}

/// The inverse of [`encrypt`]. If the tag is bad, it returns `false` and leaves `text` alone.
#[must_use]
pub(crate) fn decrypt(
    key: &Secret,
    counter: u64,
    associated: &[u8],
    text: &mut [u8],
    tag: &[u8; TAG_BYTES],
) -> bool {
    ChaCha20Poly1305::new((&key.0).into())
        .decrypt_inout_detached(&nonce(counter), associated, text.into(), tag.into())
        .is_ok()
}

fn nonce(counter: u64) -> Nonce {
    let mut nonce = Nonce::default();
    nonce[4..].copy_from_slice(&counter.to_le_bytes());
    nonce
}
