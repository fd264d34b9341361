//! Files to read, where `-` is standard input.

use std::fs::File;
use std::io::{IsTerminal, stdin};
use std::path::Path;

use anyhow::{Result, anyhow, ensure};

use crate::args::WrongCall;

/// Whether `path` stands for standard input or output.
pub fn is_standard_stream(path: &Path) -> bool {
    path == Path::new("-")
}

/// How messages refer to the input at `path`.
pub fn name(path: &Path) -> String {
    if is_standard_stream(path) { "standard input".into() } else { path.display().to_string() }
}

/// Opens `path` for reading, unbuffered.
pub fn open(path: &Path) -> Result<File> {
    if is_standard_stream(path) {
        ensure!(
            !stdin().is_terminal(),
            WrongCall("standard input is a terminal; name a file, or pipe one in".into())
        );
        return Ok(duplicate(stdin())?);
    }
    ensure!(!path.is_dir(), "{} is a folder; name a file in it", path.display());
    File::open(path).map_err(|why| anyhow!("cannot read {}: {why}; check the path", path.display()))
}

/// A standard stream as a file of its own, with no lock or line buffer in the way.
#[cfg(unix)]
pub(crate) fn duplicate(stream: impl std::os::fd::AsFd) -> std::io::Result<File> {
    Ok(stream.as_fd().try_clone_to_owned()?.into())
}

#[cfg(windows)]
pub(crate) fn duplicate(stream: impl std::os::windows::io::AsHandle) -> std::io::Result<File> {
    Ok(stream.as_handle().try_clone_to_owned()?.into())
}
