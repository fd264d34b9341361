//! Writes trained tables as Rust.

use super::alloc::format;
use super::alloc::string::String;
use crate::frame::codebook::Codebook;
use crate::frame::model::{Books, Class};

pub(super) fn write(books: &Books, speech: &[Class], music: &[Class]) -> String {
    let weights: String = books.weights.iter().map(|book| codebook(book) + ",\n").collect();
    let [speech, music]: [String; 2] = [speech, music].map(|all| all.iter().map(class).collect());
    let side = codebook(&books.side);
    format!(
        "//! Written by `gaussip-bench train`. These numbers are part of the frame format.

use super::codebook::Codebook;
use super::model::{{BOOKS, CLASSES, Class}};

pub(super) const WEIGHT_BOOKS: [Codebook; BOOKS] = [\n{weights}];

pub(super) const SIDE_BOOK: Codebook = {side};

pub(super) static SPEECH_CLASSES: [Class; CLASSES] = [\n{speech}];

pub(super) static MUSIC_CLASSES: [Class; CLASSES] = [\n{music}];
"
    )
}

fn codebook(book: &Codebook) -> String {
    format!("Codebook([\n{}])", rows(&book.0))
}

fn class(Class { mean, axes, scales }: &Class) -> String {
    format!("Class {{\n  mean: {mean:?},\n  scales: {scales:?},\n  axes: [\n{}] }},\n", rows(axes))
}

fn rows(rows: &[impl core::fmt::Debug]) -> String {
    rows.iter().map(|row| format!("    {row:?},\n")).collect()
}
