//! IEEE 802.15.4 frames, time slots, and what a radio must provide.
//!
//! [`Frame`] is a view of any frame's bytes, a stranger's included. [`DataHeader`] is the one
//! header that this link sends. [`Radio`] is the hardware below, and [`zep`] carries frames over UDP.
//!
//! A call keeps to a [`SlotPlan`], which the follower times with a [`PeerClock`]. [`search`] finds a
//! channel, [`agility`] leaves a bad one, and a [`Station`] has a radio act at the right times.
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
pub mod agility;
mod channel;
mod clock;
pub mod fcs;
mod frame;
mod header;
mod radio;
pub mod search;
mod slots;
mod station;
pub mod timing;
pub mod zep;

pub use address::{Address, PAN_ID, PanId, ShortAddress};
pub use channel::{Channel, ChannelError};
pub use clock::PeerClock;
pub use frame::{Frame, FrameBuffer, FrameError, FrameType, MAX_FRAME_LEN};
pub use header::DataHeader;
pub use radio::{Radio, RadioEvent, Reception};
pub use slots::{SlotError, SlotPlan, TICK};
pub use station::{Action, Command, Station, StationCounters, Traffic, TrafficKind};
pub use timing::air_time;
