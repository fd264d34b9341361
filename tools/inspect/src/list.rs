//! The packet list and its filters.

use std::fmt;
use std::time::Duration;

use gaussip_mac::{Address, ShortAddress};
use serde::Serialize;

use crate::capture::{Direction, Fcs};
use crate::packet::{ControlText, Kind, Packet, Status};
use crate::text::{as_optional_text, excerpt};

/// Which packets to list. The default passes all.
#[derive(Clone, Debug, Default)]
pub struct Filter {
    /// Only those from or to this node.
    pub node: Option<Address>,
    /// Only those of these types, unless it is empty.
    pub kinds: Vec<Kind>,
    /// Only those from this time on, counted from the first frame.
    pub from: Option<Duration>,
    /// Only those up to this time.
    pub to: Option<Duration>,
    /// Only those that are damaged, refused, not opened, out of order, or follow a loss.
    pub problems: bool,
}

impl Filter {
    /// Whether `packet` meets every condition.
    pub fn passes(&self, packet: &Packet<'_>) -> bool {
        let ends = packet.frame.map(|frame| [frame.source(), frame.destination()]);
        (self.node.is_none() || ends.is_some_and(|ends| ends.contains(&self.node)))
            && (self.kinds.is_empty() || self.kinds.contains(&packet.kind))
            && self.from.is_none_or(|from| packet.time >= from)
            && self.to.is_none_or(|to| packet.time <= to)
            && (!self.problems || packet.is_problem())
    }
}

/// Reads an address as the inspector prints it: `0x1a2b`, or eight bytes with colons.
pub fn parse_address(text: &str) -> Result<Address, &'static str> {
    let digits = text.trim().to_ascii_lowercase();
    let digits = digits.trim_start_matches("0x").replace(':', "");
    match (digits.len(), u64::from_str_radix(&digits, 16)) {
        (..=4, Ok(short)) => Ok(Address::Short(ShortAddress(short as u16))),
        (16, Ok(extended)) => Ok(Address::Extended(extended)),
        _ => Err("give an address in hex, such as 0x1a2b or 00:12:4b:00:01:02:03:04"),
    }
}

/// One line of the list.
#[derive(Debug, Serialize)]
pub struct Row {
    number: u64,
    time_s: f64,
    #[serde(serialize_with = "as_optional_text")]
    source: Option<Address>,
    #[serde(serialize_with = "as_optional_text")]
    destination: Option<Address>,
    direction: Option<Direction>,
    #[serde(rename = "type")]
    kind: Kind,
    status: Status,
    fcs: Fcs,
    bytes: usize,
    channel: Option<u8>,
    rssi_dbm: Option<f32>,
    lqi: Option<u8>,
    stream: Option<usize>,
    epoch: Option<u8>,
    counter: Option<u16>,
    lost_before: u64,
    reordered: bool,
    delay_ms: Option<f64>,
    /// The control message, a refusal, or what a foreign frame is.
    info: Option<String>,
    comments: Vec<String>,
}

impl Row {
    /// The line above the rows.
    pub const HEADINGS: &str =
        " Number    Time s  From → To        Type      Bytes  Ch   dBm  Epoch:counter  Status";

    /// The row of `packet`.
    pub fn new(packet: &Packet<'_>) -> Self {
        let (record, header) = (packet.record, packet.data_header());
        Self {
            number: record.number,
            time_s: packet.time.as_secs_f64(),
            source: packet.frame.and_then(|frame| frame.source()),
            destination: packet.frame.and_then(|frame| frame.destination()),
            direction: record.sighting.direction,
            kind: packet.kind,
            status: packet.status,
            fcs: record.frame.fcs,
            bytes: record.frame.air_len,
            channel: record.sighting.channel,
            rssi_dbm: record.sighting.rssi_dbm,
            lqi: record.sighting.lqi,
            stream: packet.stream,
            epoch: header.map(|header| header.epoch.into()),
            counter: header.map(|header| header.counter),
            lost_before: packet.arrival.lost_before,
            reordered: packet.arrival.reordered,
            delay_ms: packet.arrival.delay.map(|delay| delay.as_secs_f64() * 1e3),
            info: info(packet),
            comments: record.comments.iter().copied().map(excerpt).collect(),
        }
    }
}

fn info(packet: &Packet<'_>) -> Option<String> {
    match (packet.header, packet.frame) {
        (Some(gaussip_crypto::Header::Challenge { refusal: Some(refusal), .. }), _) => {
            Some(format!("refused: {refusal}"))
        }
        (None, Some(frame)) if packet.kind == Kind::Foreign => {
            let pan = frame.destination_pan().or(frame.source_pan());
            let pan = pan.map(|pan| format!(" in PAN {pan}")).unwrap_or_default();
            Some(format!("{}{pan}", frame.frame_type()))
        }
        _ => packet.parsed_body().map(|body| ControlText(body.control).to_string()),
    }
}

/// "from → to", with a dash for an address that the frame lacks.
pub(crate) fn route(source: Option<Address>, destination: Option<Address>) -> String {
    format!("{} → {}", or_dash(source), or_dash(destination))
}

fn or_dash(value: Option<impl fmt::Display>) -> String {
    value.map_or("-".into(), |value| value.to_string())
}

impl fmt::Display for Row {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let place =
            self.epoch.zip(self.counter).map(|(epoch, counter)| format!("{epoch}:{counter}"));
        write!(
            f,
            "{:>7} {:>9.4}  {:<15}  {:<9} {:>5}  {:>2}  {:>4}  {:<13}  {}",
            self.number,
            self.time_s,
            route(self.source, self.destination),
            self.kind.name(),
            self.bytes,
            or_dash(self.channel),
            or_dash(self.rssi_dbm.map(|dbm| dbm.round() as i16)),
            or_dash(place),
            self.status.name(),
        )?;
        if self.lost_before > 0 {
            write!(f, ", after {} lost", self.lost_before)?;
        }
        if self.reordered {
            write!(f, ", out of order")?;
        }
        self.info.iter().try_for_each(|info| write!(f, "; {info}"))?;
        self.comments.iter().try_for_each(|comment| write!(f, "  # {comment}"))
    }
}
