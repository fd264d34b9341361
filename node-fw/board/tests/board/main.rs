//! The records and the seed, on a flash whose power is cut.

mod flash;
mod records;
mod sample;
mod seed;
