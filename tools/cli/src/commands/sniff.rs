//! `gaussip sniff`.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use gaussip::args::{Force, within};
use gaussip::link::{RADIO_HELP, RadioChoice};
use gaussip::tap::Tap;
use gaussip::{clock, interrupt, note};
use gaussip_mac::search::MEETING_CHANNELS;
use gaussip_mac::{Action, Channel, Command};

/// How often the capture is flushed, and Ctrl-C looked for.
const FLUSH_PERIOD: Duration = Duration::from_millis(100);

/// Capture every good 802.15.4 frame on one channel, until Ctrl-C
#[derive(clap::Args)]
#[command(after_help = "Examples:
  gaussip sniff --radio spi:/dev/spidev0.0 --channel 15 -o air.pcapng
  gaussip sniff --radio spi:/dev/spidev0.0 -o - | wireshark -k -i -

A call changes channel as it likes; give both its ends the same --channel to keep it in view.")]
pub(crate) struct Args {
    #[arg(long, help = RADIO_HELP)]
    radio: RadioChoice,

    /// The channel to listen on
    #[arg(long, value_name = "11-26", default_value_t = MEETING_CHANNELS[0])]
    channel: Channel,

    /// The capture; `-` for standard output
    #[arg(short, long, value_name = "FILE.pcapng")]
    output: PathBuf,

    /// Stop after this long
    #[arg(long, value_name = "SECONDS", value_parser = within(1..=u32::MAX, "seconds"))]
    duration: Option<u32>,

    #[command(flatten)]
    force: Force,
}

pub(crate) fn run(args: Args) -> Result<()> {
    let channel = args.channel;
    let mut link = args.radio.open(Some(channel))?;
    let mut tap =
        Tap::create(Some(&args.output), None, link.config(false).medium, args.force, &[])?;
    let start = clock::now();
    link.submit(Command { at: start, channel, action: Action::Listen })?;
    interrupt::defer();
    note!("Capturing channel {channel} on {}", link.place());

    let end = args.duration.map_or(Duration::MAX, |s| start + Duration::from_secs(s.into()));
    let mut frames = 0_u64;
    while !interrupt::requested() && clock::now() < end {
        let flush_at = end.min(clock::now() + FLUSH_PERIOD);
        while clock::now() < flush_at {
            if let Some(traffic) = link.wait(flush_at)? {
                tap.handle_traffic(&traffic)?;
                frames += 1;
            }
        }
        tap.commit()?;
    }
    note!("Captured {frames} frames");
    if let Some(trouble) = link.trouble() {
        note!("warning: the radio stopped working: {trouble}");
    }
    tap.finish()
}
