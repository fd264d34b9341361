//! Captures of gaussip calls.

pub mod capture;
pub mod page;
mod text;
