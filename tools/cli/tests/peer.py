"""A caller that follows docs/protocol.md, on the `noiseprotocol` package.

Usage: peer.py KEY_STORE PORT sealed|plaintext

It calls the store's first peer on loopback, opens its packets, rekeys and hangs up. Then it prints
what it learned, as JSON. Its audio payloads are zeros.
"""

import hashlib
import hmac
import json
import os
import socket
import struct
import sys
import time
import zlib
from dataclasses import dataclass, field
from pathlib import Path

from noise.connection import Keypair, NoiseConnection  # type: ignore[import-untyped]

VERSION, PAN, CHANNEL, TICK_S, MAC_BYTES = 1, 0x6750, 26, 0.01, 16
HELLO, CHALLENGE, INIT, RESPONSE, DATA = 0x10, 0x11, 0x12, 0x13, 0x20
SETTINGS, REKEY, HANG_UP, PING, PONG = 2, 3, 4, 7, 8
KBIT_S = 32
OWN_SETTINGS = bytes([0, KBIT_S, 42, 0, 0, 0])
PING_STAMP = b"\x34\x12"
PATIENCE_S = 60


class Pairing:
    """The first pairing of a key store, whose texts are under 128 bytes."""

    def __init__(self, store: bytes) -> None:
        assert store.startswith(b"gaussip keys\x01")
        assert zlib.crc32(store[:-4]) == int.from_bytes(store[-4:], "little")
        rest = store[14:]
        rest = rest[1 + rest[0] :]
        rest = rest[2 + rest[1] :] if rest[0] else rest[1:]
        self.private, self.public, self.peer, self.psk, self.gate = struct.unpack_from(
            "32s" * 5, rest
        )
        low, high = (int.from_bytes(key[1:3], "little") for key in sorted([self.public, self.peer]))
        first = low % 65534
        second = (first + 1 + high % 65533) % 65534
        self.here, self.there = (first, second) if self.public < self.peer else (second, first)

    def mac(self, sender: bytes, request: bytes, content: bytes) -> bytes:
        covered = sender + bytes([len(request)]) + request + content
        return hashlib.blake2s(covered, key=self.gate, digest_size=MAC_BYTES).digest()


def fcs(data: bytes) -> bytes:
    crc = 0
    for byte in data:
        crc ^= byte
        for _ in range(8):
            crc = crc >> 1 ^ (0x8408 if crc & 1 else 0)
    return crc.to_bytes(2, "little")


class Link:
    """Messages in 802.15.4 frames in ZEP datagrams."""

    def __init__(self, pairing: Pairing, port: int) -> None:
        self.pairing = pairing
        self.socket = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
        self.socket.connect(("127.0.0.1", port))
        self.socket.setblocking(False)
        self.deadline = time.monotonic() + PATIENCE_S

    def send(self, message: bytes) -> None:
        frame = struct.pack("<HBHHH", 0x8841, 0, PAN, self.pairing.there, self.pairing.here)
        frame += message + fcs(frame + message)
        zep = b"EX" + bytes([2, 1, CHANNEL, 0, 0, 1]) + bytes(23) + bytes([len(frame)])
        self.socket.send(zep + frame)

    def receive(self) -> list[bytes]:
        """Waits for one tick, and returns the messages that have come."""
        assert time.monotonic() < self.deadline, "the listener did not do its part"
        time.sleep(TICK_S)
        messages = []
        try:
            while True:
                frame = self.socket.recv(256)[32:]
                assert frame[-2:] == fcs(frame[:-2])
                assert frame[3:9] == struct.pack("<HHH", PAN, self.pairing.here, self.pairing.there)
                messages.append(frame[9:-2])
        except BlockingIOError:
            return messages

    def ask(self, content: bytes, reply_type: int) -> bytes:
        """Repeats a handshake message, and returns what lies between its reply's type and MAC."""
        request = content + self.pairing.mac(self.pairing.public, b"", content)
        while True:
            self.send(request)
            for reply in [reply for _ in range(5) for reply in self.receive()]:
                if reply[0] == reply_type:
                    mac = self.pairing.mac(self.pairing.peer, request, reply[:-MAC_BYTES])
                    assert hmac.compare_digest(mac, reply[-MAC_BYTES:])
                    return reply[1:-MAC_BYTES]


