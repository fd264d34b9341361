//! Network addresses as people type them.

use std::fmt;
use std::net::{Ipv6Addr, SocketAddr, ToSocketAddrs};
use std::str::FromStr;

use anyhow::{Result, anyhow};
use gaussip_mac::zep;

/// `HOST`, `HOST:PORT`, `[IPV6]:PORT`, `:PORT` or `PORT`. It displays with its port.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Address {
    /// `None` is every address of this machine to a listener, and this machine to a caller.
    host: Option<String>,
    port: u16,
}

impl Address {
    /// The default port at `host`.
    pub fn of_host(host: impl ToString) -> Self {
        Self { host: Some(host.to_string()), ..Self::default() }
    }

    /// Whether the host can be found.
    pub fn exists(&self) -> bool {
        self.resolve().is_ok()
    }

    pub(super) fn has_host(&self) -> bool {
        self.host.is_some()
    }

    /// The port.
    pub fn port(&self) -> u16 {
        self.port
    }

    /// Looks the host up. IPv4 addresses come first.
    pub(super) fn resolve(&self) -> Result<Vec<SocketAddr>> {
        let host = self.host.as_deref().unwrap_or("localhost");
        let found = (host, self.port).to_socket_addrs();
        let found =
            found.map_err(|why| anyhow!("cannot find {host} ({why}); check the spelling"))?;
        let mut addresses: Vec<_> = found.collect();
        addresses.sort_by_key(SocketAddr::is_ipv6);
        addresses.dedup();
        Ok(addresses)
    }
}

impl Default for Address {
    fn default() -> Self {
        Self { host: None, port: zep::PORT }
    }
}

impl FromStr for Address {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let text = text.trim();
        let is_ipv6 =
            |text: &str| text.split('%').next().unwrap_or(text).parse::<Ipv6Addr>().is_ok();
        let (host, port) = match text.rsplit_once(':') {
            Some(_) if is_ipv6(text) || text.ends_with(']') => (text, None),
            Some((host, port)) => (host, Some(port)),
            None if text.bytes().all(|byte| byte.is_ascii_digit()) => ("", Some(text)),
            None => (text, None),
        };
        let bracketed = host.strip_prefix('[').and_then(|host| host.strip_suffix(']'));
        let host = bracketed.unwrap_or(host);
        let is_name = host.chars().all(|c| c.is_alphanumeric() || ".-_".contains(c));
        if !is_name && !is_ipv6(host) {
            return Err("write HOST, HOST:PORT or [IPV6]:PORT".into());
        }
        let port = port.map_or(Ok(zep::PORT), str::parse);
        let port = port.map_err(|_| "a port is a number up to 65535")?;
        Ok(Self { host: (!host.is_empty()).then(|| host.into()), port })
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.host.as_deref().unwrap_or_default() {
            host if host.contains(':') => write!(f, "[{host}]:{}", self.port),
            host => write!(f, "{host}:{}", self.port),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_usual_spelling_is_read_and_survives_display() {
        for (typed, shown) in [
            ("pi.local", "pi.local:17754"),
            (" 192.0.2.7:9 ", "192.0.2.7:9"),
            ("::1", "[::1]:17754"),
            ("[::1]", "[::1]:17754"),
            ("[::1]:9", "[::1]:9"),
            ("fe80::1%eth0", "[fe80::1%eth0]:17754"),
            (":9", ":9"),
            ("9", ":9"),
        ] {
            let address: Address = typed.parse().unwrap();
            assert_eq!(address.to_string(), shown);
            assert_eq!(shown.parse(), Ok(address));
        }
    }

    #[test]
    fn nonsense_is_refused() {
        for typed in ["", "pi:", "pi:65536", "pi:echo", "udp://pi:9", "[::1", "a b", "1:2:3"] {
            assert!(typed.parse::<Address>().is_err(), "{typed}");
        }
    }
}
