//! Writes trained tables as Rust.

use super::alloc::format;
use super::alloc::string::String;
use crate::frame::model::{Class, Tables};

const HEAD: &str =
    "//! Written by `cargo xtask bench train`. These numbers are part of the frame format.

use super::codebook::Codebook;
use super::model::{Class, Tables};
";

pub(super) fn write(speech: &Tables, music: &Tables) -> String {
    format!("{HEAD}\n{}\n{}", profile("SPEECH", speech), profile("MUSIC", music))
}

fn profile(name: &str, tables: &Tables) -> String {
    let [weights, side] = [&tables.weights, &tables.side].map(|book| rows(&book.rows));
    let classes: String = tables.classes.iter().map(class).collect();
    format!(
        "pub(super) static {name}: Tables = Tables {{
weights: Codebook::new([\n{weights}]),
side: Codebook::new([\n{side}]),
classes: [\n{classes}] }};
"
    )
}

fn class(Class { mean, axes, scales }: &Class) -> String {
    format!("Class {{\n  mean: {mean:?},\n  scales: {scales:?},\n  axes: [\n{}] }},\n", rows(axes))
}

fn rows(rows: &[impl core::fmt::Debug]) -> String {
    rows.iter().map(|row| format!("    {row:?},\n")).collect()
}
