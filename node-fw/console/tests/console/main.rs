//! The two ends of the console, joined by a line that a test can damage.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::io::{self, ErrorKind, Read, Write};
use std::rc::Rc;
use std::time::Duration;

use gaussip_console::*;
use gaussip_crypto::{Pairing, Rng};
use gaussip_mac::Channel;

#[derive(Default)]
struct Queues {
    to_board: VecDeque<u8>,
    to_host: VecDeque<u8>,
}

#[derive(Clone, Default)]
struct Uart(Rc<RefCell<Queues>>);

impl Line for Uart {
    fn read(&mut self) -> Option<u8> {
        self.0.borrow_mut().to_board.pop_front()
    }

    fn room(&self) -> usize {
        2048 - self.0.borrow().to_host.len()
    }

    fn write(&mut self, bytes: &[u8]) {
        self.0.borrow_mut().to_host.extend(bytes);
    }
}

/// Changes what passes in either direction.
type Damage = Box<dyn FnMut(&mut Vec<u8>)>;

/// A port with a board behind it, which gives `reply` to every request.
struct Port {
    uart: Uart,
    console: Console<Uart>,
    reply: Result<Reply, Refusal>,
    requests: Vec<Request>,
    damage: Damage,
}

impl Write for Port {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let mut sent = bytes.to_vec();
        (self.damage)(&mut sent);
        self.uart.0.borrow_mut().to_board.extend(sent);
        while let Some(request) = self.console.poll() {
            self.requests.push(request);
            self.console.reply(self.reply.clone());
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Read for Port {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let queue = &mut self.uart.0.borrow_mut().to_host;
        let mut bytes: Vec<u8> = queue.drain(..queue.len().min(buffer.len() / 2)).collect();
        if !bytes.is_empty() {
            (self.damage)(&mut bytes);
        }
        buffer[..bytes.len()].copy_from_slice(&bytes);
        if bytes.is_empty() { Err(ErrorKind::TimedOut.into()) } else { Ok(bytes.len()) }
    }
}

fn client(damage: impl FnMut(&mut Vec<u8>) + 'static) -> Client<Port> {
    let (uart, damage) = (Uart::default(), Box::new(damage));
    let console = Console::new(uart.clone());
    Client::new(
        Port { uart, console, reply: Ok(Reply::Done), requests: vec![], damage },
        Duration::ZERO,
    )
}

fn longest_text() -> Text {
    Text::new("é".repeat(200))
}

#[test]
fn the_largest_messages_fit() {
    let (pairing, _) = Pairing::generate(&mut Rng::new([1; 32]));
    let most = u32::MAX;
    let call = CallFigures {
        channel: Channel::LAST,
        sent: most,
        lost_by_peer: most,
        received: most,
        lost: most,
        recovered: most,
        concealed: most,
        audio_gaps: most,
        rekeys: most,
        signal_dbm: Some(-99),
        peer_signal_dbm: Some(-99),
        round_trip_us: Some(most),
        talker_deg: Some(i16::MIN),
        microphone_peak: u16::MAX,
    };
    let profile = gaussip_rbf::Profile::Classic(gaussip_rbf::ClassicShape::PUBLISHED);
    let status = Status {
        version: Text::new("100.100.100-release-candidate.100"),
        debug_build: true,
        dna: Some(u64::MAX),
        uptime_ms: u64::MAX,
        faults: [Fault::Radio; 6].into(),
        pairing: Some(pairing.fingerprint()),
        is_pairing_unconfirmed: true,
        state: LinkState::Connected,
        last_logged: longest_text(),
        call: Some(call),
        radio: RadioFigures { restarts: most, missed_slots: most, lost_commands: most },
        settings: Settings {
            profile,
            channel: Some(Channel::LAST),
            talker_deg: Some(i16::MIN),
            ..Settings::default()
        },
        usage: Usage {
            worst_tick_counts: most,
            worst_steering_counts: most,
            counts_per_ms: most,
            stack_bytes: most,
        },
        bad_console_frames: most,
    };
    let mut client = client(|_| {});
    client.request(Request::Pair(pairing)).unwrap();
    client.port_mut().reply = Ok(Reply::Status(status.clone()));
    assert_eq!(client.status().unwrap(), status);
}

#[test]
fn with_any_bit_flipped_either_way_a_request_is_carried_out_exactly_once() {
    for (damaged_transfer, bit) in (0..2).flat_map(|way| (0..8 * 48).map(move |bit| (way, bit))) {
        let mut transfers = 0..;
        let mut client = client(move |bytes| {
            let index = bit / 8 % bytes.len();
            bytes[index] ^= u8::from(transfers.next() == Some(damaged_transfer)) << (bit % 8);
        });
        assert_eq!(client.request(Request::Provision(Seed([5; 32]))).unwrap(), Reply::Done);
        assert!(matches!(client.port_mut().requests[..], [Request::Provision(Seed([5, ..]))]));
    }
}

#[test]
fn noise_before_a_frame_does_it_no_harm_and_is_never_a_request() {
    let mut random = fastrand::Rng::with_seed(2);
    let mut client = client(|_| {});
    for round in 1..=500 {
        let noise: Vec<u8> =
            (0..random.usize(1..2_000)).map(|_| random.u8(round as u8 % 2..)).collect();
        client.port_mut().uart.0.borrow_mut().to_board.extend(noise);
        client.request(Request::HangUp).unwrap();
        assert_eq!(client.port_mut().requests.len(), round);
    }
    assert!(client.port_mut().console.bad_frames() >= 500);
}

#[test]
fn silence_noise_and_refusals_have_their_own_errors() {
    assert!(matches!(client(Vec::clear).status(), Err(ClientError::Silent)));

    let mut other_firmware = client(|bytes| bytes.retain(u8::is_ascii_graphic));
    other_firmware.port_mut().uart.write(b"U-Boot 2023.01\r\n");
    assert!(matches!(other_firmware.status(), Err(ClientError::Noise)));

    let mut unwilling = client(|_| {});
    unwilling.port_mut().reply = Err(Fault::Cloned.into());
    assert!(unwilling.status().unwrap_err().to_string().contains("copied from another board"));
}

fn frame(content: &[u8]) -> Vec<u8> {
    let crc = crc::Crc::<u32>::new(&crc::CRC_32_ISO_HDLC).checksum(content);
    let mut bytes = vec![0; content.len() + 8];
    let length = cobs::encode(&[content, &crc.to_le_bytes()].concat(), &mut bytes[1..]);
    bytes[..length + 2].to_vec()
}

#[test]
fn another_version_is_named_at_both_ends() {
    let mut client = client(|_| {});
    client.port_mut().uart.write(&frame(&[9, 1, 2, 3]));
    assert!(matches!(client.status(), Err(ClientError::Version(9))));

    let port = client.port_mut();
    port.write_all(&frame(&[9, 0])).unwrap();
    assert_eq!(Vec::from(port.uart.0.take().to_host), frame(&[1, 2]));
}

#[test]
fn version_1_frames_keep_their_meaning() {
    let mut client = client(|_| {});
    let port = client.port_mut();
    let settings = [1, 3, 0, 0xF4, 1, 48, 62, 0, 0, 1, 20, 0xF6, 1, 1, 59, 0, 0, 0xA0, 0x40];
    port.write_all(&frame(&[&[1, 1, 7, 4][..], &settings].concat())).unwrap();
    let expected = Settings {
        input: Input::Line,
        gain_db: 3,
        boost: false,
        profile: gaussip_rbf::Profile::Music,
        kbit_s: 48,
        delay_ms: 62,
        channel: Channel::new(20),
        power_db: -10,
        call_at_start: true,
        talker_deg: Some(-30),
        ..Settings::default()
    };
    assert!(matches!(port.requests[..], [Request::Configure(found)] if found == expected));
    assert_eq!(Vec::from(port.uart.0.take().to_host), frame(&[1, 0, 7, 0, 0]));
}

#[test]
fn events_that_find_no_room_are_counted_and_leave_room_for_a_reply() {
    let mut client = client(|_| {});
    (0..100).for_each(|_| client.port_mut().console.notify(Event::Call(longest_text())));
    client.post(Request::HangUp).unwrap();
    client.request(Request::HangUp).unwrap();
    client.port_mut().console.notify(Event::Call(longest_text()));
    let arrived = std::iter::from_fn(|| client.next_event().unwrap()).count() as u64;
    assert!(arrived < 20 && arrived + client.lost_events() == 101);
}

#[test]
fn a_lost_beat_is_not_counted_but_a_beat_reveals_lost_frames() {
    let beat = || Event::Beat { now: Duration::ZERO, works: true, figures: Default::default() };
    let mut client = client(|_| {});
    for (event, arrives) in
        [(beat(), true), (beat(), false), (Event::Call(Text::default()), false), (beat(), true)]
    {
        client.port_mut().console.notify(event);
        if !arrives {
            client.port_mut().uart.0.take();
        }
        assert_eq!(client.next_event().unwrap().is_some(), arrives);
    }
    assert_eq!(client.lost_events(), 1);
}

#[test]
fn a_boards_text_cannot_steer_a_terminal() {
    assert_eq!(Text::new("a\u{1b}[2Jb\n").to_string(), "a [2Jb ");
}
