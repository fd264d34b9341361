//! Reads pcap and pcapng.

use std::io::{self, ErrorKind, Read};
use std::time::Duration;

use pcap_file::DataLink;
use pcap_file::pcap::{PcapParseError, PcapParser, PcapTsResolution};
use pcap_file::pcapng::blocks::enhanced_packet::EnhancedPacketOption;
use pcap_file::pcapng::blocks::interface_description::InterfaceDescriptionOption;
use pcap_file::pcapng::blocks::opt_common::CommonOption;
use pcap_file::pcapng::blocks::section_header::{SectionHeaderBlock, SectionHeaderOption};
use pcap_file::pcapng::blocks::{
    ENHANCED_PACKET_BLOCK, INTERFACE_DESCRIPTION_BLOCK, PACKET_BLOCK, SECTION_HEADER_BLOCK,
    SIMPLE_PACKET_BLOCK,
};
use pcap_file::pcapng::{Block, PcapNgParseError, PcapNgParser};
use serde::Serialize;

use super::link::Link;
use super::source::{MAX_BLOCK_BYTES, Source};
use super::{Direction, Record, Sighting, texts};
use crate::text::excerpt;

const MAGIC_LEN: usize = 4;
const MAX_INTERFACES: usize = 1_024;
const MAX_COMMENTS: usize = 16;
/// Timestamps stop here, in the year 2106, so that sums and nanosecond counts cannot overflow.
const LATEST_TIME: Duration = Duration::from_secs(1 << 32);

/// What is known of a capture once it has been read. Its texts are safe to print.
#[derive(Clone, Debug, Default, Serialize)]
pub struct FileInfo {
    /// `pcap` or `pcapng`.
    pub format: &'static str,
    /// Whether it was compressed.
    pub gzipped: bool,
    /// Where its packets were taken.
    pub interfaces: Vec<Interface>,
    /// The first comments on the file as a whole.
    pub comments: Vec<String>,
    /// All packets.
    pub packets: u64,
    /// Packets in which there is no 802.15.4 frame.
    pub other_packets: u64,
    /// Why reading stopped.
    pub ending: Ending,
}

/// A source of packets.
#[derive(Clone, Debug, Serialize)]
pub struct Interface {
    /// Its name, if it has one.
    pub name: Option<String>,
    /// The number in tcpdump's list of link types.
    pub link_type: u32,
}

impl Interface {
    /// The link type's number and name.
    pub fn describe_link(&self) -> String {
        match DataLink::from(self.link_type) {
            DataLink::Unknown(number) => format!("link type {number}"),
            known => format!("link type {} ({known:?})", self.link_type),
        }
    }
}

/// How a capture ends.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, thiserror::Error)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Ending {
    /// After a whole block.
    #[default]
    #[error("is complete")]
    Complete,
    /// Within a block.
    #[error("is cut off at byte {offset}")]
    CutOff {
        /// Where that block starts.
        offset: u64,
    },
    /// At a block that makes no sense.
    #[error("is damaged at byte {offset} ({reason})")]
    Damaged {
        /// Where that block starts.
        offset: u64,
        /// What is wrong with it.
        reason: String,
    },
}

/// Why a capture gave no frames.
#[derive(Debug, thiserror::Error)]
pub enum ReadError {
    /// The input could not be read.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// The input has no bytes.
    #[error("it is empty; record a capture with --capture, tcpdump or Wireshark")]
    Empty,
    /// The input starts like neither format.
    #[error("it is not a pcap or pcapng capture (it starts with \"{0}\"); save it as one")]
    NotACapture(String),
    /// The capture ends badly before its first frame.
    #[error("the capture {0}, before its first frame; record or copy it again")]
    Unreadable(Ending),
    /// No interface has a link type that can carry 802.15.4.
    #[error("it has {0}; capture 802.15.4 (link type 195, 215, 230 or 283) or ZEP in UDP")]
    LinkType(String),
    /// The link type would do, but the packets hold something else.
    #[error(
        "none of its {packets} packets of {link} holds a whole 802.15.4 frame; capture the \
         call's UDP port or radio, with no snapshot length"
    )]
    NoFrames {
        /// How many there are.
        packets: u64,
        /// The first interface's link type.
        link: String,
    },
}

