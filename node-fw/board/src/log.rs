//! The board's last words, kept in RAM for `gaussip board log`.

use core::fmt::Display;
use core::time::Duration;

use gaussip_console::{LogLine, Text};
use heapless::HistoryBuf;

#[derive(Default)]
pub(crate) struct Log {
    lines: HistoryBuf<LogLine, 32>,
}

impl Log {
    pub(crate) fn add(&mut self, time: Duration, what: impl Display) {
        let number = self.lines.recent().map_or(0, |line| line.number.saturating_add(1));
        self.lines.write(LogLine { number, time, text: Text::new(what) });
    }

    /// The oldest line kept whose number is at least `from`.
    pub(crate) fn line(&self, from: u32) -> Option<LogLine> {
        self.lines.oldest_ordered().find(|line| line.number >= from).cloned()
    }

    pub(crate) fn newest(&self) -> Text {
        self.lines.recent().map(|line| line.text.clone()).unwrap_or_default()
    }
}
