//! One started driver, its chip, and scripted air.

use std::time::Duration;

use gaussip_mac::{Channel, FrameBuffer, air_time, fcs};
use gaussip_mrf24j40::{
    Config, Event, Filter,
    model::{Chip, ChipHandle, Driver, Quirks, Script, Setup, Transmission},
};

pub(crate) const MS: Duration = Duration::from_millis(1);

/// Fails the test, when dropped, if the driver broke a rule.
pub(crate) struct Bench {
    pub(crate) radio: Driver,
    pub(crate) handle: ChipHandle,
    pub(crate) air: Script,
}

impl Bench {
    pub(crate) fn with(setup: Setup, config: Config) -> Self {
        let air = Script::default();
        let handle = ChipHandle::new(Chip::new(setup, air.clone()));
        let mut radio = handle.driver(config);
        radio.init().unwrap();
        Self { radio, handle, air }
    }

    pub(crate) fn new(config: Config) -> Self {
        Self::with(Setup::default(), config)
    }

    pub(crate) fn quirky(quirks: impl Into<Quirks>, config: Config) -> Self {
        Self::with(Setup { quirks: quirks.into(), ..Setup::default() }, config)
    }

    pub(crate) fn now(&self) -> Duration {
        self.handle.chip().now()
    }

    pub(crate) fn wait(&self, time: Duration) {
        let until = self.now() + time;
        self.handle.chip().advance_to(until);
    }

    /// `frame` and its FCS on the driver's channel at -60 dBm, ending at `end`.
    pub(crate) fn transmission(&self, frame: &[u8], end: Duration) -> Transmission {
        let channel = Channel::new(self.radio.config().channel).unwrap();
        let start = end - air_time(frame.len() + fcs::LEN);
        Transmission { power_dbm: -60.0, ..Transmission::new(channel, start, sealed(frame)) }
    }

    pub(crate) fn play(&self, frame: &[u8], end: Duration) {
        self.air.play(self.transmission(frame, end));
    }

    /// Lets `frame` arrive, and polls. Returns whether it was received, whole and alone.
    pub(crate) fn hears(&mut self, frame: &[u8]) -> bool {
        self.play(frame, self.now() + 5 * MS);
        self.wait(6 * MS);
        self.frames() == [sealed(frame)]
    }

    pub(crate) fn events(&mut self) -> Vec<Event> {
        std::iter::from_fn(|| self.radio.poll().unwrap()).collect()
    }

    pub(crate) fn frames(&mut self) -> Vec<FrameBuffer> {
        let bytes = |event| match event {
            Event::Received(frame) => FrameBuffer::from_slice(frame.bytes()).ok(),
            _ => None,
        };
        self.events().into_iter().filter_map(bytes).collect()
    }
}

impl Drop for Bench {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            self.handle.chip().assert_no_violations();
        }
    }
}

/// Address 1 in PAN 0xCAFE.
pub(crate) fn addressed() -> Config {
    Config { pan_id: 0xCAFE, short_address: 1, ..Config::default() }
}

pub(crate) fn sniffer() -> Config {
    Config { filter: Filter::Promiscuous, auto_ack: false, csma: None, ..addressed() }
}

/// A data frame in PAN 0xCAFE with `len` bytes of payload, each equal to `len`.
pub(crate) fn data(to: u16, len: u8) -> Vec<u8> {
    [&[0x41, 0x88, len, 0xFE, 0xCA][..], &to.to_le_bytes(), &[2, 0], &vec![len; len.into()]]
        .concat()
}

pub(crate) fn asking_for_ack(mut frame: Vec<u8>) -> Vec<u8> {
    frame[0] |= 0x20;
    frame
}

pub(crate) fn sealed(frame: &[u8]) -> FrameBuffer {
    let mut sealed = FrameBuffer::from_slice(frame).unwrap();
    fcs::append(&mut sealed).unwrap();
    sealed
}
