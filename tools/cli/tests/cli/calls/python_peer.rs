//! A caller in Python, written from `docs/protocol.md`, against the real listener.

use std::process::Command;

use serde_json::json;

use super::{Running, paired};

const SCRIPT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/peer.py");

#[test]
fn an_independent_peer_calls_opens_packets_rekeys_and_hangs_up() {
    let Some(python) = std::env::var_os("GAUSSIP_PYTHON") else {
        return eprintln!("skipped: GAUSSIP_PYTHON names no interpreter with noiseprotocol");
    };
    for (secrecy, flag) in [("sealed", ""), ("plaintext", "--plaintext")] {
        let scratch = paired();
        let (mut listener, address) =
            Running::listen(&scratch, &format!("--once --output heard.wav {flag}"));
        let mut command = Command::new(&python);
        command.arg(SCRIPT).arg(scratch.path("alice/peers.keys"));
        command.args([&address.port().to_string(), secrecy]);

        let expected = json!({
            "answer": [0, 1, 0],
            "settings": [0, 32, 42, 0, 0, 0],
            "pong_matches": true,
            "epochs_opened": 2,
            "payload_sizes": [40],
        });
        assert_eq!(Running::start(&scratch, command).summary(), expected);
        listener.exits_with(0);
    }
}
