//! Calls between files and pipes.

use std::io::Write;
use std::process::Stdio;

use super::*;

#[test]
fn both_ends_hear_every_sample_and_the_capture_is_valid() {
    let scratch = paired();
    let question = write_sound(&scratch, "question.wav", 1.5);
    let answer = write_sound(&scratch, "answer.wav", 0.3);
    let taps = "--capture bob.pcapng --keylog bob.keys";
    let (mut bob, at) =
        Running::listen(&scratch, &format!("--once -i answer.wav -o bob.wav {taps}"));
    let alice = Running::call(&scratch, at, "-i question.wav -o alice.wav").summary();
    let bob = bob.summary();

    assert_heard(&scratch, "bob.wav", &question);
    assert!(snr_db(&answer, &scratch.read_wav("alice.wav", RATE_HZ)) > 25.0);
    assert_eq!((&alice["peer"], &alice["ended"]), (&"bob".into(), &"hung up".into()));
    assert_eq!(
        (&bob["sealed"], &bob["lost"], &bob["concealed"]),
        (&true.into(), &0.into(), &0.into())
    );
    assert_eq!(String::from_utf8(scratch.read("bob.keys")).unwrap().matches("_KEY ").count(), 2);
    assert!(good_frames(&scratch, "bob.pcapng") > 200);
}

/// How many frames TShark finds. It must find no others.
fn good_frames(scratch: &Scratch, capture: &str) -> usize {
    let mut tshark = Command::new("tshark");
    tshark.arg("-nr").arg(scratch.path(capture)).args(["-T", "fields", "-e", "wpan.fcs_ok"]);
    let output = tshark.output().expect("`cargo xtask test` installs TShark");
    let verdicts = String::from_utf8(output.stdout).unwrap();
    assert!(output.status.success() && verdicts.lines().all(|ok| ["1", "True"].contains(&ok)));
    verdicts.lines().count()
}

#[test]
#[cfg(unix)]
fn no_sound_is_lost_when_either_process_is_held_up() {
    use rustix::process::Signal;
    let scratch = paired();
    let spoken = write_sound(&scratch, "in.wav", 4.0);
    let (mut bob, at) = Running::listen(&scratch, "--once -o out.wav --capture air --keylog keys");
    let mut alice = Running::call(&scratch, at, "-i in.wav");
    wait_for_sound(&scratch, "out.wav", 0.1);
    for held in [&bob, &alice] {
        crate::support::signal(&held.child, Signal::STOP);
        std::thread::sleep(std::time::Duration::from_millis(1_500));
        crate::support::signal(&held.child, Signal::CONT);
    }
    alice.summary();
    bob.summary();
    assert_heard(&scratch, "out.wav", &spoken);

    // Played as for a speaker, these hold-ups would be concealed.
    scratch.succeeds("inspect air --keylog keys --audio replayed.wav");
    assert!(scratch.read("replayed.wav") == scratch.read("out.wav"));
}

