//! Both ends of a board's serial console, and the records in its flash.

#![no_main]

use std::collections::{BTreeMap, VecDeque};
use std::hint::black_box;
use std::time::Duration;

use embedded_storage::nor_flash::{ErrorType, NorFlash, NorFlashErrorKind, ReadNorFlash};
use gaussip_board::{Record, provision, start_generator};
use gaussip_console::{Client, Console, Crash, Line, Reply, Seed, Settings};
use gaussip_crypto::Pairing;
use gaussip_fuzz::{messages, with_crc};

/// A slot without its CRC.
const SLOT_CONTENT_BYTES: usize = 252;
const DNA: u64 = 1;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    console(input);
    flash(input);
});

/// Each message goes on the line as it is, or in a good frame.
fn console(input: &[u8]) {
    let line: VecDeque<u8> = messages(input)
        .flat_map(|(choice, message)| match choice & 1 {
            0 => message.to_vec(),
            _ => [vec![0], cobs::encode_vec(&with_crc(message)), vec![0]].concat(),
        })
        .collect();

    let mut board = Console::new(Uart(line.clone()));
    while let Some(request) = board.poll() {
        black_box(format!("{request:?}"));
        board.reply(Ok(Reply::Done));
    }
    let mut pc = Client::new(line, Duration::ZERO);
    while let Ok(event) = pc.next_event() {
        black_box(format!("{event:?}"));
    }
}

/// Whatever the slots hold, a board can be provisioned, and its generators then differ.
fn flash(input: &[u8]) {
    let mut flash = Flash { slots: BTreeMap::new(), unread: Box::new(messages(input)) };
    black_box(start_generator(&mut flash, DNA, &[]).ok());
    let pairing = Record::<Option<Pairing>>::new(1).load(&mut flash);
    black_box(pairing.ok().flatten().flatten().map(|pairing| pairing.local_address()));
    black_box(Record::<Settings>::new(2).load(&mut flash).ok());
    black_box(Record::<Crash>::new(3).load(&mut flash).ok());

    provision(&mut flash, DNA, Seed([1; 32])).unwrap();
    let mut start = || start_generator(&mut flash, DNA, &[]).unwrap().bytes::<16>();
    assert_ne!(start(), start());
}

struct Uart(VecDeque<u8>);

impl Line for Uart {
    fn read(&mut self) -> Option<u8> {
        self.0.pop_front()
    }

    fn room(&self) -> usize {
        usize::MAX
    }

    fn write(&mut self, _bytes: &[u8]) {}
}

/// A flash whose slots take their content from the next message when they are first touched.
struct Flash<'a> {
    slots: BTreeMap<u32, Vec<u8>>,
    unread: Box<dyn Iterator<Item = (u8, &'a [u8])> + 'a>,
}

impl Flash<'_> {
    fn slot(&mut self, address: u32) -> &mut [u8] {
        self.slots.entry(address).or_insert_with(|| {
            let (choice, message) = self.unread.next().unwrap_or_default();
            let mut content = message.to_vec();
            content.resize(SLOT_CONTENT_BYTES, 0xFF);
            if choice & 2 == 0 { [&content[..], &[0xFF; 4]].concat() } else { with_crc(&content) }
        })
    }
}

impl ErrorType for Flash<'_> {
    type Error = NorFlashErrorKind;
}

impl ReadNorFlash for Flash<'_> {
    const READ_SIZE: usize = 1;

    fn read(&mut self, address: u32, bytes: &mut [u8]) -> Result<(), Self::Error> {
        bytes.copy_from_slice(self.slot(address));
        Ok(())
    }

    fn capacity(&self) -> usize {
        16 << 20
    }
}

impl NorFlash for Flash<'_> {
    const WRITE_SIZE: usize = 1;
    const ERASE_SIZE: usize = 64 << 10;

    fn erase(&mut self, from: u32, _to: u32) -> Result<(), Self::Error> {
        self.slot(from).fill(0xFF);
        Ok(())
    }

    fn write(&mut self, address: u32, bytes: &[u8]) -> Result<(), Self::Error> {
        self.slot(address).iter_mut().zip(bytes).for_each(|(cell, byte)| *cell &= byte);
        Ok(())
    }
}
