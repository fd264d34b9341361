//! Files to write, where `-` is standard output.
//!
//! An output is written beside its path and renamed when complete, so a failed or interrupted run
//! leaves what was there before. Pipes and devices are written directly.

use std::fs::{self, File};
use std::io::{self, BufWriter, ErrorKind, IsTerminal, Seek, SeekFrom, Write, stderr, stdout};
use std::path::{self, Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, PoisonError};

use anyhow::{Result, ensure};
use same_file::Handle;
use tempfile::TempPath;

use crate::args::WrongCall;
use crate::input::{duplicate, is_standard_stream};

const BUFFER_BYTES: usize = 64 * 1024;

/// Outputs that are open, so that Ctrl-C can remove them and no two get the same path.
static OPEN: Mutex<Vec<Claim>> = Mutex::new(Vec::new());

/// Whether an output has taken standard output.
static IS_STDOUT_TAKEN: AtomicBool = AtomicBool::new(false);

struct Claim {
    path: PathBuf,
    /// The unfinished file; dropping this removes it.
    draft: Option<TempPath>,
}

fn open_outputs() -> MutexGuard<'static, Vec<Claim>> {
    OPEN.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Removes every unfinished file. The lock is held to the end, so no new one can appear.
pub(crate) fn abandon_all_and_exit(code: i32) -> ! {
    let mut claims = open_outputs();
    claims.clear();
    std::process::exit(code)
}

/// Where a command's results go: standard output, or standard error once an output has taken that.
pub struct Results;

impl Results {
    fn with<T>(action: impl FnOnce(&mut dyn Write) -> io::Result<T>) -> io::Result<T> {
        if IS_STDOUT_TAKEN.load(Relaxed) {
            return action(&mut stderr());
        }
        action(&mut stdout()).map_err(|error| explain(Path::new("-"), error))
    }
}

impl Write for Results {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        Self::with(|stream| stream.write(bytes))
    }

    fn flush(&mut self) -> io::Result<()> {
        Self::with(|stream| stream.flush())
    }
}

/// A path that has been found fit to write to. It comes from [`Force`](crate::args::Force).
#[derive(Clone, Debug)]
pub struct Target {
    /// As the user gave it.
    name: PathBuf,
    /// Absolute, with links followed.
    path: PathBuf,
    is_stream: bool,
    replace: bool,
    #[cfg_attr(not(unix), expect(dead_code))]
    mode: u32,
}

impl Target {
    pub(crate) fn new(name: &Path, replace: bool, inputs: &[&Path]) -> Result<Self> {
        let name = if name == "/dev/stdout" || name == "/dev/fd/1" { Path::new("-") } else { name };
        let mut target =
            Self { name: name.into(), path: name.into(), is_stream: true, replace, mode: 0o666 };
        if is_standard_stream(name) {
            ensure!(
                !stdout().is_terminal(),
                WrongCall("standard output is a terminal; name a file, or pipe it on".into())
            );
            return Ok(target);
        }
        let shown = name.display();
        let is_folder = name.is_dir() || name.to_string_lossy().ends_with(path::is_separator);
        ensure!(!is_folder, "{shown} is a folder; name a file in it");
        if name.exists() && !name.is_file() {
            return Ok(target);
        }
        if name.exists() {
            let is_input = inputs.iter().any(|input| is_same_file(input, name));
            ensure!(!is_input, "{shown} is also the input; choose another output");
            ensure!(replace, "{shown} already exists; pass --force to replace it");
        }
        target.is_stream = false;
        target.path = resolve(name).map_err(|error| target.explain(error))?;
        Ok(target)
    }

    /// Makes the file readable by its owner alone, as keys must be.
    pub fn private(self) -> Self {
        Self { mode: 0o600, ..self }
    }

    /// Starts an output that appears only once it is [committed](Output::commit).
    pub fn create(&self) -> Result<Output> {
        let mut claims = open_outputs();
        let is_taken = claims.iter().any(|claim| claim.path == self.path);
        let is_shareable = self.is_stream && !is_standard_stream(&self.name);
        ensure!(
            !is_taken || is_shareable,
            WrongCall(format!("two outputs go to {}; give each its own", self.name.display()))
        );
        let (file, draft) = if self.is_stream {
            // Opening a named pipe waits for its reader, and Ctrl-C must work meanwhile.
            drop(claims);
            let file = self.open_stream().map_err(|error| self.explain(error))?;
            claims = open_outputs();
            (file, None)
        } else {
            let (file, draft) = self.open_draft().map_err(|error| self.explain(error))?;
            (file, Some(draft))
        };
        claims.push(Claim { path: self.path.clone(), draft });
        Ok(Output { file: BufWriter::with_capacity(BUFFER_BYTES, file), target: self.clone() })
    }

