//! The radio commands, as real processes on one simulated air.

use super::*;
use crate::support::press_ctrl_c;

const RADIO: &str = "--radio sim:air.sock";

fn start<'a>(scratch: &'a Scratch, arguments: &str) -> Running<'a> {
    Running::start(scratch, scratch.command(&format!("{arguments} {RADIO}")))
}

fn air<'a>(scratch: &'a Scratch, arguments: &str) -> Running<'a> {
    let air = Running::start(scratch, scratch.command(&format!("air air.sock {arguments}")));
    air.wait_for("Join with");
    air
}

#[test]
fn two_machines_pair_by_code_and_ping_through_loss() {
    let scratch = Scratch::new();
    let _air = air(&scratch, "--loss 30");
    let mut host = start(&scratch, "pair --listen --home bob --name alice");
    host.wait_for("--code");
    let code = String::from_utf8(host.stdout()).unwrap();
    start(&scratch, &format!("pair --code {code} --home alice --name bob")).exits_with(0);
    host.exits_with(0);

    let listener = start(&scratch, "listen --home bob --input none --output none");
    listener.wait_for("Listening on the simulated air");
    let mut ping = start(&scratch, "ping bob --home alice --duration 2 --json");
    let figures = ping.summary();
    let share = figures["lost"].as_f64().unwrap() / 200.0;
    assert!((0.15..0.45).contains(&share), "{figures}");
}

#[test]
fn a_call_is_heard_whole_and_a_sniffer_sees_it() {
    let scratch = paired();
    let spoken = write_sound(&scratch, "in.wav", 1.0);
    let _air = air(&scratch, "");
    let mut sniffer = start(&scratch, "sniff --channel 17 -o -");
    sniffer.wait_for("Capturing");
    let mut listener = start(&scratch, "listen --home bob --output out.wav --once --channel 17");
    listener.wait_for("Listening");
    start(&scratch, "call bob --home alice --input in.wav --channel 17").exits_with(0);
    listener.exits_with(0);
    assert_heard(&scratch, "out.wav", &spoken);

    press_ctrl_c(&sniffer.child);
    sniffer.exits_with(0);
    fs::write(scratch.path("air.pcapng"), sniffer.stdout()).unwrap();
    let frames =
        crate::support::tshark(&scratch, "air.pcapng", &["wpan.fcs_ok", "wpan-tap.ch_num"]);
    assert!(frames.len() > 200 && frames.iter().all(|frame| frame == "1\t17"), "{frames:?}");
}

#[test]
fn a_scan_finds_the_wifi() {
    let scratch = Scratch::new();
    let mut air = air(&scratch, "--wifi 90 --wifi-channel 13");
    let survey = start(&scratch, "scan --duration 1 --json").summary();
    let channels = survey["channels"].as_array().unwrap().iter();
    let busy: Vec<_> = channels.filter(|c| c["busy"] != 0).map(|c| c["channel"].clone()).collect();
    assert_eq!(busy, [13, 14, 15, 16]);

    press_ctrl_c(&air.child);
    air.exits_with(0);
    assert!(!scratch.path("air.sock").exists());
}

#[test]
fn a_radio_that_is_not_there_is_named() {
    let scratch = paired();
    scratch.fails("scan --radio usb", 2, "spi:DEVICE or sim:SOCKET");
    scratch.fails("scan --radio sim:none.sock", 1, "start `gaussip air none.sock`");
    scratch.fails("pair --code 1234-5678", 2, "give the peer's address, or a --radio");
    if cfg!(target_os = "linux") {
        scratch.write_wav("plain", 8_000, &[0]);
        scratch.fails("sniff --radio spi:absent -o a.pcapng", 1, "cannot open the radio at absent");
        scratch.fails("call bob --home alice --radio spi:plain", 1, "as an SPI device");
    }
}
