//! Captures and key logs.

#![no_main]

use gaussip_inspect::capture::{self, ReadError};
use gaussip_inspect::keylog::KeyLog;
use gaussip_node::Settings;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let _ = KeyLog::read(input);
    let _ = capture::read(input, |record| {
        let _ = record.settings().map(|text| text.parse().and_then(Settings::plan));
        Ok::<(), ReadError>(())
    });
});
