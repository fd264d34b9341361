//! The RTL, driven through its pins by the real drivers.

mod array;
mod audio;
mod bus;
mod network;
mod radio;

use std::time::Duration;

use gaussip_driver::Fabric;
use gaussip_fabric_sim::{Board, Setup};

const SPEECH: &[u8] = include_bytes!("speech.wav");
const MUSIC: &[u8] = include_bytes!("music.wav");

fn samples(wav: &[u8]) -> Vec<i16> {
    hound::WavReader::new(wav).unwrap().into_samples().map(Result::unwrap).collect()
}

fn power_on(setup: Setup) -> (Board, Fabric<Board>) {
    println!("{setup:?}");
    let board = Board::new(setup);
    (board.clone(), Fabric::new(board).unwrap())
}

/// Random stalls on the bus, and no cycle left out.
fn harsh(seed: u16) -> Setup {
    Setup { seed, stalls: true, latency_cycles: 0, skip_idle: false, ..Setup::default() }
}

fn run_for(board: &Board, microseconds: u64) {
    board.run_until(board.now() + Duration::from_micros(microseconds));
}

fn noise(seed: u64, samples: usize) -> Vec<i16> {
    let mut random = fastrand::Rng::with_seed(seed);
    (0..samples).map(|_| random.i16(..)).collect()
}
