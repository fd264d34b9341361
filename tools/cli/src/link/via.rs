//! The arguments that choose a link, and the one place that opens it.

use std::path::PathBuf;
use std::str::FromStr;

use anyhow::{Result, bail};
use gaussip_mac::Channel;
use gaussip_mrf24j40::Module;

use super::{Address, BoardPort, Link, Udp};
use crate::args::WrongCall;

/// The help of every `--radio`.
pub const RADIO_HELP: &str =
    "A radio: board:PORT on USB, spi:DEVICE[,int=LINE][,reset=LINE] on Linux, or sim:SOCKET";

#[expect(missing_docs)]
#[derive(Clone, Debug, Default, clap::Args)]
pub struct Via {
    #[arg(long, help = RADIO_HELP)]
    radio: Option<RadioChoice>,

    /// Keep the radio on this channel; both ends must name it [default: search, and leave a bad one]
    #[arg(long, value_name = "11-26", requires = "radio")]
    channel: Option<Channel>,
}

impl Via {
    /// Whether peers have network addresses.
    pub fn is_network(&self) -> bool {
        self.radio.is_none()
    }

    /// A link on which to wait for a peer; on a network, at `address`.
    pub fn listen(&self, address: &Address) -> Result<Box<dyn Link>> {
        match &self.radio {
            Some(radio) => radio.open(self.channel),
            None => Ok(Box::new(Udp::listen(address)?)),
        }
    }

    /// A link to a peer; on a network, to `address`.
    pub fn connect(&self, address: Option<&Address>) -> Result<Box<dyn Link>> {
        match (&self.radio, address) {
            (Some(radio), _) => radio.open(self.channel),
            (None, Some(address)) => Ok(Box::new(Udp::connect(address)?)),
            (None, None) => bail!(WrongCall("give the peer's address, or a --radio".into())),
        }
    }
}

/// The value of `--radio`.
#[derive(Clone, Debug, PartialEq)]
pub enum RadioChoice {
    /// The radio of a board on USB.
    Board(BoardPort),
    /// An MRF24J40 on this machine.
    Spi(Wiring),
    /// The socket of `gaussip air`.
    Simulated(PathBuf),
}

/// How an MRF24J40 is connected to this machine.
#[derive(Clone, Debug, PartialEq)]
pub struct Wiring {
    pub(super) device: PathBuf,
    pub(super) gpio_chip: PathBuf,
    pub(super) interrupt_line: u32,
    /// No line is driven unless the user names it: something else may be wired to it.
    pub(super) reset_line: Option<u32>,
    pub(super) module: Module,
}

impl RadioChoice {
    /// Starts the radio. A node on it keeps to the `pinned` channel, if there is one.
    pub fn open(&self, pinned: Option<Channel>) -> Result<Box<dyn Link>> {
        match self {
            Self::Board(port) => super::board::open(port, pinned),
            #[cfg(target_os = "linux")]
            Self::Spi(wiring) => super::spi::open(wiring, pinned),
            #[cfg(not(target_os = "linux"))]
            Self::Spi(_) => bail!("an SPI radio needs Linux; use a board on USB instead"),
            #[cfg(unix)]
            Self::Simulated(socket) => super::simulated::open(socket, pinned),
            #[cfg(not(unix))]
            Self::Simulated(_) => bail!("the shared air needs Unix; try `gaussip simulate`"),
        }
    }
}

impl FromStr for RadioChoice {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text.split_once(':').filter(|(_, rest)| !rest.is_empty()) {
            Some(("board", port)) => Ok(Self::Board(port.into())),
            Some(("spi", wiring)) => wiring.parse().map(Self::Spi),
            Some(("sim", socket)) => Ok(Self::Simulated(socket.into())),
            _ => Err("write board:PORT, spi:DEVICE or sim:SOCKET".into()),
        }
    }
}

impl FromStr for Wiring {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let mut fields = text.split(',').map(str::trim);
        let mut wiring = Self {
            device: fields.next().unwrap_or_default().into(),
            gpio_chip: "/dev/gpiochip0".into(),
            interrupt_line: 25,
            reset_line: None,
            module: Module::Ma,
        };
        let line = |text: &str| text.parse().map_err(|_| "a GPIO line is a number, as in int=25");
        for field in fields {
            match field.split_once('=') {
                Some(("int", number)) => wiring.interrupt_line = line(number)?,
                Some(("reset", number)) => wiring.reset_line = Some(line(number)?),
                Some(("gpio", path)) => wiring.gpio_chip = path.into(),
                Some(("module", "ma")) => wiring.module = Module::Ma,
                Some(("module", "mb")) => wiring.module = Module::Mb,
                Some(("module", "mc")) => wiring.module = Module::Mc,
                Some(("module", "md" | "me")) => wiring.module = Module::Md,
                _ => return Err("after the device come int=LINE, reset=LINE, gpio=PATH and module=ma|mb|mc|md|me".into()),
            }
        }
        Ok(wiring)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wiring_has_defaults_and_takes_its_fields_in_any_order() {
        let plain: Wiring = "/dev/spidev0.0".parse().unwrap();
        assert_eq!((plain.interrupt_line, plain.reset_line), (25, None));
        let full = "spi:/dev/spidev0.0, reset=17,module=me,int=4".parse();
        let expected =
            Wiring { interrupt_line: 4, reset_line: Some(17), module: Module::Md, ..plain };
        assert_eq!(full, Ok(RadioChoice::Spi(expected)));
    }

    #[test]
    fn damaged_text_never_drives_a_line_that_it_does_not_name() {
        let mut random = fastrand::Rng::with_seed(1);
        let text = "spi:/dev/spidev0.0,int=4,reset=17";
        for _ in 0..5_000 {
            let mut damaged: Vec<char> = text.chars().collect();
            damaged[random.usize(..text.len())] = random.char(' '..'ÿ');
            let damaged = String::from_iter(damaged);
            if let Ok(RadioChoice::Spi(Wiring { reset_line: Some(_), .. })) = damaged.parse() {
                assert!(damaged.contains("reset="), "{damaged}");
            }
        }
    }
}
