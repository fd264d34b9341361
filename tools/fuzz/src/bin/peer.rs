//! What a paired peer can send: any offer, and then any bodies in authentic packets.

#![no_main]

use std::time::Duration;

use gaussip_crypto::{Availability, Config, DATA_HEADER_BYTES, Offer, Rng, Session, TAG_BYTES};
use gaussip_fuzz::{Listener, PAIRINGS, messages, route};
use gaussip_mac::Channel;
use gaussip_node::Medium;

const MEDIA: [Medium; 3] = [
    Medium::Network { recording: false },
    Medium::Network { recording: true },
    Medium::Radio { pinned: Some(Channel::LAST) },
];

/// A call id and the default settings. The input's first message changes them by exclusive or.
const USUAL_OFFER: [u8; 10] = [0, 0, 0, 0, 0, 64, 42, 0, 0, 0];

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let mut messages = messages(input);
    let Some((medium, changes)) = messages.next() else { return };
    let at = |bytes: &[u8], index| bytes.get(index).copied().unwrap_or(0);
    let length = changes.len().clamp(USUAL_OFFER.len(), Offer::new().capacity());
    let offer = (0..length).map(|index| at(&USUAL_OFFER, index) ^ at(changes, index)).collect();

    let mut listener = Listener::new(MEDIA[usize::from(medium) % MEDIA.len()]);
    let mut peer = Session::caller(Config::default(), &PAIRINGS.0, offer, &mut Rng::new([3; 32]));
    while let Some(request) = peer.request() {
        listener.hear_payload(&request).unwrap();
        let reply = listener.serve().unwrap();
        peer.handle_frame(listener.now, &PAIRINGS.0, &reply, Availability::Busy).unwrap();
        let done = peer.poll_job().unwrap().run();
        peer.handle_done(listener.now, done);
    }

    for (wait, body) in messages {
        // From nothing to 16 s, mostly short.
        listener.now += Duration::from_micros(u64::from(wait).pow(3));
        let mut packet = [&[0; DATA_HEADER_BYTES], body, &[0; TAG_BYTES]].concat();
        if peer.seal(listener.now, route(), &mut packet).is_ok() {
            let _ = listener.hear_payload(&packet);
        }
        listener.serve();
    }
});
