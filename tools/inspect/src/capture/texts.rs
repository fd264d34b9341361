//! Names and comments that are not UTF-8, as older capture programs write them.
//!
//! The parser refuses a whole block for one such byte, and the frames would be lost with it.

use pcap_file::pcapng::blocks::{
    ENHANCED_PACKET_BLOCK, INTERFACE_DESCRIPTION_BLOCK, SECTION_HEADER_BLOCK,
};

const COMMENT: usize = 1;
/// The comment, hardware, system and program.
const SECTION_TEXTS: &[usize] = &[COMMENT, 2, 3, 4];
/// The comment, name, description, system and hardware.
const INTERFACE_TEXTS: &[usize] = &[COMMENT, 2, 3, 12, 15];
const ALIGNMENT: usize = 4;

/// Puts `?` for each stray byte in the texts of the pcapng block that starts `bytes`, and returns
/// whether there was one.
pub(super) fn mend(bytes: &mut [u8]) -> bool {
    let mut changed = false;
    for_each_text(bytes, |mut text| {
        while let Err(error) = str::from_utf8(text) {
            text = &mut text[error.valid_up_to()..];
            (text[0], changed) = (b'?', true);
        }
    });
    changed
}

fn for_each_text(bytes: &mut [u8], mut visit: impl FnMut(&mut [u8])) -> Option<()> {
    let is_big_endian = matches!(bytes, [0, ..] | [0x0A, _, _, _, _, _, _, _, 0x1A, ..]);
    let number = |field: &[u8]| {
        let push = |number: usize, &byte: &u8| number << 8 | usize::from(byte);
        if is_big_endian { field.iter().fold(0, push) } else { field.iter().rfold(0, push) }
    };
    let (start, texts) = match number(bytes.get(..4)?) as u32 {
        SECTION_HEADER_BLOCK => (24, SECTION_TEXTS),
        INTERFACE_DESCRIPTION_BLOCK => (16, INTERFACE_TEXTS),
        ENHANCED_PACKET_BLOCK => {
            let captured = number(bytes.get(20..24)?).min(bytes.len());
            (28 + captured.next_multiple_of(ALIGNMENT), &[COMMENT][..])
        }
        _ => return None,
    };
    let end = number(bytes.get(4..8)?).checked_sub(4)?;
    let mut options = bytes.get_mut(start..end)?;
    loop {
        let (header, rest) = options.split_at_mut_checked(4)?;
        let length = number(&header[2..]);
        let value;
        (value, options) = rest.split_at_mut_checked(length.next_multiple_of(ALIGNMENT))?;
        if texts.contains(&number(&header[..2])) {
            visit(&mut value[..length]);
        }
    }
}
