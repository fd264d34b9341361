//! The inspector, on the sample call and on what can be made of it.

mod bad_input;
#[cfg(unix)]
mod browser;
mod findings;
mod formats;
mod keys;
#[cfg(unix)]
mod page;
mod support;
mod wireshark;
