//! Messages, and at a terminal the live status under them.

use std::fmt::Display;
use std::time::Duration;

use gaussip::audio::peak_dbfs;
use gaussip::note;
use gaussip::terminal::printable;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

const REFRESH: Duration = Duration::from_millis(125);

const METER_CELLS: usize = 6;
const METER_CELL_DB: f32 = 10.0;

#[derive(Default)]
pub(super) struct Screen {
    status: Option<ProgressBar>,
    refresh_at: Duration,
    /// The highest samples of the microphone and the speaker since the last refresh.
    peaks: [u16; 2],
}

impl Screen {
    /// Prints a line that stays.
    pub(super) fn say(&self, message: impl Display) {
        let print = || note!("{}", printable(&message.to_string()));
        match &self.status {
            Some(status) => status.suspend(print),
            None => print(),
        }
    }

    pub(super) fn show_status(&mut self) {
        let style = ProgressStyle::with_template("{prefix}\n{wide_msg}").expect("it is valid");
        let bar = ProgressBar::no_length().with_style(style).with_finish(ProgressFinish::AndClear);
        self.status = Some(bar).filter(|bar| !bar.is_hidden());
    }

    pub(super) fn has_status(&self) -> bool {
        self.status.is_some()
    }

    pub(super) fn hide_status(&mut self) {
        self.status = None;
    }

    /// Takes the latest levels, and says whether the status is due for a [`refresh`](Self::refresh).
    pub(super) fn meter(&mut self, now: Duration, microphone: u16, speaker: u16) -> bool {
        self.peaks = [self.peaks[0].max(microphone), self.peaks[1].max(speaker)];
        now >= self.refresh_at
    }

    pub(super) fn refresh(&mut self, now: Duration, heading: &str, keys: &str, detail: String) {
        self.refresh_at = now + REFRESH;
        let [microphone, speaker] = std::mem::take(&mut self.peaks).map(meter);
        if let Some(status) = &self.status {
            status.set_prefix(format!("{heading}  you {microphone}  peer {speaker}  {keys}"));
            status.set_message(detail);
        }
    }
}

fn meter(peak: u16) -> String {
    let unlit = ((-peak_dbfs(peak) / METER_CELL_DB) as usize).min(METER_CELLS);
    "█".repeat(METER_CELLS - unlit) + &"░".repeat(unlit)
}
