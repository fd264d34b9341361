use core::fmt;

use serde::{Deserialize, Serialize};

/// The network identifier in every frame that this link sends.
pub const PAN_ID: PanId = PanId(0x6750);

/// The identifier of a personal area network.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PanId(pub u16);

impl PanId {
    /// Addresses every network.
    pub const BROADCAST: Self = Self(0xFFFF);
}

impl fmt::Display for PanId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:#06x}", self.0)
    }
}

/// A node's 16-bit address within its network.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct ShortAddress(pub u16);

impl ShortAddress {
    /// Addresses every node.
    pub const BROADCAST: Self = Self(0xFFFF);
}

impl fmt::Display for ShortAddress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:#06x}", self.0)
    }
}

/// A source or destination of either length.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Address {
    /// An address within one network.
    Short(ShortAddress),
    /// An EUI-64.
    Extended(u64),
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Short(address) => address.fmt(f),
            Self::Extended(address) => {
                let [first, rest @ ..] = address.to_be_bytes();
                write!(f, "{first:02x}")?;
                rest.iter().try_for_each(|byte| write!(f, ":{byte:02x}"))
            }
        }
    }
}
