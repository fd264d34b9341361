//! `cargo xtask image`: boot loader, bitstream and firmware in one `BOOT.BIN`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use object::Object;
use xshell::{Shell, cmd};

use crate::firmware::{self, Board};
use crate::packages;

/// Where the firmware's records begin in the QSPI flash: `gaussip_board::RECORDS_START`.
const RECORDS_START: u64 = 14 << 20;

/// The boot ROM starts the boot loader in on-chip memory, below this address.
const ON_CHIP_END: u64 = 192 << 10;

/// Marks the start of configuration data in a bitstream. The part's name comes before it.
const SYNC_WORD: [u8; 4] = [0xAA, 0x99, 0x55, 0x66];

const LAYOUT: &str = "gaussip: {\n  [bootloader] fsbl.elf\n  gaussip.bit\n  firmware.elf\n}\n";

/// Has Vitis write and compile its first-stage boot loader for the exported processor set-up.
const FSBL_SCRIPT: &str = "hsi open_hw_design [lindex $argv 0]
hsi generate_app -os standalone -proc ps7_cortexa9_0 -app zynq_fsbl -compile -dir [lindex $argv 1]
";

#[derive(clap::Args)]
#[command(mut_arg("board", |board| board.default_value(None).required(true)))]
pub(crate) struct Args {
    #[command(flatten)]
    firmware: firmware::Args,

    /// Use this bitstream, and do not run Vivado; needs --xsa or --fsbl
    #[arg(long, value_name = "FILE.bit", requires = "loader")]
    bitstream: Option<PathBuf>,

    /// Build the boot loader from this export of Vivado's
    #[arg(long, value_name = "FILE.xsa", group = "loader", requires = "bitstream")]
    xsa: Option<PathBuf>,

    /// Use this boot loader, and do not run Vitis
    #[arg(long, value_name = "FILE.elf", group = "loader")]
    fsbl: Option<PathBuf>,
}

pub(crate) fn run(sh: &Shell, args: &Args) -> Result<()> {
    let folder = sh.create_dir(Path::new("target/image").join(args.firmware.board.name()))?;
    let image = make(sh, args, &folder)?;
    println!("Copy {} to a FAT32 microSD card. docs/board.md has the next steps.", image.display());
    Ok(())
}

fn make(sh: &Shell, args: &Args, folder: &Path) -> Result<PathBuf> {
    require_tools(sh, args)?;
    let board = args.firmware.board;
    // The user's paths start from where they stand, which the shell has left.
    let given = |path: &Option<PathBuf>| path.as_ref().map(std::path::absolute).transpose();
    let firmware = firmware::for_board(sh, &args.firmware)?;

    let vivado = folder.join("vivado");
    if args.bitstream.is_none() {
        let name = board.name();
        cmd!(sh, "vivado -mode batch -nojournal -log {folder}/vivado.log")
            .args(["-source", "fabric/rtl/vivado/build.tcl", "-tclargs", &name])
            .arg(&vivado)
            .run()?;
    }
    let bitstream = given(&args.bitstream)?.unwrap_or(vivado.join("gaussip.bit"));
    check_bitstream(&sh.read_binary_file(&bitstream)?, board)
        .with_context(|| bitstream.display().to_string())?;

    let fsbl = match given(&args.fsbl)? {
        Some(fsbl) => fsbl,
        None => build_fsbl(sh, &given(&args.xsa)?.unwrap_or(vivado.join("gaussip.xsa")), folder)?,
    };
    check_fsbl(&sh.read_binary_file(&fsbl)?).with_context(|| fsbl.display().to_string())?;

    // bootgen's layout file cannot hold every path, so the parts are gathered under plain names.
    let parts = sh.create_temp_dir()?;
    let _inside = sh.push_dir(parts.path());
    for (part, name) in [(fsbl, "fsbl.elf"), (bitstream, "gaussip.bit"), (firmware, "firmware.elf")]
    {
        sh.copy_file(part, name)?;
    }
    sh.write_file("gaussip.bif", LAYOUT)?;
    cmd!(sh, "bootgen -arch zynq -image gaussip.bif -o BOOT.BIN").run()?;
    let bytes = sh.read_binary_file("BOOT.BIN")?;
    ensure!(
        bytes.len() as u64 <= RECORDS_START,
        "in the QSPI flash, the image would cover the keys"
    );
    let image = folder.join("BOOT.BIN");
    sh.write_file(&image, bytes)?;
    Ok(image)
}

