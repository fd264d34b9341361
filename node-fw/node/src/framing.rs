//! The 802.15.4 frame around every payload.

use gaussip_crypto::{DATA_HEADER_BYTES, Route, TAG_BYTES};
use gaussip_mac::{Channel, DataHeader, Frame, FrameBuffer, ShortAddress, fcs};

use crate::Dropped;
use crate::wire::BODY_HEADER_BYTES;

/// The length, FCS included, of a frame whose packet holds `payload_bytes` of audio.
pub(crate) const fn packet_frame_len(payload_bytes: usize) -> usize {
    DataHeader::LEN + DATA_HEADER_BYTES + BODY_HEADER_BYTES + payload_bytes + TAG_BYTES + fcs::LEN
}

/// Numbers outgoing frames and gives them their header and FCS.
#[derive(Debug, Default)]
pub(crate) struct Framer {
    sequence: u8,
}

impl Framer {
    pub(crate) fn frame(&mut self, route: Route, payload: &[u8]) -> FrameBuffer {
        self.sequence = self.sequence.wrapping_add(1);
        let header = DataHeader {
            sequence: self.sequence,
            destination: ShortAddress(route.destination),
            source: ShortAddress(route.source),
        };
        let mut frame = FrameBuffer::new();
        let fits = frame.extend_from_slice(&header.emit()).is_ok()
            && frame.extend_from_slice(payload).is_ok()
            && fcs::append(&mut frame).is_ok();
        assert!(fits, "the layers above keep their payloads within a frame");
        frame
    }
}

/// The route and payload of a frame, FCS included, that was heard on `channel`.
pub(crate) fn unframe(frame: &[u8], channel: Channel) -> Result<(Route, &[u8]), Dropped> {
    if !fcs::is_good(frame) {
        return Err(Dropped::BadFcs);
    }
    let frame = Frame::new_checked(fcs::strip(frame)).map_err(|_| Dropped::Foreign)?;
    let DataHeader { destination, source, .. } =
        DataHeader::parse(&frame).ok_or(Dropped::Foreign)?;
    let route = Route { source: source.0, destination: destination.0, channel: channel.number() };
    Ok((route, frame.payload()))
}
