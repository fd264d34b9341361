//! The processor time of a whole node: coding, copies, sealing, opening, playout and concealment.

use std::hint::black_box;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use cpu_time::ThreadTime;
use gaussip_crypto::{Pairing, Rng};
use gaussip_node::{Config, Endpoint, Heard, Medium, Node, Settings};
use gaussip_rbf::{FastNetwork, MAX_FRAME_SAMPLES, Profile};
use gaussip_sim::air::Loss;

const FRAME_SAMPLES: usize = Profile::Speech.frame_samples();
/// Both nodes are served twice in a tick.
const STEP: Duration = Duration::from_millis(5);
/// Enough for the handshake, and then for the copies to follow the loss.
const WARM_UP_STEPS: usize = 400;

/// One node's mean time for a tick, in a call with default settings where both ends say `speech`.
pub(crate) fn node_us(speech: &[i16], loss_percent: u8) -> Result<f64> {
    let mut call = Call::dial(speech)?;
    for loss_share in [0.0, f64::from(loss_percent) / 100.0] {
        call.loss = Loss::independent(loss_share, 1)?;
        (0..WARM_UP_STEPS).try_for_each(|_| call.step())?;
    }
    let (ticks, played_before) = (speech.len() / FRAME_SAMPLES, call.played);
    let start = ThreadTime::now();
    (0..2 * ticks).try_for_each(|_| call.step())?;
    let (elapsed, played) = (start.elapsed(), call.played - played_before);
    ensure!(played > ticks * 19 / 10, "the call stalled: {played} frames in {ticks} ticks");
    Ok(1e6 * elapsed.as_secs_f64() / played as f64)
}

/// Two nodes on virtual time, joined by a wire that loses frames.
struct Call<'a> {
    nodes: [Node<FastNetwork, [Pairing; 1]>; 2],
    loss: Loss,
    speech: &'a [[i16; FRAME_SAMPLES]],
    speaker: [i16; MAX_FRAME_SAMPLES],
    now: Duration,
    /// Frames, by both nodes together.
    played: usize,
}

impl<'a> Call<'a> {
    fn dial(speech: &'a [i16]) -> Result<Self> {
        let mut rng = Rng::new([0; 32]);
        let config =
            Config { auto_answer: true, ..Config::new(Medium::Network { recording: false }) };
        let mut nodes = <[_; 2]>::from(Pairing::generate(&mut rng)).map(|pairing| {
            Node::new(config, FastNetwork::new(Profile::Speech), [pairing], rng.fork())
        });
        nodes[0].call(Duration::ZERO, 0, Settings::default().plan()?);
        nodes[1].listen();
        let (loss, speech) = (Loss::independent(0.0, 1)?, speech.as_chunks().0);
        Ok(Self { nodes, loss, speech, speaker: [0; _], now: Duration::ZERO, played: 0 })
    }

    fn step(&mut self) -> Result<()> {
        self.now += STEP;
        let (now, tick) = (self.now, self.now.as_millis() as usize / 10);
        for side in 0..2 {
            let [node, peer] = self.nodes.get_disjoint_mut([side, 1 - side])?;
            // The ends say different parts, or the second would find its branches predicted.
            let mut frame = self.speech[(tick + side * self.speech.len() / 2) % self.speech.len()];
            node.handle_timeout(now);
            if node.poll_microphone(now).is_some() {
                node.handle_microphone(now, &mut frame);
            }
            while node.poll_speaker(now, black_box(&mut self.speaker)).is_some() {
                self.played += 1;
            }
            if let Some(job) = node.poll_job() {
                node.handle_done(now, job.run());
            }
            while let Some(command) = node.poll_command() {
                let heard = Heard { end: now, channel: command.channel, rssi_dbm: None };
                if !self.loss.next_is_lost() {
                    peer.handle_frame(heard, command.action.frame().context("not a frame")?)?;
                }
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_timed_call_runs_through_loss() -> anyhow::Result<()> {
        let buzz: Vec<i16> = (0..16_000).map(|n| n % 80 * 100).collect();
        assert!(super::node_us(&buzz, 20)?.is_finite());
        Ok(())
    }
}