/// Passes each 802.15.4 frame in `input` to `visit`, until the end or `visit`'s first error.
///
/// A capture that is cut off or damaged after its first frame is no error: see
/// [`FileInfo::ending`].
pub fn read<E: From<ReadError>>(
    input: impl Read,
    visit: impl FnMut(Record<'_>) -> Result<(), E>,
) -> Result<FileInfo, E> {
    let mut source = Source::new(input).map_err(ReadError::Io)?;
    let info = FileInfo { gzipped: source.gzipped, ..FileInfo::default() };
    let mut reader = Reader { info, links: Vec::new(), last_time: Duration::ZERO, visit };
    let mut parser = None;
    reader.info.ending = loop {
        let offset = source.offset();
        match reader.step(&mut parser, source.bytes()) {
            Ok(rest) => source.consume(source.bytes().len() - rest),
            Err(Stop::Needs(length)) => match refill(&mut source, length)? {
                Some(ending) => break ending,
                None => continue,
            },
            Err(Stop::Damaged(_)) if texts::mend(source.bytes_mut()) => continue,
            Err(Stop::Damaged(reason)) => break Ending::Damaged { offset, reason },
            Err(Stop::Unknown) => return Err(not_a_capture(source.bytes()).into()),
            Err(Stop::Visitor(error)) => return Err(error),
        }
    };
    if reader.info.format.is_empty() && !reader.info.gzipped {
        return Err(not_a_capture(source.bytes()).into());
    }
    Ok(check_for_frames(reader.info)?)
}

/// Reads more towards a block of `length` bytes, or says how the capture ends.
fn refill(source: &mut Source<'_>, length: usize) -> Result<Option<Ending>, ReadError> {
    let offset = source.offset();
    if length > MAX_BLOCK_BYTES {
        let reason = format!("a block claims {length} bytes, and the limit is {MAX_BLOCK_BYTES}");
        return Ok(Some(Ending::Damaged { offset, reason }));
    }
    match source.read_more() {
        Ok(true) => Ok(None),
        Ok(false) if source.bytes().is_empty() => Ok(Some(Ending::Complete)),
        Ok(false) => Ok(Some(Ending::CutOff { offset })),
        Err(error) => match error.kind() {
            ErrorKind::Interrupted => Ok(None),
            ErrorKind::UnexpectedEof => Ok(Some(Ending::CutOff { offset })),
            ErrorKind::InvalidInput | ErrorKind::InvalidData => {
                Ok(Some(Ending::Damaged { offset, reason: error.to_string() }))
            }
            _ => Err(error.into()),
        },
    }
}

fn not_a_capture(bytes: &[u8]) -> ReadError {
    match bytes {
        [] => ReadError::Empty,
        _ => ReadError::NotACapture(bytes[..bytes.len().min(12)].escape_ascii().to_string()),
    }
}

fn check_for_frames(info: FileInfo) -> Result<FileInfo, ReadError> {
    if info.packets > info.other_packets {
        return Ok(info);
    }
    let usable = info.interfaces.iter().find(|found| Link::of(found.link_type.into()).is_some());
    match (usable, info.interfaces.first()) {
        (None, Some(first)) => Err(ReadError::LinkType(first.describe_link())),
        (Some(usable), _) if info.packets > 0 => {
            Err(ReadError::NoFrames { packets: info.packets, link: usable.describe_link() })
        }
        _ if info.ending != Ending::Complete => Err(ReadError::Unreadable(info.ending)),
        _ if info.format.is_empty() => Err(ReadError::Empty),
        _ => Ok(info),
    }
}

enum Parser {
    Pcap(PcapParser),
    PcapNg(Box<PcapNgParser>),
}

/// Why a step made no progress.
enum Stop<E> {
    Needs(usize),
    Damaged(String),
    Unknown,
    Visitor(E),
}

impl<E> From<PcapParseError> for Stop<E> {
    fn from(error: PcapParseError) -> Self {
        match error {
            PcapParseError::IncompleteBuffer(needed, _) => Self::Needs(needed),
            PcapParseError::Validation(_) => Self::Unknown,
        }
    }
}

impl<E> From<PcapNgParseError> for Stop<E> {
    fn from(error: PcapNgParseError) -> Self {
        if let PcapNgParseError::IncompleteBuffer(needed, _) = error {
            return Self::Needs(needed);
        }
        let causes = std::iter::successors(Some(&error as &dyn std::error::Error), |e| e.source());
        Self::Damaged(causes.last().map(ToString::to_string).unwrap_or_default())
    }
}

/// A packet of either format.
struct Packet<'a> {
    interface: usize,
    time: Duration,
    data: &'a [u8],
    original_len: u32,
    options: &'a [EnhancedPacketOption<'a>],
}

struct Reader<V> {
    info: FileInfo,
    /// The interfaces of the current section.
    links: Vec<Option<Link>>,
    last_time: Duration,
    visit: V,
}

