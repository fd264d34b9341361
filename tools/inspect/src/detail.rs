//! One packet, field by field, down to its weights.

use std::fmt;

use gaussip_crypto::{Header, Secrecy, TAG_BYTES};
use gaussip_mac::{Address, Frame};
use gaussip_node::wire::{BODY_HEADER_BYTES, Body};
use gaussip_proto::{Payload, Position, classic, frame};
use gaussip_rbf::Profile;
use serde::Serialize;

use crate::capture::Fcs;
use crate::list::Row;
use crate::packet::{ControlText, Packet};

const BYTES_A_LINE: usize = 16;
const WEIGHTS_A_LINE: usize = 12;
const KEY_BYTES: usize = 32;
const CHALLENGE_BYTES: usize = 8;
const POSITION_BYTES: usize = 2;

/// Looks for one packet, and then for its call's settings, which may come later.
pub struct Finder {
    number: u64,
    found: Option<Detail>,
    stream: Option<usize>,
    /// An audio payload that waits for the settings.
    payload: Option<Vec<u8>>,
}

/// A packet's annotated bytes, and the frames in its audio.
#[derive(Debug, Serialize)]
pub struct Detail {
    #[serde(flatten)]
    row: Row,
    fields: Vec<Field>,
    audio_frames: Vec<AudioFrame>,
}

#[derive(Debug, Serialize)]
struct Field {
    offset: usize,
    name: &'static str,
    value: String,
    #[serde(rename = "hex", with = "hex::serde")]
    bytes: Vec<u8>,
}

#[derive(Debug, Serialize)]
struct AudioFrame {
    /// 0 for the packet's own frame, else how many ticks earlier the copied one lies.
    age: u8,
    bytes: usize,
    description: String,
    weights: Vec<f32>,
}

impl Finder {
    /// Looks for the packet with this number.
    pub fn new(number: u64) -> Self {
        Self { number, found: None, stream: None, payload: None }
    }

    /// Takes the capture's next packet.
    pub fn handle(&mut self, packet: &Packet<'_>) {
        if packet.record.number == self.number {
            let fields = Annotator::fields_of(packet);
            self.found = Some(Detail { row: Row::new(packet), fields, audio_frames: Vec::new() });
            self.stream = packet.stream;
            self.payload = packet.parsed_body().map(|body| body.payload.to_vec());
        }
        if let Some((detail, settings)) = self.found.as_mut().zip(packet.settings)
            && let Some(payload) = self.payload.take_if(|_| packet.stream == self.stream)
            && let Ok(plan) = settings.plan()
            && plan.caller_speaks()
            && payload.len() == plan.format().payload_bytes()
        {
            detail.audio_frames = audio_frames(settings.profile, &payload);
        }
    }

    /// The packet, if the capture has it.
    pub fn finish(self) -> Option<Detail> {
        self.found
    }
}

fn audio_frames(profile: Profile, payload: &[u8]) -> Vec<AudioFrame> {
    if let Profile::Classic(_) = profile {
        let mut weights = vec![0.0; classic::part_weights(profile)];
        classic::unpack(payload, &mut weights);
        let description = "half of a classic frame".into();
        return vec![AudioFrame { age: 0, bytes: payload.len(), description, weights }];
    }
    let copies = Payload::parse(payload).into_iter().flat_map(Payload::copies);
    let unpack = |copy: gaussip_proto::FrameCopy<'_>| {
        let mut weights = vec![0.0; profile.weights()];
        let description = match frame::unpack(profile, copy.bytes, &mut weights) {
            Ok(summary) => format!(
                "level {:.0} dBFS, {} of {} weights coded",
                summary.level_dbfs,
                summary.coded_weights,
                weights.len()
            ),
            Err(error) => {
                weights.clear();
                error.to_string()
            }
        };
        AudioFrame { age: copy.age, bytes: copy.bytes.len(), description, weights }
    };
    copies.map(unpack).collect()
}

/// Cuts a frame into fields, from its front.
struct Annotator<'a> {
    rest: &'a [u8],
    offset: usize,
    fields: Vec<Field>,
}

impl<'a> Annotator<'a> {
    fn fields_of(packet: &Packet<'a>) -> Vec<Field> {
        let raw = packet.record.frame;
        let mut cut = Self { rest: raw.bytes, offset: 0, fields: Vec::new() };
        if let Some(frame) = packet.frame {
            cut.mac_header(&frame);
        }
        if let Some(header) = packet.header {
            cut.take(1, "type", type_text(packet, header));
            cut.message(packet, header);
        }
        cut.take_all_but(0, "payload", "");
        cut.rest = raw.check;
        cut.take_all_but(0, "FCS", if raw.fcs == Fcs::Good { "good" } else { "bad" });
        cut.fields
    }

    fn take(&mut self, length: usize, name: &'static str, value: impl ToString) {
        let (bytes, rest) = self.rest.split_at(length.min(self.rest.len()));
        if !bytes.is_empty() {
            let (offset, value) = (self.offset, value.to_string());
            self.fields.push(Field { offset, name, value, bytes: bytes.to_vec() });
        }
        self.rest = rest;
        self.offset += bytes.len();
    }

