//! One end of the call: a node that reaches its network, sound and radio through the RTL.

use std::time::Duration;

use anyhow::{Result, ensure};
use embedded_hal::digital::{InputPin, OutputPin};
use gaussip_crypto::{Pairing, Rng};
use gaussip_driver::{
    Audio, AudioInput, AudioSettings, Channel, Fabric, FabricNetwork, Pin, RadioInterrupt,
    SampleRate, Spi, Ssm2603,
};
use gaussip_fabric_sim::Board;
use gaussip_mac::Station;
use gaussip_mrf24j40::Mrf24j40;
use gaussip_node::{Config, Endpoint, Node, Timing, drive};
use gaussip_proto::drift::{LOOK_AHEAD, Microphone, Speaker};
use gaussip_rbf::{MAX_FRAME_SAMPLES, Profile};

/// The longest sleep between two passes.
const PASS_PERIOD: Duration = Duration::from_micros(100);
/// How much sound is kept in the playback FIFO: more than the longest pass.
const QUEUED: Duration = Duration::from_millis(1);
/// Each lead has room for two passes that use the network, which take 0.5 ms at 48 kHz.
pub(crate) const TIMING: Timing = Timing {
    microphone_wait: LOOK_AHEAD,
    send_lead: Duration::from_micros(2_100),
    play_lead: Duration::from_micros(2_700),
};

pub(crate) struct End {
    pub(crate) board: Board,
    pub(crate) node: Node<FabricNetwork<Board>, [Pairing; 1]>,
    station: Station<Mrf24j40<Spi<Board>, Board, Pin<Board>>>,
    interrupt: RadioInterrupt<Board>,
    audio: Audio<Board>,
    microphone: Microphone,
    speaker: Speaker,
    lead_samples: usize,
    /// Until then a packet waits for its slot, and decoding could make it miss.
    sending_until: Duration,
}

impl End {
    pub(crate) fn start(
        board: Board,
        profile: Profile,
        config: Config,
        pairing: Pairing,
        rng: Rng,
    ) -> Result<Self> {
        let mut fabric = Fabric::new(board.clone())?;
        let (rate, input) = (SampleRate::of(profile), AudioInput::Microphone { boost: false });
        let settings = AudioSettings { rate, input, volume_db: 0 };
        Ssm2603(fabric.i2c).start(settings, &mut board.clone())?;
        fabric.unmute.set_high()?;
        fabric.audio.start(rate, Channel::Both);
        fabric.interrupts.listen(None, true);
        let radio = Mrf24j40::new(fabric.spi, board.clone(), gaussip_mrf24j40::Config::default());
        Ok(Self {
            board,
            node: Node::new(config, fabric.network, [pairing], rng),
            station: Station::new(radio.with_reset_pin(fabric.radio_reset)),
            interrupt: fabric.radio_interrupt,
            audio: fabric.audio,
            microphone: Microphone::new(profile.rate_hz()),
            speaker: Speaker::new(profile.rate_hz()),
            lead_samples: (QUEUED * profile.rate_hz()).as_secs() as usize,
            sending_until: Duration::ZERO,
        })
    }

    /// Does what is due, then sleeps until more is. Only the bus takes time, not the processor.
    pub(crate) fn pass(&mut self) -> Result<()> {
        let interrupt = self.interrupt.is_low()?.then(|| self.interrupt.asserted_at());
        drive(&mut self.station, &mut self.node, self.board.now(), interrupt)?;
        while self.node.poll_event().is_some() {}
        if let Some(job) = self.node.poll_job() {
            self.node.handle_done(self.board.now(), job.run());
        }

        let now = self.board.now();
        self.serve_fifos()?;
        let mut frame = [0; MAX_FRAME_SAMPLES];
        if let Some(wanted) = self.node.poll_microphone(now) {
            let frame = &mut frame[..wanted.samples];
            self.microphone.take(wanted.end, frame);
            self.node.handle_microphone(now, frame);
            self.sending_until = wanted.end + TIMING.send_lead;
        } else if now >= self.sending_until
            && let Some(played) = self.node.poll_speaker(now, &mut frame)
        {
            self.speaker.put(&frame[..played.samples], played.start);
        } else {
            let node_at = self.node.poll_at().unwrap_or(Duration::MAX).max(self.sending_until);
            let wake = self.station.poll_at().min(node_at);
            self.board.run_until_interrupt(wake.min(now + PASS_PERIOD));
        }
        Ok(())
    }

    fn serve_fifos(&mut self) -> Result<()> {
        let status = self.audio.status();
        ensure!(!status.overrun && !status.overflow, "a FIFO was full: {status:?}");
        let mut samples = vec![0; status.captured];
        self.audio.read(&mut samples);
        if !samples.is_empty() {
            self.microphone.push(&samples, status.captured_at);
        }
        let mut samples = vec![0; self.lead_samples.saturating_sub(status.queued)];
        if !samples.is_empty() {
            self.speaker.pull(status.plays_at, &mut samples);
            self.audio.write(&samples);
        }
        Ok(())
    }
}
