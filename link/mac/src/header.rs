use crate::{Address, Frame, MAX_FRAME_LEN, PAN_ID, ShortAddress, fcs};

/// A version 0 data frame with two short addresses in one PAN, and no acknowledgement.
const CONTROL: u16 = 0x8841;

/// The header of every frame that this link sends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DataHeader {
    /// Counts frames for the benefit of sniffers. It is not authenticated.
    pub sequence: u8,
    /// The recipient.
    pub destination: ShortAddress,
    /// The sender.
    pub source: ShortAddress,
}

impl DataHeader {
    /// Bytes on the air.
    pub const LEN: usize = 9;
    /// The most that fits between this header and the FCS.
    pub const MAX_PAYLOAD_LEN: usize = MAX_FRAME_LEN - Self::LEN - fcs::LEN;

    /// The header of `frame`, unless it has another form or belongs to another network.
    pub fn parse(frame: &Frame<'_>) -> Option<Self> {
        if frame.control() != CONTROL || frame.destination_pan() != Some(PAN_ID) {
            return None;
        }
        match (frame.destination()?, frame.source()?) {
            (Address::Short(destination), Address::Short(source)) => {
                Some(Self { sequence: frame.sequence()?, destination, source })
            }
            _ => None,
        }
    }

    /// The first bytes of a frame.
    pub fn emit(&self) -> [u8; Self::LEN] {
        let mut bytes = [0; Self::LEN];
        bytes[..2].copy_from_slice(&CONTROL.to_le_bytes());
        bytes[2] = self.sequence;
        bytes[3..5].copy_from_slice(&PAN_ID.0.to_le_bytes());
        bytes[5..7].copy_from_slice(&self.destination.0.to_le_bytes());
        bytes[7..].copy_from_slice(&self.source.0.to_le_bytes());
        bytes
    }
}
