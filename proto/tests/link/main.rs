//! Payloads, playout, concealment and the drift bridge, through the public interface.

mod concealment;
mod copies;
mod drift;
mod payloads;
mod rig;
