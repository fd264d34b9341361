//! Single keys from the terminal, while a command runs.

use std::io::{IsTerminal, Read, stderr, stdin};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::{Duration, Instant};

pub(crate) use self::terminal::restore as restore_terminal;

/// A shell resets the terminal when it suspends a job, so the mode is set again this often.
const RENEWAL: Duration = Duration::from_millis(250);

/// While this lives, keys arrive without Enter and are not echoed. Ctrl-C works as ever.
pub struct Keyboard {
    keys: Receiver<u8>,
    renewed_at: Instant,
}

impl Keyboard {
    /// `None` unless a user can both see the program's questions and type to it.
    pub fn open() -> Option<Self> {
        if !stdin().is_terminal() || !stderr().is_terminal() {
            return None;
        }
        terminal::unbuffer()?;
        let (sender, keys) = mpsc::channel();
        thread::spawn(move || {
            stdin().lock().bytes().map_while(Result::ok).try_for_each(|key| sender.send(key))
        });
        Some(Self { keys, renewed_at: Instant::now() })
    }

    /// The next key that was pressed, in lower case.
    pub fn poll(&mut self) -> Option<char> {
        if self.renewed_at.elapsed() > RENEWAL {
            self.renewed_at = Instant::now();
            terminal::unbuffer();
        }
        self.keys.try_recv().ok().map(|key| key.to_ascii_lowercase().into())
    }
}

impl Drop for Keyboard {
    fn drop(&mut self) {
        restore_terminal();
    }
}

#[cfg(unix)]
mod terminal {
    use std::io::stdin;
    use std::sync::OnceLock;

    use rustix::termios::{self, LocalModes, OptionalActions::Now, Termios};

    static ORIGINAL: OnceLock<Termios> = OnceLock::new();

    pub(super) fn unbuffer() -> Option<()> {
        let mut modes = termios::tcgetattr(stdin()).ok().filter(|_| is_in_foreground())?;
        ORIGINAL.get_or_init(|| modes.clone());
        modes.local_modes.remove(LocalModes::ICANON | LocalModes::ECHO);
        termios::tcsetattr(stdin(), Now, &modes).ok()
    }

    pub(crate) fn restore() {
        if let Some(original) = ORIGINAL.get().filter(|_| is_in_foreground()) {
            let _ = termios::tcsetattr(stdin(), Now, original);
        }
    }

    /// A background job that touches the terminal is stopped.
    fn is_in_foreground() -> bool {
        termios::tcgetpgrp(stdin()) == Ok(rustix::process::getpgrp())
    }
}

/// Here the console keeps its line editor, so each key needs an Enter.
#[cfg(not(unix))]
mod terminal {
    pub(super) fn unbuffer() -> Option<()> {
        Some(())
    }

    pub(crate) fn restore() {}
}
