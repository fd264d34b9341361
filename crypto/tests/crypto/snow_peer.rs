//! Handshakes against `snow`, an independent implementation of Noise.

use blake2::Blake2sMac;
use blake2::digest::consts::U16;
use blake2::digest::{KeyInit, Mac};
use chacha20poly1305::{AeadInOut, ChaCha20Poly1305};
use gaussip_crypto::*;
use snow::{Builder, HandshakeState};

use crate::support::*;

/// The fields of a pairing, in the order in which they are stored.
#[derive(serde::Deserialize)]
struct Peer {
    private: [u8; 32],
    public: [u8; 32],
    other: [u8; 32],
    psk: [u8; 32],
    gate: [u8; 32],
}

impl Peer {
    fn of(pairing: &Pairing) -> Self {
        postcard::from_bytes(&postcard::to_allocvec(pairing).unwrap()).unwrap()
    }

    fn sign(&self, request: &[u8], fields: &[&[u8]]) -> Vec<u8> {
        let content = fields.concat();
        let covered = [&self.public[..], &[request.len() as u8], request, &content].concat();
        let mac = Blake2sMac::<U16>::new(&self.gate.into()).chain_update(covered);
        [&content[..], &mac.finalize().into_bytes()].concat()
    }

    fn noise(&self, role: Role, binding: &[u8]) -> HandshakeState {
        let prologue = [b"gaussip\x01\x00", binding].concat();
        let builder = Builder::new("Noise_KKpsk0_25519_ChaChaPoly_BLAKE2s".parse().unwrap())
            .prologue(&prologue)
            .and_then(|builder| builder.local_private_key(&self.private))
            .and_then(|builder| builder.remote_public_key(&self.other))
            .and_then(|builder| builder.psk(0, &self.psk))
            .unwrap();
        if role == Role::Initiator { builder.build_initiator() } else { builder.build_responder() }
            .unwrap()
    }
}

fn write(noise: &mut HandshakeState, payload: &[u8]) -> Vec<u8> {
    let mut message = [0; 128];
    let length = noise.write_message(payload, &mut message).unwrap();
    message[..length].to_vec()
}

fn read(noise: &mut HandshakeState, message: &[u8]) -> Vec<u8> {
    let mut payload = [0; 128];
    let length = noise.read_message(message, &mut payload).unwrap();
    payload[..length].to_vec()
}

/// The packet of this counter on [`ROUTE`].
fn packet(key: [u8; 32], epoch: u8, counter: u8) -> Vec<u8> {
    let header = [0x20 | epoch, counter, 0];
    let associated = [&header[..], &[0x34, 0x12, 0x78, 0x56, 26]].concat();
    let nonce = [0, 0, 0, 0, counter, 0, 0, 0, 0, 0, 0, 0];
    let mut body = BODY.to_vec();
    let tag = ChaCha20Poly1305::new(&key.into())
        .encrypt_inout_detached(&nonce.into(), &associated, body.as_mut_slice().into())
        .unwrap();
    [&header[..], &body, &tag].concat()
}

#[test]
fn snow_calls_us() {
    let Link { caller, listener } = &mut Link::new(Config::default());
    let peer = Peer::of(&caller.pairing);
    let challenge = &listener.reply(&peer.sign(&[], &[&[0x10, 1, 0], &[7; 8]]))[3..11];
    let mut noise = peer.noise(Role::Initiator, challenge);
    let response =
        listener.reply(&peer.sign(&[], &[&[0x12], challenge, &write(&mut noise, OFFER)]));
    let payload = read(&mut noise, &response[1..response.len() - 16]);
    assert_eq!(&payload[1..], ANSWER);
    let (send, receive) = noise.dangerously_get_raw_split();
    assert_eq!(listener.open(&packet(send, payload[0], 5)), Ok(true));
    assert_eq!(listener.seal(), packet(receive, payload[0], 0));
}

#[test]
fn we_call_snow_and_rekey() {
    let mut link = Link::new(Config::default());
    let peer = Peer::of(&link.listener.pairing);
    let hello = link.caller.session.request().unwrap();
    let init = link.caller.reply(&peer.sign(&hello, &[&[0x11, 1, 0], &[7; 8]]));
    let mut noise = peer.noise(Role::Responder, &[7; 8]);
    assert_eq!(read(&mut noise, &init[9..init.len() - 16]), OFFER);
    link.caller.handle(&peer.sign(&init, &[&[0x13], &write(&mut noise, &[3])])).unwrap();

    link.wait(120.0);
    assert_eq!(link.caller.seal(), packet(noise.dangerously_get_raw_split().0, 3, 0));
    let request = link.caller.session.rekey_message().unwrap();
    assert_eq!(request[0], 3);
    let mut rekey = peer.noise(Role::Responder, noise.get_handshake_hash());
    assert_eq!(read(&mut rekey, &request[1..]), []);
    link.caller.hand_in_rekey(&[&[0x08 | 3], &write(&mut rekey, &[6])[..]].concat());
    let (receive, send) = rekey.dangerously_get_raw_split();
    assert_eq!(link.caller.seal(), packet(receive, 6, 0));
    assert_eq!(link.caller.open(&packet(send, 6, 0)), Ok(true));
}

#[test]
fn each_end_names_a_version_mismatch() {
    let Link { caller, listener } = &mut Link::new(Config::default());
    let newer_hello = Peer::of(&caller.pairing).sign(&[], &[&[0x10, 2, 9], &[7; 8]]);
    assert_eq!(listener.reply(&newer_hello)[..11], [0x11, 1, 1, 0, 0, 0, 0, 0, 0, 0, 0]);

    let hello = caller.session.request().unwrap();
    let refusal = Peer::of(&listener.pairing).sign(&hello, &[&[0x11, 2, 1], &[0; 8]]);
    assert_eq!(caller.handle(&refusal), Ok(None));
    assert!(matches!(caller.events[..], [Event::Refused(Refusal::Version(2))]));
}

#[test]
fn the_gate_key_alone_makes_no_session() {
    for wrong_psk in [true, false] {
        let Link { caller, listener } = &mut Link::new(Config::default());
        let mut peer = Peer::of(&caller.pairing);
        (if wrong_psk { &mut peer.psk } else { &mut peer.private })[1] ^= 1;
        let challenge = &listener.reply(&caller.session.request().unwrap())[3..11];
        let message = write(&mut peer.noise(Role::Initiator, challenge), OFFER);
        assert_eq!(listener.handle(&peer.sign(&[], &[&[0x12], challenge, &message])), Ok(None));
        assert!(listener.events.is_empty());
    }
}
