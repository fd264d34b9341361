//! What the user sees on standard error.
//!
//! Results are written to [`Results`](crate::output::Results), so that a closed pipe or a full disk
//! is an error like any other. Everything else goes through [`note!`](crate::note).

use std::io::{Write, stderr};

pub use gaussip_inspect::text::printable;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

/// Like `eprintln!`, but carries on if nobody reads standard error.
#[macro_export]
macro_rules! note {
    ($($argument:tt)*) => {{
        let _ = ::std::io::Write::write_all(
            &mut ::std::io::stderr(),
            (::std::format!($($argument)*) + "\n").as_bytes(),
        );
    }};
}

/// A bar for work of `total` steps, if that is known. It shows only at a terminal, and clears
/// itself when dropped.
pub fn progress(label: &'static str, total: Option<u64>) -> ProgressBar {
    let (bar, template) = match total {
        Some(total) => (ProgressBar::new(total), "{msg} {wide_bar} {percent:>3} %, {eta} left"),
        None => (ProgressBar::no_length(), "{msg} {spinner} {elapsed}"),
    };
    bar.with_style(ProgressStyle::with_template(template).expect("the templates are valid"))
        .with_message(label)
        .with_finish(ProgressFinish::AndClear)
}

/// Rings the terminal's bell.
pub fn bell() {
    let _ = stderr().write_all(b"\x07");
}

/// A [`progress`] bar for work on frames. A frame takes microseconds, too few to spend on the
/// bar's clock, so the bar hears of them in batches.
pub struct FrameProgress {
    bar: ProgressBar,
    frames: u64,
}

impl FrameProgress {
    const BATCH: u64 = 32;

    /// A bar for `total` frames, if that is known.
    pub fn new(label: &'static str, total: Option<u64>) -> Self {
        Self { bar: progress(label, total), frames: 0 }
    }

    /// Counts one frame.
    pub fn advance(&mut self) {
        self.frames += 1;
        if self.frames.is_multiple_of(Self::BATCH) {
            self.bar.set_position(self.frames);
        }
    }
}
