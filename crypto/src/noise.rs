//! `Noise_KKpsk0_25519_ChaChaPoly_BLAKE2s`, and all contact with the `noise-protocol` crate.
//!
//! That crate panics on a short message or out of turn, and a failed read spoils its state. Here
//! lengths are checked first, each turn is a type, and a read consumes the state that it uses.

use blake2::{Blake2s256, Digest};
use noise_protocol::patterns::noise_kk_psk0;
use noise_protocol::{Cipher, DH, HandshakeState, Hash, U8Array};
use subtle::ConstantTimeEq;

use crate::packet::{decrypt, encrypt};
use crate::secret::Secret;
use crate::wire::{Frame, NOISE_BYTES, Offer, TAG_BYTES};
use crate::{Pairing, PublicKey, TrafficKey};

/// What a Noise message carries. An offer is the longest payload.
pub(crate) type Payload = Offer;

/// What a finished handshake leaves.
pub(crate) struct Keys {
    pub(crate) initiator: TrafficKey,
    pub(crate) responder: TrafficKey,
    /// The initiator's ephemeral key.
    pub(crate) ephemeral: PublicKey,
    /// The handshake hash, to which the next rekey is bound.
    pub(crate) hash: [u8; 32],
}

/// The inputs of one handshake. Using them consumes them, so an ephemeral key serves once.
pub(crate) struct Start {
    pub(crate) pairing: Pairing,
    pub(crate) prologue: heapless::Vec<u8, 48>,
    pub(crate) ephemeral: Secret,
    /// What this end's message will carry.
    pub(crate) payload: Payload,
}

impl Start {
    /// Writes the first message. This fails only if the peer's static key has low order.
    pub(crate) fn initiate(self) -> Option<(Initiator, Frame)> {
        let mut state = self.state(true);
        let message = write(&mut state, &self.payload)?;
        Some((Initiator { state, ephemeral: PublicKey(*message.first_chunk()?) }, message))
    }

    /// Reads the first message, and returns its payload, the second message and the keys.
    pub(crate) fn respond(self, message: &[u8]) -> Option<(Payload, Frame, Keys)> {
        let mut state = self.state(false);
        let received = read(&mut state, message)?;
        let reply = write(&mut state, &self.payload)?;
        Some((received, reply, split(&state, PublicKey(*message.first_chunk()?))))
    }

    fn state(&self, is_initiator: bool) -> State {
        let mut state = State::new(
            noise_kk_psk0(),
            is_initiator,
            &self.prologue,
            Some(Clone::clone(&self.pairing.private)),
            Some(Clone::clone(&self.ephemeral)),
            Some(self.pairing.peer.0),
            None,
        );
        state.push_psk(&self.pairing.psk.0);
        state
    }
}

/// An initiator that waits for the second message. It only reads from now on, so a clone is safe.
#[derive(Clone)]
pub(crate) struct Initiator {
    state: State,
    ephemeral: PublicKey,
}

impl Initiator {
    /// Reads the second message, and returns its payload and the keys.
    pub(crate) fn finish(mut self, message: &[u8]) -> Option<(Payload, Keys)> {
        Some((read(&mut self.state, message)?, split(&self.state, self.ephemeral)))
    }
}

/// X25519, or `None` for a point of low order, which gives zero whatever the private key is.
pub(crate) fn diffie_hellman(private: &Secret, public: &PublicKey) -> Option<Secret> {
    let shared = Secret(x25519_dalek::x25519(private.0, public.0));
    bool::from(shared.0.ct_ne(&[0; 32])).then_some(shared)
}

type State = HandshakeState<X25519, ChaChaPoly, Blake2s>;

fn write(state: &mut State, payload: &[u8]) -> Option<Frame> {
    let mut message = Frame::new();
    message.resize_default(NOISE_BYTES + payload.len()).ok()?;
    state.write_message(payload, &mut message).ok()?;
    Some(message)
}

fn read(state: &mut State, message: &[u8]) -> Option<Payload> {
    let mut payload = Payload::new();
    payload.resize_default(message.len().checked_sub(NOISE_BYTES)?).ok()?;
    state.read_message(message, &mut payload).ok()?;
    Some(payload)
}

fn split(state: &State, ephemeral: PublicKey) -> Keys {
    let (initiator, responder) = state.get_ciphers();
    Keys {
        initiator: TrafficKey(initiator.extract().0),
        responder: TrafficKey(responder.extract().0),
        ephemeral,
        hash: U8Array::from_slice(state.get_hash()),
    }
}

impl U8Array for Secret {
    fn new() -> Self {
        Self::default()
    }

    fn new_with(byte: u8) -> Self {
        Self([byte; 32])
    }

    fn from_slice(bytes: &[u8]) -> Self {
        Self(U8Array::from_slice(bytes))
    }

    fn len() -> usize {
        32
    }

    fn as_slice(&self) -> &[u8] {
        &self.0
    }

    fn as_mut(&mut self) -> &mut [u8] {
        &mut self.0
    }
}

enum X25519 {}

impl DH for X25519 {
    type Key = Secret;
    type Pubkey = [u8; 32];
    type Output = Secret;

