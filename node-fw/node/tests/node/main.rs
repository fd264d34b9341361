//! Whole nodes on a simulated network. Those on simulated radios are tested in `gaussip-sim`.

mod calls;
mod echo;
mod jitter;
mod pair;
#[cfg(feature = "pairing")]
mod pairing;
mod security;
