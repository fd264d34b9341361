//! Captures, key logs, key stores, WAV headers, loss traces, and the values that people type.

#![no_main]

// These three are taken from the program's source, to spare building its sound libraries.
#[expect(dead_code, reason = "nothing is looked up")]
#[path = "../../../cli/src/link/address.rs"]
mod address;
#[path = "../../../cli/src/keys/format.rs"]
mod key_store;
#[path = "../../../cli/src/audio/wav_head.rs"]
mod wav_head;

use std::hint::black_box;
use std::sync::LazyLock;

use gaussip_crypto::Code;
use gaussip_fuzz::with_crc;
use gaussip_inspect::keylog::KeyLog;
use gaussip_inspect::list::{self, Row};
use gaussip_inspect::{Error, Event, Options, StreamChoice, inspect};
use gaussip_mac::Channel;
use gaussip_node::Settings;
use gaussip_sim::air::Loss;

/// With the sample's keys, a capture that grew from the sample is opened and played.
static OPTIONS: LazyLock<Options> = LazyLock::new(|| {
    let keys = KeyLog::read(&include_bytes!("../../../inspect/tests/sample/call.keys")[..]);
    Options { keys: Some(keys.unwrap()), ..Options::default() }
});

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let summary = inspect(input, &OPTIONS, |event| {
        if let Event::Packet(packet) = event {
            black_box(Row::new(packet).to_string());
        }
        Ok::<(), Error>(())
    });
    black_box(summary.map(|summary| summary.to_string()).ok());
    black_box(KeyLog::read(input).ok());

    let head = wav_head::Head::read(input).unwrap();
    assert!(head.is_open_ended || input.starts_with(&head.bytes));

    if let Ok(peers) = key_store::decode(&with_crc(input)) {
        let bytes = key_store::encode(&peers).unwrap();
        assert_eq!(key_store::encode(&key_store::decode(&bytes).unwrap()).unwrap(), bytes);
    }

    let Ok(text) = str::from_utf8(input) else { return };
    if let Ok(address) = text.parse::<address::Address>() {
        assert_eq!(address.to_string().parse(), Ok(address));
    }
    black_box(Loss::trace(text).map(|mut loss| loss.next_is_lost()).ok());
    black_box((text.parse().and_then(Settings::plan).ok(), list::parse_address(text).ok()));
    black_box((text.parse::<Code>().ok(), text.parse::<Channel>().ok()));
    black_box(text.parse::<StreamChoice>().ok());
});
