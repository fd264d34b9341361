//! Radios and nodes on simulated air.

mod air;
mod loss;
