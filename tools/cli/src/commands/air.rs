//! `gaussip air`.

use std::fs;
use std::os::unix::net::UnixListener;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result};
use gaussip::args::percent;
use gaussip::{interrupt, note};
use gaussip_mac::Channel;
use gaussip_sim::air::{Air, Loss, Wifi};
use gaussip_sim::shared_air;

/// Simulate a room, to try the radio commands with `--radio sim:SOCKET` and no hardware
#[derive(clap::Args)]
#[command(after_help = "Examples:
  gaussip air room.sock --loss 20 --wifi 50
  gaussip scan --radio sim:room.sock

Time in the room stands still while any of its programs is at work, so a busy machine slows a call
down and does not break it.")]
pub(crate) struct Args {
    /// The Unix socket to create
    socket: PathBuf,

    /// Lose this share of all frames
    #[arg(long, value_name = "PERCENT", default_value = "0", value_parser = percent)]
    loss: f64,

    /// Have Wi-Fi destroy this share of packets on four channels
    #[arg(long, value_name = "PERCENT", default_value = "0", value_parser = percent)]
    wifi: f64,

    /// The lowest of those channels
    #[arg(long, value_name = "11-26", default_value = "16")]
    wifi_channel: Channel,

    /// Decides which frames are lost
    #[arg(long, default_value_t = 0)]
    seed: u64,
}

pub(crate) fn run(args: Args) -> Result<()> {
    let mut air = Air::new(args.seed);
    air.add_wifi(Wifi {
        first_channel: args.wifi_channel,
        share: args.wifi,
        start: Duration::ZERO,
    });
    let mut loss = Loss::independent(args.loss, args.seed)?;
    air.add_hook(move |delivery| drop(delivery.heard.take_if(|_| loss.next_is_lost())));

    let path = args.socket.display();
    interrupt::defer();
    let listener = UnixListener::bind(&args.socket)
        .with_context(|| format!("cannot create {path} (remove it, or choose another)"))?;
    note!("Join with --radio sim:{path}; Ctrl-C stops the air");
    let served = shared_air::serve(&listener, air, interrupt::requested);
    fs::remove_file(&args.socket).with_context(|| format!("cannot remove {path}"))?;
    served.context("cannot serve the air")
}
