//! The header of link type 283 (IEEE 802.15.4 TAP Link Type Specification 1.2).

use super::Sighting;

const FCS_TYPE: u16 = 0;
const SIGNAL_STRENGTH: u16 = 1;
const CHANNEL: u16 = 3;
const LINK_QUALITY: u16 = 10;

const FCS_16_BIT: u8 = 1;
const FCS_32_BIT: u8 = 2;
const ALIGNMENT: usize = 4;

/// The lengths that a header states.
pub(super) struct Lengths {
    pub(super) header: usize,
    pub(super) fcs: usize,
}

/// Reads the header at the start of `record` into `sighting`.
pub(super) fn parse(record: &[u8], sighting: &mut Sighting) -> Option<Lengths> {
    let &[0, _, low, high] = record.first_chunk()? else { return None };
    let mut lengths = Lengths { header: u16::from_le_bytes([low, high]).into(), fcs: 0 };
    let mut fields = record.get(4..lengths.header)?;
    while let Some((&[kind_low, kind_high, low, high], rest)) = fields.split_first_chunk() {
        let length = usize::from(u16::from_le_bytes([low, high]));
        match (u16::from_le_bytes([kind_low, kind_high]), rest.get(..length)?) {
            (FCS_TYPE, [FCS_16_BIT]) => lengths.fcs = 2,
            (FCS_TYPE, [FCS_32_BIT]) => lengths.fcs = 4,
            (SIGNAL_STRENGTH, &[a, b, c, d]) => {
                let dbm = f32::from_le_bytes([a, b, c, d]);
                sighting.rssi_dbm = dbm.is_finite().then_some(dbm);
            }
            (CHANNEL, &[channel, 0, _]) => sighting.channel = Some(channel),
            (LINK_QUALITY, &[lqi]) => sighting.lqi = Some(lqi),
            _ => {}
        }
        fields = rest.get(length.next_multiple_of(ALIGNMENT)..)?;
    }
    Some(lengths)
}

/// Replaces the contents of `record` with a header for a frame that ends in a 16-bit FCS.
pub(super) fn emit(sighting: &Sighting, record: &mut Vec<u8>) {
    record.clear();
    record.extend([0; 4]);
    emit_field(FCS_TYPE, &[FCS_16_BIT], record);
    if let Some(rssi_dbm) = sighting.rssi_dbm {
        emit_field(SIGNAL_STRENGTH, &rssi_dbm.to_le_bytes(), record);
    }
    if let Some(channel) = sighting.channel {
        // A 16-bit channel number, then channel page 0.
        emit_field(CHANNEL, &[channel, 0, 0], record);
    }
    if let Some(lqi) = sighting.lqi {
        emit_field(LINK_QUALITY, &[lqi], record);
    }
    let length = record.len() as u16;
    record[2..4].copy_from_slice(&length.to_le_bytes());
}

fn emit_field(kind: u16, value: &[u8], record: &mut Vec<u8>) {
    record.extend(kind.to_le_bytes());
    record.extend((value.len() as u16).to_le_bytes());
    record.extend(value);
    record.resize(record.len().next_multiple_of(ALIGNMENT), 0);
}