/// Names everything that is missing before any of the long work starts.
fn require_tools(sh: &Shell, args: &Args) -> Result<()> {
    let tools = [
        (args.bitstream.is_none(), "vivado", "Vivado 2023.2, or pass --bitstream"),
        (args.fsbl.is_none(), "xsct", "Vitis 2023.2, or pass --fsbl"),
    ];
    let missing = tools.iter().filter(|(needed, tool, _)| *needed && which::which(tool).is_err());
    let missing: Vec<_> = missing
        .map(|(_, tool, remedy)| format!("`{tool}` is not on the PATH: install {remedy}"))
        .collect();
    ensure!(missing.is_empty(), "{}. Their settings64.sh sets the PATH", missing.join("; "));
    // Vivado brings its own.
    if which::which("bootgen").is_err() {
        packages::require(sh, &["xilinx-bootgen"])?;
    }
    Ok(())
}

fn build_fsbl(sh: &Shell, xsa: &Path, folder: &Path) -> Result<PathBuf> {
    let (script, project) = (folder.join("fsbl.tcl"), folder.join("fsbl"));
    sh.write_file(&script, FSBL_SCRIPT)?;
    sh.remove_path(&project)?;
    cmd!(sh, "xsct {script} {xsa} {project}").run()?;
    Ok(project.join("executable.elf"))
}

fn check_bitstream(bytes: &[u8], board: Board) -> Result<()> {
    let header = bytes.windows(4).position(|word| word == SYNC_WORD).context("not a bitstream")?;
    let part = if board == Board::Z720 { "7z020" } else { "7z010" };
    let is_for_part = bytes[..header].windows(part.len()).any(|name| name == part.as_bytes());
    ensure!(is_for_part, "not a .bit file for the {}'s xc{part}", board.name());
    Ok(())
}

fn check_fsbl(bytes: &[u8]) -> Result<()> {
    let entry = object::File::parse(bytes).context("not an ELF file")?.entry();
    ensure!(entry < ON_CHIP_END, "not a boot loader: it does not start in on-chip memory");
    Ok(())
}

/// Runs the steps that need no Vivado, on stand-ins for its products, and reads the image back.
pub(crate) fn check(sh: &Shell) -> Result<()> {
    let folder = sh.create_dir("target/image/stand ins")?;
    let firmware = firmware::Args::USUAL;
    let elf = sh.read_binary_file(firmware::for_board(sh, &firmware)?)?;
    ensure!(check_fsbl(&elf).is_err(), "the firmware passed for a boot loader");
    let (fsbl, bitstream) = (folder.join("loader.elf"), folder.join("design.bit"));
    sh.write_file(&fsbl, stand_in_loader())?;
    sh.write_file(&bitstream, stand_in_bitstream())?;

    let args = Args { firmware, bitstream: Some(bitstream), xsa: None, fsbl: Some(fsbl) };
    make(sh, &args, &folder)?;
    let _inside = sh.push_dir(folder);
    let headers = cmd!(sh, "bootgen -arch zynq -read BOOT.BIN").quiet().read()?;
    let places = ["(fsbl.elf)", "(gaussip.bit)", "(firmware.elf)"].map(|part| headers.find(part));
    ensure!(
        places[0].is_some() && places.is_sorted(),
        "parts are missing or out of order:\n{headers}"
    );
    ensure!(
        headers.contains("exec_addr (0x10) : 0x001"),
        "the firmware does not start in DDR:\n{headers}"
    );
    Ok(())
}

/// An ARM ELF file with one segment at address zero, which holds an endless loop.
fn stand_in_loader() -> Vec<u8> {
    let header = [
        0x464C_457F,
        0x0001_0101,
        0,
        0,
        0x0028_0002,
        1,
        0,
        52,
        0,
        0x0500_0000,
        0x0020_0034,
        0x0028_0001,
        0,
    ];
    let segment = [1, 84, 0, 0, 4, 4, 5, 4];
    header.into_iter().chain(segment).chain([0xEAFF_FFFE]).flat_map(u32::to_le_bytes).collect()
}

/// A `.bit` file's header, and configuration data that does nothing.
fn stand_in_bitstream() -> Vec<u8> {
    let mut bytes = b"\0\x09\x0F\xF0\x0F\xF0\x0F\xF0\x0F\xF0\0\0\x01".to_vec();
    for (key, text) in
        [(b'a', "gaussip"), (b'b', "7z010clg400"), (b'c', "2024/01/01"), (b'd', "00:00:00")]
    {
        bytes.extend([&[key, 0, text.len() as u8 + 1], text.as_bytes(), &[0]].concat());
    }
    let data = [[0xFF; 4], SYNC_WORD, [0x20, 0, 0, 0], [0x20, 0, 0, 0]].concat();
    [&bytes[..], b"e", &(data.len() as u32).to_be_bytes(), &data].concat()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bitstream_for_another_part_and_other_files_are_refused() {
        assert!(check_bitstream(&stand_in_bitstream(), Board::Zybo).is_ok());
        assert!(check_bitstream(&stand_in_bitstream(), Board::Z720).is_err());
        assert!(check_bitstream(&stand_in_loader(), Board::Zybo).is_err());
        assert!(check_fsbl(&stand_in_loader()).is_ok());
        assert!(check_fsbl(&stand_in_bitstream()).is_err());
    }
}
