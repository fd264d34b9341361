//! A listener at a terminal: ringing, the status line and the keys.

use std::io::{Read, Write};

use rustix::fs::{OFlags, fcntl_setfl};
use rustix::pty::{self, OpenptFlags};
use rustix::termios::{LocalModes, OptionalActions, Winsize, tcgetattr, tcsetattr, tcsetwinsize};

use super::pulse::Server;
use super::*;

/// The user's side of a pseudo-terminal, and the program that runs in it.
struct Terminal {
    keyboard_and_screen: File,
    program: Child,
    /// What has been shown since the last thing that was waited for.
    shown: Vec<u8>,
}

impl Terminal {
    fn run(command: &Command) -> Self {
        let flags = OpenptFlags::RDWR | OpenptFlags::NOCTTY | OpenptFlags::CLOEXEC;
        let user = pty::openpt(flags).unwrap();
        pty::unlockpt(&user).unwrap();
        tcsetwinsize(&user, Winsize { ws_row: 24, ws_col: 80, ws_xpixel: 0, ws_ypixel: 0 })
            .unwrap();
        fcntl_setfl(&user, OFlags::NONBLOCK).unwrap();
        let side = || pty::ioctl_tiocgptpeer(&user, flags).unwrap();

        let mut session = Command::new("setsid");
        session.arg("--ctty").arg(command.get_program()).args(command.get_args());
        session.envs(command.get_envs().filter_map(|(name, value)| Some((name, value?))));
        session.env("TERM", "xterm").current_dir(command.get_current_dir().unwrap());
        let program = session.stdin(side()).stdout(side()).stderr(side()).spawn().unwrap();
        Self { keyboard_and_screen: user.into(), program, shown: Vec::new() }
    }

    /// Returns everything up to and with `text`.
    #[track_caller]
    fn wait_for(&mut self, text: &str) -> String {
        wait_until(text, || {
            // This reads what there is, and then fails because there is no more yet.
            let _ = self.keyboard_and_screen.read_to_end(&mut self.shown);
            String::from_utf8_lossy(&self.shown).contains(text)
        });
        String::from_utf8_lossy(&std::mem::take(&mut self.shown)).into()
    }

    fn press(&mut self, key: char) {
        write!(self.keyboard_and_screen, "{key}").unwrap();
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        let _ = self.program.kill();
        let _ = self.program.wait();
    }
}

#[test]
fn the_user_declines_answers_mutes_and_hangs_up() {
    let scratch = paired();
    let server = Server::start(&scratch);
    let mut bob =
        Terminal::run(&server.client(scratch.command("listen 127.0.0.1:0 --home bob --once")));
    let at = listening_address(&bob.wait_for("\n"));

    let mut declined = Running::call(&scratch, at, "-o declined.wav");
    bob.wait_for("alice is calling");
    declined.wait_for("Ringing");
    bob.press('n');
    declined.fails_with("declined");
    assert!(!scratch.path("declined.wav").exists());

    // A refusal holds for a few seconds, so that a caller cannot ring without pause.
    let mut alice = Running::call(&scratch, at, "-o out.wav");
    wait_until("it rings again", || {
        if alice.child.try_wait().unwrap().is_some() {
            alice = Running::call(&scratch, at, "-o out.wav");
        }
        alice.stderr().contains("Ringing")
    });
    bob.wait_for("alice is calling");
    bob.press('y');
    assert!(bob.wait_for("drift").contains("alice, sealed"));
    // What a shell does to the terminal between Ctrl-Z and `fg`.
    let mut modes = tcgetattr(&bob.keyboard_and_screen).unwrap();
    modes.local_modes.insert(LocalModes::ICANON);
    tcsetattr(&bob.keyboard_and_screen, OptionalActions::Now, &modes).unwrap();
    bob.press('m');
    bob.wait_for("MUTED");
    bob.press('q');
    bob.wait_for("Call with alice");
    assert_eq!(alice.summary()["ended"], "the peer hung up");
    assert!(bob.program.wait().unwrap().success());
    let modes = tcgetattr(&bob.keyboard_and_screen).unwrap().local_modes;
    assert!(modes.contains(LocalModes::ICANON | LocalModes::ECHO));
}
