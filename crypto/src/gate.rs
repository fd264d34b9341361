//! The MAC that ends every handshake frame. It is checked before any reply or public-key work.

use blake2::Blake2sMac;
use blake2::digest::consts::U16;
use blake2::digest::{KeyInit, Mac};

use crate::wire::{Dropped, Frame, TAG_BYTES, join};
use crate::{Pairing, PublicKey};

/// Builds a frame from `fields` and appends its MAC. `request` is the frame that it answers, or
/// empty.
pub(crate) fn sign(pairing: &Pairing, request: &[u8], fields: &[&[u8]]) -> Frame {
    let content: Frame = join(fields);
    let mac = mac(pairing, &pairing.public, request, &content).finalize().into_bytes();
    join(&[&content, &mac])
}

/// Checks the MAC of a frame from the peer, and returns the frame without it.
pub(crate) fn verify<'a>(
    pairing: &Pairing,
    request: &[u8],
    frame: &'a [u8],
) -> Result<&'a [u8], Dropped> {
    let (content, received) = frame.split_last_chunk::<TAG_BYTES>().ok_or(Dropped::Malformed)?;
    let expected = mac(pairing, &pairing.peer, request, content);
    expected.verify(received.into()).map_err(|_| Dropped::BadMac)?;
    Ok(content)
}

/// The sender's key is covered so that a frame cannot be reflected to the end that made it.
fn mac(pairing: &Pairing, sender: &PublicKey, request: &[u8], content: &[u8]) -> Blake2sMac<U16> {
    Blake2sMac::new((&pairing.gate.0).into())
        .chain_update(sender.0)
        .chain_update([request.len() as u8])
        .chain_update(request)
        .chain_update(content)
}
