//! Turns 16-bit speech at 16 kHz on standard input into gaps for `training/concealment.py`.

use std::io::{BufWriter, Read, Result, Write, stdin, stdout};

fn main() -> Result<()> {
    let mut bytes = Vec::new();
    stdin().read_to_end(&mut bytes)?;
    let speech: Vec<i16> = bytes.as_chunks().0.iter().copied().map(i16::from_le_bytes).collect();

    let (mut output, mut outcome) = (BufWriter::new(stdout().lock()), Ok(()));
    gaussip_proto::gap_examples(&speech, |values| {
        if outcome.is_ok() {
            outcome = values.iter().try_for_each(|value| output.write_all(&value.to_le_bytes()));
        }
    });
    outcome.and_then(|()| output.flush())
}
