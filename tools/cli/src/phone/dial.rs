//! Finding a peer, and calling until it answers.

use std::time::Duration;

use anyhow::{Result, anyhow, bail, ensure};
use gaussip::args::{Home, within};
use gaussip::keys::{KeyStore, Peer};
use gaussip::link::{Address, Link, Via};
use gaussip_node::{Config, End, Event, Plan};

use super::{Contacts, Figures, Phone, Summary};

/// With several pairings to try, each gets this long in the first round, and more in the next.
const TURN: Duration = Duration::from_millis(500);

#[derive(Clone, Debug, clap::Args)]
pub(crate) struct Destination {
    /// A name from `gaussip peers`, or the HOST[:PORT] where some paired peer listens
    #[arg(value_name = "NAME|ADDR")]
    peer: String,

    /// Where NAME listens now, if not where it was last reached
    #[arg(value_name = "ADDR")]
    address: Option<Address>,

    /// How long to wait for a first reply
    #[arg(long, value_name = "SECONDS", default_value_t = 10, value_parser = within(1..=86_400u32, "seconds"))]
    timeout: u32,

    #[command(flatten)]
    via: Via,

    #[command(flatten)]
    home: Home,
}

/// A link towards a destination, and the pairings that may work there.
pub(crate) struct Route {
    pub(crate) link: Box<dyn Link>,
    pub(crate) contacts: Contacts,
    pub(crate) dialler: Dialler,
}

pub(crate) struct Dialler {
    /// Who or where, for messages.
    label: String,
    /// What to remember as the peer's address.
    address: Option<Address>,
    timeout: Duration,
}

impl Destination {
    pub(crate) fn find(&self) -> Result<Route> {
        let store = KeyStore::new(self.home.path()?);
        let (peers, address) = self.choose(super::contacts::paired_peers(&store)?)?;
        let address = address.filter(|_| self.via.is_network());
        let label = match (&peers[..], &address) {
            ([peer], Some(address)) => format!("{} at {address}", peer.name),
            (_, Some(address)) => address.to_string(),
            (_, None) => self.peer.clone(),
        };
        let link = self.via.connect(address.as_ref())?;
        let dialler = Dialler { label, address, timeout: Duration::from_secs(self.timeout.into()) };
        Ok(Route { link, contacts: Contacts::new(store, &peers), dialler })
    }

    /// The peers that may be meant, likeliest first, and where to look for them.
    fn choose(&self, mut peers: Vec<Peer>) -> Result<(Vec<Peer>, Option<Address>)> {
        let typed = &self.peer;
        if let Some(index) = peers.iter().position(|peer| peer.is_named(typed)) {
            let peer = peers.swap_remove(index);
            let address = self.address.clone().or_else(|| stored_address(&peer));
            ensure!(
                address.is_some() || !self.via.is_network(),
                "no address is known for {typed}; give it once, as in `gaussip call {typed} HOST`"
            );
            return Ok((vec![peer], address));
        }
        let is_address = |address: &Address| self.address.is_none() && address.exists();
        let Some(address) = typed.parse().ok().filter(|a| self.via.is_network() && is_address(a))
        else {
            let names: Vec<&str> = peers.iter().map(|peer| peer.name.as_str()).collect();
            bail!("no peer or host is called {typed}; the peers are: {}", names.join(", "));
        };
        peers.sort_by_key(|peer| stored_address(peer).as_ref() != Some(&address));
        Ok((peers, Some(address)))
    }
}

fn stored_address(peer: &Peer) -> Option<Address> {
    peer.address.as_ref()?.parse().ok()
}

impl Dialler {
    pub(crate) fn configure(&self, config: Config) -> Config {
        Config { dial_timeout: Some(self.timeout), ..config }
    }

    /// Makes a call and sees it to its end, which comes after `duration` at the latest.
    pub(crate) fn call(
        &self,
        phone: &mut Phone,
        plan: Plan,
        duration: Option<Duration>,
        mut each_second: impl FnMut(Figures) -> Result<()>,
    ) -> Result<Summary> {
        self.dial(phone, plan)?;
        let (start, mut reported) = (phone.now, 0);
        loop {
            let elapsed = phone.now - start;
            if duration.is_some_and(|duration| elapsed >= duration) {
                phone.node.hang_up();
            } else if elapsed.as_secs() > reported {
                reported = elapsed.as_secs();
                let shown = phone.figures().map_or(Ok(()), &mut each_second);
                phone.hang_up_on(shown);
            }
            for event in phone.step()? {
                if let Event::Ended(why) = event {
                    let summary = phone.conclude(why, self.address.as_ref());
                    return summary.ok_or_else(|| self.explain(phone, why));
                }
            }
        }
    }

    /// Returns once the call is connected.
    fn dial(&self, phone: &mut Phone, plan: Plan) -> Result<()> {
        phone.say(format_args!("Calling {}", self.label));
        let count = phone.contacts.len();
        let give_up_at = phone.now + self.timeout;
        let (mut turns, mut next_turn_at) = (0, phone.now);
        loop {
            if !phone.runner.has_heard_peer() {
                ensure!(phone.now < give_up_at, self.explain(phone, End::NoReply));
                if phone.now >= next_turn_at && (turns == 0 || count > 1) {
                    phone.node.call(phone.now, turns % count, plan);
                    let round = (turns / count).min(2) as u32;
                    (turns, next_turn_at) = (turns + 1, phone.now + TURN * 2u32.pow(round));
                }
            }
            for event in phone.step()? {
                match event {
                    Event::Connected { .. } => return Ok(()),
                    Event::PeerRinging => phone.say("Ringing"),
                    Event::Ended(why) => return Err(self.explain(phone, why)),
                    _ => {}
                }
            }
        }
    }

    fn explain(&self, phone: &Phone, why: End) -> anyhow::Error {
        let (label, link) = (&self.label, phone.runner.link());
        match (why, link.trouble(), &self.address) {
            (End::HungUp, ..) => anyhow!("hung up before {label} answered"),
            (End::NoReply, Some(trouble), _) => {
                anyhow!("cannot reach {label}: {trouble}; check the address and this network")
            }
            (End::NoReply, None, Some(address)) => anyhow!(
                "no answer from {label}; check the address, that `gaussip listen` runs there, that \
                 no firewall or NAT blocks UDP port {}, and that `gaussip peers` shows the same \
                 pairing at both ends",
                address.port()
            ),
            (End::NoReply, None, None) => anyhow!(
                "no answer from {label}; check that it is listening and in range, and that both \
                 ends have the same pairing"
            ),
            _ => anyhow!("cannot call {label}: {why}"),
        }
    }
}
