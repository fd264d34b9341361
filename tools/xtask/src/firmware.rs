//! `cargo xtask firmware` and `cosim`: the Zybo's firmware, and running it whole.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::ValueEnum;
use xshell::{Shell, cmd};

use crate::cross::{self, Footprint, Target};
use crate::packages;

const FOLDER: &str = "node-fw/zybo";
const TRIPLE: &str = "armv7a-none-eabihf";

/// Half a second of a real voice, at 16 kHz.
pub(crate) const SPEECH: &str = "fabric/sim/tests/benches/speech.wav";

/// Code, data and stacks together.
const MEMORY_BUDGET_BYTES: u64 = 512_000;

/// The boards that the firmware and the gateware are made for.
#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub(crate) enum Board {
    /// The original Zybo
    Zybo,
    /// The Zybo Z7-10
    #[value(name = "z7-10")]
    Z710,
    /// The Zybo Z7-20
    #[value(name = "z7-20")]
    Z720,
}

impl Board {
    pub(crate) fn name(self) -> String {
        self.to_possible_value().expect("no board is hidden").get_name().into()
    }
}

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The board to build for
    #[arg(long, value_enum, default_value_t = Board::Z710)]
    pub(crate) board: Board,

    /// Make a debug build, which allows `gaussip board capture --keylog` and `set --plaintext`
    #[arg(long)]
    pub(crate) keylog: bool,
}

/// Builds the firmware for a board, and returns the ELF file.
pub(crate) fn for_board(sh: &Shell, &Args { board, keylog }: &Args) -> Result<PathBuf> {
    let features = [(board == Board::Zybo, "original-zybo"), (keylog, "keylog")];
    let features: Vec<_> =
        features.into_iter().filter_map(|(on, name)| on.then_some(name)).collect();
    build(sh, &format!("{}{}", board.name(), if keylog { "-keylog" } else { "" }), &features)
}

pub(crate) fn cosim(sh: &Shell, arguments: &[String]) -> Result<()> {
    packages::require(sh, &[packages::BUILD, &["qemu-system-arm", "verilator"]].concat())?;
    let board_firmware = for_board(sh, &Args { board: Board::Z710, keylog: false })?;
    let cosim_firmware = build(sh, "cosim", &["cosim"])?;
    cmd!(sh, "cargo build --package gaussip --package gaussip-cosim --target-dir target").run()?;
    let root = sh.current_dir();
    let target = root.join("target");
    Ok(cmd!(sh, "{target}/debug/gaussip-cosim {arguments...} --program {target}/debug/gaussip")
        .arg("--board-firmware")
        .arg(board_firmware)
        .arg("--cosim-firmware")
        .arg(cosim_firmware)
        .arg("--speech")
        .arg(root.join(SPEECH))
        .arg("--folder")
        .arg(target.join("cosim"))
        .quiet()
        .run()?)
}

pub(crate) fn lint(sh: &Shell) -> Result<()> {
    Target::require(sh, TRIPLE)?.lint(sh, FOLDER, &["original-zybo", "cosim,keylog"])
}

fn build(sh: &Shell, name: &str, features: &[&str]) -> Result<PathBuf> {
    let built = Target::require(sh, TRIPLE)?.build(sh, FOLDER, "gaussip-zybo", features)?;
    let elf = cross::output_folder(sh).join(format!("gaussip-{name}.elf"));
    sh.copy_file(built, &elf)?;
    let Footprint { stored, in_memory, .. } = Footprint::of(&elf)?;
    println!(
        "{}: {stored} bytes of code and data, {in_memory} in memory with its stacks",
        elf.display()
    );
    ensure!(in_memory < MEMORY_BUDGET_BYTES, "that is not under {MEMORY_BUDGET_BYTES} bytes");
    Ok(elf)
}
