//! How the fabric's registers are reached: the one difference between a board and the co-simulation.

#[cfg_attr(feature = "cosim", path = "semihosted.rs")]
#[cfg_attr(not(feature = "cosim"), path = "axi.rs")]
mod registers;

pub(crate) use registers::Registers;
