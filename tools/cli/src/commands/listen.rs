//! `gaussip listen`.

use std::mem;

use anyhow::{Result, ensure};
use gaussip::args::{Home, WrongCall};
use gaussip::keys::KeyStore;
use gaussip::link::{Address, Via};
use gaussip::terminal;
use gaussip_node::{Config, Event, Settings};

use crate::phone::{CallOptions, Contacts, Phone, paired_peers};

/// Wait for calls from paired peers
#[derive(clap::Args)]
#[command(after_help = "Examples:
  gaussip listen
  gaussip listen :5000 --auto-answer --headphones
  gaussip listen --output heard.wav --once

The caller chooses the profile, bit rate and delay; given here, they only ask to be told when a call
differs. Later calls are recorded as heard-2.wav and so on. At a terminal, y answers, n declines,
m mutes and q hangs up.")]
pub(crate) struct Args {
    /// The HOST, PORT or HOST:PORT to listen on [default: every address, port 17754]
    #[arg(value_name = "ADDR")]
    address: Option<Address>,

    /// Exit after the first call
    #[arg(long)]
    once: bool,

    /// Open the microphone to any paired peer that calls, without asking
    #[arg(long)]
    auto_answer: bool,

    #[command(flatten)]
    via: Via,

    #[command(flatten)]
    home: Home,

    #[command(flatten)]
    options: CallOptions,
}

pub(crate) fn run(args: Args) -> Result<()> {
    let expected = args.options.chosen_settings()?;
    let store = KeyStore::new(args.home.path()?);
    let peers = paired_peers(&store)?;
    let link = args.via.listen(&args.address.clone().unwrap_or_default())?;
    let place = link.place();

    let auto_answer = args.auto_answer || !args.options.ends.input().is_device();
    let contacts = Contacts::new(store.clone(), &peers);
    let mut phone =
        args.options.phone(link, contacts, |config| Config { auto_answer, ..config })?;
    ensure!(
        auto_answer || phone.has_keyboard(),
        WrongCall("no terminal to ask at before the microphone opens; pass --auto-answer".into())
    );
    phone.say(format_args!("Listening on {place}"));
    let served = serve(&args, &mut phone, &store, expected);
    phone.finish().and(served)
}

fn serve(
    args: &Args,
    phone: &mut Phone,
    store: &KeyStore,
    expected: Option<Settings>,
) -> Result<()> {
    let mut loaded = None;
    let mut is_probe = false;
    while phone.is_in_call() || !phone.is_quitting() {
        // The store is read when it changes, and again as each call begins and ends.
        let version = Some(store.changed_at());
        if mem::replace(&mut loaded, version) != version {
            match phone.is_in_call() {
                true => phone.hang_up_if_forgotten(),
                false => phone.listen_for(phone.contacts.reloaded()?)?,
            }
        }
        for event in phone.step()? {
            match event {
                Event::Ringing { peer, .. } => {
                    terminal::bell();
                    phone.say(format_args!(
                        "{} is calling. Answer? [y/n]",
                        phone.contacts[peer].name
                    ));
                }
                Event::Missed => phone.say("The caller gave up"),
                Event::Connected { peer, plan, .. } => {
                    let settings = plan.settings();
                    (is_probe, loaded) = (settings.probe, None);
                    if is_probe {
                        phone.say(format_args!("Pinged by {}", phone.contacts[peer].name));
                    } else if expected.is_some_and(|expected| expected != settings) {
                        phone.say(format_args!("warning: the caller's settings hold: {settings}"));
                    }
                }
                Event::Ended(why) => {
                    loaded = None;
                    let Some(summary) = phone.conclude(why, None).filter(|_| !is_probe) else {
                        continue;
                    };
                    args.options.json.print(&summary)?;
                    if args.once {
                        return summary.check();
                    }
                }
                _ => {}
            }
        }
    }
    Ok(())
}
