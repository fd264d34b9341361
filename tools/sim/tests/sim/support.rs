//! Worlds with a call in them.

use std::time::Duration;

use gaussip_crypto::{Header, Rng};
use gaussip_mac::{DataHeader, fcs};
use gaussip_node::{CallStatus, Settings};
use gaussip_sim::air::{Delivery, Loss};
use gaussip_sim::{Board, Clock, PairSetup, World};

pub(crate) const CALLER: usize = 0;
pub(crate) const LISTENER: usize = 1;

pub(crate) const fn ms(milliseconds: u64) -> Duration {
    Duration::from_millis(milliseconds)
}

/// Two boards whose clocks are in a phase that follows from `seed`, and `ppm` apart.
pub(crate) fn drifting(seed: u64, ppm: f64) -> PairSetup {
    let mut random = fastrand::Rng::with_seed(seed).fork();
    let clocks =
        [0.0, ppm].map(|ppm| Clock { offset: Duration::from_nanos(random.u64(..1 << 30)), ppm });
    PairSetup { clocks, ..PairSetup::default() }
}

/// One idle pair.
pub(crate) fn idle(seed: u64, setup: PairSetup) -> World {
    let mut world = World::new(seed);
    world.add_pair(setup, &mut Rng::new([seed as u8; 32]));
    world
}

/// One pair, half a second after dialling.
pub(crate) fn connected(seed: u64, setup: PairSetup, settings: Settings) -> World {
    let mut world = idle(seed, setup);
    world.dial(0, settings.plan().unwrap());
    world.run_for(ms(500));
    world
}

/// Packets of the usual size with no sound in them, which makes tests of the link quick.
pub(crate) fn probe() -> Settings {
    Settings { probe: true, ..Settings::default() }
}

pub(crate) fn call(board: &Board) -> CallStatus {
    board.node.status().call.expect("a call has begun")
}

/// Loses `share` of all deliveries from now on.
pub(crate) fn lose(world: &mut World, share: f64, seed: u64) {
    let mut loss = Loss::independent(share, seed).unwrap();
    world.air.add_hook(move |delivery| drop(delivery.heard.take_if(|_| loss.next_is_lost())));
}

pub(crate) fn is_audio(delivery: &Delivery<'_>) -> bool {
    let payload = fcs::strip(&delivery.transmission.frame).get(DataHeader::LEN..);
    matches!(payload.map(Header::parse), Some(Ok(Header::Data(_))))
}

/// Runs on, and returns the share of the peer's packets that each board of each pair missed.
pub(crate) fn loss_over(world: &mut World, length: Duration) -> Vec<f64> {
    let heard = |board: &Board| board.node.status().call.map_or(0, |call| call.heard.packets);
    let before: Vec<u32> = world.pairs.as_flattened().iter().map(heard).collect();
    world.run_for(length);
    let ticks = length.div_duration_f64(ms(10));
    let boards = world.pairs.as_flattened().iter().zip(before);
    // A tick may straddle each end of the interval.
    boards
        .map(|(board, before)| (1.0 - f64::from(heard(board) - before + 1) / ticks).max(0.0))
        .collect()
}

#[track_caller]
pub(crate) fn assert_clean(world: &mut World, context: impl std::fmt::Debug) {
    let losses = loss_over(world, ms(500));
    assert!(losses.iter().all(|&loss| loss == 0.0), "{context:?}: {losses:?}");
}

/// A sine at 16 kHz.
pub(crate) fn tone(hertz: f64, samples: usize) -> impl Iterator<Item = i16> {
    let step = std::f64::consts::TAU * hertz / 16_000.0;
    (0..samples).map(move |n| (8_000.0 * (step * n as f64).sin()) as i16)
}
