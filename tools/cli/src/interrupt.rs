//! Ctrl-C, and the signals that mean the same.
//!
//! By default the program removes its unfinished outputs and exits at once. A command that has
//! something to finish, such as hanging up, calls [`defer`] and polls [`requested`].

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use anyhow::{Context, Result};

use crate::{keyboard, output};

/// What shells report for a program that SIGINT ended.
const INTERRUPTED: i32 = 130;

static DEFERRED: AtomicBool = AtomicBool::new(false);
static REQUESTED: AtomicBool = AtomicBool::new(false);

/// Takes over the signals. Called once, by `main`.
pub fn install() -> Result<()> {
    ctrlc::set_handler(|| {
        if !DEFERRED.load(Relaxed) || REQUESTED.swap(true, Relaxed) {
            keyboard::restore_terminal();
            output::abandon_all_and_exit(INTERRUPTED);
        }
    })
    .context("cannot watch for Ctrl-C")
}

/// From now on the first Ctrl-C only sets [`requested`]. A second one still exits.
pub fn defer() {
    DEFERRED.store(true, Relaxed);
}

/// Whether the user has asked the command to end.
pub fn requested() -> bool {
    REQUESTED.load(Relaxed)
}
