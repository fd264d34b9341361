//! Words and numbers for people.

/// Characters kept of a name or comment.
const MAX_TEXT_CHARS: usize = 300;

/// `text` on one line, with escapes for whatever could steer a terminal or reorder a line.
pub(crate) fn printable(text: &str) -> String {
    let mut shown = String::new();
    for (index, character) in text.chars().enumerate() {
        match character {
            _ if index == MAX_TEXT_CHARS => return shown + "…",
            '"' | '\'' | '\\' => shown.push(character),
            _ => shown.extend(character.escape_debug()),
        }
    }
    shown
}
