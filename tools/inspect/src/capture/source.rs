//! A window of bounded size on the bytes of a capture.

use std::io::{self, Cursor, Read};

use flate2::read::MultiGzDecoder;

/// The longest block or packet. Capture programs stop at 256 KB a packet.
pub(super) const MAX_BLOCK_BYTES: usize = 16 << 20;

const FIRST_WINDOW_BYTES: usize = 128 << 10;
const GZIP_MAGIC: [u8; 2] = [0x1F, 0x8B];

/// Holds the bytes that have been read and not yet parsed.
pub(super) struct Source<'a> {
    input: Box<dyn Read + 'a>,
    window: Vec<u8>,
    start: usize,
    end: usize,
    consumed: u64,
    pub(super) gzipped: bool,
}

impl<'a> Source<'a> {
    pub(super) fn new(mut input: impl Read + 'a) -> io::Result<Self> {
        let mut magic = Vec::new();
        input.by_ref().take(GZIP_MAGIC.len() as u64).read_to_end(&mut magic)?;
        let gzipped = magic == GZIP_MAGIC;
        let whole = Cursor::new(magic).chain(input);
        let input: Box<dyn Read> =
            if gzipped { Box::new(MultiGzDecoder::new(whole)) } else { Box::new(whole) };
        let window = vec![0; FIRST_WINDOW_BYTES];
        Ok(Self { input, window, start: 0, end: 0, consumed: 0, gzipped })
    }

    pub(super) fn bytes(&self) -> &[u8] {
        &self.window[self.start..self.end]
    }

    pub(super) fn bytes_mut(&mut self) -> &mut [u8] {
        &mut self.window[self.start..self.end]
    }

    /// Where [`Self::bytes`] starts in the unzipped capture.
    pub(super) fn offset(&self) -> u64 {
        self.consumed
    }

    pub(super) fn consume(&mut self, length: usize) {
        self.start += length;
        self.consumed += length as u64;
    }

    /// Reads what is ready, so that a live pipe is not held up. Returns false at the end.
    ///
    /// The window grows only when bytes that really came have filled it.
    pub(super) fn read_more(&mut self) -> io::Result<bool> {
        if self.start > 0 {
            self.window.copy_within(self.start..self.end, 0);
            self.end -= std::mem::take(&mut self.start);
        }
        if self.end == self.window.len() {
            self.window.resize(2 * self.end, 0);
        }
        let length = self.input.read(&mut self.window[self.end..])?;
        self.end += length;
        Ok(length > 0)
    }
}
