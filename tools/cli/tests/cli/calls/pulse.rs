//! Real devices, through cpal and a PulseAudio null sink that the test starts.

use super::*;

/// A sound server whose one speaker feeds its one microphone.
pub(super) struct Server<'a>(Running<'a>);

impl<'a> Server<'a> {
    pub(super) fn start(scratch: &'a Scratch) -> Self {
        let socket = scratch.path("pulse.socket");
        let mut command = Command::new("pulseaudio");
        command.args(["-n", "--daemonize=no", "--exit-idle-time=-1", "--use-pid-file=no"]);
        command.args(["--realtime=no", "--high-priority=no", "--disable-shm"]);
        command.args(["-L", "module-null-sink rate=48000 channels=1 format=s16le norewinds=1"]);
        let protocol = format!("auth-anonymous=1 socket='{}'", socket.display());
        command.arg("-L").arg(format!("module-native-protocol-unix {protocol}"));
        let server = Self(Running::start(scratch, keep_to(scratch, command)));
        wait_until("PulseAudio listens", || socket.exists());
        // ALSA splits a server's address at spaces, so it is relative to the folder.
        let config = "pcm.!default { type pulse server \"unix:pulse.socket\" }\n";
        fs::write(scratch.path("alsa.conf"), config).unwrap();
        server
    }

    /// `command`, with this server as its only sound hardware.
    pub(super) fn client(&self, mut command: Command) -> Command {
        command.env("ALSA_CONFIG_PATH", "alsa.conf");
        keep_to(self.0.scratch, command)
    }
}

/// Keeps PulseAudio's state in the folder, away from the user's own server.
fn keep_to(scratch: &Scratch, mut command: Command) -> Command {
    for variable in ["HOME", "XDG_CONFIG_HOME", "XDG_RUNTIME_DIR"] {
        command.env(variable, scratch.path(""));
    }
    command.env_remove("DISPLAY").env_remove("DBUS_SESSION_BUS_ADDRESS");
    command
}

/// The share of `sound`'s power that lies at `hz`.
fn share_at(hz: f64, sound: &[i16]) -> f64 {
    let turn = std::f64::consts::TAU * hz / f64::from(RATE_HZ);
    let samples = || sound.iter().map(|&sample| f64::from(sample)).zip(0..);
    let along =
        |wave: fn(f64) -> f64| samples().map(|(x, i)| x * wave(turn * f64::from(i))).sum::<f64>();
    let power: f64 = samples().map(|(x, _)| x * x).sum();
    2.0 * (along(f64::sin).powi(2) + along(f64::cos).powi(2))
        / (sound.len() as f64 * power.max(1.0))
}

#[test]
fn a_tone_goes_out_of_the_speaker_and_comes_back_by_the_microphone() {
    let scratch = paired();
    let tone: Vec<i16> = (0..6 * RATE_HZ)
        .map(|i| (8_000.0 * (f64::from(i % 32) / 32.0 * std::f64::consts::TAU).sin()) as i16)
        .collect();
    scratch.write_wav("tone.wav", RATE_HZ, &tone);
    let server = Server::start(&scratch);
    let listed = server.client(scratch.command("devices")).output().unwrap();
    assert_eq!(String::from_utf8(listed.stdout).unwrap().matches("* device:default").count(), 2);

    let listen = listen_command(&scratch, "127.0.0.1:0", "--once --auto-answer --headphones");
    let (mut bob, at) = Running::listening(&scratch, server.client(listen));
    Running::call(&scratch, at, "-i tone.wav -o echo.wav").summary();
    bob.summary();

    // A loaded machine leaves gaps in live sound, so this asks only for half a second of it.
    let echo = scratch.read_wav("echo.wav", RATE_HZ);
    let is_tone =
        |frame: &&[i16]| share_at(500.0, frame) > 0.95 && frame.iter().any(|&x| x > 7_000);
    let frames = echo.chunks(160).filter(is_tone).count();
    println!("{frames} of {} frames hold the tone", echo.len() / 160);
    assert!(frames > 50);
}

#[test]
fn a_silent_microphone_is_pointed_out_and_a_vanished_one_ends_the_call() {
    let scratch = paired();
    let server = Server::start(&scratch);
    let (mut bob, at) = Running::listen(&scratch, "--once -o out.wav");
    let mut alice = Running::start(&scratch, server.client(call_command(&scratch, at, "-o none")));
    alice.wait_for("gives only zeros");
    drop(server);
    alice.fails_with("the default microphone stopped working");
    assert!(alice.stderr().lines().count() < 8, "{}", alice.stderr());
    assert_eq!(bob.summary()["ended"], "the peer hung up");
}

#[test]
fn no_microphone_opens_unasked_and_an_unknown_one_is_named() {
    let scratch = paired();
    let server = Server::start(&scratch);
    let listen = |arguments| {
        Running::start(&scratch, server.client(listen_command(&scratch, "127.0.0.1:0", arguments)))
    };
    let mut unasked = listen("");
    unasked.exits_with(2);
    assert!(unasked.stderr().contains("pass --auto-answer"));
    listen("--auto-answer -i device:Theremin").fails_with("`gaussip devices` lists the choices");
}

#[test]
fn a_mono_microphone_that_the_system_spreads_over_four_channels_is_no_array() {
    let scratch = paired();
    write_sound(&scratch, "in.wav", 60.0);
    let server = Server::start(&scratch);
    let options = "--once --auto-answer --headphones --talker loudest";
    let listen = listen_command(&scratch, "127.0.0.1:0", options);
    let (bob, at) = Running::listening(&scratch, server.client(listen));
    let _alice = Running::call(&scratch, at, "-i in.wav");
    bob.wait_for("channel 2 is a duplicate of channel 1");
}
