//! A board at the end of a serial port.

use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail};
use gaussip_console::{BAUD_RATE, Client, Event, Reply, Request, Status};
use serialport::{ClearBuffer, ErrorKind, SerialPort, SerialPortType};

/// Longer than the two flash erases that a request may take.
pub const USUAL_TIMEOUT: Duration = Duration::from_secs(6);

const READ_TIMEOUT: Duration = Duration::from_millis(20);

/// The FT2232H that every Zybo has, and its UART. Its other interface is JTAG.
const USB_ID: (u16, u16) = (0x0403, 0x6010);
const UART_INTERFACE: u8 = 1;

/// The serial ports whose USB chip is a Zybo's. Nothing is sent to them.
pub fn likely_ports() -> Result<Vec<String>> {
    let ports = serialport::available_ports().context("cannot list the serial ports")?;
    let likely = ports.into_iter().filter(|port| {
        matches!(&port.port_type, SerialPortType::UsbPort(usb)
            if (usb.vid, usb.pid) == USB_ID && usb.interface.is_none_or(|number| number == UART_INTERFACE))
    });
    let mut names: Vec<_> = likely.map(|port| port.port_name).collect();
    names.sort();
    Ok(names)
}

/// The port of the only board that is plugged in.
pub fn only_port() -> Result<String> {
    match &likely_ports()?[..] {
        [] => bail!("no board is on USB; plug one in and switch it on, or name its --port"),
        [port] => Ok(port.clone()),
        ports => bail!("several boards are on USB; choose a --port from {}", ports.join(", ")),
    }
}

/// A board's console. Its errors name the port.
pub struct Board {
    port: String,
    client: Client<Box<dyn SerialPort>>,
}

impl Board {
    /// Opens `port`. Each request may take `timeout`.
    pub fn open(port: &str, timeout: Duration) -> Result<Self> {
        let serial = serialport::new(port, BAUD_RATE).timeout(READ_TIMEOUT).open();
        let serial =
            serial.map_err(|error| anyhow!("cannot open {port}: {error}; {}", remedy(&error)))?;
        // What waits there was meant for an earlier command.
        serial.clear(ClearBuffer::Input).with_context(|| port.to_owned())?;
        Ok(Self { port: port.into(), client: Client::new(serial, timeout) })
    }

    /// The port's name.
    pub fn port(&self) -> &str {
        &self.port
    }

    /// Has the board carry out `request`.
    pub fn request(&mut self, request: Request) -> Result<Reply> {
        self.client.request(request).map_err(|error| self.named(error))
    }

    /// Sends `request`, and does not wait.
    pub fn post(&mut self, request: Request) -> Result<()> {
        self.client.post(request).map_err(|error| self.named(error))
    }

    /// Asks for its status.
    pub fn status(&mut self) -> Result<Status> {
        self.client.status().map_err(|error| self.named(error))
    }

    /// The next event, if one comes within `patience`.
    pub fn next_event(&mut self, patience: Duration) -> Result<Option<Event>> {
        self.client.port_mut().set_timeout(patience)?;
        let event = self.client.next_event();
        self.client.port_mut().set_timeout(READ_TIMEOUT)?;
        event.map_err(|error| self.named(error))
    }

    /// Drops the events so far.
    pub fn forget_events(&mut self) {
        self.client.forget_events();
    }

    /// How many of its events were lost on the way.
    pub fn lost_events(&self) -> u64 {
        self.client.lost_events()
    }

    fn named(&self, error: gaussip_console::ClientError) -> anyhow::Error {
        anyhow::Error::new(error).context(self.port.clone())
    }
}

fn remedy(error: &serialport::Error) -> &'static str {
    match error.kind() {
        ErrorKind::Io(std::io::ErrorKind::PermissionDenied) => {
            "join the group that owns it (often `dialout`) and log in again"
        }
        ErrorKind::NoDevice => "close any other program that has it open",
        _ => "`gaussip board list` shows the boards' ports",
    }
}
