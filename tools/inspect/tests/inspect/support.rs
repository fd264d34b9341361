//! The sample call, and ways to alter and inspect it.

use std::path::Path;
use std::process::Command;

use gaussip_inspect::capture::{self, CaptureWriter, Direction, ReadError, Sighting};
use gaussip_inspect::keylog::KeyLog;
use gaussip_inspect::{Error, Event, Options, inspect};
use gaussip_mac::fcs;
use serde_json::Value;

pub(crate) const CAPTURE: &[u8] = include_bytes!("../sample/call.pcapng");
pub(crate) const KEYS: &str = include_str!("../sample/call.keys");
/// What `sample/make.sh` loses and speaks.
pub(crate) const LOST: u64 = 17;
pub(crate) const SAMPLES: usize = 24_000;

/// A frame with its FCS.
#[derive(Clone)]
pub(crate) struct Frame {
    pub(crate) sighting: Sighting,
    pub(crate) bytes: Vec<u8>,
}

impl Frame {
    /// The counter of a DATA packet that the listener received.
    pub(crate) fn heard_counter(&self) -> Option<u16> {
        let is_heard = self.sighting.direction == Some(Direction::Received);
        (is_heard && self.bytes[9] >= 0x20)
            .then(|| u16::from_le_bytes([self.bytes[10], self.bytes[11]]))
    }

    pub(crate) fn repair_fcs(&mut self) {
        let (covered, check) = self.bytes.split_last_chunk_mut().unwrap();
        *check = fcs::compute(covered);
    }
}

pub(crate) fn frames() -> Vec<Frame> {
    let mut frames = Vec::new();
    let file = capture::read(CAPTURE, |record| {
        let bytes = [record.frame.bytes, record.frame.check].concat();
        frames.push(Frame { sighting: record.sighting, bytes });
        Ok::<_, ReadError>(())
    });
    file.map(|_| frames).unwrap()
}

/// Where the listener received the packet with this counter.
pub(crate) fn find(frames: &[Frame], counter: u16) -> usize {
    frames.iter().position(|frame| frame.heard_counter() == Some(counter)).unwrap()
}

/// A capture of `frames`, which does not record the call's settings.
pub(crate) fn write(frames: &[Frame]) -> Vec<u8> {
    let mut writer = CaptureWriter::new(Vec::new()).unwrap();
    frames.iter().for_each(|frame| writer.write_frame(&frame.sighting, &frame.bytes).unwrap());
    writer.finish().unwrap()
}

pub(crate) struct Inspected {
    pub(crate) json: Value,
    pub(crate) text: String,
    pub(crate) audio: Vec<i16>,
}

impl Inspected {
    #[track_caller]
    pub(crate) fn says(&self, words: &str) {
        assert!(self.text.contains(words), "no \"{words}\" in:\n{}", self.text);
    }
}

pub(crate) fn options(keys: Option<&str>) -> Options {
    Options { keys: keys.map(|keys| KeyLog::read(keys.as_bytes()).unwrap()), ..Options::default() }
}

pub(crate) fn try_run(capture: &[u8], keys: Option<&str>) -> Result<Inspected, Error> {
    let mut audio = Vec::new();
    let summary = inspect(capture, &options(keys), |event| {
        if let Event::Sound(sound) = event {
            audio.extend(sound.samples);
        }
        Ok::<_, Error>(())
    })?;
    Ok(Inspected {
        json: serde_json::to_value(&summary).unwrap(),
        text: summary.to_string(),
        audio,
    })
}

#[track_caller]
pub(crate) fn run(capture: &[u8], keys: Option<&str>) -> Inspected {
    try_run(capture, keys).unwrap()
}

/// TShark's lines for a capture, with no personal plugins or settings. `arguments` are split at
/// spaces.
pub(crate) fn tshark(capture: &[u8], arguments: &str) -> Vec<String> {
    let home = tempfile::tempdir().unwrap();
    std::fs::write(home.path().join("capture"), capture).unwrap();
    let mut command = Command::new("tshark");
    command.current_dir(Path::new(env!("CARGO_MANIFEST_DIR"))).env("HOME", home.path());
    command.arg("-r").arg(home.path().join("capture")).args(arguments.split(' '));
    let output = command.output().expect("TShark is installed; `cargo xtask test` does that");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap().lines().map(String::from).collect()
}
