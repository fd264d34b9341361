//! Tables of integers, packed small enough for an hour's packets to fit in a page.

use std::io::Write;

use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::Compression;
use flate2::write::ZlibEncoder;
use maud::{Markup, html};

/// Each column holds the differences between its values, as postcard's zigzag varints.
pub(super) struct Table<const N: usize> {
    name: &'static str,
    headings: [&'static str; N],
    columns: [Vec<u8>; N],
    last: [i64; N],
    pub(super) rows: usize,
}

impl<const N: usize> Table<N> {
    pub(super) fn new(name: &'static str, headings: [&'static str; N]) -> Self {
        Self { name, headings, columns: [const { Vec::new() }; N], last: [0; N], rows: 0 }
    }

    pub(super) fn push(&mut self, row: [i64; N]) {
        for ((column, last), value) in self.columns.iter_mut().zip(self.last).zip(row) {
            let mut varint = [0; 10];
            let varint =
                postcard::to_slice(&(value - last), &mut varint).expect("ten bytes suffice");
            column.extend_from_slice(varint);
        }
        self.last = row;
        self.rows += 1;
    }

    /// One inert script element for each column.
    pub(super) fn markup(&self) -> Markup {
        html! {
            @for (heading, column) in self.headings.iter().zip(&self.columns) {
                script type="text/plain" data-table=(self.name) data-column=(heading)
                    data-length=(self.rows) { (BASE64_STANDARD.encode(deflate(column))) }
            }
        }
    }
}

fn deflate(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = ZlibEncoder::new(Vec::new(), Compression::new(2));
    encoder.write_all(bytes).and_then(|()| encoder.finish()).expect("a vector takes every write")
}
