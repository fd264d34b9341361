//! Finds the MAC frame in a packet of each link type.

use crc::{CRC_32_ISO_HDLC, Crc};
use etherparse::{EtherType, LaxSlicedPacket, TransportSlice};
use gaussip_mac::timing::PHY_HEADER_LEN;
use gaussip_mac::{fcs, zep};
use pcap_file::DataLink;

use super::{Fcs, RawFrame, Sighting, tap};

static LONG_FCS: Crc<u32> = Crc::<u32>::new(&CRC_32_ISO_HDLC);

/// How a link type wraps its frames.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Link {
    /// A header of a fixed length, the frame, and an FCS of a fixed length.
    Radio {
        header: usize,
        fcs: usize,
    },
    Tap,
    /// ZEP in UDP, after a header that holds an EtherType.
    Framed {
        header: usize,
        ether_type_at: usize,
    },
    /// ZEP in UDP, after a header that says nothing of use.
    Ip {
        header: usize,
    },
}

impl Link {
    /// The wrapping of a link type that can carry 802.15.4.
    pub(super) fn of(link_type: DataLink) -> Option<Self> {
        Some(match link_type {
            DataLink::IEEE802_15_4 => Self::Radio { header: 0, fcs: fcs::LEN },
            DataLink::IEEE802_15_4_NOFCS => Self::Radio { header: 0, fcs: 0 },
            DataLink::IEEE802_15_4_NONASK_PHY => {
                Self::Radio { header: PHY_HEADER_LEN, fcs: fcs::LEN }
            }
            DataLink::IEEE802_15_4_TAP => Self::Tap,
            DataLink::ETHERNET => Self::Framed { header: 14, ether_type_at: 12 },
            DataLink::LINUX_SLL => Self::Framed { header: 16, ether_type_at: 14 },
            DataLink::LINUX_SLL2 => Self::Framed { header: 20, ether_type_at: 0 },
            DataLink::NULL | DataLink::LOOP => Self::Ip { header: 4 },
            DataLink::RAW | DataLink::IPV4 | DataLink::IPV6 => Self::Ip { header: 0 },
            _ => return None,
        })
    }

    /// The frame in `packet`, which was `original_len` bytes long before it was captured.
    pub(super) fn unwrap<'a>(
        self,
        packet: &'a [u8],
        original_len: usize,
        sighting: &mut Sighting,
    ) -> Option<RawFrame<'a>> {
        let sliced = match self {
            Self::Radio { header, fcs } => return split(packet, original_len, header, fcs),
            Self::Tap => {
                let lengths = tap::parse(packet, sighting)?;
                return split(packet, original_len, lengths.header, lengths.fcs);
            }
            Self::Framed { header, ether_type_at } => {
                let (header, rest) = packet.split_at_checked(header)?;
                let ether_type = u16::from_be_bytes(*header[ether_type_at..].first_chunk()?);
                LaxSlicedPacket::from_ether_type(EtherType(ether_type), rest)
            }
            Self::Ip { header } => LaxSlicedPacket::from_ip(packet.get(header..)?).ok()?,
        };
        // Any port will do: a node may listen anywhere, and ZEP has a signature.
        let TransportSlice::Udp(udp) = sliced.transport? else { return None };
        unwrap_zep(udp.payload(), sighting)
    }
}

fn unwrap_zep<'a>(datagram: &'a [u8], sighting: &mut Sighting) -> Option<RawFrame<'a>> {
    let packet = zep::Packet::parse(datagram).ok()?;
    let (bytes, mut check) = packet.frame.split_at(fcs::strip(packet.frame).len());
    sighting.channel = Some(packet.channel);
    if let (zep::Mode::Lqi, &[rssi, _]) = (packet.mode, check) {
        sighting.rssi_dbm = Some(rssi.cast_signed().into());
        sighting.lqi = Some(packet.lqi);
        check = &[];
    }
    let fcs = if packet.fcs_is_good() { Fcs::Good } else { Fcs::Bad };
    Some(RawFrame { bytes, check, fcs, air_len: packet.frame.len(), snapped: false })
}

/// Parts the frame from its FCS. Some sniffers drop the FCS by capturing two bytes too few.
fn split(
    packet: &[u8],
    original_len: usize,
    header_len: usize,
    fcs_len: usize,
) -> Option<RawFrame<'_>> {
    let captured = packet.get(header_len..)?;
    let frame_len = (original_len.max(packet.len()) - header_len).saturating_sub(fcs_len);
    let (bytes, check) = captured.split_at(frame_len.min(captured.len()));
    let verdict = |good| if good { Fcs::Good } else { Fcs::Bad };
    let fcs = match check.len() {
        length if length < fcs_len || length == 0 => Fcs::Absent,
        fcs::LEN => verdict(fcs::is_good(captured)),
        _ => verdict(LONG_FCS.checksum(bytes).to_le_bytes() == check),
    };
    let air_len = frame_len + fcs_len.max(fcs::LEN);
    Some(RawFrame { bytes, check, fcs, air_len, snapped: bytes.len() < frame_len })
}
