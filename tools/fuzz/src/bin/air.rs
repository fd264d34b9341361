//! What a stranger can send: datagrams and frames. A node must accept none and answer none.

#![no_main]

use gaussip_fuzz::{Listener, messages};
use gaussip_mac::{Frame, zep};
use gaussip_node::Medium;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let mut listener = Listener::new(Medium::Network { recording: false });
    for (_, message) in messages(input) {
        if let Ok(frame) = Frame::new_checked(message) {
            let addresses = (frame.source(), frame.source_pan(), frame.destination());
            std::hint::black_box((addresses, frame.sequence(), frame.frame_type()));
        }
        if let Ok(packet) = zep::Packet::parse(message) {
            let again = packet.emit().unwrap();
            assert_eq!(zep::Packet::parse(&again).unwrap().frame, packet.frame);
            assert!(listener.hear(packet.frame).is_err());
        }
        assert!(listener.hear(message).is_err() && listener.hear_payload(message).is_err());
        assert_eq!(listener.serve(), None);
    }
});
