//! One module for each command: its arguments, and a `run` that takes them.

#[cfg(unix)]
mod air;
mod board;
mod call;
mod completions;
mod decode;
mod demo;
mod devices;
mod dissector;
mod encode;
mod forget;
mod inspect;
mod listen;
mod manual;
mod pair;
mod peers;
mod ping;
mod scan;
mod separate;
mod simulate;
mod sniff;
mod tune;

use anyhow::Result;

/// In the order that `--help` lists them. A command's help is the comment on its `Args`.
#[derive(clap::Subcommand)]
pub(crate) enum Command {
    Demo(demo::Args),
    Simulate(simulate::Args),
    Pair(pair::Args),
    Peers(peers::Args),
    Forget(forget::Args),
    Listen(listen::Args),
    Call(call::Args),
    Ping(ping::Args),
    Devices(devices::Args),
    Encode(encode::Args),
    Decode(decode::Args),
    Separate(separate::Args),
    Tune(tune::Args),
    Inspect(inspect::Args),
    Dissector(dissector::Args),
    Board(board::Args),
    Scan(scan::Args),
    Sniff(sniff::Args),
    #[cfg(unix)]
    Air(air::Args),
    Manual(manual::Args),
    Completions(completions::Args),
}

impl Command {
    pub(crate) fn run(self) -> Result<()> {
        match self {
            Self::Demo(args) => demo::run(args),
            Self::Simulate(args) => simulate::run(args),
            Self::Pair(args) => pair::run(args),
            Self::Peers(args) => peers::run(args),
            Self::Forget(args) => forget::run(args),
            Self::Encode(args) => encode::run(args),
            Self::Decode(args) => decode::run(args),
            Self::Inspect(args) => inspect::run(args),
            Self::Dissector(args) => dissector::run(args),
            Self::Separate(args) => separate::run(args),
            Self::Tune(args) => tune::run(args),
            Self::Board(args) => board::run(args),
            Self::Manual(args) => manual::run(args),
            Self::Devices(args) => devices::run(args),
            Self::Listen(args) => listen::run(args),
            Self::Call(args) => call::run(args),
            Self::Ping(args) => ping::run(args),
            Self::Scan(args) => scan::run(args),
            Self::Sniff(args) => sniff::run(args),
            #[cfg(unix)]
            Self::Air(args) => air::run(args),
            Self::Completions(args) => completions::run(args),
        }
    }
}
