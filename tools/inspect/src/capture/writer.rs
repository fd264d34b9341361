//! Writes pcapng with link type 283.

use std::io::{self, BufWriter, Write};

use gaussip_node::{Pacing, Settings};
use pcap_file::pcapng::blocks::enhanced_packet::{EnhancedPacketBlock, EnhancedPacketOption};
use pcap_file::pcapng::blocks::interface_description::{
    InterfaceDescriptionBlock, InterfaceDescriptionOption, InterfaceTsResolution,
};
use pcap_file::pcapng::blocks::opt_common::CommonOption;
use pcap_file::pcapng::{PcapNgWriteError, PcapNgWriter};
use pcap_file::{DataLink, Endianness};

use super::{SETTINGS_PREFIX, Sighting, pacing_word, tap};

/// Streams frames into a capture.
///
/// It buffers and never seeks, so it suits a pipe. The capture is complete after every
/// [`flush`](Self::flush).
pub struct CaptureWriter<W: Write> {
    blocks: PcapNgWriter<BufWriter<W>>,
    record: Vec<u8>,
    pending_settings: Option<String>,
}

impl<W: Write> CaptureWriter<W> {
    /// Writes and flushes the file's header, for which a program at the end of a pipe waits.
    pub fn new(output: W) -> io::Result<Self> {
        let mut blocks = PcapNgWriter::with_endianness(BufWriter::new(output), Endianness::Little)
            .map_err(into_io_error)?;
        let interface = InterfaceDescriptionBlock {
            linktype: DataLink::IEEE802_15_4_TAP,
            snaplen: 0,
            options: vec![
                InterfaceDescriptionOption::IfName("gaussip".into()),
                InterfaceDescriptionOption::IfTsResol(InterfaceTsResolution::NANO),
            ],
        };
        blocks.write_pcapng_block(interface).map_err(into_io_error)?;
        blocks.get_mut().flush()?;
        Ok(Self { blocks, record: Vec::new(), pending_settings: None })
    }

    /// Records the settings of the current call, and how the capturing node paces its playing, as
    /// a comment on the next frame. A replay then does as the node did.
    pub fn record_settings(&mut self, settings: Settings, pacing: Pacing) {
        self.pending_settings =
            Some(format!("{SETTINGS_PREFIX}{settings} {}", pacing_word(pacing)));
    }

    /// Appends a MAC frame, which ends in its two bytes of FCS.
    pub fn write_frame(&mut self, sighting: &Sighting, frame: &[u8]) -> io::Result<()> {
        tap::emit(sighting, &mut self.record);
        self.record.extend(frame);
        let flags = sighting.direction.map(|way| EnhancedPacketOption::Flags(way.flags()));
        let comment = self.pending_settings.take().map(|text| CommonOption::Comment(text.into()));
        let block = EnhancedPacketBlock {
            interface_id: 0,
            timestamp: sighting.end,
            original_len: self.record.len() as u32,
            data: self.record.as_slice().into(),
            options: flags.into_iter().chain(comment.map(EnhancedPacketOption::Common)).collect(),
        };
        self.blocks.write_pcapng_block(block).map(drop).map_err(into_io_error)
    }

    /// Passes every frame so far to the output.
    pub fn flush(&mut self) -> io::Result<()> {
        self.blocks.get_mut().flush()
    }

    /// Flushes, and gives the output back.
    pub fn finish(mut self) -> io::Result<W> {
        self.flush()?;
        Ok(self.blocks.into_inner().into_inner()?)
    }
}

/// Keeps the kind of an I/O error, so that callers can tell a closed pipe from a full disk.
fn into_io_error(error: PcapNgWriteError) -> io::Error {
    match error {
        PcapNgWriteError::Io(error) => error,
        other => io::Error::other(other),
    }
}
