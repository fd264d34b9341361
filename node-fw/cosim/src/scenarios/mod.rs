//! What the co-simulation shows. Each scenario starts with blank flash.

mod array;
mod boot;
mod calls;
mod faults;
mod lent;
mod pairing;

use anyhow::Result;

use crate::Parts;

type Scenario = fn(&Parts) -> Result<()>;

/// How many of the scenarios run by default, and in `cargo xtask test`.
pub(crate) const SHORT: usize = 3;

pub(crate) const SCENARIOS: &[(&str, Scenario)] = &[
    ("boot", boot::board_build),
    ("call", calls::first_call),
    ("faults", faults::are_named),
    ("pairing", pairing::by_code),
    ("radio", lent::radio),
    ("array", array::two_talkers),
    ("panel", calls::panel),
    ("music", calls::music),
    ("classic", calls::classic),
    ("restart", calls::restart),
];
