//! Seeded runs with loss, reordering, duplicates, forgeries, replays, restarts and rekeys.
//!
//! `GAUSSIP_RUNS=10000 cargo test -p gaussip-node chaos -- --nocapture` runs the full set.

use std::collections::HashSet;
use std::time::Duration;

use gaussip_crypto::Rng;
use gaussip_node::{Settings, State};
use gaussip_proto::Outcome;

use super::{NonceLedger, SEQUENCE, audio_returns, forge, patient, payload, suspend};
use crate::pair::{CALLER, LISTENER, Pair, Path, Tapped, ms};

const DEFAULT_RUNS: u64 = 100;
const STEP: Duration = ms(20);
/// The path's longest delay, the link's timeout, a stale INIT's patience, and the slowest retry.
const RETURN_WITHIN: Duration = ms(300 + 1_200 + 1_000 + 500 + 500);

#[derive(Debug, Default)]
struct Totals {
    restarts: usize,
    rekeys: u32,
    injected: usize,
    slowest_return: Duration,
}

struct Run<'a> {
    pair: Pair,
    dice: fastrand::Rng,
    rng: Rng,
    settings: Settings,
    /// Frames played from their own packet, by nodes that have ended.
    received: usize,
    ledger: &'a mut NonceLedger,
    totals: &'a mut Totals,
}

#[test]
fn no_nonce_repeats_nothing_false_is_played_and_the_link_returns() {
    let runs = std::env::var("GAUSSIP_RUNS").map_or(DEFAULT_RUNS, |runs| runs.parse().unwrap());
    let (mut ledger, mut totals) = (NonceLedger::default(), Totals::default());
    for seed in 0..runs {
        let run = Run::new(seed, &mut ledger, &mut totals);
        let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| run.finish()));
        assert!(outcome.is_ok(), "seed {seed}");
    }
    let (keys, packets) = (ledger.seen_keys.len(), ledger.packets);
    println!("{runs} runs, {keys} keys, {packets} packets, {totals:?}");
    assert!(totals.restarts > 0 && totals.rekeys > 0 && totals.injected > 0);
}

impl<'a> Run<'a> {
    fn new(seed: u64, ledger: &'a mut NonceLedger, totals: &'a mut Totals) -> Self {
        let mut dice = fastrand::Rng::with_seed(seed);
        let mut rng = Rng::new([1; 32]);
        rng.mix(&seed.to_le_bytes());
        let mut pair = Pair::new(seed, [patient(); 2]);
        pair.path = rough_path(dice.fork());
        let settings = Settings { kbit_s: 16, ..Settings::default() };
        pair.dial(settings);
        Self { pair, dice, rng, settings, received: 0, ledger, totals }
    }

    fn finish(mut self) {
        for _ in 0..self.dice.u32(1..120) {
            self.pair.run_for(STEP);
            self.inject();
            match self.dice.u32(..200) {
                0 | 1 => self.reboot(CALLER),
                2 | 3 => self.reboot(LISTENER),
                4..=7 => suspend(&mut self.pair, Duration::from_secs(121)),
                8 => suspend(&mut self.pair, Duration::from_secs(601)),
                _ => {}
            }
        }

        self.pair.path = Box::new(|_, _, _| vec![ms(1)]);
        let calm_since = self.pair.now;
        // What is still in flight could pass for a link that works.
        self.pair.run_for(ms(300));
        let has_returned = audio_returns(&mut self.pair, RETURN_WITHIN - ms(300));
        let sides = self.pair.sides.each_ref();
        assert!(has_returned, "down: {:#?}", sides.map(|s| (s.node.status(), s.played.last())));
        self.totals.slowest_return = self.totals.slowest_return.max(self.pair.now - calm_since);
        assert!(self.pair.sides.iter().all(|side| side.node.state() == State::Connected));

        [CALLER, LISTENER].into_iter().for_each(|side| self.retire(side));
        self.ledger.audit(&self.pair.sent);
        self.audit_accepted();
    }

    /// Gives either node an old frame of either node, as it was or with one bit flipped.
    fn inject(&mut self) {
        let Some(Tapped { frame, .. }) = self.dice.choice(&self.pair.sent) else { return };
        let is_forged = self.dice.bool();
        let frame = forge(frame, |frame| {
            let index = if is_forged { self.dice.usize(..frame.len()) } else { SEQUENCE };
            frame[index] ^= 1 << self.dice.u32(..8);
        });
        let _ = self.pair.deliver(self.dice.usize(..2), &frame);
        self.totals.injected += 1;
    }

    fn reboot(&mut self, side: usize) {
        self.retire(side);
        self.pair.reboot(side, &mut self.rng);
        match side {
            CALLER => self.pair.call_from(CALLER, self.settings),
            _ => self.pair.sides[LISTENER].node.listen(),
        }
        self.totals.restarts += 1;
    }

    fn retire(&mut self, index: usize) {
        let side = &self.pair.sides[index];
        assert_eq!(side.end(), None);
        self.ledger.collect(index, side);
        self.received += side.played.iter().filter(|p| p.outcome == Outcome::Received).count();
        self.totals.rekeys += side.node.status().call.map_or(0, |call| call.rekeys);
    }

    /// Each packet that was accepted had been sent by the other node, and was accepted once.
    fn audit_accepted(&self) {
        let mut unclaimed: HashSet<_> =
            self.pair.sent.iter().map(|sent| (1 - sent.side, payload(&sent.frame))).collect();
        for Tapped { side, frame, .. } in &self.pair.accepted {
            assert!(unclaimed.remove(&(*side, payload(frame))), "forged or replayed");
        }
        assert!(self.received <= self.pair.accepted.len());
    }
}

/// Up to 50 % loss, 20 % duplicates, and delays of up to 300 ms.
fn rough_path(mut dice: fastrand::Rng) -> Path {
    let (loss, duplicates) = (dice.f32() * 0.5, dice.f32() * 0.2);
    let spread_ms = *dice.choice(&[2, 15, 60, 300]).unwrap();
    Box::new(move |_, _, _| {
        let copies = usize::from(dice.f32() >= loss) + usize::from(dice.f32() < duplicates);
        (0..copies).map(|_| ms(dice.u64(1..spread_ms))).collect()
    })
}
