//! Two sessions on virtual time, with jobs run at once.

use std::time::Duration;

use gaussip_crypto::*;

pub(crate) const OFFER: &[u8] = b"twenty-four bytes offer!";
pub(crate) const ANSWER: &[u8] = b"8 answer";
pub(crate) const BODY: &[u8] = b"some audio";
pub(crate) const ROUTE: Route = Route { source: 0x1234, destination: 0x5678, channel: 26 };
pub(crate) const LOGGED: Config = Config { secrecy: Secrecy::Sealed, log_keys: true };
pub(crate) const PLAINTEXT: Config = Config { secrecy: Secrecy::Plaintext, log_keys: false };

pub(crate) fn rng(seed: u64) -> Rng {
    let mut rng = Rng::new([0; 32]);
    rng.mix(&seed.to_le_bytes());
    rng
}

pub(crate) fn free() -> Availability {
    Availability::Free(ANSWER.try_into().unwrap())
}

pub(crate) struct End {
    pub(crate) session: Session,
    pub(crate) pairing: Pairing,
    pub(crate) now: Duration,
    pub(crate) events: Vec<Event>,
    pub(crate) jobs: usize,
}

impl End {
    pub(crate) fn caller(config: Config, pairing: &Pairing, seed: u64) -> Self {
        let offer = OFFER.try_into().unwrap();
        Self::new(Session::caller(config, pairing, offer, &mut rng(seed)), pairing)
    }

    pub(crate) fn listener(config: Config, pairing: &Pairing, seed: u64) -> Self {
        Self::new(Session::listener(config, &mut rng(seed)), pairing)
    }

    fn new(session: Session, pairing: &Pairing) -> Self {
        Self { session, pairing: pairing.clone(), now: Duration::ZERO, events: vec![], jobs: 0 }
    }

    /// Runs the waiting job, gathers the events, and returns the frame that the job made.
    pub(crate) fn settle(&mut self) -> Option<Frame> {
        self.events.extend(std::iter::from_fn(|| self.session.poll_event()));
        let done = self.session.poll_job()?.run();
        self.jobs += 1;
        let frame = self.session.handle_done(self.now, done);
        self.settle();
        frame
    }

    pub(crate) fn handle(&mut self, frame: &[u8]) -> Result<Option<Frame>, Dropped> {
        let reply = self.session.handle_frame(self.now, &self.pairing, frame, free());
        let made = self.settle();
        Ok(reply?.or(made))
    }

    #[track_caller]
    pub(crate) fn reply(&mut self, frame: &[u8]) -> Frame {
        self.handle(frame).unwrap().unwrap()
    }

    pub(crate) fn try_seal(&mut self) -> Result<Vec<u8>, SealError> {
        let mut packet = [&[0; DATA_HEADER_BYTES], BODY, &[0; TAG_BYTES]].concat();
        self.session.seal(self.now, ROUTE, &mut packet)?;
        self.settle();
        Ok(packet)
    }

    #[track_caller]
    pub(crate) fn seal(&mut self) -> Vec<u8> {
        self.try_seal().unwrap()
    }

    /// Opens a packet that must hold [`BODY`], and tells whether it is the newest.
    pub(crate) fn open(&mut self, packet: &[u8]) -> Result<bool, Dropped> {
        let mut packet = packet.to_vec();
        let opened = self.session.open(self.now, ROUTE, &mut packet)?;
        assert_eq!(opened.body, BODY);
        self.settle();
        Ok(opened.is_newest)
    }

    pub(crate) fn hand_in_rekey(&mut self, message: &[u8]) {
        self.session.handle_rekey(message);
        self.settle();
    }

    pub(crate) fn confirmations(&self) -> Vec<Origin> {
        let origin = |event: &Event| if let Event::Confirmed(o) = event { Some(*o) } else { None };
        self.events.iter().filter_map(origin).collect()
    }

    pub(crate) fn key_log(&self) -> Vec<KeyLogEntry> {
        let entry =
            |event: &Event| if let Event::KeyLog(e) = event { Some(e.clone()) } else { None };
        self.events.iter().filter_map(entry).collect()
    }
}

pub(crate) struct Link {
    pub(crate) caller: End,
    pub(crate) listener: End,
}

impl Link {
    pub(crate) fn new(config: Config) -> Self {
        let (a, b) = Pairing::generate(&mut rng(0));
        Self { caller: End::caller(config, &a, 1), listener: End::listener(config, &b, 2) }
    }

    pub(crate) fn connected(config: Config) -> Self {
        let mut link = Self::new(config);
        link.handshake();
        link.exchange();
        link
    }

    /// Runs a handshake up to INIT, and returns that undelivered.
    pub(crate) fn init(&mut self) -> Frame {
        let challenge = self.listener.reply(&self.caller.session.request().unwrap());
        self.caller.reply(&challenge)
    }

    /// Runs a handshake, and returns its INIT.
    pub(crate) fn handshake(&mut self) -> Frame {
        let init = self.init();
        assert_eq!(self.caller.handle(&self.listener.reply(&init)), Ok(None));
        init
    }

    /// Sends one packet each way, and both must arrive.
    #[track_caller]
    pub(crate) fn exchange(&mut self) {
        self.listener.open(&self.caller.seal()).unwrap();
        self.caller.open(&self.listener.seal()).unwrap();
    }

    /// Carries a due rekey to the point where the caller has new keys, and returns its messages.
    pub(crate) fn rekey(&mut self) -> [Vec<u8>; 2] {
        self.exchange();
        let request = self.caller.session.rekey_message().unwrap().to_vec();
        self.listener.hand_in_rekey(&request);
        let reply = self.listener.session.rekey_message().unwrap().to_vec();
        self.caller.hand_in_rekey(&reply);
        [request, reply]
    }

    pub(crate) fn wait(&mut self, seconds: f64) {
        self.caller.now += Duration::from_secs_f64(seconds);
        self.listener.now = self.caller.now;
    }
}

/// `frame` with each bit flipped in turn, cut to each shorter length, and with a byte added.
pub(crate) fn damaged(frame: &[u8]) -> Vec<Vec<u8>> {
    let flips = (0..frame.len() * 8).map(|bit| {
        let mut flipped = frame.to_vec();
        flipped[bit / 8] ^= 1 << (bit % 8);
        flipped
    });
    let cuts = (0..frame.len()).map(|length| frame[..length].to_vec());
    flips.chain(cuts).chain([[frame, &[0]].concat()]).collect()
}
