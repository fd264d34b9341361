//! Captures of gaussip calls.

pub mod capture;
pub mod keylog;
pub mod page;
mod text;

/// The Wireshark dissector, in Lua.
pub const DISSECTOR: &str = include_str!("../assets/gaussip.lua");