@dataclass
class Reassembler:
    generation: int = 0
    pieces: dict[int, bytes] = field(default_factory=dict)

    def add(self, fragment: bytes) -> None:
        if fragment[0] >> 5 != self.generation:
            self.generation, self.pieces = fragment[0] >> 5, {}
        self.pieces[fragment[0] & 31] = fragment[1:]

    def message(self) -> bytes | None:
        framed = b""
        while piece := self.pieces.get(len(framed) // 3):
            framed += piece
        return framed[1 : 1 + framed[0]] if framed and len(framed) > framed[0] else None


class Call:
    def __init__(self, link: Link, secrecy: int) -> None:
        self.link, self.secrecy = link, secrecy
        self.epochs: dict[int, NoiseConnection] = {}
        self.epoch = self.counter = self.tick = 0
        self.opened: dict[int, int] = {}
        self.payload_sizes: set[int] = set()
        self.latest: dict[int, bytes] = {}
        self.fragments = {SETTINGS: Reassembler(), REKEY: Reassembler()}

    def start_noise(self, binding: bytes) -> NoiseConnection:
        noise = NoiseConnection.from_name(b"Noise_KKpsk0_25519_ChaChaPoly_BLAKE2s")
        noise.set_as_initiator()
        noise.set_keypair_from_private_bytes(Keypair.STATIC, self.link.pairing.private)
        noise.set_keypair_from_public_bytes(Keypair.REMOTE_STATIC, self.link.pairing.peer)
        noise.set_psks(self.link.pairing.psk)
        noise.set_prologue(b"gaussip" + bytes([VERSION, self.secrecy]) + binding)
        noise.start_handshake()
        return noise

    def finish_noise(self, noise: NoiseConnection, message: bytes) -> bytes:
        """Moves to the new epoch, and returns what follows its id."""
        payload = bytes(noise.read_message(message))
        self.epoch, self.counter = payload[0], 0
        self.epochs[self.epoch] = noise
        return payload[1:]

    def handshake(self) -> bytes:
        reply = self.link.ask(bytes([HELLO, VERSION, self.secrecy]) + os.urandom(8), CHALLENGE)
        assert reply[:2] == bytes([VERSION, 0]), "refused"
        noise = self.start_noise(reply[2:])
        first = noise.write_message(os.urandom(4) + OWN_SETTINGS)
        return self.finish_noise(noise, self.link.ask(bytes([INIT]) + reply[2:] + first, RESPONSE))

    def exchange(self, control: bytes) -> None:
        """Sends one tick's packet, and opens those that have come."""
        pairing = self.link.pairing
        header = struct.pack("<BH", DATA + 8 * self.secrecy + self.epoch, self.counter)
        body = struct.pack("<H5s", self.tick, control) + bytes(10 * KBIT_S // 8)
        clear, secret = (body, b"") if self.secrecy else (b"", body)
        associated = header + struct.pack("<HHB", pairing.here, pairing.there, CHANNEL) + clear
        cipher = self.epochs[self.epoch].noise_protocol.cipher_state_encrypt
        cipher.set_nonce(self.counter)
        self.link.send(header + clear + cipher.encrypt_with_ad(associated, secret))
        self.counter, self.tick = self.counter + 1, self.tick + 1
        for message in self.link.receive():
            if message[0] & 0xF8 == DATA + 8 * self.secrecy:
                self.open(message)

    def open(self, packet: bytes) -> None:
        pairing, epoch = self.link.pairing, packet[0] & 7
        clear, sealed = (packet[3:-16], packet[-16:]) if self.secrecy else (b"", packet[3:])
        associated = packet[:3] + struct.pack("<HHB", pairing.there, pairing.here, CHANNEL) + clear
        cipher = self.epochs[epoch].noise_protocol.cipher_state_decrypt
        cipher.set_nonce(int.from_bytes(packet[1:3], "little"))
        body = clear + cipher.decrypt_with_ad(associated, sealed)
        self.opened[epoch] = self.opened.get(epoch, 0) + 1
        self.payload_sizes.add(len(body) - 7)
        self.latest[body[2]] = body[3:7]
        if body[2] in self.fragments:
            self.fragments[body[2]].add(body[3:7])

    def rekey(self) -> None:
        noise = self.start_noise(self.epochs[self.epoch].get_handshake_hash())
        request = bytes([self.epoch]) + noise.write_message(b"")
        framed = bytes([len(request)]) + request
        while (reply := self.fragments[REKEY].message()) is None:
            index = self.tick % -(-len(framed) // 3)
            self.exchange(bytes([REKEY, 1 << 5 | index]) + framed[3 * index : 3 * index + 3])
        assert reply[0] == 8 + self.epoch
        self.finish_noise(noise, reply[1:])


def main(store: str, port: str, secrecy: str) -> None:
    link = Link(Pairing(Path(store).read_bytes()), int(port))
    call = Call(link, ["sealed", "plaintext"].index(secrecy))
    answer = call.handshake()
    while PONG not in call.latest:
        call.exchange(bytes([PING]) + PING_STAMP)
    while (settings := call.fragments[SETTINGS].message()) is None:
        call.exchange(b"")
    call.rekey()
    while call.epoch not in call.opened:
        call.exchange(b"")
    hang_up = struct.pack("<BHH", HANG_UP, call.tick, 0)
    while HANG_UP not in call.latest:
        call.exchange(hang_up)
    report = {
        "answer": list(answer),
        "settings": list(settings),
        "pong_matches": call.latest[PONG][:2] == PING_STAMP,
        "epochs_opened": len(call.opened),
        "payload_sizes": sorted(call.payload_sizes),
    }
    print(json.dumps(report))


if __name__ == "__main__":
    main(*sys.argv[1:])
