//! Words and numbers for people.

use std::fmt::Display;

use serde::Serializer;

/// Characters kept of a name or comment.
const MAX_TEXT_CHARS: usize = 300;
/// Items shown of a list.
const MAX_ITEMS: usize = 8;

/// `text` on one line, with escapes for whatever could steer a terminal or reorder a line.
pub fn printable(text: &str) -> String {
    let reorders = |c| matches!(c, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    let escape = |c: char| match c.is_control() || reorders(c) {
        true => c.escape_debug().collect(),
        false => c.to_string(),
    };
    text.chars().map(escape).collect()
}

/// The [`printable`] start of a name or comment, which can have any length.
pub(crate) fn excerpt(text: &str) -> String {
    match text.char_indices().nth(MAX_TEXT_CHARS) {
        Some((end, _)) => printable(&text[..end]) + "…",
        None => printable(text),
    }
}

/// `part` as a percentage of `whole`, or 0 if there is no whole.
pub fn percent(part: u64, whole: u64) -> f64 {
    100.0 * part as f64 / whole.max(1) as f64
}

/// A percentage, with a decimal where that matters, and never 0 for what is not.
pub(crate) fn share(percent: f64) -> String {
    match percent {
        0.0 => "0 %".into(),
        ..0.05 => "under 0.1 %".into(),
        ..9.95 => format!("{percent:.1} %"),
        _ => format!("{percent:.0} %"),
    }
}

/// "1 frame", "2 frames".
pub(crate) fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// The counts that are not zero, each before its label.
pub(crate) fn nonzero(counts: &[(u64, &str)]) -> String {
    let counts = counts.iter().filter(|(count, _)| *count > 0);
    abridged(counts.map(|(count, label)| format!("{count} {label}")), ", ")
}

/// The first few of `items`, and how many more there are.
pub(crate) fn abridged(mut items: impl Iterator<Item = String>, separator: &str) -> String {
    let mut shown: Vec<String> = items.by_ref().take(MAX_ITEMS).collect();
    shown.extend(
        Some(items.count()).filter(|&more| more > 0).map(|more| format!("and {more} more")),
    );
    shown.join(separator)
}

/// Serialises a value as it displays.
pub fn as_text<S: Serializer>(value: &impl Display, to: S) -> Result<S::Ok, S::Error> {
    to.collect_str(value)
}

/// [`as_text`] for a value that may be absent.
pub(crate) fn as_optional_text<S: Serializer>(
    value: &Option<impl Display>,
    to: S,
) -> Result<S::Ok, S::Error> {
    match value {
        Some(value) => to.collect_str(value),
        None => to.serialize_none(),
    }
}
