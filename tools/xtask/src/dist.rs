//! `cargo xtask dist`: an archive of the program for this machine's platform.

use anyhow::Result;
use xshell::{Shell, cmd};

use crate::packages;

const DOCUMENTS: [&str; 5] =
    ["README.md", "CHANGELOG.md", "SECURITY.md", "LICENSE-APACHE", "LICENSE-MIT"];

/// Each shell, and the name under which it looks for its completions.
const COMPLETIONS: [(&str, &str); 4] = [
    ("bash", "gaussip.bash"),
    ("fish", "gaussip.fish"),
    ("powershell", "_gaussip.ps1"),
    ("zsh", "_gaussip"),
];

pub(crate) fn run(sh: &Shell) -> Result<()> {
    packages::require(sh, packages::BUILD)?;
    let host = cmd!(sh, "rustc --print host-tuple").read()?;
    let name = format!("gaussip-{}-{host}", env!("CARGO_PKG_VERSION"));
    let folder = sh.current_dir().join("target/dist").join(&name);
    sh.remove_path(&folder)?;

    cmd!(sh, "cargo install --path tools/cli --locked --no-track --root {folder}").run()?;
    let program = folder.join("bin/gaussip");
    cmd!(sh, "{program} manual -o {folder}/share/man/man1").run()?;
    for (shell, file) in COMPLETIONS {
        let script = cmd!(sh, "{program} completions {shell}").output()?.stdout;
        sh.write_file(folder.join("share/completions").join(file), script)?;
    }
    cmd!(sh, "cp -R {DOCUMENTS...} docs {folder}").run()?;
    cmd!(sh, "tar -czf {folder}.tar.gz -C target/dist {name}").run()?;
    println!("{}.tar.gz", folder.display());
    Ok(())
}
