//! One direction of a call, from microphone frames to payloads.

use gaussip_proto::{Encoder, LossReport, MAX_TICK_BYTES, Position};
use gaussip_rbf::{MAX_FRAME_SAMPLES, Network};

use crate::Plan;
use crate::wire::AudioEnd;

pub(super) struct Sender {
    /// `None` if this end sends no audio.
    encoder: Option<Encoder>,
    payloads: [u8; MAX_TICK_BYTES],
    payload_bytes: usize,
    parts: usize,
    frame_samples: usize,
    /// Samples and ticks that must follow the last of the audio to carry it out, copies included.
    lag_samples: usize,
    depth: u32,
    /// The position of the next tick's packets.
    pub(super) next: Position,
    /// Where the audio ends, and the first position that holds none of it.
    end: Option<(AudioEnd, Position)>,
}

impl Sender {
    pub(super) fn new(plan: &Plan, is_caller: bool) -> Self {
        let format = plan.format();
        let replies_only = !is_caller && plan.is_one_way();
        Self {
            encoder: plan.speaks(is_caller).then(|| Encoder::new(format)),
            payloads: [0; MAX_TICK_BYTES],
            payload_bytes: if replies_only { 0 } else { format.payload_bytes() },
            parts: format.parts(),
            frame_samples: format.profile().frame_samples(),
            lag_samples: format.profile().lag_samples(),
            depth: format.depth().into(),
            next: Position(0),
            end: None,
        }
    }

    pub(super) fn wants_audio(&self) -> bool {
        self.encoder.is_some() && self.end.is_none()
    }

    pub(super) fn handle_report(&mut self, report: LossReport) {
        if let Some(encoder) = &mut self.encoder {
            encoder.handle_report(report);
        }
    }

    /// Ends the audio `samples` into the next frame, unless it has ended.
    pub(super) fn end_audio(&mut self, samples: usize) {
        let end = AudioEnd { frames: self.next.into(), samples: samples as u16 };
        let frames = (samples + self.lag_samples).div_ceil(self.frame_samples) as u32;
        self.end.get_or_insert((end, Position(self.next.0 + frames + self.depth)));
    }

    pub(super) fn audio_end(&self) -> Option<AudioEnd> {
        self.end.map(|(end, _)| end)
    }

    /// Packets sent since the last that held any audio.
    pub(super) fn ticks_past_end(&self) -> Option<u32> {
        self.end.and_then(|(_, clear)| self.next.0.checked_sub(clear.0))
    }

    /// Makes the next tick's payloads. What `audio` lacks of a frame is silence.
    pub(super) fn encode(&mut self, network: &mut impl Network, audio: &[i16]) {
        let Some(encoder) = &mut self.encoder else { return };
        let mut frame = [0; MAX_FRAME_SAMPLES];
        frame[..audio.len()].copy_from_slice(audio);
        let payloads = &mut self.payloads[..self.parts * self.payload_bytes];
        encoder.encode(network, &frame[..self.frame_samples], payloads);
    }

    /// The payload of the tick's first (0) or second (1) packet, which may repeat the first.
    pub(super) fn payload(&self, part: u8) -> &[u8] {
        &self.payloads[usize::from(part) % self.parts * self.payload_bytes..][..self.payload_bytes]
    }
}
