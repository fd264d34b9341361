//! The system's libopus and liblc3, loaded while running so that building needs neither.

#![expect(unsafe_code, reason = "the peers are C libraries")]

mod lc3;
mod opus;

use std::ffi::c_int;

use anyhow::{Context, Result};
use libloading::Library;

pub(crate) use self::lc3::Lc3;
pub(crate) use self::opus::Opus;

/// Memory for a library's state, aligned for any C type. It holds no outside resources.
type State = Box<[u128]>;

fn state(bytes: c_int) -> Result<State> {
    Ok(vec![0; checked(bytes)?.div_ceil(size_of::<u128>())].into())
}

/// The library in `$variable`, or else the system's.
fn load(variable: &str, file: &str, package: &str) -> Result<Library> {
    let file = std::env::var_os(variable).unwrap_or(file.into());
    // SAFETY: neither library has initialisers with conditions.
    unsafe { Library::new(&file) }.with_context(|| {
        format!("cannot load {}; install {package}, or set ${variable}", file.display())
    })
}

/// Both libraries report errors as negative numbers.
fn checked(status: c_int) -> Result<usize> {
    status.try_into().ok().with_context(|| format!("a peer's library failed with status {status}"))
}
