//! Cargo for bare-metal targets.
//!
//! A target's `core` library comes from rustup. Where rustup cannot add the target, `core` is built
//! from conda-forge's `rust-src` into a sysroot under `target/`, and the toolchain stays untouched.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use object::{Object, ObjectSegment, SegmentFlags};
use xshell::{Cmd, Shell, cmd};

/// A bare-metal target whose `core` library is in place.
pub(crate) struct Target {
    triple: &'static str,
    sysroot: Option<PathBuf>,
}

impl Target {
    pub(crate) fn require(sh: &Shell, triple: &'static str) -> Result<Self> {
        let libraries = cmd!(sh, "rustc --print target-libdir --target {triple}").quiet().read()?;
        if sh.path_exists(libraries) {
            return Ok(Self { triple, sysroot: None });
        }
        let version = cmd!(sh, "rustc --version").quiet().read()?;
        let version = version.split(' ').nth(1).context("rustc names no version")?;
        let sysroot = sh.current_dir().join("target").join(format!("sysroot-{version}"));
        if !sysroot.join("lib/rustlib").join(triple).exists() {
            if cmd!(sh, "rustup target add {triple}").ignore_stderr().run().is_ok() {
                return Ok(Self { triple, sysroot: None });
            }
            eprintln!("rustup cannot add {triple}; building its core library from source");
            build_core(sh, triple, version, &sysroot)?;
        }
        Ok(Self { triple, sysroot: Some(sysroot) })
    }

    /// `cargo SUBCOMMAND` for this target, in the shell's current folder.
    pub(crate) fn cargo<'a>(&self, sh: &'a Shell, subcommand: &str) -> Cmd<'a> {
        let triple = self.triple;
        let cargo = cmd!(sh, "cargo {subcommand} --target {triple}");
        let Some(sysroot) = &self.sysroot else { return cargo };
        // Unlike RUSTFLAGS, this adds to a project's own flags, and keeps a path with spaces whole.
        let flag = format!("--sysroot={}", sysroot.display());
        cargo.args(["--config", &format!("target.{triple}.rustflags=[{flag:?}]")])
    }

    /// Builds the program `name`, whose workspace is `folder`, and returns its ELF file.
    pub(crate) fn build(
        &self,
        sh: &Shell,
        folder: &str,
        name: &str,
        features: &[&str],
    ) -> Result<PathBuf> {
        let output = output_folder(sh);
        let _inside = sh.push_dir(folder);
        let cargo = self.cargo(sh, "build").args(["--release", "--features", &features.join(",")]);
        cargo.arg("--target-dir").arg(&output).run()?;
        Ok(output.join(self.triple).join("release").join(name))
    }

    /// Runs rustfmt and clippy on the workspace in `folder`, with each list of features in turn.
    pub(crate) fn lint(&self, sh: &Shell, folder: &str, feature_lists: &[&str]) -> Result<()> {
        let output = output_folder(sh);
        let _inside = sh.push_dir(folder);
        cmd!(sh, "cargo fmt --check").run()?;
        for features in feature_lists {
            let clippy = self.cargo(sh, "clippy").args(["--release", "--features", features]);
            clippy.arg("--target-dir").arg(&output).args(["--", "--deny", "warnings"]).run()?;
        }
        Ok(())
    }
}

/// Where bare-metal builds go.
pub(crate) fn output_folder(sh: &Shell) -> PathBuf {
    sh.current_dir().join("target/firmware")
}

/// The bytes of a program's loadable segments.
pub(crate) struct Footprint {
    /// Code, constants and the first values of variables.
    pub(crate) stored: u64,
    /// Those, and what starts out blank.
    pub(crate) in_memory: u64,
    /// What can be written.
    pub(crate) variables: u64,
}

impl Footprint {
    pub(crate) fn of(elf: &Path) -> Result<Self> {
        let bytes = std::fs::read(elf)?;
        let file = object::File::parse(&*bytes).with_context(|| elf.display().to_string())?;
        let writable = file.segments().filter(|segment| {
            matches!(segment.flags(), SegmentFlags::Elf { p_flags } if p_flags & object::elf::PF_W != 0)
        });
        Ok(Self {
            stored: file.segments().map(|segment| segment.file_range().1).sum(),
            in_memory: file.segments().map(|segment| segment.size()).sum(),
            variables: writable.map(|segment| segment.size()).sum(),
        })
    }
}

fn build_core(sh: &Shell, triple: &str, version: &str, sysroot: &Path) -> Result<()> {
    let package = sysroot.join("rust-src");
    let source = package.join("lib/rustlib/src/rust/library");
    if !source.exists() {
        cmd!(sh, "micromamba create --yes --quiet --prefix {package}")
            .args(["--channel", "conda-forge", "--no-deps", &format!("rust-src={version}")])
            .run()
            .with_context(|| format!("install the target {triple} with rustup, or micromamba"))?;
    }

    let work = sysroot.join("work");
    let manifest = "[package]\nname = \"empty\"\nedition = \"2024\"\n[workspace]\n";
    sh.write_file(work.join("Cargo.toml"), manifest)?;
    sh.write_file(work.join("src/lib.rs"), "#![no_std]\n")?;
    let inside = sh.push_dir(&work);
    // Only this build uses unstable features of Cargo; the firmware is stable Rust.
    cmd!(sh, "cargo build --release --target {triple} --target-dir target -Zbuild-std=core")
        .env("RUSTC_BOOTSTRAP", "1")
        .env("__CARGO_TESTS_ONLY_SRC_ROOT", source)
        .env("RUSTFLAGS", "-Cembed-bitcode=yes")
        .run()?;
    drop(inside);

    let staged = sh.create_dir(work.join(triple).join("lib"))?;
    for file in sh.read_dir(work.join("target").join(triple).join("release/deps"))? {
        let name = file.file_name().unwrap_or_default().to_string_lossy();
        if name.starts_with("libcore-") || name.starts_with("libcompiler_builtins-") {
            sh.copy_file(&file, &staged)?;
        }
    }
    // A build that is interrupted must not look finished.
    std::fs::rename(work.join(triple), sh.create_dir(sysroot.join("lib/rustlib"))?.join(triple))?;
    Ok(sh.remove_path(work)?)
}
