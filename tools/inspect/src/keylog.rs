//! Key logs: the traffic keys of calls, one a line. Whoever holds one can open those calls.

use std::io::{self, Read, Write};

use gaussip_crypto::{KeyLogEntry, KeyLogError};

const HEADING: &str = "# gaussip key log v1. Anyone with this file can listen to these calls.\n";
/// Over a hundred days of calls.
const MAX_BYTES: u64 = 32 << 20;

/// Writes each key through to the output before the call uses it.
pub struct KeyLogWriter<W> {
    output: W,
}

impl<W: Write> KeyLogWriter<W> {
    /// Starts a log in `output`, which the caller has made readable by its owner alone.
    pub fn new(mut output: W) -> io::Result<Self> {
        output.write_all(HEADING.as_bytes())?;
        output.flush()?;
        Ok(Self { output })
    }

    /// Appends one line, and flushes.
    pub fn write(&mut self, entry: &KeyLogEntry) -> io::Result<()> {
        self.output.write_all(format!("{entry}\n").as_bytes())?;
        self.output.flush()
    }

    /// Gives the output back.
    pub fn finish(self) -> W {
        self.output
    }
}

/// The keys of a log.
#[derive(Clone, Debug, Default)]
pub struct KeyLog {
    entries: Vec<KeyLogEntry>,
}

/// Why a key log cannot be used.
#[derive(Debug, thiserror::Error)]
pub enum ReadError {
    /// The input could not be read.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// The line with this number has a key's label, but no key.
    #[error("line {0} is damaged: {1}; repair or remove it")]
    Line(usize, KeyLogError),
    /// There are no keys in it.
    #[error("it has no INITIATOR_KEY or RESPONDER_KEY line; name a file that --keylog wrote")]
    NoKeys,
    /// It is past the limit.
    #[error("it is over {} MB; keep only the lines of the calls in the capture", MAX_BYTES >> 20)]
    TooLong,
}

impl KeyLog {
    /// Reads a log. Blank lines, comments and lines with other labels are skipped.
    pub fn read(input: impl Read) -> Result<Self, ReadError> {
        let mut bytes = Vec::new();
        if input.take(MAX_BYTES + 1).read_to_end(&mut bytes)? as u64 > MAX_BYTES {
            return Err(ReadError::TooLong);
        }
        let text = String::from_utf8_lossy(&bytes);
        let mut entries = Vec::new();
        for (index, line) in text.lines().flat_map(|line| line.split('\r')).enumerate() {
            match line.parse() {
                Ok(entry) => entries.push(entry),
                Err(KeyLogError::OtherLine) => {}
                Err(error) => return Err(ReadError::Line(index + 1, error)),
            }
        }
        if entries.is_empty() { Err(ReadError::NoKeys) } else { Ok(Self { entries }) }
    }

    /// The keys, in the order of their lines.
    pub fn entries(&self) -> &[KeyLogEntry] {
        &self.entries
    }
}
