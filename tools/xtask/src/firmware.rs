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

/// Code, data and stacks together, without the steering of an array.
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
#[group(skip)]
pub(crate) struct Args {
    /// The board to build for
    #[arg(long, value_enum, default_value_t = Board::Z710)]
    pub(crate) board: Board,

    /// Add the steering of a microphone array, for `gaussip board set --talker`
    #[arg(long)]
    array: bool,

    /// Make a debug build, which allows `gaussip board capture --keylog` and `set --plaintext`
    #[arg(long)]
    keylog: bool,
}

impl Args {
    pub(crate) const USUAL: Self = Self { board: Board::Z710, array: false, keylog: false };
}

/// Builds the firmware for a board, and returns the ELF file.
pub(crate) fn for_board(sh: &Shell, args: &Args) -> Result<PathBuf> {
    let &Args { board, array, keylog } = args;
    let options = [(array, "array"), (keylog, "keylog")];
    let mut features: Vec<_> =
        options.iter().filter_map(|&(on, name)| on.then_some(name)).collect();
    let name = [&[&*board.name()], &features[..]].concat().join("-");
    features.extend((board == Board::Zybo).then_some("original-zybo"));
    build(sh, &name, &features)
}

pub(crate) fn cosim(sh: &Shell, arguments: &[String]) -> Result<()> {
    run_cosim(sh, "--package gaussip --package gaussip-cosim", arguments)
}

/// The short form. It selects the features that the tests were built with, so nothing is rebuilt.
pub(crate) fn cosim_after_tests(sh: &Shell) -> Result<()> {
    run_cosim(sh, "--workspace --tests --bin gaussip --bin gaussip-cosim", &[])
}

fn run_cosim(sh: &Shell, selection: &str, arguments: &[String]) -> Result<()> {
    packages::require(sh, &[packages::BUILD, &["qemu-system-arm", "verilator"]].concat())?;
    let board_firmware = for_board(sh, &Args::USUAL)?;
    let cosim_firmware = build(sh, "cosim", &["cosim"])?;
    if arguments.iter().any(|argument| ["array", "--all"].contains(&argument.as_str())) {
        build(sh, "cosim-array", &["cosim", "array"])?;
    }
    cmd!(sh, "cargo build --target-dir target").args(selection.split(' ')).run()?;
    let root = sh.current_dir();
    let target = root.join("target");
    Ok(cmd!(sh, "{target}/debug/gaussip-cosim {arguments...} --program {target}/debug/gaussip")
        .arg("--board-firmware")
        .arg(board_firmware)
        .arg("--cosim-firmware")
        .arg(cosim_firmware)
        .arg("--array-firmware")
        .arg(elf_path(sh, "cosim-array"))
        .arg("--speech")
        .arg(root.join(SPEECH))
        .arg("--folder")
        .arg(target.join("cosim"))
        .quiet()
        .run()?)
}

pub(crate) fn lint(sh: &Shell) -> Result<()> {
    Target::require(sh, TRIPLE)?.lint(sh, FOLDER, &["original-zybo", "array,cosim,keylog"])
}

fn build(sh: &Shell, name: &str, features: &[&str]) -> Result<PathBuf> {
    let built = Target::require(sh, TRIPLE)?.build(sh, FOLDER, "gaussip-zybo", features)?;
    let elf = elf_path(sh, name);
    sh.copy_file(built, &elf)?;
    let Footprint { stored, in_memory, .. } = Footprint::of(&elf)?;
    println!(
        "{}: {stored} bytes of code and data, {in_memory} in memory with its stacks",
        elf.display()
    );
    let is_large = features.contains(&"array");
    ensure!(
        is_large || in_memory < MEMORY_BUDGET_BYTES,
        "that is not under {MEMORY_BUDGET_BYTES} bytes"
    );
    Ok(elf)
}

fn elf_path(sh: &Shell, name: &str) -> PathBuf {
    cross::output_folder(sh).join(format!("gaussip-{name}.elf"))
}
