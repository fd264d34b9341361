use gaussip_mac::{
    Address, Channel, DataHeader, Frame, FrameError, FrameType, PanId, ShortAddress, air_time, fcs,
};

#[test]
fn fcs_matches_known_frames() {
    assert_eq!(fcs::compute(b"123456789"), [0x89, 0x21]);
    assert!(fcs::is_good(&[0x02, 0x00, 0x6A, 0xE4, 0x79]));
    assert!(!fcs::is_good(&[0x02, 0x00, 0x6B, 0xE4, 0x79]));
    assert!(!fcs::is_good(&[0]));
}

#[test]
fn data_header_has_its_fixed_bytes() {
    let header =
        DataHeader { sequence: 9, destination: ShortAddress(0x1234), source: ShortAddress(0xABCD) };
    let mut bytes = header.emit();
    assert_eq!(bytes, [0x41, 0x88, 9, 0x50, 0x67, 0x34, 0x12, 0xCD, 0xAB]);
    assert_eq!(DataHeader::parse(&Frame::new_checked(&bytes).unwrap()), Some(header));
    bytes[3] ^= 1;
    assert_eq!(DataHeader::parse(&Frame::new_checked(&bytes).unwrap()), None);
}

#[test]
fn foreign_frames_show_their_fields() {
    let beacon = Frame::new_checked(&[0x00, 0x80, 5, 0xCD, 0xAB, 1, 0, 0xFF]).unwrap();
    assert_eq!(beacon.frame_type(), FrameType::Beacon);
    assert_eq!((beacon.destination(), beacon.source_pan()), (None, Some(PanId(0xABCD))));
    assert_eq!(beacon.payload(), [0xFF]);

    let ack = Frame::new_checked(&[0x12, 0x00, 0x6A]).unwrap();
    assert_eq!((ack.frame_type(), ack.sequence()), (FrameType::Ack, Some(0x6A)));
    assert!(ack.frame_pending() && !ack.ack_request() && !ack.security_enabled());
}

#[test]
fn a_2015_frame_may_omit_sequence_and_pans() {
    let bytes = [0x41, 0xED, 8, 7, 6, 5, 4, 3, 2, 1, 9, 0, 0, 0, 0, 0, 0, 0, 42];
    let frame = Frame::new_checked(&bytes).unwrap();
    assert_eq!((frame.version(), frame.sequence(), frame.destination_pan()), (2, None, None));
    assert_eq!(frame.destination().unwrap().to_string(), "01:02:03:04:05:06:07:08");
    assert_eq!((frame.source(), frame.payload()), (Some(Address::Extended(9)), &[42][..]));
}

#[test]
fn every_frame_control_and_length_is_parsed_or_refused() {
    let mut bytes = [0x5A; 126];
    for control in 0..=u16::MAX {
        bytes[..2].copy_from_slice(&control.to_le_bytes());
        let Ok(whole) = Frame::new_checked(&bytes[..125]) else { continue };
        let header_len = 125 - whole.payload().len();
        assert_eq!(Frame::new_checked(&bytes[..header_len]).unwrap().source(), whole.source());
        assert_eq!(Frame::new_checked(&bytes[..header_len - 1]), Err(FrameError::Truncated));
    }
    assert_eq!(Frame::new_checked(&bytes), Err(FrameError::TooLong));
}

#[test]
fn channels_outside_the_band_are_refused() {
    assert_eq!("26".parse(), Ok(Channel::LAST));
    assert!("27".parse::<Channel>().is_err());
    assert_eq!(postcard::from_bytes(&[11]), Ok(Channel::FIRST));
    assert!(postcard::from_bytes::<Channel>(&[10]).is_err());
    assert_eq!(Channel::all().next_back().map(Channel::frequency_mhz), Some(2480));
}

#[test]
fn the_longest_frame_takes_4256_microseconds() {
    assert_eq!(air_time(127).as_micros(), 4256);
}
