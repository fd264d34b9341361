//! Frames in ZEP datagrams.

use std::io::{self, ErrorKind};
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr};
use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use gaussip_mac::zep::{self, Packet};
use gaussip_mac::{Action, Channel, Command, FrameBuffer, Reception, Traffic, TrafficKind};
use gaussip_node::{Accepted, Config, Medium};
use mio::net::UdpSocket;
use mio::{Events, Interest, Poll, Token};
use socket2::{Domain, Socket, Type};

use super::{Address, Link};
use crate::clock;

/// Room for the packets of several seconds, or for a flood while this process waits its turn. The
/// system may grant less.
const RECEIVE_BUFFER_BYTES: usize = 4 << 20;

/// A UDP socket, and where its peer is.
///
/// Anyone can forge a source address or replay a handshake, so the peer moves only when its
/// newest authentic packet comes from somewhere else.
pub struct Udp {
    socket: UdpSocket,
    local: SocketAddr,
    poll: Poll,
    events: Events,
    /// Where packets go. A host name gives several, until one of them replies.
    peer: Vec<SocketAddr>,
    /// The source of the last frame, and of the last accepted handshake frame.
    heard_from: Option<SocketAddr>,
    reply_to: Option<SocketAddr>,
    sequence: u32,
    send_error: Option<io::Error>,
}

impl Udp {
    /// Waits at `address` for whoever comes. With no host, that is on IPv4 and IPv6 alike.
    pub fn listen(address: &Address) -> Result<Self> {
        let socket = match address.has_host() {
            true => bind(address.resolve()?[0]),
            false => bind_everywhere(address.port()),
        };
        let socket = socket.map_err(|error| {
            let remedy = match error.kind() {
                ErrorKind::AddrInUse => "stop the other listener, or choose another port",
                ErrorKind::PermissionDenied => "choose a port above 1023",
                _ => "name an address of this machine, or only a port",
            };
            anyhow!("cannot listen on {address}: {error}; {remedy}")
        })?;
        Self::new(socket, Vec::new()).context("cannot set up a socket")
    }

    /// Sends to `address`, from a port that the system picks.
    pub fn connect(address: &Address) -> Result<Self> {
        let peer = address.resolve()?;
        let socket = match peer.iter().all(SocketAddr::is_ipv4) {
            true => bind((Ipv4Addr::UNSPECIFIED, 0).into()),
            false => bind_everywhere(0),
        };
        socket.and_then(|socket| Self::new(socket, peer)).context("cannot set up a socket")
    }

    /// The address and port that the socket got.
    pub fn local_address(&self) -> SocketAddr {
        self.local
    }

    fn new(socket: Socket, peer: Vec<SocketAddr>) -> io::Result<Self> {
        let mut socket = UdpSocket::from_std(socket.into());
        let poll = Poll::new()?;
        poll.registry().register(&mut socket, Token(0), Interest::READABLE)?;
        Ok(Self {
            local: socket.local_addr()?,
            socket,
            poll,
            events: Events::with_capacity(1),
            peer,
            heard_from: None,
            reply_to: None,
            sequence: 0,
            send_error: None,
        })
    }

    /// A failure is lost like any packet: the network may be back in a moment.
    fn send(&self, datagram: &[u8], to: SocketAddr) -> io::Result<usize> {
        let to = match to {
            SocketAddr::V4(to) if self.local.is_ipv6() => {
                (to.ip().to_ipv6_mapped(), to.port()).into()
            }
            to => to,
        };
        self.socket.send_to(datagram, to)
    }

    fn unwrap(&mut self, datagram: &[u8], mut source: SocketAddr) -> Option<Traffic> {
        let packet = Packet::parse(datagram).ok()?;
        let frame = FrameBuffer::from_slice(packet.frame).ok()?;
        source.set_ip(source.ip().to_canonical());
        self.heard_from = Some(source);
        let kind = TrafficKind::Heard(Reception { frame, rssi_dbm: 0, lqi: packet.lqi });
        Some(Traffic { end: clock::now(), channel: Channel::new(packet.channel)?, kind })
    }
}

impl Link for Udp {
    fn config(&self, recording: bool) -> Config {
        Config::new(Medium::Network { recording })
    }

    fn submit(&mut self, Command { channel, action, .. }: Command) -> Result<Option<Traffic>> {
        let Some(frame) = action.frame() else { return Ok(None) };
        self.sequence = self.sequence.wrapping_add(1);
        let datagram = Packet { sequence: self.sequence, ..Packet::new(channel, frame) }.emit()?;
        let targets = match action {
            Action::Send(_) => self.reply_to.as_slice(),
            _ => &self.peer,
        };
        let results = targets.iter().map(|&to| self.send(&datagram, to));
        self.send_error = results.reduce(Result::or).and_then(Result::err);
        Ok(Some(Traffic { end: clock::now(), channel, kind: TrafficKind::Sent(frame.clone()) }))
    }

    fn wait(&mut self, until: Duration) -> Result<Option<Traffic>> {
        let mut datagram = [0; zep::MAX_LEN];
        loop {
            match self.socket.recv_from(&mut datagram) {
                Ok((length, source)) => return Ok(self.unwrap(&datagram[..length], source)),
                Err(error) if error.kind() == ErrorKind::WouldBlock => {}
                // Windows reports an oversized datagram, or a closed port at the peer, this way.
                Err(_) if cfg!(windows) => return Ok(None),
                Err(error) => return Err(error).context("cannot read from the network"),
            }
            let Some(timeout) = until.checked_sub(clock::now()) else { return Ok(None) };
            match self.poll.poll(&mut self.events, Some(timeout)) {
                Ok(()) if self.events.is_empty() => return Ok(None),
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                result => result.context("cannot wait for the network")?,
            }
        }
    }

    fn handle_accepted(&mut self, accepted: Accepted) {
        let Some(source) = self.heard_from else { return };
        let is_peer = match accepted {
            Accepted::Handshake => {
                self.reply_to = Some(source);
                self.peer.contains(&source)
            }
            Accepted::Packet { is_newest } => is_newest,
        };
        if is_peer {
            self.peer.clear();
            self.peer.push(source);
        }
    }

    fn place(&self) -> String {
        match self.local.ip().is_unspecified() {
            true => format!("UDP port {}", self.local.port()),
            false => self.local.to_string(),
        }
    }

    fn measures_signal(&self) -> bool {
        false
    }

    fn peer_address(&self) -> Option<SocketAddr> {
        self.peer.first().copied().or(self.reply_to)
    }

    fn trouble(&self) -> Option<String> {
        self.send_error.as_ref().map(ToString::to_string)
    }
}

/// One socket for both families, or for IPv4 on a machine that has no IPv6.
fn bind_everywhere(port: u16) -> io::Result<Socket> {
    match Socket::new(Domain::IPV6, Type::DGRAM, None) {
        Ok(_) => bind((Ipv6Addr::UNSPECIFIED, port).into()),
        Err(_) => bind((Ipv4Addr::UNSPECIFIED, port).into()),
    }
}

fn bind(address: SocketAddr) -> io::Result<Socket> {
    let socket = Socket::new(Domain::for_address(address), Type::DGRAM, None)?;
    if address.is_ipv6() {
        socket.set_only_v6(false)?;
    }
    socket.set_nonblocking(true)?;
    socket.set_recv_buffer_size(RECEIVE_BUFFER_BYTES)?;
    socket.bind(&address.into())?;
    Ok(socket)
}
