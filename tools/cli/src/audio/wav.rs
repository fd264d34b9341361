//! Mono 16-bit WAV, to a file or a pipe.

use std::io::{Seek, SeekFrom, Write};

use anyhow::Result;
use hound::{SampleFormat, WavSpec};

use crate::output::Output;

/// Where the header holds the length of the RIFF chunk and of the data chunk. Each counts the
/// bytes that follow it.
const LENGTH_FIELDS: [u64; 2] = [4, 40];

/// Mono 16-bit WAV.
///
/// The header starts with its lengths unset, which readers take as "to the end". So the stream is
/// valid in a pipe, past 4 GiB, and if the program is killed; [`finish`](Self::finish) sets the
/// lengths where it can.
pub struct WavOutput {
    output: Output,
    bytes: Vec<u8>,
}

impl WavOutput {
    /// Writes the header.
    pub fn new(mut output: Output, rate_hz: u32) -> Result<Self> {
        let spec = WavSpec {
            channels: 1,
            sample_rate: rate_hz,
            bits_per_sample: 16,
            sample_format: SampleFormat::Int,
        };
        output.write_all(&spec.into_header_for_infinite_file())?;
        Ok(Self { output, bytes: Vec::new() })
    }

    /// Appends `samples`.
    pub fn write(&mut self, samples: &[i16]) -> Result<()> {
        self.bytes.clear();
        self.bytes.extend(samples.iter().flat_map(|sample| sample.to_le_bytes()));
        Ok(self.output.write_all(&self.bytes)?)
    }

    /// Whether this is a pipe or a device, not a file.
    pub fn is_stream(&self) -> bool {
        !self.output.is_seekable()
    }

    /// Makes what has been written so far visible, as a live recording must.
    pub fn commit(&mut self) -> Result<()> {
        self.output.commit()
    }

    /// Completes the header and commits the output.
    pub fn finish(mut self) -> Result<()> {
        if self.output.is_seekable() {
            let end = self.output.stream_position()?;
            for field in LENGTH_FIELDS {
                let length = u32::try_from(end - field - 4).unwrap_or(u32::MAX);
                self.output.seek(SeekFrom::Start(field))?;
                self.output.write_all(&length.to_le_bytes())?;
            }
        }
        self.commit()
    }
}
