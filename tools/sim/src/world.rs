//! Pairs of boards on one air and one time line.

use std::time::Duration;

use gaussip_crypto::{Pairing, Rng};
use gaussip_mrf24j40::model::Setup;
use gaussip_node::{Config, Medium, Plan};

use crate::air::{Air, Place};
use crate::{Board, BoardSetup, Clock};

/// How to build a pair. In each array the caller comes first.
#[derive(Clone, Copy, Debug)]
pub struct PairSetup {
    /// The choices of both nodes.
    pub config: Config,
    /// Where the boards stand.
    pub places: [Place; 2],
    /// Their crystals.
    pub clocks: [Clock; 2],
    /// Both radio chips.
    pub chip: Setup,
}

impl Default for PairSetup {
    /// Two boards three metres apart, which answer by themselves and never give up.
    fn default() -> Self {
        Self {
            config: Config {
                auto_answer: true,
                dial_timeout: None,
                silence_timeout: None,
                ..Config::new(Medium::Radio { pinned: None })
            },
            places: [Place::at(0.0), Place::at(3.0)],
            clocks: Default::default(),
            chip: Setup::default(),
        }
    }
}

/// Everything that is simulated. The same seed gives the same run, whatever the keys.
pub struct World {
    /// The air, to add interference and faults to.
    pub air: Air,
    /// Each pair's caller, and then its listener.
    pub pairs: Vec<[Board; 2]>,
    rng: Rng,
}

impl World {
    /// Empty air at time zero.
    pub fn new(seed: u64) -> Self {
        let mut rng = Rng::new([0; 32]);
        rng.mix(&seed.to_le_bytes());
        Self { air: Air::new(seed), pairs: Vec::new(), rng }
    }

    /// Adds two idle boards that share a new pairing, drawn from `keys`.
    pub fn add_pair(&mut self, setup: PairSetup, keys: &mut Rng) {
        let pairings = <[Pairing; 2]>::from(Pairing::generate(keys));
        let boards = [0, 1].map(|side| {
            let chip = self.air.add_chip(setup.chip, setup.places[side]);
            let pairing = pairings[side].clone();
            let board = BoardSetup { config: setup.config, pairing, clock: setup.clocks[side] };
            Board::new(board, chip, self.air.handle(chip).clone(), self.rng.fork())
        });
        self.pairs.push(boards);
    }

    /// Has a pair's listener listen and its caller call.
    pub fn dial(&mut self, pair: usize, plan: Plan) {
        let [caller, listener] = &mut self.pairs[pair];
        listener.node.listen();
        let now = caller.now();
        caller.node.call(now, 0, plan);
    }

    /// Cuts a board's power for a moment. It comes back idle.
    pub fn restart(&mut self, pair: usize, side: usize) {
        self.pairs[pair][side] = self.pairs[pair][side].restarted(self.rng.fork());
    }

    /// Lets true time pass.
    pub fn run_for(&mut self, length: Duration) {
        let until = self.air.now() + length;
        while self.air.now() < until {
            let wakes = self.pairs.as_flattened().iter().map(Board::wake_at);
            self.air.advance_to(wakes.chain(self.air.next_event()).fold(until, Duration::min));
            let now = self.air.now();
            for [caller, listener] in &mut self.pairs {
                if caller.wake_at() <= now {
                    caller.pass(listener);
                }
                if listener.wake_at() <= now {
                    listener.pass(caller);
                }
            }
        }
    }
}
