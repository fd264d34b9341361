//! IEEE 802.15.4 frames, time slots, and what a radio must provide.
//!
//! [`Frame`] is a view of any frame's bytes, a stranger's included. [`DataHeader`] is the one
//! header that this link sends. [`Radio`] is the hardware below, and [`zep`] carries frames over UDP.
//!
//! ```
//! use gaussip_mac::{DataHeader, Frame, FrameBuffer, ShortAddress, fcs};
//!
//! let header = DataHeader { sequence: 7, destination: ShortAddress(2), source: ShortAddress(1) };
//! let mut bytes = FrameBuffer::from_slice(&header.emit())?;
//! bytes.extend_from_slice(b"hello")?;
//! fcs::append(&mut bytes)?;
//!
//! assert!(fcs::is_good(&bytes));
//! let frame = Frame::new_checked(fcs::strip(&bytes))?;
//! assert_eq!(DataHeader::parse(&frame), Some(header));
//! assert_eq!(frame.payload(), b"hello");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![no_std]
#![forbid(unsafe_code)]

mod address;
mod channel;
pub mod fcs;
mod frame;
mod header;
mod radio;
pub mod timing;
pub mod zep;

pub use address::{Address, PAN_ID, PanId, ShortAddress};
pub use channel::{Channel, ChannelError};
pub use frame::{Frame, FrameBuffer, FrameError, FrameType, MAX_FRAME_LEN, MIN_FRAME_LEN};
pub use header::DataHeader;
pub use radio::{Radio, RadioEvent, Reception};
pub use timing::air_time;
