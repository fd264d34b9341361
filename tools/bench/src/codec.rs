//! One interface to every codec that is measured.

use anyhow::Result;
use gaussip_proto::{FrameDecoder, FrameEncoder};
use gaussip_rbf::{FastNetwork, Profile};

use crate::peers::{Lc3, Opus};

/// An encoder and a decoder, for 10 ms of mono sound in each packet.
pub(crate) trait Codec {
    /// How many samples the output lags the input.
    fn lag_samples(&self) -> usize;

    /// Returns how much of `packet` is used.
    fn encode(&mut self, frame: &[i16], packet: &mut [u8]) -> Result<usize>;

    /// An empty `packet` is one that was lost.
    fn decode(&mut self, packet: &[u8], frame: &mut [i16]) -> Result<()>;
}

/// The columns of a table that compares all of them.
pub(crate) const NAMES: [&str; 3] = ["gaussip", "LC3", "Opus"];

/// Each codec, in the order of [`NAMES`], for packets of `bytes`.
pub(crate) fn all(profile: Profile, bytes: usize) -> Result<[Box<dyn Codec>; 3]> {
    Ok([
        Box::new(Ours::new(profile)),
        Box::new(Lc3::new(profile)?),
        Box::new(Opus::new(profile, bytes, 0)?),
    ])
}

/// What a listener hears of `sound`, aligned with it. `is_lost` is asked about each frame.
pub(crate) fn transmit(
    codec: &mut dyn Codec,
    profile: Profile,
    bytes: usize,
    sound: &[i16],
    is_lost: impl Fn(usize) -> bool,
) -> Result<Vec<i16>> {
    let (lag, mut packet) = (codec.lag_samples(), vec![0; bytes]);
    let mut heard = sound.to_vec();
    heard.resize((sound.len() + lag).next_multiple_of(profile.frame_samples()), 0);
    for (index, frame) in heard.chunks_mut(profile.frame_samples()).enumerate() {
        let used = codec.encode(frame, &mut packet)?;
        codec.decode(&packet[..if is_lost(index) { 0 } else { used }], frame)?;
    }
    Ok(heard[lag..][..sound.len()].to_vec())
}

/// The codec as `gaussip encode` and `decode` run it, which takes no loss.
struct Ours {
    profile: Profile,
    network: FastNetwork,
    encoder: FrameEncoder,
    decoder: FrameDecoder,
}

impl Ours {
    fn new(profile: Profile) -> Self {
        let (encoder, decoder) = (FrameEncoder::new(profile), FrameDecoder::new(profile));
        Self { profile, network: FastNetwork::new(profile), encoder, decoder }
    }
}

impl Codec for Ours {
    fn lag_samples(&self) -> usize {
        self.profile.lag_samples()
    }

    fn encode(&mut self, frame: &[i16], packet: &mut [u8]) -> Result<usize> {
        self.encoder.encode(&mut self.network, frame, packet);
        Ok(packet.len())
    }

    fn decode(&mut self, packet: &[u8], frame: &mut [i16]) -> Result<()> {
        Ok(self.decoder.decode(&mut self.network, packet, frame)?)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A codec that was misaligned, or set up wrongly, would lose the comparison unfairly.
    #[test]
    fn every_codec_gives_back_a_sweep_in_its_place() -> Result<()> {
        for profile in [Profile::Speech, Profile::Music] {
            let phases = (0..8_000).map(|n| f64::from(n) * (0.5 + f64::from(n) * 2e-5));
            let sound: Vec<i16> = phases.map(|phase| (8_000.0 * phase.sin()) as i16).collect();
            for (mut codec, name) in all(profile, 80)?.into_iter().zip(NAMES) {
                let heard = transmit(&mut *codec, profile, 80, &sound, |_| false)?;
                let errors = sound.iter().zip(&heard).map(|(&a, &b)| u32::from(a.abs_diff(b)));
                let mean_error = errors.sum::<u32>() / sound.len() as u32;
                assert!(mean_error < 1_500, "{name}, {profile:?}: {mean_error}");
            }
        }
        Ok(())
    }
}
