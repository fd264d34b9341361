use std::time::Duration;

use gaussip_mac::{
    Channel,
    zep::{Error, Mode, Packet},
};

const ACK: [u8; 5] = [0x02, 0x00, 0x6A, 0xE4, 0x79];

#[test]
fn version_2_has_its_fixed_bytes() {
    let timestamp = Duration::from_millis(3500);
    let packet = Packet {
        device: 0x0102,
        lqi: 200,
        timestamp,
        sequence: 7,
        ..Packet::new(Channel::LAST, &ACK)
    };
    let fields = b"EX\x02\x01\x1a\x01\x02\x01\xc8\0\0\0\x03\x80\0\0\0\0\0\0\x07";
    let bytes = [&fields[..], &[0; 10], &[5], &ACK].concat();
    assert_eq!(packet.emit().unwrap()[..], bytes);
    assert_eq!(Packet::parse(&bytes), Ok(packet));
    assert!(packet.fcs_is_good());
}

#[test]
fn version_1_may_have_lqi_mode_and_an_unknown_channel() {
    let bytes = [&b"EX\x01\0\0\x01\0\x09"[..], &[0; 7], &[5, 2, 0, 0x6A, 0xD0, 0xEA]].concat();
    let packet = Packet::parse(&bytes).unwrap();
    assert_eq!((packet.channel, packet.mode, packet.lqi), (0, Mode::Lqi, 9));
    assert!(packet.fcs_is_good());
}

#[test]
fn random_packets_survive_and_damaged_ones_never_panic() {
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..5000 {
        let frame: Vec<u8> = (0..rng.usize(..=127)).map(|_| rng.u8(..)).collect();
        let timestamp = Duration::from_nanos(rng.u64(..1 << 60));
        let packet =
            Packet { timestamp, ..Packet::new(Channel::from_index(rng.usize(..)), &frame) };
        let mut bytes = packet.emit().unwrap();
        assert_eq!(Packet::parse(&bytes), Ok(packet));
        assert!(Packet::parse(&bytes[..rng.usize(..bytes.len())]).is_err());
        bytes[rng.usize(..32)] = rng.u8(..);
        assert!(
            Packet::parse(&bytes).map_or(true, |packet| packet.frame.len() <= frame.len() + 16)
        );
    }
    assert_eq!(Packet::new(Channel::FIRST, &[0; 128]).emit(), Err(Error::Length));
}
