//! The fabric's registers in the co-simulation, at the far end of two named pipes.
//!
//! A request is five little-endian words: operation, global timer count, offset and two operands.
//! Reads and polls are answered with one word. The guest's time stands still meanwhile.

use core::cell::RefCell;

use critical_section::Mutex;
use gaussip_driver::{Bus, Timeout};
use semihosting::fs::File;
use semihosting::io::{Read, Write};

use crate::timers;

const START: u32 = 0;
const READ: u32 = 1;
const WRITE: u32 = 2;
const POLL: u32 = 3;

static PIPES: Mutex<RefCell<Option<Pipes>>> = Mutex::new(RefCell::new(None));

struct Pipes {
    requests: File,
    answers: File,
}

#[derive(Clone, Copy)]
pub(crate) struct Registers(());

impl Registers {
    /// `None` if no simulator has made the pipes.
    pub(crate) fn open() -> Option<Self> {
        let answers = File::open(c"answers").ok()?;
        let pipes = Pipes { requests: File::create(c"requests").ok()?, answers };
        critical_section::with(|section| PIPES.replace(section, Some(pipes)));
        exchange(START, 0, [0; 2]);
        Some(Self(()))
    }
}

impl Bus for Registers {
    fn read(&self, offset: u32) -> u32 {
        exchange(READ, offset, [0; 2])
    }

    fn write(&self, offset: u32, value: u32) {
        exchange(WRITE, offset, [value, 0]);
    }

    fn poll(&self, offset: u32, busy: u32, reads: u32) -> Result<u32, Timeout> {
        let value = exchange(POLL, offset, [busy, reads]);
        if value & busy == 0 { Ok(value) } else { Err(Timeout) }
    }
}

fn exchange(operation: u32, offset: u32, [first, second]: [u32; 2]) -> u32 {
    critical_section::with(|section| {
        let mut pipes = PIPES.borrow_ref_mut(section);
        let pipes = pipes.as_mut().expect("`open` made the pipes");
        let request = [operation, timers::counts() as u32, offset, first, second];
        let mut answer = [0; 4];
        let mut result = pipes.requests.write_all(request.map(u32::to_le_bytes).as_flattened());
        if matches!(operation, READ | POLL) {
            result = result.and_then(|()| pipes.answers.read_exact(&mut answer));
        }
        if result.is_err() {
            // The simulator has gone.
            semihosting::process::exit(1);
        }
        u32::from_le_bytes(answer)
    })
}
