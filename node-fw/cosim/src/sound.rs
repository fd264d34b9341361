//! Speech into one board's line jack, and out of the other's headphones.

use std::path::Path;
use std::time::Duration;

use anyhow::Result;
use hound::{SampleFormat, WavReader, WavSpec, WavWriter};

use crate::Parts;
use crate::rig::{NAMES, Rig};

/// Longer than any delay that the scenarios set.
const TAIL: Duration = Duration::from_millis(60);

/// Delays are tried in fractions of a sample, between pieces short enough for drift not to matter.
const FRACTIONS: usize = 16;
const SINC_REACH: isize = 16;
const PIECE: Duration = Duration::from_millis(50);

/// How one direction came out.
pub(crate) struct Heard {
    pub(crate) snr_db: f64,
    pub(crate) delay: Duration,
    pub(crate) peak: u16,
}

/// Speaks into both boards at once, forwards into one and backwards into the other, and keeps what
/// their headphones played. Returns what each heard of the other.
///
/// `rate_hz` is a multiple of the clip's 16 kHz.
pub(crate) fn converse(rig: &mut Rig, parts: &Parts, rate_hz: u32) -> Result<[Heard; 2]> {
    let forwards = upsample(&read_wav(&parts.speech)?, rate_hz as usize / 16_000);
    let spoken = [forwards.clone(), forwards.into_iter().rev().collect()];
    for (index, samples) in spoken.iter().enumerate() {
        let mut chip = rig.board(index).audio_chip();
        chip.take_headphones();
        chip.feed_line(&samples.iter().map(|&sample| [sample; 2]).collect::<Vec<_>>());
    }
    rig.run_for(Duration::from_secs(spoken[0].len() as u64) / rate_hz + TAIL)?;

    let listen = |index: usize| -> Result<Heard> {
        let played = rig.take_headphones(index);
        write_wav(&parts.folder.join(format!("heard at {}.wav", NAMES[index])), rate_hz, &played)?;
        let heard = compare(&spoken[1 - index], &played, rate_hz);
        println!(
            "{} heard {} at {:.1} dB of signal to noise, {:.1} ms later",
            NAMES[index],
            NAMES[1 - index],
            heard.snr_db,
            heard.delay.as_secs_f64() * 1e3
        );
        Ok(heard)
    };
    Ok([listen(0)?, listen(1)?])
}

pub(crate) fn compare(spoken: &[i16], played: &[i16], rate_hz: u32) -> Heard {
    let product = |lag: usize| -> i64 {
        spoken.iter().zip(&played[lag..]).map(|(&a, &b)| i64::from(a) * i64::from(b)).sum()
    };
    let lags = 0..played.len().saturating_sub(spoken.len());
    let lag = lags.max_by_key(|&lag| product(lag)).unwrap_or(0);

    let piece = (PIECE * rate_hz).as_secs() as usize;
    let noise = spoken.chunks(piece).enumerate().map(|(index, spoken)| {
        let start = (lag + index * piece) as f64 - 2.0;
        let shifts = (0..=4 * FRACTIONS).map(|step| start + step as f64 / FRACTIONS as f64);
        shifts.map(|start| squared_error(spoken, played, start)).fold(f64::MAX, f64::min)
    });
    let signal: f64 = spoken.iter().map(|&sample| f64::from(sample).powi(2)).sum();
    Heard {
        snr_db: 10.0 * (signal / noise.sum::<f64>()).log10(),
        delay: Duration::from_secs(lag as u64) / rate_hz,
        peak: played.iter().map(|sample| sample.unsigned_abs()).max().unwrap_or(0),
    }
}

/// Against `played` from the fractional index `start` on.
fn squared_error(spoken: &[i16], played: &[i16], start: f64) -> f64 {
    spoken
        .iter()
        .zip(between(played, start))
        .map(|(&said, heard)| (f64::from(said) - heard).powi(2))
        .sum()
}

fn upsample(samples: &[i16], factor: usize) -> Vec<i16> {
    let mut phases: Vec<_> =
        (0..factor).map(|phase| between(samples, phase as f64 / factor as f64)).collect();
    (0..samples.len() * factor)
        .flat_map(|index| phases[index % factor].next())
        .map(|level| level.round() as i16)
        .collect()
}

/// `samples` from the fractional index `start` on, and then silence.
pub(crate) fn between(samples: &[i16], start: f64) -> impl Iterator<Item = f64> {
    let taps: Vec<(isize, f64)> = (-SINC_REACH..=SINC_REACH)
        .map(|tap| {
            let angle = (tap as f64 - (start - start.floor())) * std::f64::consts::PI;
            let window = (angle / (2 * SINC_REACH + 2) as f64).cos().powi(2);
            (
                tap + start.floor() as isize,
                if angle == 0.0 { 1.0 } else { window * angle.sin() / angle },
            )
        })
        .collect();
    (0_usize..).map(move |index| {
        let sample = |offset| index.checked_add_signed(offset).and_then(|at| samples.get(at));
        taps.iter().map(|&(at, weight)| weight * f64::from(*sample(at).unwrap_or(&0))).sum()
    })
}

pub(crate) fn read_wav(path: &Path) -> Result<Vec<i16>> {
    Ok(WavReader::open(path)?.samples().collect::<Result<_, _>>()?)
}

fn write_wav(path: &Path, sample_rate: u32, samples: &[i16]) -> Result<()> {
    let spec =
        WavSpec { channels: 1, sample_rate, bits_per_sample: 16, sample_format: SampleFormat::Int };
    let mut writer = WavWriter::create(path, spec)?;
    samples.iter().try_for_each(|&sample| writer.write_sample(sample))?;
    Ok(writer.finalize()?)
}
