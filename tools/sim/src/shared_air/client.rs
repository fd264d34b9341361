//! A radio on the shared air.

use std::cell::Cell;
use std::io;
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::rc::Rc;
use std::time::Duration;

use gaussip_mac::{Channel, FrameBuffer, Radio, RadioEvent};
use gaussip_mrf24j40::model::Driver;

use super::{Outcome, Reply, Request, receive, send};

/// One radio. Its clones are the same radio, so that one can be waited on while another is driven.
#[derive(Clone)]
pub struct Client(Rc<(UnixStream, Cell<Duration>)>);

impl Client {
    /// Joins the air that is served at `path`.
    pub fn connect(path: &Path) -> io::Result<Self> {
        let client = Self(Rc::new((UnixStream::connect(path)?, Cell::default())));
        client.wait(Duration::ZERO)?;
        Ok(client)
    }

    /// The time on the air's clock.
    pub fn now(&self) -> Duration {
        self.0.1.get()
    }

    /// Lets time pass `until` then at the latest. Returns since when the interrupt line is active.
    pub fn wait(&self, until: Duration) -> io::Result<Option<Duration>> {
        Ok(match self.ask(&Request::Wait(until))? {
            Outcome::Interrupt(since) => Some(since),
            _ => None,
        })
    }

    fn ask(&self, request: &Request) -> io::Result<Outcome> {
        let (stream, now) = &*self.0;
        send(stream, request)?;
        let reply: Reply = receive(stream)?;
        now.set(reply.now);
        match reply.outcome {
            Outcome::Failed => Err(io::Error::other("the simulated radio failed")),
            outcome => Ok(outcome),
        }
    }
}

impl Radio for Client {
    type Error = io::Error;

    const TRIGGER_TO_AIR: Duration = Driver::TRIGGER_TO_AIR;
    const TUNE_TIME: Duration = Driver::TUNE_TIME;

    fn restart(&mut self) -> io::Result<()> {
        self.ask(&Request::Restart).map(drop)
    }

    fn tune(&mut self, channel: Channel) -> io::Result<()> {
        self.ask(&Request::Tune(channel)).map(drop)
    }

    fn load(&mut self, frame: &[u8]) -> io::Result<()> {
        let frame = FrameBuffer::from_slice(frame).map_err(io::Error::other)?;
        self.ask(&Request::Load(frame)).map(drop)
    }

    fn trigger(&mut self) -> io::Result<()> {
        self.ask(&Request::Trigger).map(drop)
    }

    fn poll(&mut self) -> io::Result<Option<RadioEvent>> {
        Ok(match self.ask(&Request::Poll)? {
            Outcome::Sent => Some(RadioEvent::Sent),
            Outcome::Received(reception) => Some(RadioEvent::Received(reception)),
            _ => None,
        })
    }

    fn energy(&mut self) -> io::Result<i8> {
        match self.ask(&Request::Energy)? {
            Outcome::Energy(dbm) => Ok(dbm),
            _ => Err(io::ErrorKind::InvalidData.into()),
        }
    }

    fn check(&mut self) -> io::Result<()> {
        self.ask(&Request::Check).map(drop)
    }
}
