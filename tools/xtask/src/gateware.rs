//! The checks on the gateware that need no Vivado: lint, size, logic depth and constraints.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use xshell::{Shell, cmd};

use crate::packages;

const RTL: &str = "fabric/rtl";
const BOARDS: [&str; 3] = ["zybo", "z7-10", "z7-20"];
/// Of the 10 ns period, this leaves 4 ns for routing, which Yosys does not estimate.
const DELAY_LIMIT_PS: u32 = 6_000;

/// A kind of resource of the XC7Z010, the smallest part.
struct Resource {
    name: &'static str,
    available: u32,
    /// The starts of the names of the cells that use it, and how many units each takes.
    cells: &'static [(&'static str, u32)],
}

const RESOURCES: [Resource; 4] = [
    Resource {
        name: "LUTs",
        available: 17_600,
        // A distributed RAM takes at most a slice's four.
        cells: &[
            ("LUT", 1),
            ("INV", 1),
            ("SRL", 1),
            ("RAM1", 4),
            ("RAM2", 4),
            ("RAM3", 4),
            ("RAM6", 4),
        ],
    },
    Resource { name: "Flip-flops", available: 35_200, cells: &[("FD", 1)] },
    Resource { name: "DSP slices", available: 80, cells: &[("DSP48", 1)] },
    Resource { name: "18 kbit RAMs", available: 120, cells: &[("RAMB18", 1), ("RAMB36", 2)] },
];

/// Lints the top level and all below it, with every warning on.
pub(crate) fn lint(sh: &Shell) -> Result<()> {
    let _folder = sh.push_dir(RTL);
    cmd!(sh, "verilator --lint-only -Wall --top-module gaussip_top -F core.f -F board.f")
        .args(["check/empty_modules.vlt", "check/primitives.sv", "check/processor_wrapper.sv"])
        .run()?;
    Ok(())
}

/// Synthesises the top level, holds it to its limits, and checks each board's constraints.
pub(crate) fn synth(sh: &Shell) -> Result<()> {
    packages::require(sh, &["tcl", "yosys"])?;
    let output = sh.create_dir("target/synth")?;
    let _folder = sh.push_dir(&output);
    let rtl = "../../fabric/rtl";
    let lists = sh.read_file(format!("{rtl}/core.f"))? + &sh.read_file(format!("{rtl}/board.f"))?;
    let sources = lists.lines().chain(["check/processor_wrapper.sv"]);
    let sources = sources.map(|source| format!("{rtl}/{source}"));
    eprintln!("Synthesising; the log is {}", output.join("yosys.log").display());
    cmd!(sh, "yosys -qq -l yosys.log -s {rtl}/check/synth.ys {sources...}").quiet().run()?;

    let ports = sh.read_file("ports.txt")?;
    for board in BOARDS {
        cmd!(sh, "tclsh {rtl}/check/dry_run.tcl {board} {board}").stdin(&ports).quiet().run()?;
    }
    judge(&sh.read_file("cells.txt")?, &sh.read_file("timing.txt")?)
}

fn judge(statistics: &str, timing: &str) -> Result<()> {
    let cells: BTreeMap<&str, u32> = statistics.lines().filter_map(cell_count).collect();
    let count = |start: &str| -> u32 {
        cells.iter().filter(|(name, _)| name.starts_with(start)).map(|(_, count)| count).sum()
    };
    let mut faults = Vec::new();
    for Resource { name, available, cells } in RESOURCES {
        let used: u32 = cells.iter().map(|&(start, units)| units * count(start)).sum();
        let percent = 100.0 * f64::from(used) / f64::from(available);
        println!("{name:<14}{used:>6} of {available:>5}  {percent:>3.0} %");
        ensure!(used > 0, "Yosys reports no {name}; see target/synth/cells.txt");
        if 2 * used >= available {
            faults.push(format!("takes half or more of an XC7Z010's {name}"));
        }
    }
    let latches = count("LD");
    let delay_ps = longest_delay_ps(timing).context("no delay in target/synth/timing.txt")?;
    println!("{:<14}{latches:>6}\n{:<14}{delay_ps:>6} ps", "Latches", "Cell delay");
    if latches > 0 {
        faults.push("has a latch".to_owned());
    }
    if delay_ps >= DELAY_LIMIT_PS {
        faults.push(format!("has {DELAY_LIMIT_PS} ps or more of cell delay"));
    }
    ensure!(faults.is_empty(), "the design {}; see target/synth", faults.join(" and "));
    Ok(())
}

/// Reads a line such as `FDRE 2709`. Newer versions of Yosys put the count first.
fn cell_count(line: &str) -> Option<(&str, u32)> {
    let [first, second] = line.split_whitespace().collect::<Vec<_>>()[..] else { return None };
    let pair = |name, count: &str| Some((name, count.parse().ok()?));
    pair(first, second).or_else(|| pair(second, first))
}

fn longest_delay_ps(timing: &str) -> Option<u32> {
    let (_, rest) = timing.split_once("Latest arrival time in 'gaussip_top' is ")?;
    rest.split_once(':')?.0.parse().ok()
}

#[cfg(test)]
mod tests {
    use super::judge;

    const CELLS: &str = " LUT6 8000\n FDRE 10\n DSP48E1 39\n RAMB36E1 29\n";
    const TIMING: &str = "Latest arrival time in 'gaussip_top' is 5999:\n";

    #[test]
    fn each_limit_fails_the_design() {
        judge(CELLS, TIMING).unwrap();
        for (more, fault) in [
            ("INV 800", "LUTs"),
            ("17590 FDSE", "Flip-flops"),
            ("RAMB18E1 2", "RAMs"),
            ("LDCE 1", "latch"),
        ] {
            let error = judge(&format!("{CELLS}{more}"), TIMING).unwrap_err();
            assert!(error.to_string().contains(fault), "{error}");
        }
        assert!(judge(&CELLS.replace("39", "40"), TIMING).is_err());
        assert!(judge(CELLS, &TIMING.replace("5999", "6000")).is_err());
        assert!(judge("", TIMING).is_err());
    }
}
