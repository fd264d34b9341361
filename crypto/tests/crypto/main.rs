//! The crate through its public interface. One module for each topic.

mod handshake;
mod packets;
#[cfg(feature = "pairing")]
mod pairer;
mod parsers;
mod rekey;
mod snow_peer;
mod support;