    fn name() -> &'static str {
        "25519"
    }

    fn genkey() -> Secret {
        unreachable!("`Start` always supplies the ephemeral key")
    }

    fn pubkey(private: &Secret) -> [u8; 32] {
        PublicKey::of(private).0
    }

    fn dh(private: &Secret, public: &[u8; 32]) -> Result<Secret, ()> {
        diffie_hellman(private, &PublicKey(*public)).ok_or(())
    }
}

enum ChaChaPoly {}

impl Cipher for ChaChaPoly {
    type Key = Secret;

    fn name() -> &'static str {
        "ChaChaPoly"
    }

    fn encrypt(key: &Secret, nonce: u64, associated: &[u8], plaintext: &[u8], out: &mut [u8]) {
        out[..plaintext.len()].copy_from_slice(plaintext);
        Self::encrypt_in_place(key, nonce, associated, out, plaintext.len());
    }

    fn encrypt_in_place(
        key: &Secret,
        nonce: u64,
        associated: &[u8],
        buffer: &mut [u8],
        length: usize,
    ) -> usize {
        let (text, tag) = buffer[..length + TAG_BYTES].split_at_mut(length);
        tag.copy_from_slice(&encrypt(key, nonce, associated, text));
        length + TAG_BYTES
    }

    fn decrypt(
        key: &Secret,
        nonce: u64,
        associated: &[u8],
        ciphertext: &[u8],
        out: &mut [u8],
    ) -> Result<(), ()> {
        let (text, tag) = ciphertext.split_last_chunk().ok_or(())?;
        out.copy_from_slice(text);
        decrypt(key, nonce, associated, out, tag).then_some(()).ok_or(())
    }

    fn decrypt_in_place(
        key: &Secret,
        nonce: u64,
        associated: &[u8],
        buffer: &mut [u8],
        length: usize,
    ) -> Result<usize, ()> {
        let (text, tag) = buffer[..length].split_last_chunk_mut().ok_or(())?;
        decrypt(key, nonce, associated, text, tag).then_some(text.len()).ok_or(())
    }
}

#[derive(Default)]
struct Blake2s(Blake2s256);

impl Hash for Blake2s {
    type Block = [u8; 64];
    type Output = Secret;

    fn name() -> &'static str {
        "BLAKE2s"
    }

    fn input(&mut self, bytes: &[u8]) {
        self.0.update(bytes);
    }

    fn result(&mut self) -> Secret {
        Secret(self.0.finalize_reset().into())
    }
}

#[cfg(test)]
mod tests {
    use std::vec::Vec;

    use super::*;
    use crate::vectors::{self, bytes};

    #[test]
    fn matches_the_cacophony_vector() {
        let Some(file) = vectors::load("cacophony-25519-chachapoly-blake2s.json") else { return };
        let name = "Noise_KKpsk0_25519_ChaChaPoly_BLAKE2s";
        let vectors = file["vectors"].as_array().unwrap();
        let vector = vectors.iter().find(|vector| vector["protocol_name"] == name).unwrap();
        let field = |index: usize, name: &str| bytes(&vector["messages"][index][name]);
        let start = |side: &str, payload: Vec<u8>| {
            let get = |name: &str| &vector[std::format!("{side}_{name}")];
            let secret = |value| Secret(bytes(value).try_into().unwrap());
            let private = secret(get("static"));
            let pairing = Pairing {
                public: PublicKey::of(&private),
                private,
                peer: PublicKey(secret(get("remote_static")).0),
                psk: secret(&get("psks")[0]),
                gate: Secret::default(),
            };
            Start {
                pairing,
                prologue: bytes(get("prologue")).into_iter().collect(),
                ephemeral: secret(get("ephemeral")),
                payload: payload.into_iter().collect(),
            }
        };

        let (initiator, first) = start("init", field(0, "payload")).initiate().unwrap();
        assert_eq!(first[..], field(0, "ciphertext"));
        let (offer, second, keys) = start("resp", field(1, "payload")).respond(&first).unwrap();
        assert_eq!(offer[..], field(0, "payload"));
        assert_eq!(second[..], field(1, "ciphertext"));
        let (answer, same_keys) = initiator.finish(&second).unwrap();
        assert_eq!(answer[..], field(1, "payload"));

        for keys in [keys, same_keys] {
            assert_eq!(keys.hash[..], bytes(&vector["handshake_hash"]));
            for index in 2..vector["messages"].as_array().unwrap().len() {
                let key = [&keys.initiator, &keys.responder][index % 2];
                let mut text = field(index, "payload");
                let tag = encrypt(&key.0, index as u64 / 2 - 1, &[], &mut text);
                assert_eq!([&text[..], &tag].concat(), field(index, "ciphertext"));
            }
        }
    }

    #[test]
    fn a_key_of_low_order_gives_no_secret() {
        for first_byte in [0, 1] {
            let point = PublicKey(core::array::from_fn(|i| if i == 0 { first_byte } else { 0 }));
            assert!(diffie_hellman(&Secret([9; 32]), &point).is_none());
        }
    }
}
