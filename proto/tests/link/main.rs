//! Payloads, playout, concealment and the drift bridge, through the public interface.

mod drift;