    fn take_all_but(&mut self, kept: usize, name: &'static str, value: impl ToString) {
        self.take(self.rest.len().saturating_sub(kept), name, value);
    }

    fn mac_header(&mut self, frame: &Frame<'_>) {
        let address_len = |address| if let Address::Short(_) = address { 2 } else { 8 };
        let control = format!("{}, version {}", frame.frame_type(), frame.version());
        self.take(2, "frame control", control);
        frame.sequence().inspect(|number| self.take(1, "sequence number", number));
        frame.destination_pan().inspect(|pan| self.take(2, "destination PAN", pan));
        frame.destination().inspect(|&to| self.take(address_len(to), "destination", to));
        let after_pan = frame.payload().len() + frame.source().map_or(0, address_len);
        frame.source_pan().inspect(|pan| self.take_all_but(after_pan, "source PAN", pan));
        frame.source().inspect(|&from| self.take(address_len(from), "source", from));
    }

    fn message(&mut self, packet: &Packet<'a>, header: Header) {
        match header {
            Header::Hello { version, secrecy } => {
                self.take(1, "version", version);
                self.take(1, "mode", secrecy.map_or("unknown", mode_text));
                self.take(CHALLENGE_BYTES, "random", "");
            }
            Header::Challenge { refusal, .. } => {
                self.take(1, "version", self.rest[0]);
                self.take(1, "verdict", refusal.map_or("go on".into(), |why| why.to_string()));
                self.take(CHALLENGE_BYTES, "challenge", "");
            }
            Header::Init { .. } => {
                self.take(CHALLENGE_BYTES, "challenge", "");
                self.noise_message("offer");
            }
            Header::Response => self.noise_message("answer"),
            Header::Pairing => return,
            Header::Data(header) => {
                self.take(2, "counter", header.counter);
                self.body(packet);
                return self.take(TAG_BYTES, "tag", packet.status.name());
            }
        }
        self.take(TAG_BYTES, "MAC", "");
    }

    fn noise_message(&mut self, payload: &'static str) {
        self.take(KEY_BYTES, "ephemeral key", "");
        self.take_all_but(2 * TAG_BYTES, payload, "sealed");
        self.take(TAG_BYTES, "tag", "");
    }

    /// Shows an opened body in place of its ciphertext.
    fn body(&mut self, packet: &Packet<'a>) {
        let Some((bytes, body)) = packet.body.zip(packet.parsed_body()) else {
            return self.take_all_but(TAG_BYTES, "body", "not opened");
        };
        let tag = &std::mem::replace(&mut self.rest, bytes)[bytes.len()..];
        let Body { tick, part, control, payload } = body;
        let position = format!("tick {}, part {part}", tick.widen(Position(0)).0);
        self.take(POSITION_BYTES, "position", position);
        self.take(BODY_HEADER_BYTES - POSITION_BYTES, "control", ControlText(control));
        self.take(payload.len(), "audio", format_args!("{} bytes", payload.len()));
        self.rest = tag;
    }
}

fn type_text(packet: &Packet<'_>, header: Header) -> String {
    match header {
        Header::Data(data) => format!("DATA, {}, epoch {}", mode_text(data.secrecy), data.epoch),
        _ => packet.kind.name().into(),
    }
}

fn mode_text(secrecy: Secrecy) -> &'static str {
    match secrecy {
        Secrecy::Sealed => "sealed",
        Secrecy::Plaintext => "plaintext",
    }
}

impl fmt::Display for Detail {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}\n{}\n", Row::HEADINGS, self.row)?;
        for Field { offset, name, value, bytes } in &self.fields {
            let mut note =
                if value.is_empty() { (*name).into() } else { format!("{name}: {value}") };
            for (line, offset) in bytes.chunks(BYTES_A_LINE).zip((*offset..).step_by(BYTES_A_LINE))
            {
                let hex: String = line.iter().map(|byte| format!("{byte:02x} ")).collect();
                let text = format!("{hex:<0$} {1}", 3 * BYTES_A_LINE, std::mem::take(&mut note));
                writeln!(f, "  {offset:04x}  {}", text.trim_end())?;
            }
        }
        for AudioFrame { age, bytes, description, weights } in &self.audio_frames {
            match age {
                0 => write!(f, "\nThis tick's frame")?,
                _ => write!(f, "\nCopy of the frame {} ms earlier", 10 * u32::from(*age))?,
            }
            writeln!(f, ": {bytes} bytes, {description}")?;
            for (line, index) in weights.chunks(WEIGHTS_A_LINE).zip((0..).step_by(WEIGHTS_A_LINE)) {
                write!(f, "  {index:>4}:")?;
                line.iter().try_for_each(|weight| write!(f, " {weight:>7.1}"))?;
                writeln!(f)?;
            }
        }
        Ok(())
    }
}
