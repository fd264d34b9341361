//! A sender and a listener with a lossy channel between them, and sounds to send.

use std::f64::consts::TAU;

use gaussip_proto::{Encoder, Format, LossMeter, Outcome, Payload, Playout, Position};
use gaussip_rbf::{FastNetwork, Profile};

const REPORT_EVERY_TICKS: usize = 4;

pub(crate) struct Call {
    /// Aligned with the input, and as long.
    pub(crate) heard: Vec<i16>,
    pub(crate) outcomes: Vec<Outcome>,
    /// Each tick's payloads, end to end.
    pub(crate) sent: Vec<Vec<u8>>,
}

impl Call {
    /// Sends `sound`, losing the packets, counted from 0, for which `lost` holds.
    pub(crate) fn run(format: Format, sound: &[i16], mut lost: impl FnMut(usize) -> bool) -> Self {
        let (profile, depth) = (format.profile(), usize::from(format.depth()));
        let (mut sending, mut hearing) = (FastNetwork::new(profile), FastNetwork::new(profile));
        let (mut encoder, mut playout) = (Encoder::new(format), Playout::new(format));
        let mut meter = LossMeter::default();
        let mut frame = vec![0; profile.frame_samples()];
        let mut padded = sound.to_vec();
        padded.resize((sound.len().div_ceil(frame.len()) + 1 + depth) * frame.len(), 0);

        let mut call = Self { heard: Vec::new(), outcomes: Vec::new(), sent: Vec::new() };
        for (tick, spoken) in padded.chunks(frame.len()).enumerate() {
            let mut payloads = vec![0; format.parts() * format.payload_bytes()];
            encoder.encode(&mut sending, spoken, &mut payloads);
            for (part, payload) in payloads.chunks(format.payload_bytes()).enumerate() {
                let received = !lost(tick * format.parts() + part);
                meter.record(received);
                if received {
                    playout.handle_payload(Position(tick as u32), part as u8, payload);
                }
            }
            call.sent.push(payloads);
            if tick % REPORT_EVERY_TICKS == 0 {
                encoder.handle_report(meter.report());
            }
            if let Some(due) = tick.checked_sub(depth) {
                call.outcomes.push(playout.play(&mut hearing, Position(due as u32), &mut frame));
                call.heard.extend(&frame);
            }
        }
        call.heard = call.heard[profile.lag_samples()..][..sound.len()].to_vec();
        call
    }

    pub(crate) fn count(&self, outcome: Outcome) -> usize {
        self.outcomes.iter().filter(|&&each| each == outcome).count()
    }
}

pub(crate) fn format(profile: Profile, depth: u8) -> Format {
    Format::new(profile, 64, depth).unwrap()
}

/// The age and size of each frame in a payload.
pub(crate) fn layout(payload: &[u8]) -> Vec<(u8, usize)> {
    Payload::parse(payload).unwrap().copies().map(|copy| (copy.age, copy.bytes.len())).collect()
}

/// Loses `share` of all packets, in bursts of `mean_burst` on average.
pub(crate) fn bursts(share: f64, mean_burst: f64) -> impl FnMut(usize) -> bool {
    let mut random = fastrand::Rng::with_seed(7);
    let mut lost = false;
    move |_| {
        let ends = 1.0 / mean_burst;
        lost = random.f64() < if lost { 1.0 - ends } else { ends * share / (1.0 - share) };
        lost
    }
}

/// `wave` of the time in seconds, for so many `frames`.
pub(crate) fn sound(profile: Profile, frames: usize, mut wave: impl FnMut(f64) -> f64) -> Vec<i16> {
    let times = (0..frames * profile.frame_samples()).map(|n| n as f64);
    times.map(|n| wave(n / f64::from(profile.rate_hz())).round() as i16).collect()
}

/// Six harmonics that peak near `amplitude`, after so many `cycles` of the first.
pub(crate) fn voice(amplitude: f64, cycles: f64) -> f64 {
    let harmonics = (1..=6).map(|k| (TAU * f64::from(k) * cycles).sin() / f64::from(k));
    amplitude / 1.7 * harmonics.sum::<f64>()
}

pub(crate) fn power(samples: &[i16]) -> f64 {
    samples.iter().map(|&x| f64::from(x).powi(2)).sum::<f64>() / samples.len() as f64
}

pub(crate) fn snr_db(wanted: &[i16], heard: &[i16]) -> f64 {
    let errors = wanted.iter().zip(heard).map(|(&a, &b)| (f64::from(a) - f64::from(b)).powi(2));
    10.0 * (power(wanted) * wanted.len() as f64 / errors.sum::<f64>()).log10()
}