#[test]
fn pipes_carry_sound_and_the_summary_stays_out_of_it() {
    let scratch = paired();
    let spoken = write_sound(&scratch, "in.wav", 0.5);
    let (mut bob, at) = Running::listen(&scratch, "--once -o -");
    let mut command = call_command(&scratch, at, "-i -");
    command.stdin(Stdio::piped());
    let mut alice = Running::start(&scratch, command);
    alice.child.stdin.take().unwrap().write_all(&scratch.read("in.wav")).unwrap();
    alice.summary();
    bob.exits_with(0);

    fs::write(scratch.path("out.wav"), bob.stdout()).unwrap();
    let heard = gaussip::audio::MonoInput::open(&scratch.path("out.wav"), RATE_HZ).unwrap();
    assert!(snr_db(&spoken, &heard.read_to_end().unwrap()) > 30.0);
    assert_eq!(bob.stdout().len(), 44 + 2 * spoken.len());
    assert!(bob.stderr().contains(r#""peer":"alice""#));
}

#[test]
fn the_callers_profile_holds() {
    let scratch = paired();
    write_sound(&scratch, "in.wav", 0.2);
    for settings in ["--profile music --bitrate 72", "--profile classic", "--one-way --delay 200"] {
        let (mut bob, at) = Running::listen(&scratch, "--once -o out.wav --force");
        Running::call(&scratch, at, &format!("-i in.wav {settings}")).summary();
        bob.summary();
        let factor = if settings.contains("--profile") { 3 } else { 1 };
        assert_eq!(scratch.read_wav("out.wav", factor * RATE_HZ).len() as u32, factor * 3_201);
    }
}

#[test]
#[cfg(unix)]
fn later_calls_get_new_files_and_ctrl_c_leaves_valid_ones() {
    let scratch = paired();
    let first = write_sound(&scratch, "first.wav", 0.2);
    let second = write_sound(&scratch, "second.wav", 60.0);
    fs::write(scratch.path("out-2.wav"), "older").unwrap();
    let (mut bob, at) = Running::listen(&scratch, "-o out.wav --force --capture bob.pcapng");
    Running::call(&scratch, at, "-i first.wav").summary();
    wait_until("the first call is over", || !bob.stdout().is_empty());
    let mut alice =
        Running::start(&scratch, scratch.command("call bob --home alice --json -i second.wav"));
    wait_for_sound(&scratch, "out-3.wav", 0.3);
    crate::support::press_ctrl_c(&bob.child);
    bob.exits_with(0);

    assert_eq!(alice.summary()["ended"], "the peer hung up");
    assert_heard(&scratch, "out.wav", &first);
    assert_eq!(scratch.read("out-2.wav"), b"older");
    let heard = scratch.read_wav("out-3.wav", RATE_HZ);
    assert!(heard.len() > 4_800 && snr_db(&second[..4_800], &heard) > 30.0);
    assert!(good_frames(&scratch, "bob.pcapng") > 100);
}

#[test]
fn a_file_that_breaks_off_hangs_up_and_the_peer_keeps_what_it_heard() {
    let scratch = paired();
    let spoken = write_sound(&scratch, "in.wav", 1.0);
    fs::write(scratch.path("cut.wav"), &scratch.read("in.wav")[..16_000]).unwrap();
    let (mut bob, at) = Running::listen(&scratch, "--once -o out.wav");
    Running::call(&scratch, at, "-i cut.wav").fails_with("cut.wav is cut off");
    assert_eq!(bob.summary()["ended"], "the peer hung up");
    assert!(snr_db(&spoken[..7_000], &scratch.read_wav("out.wav", RATE_HZ)) > 30.0);
}

#[test]
fn what_cannot_work_is_refused_before_any_call() {
    let scratch = paired();
    write_sound(&scratch, "in.wav", 0.1);
    let before = scratch.names();
    let (call, listen) = ("call bob 127.0.0.1:0 --home alice", "listen 127.0.0.1:0 --home bob");
    for (command, arguments, code, complaint) in [
        (call, "-i absent.wav --capture new.pcapng", 1, "cannot read absent.wav"),
        (call, "-i in.wav -o in.wav --force", 1, "is also the input"),
        (call, "-i in.wav --bitrate 76", 2, "16 to 72"),
        (call, "-i in.wav --delay 21", 2, "22 to 200"),
        (call, "-i in.wav -o x --capture x", 2, "two outputs"),
        ("call bob --home alice", "-i in.wav", 1, "no address is known"),
        ("call bob:x --home alice", "-i in.wav", 1, "the peers are: bob"),
        (listen, "-o in.wav", 1, "--force"),
        (listen, "-o absent/out.wav", 1, "cannot write"),
        ("listen 127.0.0.1:0", "-o out.wav", 1, "gaussip pair"),
    ] {
        scratch.fails(&format!("{command} {arguments}"), code, complaint);
    }
    assert_eq!(scratch.names(), before);
}

#[test]
fn each_end_sends_its_own_talker_out_of_an_array() {
    let (scratch, scene) = (paired(), crate::array::Scene::new());
    crate::array::write(&scratch, "room.wav", &scene.usual());
    let (mut bob, at) = Running::listen(&scratch, "--once -i room.wav --talker 41 -o bob.wav");
    Running::call(&scratch, at, "-i room.wav --talker -31 -o alice.wav").summary();
    bob.summary();
    assert!(!bob.stderr().contains("warning"), "{}", bob.stderr());
    assert!(scene.is_talker(0, &scratch.read_wav("bob.wav", RATE_HZ)));
    assert!(scene.is_talker(1, &scratch.read_wav("alice.wav", RATE_HZ)));
}
