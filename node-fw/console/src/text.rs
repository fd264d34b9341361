use core::fmt;

use serde::{Deserialize, Serialize};

/// A line of at most 160 bytes. Writing more cuts it off.
///
/// It displays without control characters, so a board cannot steer the terminal that shows it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Text(heapless::String<160>);

impl Text {
    /// As much of `content` as fits.
    pub fn new(content: impl fmt::Display) -> Self {
        let mut text = Self::default();
        // An error only means that the rest did not fit.
        let _ = fmt::write(&mut text, format_args!("{content}"));
        text
    }

    /// The text as it came, control characters included.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl fmt::Write for Text {
    fn write_str(&mut self, part: &str) -> fmt::Result {
        part.chars().try_for_each(|letter| self.0.push(letter).map_err(|_| fmt::Error))
    }
}

impl fmt::Display for Text {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let shown = |letter: char| if letter.is_control() { ' ' } else { letter };
        self.0.chars().map(shown).try_for_each(|letter| fmt::Write::write_char(f, letter))
    }
}
