//! The sound in a page: exact while it is short, and 16 kHz IMA ADPCM once it is long.

use audio_codec_algorithms::{AdpcmImaState, encode_adpcm_ima};
use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Serialize;

/// Over four minutes of speech, in 11 MB of text.
const MAX_EXACT_SAMPLES: usize = 4 << 20;
/// A block is then a multiple of three bytes in both codings, so its base64 stands alone.
const BLOCK_SAMPLES: usize = 1_020;
const ADPCM_HEADER_BYTES: usize = 3;
const LONG_RATE_HZ: u32 = 16_000;

/// Half of a low-pass filter for 48 kHz, from its centre out: a Hann-windowed sinc cut at 8 kHz.
const HALF_FILTER: [f32; 9] = [0.3333, 0.2674, 0.1217, 0.0, -0.0404, -0.0228, 0.0, 0.0046, 0.001];
const FILTER_TAPS: usize = 2 * HALF_FILTER.len() - 1;

/// What the page's script needs in order to read the samples.
#[derive(Serialize)]
pub(super) struct Layout {
    stream: usize,
    rate_hz: u32,
    samples: usize,
    pub(super) exact: bool,
    block_samples: usize,
    block_chars: usize,
}

#[derive(Default)]
pub(super) struct Recording {
    rate_hz: u32,
    total: usize,
    /// Samples that have not been packed.
    pending: Vec<i16>,
    adpcm: Vec<u8>,
    state: AdpcmImaState,
}

impl Recording {
    pub(super) fn push(&mut self, rate_hz: u32, samples: &[i16]) {
        self.rate_hz = rate_hz;
        self.total += samples.len();
        self.pending.extend_from_slice(samples);
        if self.pending.len() > MAX_EXACT_SAMPLES {
            self.pack_blocks();
        }
    }

    /// The layout, and the blocks in base64.
    pub(super) fn finish(mut self, stream: usize) -> (Layout, String) {
        let exact = self.adpcm.is_empty();
        let stride = if exact { 1 } else { self.stride() };
        let padded = self.pending.len().next_multiple_of(stride * BLOCK_SAMPLES);
        let (block_bytes, bytes) = if exact {
            self.pending.resize(padded, 0);
            (2 * BLOCK_SAMPLES, self.pending.iter().flat_map(|s| s.to_le_bytes()).collect())
        } else {
            self.pending.resize(padded + FILTER_TAPS, 0);
            self.pack_blocks();
            (ADPCM_HEADER_BYTES + BLOCK_SAMPLES / 2, self.adpcm)
        };
        let layout = Layout {
            stream,
            rate_hz: self.rate_hz / stride as u32,
            samples: self.total / stride,
            exact,
            block_samples: BLOCK_SAMPLES,
            block_chars: block_bytes / 3 * 4,
        };
        (layout, BASE64_STANDARD.encode(bytes))
    }

    fn stride(&self) -> usize {
        (self.rate_hz / LONG_RATE_HZ) as usize
    }

    fn pack_blocks(&mut self) {
        let stride = self.stride();
        let blocks = (self.pending.len() - FILTER_TAPS) / (stride * BLOCK_SAMPLES);
        let windows = self.pending.windows(FILTER_TAPS).step_by(stride);
        let mut samples =
            windows.map(|window| if stride > 1 { low_pass(window) } else { window[0] });
        for _ in 0..blocks {
            self.adpcm.extend(self.state.predictor.to_le_bytes());
            self.adpcm.push(self.state.step_index);
            let mut code = || encode_adpcm_ima(samples.next().unwrap_or(0), &mut self.state);
            self.adpcm.extend((0..BLOCK_SAMPLES / 2).map(|_| code() | code() << 4));
        }
        self.pending.drain(..blocks * stride * BLOCK_SAMPLES);
    }
}

fn low_pass(window: &[i16]) -> i16 {
    let taps = HALF_FILTER.iter().rev().chain(&HALF_FILTER[1..]);
    taps.zip(window).map(|(tap, &sample)| tap * f32::from(sample)).sum::<f32>() as i16
}

#[cfg(test)]
mod tests {
    use audio_codec_algorithms::decode_adpcm_ima;

    use super::*;

    #[test]
    fn long_music_keeps_its_length_and_what_lies_below_8_khz() {
        let tone = |hz: f64, at: usize| 8e3 * (std::f64::consts::TAU * hz * at as f64 / 48e3).sin();
        let frame: Vec<i16> =
            (0..480).map(|at| (tone(500.0, at) + tone(15e3, at)) as i16).collect();
        let mut recording = Recording::default();
        (0..10_000).for_each(|_| recording.push(48_000, &frame));
        let (layout, text) = recording.finish(1);
        assert_eq!((layout.exact, layout.rate_hz, layout.samples), (false, 16_000, 1_600_000));

        let index = layout.samples / BLOCK_SAMPLES - 1;
        let text = &text[index * layout.block_chars..][..layout.block_chars];
        let block = BASE64_STANDARD.decode(text).unwrap();
        let predictor = i16::from_le_bytes([block[0], block[1]]);
        let mut state = AdpcmImaState { predictor, step_index: block[2] };
        let codes = block[ADPCM_HEADER_BYTES..].iter().flat_map(|byte| [byte & 15, byte >> 4]);
        for (code, at) in codes.zip(index * BLOCK_SAMPLES..) {
            let wanted = tone(500.0, 3 * at + FILTER_TAPS / 2);
            assert!((f64::from(decode_adpcm_ima(code, &mut state)) - wanted).abs() < 400.0);
        }
    }
}
