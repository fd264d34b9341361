//! Frames and their encapsulation, against known bytes and random ones.

mod frames;
mod zep;
