//! The bytes of the key store: a magic string, a version, the peers in postcard, and a CRC-32.

use anyhow::{Context, Result, ensure};
use crc::{CRC_32_ISO_HDLC, Crc};
use gaussip_crypto::Pairing;
use postcard::ser_flavors::Size;
use serde::{Deserialize, Serialize};
use zeroize::Zeroizing;

const MAGIC: &[u8] = b"gaussip keys";
const VERSION: u8 = 1;
const CRC: Crc<u32> = Crc::<u32>::new(&CRC_32_ISO_HDLC);
const CRC_BYTES: usize = 4;
const DAMAGED: &str = "it is damaged; restore it from a backup, or move it away and pair again";

/// A device that this home is paired with.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Peer {
    /// What the user calls it. Names that differ only in case are the same.
    pub name: String,
    /// Where it was last reached, as `HOST:PORT`.
    pub address: Option<String>,
    /// The latest pairing.
    pub pairing: Pairing,
    /// The pairing before that, until a call has worked under the latest.
    pub previous: Option<Pairing>,
}

pub(super) fn encode(peers: &[Peer]) -> Result<Zeroizing<Vec<u8>>> {
    let body_bytes: usize = postcard::serialize_with_flavor(peers, Size::default())?;
    let mut bytes = Zeroizing::new(Vec::with_capacity(MAGIC.len() + 1 + body_bytes + CRC_BYTES));
    bytes.extend(MAGIC.iter().chain(&[VERSION]));
    postcard::to_io(peers, &mut *bytes)?;
    let crc = CRC.checksum(&bytes);
    bytes.extend(crc.to_le_bytes());
    Ok(bytes)
}

pub(super) fn decode(bytes: &[u8]) -> Result<Vec<Peer>> {
    let (content, crc) = bytes.split_last_chunk::<CRC_BYTES>().context(DAMAGED)?;
    ensure!(CRC.checksum(content).to_le_bytes() == *crc, DAMAGED);
    let rest = content.strip_prefix(MAGIC).and_then(<[u8]>::split_first);
    let (&version, body) = rest.context(DAMAGED)?;
    ensure!(version == VERSION, "it has format version {version}; use a newer gaussip");
    postcard::from_bytes(body).ok().context(DAMAGED)
}