impl<E, V: FnMut(Record<'_>) -> Result<(), E>> Reader<V> {
    /// Parses the header or block that starts `bytes`, and returns how many bytes are left.
    fn step(&mut self, parser: &mut Option<Parser>, bytes: &[u8]) -> Result<usize, Stop<E>> {
        match parser {
            Some(Parser::Pcap(parser)) => self.pcap_packet(parser, bytes),
            Some(Parser::PcapNg(parser)) => self.pcapng_block(parser, bytes),
            None => self.file_header(bytes).map(|(rest, chosen)| {
                *parser = Some(chosen);
                rest
            }),
        }
    }

    fn file_header(&mut self, bytes: &[u8]) -> Result<(usize, Parser), Stop<E>> {
        match bytes.first_chunk::<MAGIC_LEN>().ok_or(Stop::Needs(MAGIC_LEN))? {
            magic if *magic == SECTION_HEADER_BLOCK.to_le_bytes() => {
                self.info.format = "pcapng";
                let (rest, parser) = PcapNgParser::new(bytes)?;
                self.begin_section(parser.section());
                Ok((rest.len(), Parser::PcapNg(Box::new(parser))))
            }
            [0xA1, 0xB2, ..] | [.., 0xB2, 0xA1] => {
                self.info.format = "pcap";
                let (rest, parser) = PcapParser::new(bytes)?;
                // The upper half of the field holds flags.
                self.add_interface((u32::from(parser.header().datalink) & 0xFFFF).into(), None)?;
                Ok((rest.len(), Parser::Pcap(parser)))
            }
            _ => Err(Stop::Unknown),
        }
    }

    fn pcap_packet(&mut self, parser: &PcapParser, bytes: &[u8]) -> Result<usize, Stop<E>> {
        let (rest, raw) = parser.next_raw_packet(bytes)?;
        let fraction = match parser.header().ts_resolution {
            PcapTsResolution::MicroSecond => Duration::from_micros(raw.ts_frac.into()),
            PcapTsResolution::NanoSecond => Duration::from_nanos(raw.ts_frac.into()),
        };
        let time = Duration::from_secs(raw.ts_sec.into()) + fraction;
        let (data, original_len) = (&*raw.data, raw.orig_len);
        self.packet(Packet { interface: 0, time, data, original_len, options: &[] })?;
        Ok(rest.len())
    }

    fn pcapng_block(&mut self, parser: &mut PcapNgParser, bytes: &[u8]) -> Result<usize, Stop<E>> {
        let (rest, raw) = parser.next_raw_block(bytes)?;
        // Blocks of no use are not parsed, so that a flaw in one does not end the capture.
        if let SECTION_HEADER_BLOCK
        | INTERFACE_DESCRIPTION_BLOCK
        | ENHANCED_PACKET_BLOCK
        | SIMPLE_PACKET_BLOCK
        | PACKET_BLOCK = raw.type_
        {
            self.block(raw.try_into_block(parser.state()).map_err(PcapNgParseError::from)?)?;
        }
        Ok(rest.len())
    }

    fn block(&mut self, block: Block<'_>) -> Result<(), Stop<E>> {
        match block {
            Block::SectionHeader(section) => self.begin_section(&section),
            Block::InterfaceDescription(interface) => {
                let name = interface.options.iter().find_map(|option| match option {
                    InterfaceDescriptionOption::IfName(name) => Some(excerpt(name)),
                    _ => None,
                });
                self.add_interface(interface.linktype, name)?;
            }
            Block::EnhancedPacket(block) => self.packet(Packet {
                interface: block.interface_id as usize,
                time: block.timestamp,
                data: &block.data,
                original_len: block.original_len,
                options: &block.options,
            })?,
            Block::Packet(block) => self.packet(Packet {
                interface: block.interface_id.into(),
                time: block.timestamp,
                data: &block.data,
                original_len: block.original_len,
                options: &[],
            })?,
            Block::SimplePacket(block) => self.packet(Packet {
                interface: 0,
                time: self.last_time,
                data: &block.data[..block.data.len().min(block.original_len as usize)],
                original_len: block.original_len,
                options: &[],
            })?,
            _ => {}
        }
        Ok(())
    }

    fn begin_section(&mut self, section: &SectionHeaderBlock<'_>) {
        self.links.clear();
        let comments = section.options.iter().filter_map(|option| match option {
            SectionHeaderOption::Common(CommonOption::Comment(text)) => Some(excerpt(text)),
            _ => None,
        });
        self.info.comments.extend(comments.take(MAX_COMMENTS - self.info.comments.len()));
    }

    fn add_interface(&mut self, link_type: DataLink, name: Option<String>) -> Result<(), Stop<E>> {
        if self.info.interfaces.len() == MAX_INTERFACES {
            return Err(Stop::Damaged(format!("it has over {MAX_INTERFACES} interfaces")));
        }
        self.links.push(Link::of(link_type));
        self.info.interfaces.push(Interface { name, link_type: link_type.into() });
        Ok(())
    }

    fn packet(&mut self, packet: Packet<'_>) -> Result<(), Stop<E>> {
        self.info.packets += 1;
        self.last_time = packet.time.min(LATEST_TIME);
        let mut sighting = Sighting { end: self.last_time, ..Sighting::default() };
        let link = self.links.get(packet.interface).copied().flatten();
        let original_len = packet.original_len as usize;
        let Some(frame) =
            link.and_then(|link| link.unwrap(packet.data, original_len, &mut sighting))
        else {
            self.info.other_packets += 1;
            return Ok(());
        };
        let mut comments = Vec::new();
        for option in packet.options {
            match option {
                EnhancedPacketOption::Flags(flags) => {
                    sighting.direction = Direction::from_flags(*flags);
                }
                EnhancedPacketOption::Common(CommonOption::Comment(text)) => comments.push(&**text),
                _ => {}
            }
        }
        let in_udp = matches!(link, Some(Link::Framed { .. } | Link::Ip { .. }));
        let record = Record { number: self.info.packets, sighting, frame, in_udp, comments };
        (self.visit)(record).map_err(Stop::Visitor)
    }
}
