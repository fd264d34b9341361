//! `cargo xtask cortex-m`: the libraries on microcontrollers, and a call between two in QEMU.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{PipeReader, PipeWriter, pipe};
use std::path::{Path, PathBuf};
use std::process::{Child, Command};

use anyhow::{Context, Result, ensure};
use xshell::Shell;

use crate::cross::{self, Footprint, Target};
use crate::firmware::SPEECH;
use crate::packages;

const FOLDER: &str = "node-fw/cortex-m";
const CORTEX_M4F: &str = "thumbv7em-none-eabihf";
const CORTEX_M0: &str = "thumbv6m-none-eabi";

/// It brings in every other `no_std` crate, and the radio driver's `radio` feature.
const LIBRARIES: &str = "gaussip-board";

/// For the node and its radio. Resampling is extra, since converters on the node's clock need none.
const TICK_INSTRUCTIONS: u64 = 400_000;
const FLASH_BYTES: u64 = 192_000;
const RAM_BYTES: u64 = 48_000;

/// The firmware runs for 8 s, and loses nothing in the first 2 s.
const INPUT_SAMPLES: usize = 9 * 16_000;
const CLEAN_SAMPLES: usize = 24_000;
const LEAST_SNR_DB: f64 = 15.0;

/// Builds the libraries for the smallest and the usual microcontroller.
pub(crate) fn libraries(sh: &Shell) -> Result<()> {
    for triple in [CORTEX_M4F, CORTEX_M0] {
        let cargo = Target::require(sh, triple)?.cargo(sh, "build").args(["--package", LIBRARIES]);
        // Generating the code shows that it builds; optimising it would only take longer.
        cargo.args(["--config", "profile.dev.opt-level=0"]).run()?;
    }
    Ok(())
}

pub(crate) fn lint(sh: &Shell) -> Result<()> {
    Target::require(sh, CORTEX_M4F)?.lint(sh, FOLDER, &[""])
}

/// Runs a call between two Cortex-M4Fs, and checks the sound and what each needed.
pub(crate) fn call(sh: &Shell) -> Result<()> {
    packages::require(sh, &["qemu-system-arm"])?;
    let elf = Target::require(sh, CORTEX_M4F)?.build(sh, FOLDER, "gaussip-cortex-m", &[])?;
    let speech: Vec<i16> = hound::WavReader::open(sh.current_dir().join(SPEECH))?
        .samples()
        .collect::<Result<_, _>>()?;
    let folders = ["caller", "listener"].map(|role| cross::output_folder(sh).join(role));
    sh.write_file(folders[0].join("caller"), "")?;
    for (index, folder) in folders.iter().enumerate() {
        let input = speech.iter().cycle().skip(index * speech.len() / 2).take(INPUT_SAMPLES);
        let bytes: Vec<u8> = input.flat_map(|sample| sample.to_le_bytes()).collect();
        sh.write_file(folder.join("microphone"), bytes)?;
    }

    let ((at_caller, to_caller), (at_listener, to_listener)) = (pipe()?, pipe()?);
    let caller = start(&elf, &folders[0], at_caller, to_listener)?;
    let listener = start(&elf, &folders[1], at_listener, to_caller)?;
    let statuses = [caller, listener].map(|mut qemu| qemu.wait());
    let mut misses = Vec::new();
    for (index, status) in statuses.into_iter().enumerate() {
        let report = fs::read_to_string(folders[index].join("report"))?;
        ensure!(status?.success(), "the firmware failed: {report}");
        misses.extend(judge(
            &report,
            Footprint::of(&elf)?,
            [&folders[index], &folders[1 - index]],
        )?);
    }
    ensure!(misses.is_empty(), "{}", misses.join("; "));
    Ok(())
}

fn start(elf: &Path, folder: &Path, input: PipeReader, output: PipeWriter) -> Result<Child> {
    Command::new("qemu-system-arm")
        .args("-M mps2-an386 -display none -monitor none -serial none -semihosting".split(' '))
        .args(["-icount", "shift=3,sleep=off", "-kernel"])
        .arg(elf)
        .current_dir(folder)
        .stdin(input)
        .stdout(output)
        .stderr(File::create(folder.join("report"))?)
        .spawn()
        .context("cannot run qemu-system-arm")
}

/// Prints one end's figures, and returns those that are over their budgets.
fn judge(report: &str, footprint: Footprint, [own, peer]: [&PathBuf; 2]) -> Result<Vec<String>> {
    let lines = report.lines().filter_map(|line| line.split_once(' '));
    let figures: HashMap<_, u64> =
        lines.filter_map(|(name, value)| Some((name, value.parse().ok()?))).collect();
    let figure =
        |name| figures.get(name).copied().with_context(|| format!("no {name} in {report}"));
    let [worst, mean, stack, job_stack] =
        [figure("worst_tick")?, figure("mean_tick")?, figure("stack")?, figure("job_stack")?];
    let of_node = figure("worst_of_node")?;
    let [recovered, concealed] = [figure("recovered")?, figure("concealed")?];
    let ram = footprint.variables + stack + job_stack;
    let snr_db = snr_db(&samples(&peer.join("spoken"))?, &samples(&own.join("heard"))?);
    println!(
        "{}: {of_node} instructions in the node's worst tick; with both resamplers {worst}, and \
         {mean} on average\n  {} bytes of flash, {ram} of RAM ({job_stack} for public-key work)\n  \
         {snr_db:.1} dB of signal to noise, then in loss {recovered} frames recovered and \
         {concealed} concealed",
        own.file_name().unwrap_or_default().display(),
        footprint.stored
    );
    ensure!(snr_db >= LEAST_SNR_DB, "the speech did not come through");
    ensure!(recovered > 0 && concealed > 0, "the loss did not exercise the receiver");
    let budgets = [
        (of_node, TICK_INSTRUCTIONS, "instructions in a tick"),
        (footprint.stored, FLASH_BYTES, "bytes of flash"),
        (ram, RAM_BYTES, "bytes of RAM"),
    ];
    let over = budgets.into_iter().filter(|(used, budget, _)| used >= budget);
    Ok(over.map(|(used, budget, unit)| format!("{used} {unit} is not under {budget}")).collect())
}

fn samples(path: &Path) -> Result<Vec<f64>> {
    let bytes = fs::read(path)?;
    let samples = bytes.as_chunks().0.get(..CLEAN_SAMPLES).context("the call was cut short")?;
    Ok(samples.iter().map(|&pair| i16::from_le_bytes(pair).into()).collect())
}

fn snr_db(spoken: &[f64], heard: &[f64]) -> f64 {
    let signal: f64 = spoken.iter().map(|sample| sample * sample).sum();
    let noise: f64 = spoken.iter().zip(heard).map(|(a, b)| (a - b).powi(2)).sum();
    10.0 * (signal / noise).log10()
}
