//! Radios and nodes on simulated air.

mod agility;
mod air;
mod delay;
mod faults;
mod loss;
mod secrecy;
mod slots;
mod soak;
mod support;
