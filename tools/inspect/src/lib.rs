//! Reads, writes, explains and replays captures of gaussip calls.
//!
//! [`capture::CaptureWriter`] and [`keylog::KeyLogWriter`] record a call. [`inspect`] goes through
//! a capture once and returns its [`Summary`]. On the way it passes on each [`Event`], from which
//! [`list`], [`detail`] and [`Report`] make the other views.
//!
//! ```
//! use gaussip_inspect::capture::{CaptureWriter, Sighting};
//! use gaussip_inspect::{Error, Event, Options, inspect, list::Row};
//!
//! let mut writer = CaptureWriter::new(Vec::new())?;
//! writer.write_frame(&Sighting::default(), &[0x02, 0x00, 0x6A, 0xE4, 0x79])?;
//! let capture = writer.finish()?;
//!
//! let summary = inspect(capture.as_slice(), &Options::default(), |event| {
//!     if let Event::Packet(packet) = event {
//!         assert!(Row::new(packet).to_string().ends_with("ok; ack"));
//!     }
//!     Ok::<(), Error>(())
//! })?;
//! assert!(summary.to_string().contains("1 foreign frame"));
//! # Ok::<(), Error>(())
//! ```

mod analysis;
pub mod capture;
pub mod detail;
pub mod keylog;
pub mod list;
mod packet;
pub mod page;
mod replay;
mod report;
mod summary;
pub mod text;

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;

use gaussip_node::SettingsError;

use crate::analysis::Analyser;
use crate::keylog::KeyLog;
pub use crate::packet::{Kind, Packet};
use crate::replay::Replay;
pub use crate::replay::{Sound, StreamChoice};
pub use crate::report::Report;
pub use crate::summary::Summary;

/// The Wireshark dissector, in Lua.
pub const DISSECTOR: &str = include_str!("../assets/gaussip.lua");

/// How to inspect a capture.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Opens the packets.
    pub keys: Option<KeyLog>,
    /// The stream to play and trace; by default the first that the capturing node received.
    pub stream: Option<StreamChoice>,
    /// Plays with this delay in place of the call's.
    pub delay_ms: Option<u8>,
    /// Plays nothing, which is quicker when only packets are wanted.
    pub packets_only: bool,
}

/// What an inspection passes on, in the order of the capture.
pub enum Event<'a> {
    /// The next frame.
    Packet(&'a Packet<'a>),
    /// The next piece of what the listener heard. It trails the packets by about a second.
    Sound(Sound<'a>),
}

/// Why an inspection gave no result.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The capture gave no frames.
    #[error(transparent)]
    Capture(#[from] capture::ReadError),
    /// The key log gave no keys.
    #[error(transparent)]
    KeyLog(#[from] keylog::ReadError),
    /// A file could not be opened or written.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// The call cannot be played with the delay asked for.
    #[error(transparent)]
    Delay(#[from] SettingsError),
    /// The stream asked for is not among this many.
    #[error("{}", no_such_stream(*.0))]
    NoSuchStream(usize),
    /// Nothing could be played, for this reason.
    #[error("there is no audio to write: {0}")]
    NoAudio(&'static str),
    /// The capture is past the page's limit.
    #[error(
        "a page holds {} frames, or their hours of sound; split the capture with editcap -c",
        report::MAX_PACKETS
    )]
    TooLongForPage,
}

fn no_such_stream(streams: usize) -> String {
    match streams {
        0 => {
            "the capture holds no gaussip audio packets; inspect it alone to see what it has".into()
        }
        _ => format!("the capture has no such stream; choose from 1 to {streams}"),
    }
}

/// Reads `capture` to its end, or until `watch` fails.
pub fn inspect<E: From<Error> + From<capture::ReadError>>(
    capture: impl Read,
    options: &Options,
    mut watch: impl FnMut(Event<'_>) -> Result<(), E>,
) -> Result<Summary, E> {
    let mut analyser = Analyser::new(options.keys.as_ref());
    let mut replay = Replay::new(options.stream, options.delay_ms);
    let file = capture::read(capture, |record| {
        let packet = analyser.handle(&record);
        watch(Event::Packet(&packet))?;
        match options.packets_only {
            true => Ok(()),
            false => replay.handle(&packet, &mut |sound| watch(Event::Sound(sound))),
        }
    })?;
    let playback = replay.finish(&mut |sound| watch(Event::Sound(sound)))?;
    Ok(analyser.finish(file).conclude(options.stream, playback)?)
}

/// Writes the report page of a capture that `keylog` opens.
pub fn write_report(capture: &Path, keylog: &Path, mut page: impl Write) -> Result<(), Error> {
    let options = Options { keys: Some(KeyLog::read(File::open(keylog)?)?), ..Options::default() };
    let mut report = Report::default();
    let summary = inspect(File::open(capture)?, &options, |event| report.handle(&event))?;
    let name = capture.file_name().unwrap_or_default().to_string_lossy();
    Ok(page.write_all(report.render(&name, &summary).as_bytes())?)
}