    /// Moves the output that was created here to its path, unless it already is there.
    pub(crate) fn publish(&self) -> Result<()> {
        let mut claims = open_outputs();
        let claim = claims.iter_mut().find(|claim| claim.path == self.path);
        let Some(draft) = claim.and_then(|claim| claim.draft.take()) else { return Ok(()) };
        let Self { path, replace, .. } = self;
        let placed = if *replace { draft.persist(path) } else { draft.persist_noclobber(path) };
        Ok(placed.map_err(|failure| self.explain(failure.error))?)
    }

    fn open_stream(&self) -> io::Result<File> {
        if is_standard_stream(&self.name) {
            IS_STDOUT_TAKEN.store(true, Relaxed);
            return duplicate(stdout());
        }
        File::options().write(true).open(&self.path)
    }

    fn open_draft(&self) -> io::Result<(File, TempPath)> {
        let mut options = File::options();
        options.write(true).create_new(true);
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, self.mode);
        let folder = self.path.parent().unwrap_or(&self.path);
        let mut builder = tempfile::Builder::new();
        builder.prefix(".gaussip-").suffix(".part");
        Ok(builder.make_in(folder, |path| options.open(path))?.into_parts())
    }

    fn explain(&self, error: io::Error) -> io::Error {
        explain(&self.name, error)
    }
}

/// Names the output and a remedy. The error keeps its kind, but a closed pipe is a failure like any
/// other if it costs an unfinished file.
fn explain(name: &Path, error: io::Error) -> io::Error {
    let name = match is_standard_stream(name) {
        true => "to standard output".into(),
        false => name.display().to_string(),
    };
    let remedy = match error.kind() {
        ErrorKind::NotFound => "create its folder first",
        ErrorKind::AlreadyExists => "pass --force to replace it",
        ErrorKind::StorageFull | ErrorKind::QuotaExceeded => "make room, or write elsewhere",
        ErrorKind::BrokenPipe if open_outputs().iter().any(|claim| claim.draft.is_some()) => {
            let remedy = "so no file was written; read the pipe to its end";
            return io::Error::other(format!("cannot write {name}: {error}, {remedy}"));
        }
        _ => "write elsewhere",
    };
    io::Error::new(error.kind(), format!("cannot write {name}: {error}; {remedy}"))
}

fn is_same_file(input: &Path, output: &Path) -> bool {
    let input = match input {
        _ if is_standard_stream(input) => Handle::stdin(),
        // Opening a named pipe again could wait for ever, and it is not the output file.
        _ if !input.is_file() => return false,
        _ => Handle::from_path(input),
    };
    matches!((input, Handle::from_path(output)), (Ok(input), Ok(output)) if input == output)
}

fn resolve(name: &Path) -> io::Result<PathBuf> {
    if name.exists() {
        return fs::canonicalize(name);
    }
    let absolute = path::absolute(name)?;
    let parts = absolute.parent().zip(absolute.file_name());
    let (folder, file) = parts.ok_or(ErrorKind::NotFound)?;
    Ok(fs::canonicalize(folder)?.join(file))
}

/// A buffered output whose errors name it. Dropped without a commit, it leaves no file.
#[derive(Debug)]
pub struct Output {
    file: BufWriter<File>,
    target: Target,
}

impl Output {
    /// Whether this is a file, in which a header can be completed afterwards.
    pub fn is_seekable(&self) -> bool {
        !self.target.is_stream
    }

    /// Puts what has been written at its path.
    ///
    /// A live recording commits at its start and writes on, so it keeps what was heard whatever
    /// happens later.
    pub fn commit(&mut self) -> Result<()> {
        self.flush()?;
        self.target.publish()
    }
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file.write(bytes).map_err(|error| self.target.explain(error))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush().map_err(|error| self.target.explain(error))
    }
}

impl Seek for Output {
    fn seek(&mut self, position: SeekFrom) -> io::Result<u64> {
        self.file.seek(position).map_err(|error| self.target.explain(error))
    }
}

impl Drop for Output {
    fn drop(&mut self) {
        open_outputs().retain(|claim| claim.path != self.target.path);
    }
}
