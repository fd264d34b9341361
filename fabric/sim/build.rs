//! Compiles the RTL and its shim into a static library, with Verilator.
//!
//! `rtl` is a link to the folder beside this crate, so that `cargo package` takes the sources along.

use std::env::var;
use std::process::Command;

fn main() {
    let (folder, out) = (var("CARGO_MANIFEST_DIR").unwrap(), var("OUT_DIR").unwrap());
    let status = Command::new("verilator")
        .args(["--cc", "--build", "--lib-create", "gaussip_core", "--top-module", "gaussip_core"])
        // Registers and memories start random, so the benches notice a missing reset.
        .args(["-O3", "--x-assign", "fast", "--x-initial", "unique", "-CFLAGS", "-fPIC"])
        .args(["-MAKEFLAGS", "CXX=c++ LINK=c++ AR=ar OPT_FAST=-O2 OPT_GLOBAL=-O1"])
        .args(["-j", &var("NUM_JOBS").unwrap(), "--Mdir", &out])
        .args(["-F", &format!("{folder}/rtl/core.f"), &format!("{folder}/src/shim.cpp")])
        .status()
        .expect("Verilator is missing; `cargo xtask test` installs it");
    assert!(status.success(), "Verilator could not build the RTL");

    println!("cargo::rerun-if-changed=rtl");
    println!("cargo::rerun-if-changed=src/shim.cpp");
    println!("cargo::rustc-link-search=native={out}");
    println!("cargo::rustc-link-lib=static=gaussip_core");
    println!("cargo::rustc-link-lib=stdc++");
}
