//! The sending side: one frame in, one tick's payloads out.

use gaussip_rbf::{MAX_FRAME_SAMPLES, Network, Profile};

use super::format::{Format, MAX_DEPTH, MAX_PAYLOAD_BYTES};
use super::layout::Layout;
use super::report::LossReport;
use super::split;
use crate::frame::Analysis;
use crate::{Trainer, classic};

/// The least time between two choices of layout. It bounds the work of choosing, and how many
/// payloads a frame can end up in while the layout changes.
const HOLD_TICKS: u8 = 20;
/// A report counts for this long. A way back that loses everything bodes ill for the way there.
const REPORT_LIFE_TICKS: u8 = 70;

/// Turns sound into payloads.
///
/// A frame is packed for every payload that will carry it as soon as it is spoken, so only bytes
/// are kept. A new layout therefore reaches the air after [`Format::depth`] ticks.
#[derive(Clone, Debug)]
pub struct Encoder {
    format: Format,
    trainer: Trainer,
    /// A ring of `depth + 1` payloads being filled. Each starts with its layout.
    pending: [[u8; MAX_PAYLOAD_BYTES]; MAX_DEPTH as usize + 1],
    /// The pending payload that leaves next.
    head: usize,
    layout: Layout,
    /// The latest report, and the one that `layout` was chosen for.
    report: LossReport,
    planned_for: LossReport,
    hold: u8,
    report_life: u8,
}

impl Encoder {
    /// An encoder that expects [`LossReport::ASSUMED`] until it hears otherwise.
    pub fn new(format: Format) -> Self {
        let report = LossReport::ASSUMED;
        let layout = split::choose(format, report);
        // The first payloads carry frames from before the call: zeros, which are silence.
        let mut blank = [0; MAX_PAYLOAD_BYTES];
        blank[0] = layout.0;
        Self {
            format,
            trainer: Trainer::new(format.profile()),
            pending: [blank; MAX_DEPTH as usize + 1],
            head: 0,
            layout,
            report,
            planned_for: report,
            hold: 0,
            report_life: 0,
        }
    }

    /// Takes the peer's latest view of the channel. Once reports stop, the encoder allows for at
    /// least the [`LossReport::ASSUMED`] loss again.
    pub fn handle_report(&mut self, report: LossReport) {
        (self.report, self.report_life) = (report, REPORT_LIFE_TICKS);
    }

    /// Codes the next frame. `payloads` takes the tick's [`Format::parts`] payloads, end to end.
    ///
    /// # Panics
    ///
    /// If `frame` or `payloads` has another length than the format's.
    pub fn encode(&mut self, network: &mut impl Network, frame: &[i16], payloads: &mut [u8]) {
        let profile = self.format.profile();
        assert_eq!(payloads.len(), self.format.parts() * self.format.payload_bytes());
        let weights = &mut [0.0; MAX_FRAME_SAMPLES][..profile.weights()];
        self.trainer.train(network, frame, weights);
        if let Profile::Classic(_) = profile {
            let (first, second) = weights.split_at(classic::part_weights(profile));
            let (first_bytes, second_bytes) = payloads.split_at_mut(self.format.payload_bytes());
            classic::pack(first, first_bytes);
            classic::pack(second, second_bytes);
        } else {
            self.pack_copies(weights);
            self.send(payloads);
        }
    }

    fn pack_copies(&mut self, weights: &mut [f32]) {
        let mut analysis = Analysis::new(self.format.profile(), weights);
        for age in 0..=self.format.depth() {
            let slot = self.slot(age);
            let payload = &mut self.pending[slot];
            if let Some(place) = Layout(payload[0]).place(self.format.payload_bytes(), age) {
                analysis.pack(&mut payload[place]);
            }
        }
    }

    /// Hands out the finished payload, and starts the one that takes its place in the ring.
    fn send(&mut self, payload: &mut [u8]) {
        payload.copy_from_slice(&self.pending[self.head][..payload.len()]);
        self.adapt();
        self.pending[self.head][0] = self.layout.0;
        self.head = self.slot(1);
    }

    fn slot(&self, ahead: u8) -> usize {
        (self.head + usize::from(ahead)) % (usize::from(self.format.depth()) + 1)
    }

    fn adapt(&mut self) {
        self.hold = self.hold.saturating_sub(1);
        self.report_life = self.report_life.saturating_sub(1);
        if self.report_life == 0 && self.report.loss < LossReport::ASSUMED.loss {
            self.report = LossReport::ASSUMED;
        }
        if self.hold == 0 && self.report != self.planned_for {
            self.layout = split::choose(self.format, self.report);
            self.planned_for = self.report;
            self.hold = HOLD_TICKS;
        }
    }
}
